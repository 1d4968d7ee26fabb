/* setting.h - an expression of the configuration or of a job, copied out as text. */
#ifndef MACROC_JOB_SETTING_H
#define MACROC_JOB_SETTING_H

#include "classad/ad.h"
#include "load/config.h"

/* The diagnostic id for a result that depends on an unknown fact. */
#define RULE_MISSING_FACT "missing-fact"

typedef struct {
    Str name, text;       /* `text` is empty if the knob is unset or unknown */
    const Value *unknown; /* the value if it is unknown; valid until the host changes */
    const Expr *expr;     /* set by the caller that parses `text`; NULL if it is invalid */
    bool is_needed;       /* some match may read it */
} Setting;

typedef VEC(Setting) Settings;

/* Returns the value of `knob` in `view`, copied to `arena`, as a setting with the borrowed `name`.
 */
Setting setting_read_knob(View *view, Arena *arena, Str name, Str knob);

/* Returns the span of the source text of `value`; an empty span for a default or NULL. */
Span value_get_setting_span(const Value *value);

/* Adds an error to `findings`: the input of `value` that `purpose` is missing, or why `value`
 * failed to expand. */
void report_unknown_value(Findings *findings, const Value *value, const char *purpose);

/* Returns the fact or call that the unknown `value` is missing, or else its name. */
Str value_get_missing_input(const Value *value);

#endif
