/* Each worker groups its own hosts by knob and value, as runs of host indexes; the groups are then
 * merged and sorted, so that the result does not depend on thread scheduling. */
#include "driver/get_pool.h"

#include "driver/knob_matcher.h"
#include "expand/view.h"
#include "report/value_groups.h"
#include "resolve/resolve.h"
#include "symbols/dependency_scope.h"

typedef struct {
    Str name;          /* as spelled on `first_host` */
    size_t first_host; /* the lowest index of a host that defines the knob */
    Map groups;        /* from a non-empty value to its ValueGroup */
} KnobValues;

typedef struct {
    Arena *arena;
    ConfigCache *cache;
    Regex *regex; /* NULL without --match */
    Map knobs;    /* from a name to its KnobValues */
} GetWorker;

typedef struct {
    Target *target;
    VEC(GetWorker *) workers;
    bool *is_evaluated; /* by host index: the host has no error */
} PoolQuery;

typedef struct {
    Symbol *symbol;
    ValueGroup *group;        /* on the current host; NULL if the knob is undefined */
    bool is_host_independent; /* so `group` is valid for every host that shares the Config */
} QueriedKnob;

typedef VEC(QueriedKnob) QueriedKnobs;

static void add_host_run(Arena *arena, ValueGroup *group, HostRun run)
{
    HostRun *last = group->runs.count ? &VEC_LAST(&group->runs) : nullptr;
    if (last && last->first + last->count == run.first)
        last->count += run.count;
    else
        VEC_PUSH(arena, &group->runs, run);
    group->host_count += run.count;
}

/* Returns the group of `knobs` for `name` and `value`, created if absent. `host_index` is a host
 * that is about to be added to it. */
static ValueGroup *ensure_group(Map *knobs, Str name, Str value, size_t host_index)
{
    Arena *arena = knobs->arena;
    KnobValues *knob = map_get(knobs, name);
    if (!knob) {
        knob = NEW(arena, KnobValues);
        *knob = (KnobValues){.first_host = SIZE_MAX,
                             .groups = {.arena = arena, .is_case_sensitive = true}};
        map_put(knobs, arena_copy(arena, name), knob);
    }
    if (host_index < knob->first_host) {
        knob->first_host = host_index;
        knob->name = arena_copy(arena, name);
    }
    ValueGroup *group = map_get(&knob->groups, value);
    if (!group) {
        group = NEW(arena, ValueGroup);
        group->value = arena_copy(arena, value);
        map_put(&knob->groups, group->value, group);
    }
    return group;
}

static void *start_worker(void *context, Arena *arena)
{
    PoolQuery *query = context;
    Invocation *invocation = query->target->invocation;
    Str pattern = query->target->options->match;
    GetWorker *worker = NEW(arena, GetWorker);
    *worker = (GetWorker){arena,
                          target_create_cache(query->target, arena),
                          pattern.len ? knob_matcher_compile(arena, pattern, &invocation->findings)
                                      : nullptr,
                          {.arena = arena}};
    VEC_PUSH(invocation->arena, &query->workers, worker);
    return worker;
}

/* Returns the named and matching knobs of `cached`, or NULL after a usage error. They are listed
 * once, before any host's expansion interns further names. */
static QueriedKnobs *get_queried_knobs(const PoolQuery *query, const HostVisit *host,
                                       CachedConfig *cached)
{
    const GetWorker *worker = host->worker;
    Config *config = cached->config;
    KnobMatches matches = {};
    if (cached->user_data)
        return cached->user_data;
    if (worker->regex &&
        !knob_matcher_scan_symbols(worker->regex, config, &matches, host->findings))
        return nullptr;
    QueriedKnobs *knobs = cached->user_data = NEW(config->arena, QueriedKnobs);
    VEC_EACH (name, &query->target->options->arguments)
        VEC_PUSH(config->arena, knobs, {.symbol = config_intern_symbol(config, *name)});
    VEC_EACH (symbol, &matches.symbols)
        VEC_PUSH(config->arena, knobs, {.symbol = *symbol});
    return knobs;
}

static void evaluate_knob(const HostVisit *host, Config *config, QueriedKnob *knob)
{
    GetWorker *worker = host->worker;
    DependencyScope scope;
    dependency_scope_begin(&scope, config);
    const Value *value = view_get_value(config->default_view, knob->symbol);
    bool has_failed = value->flags & VALUE_FAILED;
    value_report_failure(value, host->findings);
    Str text = has_failed ? STR("") : resolve_text(config, host->arena, knob->symbol, value);
    knob->is_host_independent = !dependency_scope_end(&scope) && !has_failed;
    knob->group =
        text.len ? ensure_group(&worker->knobs, knob->symbol->name, text, host->index) : nullptr;
}

static void visit_host(void *context, HostVisit *host)
{
    PoolQuery *query = context;
    GetWorker *worker = host->worker;
    CachedConfig *cached = config_cache_get(worker->cache, host->facts);
    QueriedKnobs *knobs = get_queried_knobs(query, host, cached);
    if (!knobs)
        return;
    VEC_EACH (knob, knobs)
        if (!knob->is_host_independent)
            evaluate_knob(host, cached->config, knob);
    config_report_findings(cached->config, host->findings);
    if (findings_count(host->findings, SEVERITY_ERROR))
        return;
    query->is_evaluated[host->index] = true;
    VEC_EACH (knob, knobs) {
        ValueGroup *group = knob->group;
        /* A knob may be named twice, or be both named and matched. */
        if (group && (!group->runs.count ||
                      VEC_LAST(&group->runs).first + VEC_LAST(&group->runs).count <= host->index))
            add_host_run(worker->arena, group, (HostRun){host->index, 1});
    }
}

static void merge_knob_values(Map *knobs, const KnobValues *incoming)
{
    for (size_t i = 0; i < incoming->groups.count; i++) {
        const ValueGroup *group = incoming->groups.entries[i].value;
        if (!group->host_count) /* each of its hosts has an error */
            continue;
        ValueGroup *merged =
            ensure_group(knobs, incoming->name, group->value, incoming->first_host);
        VEC_EACH (run, &group->runs)
            add_host_run(knobs->arena, merged, *run);
    }
}

static int compare_sizes(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare_runs(const void *a, const void *b)
{
    return compare_sizes(((const HostRun *)a)->first, ((const HostRun *)b)->first);
}

static int compare_groups(const void *left, const void *right)
{
    const ValueGroup *a = *(ValueGroup *const *)left, *b = *(ValueGroup *const *)right;
    int order = compare_sizes(b->host_count, a->host_count);
    return order ? order : compare_runs(a->runs.items, b->runs.items);
}

/* Adds the knob `name` to `report`, with the groups of `values` (NULL if no host defines it) and
 * one for the other evaluated hosts. */
static void add_knob(ValueGroupReport *report, const PoolQuery *query, Str name,
                     const KnobValues *values)
{
    Arena *arena = report->arena, *scratch = arena_create_child(arena);
    bool *is_defined = NEW_ARRAY(scratch, bool, report->host_names.count);
    KnobGroups knob = {.name = name};
    for (size_t i = 0; values && i < values->groups.count; i++) {
        ValueGroup *group = values->groups.entries[i].value;
        VEC_SORT(&group->runs, compare_runs);
        VEC_EACH (run, &group->runs)
            memset(is_defined + run->first, true, run->count);
        VEC_PUSH(arena, &knob.groups, group);
    }
    ValueGroup *undefined = NEW(arena, ValueGroup);
    for (size_t i = 0; i < report->host_names.count; i++)
        if (query->is_evaluated[i] && !is_defined[i])
            add_host_run(arena, undefined, (HostRun){i, 1});
    if (undefined->host_count)
        VEC_PUSH(arena, &knob.groups, undefined);
    VEC_SORT(&knob.groups, compare_groups);
    VEC_PUSH(arena, &report->knobs, knob);
    arena_free(scratch);
}

/* Fills `report` with the named knobs, then the matched ones in name order. Returns whether there
 * is a knob, and some host defines each. */
static bool build_report(ValueGroupReport *report, const PoolQuery *query)
{
    Arena *arena = report->arena;
    Map knobs = {.arena = arena}, named = knobs;
    Map reported = {.arena = arena, .is_case_sensitive = true};
    VEC_EACH (worker, &query->workers)
        for (size_t i = 0; i < (*worker)->knobs.count; i++)
            merge_knob_values(&knobs, (*worker)->knobs.entries[i].value);
    StrVec names = {};
    for (size_t i = 0; i < knobs.count; i++)
        VEC_PUSH(arena, &names, ((const KnobValues *)knobs.entries[i].value)->name);
    VEC_SORT(&names, compare_knob_names);
    bool are_all_defined = true;
    VEC_EACH (name, &query->target->options->arguments) {
        are_all_defined &= map_get(&knobs, *name) != nullptr;
        map_put(&named, *name, name);
        if (map_add(&reported, *name))
            add_knob(report, query, *name, map_get(&knobs, *name));
    }
    VEC_EACH (name, &names)
        if (!map_get(&named, *name))
            add_knob(report, query, *name, map_get(&knobs, *name));
    return are_all_defined && report->knobs.count;
}

int get_print_pool_values(Target *target, bool as_json)
{
    Invocation *invocation = target->invocation;
    const Options *options = target->options;
    Arena *arena = invocation->arena;
    if (options->match.len && !knob_matcher_compile(arena, options->match, &invocation->findings))
        return EXIT_USAGE_OR_IO;
    /* `evaluate_nondeterministic` stays off: random values would make a group of each host. */
    target->config.subsystem = options->subsystem.len ? options->subsystem : STR("TOOL");
    target->config.local_name = options->local_name;
    size_t host_count = pool_count_hosts(target->pool);
    PoolQuery query = {target, .is_evaluated = NEW_ARRAY(arena, bool, host_count)};
    target_walk_pool(target, &(PoolJob){&query, start_worker, visit_host}, &invocation->findings);
    target_check_override_used(target);
    if (invocation_get_status(invocation, EXIT_OK) == EXIT_USAGE_OR_IO)
        return EXIT_USAGE_OR_IO;
    ValueGroupReport report = {.arena = arena};
    for (size_t i = 0; i < host_count; i++)
        VEC_PUSH(arena, &report.host_names, pool_get_host_name(target->pool, i, arena));
    bool are_all_defined = build_report(&report, &query);
    (as_json ? value_groups_write_json : value_groups_write_text)(&invocation->out, &report);
    return are_all_defined ? EXIT_OK : EXIT_BAD_CONFIG;
}
