/* macroc diff: what a change does to the values, the slots and the findings. */
#include "base/str_replace.h"
#include "driver/checker.h"
#include "driver/command.h"
#include "driver/diff_sides.h"
#include "driver/target_roles.h"
#include "report/diff.h"

enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN };

typedef struct {
    Arena *arena;
    ConfigCache *new_cache;
    ConfigCache **old_caches; /* by role; each is created on first use */
    ChangeAggregator *aggregator;
    Facts *fixed_facts; /* this thread's copy of --from-facts, or NULL */
} DiffWorker;

typedef struct {
    DiffSides *sides; /* the selected roles, then those that a host had only at the revision */
    size_t role_count;
    Target target; /* the new side of all roles */
    ChangeAggregator *aggregator;
    VEC(DiffWorker *) workers;
} PoolDiff;

/* CONFIG_ROOT still locates each side's includes; in a value, both have the new side's. */
static void share_config_root(Facts *facts, const Config *new_config)
{
    Str name = STR("CONFIG_ROOT");
    const Fact *given = facts_get(new_config->facts, name);
    if (!facts_get(facts, name) && facts_is_local_host(new_config->facts))
        facts_set(facts, (Fact){name, given ? given->value : new_config->root_directory, true,
                                .origin = FACT_DETECTED});
}

static void compare_one_host(DiffSides *sides, Target *old_target, ChangeAggregator *aggregator)
{
    Target *new_target = &sides->targets[NEW_SIDE];
    Invocation *invocation = new_target->invocation;
    CachedConfig configs[2] = {[NEW_SIDE] = {.config = target_load_config(new_target)}};
    old_target->pool = nullptr; /* at a revision, --host may name a group */
    old_target->facts = old_target->facts ? old_target->facts : new_target->facts;
    share_config_root(old_target->facts, configs[NEW_SIDE].config);
    configs[OLD_SIDE].config = target_load_config(old_target);
    compare_host(&sides->compare, aggregator,
                 &(ComparedHost){{&configs[OLD_SIDE], &configs[NEW_SIDE]},
                                 0,
                                 arena_create_child(invocation->arena),
                                 &invocation->findings});
}

static void *start_worker(void *context, Arena *arena)
{
    PoolDiff *diff = context;
    DiffWorker *worker = NEW(arena, DiffWorker);
    worker->arena = arena;
    worker->new_cache = target_create_cache(&diff->target, arena);
    worker->old_caches = NEW_ARRAY(arena, ConfigCache *, diff->role_count);
    worker->aggregator = aggregator_create(arena);
    const Target *old_target = &diff->sides[diff->target.role_index].targets[OLD_SIDE];
    /* Facts are computed lazily, so threads cannot share them. */
    worker->fixed_facts = old_target->facts ? target_copy_facts(old_target, arena) : nullptr;
    VEC_PUSH(diff->aggregator->arena, &diff->workers, worker);
    return worker;
}

/* Returns the facts of `host` on the old side, or its new facts if the old pool does not have it.
 */
static Facts *get_old_facts(const Target *old_target, const HostVisit *host)
{
    const DiffWorker *worker = host->worker;
    Findings discarded = {.arena = host->arena};
    size_t index;
    if (worker->fixed_facts)
        return worker->fixed_facts;
    Facts *facts = old_target->pool && pool_find_host(old_target->pool, host->name, &index)
                       ? pool_load_host_facts(old_target->pool, index, host->arena, &discarded)
                       : nullptr;
    if (facts)
        target_adjust_facts(old_target, facts);
    return facts ? facts : host->facts;
}

/* Returns the role of the host `name` in the pool of the revision, or NULL if it has none there. */
static const Role *find_old_role(const Target *old_target, Str name, Arena *scratch)
{
    const Roles *roles = old_target->invocation->options.roles;
    RoleCandidate host = {name, old_target->pool, 0, old_target->facts};
    bool has_host = host.pool ? pool_find_host(host.pool, name, &host.index)
                              : host.facts && name.len && !old_target->options->from_facts.len;
    return roles && has_host ? roles_match_host(roles, host, scratch).first : nullptr;
}

/* Returns the index of the sides of `role` in `diff`, or `diff->role_count` if they are not open.
 */
static size_t find_role_sides(const PoolDiff *diff, const Role *role)
{
    size_t index = 0;
    while (index < diff->role_count && diff->sides[index].targets[OLD_SIDE].role != role)
        index++;
    return index;
}

static void visit_host(void *context, HostVisit *host)
{
    const PoolDiff *diff = context;
    const DiffSides *sides = &diff->sides[diff->target.role_index];
    DiffWorker *worker = host->worker;
    /* A change of the inventory may have moved the host to another role. */
    const Role *old_role = find_old_role(&sides->targets[OLD_SIDE], host->name, host->arena);
    size_t old_index = old_role ? find_role_sides(diff, old_role) : diff->target.role_index;
    const Target *old_target = &diff->sides[old_index].targets[OLD_SIDE];
    if (!worker->old_caches[old_index])
        worker->old_caches[old_index] = target_create_cache(old_target, worker->arena);
    compare_host(&sides->compare, worker->aggregator,
                 &(ComparedHost){{config_cache_get(worker->old_caches[old_index],
                                                   get_old_facts(old_target, host)),
                                  config_cache_get(worker->new_cache, host->facts)},
                                 host->index,
                                 host->arena,
                                 host->findings});
}

static ChangeAggregator *compare_pool(PoolDiff *diff)
{
    target_walk_pool(&diff->target, &(PoolJob){diff, start_worker, visit_host},
                     &diff->target.invocation->findings);
    ChangeAggregator *merged = diff->workers.items[0]->aggregator;
    for (size_t i = 1; i < diff->workers.count; i++)
        aggregator_merge_rows(merged, diff->workers.items[i]->aggregator);
    return merged;
}

/* Records the added and removed hosts; with --role, only those of that role. */
static void compare_host_lists(DiffReport *report, const Target *old_target)
{
    report_compare_pools(report, old_target->pool);
    if (!old_target->options->role.len || !old_target->unpartitioned_pool)
        return;
    size_t retained_count = 0;
    VEC_EACH (name, &report->removed_hosts)
        if (find_old_role(old_target, *name, report->arena) == old_target->role)
            report->removed_hosts.items[retained_count++] = *name;
    report->removed_hosts.count = retained_count;
}

static void write_report(Invocation *invocation, DiffReport *report, int format)
{
    if (format != FORMAT_TEXT)
        report_mask_private(report);
    if (format == FORMAT_JSON) {
        report_write_json(&invocation->out, report);
    } else if (format == FORMAT_MARKDOWN) {
        report_write_markdown(&invocation->out, report);
    } else {
        TerminalWriter writer = invocation_open_writer(invocation);
        report_write_text(&writer, report);
    }
}

static bool open_sides(const Target *hosts, Arena *temporary, DiffSides *sides)
{
    if (!diff_open_sides(hosts, temporary, sides))
        return false;
    for (int side = OLD_SIDE; side <= NEW_SIDE && !hosts->options->no_lint; side++)
        if (!(sides->compare.checkers[side] =
                  checker_create_from_options(hosts->invocation, hosts->options)))
            return false;
    return true;
}

/* Opens the sides of each role that a selected host had at the revision, if they are not open.
 * `hosts` is one of the selected targets. Returns false on error. */
static bool open_former_roles(PoolDiff *diff, const Target *hosts, Arena *temporary)
{
    Invocation *invocation = hosts->invocation;
    const Target *old_target = &diff->sides->targets[OLD_SIDE];
    const Pool *pool = diff->target.pool;
    if (!hosts->role || (!old_target->pool && !old_target->facts))
        return true;
    Arena *scratch = arena_create_child(temporary);
    for (size_t i = 0; i < (pool ? pool_count_hosts(pool) : 1); i++) {
        arena_rewind(scratch, (ArenaMark){});
        const Role *role = find_old_role(
            old_target, pool ? pool_get_host_name(pool, i, scratch) : hosts->host_name, scratch);
        if (!role || find_role_sides(diff, role) < diff->role_count)
            continue;
        Target former;
        if (!target_derive_host(
                hosts, role_derive_options(invocation->arena, role, &invocation->options), &former))
            return false;
        former.role = role;
        if (!open_sides(&former, temporary, &diff->sides[diff->role_count++]))
            return false;
    }
    return true;
}

/* Writes one report for `hosts`: one target, or roles that partition a pool. Returns an
 * ExitStatus. */
static int compare_targets(const Targets *hosts, Arena *temporary, int format)
{
    Invocation *invocation = hosts->items[0].invocation;
    const Findings *findings = &invocation->findings;
    size_t error_count = findings_count(findings, SEVERITY_ERROR);
    const Roles *roles = invocation->options.roles;
    PoolDiff diff = {NEW_ARRAY(invocation->arena, DiffSides, roles ? roles->count : 1),
                     hosts->count, .aggregator = aggregator_create(invocation->arena)};
    Targets new_sides = {};
    for (size_t i = 0; i < hosts->count; i++) {
        if (!open_sides(&hosts->items[i], temporary, &diff.sides[i]))
            return EXIT_BAD_CONFIG;
        VEC_PUSH(invocation->arena, &new_sides, diff.sides[i].targets[NEW_SIDE]);
    }
    diff.target = targets_combine(&new_sides);
    if (!open_former_roles(&diff, hosts->items, temporary))
        return EXIT_BAD_CONFIG;
    const Pool *pool = diff.target.pool;
    ChangeAggregator *aggregator = pool ? compare_pool(&diff) : diff.aggregator;
    if (!pool)
        compare_one_host(diff.sides, &diff.sides[diff.role_count - 1].targets[OLD_SIDE],
                         aggregator);
    for (size_t i = 0; i < diff.role_count; i++)
        diff_finish_sides(&diff.sides[i]);
    if (findings_has_rule(findings, RULE_IO) || findings_has_rule(findings, RULE_USAGE))
        return EXIT_USAGE_OR_IO;
    DiffReport *report = report_create(invocation->arena, aggregator, pool);
    if (pool && diff.sides->targets[OLD_SIDE].pool)
        compare_host_lists(report, &diff.sides->targets[OLD_SIDE]);
    report->has_errors = findings_count(findings, SEVERITY_ERROR) > error_count;
    write_report(invocation, report, format);
    return invocation->options.exit_code && report_has_difference(report) ? EXIT_DIFFERENT
                                                                          : EXIT_OK;
}

/* Appends `report`, the output for `role`, to `out` under the role's name. */
static void add_role_section(Buf *out, const Role *role, Str report, int format)
{
    if (format == FORMAT_JSON) {
        buf_printf(out, "%s\n    \"%s\": ", out->len ? "," : "{\n  \"roles\": {", role->name.ptr);
        buf_add(out, replace_text(out->arena, str_trim(report), STR("\n"), STR("\n    ")));
        return;
    }
    buf_printf(out, format == FORMAT_MARKDOWN ? "%s## Role `%s`\n\n" : "%srole %s:\n",
               out->len ? "\n" : "", role->name.ptr);
    buf_add(out, report);
}

/* Writes a report for each of `roles`, which do not partition a pool. Returns an ExitStatus. */
static int compare_each_role(const Targets *roles, Arena *temporary, int format)
{
    Invocation *invocation = roles->items[0].invocation;
    Buf sections = {.arena = invocation->arena};
    int status = EXIT_OK;
    VEC_EACH (role, roles) {
        invocation->out = (Buf){.arena = invocation->arena};
        int role_status = compare_targets(&(Targets){role, 1, 1}, temporary, format);
        if (role_status != EXIT_OK && role_status != EXIT_DIFFERENT)
            return role_status;
        status = role_status == EXIT_OK ? status : role_status;
        add_role_section(&sections, role->role, buf_get_str(&invocation->out), format);
    }
    buf_add_c(&sections, format == FORMAT_JSON ? "\n  }\n}\n" : "");
    invocation->out = sections;
    return status;
}

int run_diff_command(Invocation *invocation)
{
    const Options *options = &invocation->options;
    int format =
        choose_format(invocation, (const char *const[]){"text", "json", "markdown", nullptr});
    if (format < 0 || !diff_check_usage(invocation))
        return EXIT_USAGE_OR_IO;
    Targets targets = targets_open_hosts(invocation, options);
    bool has_report_per_role = targets.count > 1 && !options->pools.count && !options->as.len;
    if (findings_count(&invocation->findings, SEVERITY_ERROR) ||
        (!has_report_per_role && !targets_can_combine(&targets)))
        return EXIT_BAD_CONFIG;
    Arena *temporary = arena_create_child(invocation->arena);
    int status =
        (has_report_per_role ? compare_each_role : compare_targets)(&targets, temporary, format);
    arena_free(temporary);
    return status;
}
