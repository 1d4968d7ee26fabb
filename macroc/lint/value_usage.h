/* value_usage.h - how the text of a statement is finally interpreted. `#`, `$NAME` and
 * typographic characters are mistakes in a number or a host list, and valid in free text. */
#ifndef MACROC_LINT_VALUE_USAGE_H
#define MACROC_LINT_VALUE_USAGE_H

#include "lint/state.h"

enum : uint8_t {
    USAGE_PARSED = 1 << 0, /* as a number, an expression, a list, a host name or a condition */
    USAGE_PATH = 1 << 1,   /* as the path of a file */
    USAGE_TEXT = 1 << 2,   /* as free text: arguments, a description, the content of a string */
};

/* Returns the USAGE_ bits of `statement`: those of the knob that it sets, and of every statement
 * that refers to that name, directly or indirectly. Returns 0 for a macro that nothing uses. The
 * first call reads all statements, so call it only before reporting a finding. */
unsigned lint_get_value_usage(Lint *lint, const Statement *statement);

/* Returns whether the value of `subject` is also substituted into free text, where it is valid. */
bool lint_is_used_as_text(Lint *lint, const LintValue *subject);

/* Returns whether the value of `knob`, whose name without a prefix is `name`, is a host name, a
 * domain, an address or a path. */
bool knob_is_address_or_path(const Knob *knob, Str name);

#endif
