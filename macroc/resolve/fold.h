/* fold.h - constant folding, for knobs whose type is arithmetic. BUILT = 2024-01-15 is text;
 * VM_MEMORY = 8192*0.9 is 7372. */
#ifndef MACROC_RESOLVE_FOLD_H
#define MACROC_RESOLVE_FOLD_H

#include "load/config.h"

/* Arithmetic that contains a reference. The folded text refers to it as $INT(name). */
typedef struct {
    Str name, text;
} DeferredAmount;

typedef struct {
    Str text;
    bool changed;
    VEC(DeferredAmount) deferred_amounts;
} FoldResult;

/* Returns true if daemons read the numbers of `symbol` without evaluating them, so that arithmetic
 * works only if it is folded. */
bool fold_is_needed(const Symbol *symbol);

/* Folds `value` by the type of `symbol`, allocating in `arena`. If folding is needed and `helper`
 * is not empty, arithmetic on references becomes deferred amounts named after `helper`; otherwise
 * it is unchanged. */
FoldResult fold_value(Config *config, Arena *arena, const Symbol *symbol, const Value *value,
                      Str helper);

#endif
