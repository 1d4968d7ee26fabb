/* get_pool.h - `get` over a pool. */
#ifndef MACROC_DRIVER_GET_POOL_H
#define MACROC_DRIVER_GET_POOL_H

#include "driver/target.h"

/* Writes the values of the requested knobs on every host of `target->pool`, grouped by value, to
 * the output of the invocation. A host with an error is reported, and is in no group. Returns an
 * ExitStatus, which is EXIT_BAD_CONFIG if no host defines one of the knobs. */
[[nodiscard]] int get_print_pool_values(Target *target, bool as_json);

#endif
