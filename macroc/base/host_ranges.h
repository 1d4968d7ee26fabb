/* host_ranges.h - compress host names into ranges: "gpu1, node[001-200,205].example.org". */
#ifndef MACROC_BASE_HOST_RANGES_H
#define MACROC_BASE_HOST_RANGES_H

#include "base/buf.h"
#include "base/vec.h"

/* Returns `names` as a sorted, deduplicated, NUL-terminated list of ranges. Once it reaches
 * `max_length` bytes, the remaining names become " and 17 more"; STR_NONE means no limit. */
Str host_ranges_format(Arena *arena, const StrVec *names, size_t max_length);

#endif
