/* lists.c - list search and aggregation. */
#include "classad/builtins.h"
#include "classad/operators.h"

AdValue call_size(const FunctionCall *call)
{
    AdValue value = call->args[0];
    if (value.type == AD_STRING)
        return ad_make_int((int64_t)value.string.len);
    if (value.type == AD_LIST)
        return ad_make_int(value.list.items->count);
    if (value.type != AD_RECORD)
        return AD_VALUE_ERROR;
    size_t count = 0;
    for (AdCursor cursor = {}; ad_next_attribute(value.record, &cursor);)
        count++;
    evaluator_charge_steps(call->evaluator, count * 4);
    return ad_make_int((int64_t)count);
}

static AdValue compare_item(const FunctionCall *call, AdValue list, size_t index, Operator op,
                            AdValue other)
{
    AdValue item = evaluate_item(call->evaluator, list, index);
    if (item.type == AD_STRING)
        evaluator_charge_steps(call->evaluator, item.string.len / BYTES_PER_STEP);
    return apply_binary_operator(op, &item, &other);
}

static bool is_true(AdValue value)
{
    return value.type == AD_BOOL && value.boolean;
}

/* The variant is the operator that tests for a match. */
AdValue call_member(const FunctionCall *call)
{
    AdValue needle = call->args[0];
    AdValue list = call->args[1];
    bool strict = call->variant == OP_EQUAL;
    if (list.type == AD_UNDEFINED || (strict && needle.type == AD_UNDEFINED))
        return AD_VALUE_UNDEFINED;
    if (list.type != AD_LIST || is_compound(needle) || (strict && needle.type == AD_ERROR))
        return AD_VALUE_ERROR;
    for (size_t i = 0; has_item(call->evaluator, list, i); i++)
        if (is_true(compare_item(call, list, i, (Operator)call->variant, needle)))
            return ad_make_bool(true);
    return ad_make_bool(false);
}

static Operator parse_comparison(Str name)
{
    if (str_equal(name, STR("is")))
        return OP_IS;
    if (str_equal(name, STR("isnt")))
        return OP_ISNT;
    for (Operator op = OP_EQUAL; op <= OP_GREATER_EQUAL; op++)
        if (op != OP_IS && op != OP_ISNT && str_equal(name, str_from_c(operator_get_text(op))))
            return op;
    return OP_NONE;
}

/* The variant selects whether all items, or any, must satisfy the comparison. */
AdValue call_compare_each(const FunctionCall *call)
{
    AdValue name = call->args[0];
    AdValue list = call->args[1];
    if (name.type == AD_UNDEFINED)
        return name;
    Operator op = name.type == AD_STRING ? parse_comparison(name.string) : OP_NONE;
    if (!op || list.type != AD_LIST)
        return op && list.type == AD_UNDEFINED ? list : AD_VALUE_ERROR;
    bool all = call->variant;
    for (size_t i = 0; has_item(call->evaluator, list, i); i++) {
        AdValue outcome = compare_item(call, list, i, op, call->args[2]);
        if (is_exceptional(outcome))
            return outcome.type == AD_ERROR ? outcome : ad_make_bool(false);
        if (is_true(outcome) != all)
            return ad_make_bool(!all);
    }
    return ad_make_bool(all);
}

/* Returns the minimum or maximum of two numbers, in the type of their sum. */
static AdValue select_extremum(Operator comparison, AdValue best, AdValue item)
{
    AdValue chosen = is_true(apply_binary_operator(comparison, &item, &best)) ? item : best;
    AdValue result = {.type = best.type == AD_REAL || item.type == AD_REAL ? AD_REAL : AD_INT};
    bool is_number = result.type == AD_REAL ? classad_convert_to_real(chosen, &result.real)
                                            : classad_convert_to_int(chosen, &result.integer);
    return is_number ? result : AD_VALUE_ERROR;
}

AdValue call_reduce(const FunctionCall *call)
{
    AdValue list = call->args[0];
    if (list.type != AD_LIST)
        return AD_VALUE_ERROR;
    bool adding = call->variant == REDUCE_SUM || call->variant == REDUCE_AVERAGE;
    AdValue result = adding ? ad_make_int(0) : AD_VALUE_UNDEFINED;
    size_t item_count = 0;
    for (size_t i = 0; has_item(call->evaluator, list, i); i++) {
        AdValue item = evaluate_item(call->evaluator, list, i);
        if (item.type == AD_UNDEFINED &&
            dialect_has_feature(call->evaluator->dialect, AD_FEATURE_LISTS_SKIP_UNDEFINED))
            continue;
        if (!ad_is_number(item.type))
            return AD_VALUE_ERROR;
        if (!item_count++)
            result = item;
        else if (adding)
            result = apply_binary_operator(OP_ADD, &result, &item);
        else
            result =
                select_extremum(call->variant == REDUCE_MIN ? OP_LESS : OP_GREATER, result, item);
    }
    AdValue divisor = ad_make_real((double)item_count);
    return call->variant == REDUCE_AVERAGE && item_count
               ? apply_binary_operator(OP_DIVIDE, &result, &divisor)
               : result;
}
