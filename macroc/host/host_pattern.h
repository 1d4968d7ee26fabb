/* host_pattern.h - a host name that may contain ranges: node[01-04,07], rack[a:f]-[0:40:2]. */
#ifndef MACROC_HOST_HOST_PATTERN_H
#define MACROC_HOST_HOST_PATTERN_H

#include "base/arena.h"

/* The longest name plus ".conf" is still a valid file name. */
constexpr int MAX_HOST_NAME_LENGTH = 250;

typedef struct {
    char text[MAX_HOST_NAME_LENGTH + 1];
    size_t len;
} HostName;

/* Returns an error message if `pattern` is invalid. Otherwise returns NULL and sets `*count` to its
 * host count, which saturates above LIMIT_HOSTS. */
[[nodiscard]] const char *host_pattern_count_hosts(Str pattern, size_t *count);

/* Returns the valid `pattern` with each single-member range expanded, which leaves at most 19
 * ranges to parse for each name of a pool. */
Str host_pattern_simplify(Arena *arena, Str pattern);

/* Writes the name at `index` of the valid `pattern`, which has `count` hosts, to `*name` and
 * returns it. The last range varies fastest. */
Str host_pattern_get_name(Str pattern, size_t count, size_t index, HostName *name);

/* Returns whether `text` is a member of `list`, the text between a pair of brackets. */
bool host_pattern_has_member(Str list, Str text);

#endif
