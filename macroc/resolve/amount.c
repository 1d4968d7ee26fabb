#include "resolve/amount.h"

#include "classad/expr.h"

#include <math.h>

/* Replaces an unknown, so that the arithmetic can be parsed. */
#define UNKNOWN_PLACEHOLDER "1024"

typedef struct {
    const Expr *expr; /* NULL if it is not arithmetic */
    AdValue value;
    bool is_deferred;
} Arithmetic;

static bool evaluate_arithmetic(const AmountContext *context, const Expr *expr, AdValue *value)
{
    if (context->config->remaining_budget < 0)
        return false;
    Evaluation evaluation = {.arena = context->arena};
    *value = classad_evaluate(&evaluation, expr);
    charge_budget(&context->config->remaining_budget, (int64_t)evaluation.steps * COST_PER_STEP);
    return !evaluation.failed && !evaluation.limit && !evaluation.was_impure &&
           (value->type == AD_INT || (value->type == AD_REAL && fabs(value->real) < 0x1p62));
}

static bool is_plain_number(const Expr *expr)
{
    return (expr->kind == EXPR_UNARY ? expr->children[0] : expr)->kind == EXPR_LITERAL;
}

/* Always uses the newest rules: older releases would parse the size 10M as a number. */
static Arithmetic parse_arithmetic(const AmountContext *context, Str text)
{
    Arithmetic arithmetic = {.is_deferred = str_has_char(text, '$')};
    if (arithmetic.is_deferred) {
        if (!context->helper.len)
            return arithmetic;
        const Value *current =
            view_expand_text(context->config->default_view, context->arena, text, (Span){});
        bool is_complete = !(current->flags & VALUE_USES_UNDEFINED);
        text = reference_replace_all(context->arena, is_complete ? current->text : text,
                                     STR(UNKNOWN_PLACEHOLDER));
    }
    int64_t cost = 0;
    const Expr *expr = parse_expression_with_cost(context->arena, text, 0, nullptr, &cost);
    charge_budget(&context->config->remaining_budget, cost);
    if (expr && !is_plain_number(expr) && classad_is_constant(expr) &&
        (evaluate_arithmetic(context, expr, &arithmetic.value) || arithmetic.is_deferred))
        arithmetic.expr = expr;
    return arithmetic;
}

static Str format_result(const AmountContext *context, const Arithmetic *arithmetic, Str text,
                         bool is_real)
{
    Arena *arena = context->arena;
    AdValue value = arithmetic->value;
    if (arithmetic->is_deferred) {
        Str name = str_printf(arena, "%.*s_%zu", STR_ARG(context->helper),
                              context->folded->deferred_amounts.count + 1);
        VEC_PUSH(arena, &context->folded->deferred_amounts, (DeferredAmount){name, str_trim(text)});
        return str_printf(arena, "$%s(%s)", is_real ? "REAL" : "INT", name.ptr);
    }
    if (value.type == AD_REAL && !is_real)
        value = (AdValue){.type = AD_INT, .integer = (int64_t)value.real};
    return number_format(arena, value);
}

Str amount_fold_value(const AmountContext *context, bool is_real)
{
    Arithmetic arithmetic = parse_arithmetic(context, context->value->text);
    return arithmetic.expr ? format_result(context, &arithmetic, context->value->text, is_real)
                           : (Str){};
}

typedef struct {
    const Value *value;
    size_t start, end;
} ValueRange;

static bool has_substitution_dependency(const AmountContext *context,
                                        const Substitution *substitution, const Symbol *total)
{
    const Value *default_value =
        view_get_value(context->config->default_view, substitution->symbol);
    return value_has_dependency(context->arena,
                                substitution->value ? substitution->value : default_value, total);
}

/* Returns true if any byte in the range of the value derives from `total`. */
static bool has_range_dependency(const AmountContext *context, ValueRange range,
                                 const Symbol *total)
{
    VEC(ValueRange) pending = {};
    VEC_PUSH(context->arena, &pending, range);
    while (total && pending.count) {
        range = pending.items[--pending.count];
        charge_budget(&context->config->remaining_budget, range.value->substitution_count);
        for (size_t i = 0;
             i < range.value->substitution_count && context->config->remaining_budget > 0; i++) {
            const Substitution *substitution = &range.value->substitutions[i];
            if (!substitution->symbol || substitution->end <= range.start ||
                substitution->start >= range.end)
                continue;
            bool is_inside = substitution->start >= range.start && substitution->end <= range.end;
            if (substitution->symbol == total ||
                (is_inside && has_substitution_dependency(context, substitution, total)))
                return true;
            if (!is_inside && substitution->value && substitution->kind == REFERENCE_MACRO)
                VEC_PUSH(context->arena, &pending,
                         (ValueRange){substitution->value,
                                      range.start > substitution->start
                                          ? range.start - substitution->start
                                          : 0,
                                      range.end - substitution->start});
        }
    }
    return false;
}

static Str get_total_knobs(Arena *arena, Str resource)
{
    if (str_has_prefix_nocase(STR("cpus"), resource))
        return STR(
            "NUM_CPUS DETECTED_CPUS DETECTED_CPUS_LIMIT DETECTED_CORES DETECTED_PHYSICAL_CPUS");
    if (str_has_prefix_nocase(STR("memory"), resource) ||
        str_has_prefix_nocase(STR("ram"), resource))
        return STR("MEMORY DETECTED_MEMORY");
    if (str_has_prefix_nocase(STR("disk"), resource))
        return STR("DISK");
    return STR_JOIN(arena, STR("MACHINE_RESOURCE_"), resource);
}

static bool is_fraction_of_total(const AmountContext *context, Str resource, Str amount)
{
    size_t start = (size_t)(amount.ptr - context->value->text.ptr);
    ValueRange numerator = {context->value, start,
                            start + str_slice(amount, 0, str_find_last_char(amount, '/')).len};
    Str totals = get_total_knobs(context->arena, resource);
    for (Str total; str_next_item(&totals, &total);)
        if (has_range_dependency(context, numerator, config_find_symbol(context->config, total)))
            return true;
    return false;
}

static double get_real_value(AdValue value)
{
    return value.type == AD_INT ? (double)value.integer : value.real;
}

static Str fold_slot_amount(const AmountContext *context, Str resource, Str amount)
{
    Arithmetic arithmetic = parse_arithmetic(context, amount);
    const Expr *expr = arithmetic.expr;
    if (!expr)
        return (Str){};
    bool is_ratio = expr->kind == EXPR_BINARY && expr->op == OP_DIVIDE;
    if (!(is_ratio || str_has_char(amount, '/')) || is_fraction_of_total(context, resource, amount))
        return format_result(context, &arithmetic, amount, false);
    AdValue dividend, divisor;
    if (!is_ratio || !evaluate_arithmetic(context, expr->children[0], &dividend) ||
        !evaluate_arithmetic(context, expr->children[1], &divisor))
        return get_real_value(arithmetic.value) >= 1
                   ? format_result(context, &arithmetic, amount, false)
                   : (Str){};
    if (is_plain_number(expr->children[0]) && is_plain_number(expr->children[1]))
        return (Str){};
    if (get_real_value(dividend) > get_real_value(divisor))
        return format_result(context, &arithmetic, amount, false);
    /* Tests for a share of at most 1 whose operands need evaluation, such as 1/(2*4). */
    return arithmetic.is_deferred ? (Str){}
                                  : str_printf(context->arena, "%.*s/%.*s",
                                               STR_ARG(number_format(context->arena, dividend)),
                                               STR_ARG(number_format(context->arena, divisor)));
}

/* Returns the length of the `name =` that starts the text, or 0. */
static size_t parse_item_name(Str text, Str *name)
{
    size_t length = 0;
    while (length < text.len && is_word_char(text.ptr[length]))
        length++;
    *name = str_slice(text, 0, length);
    Str rest = str_trim_left(str_skip(text, length));
    bool is_head = length && is_alpha(text.ptr[0]) && str_has_prefix(rest, STR("=")) &&
                   !(rest.len > 1 && str_has_char(STR("=?!"), rest.ptr[1]));
    return is_head ? text.len - rest.len + 1 : 0;
}

static size_t measure_amount(Str text)
{
    size_t depth = 0;
    Str name;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        depth += c == '(' || c == '{';
        depth -= depth && (c == ')' || c == '}');
        if (!depth && (c == ',' || c == '\n' ||
                       (is_space(c) && parse_item_name(str_skip(text, i + 1), &name))))
            return i;
    }
    return text.len;
}

Str amount_fold_slot_type(const AmountContext *context)
{
    Buf out = {.arena = context->arena};
    bool changed = false;
    for (Str rest = context->value->text; rest.len;) {
        Str resource;
        size_t head = parse_item_name(rest, &resource);
        size_t length =
            head ? head + measure_amount(str_skip(rest, head)) : resource.len + !resource.len;
        Str amount = str_trim(str_slice(rest, head, length));
        Str folded = head && amount.len ? fold_slot_amount(context, resource, amount) : (Str){};
        if (folded.ptr) {
            /* With no comma, the startd splits at whitespace. */
            buf_printf(&out, "%.*s=%.*s", STR_ARG(resource), STR_ARG(folded));
            length = (size_t)(amount.ptr + amount.len - rest.ptr);
        } else {
            buf_add(&out, str_slice(rest, 0, length));
        }
        changed |= folded.ptr != nullptr;
        rest = str_skip(rest, length);
    }
    return changed ? str_trim(buf_get_str(&out)) : (Str){};
}
