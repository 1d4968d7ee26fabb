/* spelling.h - finds the site macro that a misspelled name was meant to be. */
#ifndef MACROC_LINT_SPELLING_H
#define MACROC_LINT_SPELLING_H

#include "lint/state.h"

/* Returns a symbol that the sources set and that is one edit away from `name`, or NULL. The first
 * call indexes every name; later calls take constant time. */
const Symbol *lint_find_similar_macro(Lint *lint, Str name);

#endif
