/* predefined.h - the macros that HTCondor sets itself. They are assignments with no statement,
 * whose text is computed on first use. The text of an unknown one is its own reference, with
 * VALUE_HAS_UNRESOLVED_SELF. */
#ifndef MACROC_EXPAND_PREDEFINED_H
#define MACROC_EXPAND_PREDEFINED_H

#include "expand/expansion.h"

typedef enum {
    PHASE_START = 1 << 0,
    PHASE_AFTER_ROOT = 1 << 1,
    PHASE_END = 1 << 2,
} LoadPhase;

/* Adds to `table` the assignments that HTCondor makes in `phase`. */
void predefined_assign_macros(Config *config, AssignmentTable *table, LoadPhase phase);

/* Sets SYMBOL_IS_DEFERRED on the macros that only a running daemon knows. */
void predefined_mark_deferred(Config *config);

/* Returns the raw text of the predefined `assignment`; records dependencies on `expansion`. */
Str predefined_get_text(Expansion *expansion, const Assignment *assignment);

/* Returns the raw built-in default of `symbol`; records dependencies on `expansion`. */
Str predefined_get_default(Expansion *expansion, Symbol *symbol);

#endif
