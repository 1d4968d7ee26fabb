/* amount.h - folds the numbers that daemons never evaluate. Each function returns the folded text,
 * or a Str with a NULL `ptr` if there is no arithmetic to fold. */
#ifndef MACROC_RESOLVE_AMOUNT_H
#define MACROC_RESOLVE_AMOUNT_H

#include "expand/number.h"
#include "resolve/fold.h"

typedef struct {
    Config *config;
    Arena *arena;
    const Value *value;
    Str helper;
    FoldResult *folded; /* receives the deferred amounts */
} AmountContext;

/* Folds a value that is one number: a real if `is_real`, otherwise an integer. */
Str amount_fold_value(const AmountContext *context, bool is_real);

/* Folds each name=amount of a SLOT_TYPE_<N>. Shares such as 1/4 and 25% are preserved. */
Str amount_fold_slot_type(const AmountContext *context);

#endif
