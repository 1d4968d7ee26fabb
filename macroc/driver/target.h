/* target.h - resolves options to a command's subject: sources, a release, and a host or a pool.
 * Errors are added to the invocation's findings. */
#ifndef MACROC_DRIVER_TARGET_H
#define MACROC_DRIVER_TARGET_H

#include "driver/roles.h"
#include "host/pool.h"
#include "load/config_cache.h"
#include "pool/pool_walk.h"

typedef struct Target Target;

typedef struct {
    Target *items;
    size_t count, capacity;
} Targets;

struct Target {
    Invocation *invocation;
    const Options *options;
    Facts *facts;     /* NULL for a whole pool */
    const Pool *pool; /* NULL for one host, including --pool with --host */
    Str host_name;    /* of --host, as the pool spells it */
    VEC(Fact) overrides;
    ConfigOptions config; /* a command may modify these before loading */
    bool release_follows_host;

    const Role *role; /* NULL without roles */
    /* For one role of a pool: the hosts of all roles, and the index there of each host of `pool`.
     */
    const Pool *unpartitioned_pool;
    const size_t *pool_indexes;
    /* For a pool with several roles: the target of each. The other members describe the one at
     * `role_index`; target_walk_pool() selects each in turn. */
    Targets roles;
    size_t role_index;
};

/* Opens the host or pool and the release, but no sources. For `lint`, the host is never the local
 * machine. `options` is the invocation's or a modified copy, and must outlive `target`. Returns
 * false on error. */
[[nodiscard]] bool target_open_host(Invocation *invocation, const Options *options, Target *target);

/* Like target_open_host(), but takes the host or pool from `hosts`, whose options differ from
 * `options` only in those of a role. The host must not be the local machine. */
[[nodiscard]] bool target_derive_host(const Target *hosts, const Options *options, Target *target);

/* Opens the sources of `target->options`, after the host. Returns false on error. */
[[nodiscard]] bool target_open_sources(Target *target);

/* Returns a copy in `arena` of the explicit facts of `target`, with target_adjust_facts() applied.
 */
Facts *target_copy_facts(const Target *target, Arena *arena);

/* Opens the host or pool, the release and the sources. Several roles are a usage error unless they
 * partition a pool. Returns false on error. */
[[nodiscard]] bool target_open(Invocation *invocation, const Options *options, Target *target);

/* Applies --fact, --declare and --env to `facts`. */
void target_adjust_facts(const Target *target, Facts *facts);

/* Returns the configuration of the single host, or NULL after a usage error if `target` is a whole
 * pool. The caller reports its findings with config_report_findings(). */
Config *target_load_config(Target *target);

/* Returns `config` loaded again without its private sources and facts. */
Config *target_load_public_config(const Target *target, const Config *config);

/* Calls target_load_config() for the daemon `subsystem` (TOOL if empty) and `local_name`, with
 * nondeterministic functions evaluated, as `get` does. */
Config *target_load_daemon_config(const Target *target, Str subsystem, Str local_name);

/* Reports the findings of loading `config`, and the expansion errors of the knobs in `names`.
 * Returns false if the invocation then has an error. */
[[nodiscard]] bool target_report_values(Target *target, Config *config, const StrVec *names);

/* Returns the value of the knob `name` as `get` prints it; empty if it is undefined. `name` must
 * outlive `config`. */
Str target_get_value(const Target *target, Config *config, Str name);

/* Returns a ConfigCache in `arena` for one worker thread of target_walk_pool(). */
ConfigCache *target_create_cache(const Target *target, Arena *arena);

/* Runs `job` on each host of `target->pool` in parallel, with target_adjust_facts() applied, and
 * adds the hosts' findings to `findings`. Reports progress to the invocation's frontend. With
 * several roles, each has its own workers. */
void target_walk_pool(Target *target, const PoolJob *job, Findings *findings);

/* Adds a usage error if no source referred to the path of --as. Call it after loading. */
void target_check_override_used(Target *target);

#endif
