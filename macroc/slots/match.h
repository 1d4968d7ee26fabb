/* match.h - whether a job can start in a slot, as the negotiator and then the startd decide it.
 * Nothing is preempted. */
#ifndef MACROC_SLOTS_MATCH_H
#define MACROC_SLOTS_MATCH_H

#include "classad/expr.h"
#include "slots/slot_ad.h"

typedef enum {
    MATCH_FITS,
    MATCH_START,        /* START or a clause of the slot's Requirements is not true */
    MATCH_REQUIREMENTS, /* the job's Requirements is not true */
    MATCH_TOO_SMALL,
    MATCH_BAD_REQUEST, /* a request is not a number */
    MATCH_NO_RESOURCE, /* the machine has no such custom resource */
    MATCH_CLAIMED,
    MATCH_BROKEN,
} MatchOutcome;

typedef struct {
    MatchOutcome outcome;
    const Ad *slot, *job; /* the ads that were evaluated last */
    bool is_dynamic_slot; /* `slot` is the dynamic slot that the job would get */
    Str failed_attribute; /* for MATCH_START: Start, or an attribute of clauses */
    /* Set if a resource request caused the rejection. */
    Str request;
    size_t resource;
    double requested, offered;
    bool is_rounded;       /* `requested` was computed by the machine's policy */
    const double *amounts; /* with MATCH_FITS, the job's allocation */
} Match;

/* Returns true if slot `index` of `group` can match no job: it is broken, or static and claimed. */
bool slot_is_unavailable(const SlotGroup *group, size_t index);

/* Identifies slots that match every job identically, except for NEGOTIATOR_POST_JOB_RANK: the
 * static slots of a run that are all claimed, or all free with the same sibling claims. */
typedef struct {
    const SlotRun *run; /* NULL for a slot that is equivalent to no other */
    const void *sibling_claims;
} SlotEquivalenceClass;

/* Returns true if slot `index` of `group` is in the class `*last`. Sets `*last` to its class. */
bool slot_is_in_last_class(const SlotGroup *group, size_t index, SlotEquivalenceClass *last);

/* Returns the result of matching `job` with slot `index`. `ad` is job->ad or inherits from it. */
Match match_slot(const MatchContext *context, size_t index, const JobClass *job, const Ad *ad);

/* Returns the claim of `job` on slot `index`. It borrows `amounts`; `remaining` is not set. */
Claim match_create_claim(const SlotGroup *group, size_t index, const JobClass *job,
                         const double *amounts);

/* Evaluates `expr` into `*number`. Returns false if `expr` is NULL or its value is not a number. */
bool evaluate_number(const MatchContext *context, const Expr *expr, const Ad *my, const Ad *target,
                     double *number);

/* Evaluates the attribute `name` of `my` into `*number`. Returns false if it is not a number. */
bool evaluate_numeric_attribute(const MatchContext *context, Str name, const Ad *my,
                                const Ad *target, double *number);

/* Returns the state for evaluating in the ad `my` against `target`. */
static inline Evaluation match_create_evaluation(const MatchContext *context, const Ad *my,
                                                 const Ad *target)
{
    return (Evaluation){context->arena, context->group->machine->dialect, my, target,
                        .patterns = &context->budget->patterns};
}

/* Returns the value of `expr` and charges context->budget; `error` if the budget is exhausted. */
AdValue match_evaluate_expression(const MatchContext *context, Evaluation *evaluation,
                                  const Expr *expr);

/* Returns true if the children of `node` are clauses that must all be true. */
static inline bool expr_is_conjunction(const Expr *node)
{
    return node->kind == EXPR_PARENS || (node->kind == EXPR_BINARY && node->op == OP_AND);
}

/* Returns true if `value` converts to the boolean true. */
static inline bool value_is_true(AdValue value)
{
    bool boolean;
    return classad_convert_to_bool(value, &boolean) && boolean;
}

#endif
