#include "pool/pool_walk.h"

#include "base/map.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

constexpr int HOST_BATCH_SIZE = 16;
constexpr int MAX_WORKERS = 64;
constexpr int STACK_BYTES = 64 << 20;

/* One finding, and the hosts that have it. */
typedef struct {
    Finding *finding;
    VEC(size_t) hosts;
} SharedFinding;

typedef struct {
    const PoolSource *source;
    const PoolJob *job;
    atomic_size_t next_host, done_count;
    atomic_bool is_out_of_memory;
} PoolWalk;

typedef struct {
    PoolWalk *walk;
    Arena arena;
    void *state;
    pthread_t thread;
    bool is_caller;
    Map shared;  /* by span and rule */
    Map sources; /* copies by name, since a host's sources are freed with it */
} PoolWorker;

static void clone_source(PoolWorker *worker, Span *span)
{
    if (!span->source)
        return;
    Source *copy = map_get(&worker->sources, span->source->name);
    /* A command's output has one name, and may differ from host to host. */
    if (!copy || (copy->kind != SOURCE_FILE && !str_equal(copy->text, span->source->text))) {
        copy = memcpy(NEW(&worker->arena, Source), span->source, sizeof *copy);
        copy->name.ptr = arena_copy_c_string(&worker->arena, copy->name);
        copy->text.ptr = arena_copy_c_string(&worker->arena, copy->text);
        copy->use_span = (Span){};
        map_put(&worker->sources, copy->name, copy);
    }
    span->source = copy;
}

static Finding *clone_finding(PoolWorker *worker, const Finding *finding)
{
    Findings findings = {.arena = &worker->arena};
    Finding *copy = findings_add_copy(&findings, finding);
    copy->rule = arena_copy_c_string(&worker->arena, str_from_c(copy->rule));
    clone_source(worker, &copy->span);
    VEC_EACH (note, &copy->notes)
        clone_source(worker, &note->span);
    VEC_EACH (edit, &copy->edits)
        clone_source(worker, &edit->span);
    return copy;
}

/* `ordinal` distinguishes otherwise equal findings of one host. */
static Str make_finding_key(Arena *arena, const Finding *finding, size_t ordinal)
{
    Buf key = {.arena = arena};
    buf_add(&key, finding->span.source ? finding->span.source->name : finding->message);
    buf_add_char(&key, '\0');
    buf_add_c(&key, finding->rule);
    buf_add_char(&key, '\0');
    buf_add(&key, finding->subject);
    uint64_t numbers[] = {finding->span.start, finding->severity, ordinal};
    buf_add(&key, (Str){(const char *)numbers, sizeof numbers});
    return buf_get_str(&key);
}

static void aggregate_findings(PoolWorker *worker, const HostVisit *host)
{
    findings_sort(host->findings);
    Str previous = {};
    size_t ordinal = 0;
    VEC_EACH (finding, &host->findings->list) {
        Str location_key = make_finding_key(host->arena, *finding, 0);
        ordinal = str_equal(location_key, previous) ? ordinal + 1 : 0;
        previous = location_key;
        Str key = ordinal ? make_finding_key(host->arena, *finding, ordinal) : location_key;
        SharedFinding *shared = map_get(&worker->shared, key);
        if (!shared) {
            shared = NEW(&worker->arena, SharedFinding);
            shared->finding = clone_finding(worker, *finding);
            map_put(&worker->shared, arena_copy(&worker->arena, key), shared);
        }
        VEC_PUSH(&worker->arena, &shared->hosts, host->index);
    }
}

static void visit_host(PoolWorker *worker, Arena *arena, size_t index)
{
    const PoolSource *source = worker->walk->source;
    const PoolJob *job = worker->walk->job;
    Findings findings = {.arena = arena};
    HostVisit host = {index,
                      pool_get_host_name(source->pool, index, arena),
                      pool_load_host_facts(source->pool, index, arena, &findings),
                      arena,
                      &findings,
                      worker->state};
    if (host.facts && source->adjust_facts)
        source->adjust_facts(source->context, host.facts);
    if (host.facts)
        job->visit(job->context, &host);
    aggregate_findings(worker, &host);
}

static void process_batches(void *context)
{
    PoolWorker *worker = context;
    PoolWalk *walk = worker->walk;
    Arena *arena = arena_create_child(&worker->arena);
    size_t total = pool_count_hosts(walk->source->pool);
    for (size_t first; !walk->is_out_of_memory &&
                       (first = atomic_fetch_add(&walk->next_host, HOST_BATCH_SIZE)) < total;) {
        size_t end = total - first < HOST_BATCH_SIZE ? total : first + HOST_BATCH_SIZE;
        for (size_t index = first; index < end; index++) {
            visit_host(worker, arena, index);
            arena_rewind(arena, (ArenaMark){});
        }
        walk->done_count += end - first;
        size_t done = walk->done_count;
        if (worker->is_caller && walk->source->show_progress && done < total)
            walk->source->show_progress(walk->source->context, done, total);
    }
}

static void *run_worker(void *context)
{
    PoolWorker *worker = context;
    if (!arena_try(&worker->arena, process_batches, worker))
        worker->walk->is_out_of_memory = true;
    return nullptr;
}

static size_t count_workers(size_t hosts)
{
    cpu_set_t usable;
    size_t cores = sched_getaffinity(0, sizeof usable, &usable) ? 1 : (size_t)CPU_COUNT(&usable);
    size_t batch_count = (hosts + HOST_BATCH_SIZE - 1) / HOST_BATCH_SIZE;
    cores = cores < MAX_WORKERS ? cores : MAX_WORKERS;
    return batch_count < cores ? batch_count : cores;
}

static void run_workers(PoolWorker *workers, size_t count)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    /* If a thread cannot be created, the others process its hosts. */
    size_t started = 1;
    while (started < count &&
           !pthread_create(&workers[started].thread, &attributes, run_worker, &workers[started]))
        started++;
    pthread_attr_destroy(&attributes);
    run_worker(&workers[0]);
    for (size_t i = 1; i < started; i++)
        pthread_join(workers[i].thread, nullptr);
}

static int compare_indexes(const void *a, const void *b)
{
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static void merge_findings(Arena *arena, Map *merged, const PoolWorker *worker)
{
    for (size_t i = 0; i < worker->shared.count; i++) {
        SharedFinding *incoming = worker->shared.entries[i].value;
        MapEntry *entry = map_ensure_entry(merged, worker->shared.entries[i].key);
        SharedFinding *existing = entry->value;
        if (!existing) {
            entry->value = incoming;
            continue;
        }
        if (incoming->hosts.items[0] < existing->hosts.items[0])
            existing->finding = incoming->finding;
        VEC_EACH (host, &incoming->hosts)
            VEC_PUSH(arena, &existing->hosts, *host);
        VEC_SORT(&existing->hosts, compare_indexes);
    }
}

static void report_findings(Arena *arena, const Pool *pool, const Map *merged, Findings *findings)
{
    Str *names = merged->count ? NEW_ARRAY(arena, Str, pool_count_hosts(pool)) : nullptr;
    for (size_t i = 0; i < merged->count; i++) {
        const SharedFinding *shared = merged->entries[i].value;
        Finding *finding = findings_add_copy(findings, shared->finding);
        VEC_EACH (host, &shared->hosts) {
            if (!names[*host].ptr)
                names[*host] = pool_get_host_name(pool, *host, arena);
            VEC_PUSH(findings->arena, &finding->hosts, names[*host]);
        }
    }
}

static void free_worker(void *worker)
{
    arena_free(&((PoolWorker *)worker)->arena);
}

void pool_visit_hosts(Arena *arena, const PoolSource *source, const PoolJob *job,
                      Findings *findings)
{
    PoolWalk walk = {.source = source, .job = job};
    size_t count = count_workers(pool_count_hosts(source->pool));
    PoolWorker *workers = NEW_ARRAY(arena, PoolWorker, count);
    for (size_t i = 0; i < count; i++) {
        PoolWorker *worker = &workers[i];
        *worker = (PoolWorker){.walk = &walk, .arena = {.parent = arena}, .is_caller = !i};
        worker->shared = worker->sources =
            (Map){.arena = &worker->arena, .is_case_sensitive = true};
        arena_defer(arena, free_worker, worker);
        worker->state =
            job->start_worker ? job->start_worker(job->context, &worker->arena) : nullptr;
    }
    run_workers(workers, count);
    if (source->show_progress)
        source->show_progress(source->context, pool_count_hosts(source->pool),
                              pool_count_hosts(source->pool));
    if (walk.is_out_of_memory)
        arena_raise_oom(arena);
    Map merged = {.arena = arena, .is_case_sensitive = true};
    for (size_t i = 0; i < count; i++)
        merge_findings(arena, &merged, &workers[i]);
    report_findings(arena, source->pool, &merged, findings);
}
