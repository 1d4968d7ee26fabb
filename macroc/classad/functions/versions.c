/* versions.c - comparing strings so that runs of digits count as numbers. */
#include "classad/builtins.h"
#include "classad/operators.h"

static int get_byte(Str text, size_t offset)
{
    return offset < text.len ? (signed char)text.ptr[offset] : 0;
}

static int count_digits(Str text, size_t offset)
{
    int count = 0;
    while (is_digit((char)get_byte(text, offset++)))
        count++;
    return count;
}

/* The last digit of a number never counts as a leading zero. */
static int count_leading_zeros(Str text, size_t offset)
{
    int count = 0;
    for (; get_byte(text, offset) == '0' && is_digit((char)get_byte(text, offset + 1)); offset++)
        count++;
    return count;
}

/* The magnitude of the result matters, because versioncmp() returns it unchanged. */
static int compare_versions(const FunctionCall *call, AdValue left, AdValue right)
{
    Str a = call_convert_to_text(call, left);
    Str b = call_convert_to_text(call, right);
    size_t offset = 0;
    while (offset < a.len && offset < b.len && a.ptr[offset] == b.ptr[offset])
        offset++;
    int by_byte = get_byte(a, offset) - get_byte(b, offset);
    while (offset && is_digit(a.ptr[offset - 1]))
        offset--;
    int a_digits = count_digits(a, offset);
    int b_digits = count_digits(b, offset);
    if (!a_digits || !b_digits)
        return by_byte;
    int a_zeros = count_leading_zeros(a, offset);
    int b_zeros = count_leading_zeros(b, offset);
    if (a_zeros != b_zeros)
        return b_zeros - a_zeros;
    return a_zeros || a_digits == b_digits ? by_byte : a_digits - b_digits;
}

/* The variant is the operator that compares the order with zero, if any. */
AdValue call_versioncmp(const FunctionCall *call)
{
    if (call->variant &&
        !dialect_has_feature(call->evaluator->dialect, AD_FEATURE_CASELESS_VERSION_FUNCTIONS) &&
        !str_equal(call->node->name, str_from_c(expr_get_function(call->node)->name)))
        return AD_VALUE_ERROR;
    AdValue order = ad_make_int(compare_versions(call, call->args[0], call->args[1]));
    AdValue zero = ad_make_int(0);
    return call->variant ? apply_binary_operator((Operator)call->variant, &order, &zero) : order;
}

AdValue call_version_in_range(const FunctionCall *call)
{
    const AdValue *args = call->args;
    if (args[1].type == AD_UNDEFINED || args[2].type == AD_UNDEFINED)
        return AD_VALUE_UNDEFINED;
    if (is_exceptional(args[0]) || is_exceptional(args[1]) || is_exceptional(args[2]))
        return AD_VALUE_ERROR;
    return ad_make_bool(compare_versions(call, args[1], args[0]) <= 0 &&
                        compare_versions(call, args[0], args[2]) <= 0);
}
