#include "classad/operators.h"

#include "classad/value.h"

#include <math.h>

static void set_bool(AdValue *value, bool boolean)
{
    value->type = AD_BOOL;
    value->boolean = boolean;
}

static void set_int(AdValue *value, int64_t integer)
{
    value->type = AD_INT;
    value->integer = integer;
}

static void set_real(AdValue *value, double real)
{
    value->type = AD_REAL;
    value->real = real;
}

/* HTCondor shifts a negative number by rules of its own, and others as x86-64 does. */
static uint64_t shift_bits(Operator op, int64_t number, int64_t count)
{
    uint64_t bits = (uint64_t)number;
    if (op == OP_SHIFT_LEFT)
        return bits << (count & 63);
    if (number >= 0)
        return bits >> (count & 63);
    if (op == OP_SHIFT_RIGHT_UNSIGNED)
        return bits >> 1 >> (((uint64_t)count - 1) & 63);
    return ~(~bits >> (count < 0 ? 0 : count > 63 ? 63 : count));
}

/* Integers wrap around. `b` is not 0 in a division. */
static uint64_t compute_integer(Operator op, int64_t a, int64_t b)
{
    switch (op) {
    case OP_ADD:
        return (uint64_t)a + (uint64_t)b;
    case OP_SUBTRACT:
        return (uint64_t)a - (uint64_t)b;
    case OP_MULTIPLY:
        return (uint64_t)a * (uint64_t)b;
    case OP_DIVIDE:
        return (uint64_t)(a == INT64_MIN && b == -1 ? INT64_MAX : a / b);
    case OP_MODULO:
        return (uint64_t)(b == -1 ? 0 : a % b);
    case OP_BIT_OR:
        return (uint64_t)(a | b);
    case OP_BIT_XOR:
        return (uint64_t)(a ^ b);
    case OP_BIT_AND:
        return (uint64_t)(a & b);
    default:
        return shift_bits(op, a, b);
    }
}

static bool is_comparison(Operator op)
{
    return op >= OP_EQUAL && op <= OP_GREATER_EQUAL;
}

/* `order` is negative, zero or positive. */
static bool is_order_satisfied(Operator comparison, int order)
{
    switch (comparison) {
    case OP_EQUAL:
        return order == 0;
    case OP_NOT_EQUAL:
        return order != 0;
    case OP_LESS:
        return order < 0;
    case OP_LESS_EQUAL:
        return order <= 0;
    case OP_GREATER:
        return order > 0;
    default:
        return order >= 0;
    }
}

static void apply_to_integers(Operator op, int64_t a, int64_t b, AdValue *result)
{
    if (is_comparison(op))
        set_bool(result, is_order_satisfied(op, (a > b) - (a < b)));
    else if (!b && (op == OP_DIVIDE || op == OP_MODULO))
        result->type = AD_ERROR;
    else
        set_int(result, (int64_t)compute_integer(op, a, b));
}

static bool compare_reals(Operator op, double a, double b)
{
    return isunordered(a, b) ? op == OP_NOT_EQUAL : is_order_satisfied(op, (a > b) - (a < b));
}

static void apply_to_reals(Operator op, double a, double b, AdValue *result)
{
    if (is_comparison(op)) {
        set_bool(result, compare_reals(op, a, b));
        return;
    }
    double real = op == OP_ADD        ? a + b
                  : op == OP_SUBTRACT ? a - b
                  : op == OP_MULTIPLY ? a * b
                                      : a / b;
    /* Only a positive overflow is an error. */
    if (op < OP_ADD || op > OP_DIVIDE || real == HUGE_VAL)
        result->type = AD_ERROR;
    else
        set_real(result, real);
}

static int64_t get_integer(const AdValue *value)
{
    return value->type == AD_BOOL ? value->boolean : value->integer;
}

static double get_real(const AdValue *value)
{
    return value->type == AD_REAL ? value->real : (double)get_integer(value);
}

static void apply_to_numbers(Operator op, AdValue *left, const AdValue *right)
{
    bool is_bitwise = op < OP_ADD && !is_comparison(op);
    if (left->type == AD_REAL || right->type == AD_REAL)
        apply_to_reals(op, get_real(left), get_real(right), left);
    else if (is_bitwise && (left->type == AD_BOOL || right->type == AD_BOOL))
        left->type = AD_ERROR;
    else
        apply_to_integers(op, get_integer(left), get_integer(right), left);
}

static AdValue add_seconds(AdValue time, double seconds)
{
    time.abstime.seconds =
        (int64_t)((uint64_t)time.abstime.seconds + (uint64_t)truncate_real_32(seconds));
    return time;
}

static bool is_factor(AdValue value, double *factor)
{
    return value.type != AD_BOOL && classad_convert_to_real(value, factor);
}

static AdValue apply_to_times(Operator op, AdValue a, AdValue b)
{
    double factor;
    bool additive = op == OP_ADD || op == OP_SUBTRACT;
    double sign = op == OP_ADD ? 1 : -1;
    if (a.type == AD_ABSTIME && b.type == AD_ABSTIME) {
        int64_t x = a.abstime.seconds, y = b.abstime.seconds;
        if (is_comparison(op))
            return ad_make_bool(is_order_satisfied(op, (x > y) - (x < y)));
        return op == OP_SUBTRACT ? ad_make_reltime((double)x - (double)y) : AD_VALUE_ERROR;
    }
    if (a.type == AD_RELTIME && b.type == AD_RELTIME) {
        if (is_comparison(op))
            return ad_make_bool(compare_reals(op, a.reltime, b.reltime));
        return additive ? ad_make_reltime(a.reltime + sign * b.reltime) : AD_VALUE_ERROR;
    }
    if (a.type == AD_ABSTIME && b.type == AD_RELTIME && additive)
        return add_seconds(a, sign * b.reltime);
    if (a.type == AD_RELTIME && b.type == AD_ABSTIME && op == OP_ADD)
        return add_seconds(b, a.reltime);
    if (a.type == AD_RELTIME && is_factor(b, &factor) && (op == OP_MULTIPLY || op == OP_DIVIDE))
        return ad_make_reltime(op == OP_MULTIPLY ? a.reltime * factor : a.reltime / factor);
    if (b.type == AD_RELTIME && is_factor(a, &factor) && op == OP_MULTIPLY)
        return ad_make_reltime(factor * b.reltime);
    return AD_VALUE_ERROR;
}

/* Both values have the same type, which is neither list nor record. */
static bool is_identical_value(const AdValue *a, const AdValue *b)
{
    switch (a->type) {
    case AD_BOOL:
        return a->boolean == b->boolean;
    case AD_INT:
        return a->integer == b->integer;
    case AD_REAL:
        return a->real == b->real;
    case AD_STRING:
        return str_equal(a->string, b->string);
    case AD_ABSTIME:
        return a->abstime.seconds == b->abstime.seconds && a->abstime.offset == b->abstime.offset;
    case AD_RELTIME:
        return a->reltime == b->reltime;
    default:
        return true;
    }
}

/* Converts the value to a boolean, undefined or error. */
static void convert_to_logical(AdValue *value)
{
    if (value->type == AD_INT || value->type == AD_REAL)
        set_bool(value, get_real(value) != 0);
    else if (value->type > AD_BOOL)
        value->type = AD_ERROR;
}

static bool is_short_circuit_value(Operator op, const AdValue *truth)
{
    return truth->type == AD_BOOL && truth->boolean == (op == OP_OR);
}

static void apply_logical_operator(Operator op, AdValue *left, const AdValue *right)
{
    convert_to_logical(left);
    if (left->type == AD_ERROR || is_short_circuit_value(op, left))
        return;
    if (ad_is_number(right->type)) {
        bool truth = get_real(right) != 0;
        if (left->type == AD_BOOL || truth == (op == OP_OR))
            set_bool(left, truth);
    } else {
        left->type = right->type == AD_UNDEFINED ? AD_UNDEFINED : AD_ERROR;
    }
}

bool try_short_circuit(Operator op, AdValue *left)
{
    if (op == OP_ELVIS)
        return left->type != AD_UNDEFINED;
    if (op != OP_AND && op != OP_OR)
        return false;
    convert_to_logical(left);
    return is_short_circuit_value(op, left);
}

void apply_operator_in_place(Operator op, AdValue *left, const AdValue *right)
{
    bool has_same_type = left->type == right->type;
    if (op == OP_AND || op == OP_OR) {
        apply_logical_operator(op, left, right);
    } else if (op == OP_IS || op == OP_ISNT) {
        if (has_same_type && is_compound(*left))
            left->type = AD_ERROR;
        else
            set_bool(left, (has_same_type && is_identical_value(left, right)) == (op == OP_IS));
    } else if (op == OP_ELVIS) {
        if (left->type == AD_UNDEFINED)
            *left = *right;
    } else if (ad_is_number(left->type) && ad_is_number(right->type)) {
        apply_to_numbers(op, left, right);
    } else if (left->type == AD_ERROR || right->type == AD_ERROR) {
        left->type = AD_ERROR;
    } else if (left->type == AD_UNDEFINED || right->type == AD_UNDEFINED) {
        left->type = AD_UNDEFINED;
    } else if (has_same_type && left->type == AD_STRING && is_comparison(op)) {
        set_bool(left, is_order_satisfied(op, str_compare_nocase(left->string, right->string)));
    } else {
        *left = apply_to_times(op, *left, *right);
    }
}

AdValue apply_unary_operator(Operator op, const AdValue *operand)
{
    if (is_exceptional(*operand))
        return *operand;
    if (op == OP_NOT) {
        AdValue truth = *operand;
        convert_to_logical(&truth);
        return truth.type == AD_BOOL ? ad_make_bool(!truth.boolean) : truth;
    }
    if (op == OP_BIT_NOT)
        return operand->type == AD_INT ? ad_make_int(~operand->integer) : AD_VALUE_ERROR;
    switch (operand->type) {
    case AD_INT:
        return op == OP_PLUS ? *operand : ad_make_int((int64_t)-(uint64_t)operand->integer);
    case AD_REAL:
        return op == OP_PLUS ? *operand : ad_make_real(-operand->real);
    case AD_RELTIME:
        return op == OP_PLUS ? *operand : ad_make_reltime(-operand->reltime);
    default:
        return AD_VALUE_ERROR;
    }
}
