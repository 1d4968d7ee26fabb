/* context.c - functions that depend on the ad, the host or the daemon. */
#include "base/file.h"
#include "base/limits.h"
#include "base/passwd.h"
#include "classad/builtins.h"
#include "classad/parser.h"
#include "classad/print.h"

constexpr int STEPS_PER_PARSED_BYTE = 32;
constexpr int STEPS_PER_USER = 1 << 16;

AdValue call_eval(const FunctionCall *call)
{
    Evaluator *evaluator = call->evaluator;
    if (is_exceptional(call->args[0]))
        return AD_VALUE_ERROR;
    Str text = call_convert_to_text(call, call->args[0]);
    if (!evaluator_charge_steps(evaluator, text.len * STEPS_PER_PARSED_BYTE))
        return AD_VALUE_ERROR;
    AdSyntaxError error;
    const Expr *expr = parse_with_escapes(call->arena, text, evaluator->dialect, &error);
    if (!expr)
        return error.exceeds_limit ? evaluator_stop(evaluator, error.message) : AD_VALUE_ERROR;
    evaluator->scope.eval_depth++;
    return evaluator_enter_reference(evaluator)
               ? evaluate_in_ad(evaluator, evaluator->scope.ad, expr)
               : AD_VALUE_ERROR;
}

/* A daemon also logs the evaluation. */
AdValue call_debug(const FunctionCall *call)
{
    return call->args[0];
}

static bool is_reference(const Expr *node)
{
    return node->kind == EXPR_ATTRIBUTE || node->kind == EXPR_SELECT;
}

/* Returns the unevaluated target of a reference, and moves the evaluator's scope to its ad. */
static AttributeResolution resolve_reference(Evaluator *evaluator, const Expr *node)
{
    if (node->kind == EXPR_ATTRIBUTE)
        return follow_reference(evaluator, node);
    return follow_selection(evaluator, evaluate_in_current_scope(evaluator, node->children[0]),
                            node);
}

/* Returns the attribute of the current ad that an unscoped name refers to, or NULL. */
static const AdAttribute *find_local_attribute(const FunctionCall *call, const Expr *node)
{
    if (node->kind != EXPR_ATTRIBUTE || node->scope != SCOPE_ANY)
        return nullptr;
    const AdAttribute *attribute =
        ad_find_attribute_hashed(call->evaluator->scope.ad, node->name, node->hash);
    call->evaluator->evaluation->has_missing_attribute |= !attribute;
    return attribute;
}

AdValue call_unparse(const FunctionCall *call)
{
    if (!is_reference(call->node->children[0]))
        return AD_VALUE_ERROR;
    const AdAttribute *attribute = find_local_attribute(call, call->node->children[0]);
    Buf text = {.arena = call->arena};
    if (attribute)
        print_attribute_multiline(&text, attribute);
    evaluator_charge_steps(call->evaluator, text.len);
    return call_make_string_result(call, &text);
}

typedef struct {
    const FunctionCall *call;
    Map seen; /* the ad's own attributes that were reached */
    Map unresolved;
} ReferenceSearch;

static bool record_reference(void *context, const Expr *node, const Expr *parent)
{
    ReferenceSearch *search = context;
    Evaluator *evaluator = search->call->evaluator;
    (void)parent;
    if (!evaluator_charge_steps(evaluator, 16))
        return false;
    if (!is_reference(node))
        return true;
    if (node->kind == EXPR_SELECT && !is_reference(node->children[0]))
        return true;
    const Ad *ad = evaluator->scope.ad;
    bool is_local = node->kind == EXPR_ATTRIBUTE && node->scope != SCOPE_TARGET;
    const AdAttribute *attribute = is_local ? find_in_enclosing_ads(evaluator, &ad, node) : nullptr;
    if (attribute) {
        map_put(&search->seen, attribute->name, (void *)attribute);
    } else if (!is_local) {
        Buf text = {.arena = evaluator->arena};
        classad_print_expr(&text, node);
        evaluator_charge_steps(evaluator, text.len);
        map_add(&search->unresolved, buf_finish(&text));
    } else if (!str_equal_nocase(node->name, STR("CurrentTime"))) {
        map_add(&search->unresolved, node->name);
    }
    return false;
}

static int compare_names(const void *a, const void *b)
{
    return str_compare_nocase(((const MapEntry *)a)->key, ((const MapEntry *)b)->key);
}

/* Returns the names that `expr`, which may be NULL, transitively refers to and that are missing
 * from the ad, sorted by their full spelling. */
static StrVec find_unresolved_names(const FunctionCall *call, const Expr *expr)
{
    ReferenceSearch search = {call, {.arena = call->arena}, {.arena = call->arena}};
    if (expr)
        expr_walk(call->arena, expr, record_reference, &search);
    for (size_t i = 0; i < search.seen.count; i++) {
        const AdAttribute *attribute = search.seen.entries[i].value;
        if (attribute->expr)
            expr_walk(call->arena, attribute->expr, record_reference, &search);
    }
    if (search.unresolved.count)
        qsort(search.unresolved.entries, search.unresolved.count, sizeof(MapEntry), compare_names);
    StrVec names = {};
    for (size_t i = 0; i < search.unresolved.count; i++) {
        Str name = search.unresolved.entries[i].key;
        VEC_PUSH(call->arena, &names,
                 str_skip(name, str_has_prefix_nocase(name, STR("TARGET.")) ? 7 : 0));
    }
    return names;
}

static AdValue match_any_name(const FunctionCall *call, const StrVec *names)
{
    Evaluator *evaluator = call->evaluator;
    AdValue pattern = evaluate_in_current_scope(evaluator, call->node->children[1]);
    if (pattern.type != AD_STRING)
        return evaluator_stop(evaluator, nullptr);
    if (!pattern.string.len)
        return ad_make_bool(false);
    Regex *regex = compile_pattern(call, pattern.string, PCRE2_CASELESS);
    if (!regex)
        return AD_VALUE_ERROR;
    VEC_EACH (name, names)
        if (call_match_pattern(call, regex, *name))
            return ad_make_bool(true);
    return ad_make_bool(false);
}

AdValue call_unresolved(const FunctionCall *call)
{
    if (!is_reference(call->node->children[0]))
        return AD_VALUE_ERROR;
    EvaluationScope scope = call->evaluator->scope;
    AttributeResolution resolution = resolve_reference(call->evaluator, call->node->children[0]);
    call->evaluator->scope = scope;
    if ((!resolution.expr && is_exceptional(*resolution.value)) ||
        !evaluator_charge_steps(call->evaluator, 128))
        return AD_VALUE_UNDEFINED;
    StrVec names = find_unresolved_names(call, resolution.expr);
    if (call->count > 1)
        return match_any_name(call, &names);
    Buf text = {.arena = call->arena};
    VEC_EACH (name, &names) {
        buf_add_c(&text, text.len ? "," : "");
        buf_add(&text, *name);
    }
    return call_make_string_result(call, &text);
}

/* Evaluates `expr` in `ad` one level down, so that no scope leaks out of it. */
static AdValue evaluate_in_context(Evaluator *evaluator, const Ad *ad, const Ad *home,
                                   const Expr *expr)
{
    EvaluationScope scope = evaluator->scope;
    AdValue value = evaluator_enter_reference(evaluator)
                        ? evaluate_in_scope(evaluator, ad, home, expr)
                        : AD_VALUE_ERROR;
    evaluator->scope = scope;
    return value;
}

/* The variant selects counting the true results instead of listing all results. An attribute name
 * denotes its expression. HTCondor does not restore the scope after that lookup: the list, and the
 * operands after the call, are evaluated in the ad where the lookup ended. So [l = {[a = 1]}; n =
 * countMatches(a, l)].n is 0, as the outermost ad has no `l`. */
AdValue call_in_each_context(const FunctionCall *call)
{
    Evaluator *evaluator = call->evaluator;
    const Expr *expr = call->node->children[0];
    const Ad *defining_ad = evaluator->scope.defining_ad;
    AdValue constant = AD_VALUE_UNDEFINED;
    if (is_reference(expr)) {
        EvaluationScope scope = evaluator->scope;
        AttributeResolution resolution = resolve_reference(evaluator, expr);
        constant = *resolution.value;
        if (resolution.expr || (!is_exceptional(constant) && !is_compound(constant)))
            expr = resolution.expr;
        defining_ad = evaluator->scope.defining_ad;
        const Ad *last_searched = evaluator->scope.ad;
        evaluator->scope = scope;
        evaluator_leak_scope(evaluator, last_searched);
    }
    AdValue list = evaluate_in_current_scope(evaluator, call->node->children[1]);
    evaluator_recover(evaluator);
    if (list.type == AD_UNDEFINED)
        return call->variant ? ad_make_int(0) : list;
    if (list.type != AD_LIST)
        return AD_VALUE_ERROR;
    ListItems results = {};
    int64_t matches = 0;
    for (size_t i = 0; has_item(call->evaluator, list, i); i++) {
        AdValue result = evaluate_item(evaluator, list, i);
        if (result.type == AD_RECORD)
            result =
                expr ? evaluate_in_context(evaluator, result.record, defining_ad, expr) : constant;
        else if (result.type != AD_UNDEFINED)
            result = AD_VALUE_ERROR;
        evaluator_recover(evaluator);
        bool truth;
        matches += classad_convert_to_bool(result, &truth) && truth;
        if (!call->variant)
            list_add_value(evaluator, &results, result);
    }
    return call->variant ? ad_make_int(matches) : list_finish(evaluator, &results);
}

/* Supports local users only. The result is never folded into a flat file. */
AdValue call_user_home(const FunctionCall *call)
{
    AdValue user = call->args[0];
    if (user.type == AD_STRING && evaluator_charge_steps(call->evaluator, STEPS_PER_USER)) {
        call_mark_impure(call);
        FileContent users;
        if (file_read(call->arena, PASSWD_FILE, LIMIT_SOURCE_BYTES, &users) == 0 &&
            evaluator_charge_steps(call->evaluator, users.text.len)) {
            Str home = passwd_find_home(call->arena, users.text, user.string);
            if (home.ptr)
                return ad_make_string(home);
        }
    }
    if (call->count > 1 && call->args[1].type == AD_STRING && call->args[1].string.len)
        return call->args[1];
    return user.type == AD_STRING || user.type == AD_UNDEFINED ? AD_VALUE_UNDEFINED
                                                               : AD_VALUE_ERROR;
}

/* Only a daemon loads maps, so this behaves as HTCondor's tools do: no user is in any map. */
AdValue call_user_map(const FunctionCall *call)
{
    call_mark_impure(call);
    if (call->args[0].type == AD_ERROR || call->args[1].type == AD_ERROR)
        return AD_VALUE_ERROR;
    return call->count > 3 ? call->args[3] : AD_VALUE_UNDEFINED;
}

/* A function that exists in only one daemon. Elsewhere it is unknown, so the result is error. */
AdValue call_daemon_function(const FunctionCall *call)
{
    call_mark_impure(call);
    return AD_VALUE_ERROR;
}
