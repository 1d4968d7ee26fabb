/* Builds the Machine of each host in a pool, deduplicated by machine_print_key(). */
#include "driver/slots_command.h"
#include "driver/target_roles.h"
#include "load/privacy.h"
#include "resolve/daemons.h"

#define NO_HOST SIZE_MAX

enum { ROLE_NEGOTIATOR, ROLE_SCHEDD, ROLE_COUNT };

typedef struct {
    Str key; /* equal for hosts that share a Machine */
    Machine *machine;
    Str reason; /* why `machine` is NULL */
    bool exits;
    size_t group;
} HostClass;

/* The first host that runs a daemon, or the first host of the pool if none does. */
typedef struct {
    size_t host;
    bool has_daemon;
} RoleHost;

typedef struct {
    Arena *arena;
    Arena *machines; /* rewound after building a duplicate */
    ConfigCache *cache;
    Map classes;
    RoleHost roles[ROLE_COUNT];
    ConfigCache *public_cache; /* without the private sources; created on first use */
} SlotScanWorker;

typedef struct {
    SlotsScan *common;
    VEC(SlotScanWorker *) workers;
    HostClass **classes; /* of each host */
} PoolSlotScan;

static void *start_worker(void *context, Arena *arena)
{
    PoolSlotScan *scan = context;
    SlotScanWorker *worker = NEW(arena, SlotScanWorker);
    *worker = (SlotScanWorker){arena,
                               arena_create_child(arena),
                               target_create_cache(scan->common->target, arena),
                               {.arena = arena, .is_case_sensitive = true},
                               {{.host = NO_HOST}, {.host = NO_HOST}},
                               nullptr};
    VEC_PUSH(scan->common->report->arena, &scan->workers, worker);
    return worker;
}

/* Returns the configuration of `host`, without its private inputs if `scan` omits them. */
static CachedConfig *get_host_config(const PoolSlotScan *scan, const HostVisit *host)
{
    SlotScanWorker *worker = host->worker;
    SlotsScan *common = scan->common;
    CachedConfig *cached = config_cache_get(worker->cache, host->facts);
    if (!common->omits_private_inputs) {
        if (common->is_json && !common->has_private_input &&
            config_has_private_input(cached->config))
            common->has_private_input = true;
        return cached;
    }
    if (!worker->public_cache) {
        /* The options are allocated with the Config, so it must be one that is never evicted. */
        ConfigOptions options = config_get_public_options(
            config_cache_get(target_create_cache(common->target, worker->arena), host->facts)
                ->config);
        worker->public_cache =
            config_cache_create(worker->arena, &options, common->target->release_follows_host);
    }
    return config_cache_get(worker->public_cache,
                            config_get_public_facts(cached->config, host->arena));
}

static void visit_for_roles(void *context, HostVisit *host)
{
    (void)context;
    SlotScanWorker *worker = host->worker;
    Config *config = nullptr;
    for (size_t i = 0; i < ROLE_COUNT; i++) {
        RoleHost *role = &worker->roles[i];
        if (role->has_daemon)
            continue;
        config = config ? config : config_cache_get(worker->cache, host->facts)->config;
        HostDaemons daemons = daemons_find(config);
        bool runs = daemons.is_known &&
                    daemons.running &
                        (i == ROLE_SCHEDD ? SUBSYSTEM_BIT(SCHEDD) : SUBSYSTEM_BIT(NEGOTIATOR));
        if (runs || role->host == NO_HOST)
            *role = (RoleHost){.host = host->index, .has_daemon = runs};
    }
}

static size_t choose_role_host(const PoolSlotScan *scan, size_t index)
{
    RoleHost best = {.host = NO_HOST};
    VEC_EACH (worker, &scan->workers) {
        RoleHost role = (*worker)->roles[index];
        if (role.has_daemon != best.has_daemon ? role.has_daemon : role.host < best.host)
            best = role;
    }
    return best.host;
}

/* Returns the Config of the host at `index`, loaded on the calling thread, or NULL on error. */
static Config *load_host(const SlotsScan *scan, size_t index)
{
    Target *target = scan->target;
    Invocation *invocation = target->invocation;
    target_select_host_role(target, index);
    Options *options = memcpy(NEW(invocation->arena, Options), target->options, sizeof *options);
    options->host = pool_get_host_name(target->pool, index, invocation->arena);
    Target *host_target = NEW(invocation->arena, Target);
    if (!target_open_host(invocation, options, host_target))
        return nullptr;
    Config *config =
        config_cache_get(target_create_cache(target, invocation->arena), host_target->facts)
            ->config;
    return scan->omits_private_inputs ? target_load_public_config(target, config) : config;
}

/* Reads the jobs, before the machines are built: the attributes that jobs refer to decide which
 * hosts are equivalent. Returns false on error. */
static bool read_jobs(PoolSlotScan *scan)
{
    Target *target = scan->common->target;
    SlotsReport *report = scan->common->report;
    Findings *findings = &target->invocation->findings;
    Findings discarded = {.arena = report->arena}; /* the next walk finds them again */
    target_walk_pool(target, &(PoolJob){scan, start_worker, visit_for_roles}, &discarded);
    size_t negotiator = choose_role_host(scan, ROLE_NEGOTIATOR);
    size_t schedd = choose_role_host(scan, ROLE_SCHEDD);
    if (negotiator == NO_HOST)
        return true;
    Config *config = load_host(scan->common, negotiator);
    if (!config)
        return false;
    report->ranks = negotiator_ranks_read(config, report->arena, findings);
    config = schedd == negotiator ? config : load_host(scan->common, schedd);
    return config &&
           slots_read_jobs(scan->common, job_defaults_read(config, report->arena, findings));
}

static HostClass *add_host_class(SlotScanWorker *worker, Str key, HostClass host_class)
{
    HostClass *stored = memcpy(NEW(worker->arena, HostClass), &host_class, sizeof host_class);
    stored->key = arena_copy(worker->arena, key);
    stored->reason = arena_copy(worker->arena, host_class.reason);
    map_put(&worker->classes, stored->key, stored);
    return stored;
}

static HostClass *get_slotless_class(SlotScanWorker *worker, Str reason, bool exits)
{
    HostClass *host_class = map_get(&worker->classes, reason);
    return host_class
               ? host_class
               : add_host_class(worker, reason, (HostClass){.reason = reason, .exits = exits});
}

static HostClass *find_host_class(const PoolSlotScan *scan, HostVisit *host, CachedConfig *cached)
{
    SlotScanWorker *worker = host->worker;
    HostDaemons daemons = daemons_find(cached->config);
    if (!daemons_may_include(&daemons, STR("STARTD")))
        return get_slotless_class(worker, STR("DAEMON_LIST has no STARTD"), false);
    if (!cached->user_data)
        cached->user_data = startd_new(cached->config);
    SlotLayout *layout =
        layout_compute_with_findings(cached->user_data, host->arena, host->findings);
    if (layout->status != LAYOUT_STARTS)
        return get_slotless_class(worker, layout->failure.reason, true);
    ArenaMark mark = arena_get_mark(worker->machines);
    Machine *machine =
        machine_build_from_layout(layout, worker->machines, host->arena,
                                  slots_get_machine_options(scan->common->report), host->findings);
    Buf key = {.arena = host->arena};
    machine_print_key(&key, machine);
    HostClass *host_class = map_get(&worker->classes, buf_get_str(&key));
    if (!host_class)
        return add_host_class(worker, buf_get_str(&key), (HostClass){.machine = machine});
    arena_rewind(worker->machines, mark);
    return host_class;
}

static void visit_for_slots(void *context, HostVisit *host)
{
    PoolSlotScan *scan = context;
    CachedConfig *cached = get_host_config(scan, host);
    config_report_findings(cached->config, host->findings);
    if (!findings_count(host->findings, SEVERITY_ERROR))
        scan->classes[host->index] = find_host_class(scan, host, cached);
}

static size_t find_group(SlotsReport *report, Map *groups, ExpressionCache *cache,
                         const HostClass *host_class)
{
    Buf key = {.arena = report->arena};
    if (host_class->machine)
        layout_print_key(&key, host_class->machine->layout);
    else
        buf_add(&key, host_class->reason);
    MapEntry *entry = map_ensure_entry(groups, buf_finish(&key));
    if (host_class->machine && (report->jobs || !entry->value))
        machine_prepare_ads(host_class->machine, cache);
    if (entry->value)
        return ((const HostClass *)entry->value)->group;
    entry->value = (void *)host_class;
    VEC_PUSH(report->arena, &report->groups,
             {host_class->machine, host_class->reason, .exits = host_class->exits});
    return report->groups.count - 1;
}

/* Groups the hosts by layout, in pool order so that the result does not depend on thread
 * scheduling. */
static void group_hosts(PoolSlotScan *scan)
{
    SlotsReport *report = scan->common->report;
    Map classes = {.arena = report->arena, .is_case_sensitive = true}, groups = classes;
    ExpressionCache cache = expression_cache_new(report->arena);
    for (size_t i = 0; i < report->host_count; i++) {
        if (!scan->classes[i])
            continue;
        MapEntry *entry = map_ensure_entry(&classes, scan->classes[i]->key);
        HostClass *host_class = entry->value;
        if (!host_class) {
            entry->value = host_class = scan->classes[i];
            host_class->group = find_group(report, &groups, &cache, host_class);
        }
        report->machines[i] = host_class->machine;
        report->names[i] = pool_get_host_name(scan->common->target->pool, i, report->arena);
        VEC_PUSH(report->arena, &report->groups.items[host_class->group].hosts, report->names[i]);
    }
}

void slots_scan_pool(SlotsScan *common)
{
    Target *target = common->target;
    SlotsReport *report = common->report;
    size_t count = report->host_count = pool_count_hosts(target->pool);
    PoolSlotScan scan = {common, .classes = NEW_ARRAY(report->arena, HostClass *, count)};
    report->machines = NEW_ARRAY(report->arena, const Machine *, count);
    report->names = NEW_ARRAY(report->arena, Str, count);
    if (target->options->jobs.count && !read_jobs(&scan))
        return;
    target_walk_pool(target, &(PoolJob){&scan, start_worker, visit_for_slots},
                     &target->invocation->findings);
    group_hosts(&scan);
}
