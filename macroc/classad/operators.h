/* operators.h - the semantics of the operators. */
#ifndef MACROC_CLASSAD_OPERATORS_H
#define MACROC_CLASSAD_OPERATORS_H

#include "classad/expr.h"

AdValue apply_unary_operator(Operator op, const AdValue *operand);

/* Applies the binary `op` and stores the result in `*left`. Returning it by value would cause a
 * store-forwarding stall that doubles the evaluation time. */
void apply_operator_in_place(Operator op, AdValue *left, const AdValue *right);

static inline AdValue apply_binary_operator(Operator op, const AdValue *left, const AdValue *right)
{
    AdValue result = *left;
    apply_operator_in_place(op, &result, right);
    return result;
}

/* Returns whether `*left` alone determines the result of `op`, which is &&, || or ?:. If so, stores
 * the result in `*left`. */
bool try_short_circuit(Operator op, AdValue *left);

#endif
