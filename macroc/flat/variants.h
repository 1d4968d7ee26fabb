/* variants.h - the text that one knob needs in the flat file, for each daemon that would use it. */
#ifndef MACROC_FLAT_VARIANTS_H
#define MACROC_FLAT_VARIANTS_H

#include "expand/view.h"

typedef struct {
    DaemonIdentity identity;
    const Value *value; /* its text contains only deferred references */
    Str text;           /* value->text, or its replacement in the output */
    bool is_verbatim;   /* left unexpanded, because a job expands it */
    bool is_unassigned; /* the file must not assign the knob for this daemon */
} Variant;

/* Returns the span of the name in the assignment of `variant`, or an empty span if it has none. */
static inline Span variant_get_span(const Variant *variant)
{
    const Assignment *assignment = variant->value->assignment;
    return assignment && assignment->statement ? statement_get_name_span(assignment->statement)
                                               : (Span){};
}

typedef struct {
    Variant *items; /* in the order of config_list_views() */
    size_t count;
} Variants;

/* Returns the variants of `symbol` in `arena`, or none if no daemon uses it. Adds expansion errors
 * to `findings`. */
Variants variants_compute(Config *config, Arena *arena, Symbol *symbol, Findings *findings);

/* Returns true for LOCAL_CONFIG_DIR and LOCAL_CONFIG_FILE, which a whole flat file leaves empty. */
bool is_local_sources_knob(Str name);

#endif
