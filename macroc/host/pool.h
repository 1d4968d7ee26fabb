/* pool.h - many hosts, merged by name from sources in any format of macroc-hosts(5). A pool does
 * not change once it is open, so threads may share it. */
#ifndef MACROC_HOST_POOL_H
#define MACROC_HOST_POOL_H

#include "base/file_provider.h"
#include "host/facts.h"

typedef struct Pool Pool;

typedef enum : uint8_t {
    COMMANDS_UNAVAILABLE,
    COMMANDS_DISABLED, /* --allow-commands would allow them */
    COMMANDS_ALLOWED,
} CommandPolicy;

typedef struct {
    StrVec paths;                 /* in ascending precedence; "-" is standard input */
    FileProvider *provider;       /* NULL for the disk; must outlive the pool */
    const Source *standard_input; /* unless NULL, the text of "-", which was already read */
    CommandPolicy command_policy; /* for ansible-inventory */
} PoolOptions;

/* Opens and merges `options->paths`, each of which must have at least one host. Returns NULL after
 * adding RULE_FACTS or RULE_IO errors. */
[[nodiscard]] const Pool *pool_open_sources(Arena *arena, const PoolOptions *options,
                                            Findings *findings);

/* Calls pool_open_sources() for the one `path` on the disk. */
[[nodiscard]] const Pool *pool_open(Arena *arena, Str path, Findings *findings);

/* Returns a pool of the `count` hosts at the distinct `indexes`, in that order. It shares data with
 * `pool`, which must outlive it. */
const Pool *pool_select_hosts(Arena *arena, const Pool *pool, const size_t *indexes, size_t count);

/* Returns the host count. Hosts are indexed in order of first occurrence; those of a directory by
 * name, and those of an Ansible inventory by their groups and then by name. */
size_t pool_count_hosts(const Pool *pool);

/* Returns the NUL-terminated name of the host at `index`: a safe file name, and case-insensitively
 * unique. */
Str pool_get_host_name(const Pool *pool, size_t index, Arena *arena);

[[nodiscard]] bool pool_find_host(const Pool *pool, Str name, size_t *index);

/* Returns the facts of the host at `index`, reading its file if the pool is a directory. Returns
 * NULL after adding errors, which point into `arena`. */
[[nodiscard]] Facts *pool_load_host_facts(const Pool *pool, size_t index, Arena *arena,
                                          Findings *findings);

#endif
