/* resolve.h - a knob's value as a daemon will use it once the configuration is compiled: folded by
 * its type, and read as a number, a boolean or an expression. Results are in the caller's arena. */
#ifndef MACROC_RESOLVE_RESOLVE_H
#define MACROC_RESOLVE_RESOLVE_H

#include "expand/number.h"
#include "load/config.h"
#include "resolve/per_job.h"

/* Returns the text of `value` folded by the type of `symbol`; with --native, unfolded. */
Str resolve_text(Config *config, Arena *arena, const Symbol *symbol, const Value *value);

typedef enum {
    TYPED_UNSET,   /* missing, or empty */
    TYPED_UNKNOWN, /* it depends on an unknown, or its expansion failed */
    TYPED_VALID,
    TYPED_INVALID, /* see number.status */
} TypedStatus;

typedef struct {
    TypedStatus status;
    const Value *source;
    Str text;
    NumberResult number;
} TypedValue;

/* Converts `value` as HTCondor does for an int, double or bool knob: `type` is AD_INT, AD_REAL or
 * AD_BOOL. Does not check the knob's range. */
TypedValue resolve_typed_value(Config *config, Arena *arena, const Value *value, AdType type);

/* Returns resolve_typed_value() of the knob `name` in `view`. */
static inline TypedValue resolve_typed_knob(View *view, Arena *arena, Str name, AdType type)
{
    return resolve_typed_value(view->config, arena, view_get_value_by_name(view, name), type);
}

/* Adds an error to `findings` if some daemon cannot expand `symbol`: a cycle, an invalid function
 * call or an exceeded limit. Values that only a job can expand are not checked. */
void resolve_check_expansion(Config *config, Arena *arena, Symbol *symbol, Findings *findings);

#endif
