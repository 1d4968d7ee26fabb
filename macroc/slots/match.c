#include "slots/match.h"

#include <math.h>

static constexpr double LEGACY_EXTRA_DISK = 1024; /* that older releases add to a dynamic slot */

static constexpr int STEPS_PER_MATCH = 32;
static constexpr int STEPS_PER_RESOURCE = 8;
static constexpr size_t MAX_CACHED_PATTERNS = 256;

/* Real policies stay below MAX_USUAL_STEPS. Excess steps are weighted to exhaust the budget
 * early. */
static constexpr int MAX_USUAL_STEPS = 8192;
static constexpr int EXCESS_STEP_WEIGHT = 4;

typedef struct {
    const MatchContext *context;
    const Machine *machine;
    const Slot *slot;
    const double *offer;
    size_t count; /* of resources */
    Match match;
} MatchAttempt;

AdValue match_evaluate_expression(const MatchContext *context, Evaluation *evaluation,
                                  const Expr *expr)
{
    EvaluationBudget *budget = context->budget;
    if (evaluation_budget_is_exhausted(budget))
        return AD_VALUE_ERROR;
    if (budget->patterns.count > MAX_CACHED_PATTERNS) {
        arena_free(budget->patterns.arena);
        budget->patterns = (Map){.arena = budget->patterns.arena, .is_case_sensitive = true};
    }
    evaluation->steps = 0;
    AdValue value = classad_evaluate(evaluation, expr);
    int64_t steps = (int64_t)evaluation->steps;
    int64_t excess = steps > MAX_USUAL_STEPS ? steps - MAX_USUAL_STEPS : 0;
    budget->remaining_steps -= steps + excess * (EXCESS_STEP_WEIGHT - 1);
    budget->limit = evaluation->limit;
    return value;
}

static AdValue evaluate_attribute(const MatchContext *context, Str name, const Ad *my,
                                  const Ad *target)
{
    const AdAttribute *attribute = ad_find_attribute(my, name);
    if (!attribute || !attribute->expr)
        return attribute ? attribute->value : AD_VALUE_UNDEFINED;
    Evaluation evaluation = match_create_evaluation(context, my, target);
    return match_evaluate_expression(context, &evaluation, attribute->expr);
}

bool evaluate_number(const MatchContext *context, const Expr *expr, const Ad *my, const Ad *target,
                     double *number)
{
    Evaluation evaluation = match_create_evaluation(context, my, target);
    return expr &&
           classad_convert_to_real(match_evaluate_expression(context, &evaluation, expr), number) &&
           !isnan(*number);
}

bool evaluate_numeric_attribute(const MatchContext *context, Str name, const Ad *my,
                                const Ad *target, double *number)
{
    return classad_convert_to_real(evaluate_attribute(context, name, my, target), number) &&
           !isnan(*number);
}

static bool reject_match(MatchAttempt *attempt, MatchOutcome outcome, size_t resource)
{
    attempt->match.outcome = outcome;
    attempt->match.resource = resource;
    attempt->match.request = attempt->machine->request_names[resource];
    return false;
}

/* Evaluates the job's requests into `requested`. Those for custom resources are optional. */
static bool read_requests(MatchAttempt *attempt, double *requested)
{
    const Match *match = &attempt->match;
    for (size_t i = 0; i < attempt->count; i++) {
        if (i == RESOURCE_SWAP)
            continue;
        AdValue value = evaluate_attribute(attempt->context, attempt->machine->request_names[i],
                                           match->job, match->slot);
        bool is_absent = i >= RESOURCE_FIRST_CUSTOM && value.type == AD_UNDEFINED;
        if (!is_absent && (!classad_convert_to_real(value, &requested[i]) || isnan(requested[i])))
            return reject_match(attempt, MATCH_BAD_REQUEST, i);
    }
    return true;
}

static bool has_all_resources(MatchAttempt *attempt, const JobClass *job)
{
    Match *match = &attempt->match;
    VEC_EACH (name, &job->custom_requests) {
        Str tag = str_skip(*name, STR("Request").len);
        if (resource_find_by_tag(&attempt->machine->layout->resources, tag) < 0 &&
            evaluate_numeric_attribute(attempt->context, *name, match->job, match->slot,
                                       &match->requested) &&
            match->requested > 0) {
            match->outcome = MATCH_NO_RESOURCE;
            match->request = *name;
            return false;
        }
    }
    return true;
}

/* Compares `requested` with the amounts in the slot ad, which STARTD_ATTRS may have replaced. */
static bool is_within_limits(MatchAttempt *attempt, const double *requested)
{
    Match *match = &attempt->match;
    const Slot *slot = attempt->slot;
    bool is_partitionable = slot->run->type->is_partitionable;
    for (size_t i = 0; i < attempt->count; i++) {
        double offered = attempt->offer[i];
        if (!is_partitionable && (slot->own_attributes || slot->policy->overrides.count))
            evaluate_numeric_attribute(attempt->context,
                                       attempt->machine->layout->resources.items[i].tag,
                                       match->slot, match->job, &offered);
        bool is_exhausted = is_partitionable && !slot->policy->has_consumption_policy &&
                            i < RESOURCE_SWAP && offered <= 0;
        if (requested[i] > offered || is_exhausted) {
            match->requested = requested[i];
            match->offered = offered;
            return reject_match(attempt, MATCH_TOO_SMALL, i);
        }
    }
    return true;
}

static bool is_attribute_true(const MatchAttempt *attempt, Str name, const Ad *my, const Ad *target)
{
    return value_is_true(evaluate_attribute(attempt->context, name, my, target));
}

/* Returns the name of the attribute of `slot` that rejects the job: Start, or else `clauses`.
 * Empty if both accept it. */
static Str find_rejecting_attribute(const MatchAttempt *attempt, const Ad *slot, Str clauses)
{
    if (!is_attribute_true(attempt, STR("Start"), slot, attempt->match.job))
        return STR("Start");
    return attempt->machine->has_clauses && ad_find_attribute(slot, clauses) &&
                   !is_attribute_true(attempt, clauses, slot, attempt->match.job)
               ? clauses
               : STR("");
}

static bool check_mutual_requirements(MatchAttempt *attempt)
{
    Match *match = &attempt->match;
    match->failed_attribute = find_rejecting_attribute(attempt, match->slot, CLAUSES_ATTRIBUTE);
    if (match->failed_attribute.len)
        match->outcome = MATCH_START;
    else if (ad_find_attribute(match->job, STR("Requirements")) &&
             !is_attribute_true(attempt, STR("Requirements"), match->job, match->slot))
        match->outcome = MATCH_REQUIREMENTS;
    else
        return true;
    return false;
}

static const Ad *build_resized_job_ad(const MatchAttempt *attempt, const double *sizes)
{
    Ad *ad = ad_create(attempt->context->arena, attempt->match.job);
    for (size_t i = 0; i < attempt->count; i++)
        if (i < RESOURCE_SWAP || sizes[i] != 0)
            ad_set_value(ad, attempt->machine->request_names[i],
                         ad_make_int((int64_t)fmin(sizes[i], 2 * UNLIMITED_AMOUNT)));
    return ad;
}

/* Returns `requested` after MODIFY_REQUEST_EXPR_* or CONSUMPTION_* is applied. */
static double *apply_policy(const MatchAttempt *attempt, const double *requested)
{
    const TypePolicy *policy = attempt->slot->policy;
    const Ad *slot = attempt->match.slot, *job = attempt->match.job;
    double *sizes = NEW_ARRAY(attempt->context->arena, double, attempt->count);
    for (size_t i = 0; i < attempt->count; i++) {
        if (!evaluate_number(attempt->context, policy->sizes[i].expr,
                             policy->has_consumption_policy ? slot : job,
                             policy->has_consumption_policy ? job : slot, &sizes[i]))
            sizes[i] = requested[i];
        sizes[i] = fmax(trunc(sizes[i]), 0);
    }
    return sizes;
}

/* Returns true if the partitionable slot matches the job with its requests replaced by `sizes`. */
static bool can_match_rounded(MatchAttempt *attempt, const double *sizes)
{
    attempt->match.job = build_resized_job_ad(attempt, sizes);
    attempt->match.is_rounded = true;
    return is_within_limits(attempt, sizes) && check_mutual_requirements(attempt);
}

static double *choose_sizes(MatchAttempt *attempt, double *requested)
{
    if (attempt->slot->policy->has_consumption_policy) {
        double *sizes = apply_policy(attempt, requested);
        return can_match_rounded(attempt, sizes) ? sizes : nullptr;
    }
    if (!is_within_limits(attempt, requested) || !check_mutual_requirements(attempt))
        return nullptr;
    Match unrounded = attempt->match;
    double *sizes = apply_policy(attempt, requested);
    if (!can_match_rounded(attempt, sizes)) {
        if (attempt->machine->must_modify)
            return nullptr;
        attempt->match = unrounded;
        sizes = requested;
    }
    for (size_t i = 0; i < attempt->count; i++)
        sizes[i] = fmin(fmax(trunc(sizes[i]), i < RESOURCE_SWAP), attempt->offer[i]);
    return sizes;
}

Claim match_create_claim(const SlotGroup *group, size_t index, const JobClass *job,
                         const double *amounts)
{
    Claim claim = {job, &group->slots[index], .amounts = amounts,
                   .previous = group->last_claims[index]};
    if (claim.slot->run->type->is_partitionable)
        claim.dynamic_id = claim.previous ? claim.previous->dynamic_id + 1 : 1;
    return claim;
}

/* START must also be true in the dynamic slot; the job's Requirements is not rechecked. */
static void carve_dynamic_slot(MatchAttempt *attempt, size_t index, const JobClass *job,
                               double *requested)
{
    double *sizes = choose_sizes(attempt, requested);
    if (!sizes)
        return;
    if (!version_has_feature(attempt->machine->layout->version, FEATURE_ABSOLUTE_DISK))
        sizes[RESOURCE_DISK] =
            fmin(sizes[RESOURCE_DISK] + LEGACY_EXTRA_DISK, attempt->offer[RESOURCE_DISK]);
    Claim claim = match_create_claim(attempt->context->group, index, job, sizes);
    const Ad *carved = match_build_claim_ad(attempt->context, &claim, false);
    Str failed_attribute = find_rejecting_attribute(attempt, carved, DYNAMIC_CLAUSES_ATTRIBUTE);
    if (!failed_attribute.len)
        attempt->match.amounts = sizes;
    else
        attempt->match = (Match){MATCH_START, carved, attempt->match.job, .is_dynamic_slot = true,
                                 .failed_attribute = failed_attribute};
}

bool slot_is_unavailable(const SlotGroup *group, size_t index)
{
    const SlotRun *run = group->slots[index].run;
    return run->is_broken || (!run->type->is_partitionable && group->last_claims[index]);
}

bool slot_is_in_last_class(const SlotGroup *group, size_t index, SlotEquivalenceClass *last)
{
    const Slot *slot = &group->slots[index];
    SlotEquivalenceClass slot_class = {};
    if (slot_is_unavailable(group, index))
        slot_class.run = slot->run;
    else if (!slot->run->type->is_partitionable && !slot->own_attributes &&
             !group->machine->distinguishes_slots)
        slot_class = (SlotEquivalenceClass){slot->run, (const void *)group->last_claims};
    bool is_equivalent = slot_class.run && slot_class.run == last->run &&
                         slot_class.sibling_claims == last->sibling_claims;
    *last = slot_class;
    return is_equivalent;
}

Match match_slot(const MatchContext *context, size_t index, const JobClass *job, const Ad *ad)
{
    const SlotGroup *group = context->group;
    const Slot *slot = &group->slots[index];
    bool is_partitionable = slot->run->type->is_partitionable;
    if (slot_is_unavailable(group, index))
        return (Match){.outcome = slot->run->is_broken ? MATCH_BROKEN : MATCH_CLAIMED};
    MatchAttempt attempt = {
        context,
        group->machine,
        slot,
        match_get_offered_amounts(context, index),
        group->machine->layout->resources.count,
        {MATCH_FITS, match_build_slot_ad(context, index), ad, .amounts = slot->amounts}};
    context->budget->remaining_steps -=
        STEPS_PER_MATCH +
        STEPS_PER_RESOURCE * (int64_t)(attempt.count + job->custom_requests.count);
    double *requested = NEW_ARRAY(context->arena, double, attempt.count);
    if (!has_all_resources(&attempt, job) || !read_requests(&attempt, requested))
        return attempt.match;
    if (is_partitionable)
        carve_dynamic_slot(&attempt, index, job, requested);
    else if (is_within_limits(&attempt, requested))
        check_mutual_requirements(&attempt);
    return attempt.match;
}
