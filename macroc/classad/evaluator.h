/* evaluator.h - the state of one evaluation, shared by the evaluator and the functions. */
#ifndef MACROC_CLASSAD_EVALUATOR_H
#define MACROC_CLASSAD_EVALUATOR_H

#include "base/vec.h"
#include "classad/expr.h"
#include "classad/record.h"

/* All work is charged to LIMIT_EVALUATION_STEPS, which therefore bounds both time and memory. */
constexpr int BYTES_PER_STEP = 4;

/* The scope of the expression being evaluated, and its nesting depths. */
typedef struct {
    const Ad *ad;             /* where names are looked up */
    const Ad *defining_ad;    /* contains the expression; the scope of its lists and records */
    uint16_t depth;           /* toward the nesting limit */
    uint16_t reference_depth; /* the part of `depth` that is not operators */
    uint16_t eval_depth;
} EvaluationScope;

/* A node that waits for the value of one of its children. */
typedef struct {
    EvaluationScope scope;
    const Expr *node;
    uint32_t child;
} EvaluatorFrame;

typedef struct {
    Evaluation *evaluation;
    Arena *arena;
    AdDialect dialect;
    const Ad *my; /* never NULL */
    EvaluationScope scope;
    int64_t remaining_steps;  /* negative once evaluation has stopped, for any reason */
    int64_t steps_at_failure; /* `remaining_steps` at a failure other than a limit, or 0 */
    uintptr_t stack_start;
    VEC(EvaluatorFrame) frames;
    /* The operand stack; the current node's value is last. Old pointers stay readable after
     * growth. */
    VEC(AdValue) values;
    AdValue computed; /* storage for an AttributeResolution value that is not in an ad */
    Map *patterns;
    /* For each level below `scope.reference_depth`, the `value` member of the attribute that is
     * being evaluated, or NULL. It has HIGH_MAX_DEPTH elements. */
    const AdValue **active_attributes;
} Evaluator;

/* The result of a name lookup: an expression to evaluate in the evaluator's scope, or a value. */
typedef struct {
    const Expr *expr;
    const AdValue *value; /* valid until the evaluator is used again */
} AttributeResolution;

/* Returns the value of `expr` in the scope of `ad` and `defining_ad`, then restores the scope. */
AdValue evaluate_in_scope(Evaluator *evaluator, const Ad *ad, const Ad *defining_ad,
                          const Expr *expr);

static inline AdValue evaluate_in_ad(Evaluator *evaluator, const Ad *ad, const Expr *expr)
{
    return evaluate_in_scope(evaluator, ad, ad, expr);
}

static inline AdValue evaluate_in_current_scope(Evaluator *evaluator, const Expr *expr)
{
    return evaluate_in_scope(evaluator, evaluator->scope.ad, evaluator->scope.defining_ad, expr);
}

/* Returns the value of the item of `list` at `index`. Names resolve in the scope of the call, not
 * in that of the list. */
static inline AdValue evaluate_item(Evaluator *evaluator, AdValue list, size_t index)
{
    return evaluate_in_scope(evaluator, evaluator->scope.ad, list.list.scope,
                             list.list.items->children[index]);
}

/* Stops the evaluation and returns `error`. `limit` names the exceeded limit; NULL means a failure
 * with no result. */
AdValue evaluator_stop(Evaluator *evaluator, const char *limit);

/* Resumes after a failure other than a limit, for contexts where HTCondor converts it to
 * `error`. */
void evaluator_recover(Evaluator *evaluator);

static inline bool evaluator_is_stopped(const Evaluator *evaluator)
{
    return evaluator->remaining_steps < 0;
}

/* Returns whether `list` has an item at `index` and the evaluation is running. As a loop condition,
 * it ends every enclosing loop after a stop. */
static inline bool has_item(const Evaluator *evaluator, AdValue list, size_t index)
{
    return index < list.list.items->count && !evaluator_is_stopped(evaluator);
}

/* Charges `steps` to the budget. Returns false if the evaluation is stopped, or is stopped by
 * this. */
static inline bool evaluator_charge_steps(Evaluator *evaluator, size_t steps)
{
    if (evaluator->remaining_steps < (int64_t)steps) {
        evaluator_stop(evaluator, "64 million steps for an evaluation");
        return false;
    }
    evaluator->remaining_steps -= (int64_t)steps;
    return true;
}

/* Increments the reference depth. Stops the evaluation and returns false at HTCondor's limit. */
[[nodiscard]] bool evaluator_enter_reference(Evaluator *evaluator);

/* Increments only the nesting depth. Returns as evaluator_enter_reference() does. */
[[nodiscard]] bool evaluator_increase_depth(Evaluator *evaluator);

/* Makes `ad` the scope for the rest of the attribute that is being evaluated. */
void evaluator_leak_scope(Evaluator *evaluator, const Ad *ad);

/* A list under construction. A zero-initialized one is empty. */
typedef VEC(const Expr *) ListItems;
bool list_add_value(Evaluator *evaluator, ListItems *items, AdValue value);
AdValue list_finish(Evaluator *evaluator, const ListItems *items);

/* Both resolve an attribute, and set the evaluator's scope to the ad that contains it or, if none
 * does, to the outermost ad that was searched. */
AttributeResolution follow_reference(Evaluator *evaluator, const Expr *reference);
AttributeResolution follow_selection(Evaluator *evaluator, AdValue owner, const Expr *selection);

AdValue evaluate_subscript(Evaluator *evaluator, const AdValue *owner, const AdValue *index);

/* Returns the attribute that `reference` names, searching `*ad` and then its enclosing ads, or
 * NULL. Sets `*ad` to the ad that contains it. */
const AdAttribute *find_in_enclosing_ads(Evaluator *evaluator, const Ad **ad,
                                         const Expr *reference);

#endif
