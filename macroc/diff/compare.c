#include "diff/compare.h"

#include "diff/upgrade.h"
#include "host/predefined.h"
#include "resolve/resolve.h"

typedef struct {
    Symbol *symbols[2];
} SymbolPair;

/* Cached comparison results of a pair of Configs, stored with the new one. */
typedef struct {
    HostSet *hosts;          /* they share the fact-independent changes */
    VEC(SymbolPair) varying; /* to be compared for each host */
} ConfigPairCache;

typedef struct {
    Comparison comparison;
    ChangeAggregator *aggregator;
    const ComparedHost *host;
    Config *configs[2];
    Changes changes;
} HostComparison;

static bool is_same_variable(const Variable *a, const Variable *b)
{
    return str_equal(a->name, b->name) && str_equal(a->value, b->value);
}

static bool has_same_facts(const Facts *a, const Facts *b)
{
    if (a == b)
        return true;
    if (facts_is_local_host(a) != facts_is_local_host(b) ||
        facts_count_explicit(a) != facts_count_explicit(b) ||
        facts_count_variables(a) != facts_count_variables(b))
        return false;
    for (size_t i = 0; i < facts_count_explicit(a); i++) {
        const Fact *x = facts_get_explicit(a, i), *y = facts_get_explicit(b, i);
        if (!str_equal(x->name, y->name) || !str_equal(x->value, y->value) ||
            x->is_known != y->is_known)
            return false;
    }
    for (size_t i = 0; i < facts_count_variables(a); i++)
        if (!is_same_variable(facts_get_variable(a, i), facts_get_variable(b, i)))
            return false;
    return true;
}

static void add_name(Map *names, Str name)
{
    Str prefix, rest;
    map_add(names, name_split_prefix(name, &prefix, &rest) && rest.len ? rest : name);
}

/* With equal facts and releases, a default can change only through a name that it refers to. */
static Map collect_initial_names(const HostComparison *job)
{
    const Comparison *comparison = &job->comparison;
    Map names = {.arena = comparison->arena};
    map_reserve(&names, config_count_symbols(job->configs[NEW_SIDE]));
    for (int side = NEW_SIDE; side >= OLD_SIDE; side--) {
        Config *config = job->configs[side];
        for (size_t id = 0; id < config_count_symbols(config); id++)
            if (config_get_symbol(config, id)->flags & SYMBOL_IS_SET)
                add_name(&names, config_get_symbol(config, id)->name);
        if (comparison->same_facts && comparison->same_release)
            continue;
        for (size_t i = 0; i < facts_count_explicit(config->facts); i++)
            add_name(&names, facts_get_explicit(config->facts, i)->name);
        for (FactId id = 0; id < ID_NONE; id++)
            add_name(&names, predefined_get_name(id));
        for (size_t i = 0; i < release_count_builtins(&config->options.release); i++)
            add_name(&names, release_get_builtin(&config->options.release, i).name);
    }
    return names;
}

/* Adds to `names` the defaults that refer to `symbol` and the facts that it overrides. */
static void add_dependents(const HostComparison *job, const Symbol *symbol, Map *names)
{
    BuiltinDefault builtin;
    if (release_find_builtin(&job->configs[NEW_SIDE]->options.release, symbol->name, symbol->hash,
                             &builtin))
        for (Str name; str_next_item(&builtin.referrers, &name);)
            add_name(names, name);
    for (Str list = get_overridden_facts(symbol->name), name; str_next_item(&list, &name);)
        add_name(names, name);
}

static void flush_changes(HostComparison *job, HostSet *hosts)
{
    VEC_EACH (change, &job->changes)
        aggregator_add_change(job->aggregator, job->comparison.arena, change, hosts,
                              job->host->index);
    job->changes.count = 0;
}

/* Reports and returns whether the expansion of `pair` fails on the new side. */
static bool report_expansion_failure(const HostComparison *job, SymbolPair pair)
{
    Findings *findings = job->host->findings;
    size_t count = findings->list.count;
    resolve_check_expansion(job->configs[NEW_SIDE], job->comparison.arena, pair.symbols[NEW_SIDE],
                            findings);
    return findings->list.count > count;
}

static void compare_all_knobs(HostComparison *job, ConfigPairCache *pair_cache)
{
    Config **configs = job->configs;
    Map names = collect_initial_names(job);
    for (size_t i = 0; i < names.count; i++) {
        Str name = names.entries[i].key;
        SymbolPair pair = {{config_intern_symbol_copy(configs[OLD_SIDE], name),
                            config_intern_symbol_copy(configs[NEW_SIDE], name)}};
        DependencyScope old_scope, new_scope;
        dependency_scope_begin(&old_scope, configs[OLD_SIDE]);
        dependency_scope_begin(&new_scope, configs[NEW_SIDE]);
        bool is_always_equal = compare_knob(&job->comparison, pair.symbols, &job->changes);
        upgrade_classify_changes(&job->comparison, &job->changes);
        bool uses_facts = dependency_scope_end(&new_scope);
        uses_facts |= dependency_scope_end(&old_scope);
        bool varies = report_expansion_failure(job, pair) || (uses_facts && !is_always_equal);
        if (varies)
            VEC_PUSH(configs[NEW_SIDE]->arena, &pair_cache->varying, pair);
        if (!is_always_equal)
            add_dependents(job, pair.symbols[NEW_SIDE], &names);
        flush_changes(job, varies ? nullptr : pair_cache->hosts);
    }
}

static void compare_knobs(HostComparison *job)
{
    ComparisonSide **sides = job->comparison.sides;
    Arena *config_arena = job->configs[NEW_SIDE]->arena;
    uint64_t number = sides[OLD_SIDE]->serial * 2 + job->comparison.same_facts;
    Str key = {(const char *)&number, sizeof number};
    ConfigPairCache *pair_cache = map_get(&sides[NEW_SIDE]->pair_caches, key);
    if (pair_cache) {
        VEC_EACH (pair, &pair_cache->varying) {
            compare_knob(&job->comparison, pair->symbols, &job->changes);
            report_expansion_failure(job, *pair);
        }
    } else {
        pair_cache = NEW(config_arena, ConfigPairCache);
        pair_cache->hosts = NEW(job->aggregator->arena, HostSet);
        map_put(&sides[NEW_SIDE]->pair_caches, arena_copy(config_arena, key), pair_cache);
        compare_all_knobs(job, pair_cache);
    }
    host_set_add_index(job->aggregator->arena, pair_cache->hosts, job->host->index);
}

/* The change may be what fixes the old side, so errors of that side do not fail the run. */
static void report_errors(const HostComparison *job, const Revision *revision)
{
    Findings *findings = job->host->findings;
    Map messages = {.arena = job->comparison.arena, .is_case_sensitive = true};
    for (int side = NEW_SIDE; side >= OLD_SIDE; side--) {
        Findings found = {.arena = findings->arena};
        config_report_findings(job->configs[side], &found);
        VEC_EACH (item, &found.list) {
            Finding *finding = *item;
            if (finding->severity != SEVERITY_ERROR ||
                (!map_add(&messages, finding->message) && side == OLD_SIDE))
                continue;
            if (side == OLD_SIDE && revision)
                revision_rename_finding(revision, finding);
            if (side == OLD_SIDE && strcmp(finding->rule, RULE_IO) != 0) {
                finding->severity = SEVERITY_WARNING;
                finding_add_note(finding, (Span){}, "this is an error on the old side only");
            }
            VEC_PUSH(findings->arena, &findings->list, finding);
        }
    }
}

static bool is_same_release(const Release *a, const Release *b)
{
    return a->table == b->table && version_compare(a->version, b->version) == 0;
}

void compare_host(const CompareOptions *options, ChangeAggregator *aggregator,
                  const ComparedHost *host)
{
    Map empty = {.arena = host->arena, .is_case_sensitive = true};
    HostComparison job = {{.arena = host->arena,
                           .directory_pairs = options->directory_pairs.items,
                           .directory_count = options->directory_pairs.count,
                           .equivalence_cache = empty,
                           .deferred_differences = empty,
                           .causes = empty,
                           .branch_causes = empty},
                          .aggregator = aggregator,
                          .host = host};
    Comparison *comparison = &job.comparison;
    Findings found[2] = {{.arena = host->arena}, {.arena = host->arena}};
    for (int side = OLD_SIDE; side <= NEW_SIDE; side++) {
        CachedConfig *cached = host->configs[side];
        job.configs[side] = cached->config;
        if (!cached->user_data)
            cached->user_data =
                side_create(cached->config, side == OLD_SIDE ? options->revision : nullptr,
                            ++aggregator->config_count);
        comparison->sides[side] = cached->user_data;
    }
    comparison->same_facts =
        has_same_facts(job.configs[OLD_SIDE]->facts, job.configs[NEW_SIDE]->facts);
    comparison->same_release = is_same_release(&job.configs[OLD_SIDE]->options.release,
                                               &job.configs[NEW_SIDE]->options.release);
    /* The old side's findings are needed only to determine which findings are new. */
    for (int side = NEW_SIDE; side >= OLD_SIDE && options->checkers[side]; side--)
        if (side == NEW_SIDE || found[NEW_SIDE].list.count)
            check_config(options->checkers[side], job.configs[side],
                         &comparison->sides[side]->check_cache, &found[side]);
    report_errors(&job, options->revision);
    compare_knobs(&job);
    compare_slots(comparison, &job.changes);
    compare_findings(comparison, found, host->findings, &job.changes);
    upgrade_classify_changes(comparison, &job.changes);
    flush_changes(&job, nullptr);
}
