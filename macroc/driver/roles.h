/* roles.h - named configuration trees, from macroc.yaml or discovery, and the hosts of each. */
#ifndef MACROC_DRIVER_ROLES_H
#define MACROC_DRIVER_ROLES_H

#include "driver/invocation.h"
#include "host/pool.h"

typedef struct {
    Str name;  /* NUL-terminated, and a safe file name */
    Span span; /* in macroc.yaml; no source for a discovered tree */
    /* The project's options, then the role's, then the command line's. Only the options with
     * OptionRow.is_per_role are read. */
    Options options;
    StrVec hosts;  /* selectors for host_name_matches() */
    StrVec groups; /* inventory groups */
} Role;

typedef struct Roles {
    Role *items;
    size_t count, capacity;
} Roles;

/* Returns the role called `name`, or NULL. */
const Role *roles_find_by_name(const Roles *roles, Str name);

/* Returns the names of `roles`, separated by commas. */
Str roles_format_names(Arena *arena, const Roles *roles);

/* Returns whether any of `roles` has `hosts` or `groups`. If none has, each applies to all hosts.
 */
bool roles_have_selectors(const Roles *roles);

/* Returns a copy of `options` in `arena` with the per-role options of `role`, and no `roles`. */
Options *role_derive_options(Arena *arena, const Role *role, const Options *options);

/* Sets the span of `role` on each error of `findings`, from index `first` on, that has none. */
void role_locate_errors(const Role *role, Findings *findings, size_t first);

/* A host to match. Either `pool` or `facts` must be set. */
typedef struct {
    Str name;
    const Pool *pool;
    size_t index; /* in `pool` */
    Facts *facts; /* loaded from `pool` on demand */
} RoleCandidate;

/* The first two roles that select a host; NULL where there are fewer. */
typedef struct {
    const Role *first, *second;
} RoleMatch;

/* Returns the roles that select `host`. Uses `scratch` for temporary memory. Thread-safe. */
RoleMatch roles_match_host(const Roles *roles, RoleCandidate host, Arena *scratch);

/* Returns an array with the role of each host of `pool`. If `pool` is NULL, its one element is the
 * role of `single_host`. Returns NULL after a usage error if a host has no role, or several. */
const Role **roles_assign_hosts(Invocation *invocation, const Roles *roles, const Pool *pool,
                                RoleCandidate single_host);

#endif
