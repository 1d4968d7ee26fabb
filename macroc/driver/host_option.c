#include "driver/host_option.h"

#include "base/host_ranges.h"
#include "host/host_selector.h"

constexpr size_t MAX_CANDIDATE_BYTES = 300;
constexpr unsigned MAX_TYPO_EDITS = 2;

typedef struct {
    Invocation *invocation;
    const Pool *pool;
    StrVec names;      /* of all hosts, by index */
    bool *is_selected; /* by index */
    bool is_host_name; /* of the last selector */
} HostResolver;

static StrVec list_host_names(Arena *arena, const Pool *pool)
{
    StrVec names = {};
    for (size_t i = 0; i < pool_count_hosts(pool); i++)
        VEC_PUSH(arena, &names, pool_get_host_name(pool, i, arena));
    return names;
}

static const char *format_candidates(Arena *arena, const StrVec *names)
{
    return host_ranges_format(arena, names, MAX_CANDIDATE_BYTES).ptr;
}

static Finding *get_last_finding(const Invocation *invocation)
{
    return VEC_LAST(&invocation->findings.list);
}

/* Returns the names whose full or short form has the smallest edit distance to `selector`. */
static StrVec list_similar_names(const HostResolver *resolver, Str selector)
{
    StrVec similar = {};
    unsigned min_distance = selector.len > 4 ? MAX_TYPO_EDITS : selector.len > 1;
    VEC_EACH (name, &resolver->names) {
        Str compared =
            str_has_char(selector, '.') ? *name : str_slice(*name, 0, str_find_char(*name, '.'));
        unsigned distance = str_compute_edit_distance(selector, compared, MAX_TYPO_EDITS);
        if (distance > min_distance)
            continue;
        similar.count = distance < min_distance ? 0 : similar.count;
        min_distance = distance;
        VEC_PUSH(resolver->invocation->arena, &similar, *name);
    }
    return similar;
}

static void report_no_match(const HostResolver *resolver, Str selector, bool is_group)
{
    Invocation *invocation = resolver->invocation;
    StrVec similar = is_group ? (StrVec){} : list_similar_names(resolver, selector);
    if (is_group)
        report_usage_error(invocation, "the group `%.*s` has no hosts", STR_ARG(selector));
    else
        report_usage_error(invocation, "the pool has no host or group `%.*s`", STR_ARG(selector));
    finding_add_help(
        get_last_finding(invocation), "%s: %s", similar.count ? "similar names" : "the pool has",
        format_candidates(invocation->arena, similar.count ? &similar : &resolver->names));
}

static void report_ambiguous_name(const HostResolver *resolver, Str selector, const StrVec *hosts,
                                  bool is_group)
{
    Invocation *invocation = resolver->invocation;
    report_usage_error(invocation, "--host %.*s is ambiguous: it is %sthe short name of %s",
                       STR_ARG(selector), is_group ? "a group, and " : "",
                       format_candidates(invocation->arena, hosts));
    finding_add_help(get_last_finding(invocation), "for one host, pass its full name: `--host %s`",
                     hosts->items[0].ptr);
    if (is_group)
        finding_add_help(get_last_finding(invocation), "for the group, pass `--host @%.*s`",
                         STR_ARG(selector));
}

static bool is_host_pattern(Str selector)
{
    return str_has_char(selector, '*') || str_has_char(selector, '?') ||
           str_has_char(selector, '[');
}

/* Marks the hosts that `selector` selects. Returns false after a usage error. */
static bool apply_selector(HostResolver *resolver, Str selector)
{
    const Pool *pool = resolver->pool;
    size_t index;
    if ((resolver->is_host_name = pool_find_host(pool, selector, &index)))
        return resolver->is_selected[index] = true;
    bool is_group_only = str_has_prefix(selector, STR("@"));
    Str group = str_skip(selector, is_group_only);
    bool is_pattern = is_host_pattern(selector);
    bool is_group = !is_pattern && pool_has_group(pool, group);
    StrVec named_hosts = {};
    size_t member_count = 0, match_count = 0;
    for (size_t i = 0; i < resolver->names.count; i++) {
        bool is_named = !is_group_only && host_name_matches(resolver->names.items[i], selector);
        bool is_member = is_group && pool_is_host_in_group(pool, i, group);
        if (is_named)
            VEC_PUSH(resolver->invocation->arena, &named_hosts, resolver->names.items[i]);
        member_count += is_member;
        match_count += is_named || is_member;
        resolver->is_selected[i] |= is_named || is_member;
    }
    if (!match_count) {
        report_no_match(resolver, group, is_group);
        return false;
    }
    resolver->is_host_name = !is_pattern && named_hosts.count;
    /* A group whose only member has the group's name as its short name is not ambiguous. */
    if (!resolver->is_host_name || match_count == 1)
        return true;
    report_ambiguous_name(resolver, selector, &named_hosts, member_count > 0);
    return false;
}

/* Removes from `*rest` and returns the text up to the first comma that is not inside a range. */
static Str consume_selector(Str *rest)
{
    size_t end = 0;
    for (bool is_in_range = false; end < rest->len && (is_in_range || rest->ptr[end] != ','); end++)
        is_in_range = rest->ptr[end] == '[' || (is_in_range && rest->ptr[end] != ']');
    Str selector = str_trim(str_slice(*rest, 0, end));
    *rest = str_skip(*rest, end + 1);
    return selector;
}

bool host_option_resolve(Invocation *invocation, const Pool *pool, Str argument,
                         HostSelection *selection)
{
    Arena *arena = invocation->arena;
    size_t index;
    *selection = (HostSelection){.is_host_name = pool_find_host(pool, argument, &index)};
    if (selection->is_host_name) { /* the common case needs no pass over the pool */
        VEC_PUSH(arena, &selection->indexes, index);
        return true;
    }
    HostResolver resolver = {invocation, pool, list_host_names(arena, pool),
                             NEW_ARRAY(arena, bool, pool_count_hosts(pool)), false};
    size_t selector_count = 0;
    for (Str rest = argument; rest.len || !selector_count; selector_count++)
        if (!apply_selector(&resolver, consume_selector(&rest)))
            return false;
    for (size_t i = 0; i < resolver.names.count; i++)
        if (resolver.is_selected[i])
            VEC_PUSH(arena, &selection->indexes, i);
    selection->is_host_name = selector_count == 1 && resolver.is_host_name;
    return true;
}

int host_option_report_not_unique(Invocation *invocation, const Pool *pool)
{
    const Options *options = &invocation->options;
    StrVec names = list_host_names(invocation->arena, pool);
    report_usage_error(invocation, "this needs one host, and %s %zu: %s",
                       options->host.len   ? "--host selects"
                       : options->role.len ? "the role has"
                                           : "the pool has",
                       names.count, format_candidates(invocation->arena, &names));
    if (names.count)
        finding_add_help(get_last_finding(invocation), "select one, as with `--host %s`",
                         names.items[0].ptr);
    if (options->command == COMMAND_EXPLAIN)
        finding_add_help(get_last_finding(invocation),
                         "with `get` in place of `explain`, the hosts are grouped by value");
    return EXIT_USAGE_OR_IO;
}
