/* The parallel walk over a target's pool, with rate-limited progress reports. */
#include "base/clock.h"
#include "driver/target_roles.h"

constexpr int64_t PROGRESS_DELAY_MILLISECONDS = 500;
constexpr int64_t PROGRESS_INTERVAL_MILLISECONDS = 100;

typedef struct {
    Target *target;
    int64_t next_update; /* in milliseconds */
    bool has_reported;
    const PoolJob *job;
    const Target *role;    /* the element of `target->roles` that is being walked */
    size_t finished_count; /* the hosts of earlier roles */
} TargetWalk;

static void report_progress(void *context, size_t done_count, size_t)
{
    TargetWalk *walk = context;
    size_t host_count = pool_count_hosts(walk->target->pool);
    done_count += walk->finished_count;
    bool is_due = done_count == host_count ? walk->has_reported
                                           : clock_get_milliseconds() >= walk->next_update;
    if (!is_due)
        return;
    walk->target->invocation->frontend->show_progress(done_count, host_count);
    walk->next_update = clock_get_milliseconds() + PROGRESS_INTERVAL_MILLISECONDS;
    walk->has_reported = true;
}

static void adjust_host_facts(void *context, Facts *facts)
{
    target_adjust_facts(((TargetWalk *)context)->target, facts);
}

static void *start_role_worker(void *context, Arena *arena)
{
    const PoolJob *job = ((TargetWalk *)context)->job;
    return job->start_worker ? job->start_worker(job->context, arena) : nullptr;
}

/* Visits `host` under its index in the pool of all roles. */
static void visit_role_host(void *context, HostVisit *host)
{
    const TargetWalk *walk = context;
    HostVisit translated = *host;
    translated.index = walk->role->pool_indexes[host->index];
    walk->job->visit(walk->job->context, &translated);
}

void target_walk_pool(Target *target, const PoolJob *job, Findings *findings)
{
    TargetWalk walk = {target, clock_get_milliseconds() + PROGRESS_DELAY_MILLISECONDS, .job = job};
    PoolSource source = {target->pool, &walk, adjust_host_facts,
                         target->invocation->frontend ? report_progress : nullptr};
    if (!target->roles.count) {
        pool_visit_hosts(target->invocation->arena, &source, job, findings);
        return;
    }
    VEC_EACH (role, &target->roles) {
        target_select_role(target, role);
        walk.role = role;
        source.pool = role->pool;
        pool_visit_hosts(target->invocation->arena, &source,
                         &(PoolJob){&walk, start_role_worker, visit_role_host}, findings);
        walk.finished_count += pool_count_hosts(role->pool);
    }
    findings_merge_roles(findings, target->pool);
}
