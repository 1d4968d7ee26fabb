/* host_selector.h - selection of hosts by name, range, glob or inventory group. All comparisons
 * are case-insensitive, allocate nothing and are thread-safe. */
#ifndef MACROC_HOST_HOST_SELECTOR_H
#define MACROC_HOST_HOST_SELECTOR_H

#include "host/pool.h"

/* Returns whether the host `name` matches `selector`: a name that may contain ranges
 * (node[01-04,07]) and the wildcards `*` and `?`. A `selector` with no dot also matches the first
 * label of `name`, unless `name` is an IP address. An invalid range matches nothing. */
bool host_name_matches(Str name, Str selector);

/* Returns whether the host at `index` is a member of `group`, directly or through child groups.
 * Every host is a member of `all`. Characters other than letters and digits compare as `_`. */
bool pool_is_host_in_group(const Pool *pool, size_t index, Str group);

/* Returns whether `group` is `all` or a source of `pool` declares it, even with no hosts. */
bool pool_has_group(const Pool *pool, Str group);

#endif
