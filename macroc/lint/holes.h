/* holes.h - keeps the expressions of templates (diag/source_map.h) from causing findings. */
#ifndef MACROC_LINT_HOLES_H
#define MACROC_LINT_HOLES_H

#include "lint/state.h"

/* Replaces each placeholder in `*text` with text of the same length that fits its context in an
 * expression: an operand, an operator or nothing. Returns false if `*text` has nothing else, or
 * has a placeholder inside a reference. */
[[nodiscard]] bool lint_mask_holes(Lint *lint, Str *text);

/* Returns whether masking has changed `part`, a slice of `lint_value->text`. */
bool lint_is_masked_text(const LintValue *lint_value, Str part);

/* Returns whether an argument of `call`, in the current value, is a masked hole, which may produce
 * several arguments. */
bool lint_has_hole_argument(const Lint *lint, const Expr *call);

/* Returns whether a finding of `rule` and `severity` at `span` may be false for some value of a
 * hole. */
bool lint_depends_on_hole(const Lint *lint, const char *rule, Severity severity, Span span);

#endif
