/* numbers.c - type predicates, conversions and arithmetic. */
#include "classad/builtins.h"
#include "classad/operators.h"

#include <math.h>
#include <sys/random.h>

AdValue call_is_type(const FunctionCall *call)
{
    return ad_make_bool(call->args[0].type == (AdType)call->variant);
}

bool convert_to_real(const FunctionCall *call, AdValue value, double *real)
{
    if (value.type == AD_ABSTIME || value.type == AD_RELTIME) {
        *real = value.type == AD_ABSTIME ? (double)value.abstime.seconds
                                         : truncate_reltime(value).reltime;
        return true;
    }
    if (value.type != AD_STRING)
        return classad_convert_to_real(value, real);
    if (!evaluator_charge_steps(call->evaluator, 8 + value.string.len / BYTES_PER_STEP))
        return false;
    size_t length = read_real(call->arena, value.string, real);
    if (!dialect_has_feature(call->evaluator->dialect, AD_FEATURE_NO_SIZE_SUFFIXES) && length &&
        length < value.string.len) {
        double factor = get_size_factor(value.string.ptr[length]);
        *real *= factor > 0 ? factor : 1;
    }
    return length > 0;
}

AdValue call_real(const FunctionCall *call)
{
    double real;
    return convert_to_real(call, call->args[0], &real) ? ad_make_real(real) : AD_VALUE_ERROR;
}

AdValue call_int(const FunctionCall *call)
{
    double real;
    if (call->args[0].type == AD_INT)
        return call->args[0];
    return convert_to_real(call, call->args[0], &real) ? ad_make_int(truncate_real(real))
                                                       : AD_VALUE_ERROR;
}

AdValue call_bool(const FunctionCall *call)
{
    AdValue value = call->args[0];
    bool truth;
    if (value.type == AD_RELTIME)
        return ad_make_bool(truncate_reltime(value).reltime != 0);
    if (value.type != AD_STRING)
        return classad_convert_to_bool(value, &truth) ? ad_make_bool(truth) : AD_VALUE_ERROR;
    truth = str_equal_nocase(value.string, STR("true"));
    return truth || str_equal_nocase(value.string, STR("false")) ? ad_make_bool(truth)
                                                                 : AD_VALUE_UNDEFINED;
}

AdValue call_round(const FunctionCall *call)
{
    double real;
    if (call->args[0].type == AD_INT)
        return call->args[0];
    if (!convert_to_real(call, call->args[0], &real))
        return AD_VALUE_ERROR;
    if (call->variant == ROUND_TO_EVEN)
        return ad_make_int(truncate_real(rint(real)));
    return ad_make_int(truncate_real(call->variant == ROUND_UP ? ceil(real) : floor(real)));
}

AdValue call_pow(const FunctionCall *call)
{
    double base;
    double exponent;
    if (!convert_to_real(call, call->args[0], &base) ||
        !convert_to_real(call, call->args[1], &exponent))
        return AD_VALUE_ERROR;
    double power = pow(base, exponent);
    /* HTCondor rounds by adding a half, which makes pow(-3, 3) -26. */
    if (call->args[0].type == AD_INT && call->args[1].type == AD_INT && exponent >= 0)
        return ad_make_int(truncate_real(power + 0.5));
    return ad_make_real(power);
}

/* (amount + unit - 1) / unit * unit, whatever the signs. */
static AdValue round_up_integer(AdValue amount, AdValue unit)
{
    amount.integer = (int64_t)((uint64_t)amount.integer + (uint64_t)unit.integer - 1);
    AdValue units = apply_binary_operator(OP_DIVIDE, &amount, &unit);
    return apply_binary_operator(OP_MULTIPLY, &units, &unit);
}

AdValue call_quantize(const FunctionCall *call)
{
    AdValue amount = call->args[0];
    AdValue steps = call->args[1];
    AdValue unit = steps;
    double real;
    double real_unit = 0;
    if (!convert_to_real(call, amount, &real) ||
        (steps.type != AD_LIST && !convert_to_real(call, unit, &real_unit)))
        return AD_VALUE_ERROR;
    for (size_t i = 0; steps.type == AD_LIST && i < steps.list.items->count; i++) {
        unit = evaluate_item(call->evaluator, steps, i);
        if (!convert_to_real(call, unit, &real_unit))
            return AD_VALUE_ERROR;
        if (real_unit >= real)
            return unit;
    }
    if (fabs(real_unit) <= 1e-8)
        return amount;
    if (amount.type == AD_INT && unit.type == AD_INT)
        return round_up_integer(amount, unit);
    return ad_make_real(ceil(real / real_unit) * real_unit);
}

AdValue call_random(const FunctionCall *call)
{
    AdValue bound = call->count ? call->args[0] : ad_make_real(1);
    if (bound.type != AD_INT && bound.type != AD_REAL)
        return AD_VALUE_ERROR;
    if (bound.type == AD_INT ? bound.integer <= 0 : !(bound.real > 0))
        return evaluator_stop(call->evaluator, nullptr);
    call_mark_impure(call);
    uint64_t bits;
    if (!evaluator_charge_steps(call->evaluator, 64) ||
        getrandom(&bits, sizeof bits, 0) != sizeof bits)
        return AD_VALUE_ERROR;
    if (bound.type == AD_INT)
        return ad_make_int((int64_t)(bits % (uint64_t)bound.integer));
    return ad_make_real((double)(bits >> 11) * 0x1p-53 * bound.real);
}
