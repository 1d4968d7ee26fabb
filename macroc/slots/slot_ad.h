/* slot_ad.h - slots with the jobs that run in them, and their ads. */
#ifndef MACROC_SLOTS_SLOT_AD_H
#define MACROC_SLOTS_SLOT_AD_H

#include "job/job.h"
#include "slots/machine.h"

/* A job in a static slot, or in a dynamic one. */
typedef struct Claim {
    const JobClass *job;
    const Slot *slot;
    int64_t dynamic_id; /* from 1; 0 in a static slot */
    const double *amounts;
    const double *remaining;      /* in the slot after it; a static slot keeps its amounts */
    const struct Claim *previous; /* in the same partitionable slot */
    SharedAttributes shared;      /* by the slot, from now on */
    SharedAttributes shared_by_dynamic;
} Claim;

/* Returns the amounts that remain in `slot` after `last_claim`, which is NULL if it has no job. */
static inline const double *slot_get_remaining(const Slot *slot, const Claim *last_claim)
{
    return last_claim ? last_claim->remaining : slot->amounts;
}

/* Returns, in `arena`, the attributes that `slot` publishes after `last_claim`, which may be
 * NULL. */
SharedAttributes slot_collect_shared_attributes(Arena *arena, Arena *scratch,
                                                const Machine *machine, const Slot *slot,
                                                const Claim *last_claim);

/* Sets claim->shared and claim->shared_by_dynamic, allocated in `arena`. */
void claim_fill_shared_attributes(Arena *arena, Arena *scratch, const Machine *machine,
                                  Claim *claim);

/* Returns, in `arena`, the ad common to the unclaimed slots in the run of `slot`. */
Ad *slot_make_run_ad(Arena *arena, const Machine *machine, const Slot *slot);

/* Slots whose matches depend on each other: a whole coupled machine, or else one slot. */
typedef struct {
    const Machine *machine;
    const Slot *slots;
    const Claim *const *last_claims; /* for each slot; NULL while it has no job */
    size_t count;
} SlotGroup;

/* The step budget and regex cache that all evaluations of one Placer share. */
typedef struct {
    int64_t remaining_steps;
    const char *limit; /* the limit that an expression exceeded, or NULL */
    Map patterns;      /* in an arena of its own */
} EvaluationBudget;

/* Returns true if `budget` has no steps left or an expression exceeded a limit. */
static inline bool evaluation_budget_is_exhausted(const EvaluationBudget *budget)
{
    return budget->remaining_steps < 0 || budget->limit;
}

/* A slot group with the attributes that its slots publish to each other. Ads are allocated in
 * `arena`. */
typedef struct {
    Arena *arena;
    const SlotGroup *group;
    const Ad **run_ads;        /* NULL if they are the machine's own */
    double *in_use;            /* by non-backfill slots; deducted from backfill; may be NULL */
    EvaluationBudget *budget;  /* NULL if nothing is to be evaluated */
    bool keeps_all_attributes; /* also make the attributes that nothing reads */
} MatchContext;

/* Returns the context for matching in `group`, allocated in `arena` and charged to `budget`. */
MatchContext match_context_open(Arena *arena, const SlotGroup *group, EvaluationBudget *budget);

/* Returns the amounts that slot `index` offers: for a partitionable slot, its remainder. */
const double *match_get_offered_amounts(const MatchContext *context, size_t index);

/* Returns the current ad of slot `index`, allocated in context->arena. */
Ad *match_build_slot_ad(const MatchContext *context, size_t index);

/* Returns the ad of the slot of `claim`: with the job running, or before it starts if `is_running`
 * is false. */
Ad *match_build_claim_ad(const MatchContext *context, const Claim *claim, bool is_running);

/* Appends the name of `slot` to `out`: "slot2", or "slot2_1" if `dynamic_id` is not 0. */
void slot_print_name(Buf *out, const Slot *slot, int64_t dynamic_id);

#endif
