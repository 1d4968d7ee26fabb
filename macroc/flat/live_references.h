/* live_references.h - the knobs that a daemon references at run time. Substitution is textual, so
 * such a knob may be folded or trimmed only where that cannot change the result. */
#ifndef MACROC_FLAT_LIVE_REFERENCES_H
#define MACROC_FLAT_LIVE_REFERENCES_H

#include "expand/view.h"

typedef struct {
    Config *config;
    Arena *arena;
    VEC(uint8_t) uses;    /* by Symbol.id */
    StrVec name_prefixes; /* of names that are computed at run time */
} LiveReferences;

/* Marks as live each knob that `text`, which the daemon will expand, references. A knob
 * for which resolve_is_reached_by_jobs() is true is always live. */
void live_references_add_text(LiveReferences *references, Str text);

/* Marks as live each knob referenced by statements outside the flat file: the environment,
 * AUTO_USE_ templates and a base tree. */
void live_references_add_unemitted(LiveReferences *references);

/* Returns true if `symbol` is live. */
bool live_references_has_symbol(const LiveReferences *references, const Symbol *symbol);

/* Returns true if replacing the text of `symbol` with an equivalent typed value changes no live
 * reference and no built-in default. */
bool live_references_can_normalize(const LiveReferences *references, const Symbol *symbol);

#endif
