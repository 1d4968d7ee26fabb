/* job_outcome.h - the expanded arguments and hold state of a job that has a slot. */
#ifndef MACROC_SLOTS_JOB_OUTCOME_H
#define MACROC_SLOTS_JOB_OUTCOME_H

#include "slots/match.h"

typedef struct {
    Str arguments; /* with $$(Attr), $$(Attr:default) and $$([expression]) replaced */
    bool is_held;  /* by the startd's policy, or because a $$() cannot be expanded */
    Str hold_reason;
} JobOutcome;

/* Returns the outcome of the job of `claim`, which has just started in `group`. The result is
 * allocated in `arena`; evaluation is charged to `budget`. */
const JobOutcome *compute_job_outcome(Arena *arena, Arena *scratch, EvaluationBudget *budget,
                                      const SlotGroup *group, const Claim *claim,
                                      const JobRun *run);

#endif
