#include "slots/job_outcome.h"

#include "base/limits.h"

static constexpr int STEPS_PER_PARSED_BYTE = 4;

/* The expression is the job's, so its own attributes come before the slot's. */
static bool substitute_expression(const MatchContext *context, Buf *out, Evaluation evaluation,
                                  Str text)
{
    const Expr *expr = classad_parse(evaluation.arena, text, evaluation.dialect, nullptr);
    AdValue value = expr ? match_evaluate_expression(context, &evaluation, expr) : AD_VALUE_ERROR;
    if (value.type == AD_UNDEFINED || value.type == AD_ERROR)
        return false;
    classad_print_result(out, value);
    return true;
}

/* Substitutes an attribute unevaluated, and a string without quotes. */
static bool substitute_attribute(Buf *out, const Ad *slot, Str body)
{
    Str name, fallback = body;
    bool has_fallback = str_split_first(&fallback, ':', &name);
    if (str_equal_nocase(name, STR("DOLLARDOLLAR"))) {
        buf_add_c(out, "$$");
        return true;
    }
    const AdAttribute *attribute = ad_find_attribute(slot, name);
    if (!attribute) {
        buf_add(out, fallback);
        return has_fallback;
    }
    const Expr *expr = attribute->expr;
    AdValue value = expr && expr->kind == EXPR_LITERAL ? expr->value : attribute->value;
    if (expr && expr->kind != EXPR_LITERAL)
        classad_print_plain_expr(out, expr);
    else if (value.type == AD_STRING)
        buf_add(out, value.string);
    else
        classad_print_plain_value(out, value);
    return true;
}

static void expand_arguments(const MatchContext *context, JobOutcome *outcome,
                             Evaluation evaluation)
{
    Str text = outcome->arguments;
    EvaluationBudget *budget = context->budget;
    Buf out = {.arena = evaluation.arena};
    for (size_t start; !evaluation_budget_is_exhausted(budget) &&
                       (start = str_find(text, SLOT_REFERENCE)) != STR_NONE;) {
        Str rest = str_skip(text, start + SLOT_REFERENCE.len);
        bool is_expression = rest.len && rest.ptr[0] == '[';
        size_t end = str_find(rest, is_expression ? STR("])") : STR(")"));
        if (end == STR_NONE)
            break;
        Str body = str_slice(rest, 0, end + is_expression);
        buf_add(&out, str_slice(text, 0, start));
        bool is_substituted = is_expression ? substitute_expression(context, &out, evaluation,
                                                                    str_slice(body, 1, end))
                                            : substitute_attribute(&out, evaluation.target, body);
        if (!is_substituted && !outcome->is_held) {
            outcome->is_held = true;
            outcome->hold_reason = str_printf(
                evaluation.arena, "$$(%.*s) in its arguments cannot be expanded", STR_ARG(body));
        }
        text = str_skip(rest, body.len + 1);
        budget->remaining_steps -= STEPS_PER_PARSED_BYTE * (int64_t)body.len;
        if (out.len > LIMIT_VALUE_BYTES)
            budget->limit = "16 MiB for a job's arguments";
    }
    buf_add(&out, text);
    outcome->arguments = buf_finish(&out);
}

static AdValue evaluate_policy(const MatchContext *context, Evaluation evaluation,
                               const Setting *setting)
{
    return setting->expr ? match_evaluate_expression(context, &evaluation, setting->expr)
                         : AD_VALUE_UNDEFINED;
}

static void simulate_job_start(const MatchContext *context, const Claim *claim, const JobRun *run,
                               JobOutcome *outcome)
{
    const Setting *policy = claim->slot->policy->expressions;
    const Ad *slot = match_build_claim_ad(context, claim, true);
    if (run->reads_slot)
        expand_arguments(context, outcome, match_create_evaluation(context, claim->job->ad, slot));
    Evaluation in_startd = match_create_evaluation(context, slot, claim->job->ad);
    if (outcome->is_held ||
        !value_is_true(evaluate_policy(context, in_startd, &policy[POLICY_PREEMPT])) ||
        !value_is_true(evaluate_policy(context, in_startd, &policy[POLICY_HOLD])))
        return;
    AdValue reason = evaluate_policy(context, in_startd, &policy[POLICY_HOLD_REASON]);
    outcome->is_held = true;
    outcome->hold_reason = reason.type == AD_STRING ? reason.string : STR("WANT_HOLD is true");
}

/* Charges one step per copied byte, so that `budget` also bounds memory. */
static Str clone_charged_text(Arena *arena, EvaluationBudget *budget, Str text)
{
    budget->remaining_steps -= (int64_t)text.len;
    return arena_copy(arena, text);
}

const JobOutcome *compute_job_outcome(Arena *arena, Arena *scratch, EvaluationBudget *budget,
                                      const SlotGroup *group, const Claim *claim, const JobRun *run)
{
    JobOutcome *outcome = NEW(arena, JobOutcome);
    outcome->arguments = run->arguments;
    if (!claim->slot->policy->expressions[POLICY_HOLD].expr && !run->reads_slot)
        return outcome;
    ArenaMark mark = arena_get_mark(scratch);
    MatchContext context = match_context_open(scratch, group, budget);
    simulate_job_start(&context, claim, run, outcome);
    if (run->reads_slot)
        outcome->arguments = clone_charged_text(arena, budget, outcome->arguments);
    outcome->hold_reason = clone_charged_text(arena, budget, outcome->hold_reason);
    arena_rewind(scratch, mark);
    return outcome;
}
