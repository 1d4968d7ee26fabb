#include "driver/target_roles.h"

#include "driver/roles.h"

#include <assert.h>

typedef struct {
    Invocation *invocation;
    const Options *options;
    const Roles *roles;
    const Role *requested; /* by --role, or NULL */
    Target shared;         /* the host or pool, opened once, since a pipe can be read only once */
    Targets targets;
} RoleOpener;

static bool find_requested_role(RoleOpener *opener)
{
    Str name = opener->options->role;
    if (!name.len)
        return true;
    if (!opener->roles)
        return !report_usage_error(opener->invocation,
                                   "--role %s: found no " PROJECT_FILE " with `roles`", name.ptr);
    opener->requested = roles_find_by_name(opener->roles, name);
    return opener->requested ||
           !report_usage_error(opener->invocation, "unknown role `%s`; the roles are %s", name.ptr,
                               roles_format_names(opener->invocation->arena, opener->roles).ptr);
}

static bool is_requested(const RoleOpener *opener, const Role *role)
{
    return !opener->requested || role == opener->requested;
}

/* Adds the target of `role` for the host or pool of `hosts`; if that is NULL, opens them anew. */
static void add_target(RoleOpener *opener, const Role *role, const Target *hosts)
{
    Arena *arena = opener->invocation->arena;
    const Options *options = role_derive_options(arena, role, opener->options);
    Findings *findings = &opener->invocation->findings;
    size_t finding_count = findings->list.count;
    Target target;
    if (hosts ? !target_derive_host(hosts, options, &target)
              : !target_open_host(opener->invocation, options, &target)) {
        role_locate_errors(role, findings, finding_count);
        return;
    }
    target.role = role;
    VEC_PUSH(arena, &opener->targets, target);
}

static void open_single_host(RoleOpener *opener, const Role *role)
{
    if (is_requested(opener, role))
        add_target(opener, role, &opener->shared);
    else
        report_usage_error(opener->invocation, "%s has the role `%s`, not `%s`",
                           opener->shared.host_name.ptr, role->name.ptr, opener->options->role.ptr);
}

/* `assigned` has the role of each host of the shared pool. */
static void open_pool_subset(RoleOpener *opener, const Role *role, const Role **assigned)
{
    Arena *arena = opener->invocation->arena;
    Target hosts = opener->shared;
    VEC(size_t) indexes = {};
    for (size_t i = 0, count = pool_count_hosts(hosts.pool); i < count; i++)
        if (assigned[i] == role)
            VEC_PUSH(arena, &indexes, i);
    if (indexes.count) {
        hosts.unpartitioned_pool = hosts.pool;
        hosts.pool = pool_select_hosts(arena, hosts.pool, indexes.items, indexes.count);
        hosts.pool_indexes = indexes.items;
        add_target(opener, role, &hosts);
    } else if (opener->options->command == COMMAND_LINT && !opener->options->host.len) {
        hosts.pool = nullptr;
        hosts.facts = facts_create_remote(arena);
        add_target(opener, role, &hosts);
    } else if (opener->requested) {
        report_usage_error(opener->invocation, "no selected host of the pool has the role `%s`",
                           role->name.ptr);
    }
}

static void open_assigned_roles(RoleOpener *opener)
{
    const Target *shared = &opener->shared;
    const Role **assigned =
        roles_assign_hosts(opener->invocation, opener->roles, shared->pool,
                           (RoleCandidate){shared->host_name, .facts = shared->facts});
    if (assigned && !shared->pool)
        open_single_host(opener, assigned[0]);
    VEC_EACH (role, opener->roles)
        if (assigned && shared->pool && is_requested(opener, role))
            open_pool_subset(opener, role, assigned);
}

static void open_roles(RoleOpener *opener)
{
    const Options *options = opener->options;
    bool has_pool = options->pools.count;
    bool shares_hosts = has_pool || options->facts_file.len;
    if (shares_hosts && !target_open_host(opener->invocation, options, &opener->shared))
        return;
    if (has_pool && roles_have_selectors(opener->roles)) {
        open_assigned_roles(opener);
        return;
    }
    VEC_EACH (role, opener->roles) {
        bool has_own_facts = !str_equal(role->options.facts_file, options->facts_file);
        if (is_requested(opener, role))
            add_target(opener, role, shares_hosts && !has_own_facts ? &opener->shared : nullptr);
    }
}

Targets targets_open_hosts(Invocation *invocation, const Options *options)
{
    RoleOpener opener = {invocation, options, .roles = options->roles};
    if (!find_requested_role(&opener))
        return (Targets){};
    if (opener.roles)
        open_roles(&opener);
    else if (target_open_host(invocation, options, &opener.shared))
        VEC_PUSH(invocation->arena, &opener.targets, opener.shared);
    return opener.targets;
}

bool targets_can_combine(const Targets *targets)
{
    if (targets->count <= 1)
        return targets->count == 1;
    if (targets_partition_pool(targets) && !targets->items[0].options->as.len)
        return true;
    Invocation *invocation = targets->items[0].invocation;
    Roles roles = {};
    VEC_EACH (target, targets)
        VEC_PUSH(invocation->arena, &roles, *target->role);
    return !report_usage_error(invocation, "this needs one role: add --role NAME, one of %s",
                               roles_format_names(invocation->arena, &roles).ptr);
}

Target targets_combine(const Targets *targets)
{
    assert(targets->items);
    Target combined = targets->items[0];
    if (targets_partition_pool(targets)) {
        combined.pool = combined.unpartitioned_pool;
        combined.pool_indexes = nullptr;
        combined.roles = *targets;
    }
    return combined;
}

bool targets_open_sources(const Targets *targets)
{
    bool are_open = targets->count > 0;
    VEC_EACH (target, targets)
        are_open &= target_open_sources(target);
    return are_open && !findings_count(&targets->items[0].invocation->findings, SEVERITY_ERROR);
}

bool target_open(Invocation *invocation, const Options *options, Target *target)
{
    Targets targets = targets_open_hosts(invocation, options);
    if (!targets_can_combine(&targets) || !targets_open_sources(&targets))
        return false;
    *target = targets_combine(&targets);
    return true;
}

void target_select_role(Target *target, const Target *role)
{
    target->role_index = (size_t)(role - target->roles.items);
    target->role = role->role;
    target->options = role->options;
    target->overrides = role->overrides;
    target->release_follows_host = role->release_follows_host;
    target->config.release = role->config.release;
    target->config.source_manager = role->config.source_manager;
    target->config.deferred_patterns = role->config.deferred_patterns;
}

void target_select_host_role(Target *target, size_t index)
{
    VEC_EACH (role, &target->roles)
        for (size_t i = 0, count = pool_count_hosts(role->pool); i < count; i++)
            if (role->pool_indexes[i] == index)
                target_select_role(target, role);
}

typedef struct {
    size_t index; /* in the pool; SIZE_MAX if the pool does not have the host */
    Str name;
} IndexedHost;

static int compare_hosts(const void *left, const void *right)
{
    const IndexedHost *a = left, *b = right;
    return a->index != b->index ? (a->index > b->index) - (a->index < b->index)
                                : str_compare(a->name, b->name);
}

/* Sorts the hosts of `finding`, and removes duplicates. */
static void normalize_hosts(Finding *finding, const Pool *pool, Arena *scratch)
{
    VEC(IndexedHost) hosts = {};
    VEC_EACH (name, &finding->hosts) {
        size_t index;
        VEC_PUSH(
            scratch, &hosts,
            (IndexedHost){pool && pool_find_host(pool, *name, &index) ? index : SIZE_MAX, *name});
    }
    VEC_SORT(&hosts, compare_hosts);
    finding->hosts.count = 0;
    VEC_EACH (host, &hosts)
        if (host == hosts.items || compare_hosts(host - 1, host) != 0)
            finding->hosts.items[finding->hosts.count++] = host->name;
}

static void merge_finding(Finding *merged, const Finding *finding)
{
    merged->is_private |= finding->is_private;
    merged->is_host_independent &= finding->is_host_independent;
    merged->edits_are_safe &= finding->edits_are_safe;
    if (!finding->hosts.count)
        merged->hosts.count = 0;
    VEC_EACH (host, &finding->hosts)
        if (merged->hosts.count)
            VEC_PUSH(merged->arena, &merged->hosts, *host);
}

void findings_merge_roles(Findings *findings, const Pool *pool)
{
    Arena *scratch = arena_create_child(findings->arena);
    Map unique = {.arena = scratch, .is_case_sensitive = true};
    size_t unique_count = 0;
    VEC_EACH (item, &findings->list) {
        const Finding *finding = *item;
        Str file = finding->span.source ? finding->span.source->name : STR("");
        MapEntry *entry = map_ensure_entry(
            &unique, STR_JOIN(scratch,
                              str_printf(scratch, "%u %d %s %zu %zu ", finding->span.start,
                                         (int)finding->severity, finding->rule, file.len,
                                         finding->subject.len),
                              file, finding->subject, finding->message));
        if (entry->value)
            merge_finding(entry->value, finding);
        else
            entry->value = findings->list.items[unique_count++] = *item;
    }
    findings->list.count = unique_count;
    VEC_EACH (finding, &findings->list)
        normalize_hosts(*finding, pool, scratch);
    arena_free(scratch);
}
