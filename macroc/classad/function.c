#include "base/limits.h"
#include "classad/builtins.h"

#define ANY FUNCTION_ANY_COUNT
#define PURE true
#define IMPURE false
#define ALWAYS 0
#define NEEDS(feature) AD_FEATURE_##feature

static const AdFunction functions[] = {
#define FUNCTION(name, min_args, max_args, pure, feature, required_daemon, style, handler,         \
                 variant)                                                                          \
    {#name, required_daemon, feature, min_args, max_args, pure},
#include "classad/functions/table.def"
#undef FUNCTION
};

static const struct Implementation {
    FunctionHandler *handler;
    CallStyle style;
    int variant;
} implementations[] = {
#define FUNCTION(name, min_args, max_args, pure, feature, required_daemon, style, handler,         \
                 variant)                                                                          \
    {handler, CALL_##style, variant},
#include "classad/functions/table.def"
#undef FUNCTION
};

static int compare_with_function(const void *name, const void *function)
{
    return str_compare_nocase(*(const Str *)name, str_from_c(((const AdFunction *)function)->name));
}

const AdFunction *function_find(Str name)
{
    return bsearch(&name, functions, COUNT(functions), sizeof functions[0], compare_with_function);
}

const AdFunction *function_get_by_index(size_t index)
{
    return index < COUNT(functions) ? &functions[index] : nullptr;
}

const AdFunction *expr_get_function(const Expr *call)
{
    return call->function ? &functions[call->function - 1] : nullptr;
}

CallStyle call_get_style(const Expr *node)
{
    return implementations[node->function - 1].style;
}

AdValue call_function(Evaluator *evaluator, const Expr *node, const AdValue *args)
{
    const struct Implementation *function = &implementations[node->function - 1];
    FunctionCall call = {evaluator, evaluator->arena, node, args, node->count, function->variant};
    bool undefined = false;
    bool error = false;
    size_t steps = 4;
    for (size_t i = 0; args && i < call.count; i++) {
        undefined |= args[i].type == AD_UNDEFINED;
        error |= args[i].type == AD_ERROR ||
                 (function->style == CALL_STRINGS && args[i].type != AD_STRING);
        steps += args[i].type == AD_STRING ? args[i].string.len / BYTES_PER_STEP : 0;
    }
    if (!evaluator_charge_steps(evaluator, steps))
        return AD_VALUE_ERROR;
    if (function->style == CALL_EAGER || (!undefined && !error))
        return function->handler(&call);
    return !error || (undefined && function->style == CALL_UNDEFINED_FIRST) ? AD_VALUE_UNDEFINED
                                                                            : AD_VALUE_ERROR;
}

bool call_has_string_arguments(const FunctionCall *call, size_t first)
{
    for (size_t i = first; i < call->count; i++)
        if (call->args[i].type != AD_STRING)
            return false;
    return true;
}

bool call_check_text_length(const FunctionCall *call, const Buf *text)
{
    if (text->len > LIMIT_VALUE_BYTES)
        evaluator_stop(call->evaluator, "16 MiB for a string");
    return !evaluator_is_stopped(call->evaluator);
}

AdValue call_make_string_result(const FunctionCall *call, Buf *text)
{
    if (!call_check_text_length(call, text) ||
        !evaluator_charge_steps(call->evaluator, 16 + text->len / BYTES_PER_STEP))
        return AD_VALUE_ERROR;
    return ad_make_string(buf_finish(text));
}
