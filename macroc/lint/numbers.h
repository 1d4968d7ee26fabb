/* numbers.h - memoizes checks across the hosts of a pool, whose values mostly differ only in
 * integer literals. */
#ifndef MACROC_LINT_NUMBERS_H
#define MACROC_LINT_NUMBERS_H

#include "lint/state.h"

/* Calls `check`, unless it found nothing for an earlier host whose text differed only in integer
 * literals. A check that reads a literal's value must set Lint.depends_on_literals. */
void run_memoized_check(Lint *lint, const LintValue *lint_value,
                        void (*check)(Lint *lint, const LintValue *lint_value));

#endif
