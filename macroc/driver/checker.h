/* checker.h - creates the lint checker from the options. */
#ifndef MACROC_DRIVER_CHECKER_H
#define MACROC_DRIVER_CHECKER_H

#include "driver/target.h"
#include "lint/check.h"

/* Returns the checker that `options` describe, or NULL after adding errors to the findings of
 * `invocation`. */
Checker *checker_create_from_options(Invocation *invocation, const Options *options);

/* Returns an array with the checker of each of `targets`, or NULL on error. Targets with equal
 * options may share one. */
Checker **checkers_create_for_targets(Invocation *invocation, const Targets *targets);

#endif
