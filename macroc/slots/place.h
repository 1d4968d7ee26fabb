/* place.h - greedy placement of jobs, in order, in the slots of one host or of a pool.
 *
 * Each job takes the free slot with the best NEGOTIATOR_PRE_JOB_RANK, then the job's own rank, then
 * NEGOTIATOR_POST_JOB_RANK, then the lowest index. It starts before the next job is matched.
 *
 * The state of a slot group is immutable; starting a job creates a new one. Equal hosts therefore
 * share states, and each state and each SlotEquivalenceClass is matched once. After a job starts,
 * only its own group is ranked again. */
#ifndef MACROC_SLOTS_PLACE_H
#define MACROC_SLOTS_PLACE_H

#include "slots/job_outcome.h"

constexpr int LIMIT_POOL_SLOTS = 10'000'000;

typedef struct {
    Setting before_job, after_job;
} NegotiatorRanks;

/* Returns the negotiator's rank expressions, allocated in `arena` and independent of `config`. Adds
 * an error to `findings` for each that is unknown or invalid. */
NegotiatorRanks *negotiator_ranks_read(Config *config, Arena *arena, Findings *findings);

enum { RANK_BEFORE_JOB, RANK_OF_JOB, RANK_AFTER_JOB, RANK_COUNT };

typedef struct {
    double ranks[RANK_COUNT];
    int64_t slot; /* index in the group; -1 if none matches */
} RankedMatch;

typedef struct SlotGroupState {
    SlotGroup group;
    /* For the last class of job that was tried. */
    const JobClass *last_job;
    RankedMatch best_match;
    double *amounts;        /* of `best_match`, if its slot is partitionable */
    struct JobStart *start; /* the successor state, once `best_match` has won */
    int64_t group_count;    /* for placer_count_distinct_states() */
} SlotGroupState;

typedef struct {
    size_t host;
    const Claim *claim;
    const JobOutcome *running;
} Placement;

/* Slots that reject a job for the same reason. */
typedef struct {
    MatchOutcome outcome;
    int64_t slot_count;
    Str clause;  /* the expression that is not true, if that is the reason */
    Str message; /* follows "3 slots: " */
} RejectionReason;

typedef struct {
    Str tag; /* of the resource */
    int64_t amount;
} ResourceRequest;

typedef struct {
    VEC(Placement) placements;
    /* Of the first job that found no slot. */
    VEC(RejectionReason) rejections;
    VEC(ResourceRequest)
    largest; /* reduced requests that would match; empty if none */
} BatchResult;

/* The cached result for one slot class and one job class. */
typedef struct {
    SlotEquivalenceClass slot_class;
    const JobClass *job;
    bool is_matched, fits, is_ranked;
    RankedMatch ranked; /* with an upper bound for RANK_AFTER_JOB */
} MatchCacheEntry;

typedef struct {
    Arena *arena, *scratch;
    NegotiatorRanks ranks;
    SlotGroupState **states; /* per group, in the order of hosts and slots */
    uint32_t *hosts;         /* host index per group */
    size_t count;
    VEC(uint32_t) changes;          /* group index per placed job */
    VEC(struct Ranking *) rankings; /* of the latest classes of job */
    size_t next_ranking;
    MatchCacheEntry last_match; /* for the slot that was last tried */
    EvaluationBudget budget;
} Placer;

/* Returns a placer in `arena`, or NULL if the pool exceeds LIMIT_POOL_SLOTS. `machines` has
 * `host_count` entries, each after machine_prepare_ads(), or NULL for a host with no slots. */
[[nodiscard]] Placer *placer_new(Arena *arena, const Machine *const *machines, size_t host_count,
                                 const NegotiatorRanks *ranks, const Jobs *jobs);

/* Returns true if an expression exceeded a limit or the step budget, which is linear in the numbers
 * of slots and jobs, is exhausted. All results are then invalid. */
static inline bool placer_is_over_budget(const Placer *placer)
{
    return evaluation_budget_is_exhausted(&placer->budget);
}

/* Places the jobs of `batch`, and records the placements and the first rejection in `result`. */
void placer_place_batch(Placer *placer, const JobBatch *batch, BatchResult *result);

/* Returns each distinct current state once, in `arena`, and sets its `group_count`. */
typedef VEC(SlotGroupState *) SlotGroupStates;
SlotGroupStates placer_count_distinct_states(Placer *placer, Arena *arena);

/* Returns the context for matching in `state`, allocated in placer->scratch. */
static inline MatchContext placer_open_context(Placer *placer, const SlotGroupState *state)
{
    return match_context_open(placer->scratch, &state->group, &placer->budget);
}

/* Sets result->rejections and result->largest for `job`, which matches no slot. */
void placer_analyze_rejection(Placer *placer, const JobClass *job, BatchResult *result);

/* The resources of unclaimed static slots and the remainder of partitionable ones, excluding
 * backfill slots. */
typedef struct {
    int64_t free_slots;   /* that could take another job */
    int64_t closed_slots; /* whose START is false for every job; not in the sums */
    double cpus, memory;
    double largest_cpus, largest_memory; /* of the free slot with the most memory */
} FreeResources;

/* Returns the resources that are free after the placements so far. */
FreeResources placer_sum_free_resources(Placer *placer);

#endif
