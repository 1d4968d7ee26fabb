/* diff_sides.h - opens the old and new targets of `macroc diff`. */
#ifndef MACROC_DRIVER_DIFF_SIDES_H
#define MACROC_DRIVER_DIFF_SIDES_H

#include "diff/compare.h"
#include "driver/target.h"

typedef struct {
    /* By side. The old target has facts or a pool only if they differ from the new target's. */
    Target targets[2];
    Options options[2];
    CompareOptions compare;
} DiffSides;

/* Returns false after a usage error if the options of `invocation` do not name two sides. */
[[nodiscard]] bool diff_check_usage(Invocation *invocation);

/* Initializes `sides` from `hosts`, a result of targets_open_hosts(). The files of a git revision
 * stay valid until `temporary` is freed. Returns false after adding errors to the invocation's
 * findings. */
[[nodiscard]] bool diff_open_sides(const Target *hosts, Arena *temporary, DiffSides *sides);

/* Reports an unused --as, and sources that the revision could not provide. Call it after both sides
 * are loaded. */
void diff_finish_sides(DiffSides *sides);

#endif
