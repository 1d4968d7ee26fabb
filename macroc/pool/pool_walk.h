/* pool_walk.h - runs one job for every host of a pool, in parallel. */
#ifndef MACROC_POOL_POOL_WALK_H
#define MACROC_POOL_POOL_WALK_H

#include "host/pool.h"

typedef struct {
    size_t index;
    Str name;
    Facts *facts;
    Arena *arena;       /* emptied after this host */
    Findings *findings; /* this host's */
    void *worker;       /* the result of start_worker() for this thread */
} HostVisit;

typedef struct {
    const Pool *pool;
    void *context;
    /* Each of these may be NULL. */
    void (*adjust_facts)(void *context, Facts *facts);
    void (*show_progress)(void *context, size_t done, size_t total); /* on the calling thread */
} PoolSource;

typedef struct {
    void *context;
    /* Called on the calling thread, once for each worker. `arena` is a child of the walk's. */
    void *(*start_worker)(void *context, Arena *arena);
    /* Called on any thread. A worker receives hosts in ascending order. */
    void (*visit)(void *context, HostVisit *host);
} PoolJob;

/* Runs `job` for each host of `source`. Findings with the same rule and location are added to
 * `findings` once, with the message of the first host and the list of hosts in pool order. */
void pool_visit_hosts(Arena *arena, const PoolSource *source, const PoolJob *job,
                      Findings *findings);

#endif
