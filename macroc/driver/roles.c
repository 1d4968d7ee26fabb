#include "driver/roles.h"

#include "base/host_ranges.h"
#include "base/map.h"
#include "driver/option_table.h"
#include "host/host_selector.h"

constexpr size_t MAX_HOST_LIST_LENGTH = 200;

/* The hosts that have the same invalid match. */
typedef struct {
    RoleMatch match;
    StrVec hosts;
} MatchFailure;

const Role *roles_find_by_name(const Roles *roles, Str name)
{
    VEC_EACH (role, roles)
        if (str_equal(role->name, name))
            return role;
    return nullptr;
}

Str roles_format_names(Arena *arena, const Roles *roles)
{
    Buf names = {.arena = arena};
    VEC_EACH (role, roles)
        buf_printf(&names, "%s%s", names.len ? ", " : "", role->name.ptr);
    return buf_finish(&names);
}

bool roles_have_selectors(const Roles *roles)
{
    VEC_EACH (role, roles)
        if (role->hosts.count || role->groups.count)
            return true;
    return false;
}

Options *role_derive_options(Arena *arena, const Role *role, const Options *options)
{
    Options *derived = memcpy(NEW(arena, Options), options, sizeof *options);
    for (size_t i = 0; i < option_row_count; i++)
        if (option_rows[i].is_per_role)
            option_copy_value(arena, derived, &role->options, &option_rows[i]);
    derived->roles = nullptr;
    return derived;
}

void role_locate_errors(const Role *role, Findings *findings, size_t first)
{
    for (size_t i = first; i < findings->list.count; i++) {
        Finding *finding = findings->list.items[i];
        if (finding->severity == SEVERITY_ERROR && !finding->span.source)
            finding->span = role->span;
    }
}

/* A pool file or a facts file declares no groups, but may set the fact IN_GROUP_<name>. */
static bool is_group_member(RoleCandidate *host, Str group, Arena *scratch)
{
    if (str_equal_nocase(group, STR("all")))
        return true;
    if (host->pool && pool_has_group(host->pool, group))
        return pool_is_host_in_group(host->pool, host->index, group);
    if (!host->facts)
        host->facts =
            pool_load_host_facts(host->pool, host->index, scratch, &(Findings){.arena = scratch});
    Buf name = {.arena = scratch};
    buf_add_c(&name, "IN_GROUP_");
    for (size_t i = 0; i < group.len; i++)
        buf_add_char(&name, is_word_char(group.ptr[i]) ? group.ptr[i] : '_');
    const Fact *fact = host->facts ? facts_get(host->facts, buf_get_str(&name)) : nullptr;
    return fact && fact->is_known && list_has_item(STR("true yes 1"), fact->value);
}

static bool is_selected(const Role *role, RoleCandidate *host, Arena *scratch)
{
    VEC_EACH (selector, &role->hosts)
        if (host_name_matches(host->name, *selector))
            return true;
    VEC_EACH (group, &role->groups)
        if (is_group_member(host, *group, scratch))
            return true;
    return false;
}

RoleMatch roles_match_host(const Roles *roles, RoleCandidate host, Arena *scratch)
{
    RoleMatch match = {};
    VEC_EACH (role, roles)
        if (!match.second && is_selected(role, &host, scratch))
            *(match.first ? &match.second : &match.first) = role;
    return match;
}

static void record_failure(Map *failures, RoleMatch match, Str host)
{
    Arena *arena = failures->arena;
    MatchFailure *failure = map_get(failures, (Str){(const char *)&match, sizeof match});
    if (!failure) {
        failure = NEW(arena, MatchFailure);
        failure->match = match;
        map_put(failures, (Str){(const char *)&failure->match, sizeof match}, failure);
    }
    VEC_PUSH(arena, &failure->hosts, arena_copy(arena, host));
}

static void report_failure(Invocation *invocation, const Roles *roles, MatchFailure *failure)
{
    Str hosts = host_ranges_format(invocation->arena, &failure->hosts, MAX_HOST_LIST_LENGTH);
    const Role *first = failure->match.first, *second = failure->match.second;
    if (!first) {
        finding_add_help(findings_add(&invocation->findings, SEVERITY_ERROR, RULE_USAGE, (Span){},
                                      "no role selects %.*s", STR_ARG(hosts)),
                         "extend `hosts` or `groups` of a role in " PROJECT_FILE ": %s",
                         roles_format_names(invocation->arena, roles).ptr);
        return;
    }
    Finding *finding = findings_add(&invocation->findings, SEVERITY_ERROR, RULE_USAGE, second->span,
                                    "the roles `%s` and `%s` both select %.*s", first->name.ptr,
                                    second->name.ptr, STR_ARG(hosts));
    finding_add_note(finding, first->span, "`%s` is defined here", first->name.ptr);
    finding_add_help(finding, "a host has exactly one role: narrow `hosts` or `groups`");
}

const Role **roles_assign_hosts(Invocation *invocation, const Roles *roles, const Pool *pool,
                                RoleCandidate single_host)
{
    size_t host_count = pool ? pool_count_hosts(pool) : 1;
    const Role **assigned = NEW_ARRAY(invocation->arena, const Role *, host_count);
    Map failures = {.arena = invocation->arena, .is_case_sensitive = true};
    Arena *scratch = arena_create_child(invocation->arena);
    for (size_t i = 0; i < host_count; i++) {
        RoleCandidate host =
            pool ? (RoleCandidate){pool_get_host_name(pool, i, scratch), pool, i, nullptr}
                 : single_host;
        RoleMatch match = roles_match_host(roles, host, scratch);
        if (!match.first || match.second)
            record_failure(&failures, match, host.name);
        assigned[i] = match.first;
        arena_rewind(scratch, (ArenaMark){});
    }
    arena_free(scratch);
    for (size_t i = 0; i < failures.count; i++)
        report_failure(invocation, roles, failures.entries[i].value);
    return failures.count ? nullptr : assigned;
}
