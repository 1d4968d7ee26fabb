/* target_roles.h - opens one Target for each role that the options select. */
#ifndef MACROC_DRIVER_TARGET_ROLES_H
#define MACROC_DRIVER_TARGET_ROLES_H

#include "driver/target.h"

/* Opens the host or hosts of each selected role, but no sources: the role of --role, else those of
 * the pool's selected hosts, else all. Without roles, the result is the one target of `options`.
 * A role that fails to open is omitted, after an error. A role with no host in the pool is omitted
 * too, except for `lint`, which checks it for no host in particular. */
Targets targets_open_hosts(Invocation *invocation, const Options *options);

/* Returns whether `targets` are several roles that partition one pool. */
static inline bool targets_partition_pool(const Targets *targets)
{
    return targets->count > 1 && targets->items[0].pool_indexes;
}

/* Returns whether `targets` are one tree, or roles that partition a pool. Several other roles are
 * a usage error that names them. */
[[nodiscard]] bool targets_can_combine(const Targets *targets);

/* Returns the target for the pool that `targets` partition, or else their only element. */
Target targets_combine(const Targets *targets);

/* Calls target_open_sources() for each of `targets`. Returns false if that or an earlier step added
 * an error. */
[[nodiscard]] bool targets_open_sources(const Targets *targets);

/* Makes the combined `target` load the sources of `role`, an element of `target->roles`. */
void target_select_role(Target *target, const Target *role);

/* Calls target_select_role() for the role of the host at `index`, if `target` has several. */
void target_select_host_role(Target *target, size_t index);

/* Replaces equal elements of `findings` by one that has the hosts of all, in the order of `pool`,
 * which may be NULL. If one of them has no hosts, the result has none. */
void findings_merge_roles(Findings *findings, const Pool *pool);

#endif
