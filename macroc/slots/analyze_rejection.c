/* Determines why a job matches no slot, and the largest reduced request that would match. */
#include "slots/place.h"

#include <math.h>

static constexpr size_t MAX_VALUES = 4;
static constexpr int MAX_REFERENCE_DEPTH = 16;

typedef struct {
    size_t index; /* in result->rejections */
    double offered;
} ReasonEntry;

typedef struct {
    Placer *placer;
    const JobClass *job;
    BatchResult *result;
    Map reasons;                     /* ReasonEntry by outcome and clause */
    double best_score;               /* of result->largest */
    SlotEquivalenceClass slot_class; /* of the last slot */
    const ReasonEntry *last_reason;  /* NULL if the job fits there */
} RejectionAnalysis;

typedef struct {
    const MatchContext *context;
    Evaluation evaluation;
    const Expr *clause;
    Buf values;
    Map named;
} FailingClause;

/* Descends into both operands of && and records the first clause that is not true. */
static bool visit_conjunct(void *user_data, const Expr *node, const Expr *parent)
{
    FailingClause *failing = user_data;
    (void)parent;
    if (expr_is_conjunction(node))
        return !failing->clause;
    if (!failing->clause &&
        !value_is_true(match_evaluate_expression(failing->context, &failing->evaluation, node)))
        failing->clause = node;
    return false;
}

static bool visit_attribute(void *user_data, const Expr *node, const Expr *parent)
{
    FailingClause *failing = user_data;
    if (node->kind != EXPR_ATTRIBUTE || !parent || failing->named.count >= MAX_VALUES ||
        !map_add(&failing->named, node->name))
        return node->kind != EXPR_RECORD;
    buf_printf(&failing->values, "%s%.*s is ", failing->values.len ? ", " : "",
               STR_ARG(node->name));
    classad_print_plain_value(
        &failing->values, match_evaluate_expression(failing->context, &failing->evaluation, node));
    return false;
}

/* Returns the failing clause of `expr`, following references to attributes of the same ad. */
static const Expr *find_clause(FailingClause *failing, const Expr *expr)
{
    for (int depth = 0; depth < MAX_REFERENCE_DEPTH; depth++) {
        failing->clause = nullptr;
        expr_walk(failing->evaluation.arena, expr, visit_conjunct, failing);
        expr = failing->clause ? failing->clause : expr;
        if (expr->kind != EXPR_ATTRIBUTE || expr->scope == SCOPE_TARGET)
            break;
        const AdAttribute *inner = ad_find_attribute(failing->evaluation.my, expr->name);
        if (!inner || !inner->expr || inner->expr->kind == EXPR_LITERAL)
            break;
        expr = inner->expr;
    }
    return expr;
}

static void describe_failed_requirement(const MatchContext *context, const Match *match,
                                        RejectionReason *rejection, Buf *out)
{
    bool is_start = match->outcome == MATCH_START;
    const Ad *my = is_start ? match->slot : match->job;
    const AdAttribute *attribute =
        ad_find_attribute(my, is_start ? match->failed_attribute : STR("Requirements"));
    buf_add_c(out, !is_start ? "the job's Requirements"
                   : str_equal(match->failed_attribute, STR("Start"))
                       ? "START"
                       : "a clause of the slot's Requirements");
    if (!attribute || !attribute->expr) {
        buf_add_c(out, " does not parse, so it is never true");
        return;
    }
    FailingClause failing = {
        context, match_create_evaluation(context, my, is_start ? match->job : match->slot),
        .values.arena = context->arena, .named.arena = context->arena};
    const Expr *clause = find_clause(&failing, attribute->expr);
    Buf text = {.arena = context->arena};
    classad_print_plain_expr(&text, clause);
    rejection->clause = buf_finish(&text);
    if (expr_strip_parens(attribute->expr)->kind == EXPR_LITERAL) {
        buf_printf(out, " is `%.*s`", STR_ARG(rejection->clause));
        return;
    }
    buf_add_c(out, is_start ? " fails" : " fail");
    buf_add_c(out, match->is_dynamic_slot ? " in the dynamic slot that the job would get" : "");
    buf_printf(out, ": `%.*s` is ", STR_ARG(rejection->clause));
    classad_print_plain_value(out, match_evaluate_expression(context, &failing.evaluation, clause));
    expr_walk(context->arena, clause, visit_attribute, &failing);
    if (failing.values.len)
        buf_printf(out, " (%.*s)", STR_ARG(buf_get_str(&failing.values)));
}

static void describe_insufficient_resource(const MatchContext *context, const Match *match,
                                           Buf *out)
{
    const Resources *resources = &context->group->machine->layout->resources;
    buf_add_c(out, match->is_rounded ? "the machine rounds the request to " : "the job asks for ");
    resource_print_amount(out, resources, match->resource, match->requested);
    buf_add_c(out, match->resource == RESOURCE_DISK ? " of disk" : "");
    buf_add_c(out, ", and the most on offer is ");
    resource_print_amount(out, resources, match->resource, match->offered);
}

/* Returns the reason for `match`, allocated in context->arena. */
static RejectionReason describe_rejection(const MatchContext *context, const Match *match)
{
    RejectionReason rejection = {.outcome = match->outcome};
    Buf out = {.arena = context->arena};
    Str tag = str_skip(match->request, STR("Request").len);
    if (tag.len)
        rejection.clause = str_printf(context->arena, "TARGET.%.*s >= %.*s", STR_ARG(tag),
                                      STR_ARG(match->request));
    if (match->outcome == MATCH_START || match->outcome == MATCH_REQUIREMENTS)
        describe_failed_requirement(context, match, &rejection, &out);
    else if (match->outcome == MATCH_TOO_SMALL)
        describe_insufficient_resource(context, match, &out);
    else if (match->outcome == MATCH_BAD_REQUEST)
        buf_printf(&out, "the job's %.*s is not a number", STR_ARG(match->request));
    else if (match->outcome == MATCH_NO_RESOURCE)
        buf_printf(&out, "the machine has no resource `%.*s`", STR_ARG(tag));
    else
        buf_add_c(&out, match->outcome == MATCH_CLAIMED ? "claimed by earlier jobs" : "broken");
    rejection.message = buf_finish(&out);
    return rejection;
}

/* Merges `match` into the reasons. The message is that of the first slot with the largest offer. */
static const ReasonEntry *record_rejection(RejectionAnalysis *analysis, const MatchContext *context,
                                           const Match *match)
{
    Arena *arena = analysis->placer->arena;
    RejectionReason rejection = describe_rejection(context, match);
    context->budget->remaining_steps -= (int64_t)rejection.message.len;
    Str key = str_printf(context->arena, "%d%d%.*s", match->outcome, match->is_dynamic_slot,
                         STR_ARG(rejection.clause));
    ReasonEntry *reason = map_get(&analysis->reasons, key);
    if (!reason) {
        reason = NEW(arena, ReasonEntry);
        *reason = (ReasonEntry){analysis->result->rejections.count, -INFINITY};
        map_put(&analysis->reasons, arena_copy(arena, key), reason);
        VEC_PUSH(arena, &analysis->result->rejections,
                 {match->outcome, .clause = arena_copy(arena, rejection.clause)});
    }
    RejectionReason *stored = &analysis->result->rejections.items[reason->index];
    if (match->offered > reason->offered) {
        reason->offered = match->offered;
        stored->message = arena_copy(arena, rejection.message);
    }
    return reason;
}

/* A smaller job, tried in one slot. */
typedef struct {
    RejectionAnalysis *analysis;
    const MatchContext *context;
    size_t slot, count;
    double *requested, *reduced;
} ReducedJob;

/* Returns the product of the fractions of the requests that remain: 1 if none is reduced. */
static double compute_score(const ReducedJob *reduced_job)
{
    double product = 1;
    for (size_t i = 0; i < reduced_job->count; i++)
        if (reduced_job->reduced[i] < reduced_job->requested[i])
            product *= reduced_job->reduced[i] / reduced_job->requested[i];
    return product;
}

/* Returns true if `reduced_job` matches, and records it if its score is the best so far. */
static bool try_reduced_job(const ReducedJob *reduced_job)
{
    RejectionAnalysis *analysis = reduced_job->analysis;
    const Machine *machine = reduced_job->context->group->machine;
    Arena *arena = analysis->placer->arena;
    Ad *ad = ad_create(reduced_job->context->arena, analysis->job->ad);
    for (size_t i = 0; i < reduced_job->count; i++)
        if (reduced_job->reduced[i] < reduced_job->requested[i])
            ad_set_value(ad, machine->request_names[i],
                         ad_make_int((int64_t)reduced_job->reduced[i]));
    if (match_slot(reduced_job->context, reduced_job->slot, analysis->job, ad).outcome !=
        MATCH_FITS)
        return false;
    if (compute_score(reduced_job) <= analysis->best_score)
        return true;
    analysis->best_score = compute_score(reduced_job);
    analysis->result->largest.count = 0;
    for (size_t i = 0; i < reduced_job->count; i++)
        if (reduced_job->reduced[i] < reduced_job->requested[i])
            VEC_PUSH(arena, &analysis->result->largest,
                     {machine->layout->resources.items[i].tag, (int64_t)reduced_job->reduced[i]});
    return true;
}

/* Binary search on the request for `resource`, assuming that matching is monotonic in it. */
static void bisect_request(ReducedJob *reduced_job, size_t resource)
{
    double *amount = &reduced_job->reduced[resource], original = *amount;
    int64_t fits = 1, fails = (int64_t)fmin(original, UNLIMITED_AMOUNT);
    *amount = (double)fits;
    if (fits < fails && try_reduced_job(reduced_job)) {
        while (fails - fits > 1) {
            int64_t middle = fits + (fails - fits) / 2;
            *amount = (double)middle;
            *(try_reduced_job(reduced_job) ? &fits : &fails) = middle;
        }
    }
    *amount = original;
}

static void find_largest_request(RejectionAnalysis *analysis, const MatchContext *context,
                                 size_t slot, const Match *match)
{
    const Machine *machine = context->group->machine;
    size_t count = machine->layout->resources.count;
    ReducedJob reduced_job = {analysis,
                              context,
                              slot,
                              count,
                              NEW_ARRAY(context->arena, double, count),
                              NEW_ARRAY(context->arena, double, count)};
    const double *offer = match_get_offered_amounts(context, slot);
    for (size_t i = 0; i < count; i++) {
        evaluate_numeric_attribute(context, machine->request_names[i], analysis->job->ad,
                                   match->slot, &reduced_job.requested[i]);
        reduced_job.reduced[i] = fmin(reduced_job.requested[i], floor(offer[i]));
        if (i != RESOURCE_SWAP && offer[i] < 1 && reduced_job.requested[i] > 0)
            return;
    }
    if (compute_score(&reduced_job) <= analysis->best_score || try_reduced_job(&reduced_job))
        return;
    for (size_t i = 0; i < count; i++)
        bisect_request(&reduced_job, i);
}

static void analyze_slot(RejectionAnalysis *analysis, const MatchContext *context, size_t index)
{
    ArenaMark mark = arena_get_mark(context->arena);
    Match match = match_slot(context, index, analysis->job, analysis->job->ad);
    analysis->last_reason =
        match.outcome == MATCH_FITS ? nullptr : record_rejection(analysis, context, &match);
    if (analysis->last_reason && match.outcome <= MATCH_TOO_SMALL)
        find_largest_request(analysis, context, index, &match);
    arena_rewind(context->arena, mark);
}

static int compare_rejections(const void *left, const void *right)
{
    const RejectionReason *a = left, *b = right;
    if (a->outcome != b->outcome)
        return (int)a->outcome - (int)b->outcome;
    return a->slot_count != b->slot_count ? (a->slot_count < b->slot_count ? 1 : -1)
                                          : str_compare(a->message, b->message);
}

void placer_analyze_rejection(Placer *placer, const JobClass *job, BatchResult *result)
{
    RejectionAnalysis analysis = {placer, job, result,
                                  .reasons = {.arena = placer->arena, .is_case_sensitive = true}};
    ArenaMark start = arena_get_mark(placer->scratch);
    SlotGroupStates states = placer_count_distinct_states(placer, placer->scratch);
    for (size_t s = 0; s < states.count && !placer_is_over_budget(placer); s++) {
        const SlotGroupState *state = states.items[s];
        ArenaMark state_mark = arena_get_mark(placer->scratch);
        MatchContext context = placer_open_context(placer, state);
        for (size_t i = 0; i < state->group.count && !placer_is_over_budget(placer); i++) {
            if (!slot_is_in_last_class(&state->group, i, &analysis.slot_class))
                analyze_slot(&analysis, &context, i);
            if (analysis.last_reason)
                result->rejections.items[analysis.last_reason->index].slot_count +=
                    state->group_count;
        }
        arena_rewind(placer->scratch, state_mark);
    }
    arena_rewind(placer->scratch, start);
    VEC_SORT(&result->rejections, compare_rejections);
}
