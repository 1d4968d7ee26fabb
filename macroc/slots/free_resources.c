/* Sums the resources that are free after job placement. */
#include "slots/place.h"

typedef struct {
    const MatchContext *match_context;
    const Ad *slot;
    bool found;
} FalseClauseSearch;

/* Searches for a clause that is false without referencing a job attribute. */
static bool visit_conjunct(void *context, const Expr *node, const Expr *parent)
{
    FalseClauseSearch *search = context;
    (void)parent;
    if (search->found || expr_is_conjunction(node))
        return !search->found;
    Evaluation evaluation = match_create_evaluation(search->match_context, search->slot, nullptr);
    bool is_true;
    search->found =
        classad_convert_to_bool(match_evaluate_expression(search->match_context, &evaluation, node),
                                &is_true) &&
        !is_true && !evaluation.has_missing_attribute;
    return false;
}

static bool is_slot_closed(const MatchContext *match_context, size_t index)
{
    ArenaMark mark = arena_get_mark(match_context->arena);
    FalseClauseSearch search = {match_context, match_build_slot_ad(match_context, index), false};
    const AdAttribute *start = ad_find_attribute(search.slot, STR("Start"));
    if (start && start->expr)
        expr_walk(match_context->arena, start->expr, visit_conjunct, &search);
    arena_rewind(match_context->arena, mark);
    return search.found;
}

typedef struct {
    FreeResources totals;
    SlotEquivalenceClass slot_class;
    bool are_closed;
} FreeResourceCounter;

static void count_slot(FreeResourceCounter *counter, const MatchContext *match_context,
                       size_t index, int64_t multiplicity)
{
    const SlotGroup *group = match_context->group;
    FreeResources *totals = &counter->totals;
    if (group->slots[index].run->type->is_backfill || slot_is_unavailable(group, index))
        return;
    if (!slot_is_in_last_class(group, index, &counter->slot_class))
        counter->are_closed = is_slot_closed(match_context, index);
    if (counter->are_closed) {
        totals->closed_slots += multiplicity;
        return;
    }
    const double *remaining = slot_get_remaining(&group->slots[index], group->last_claims[index]);
    double cpus = remaining[RESOURCE_CPUS], memory = remaining[RESOURCE_MEMORY];
    totals->cpus += cpus * (double)multiplicity;
    totals->memory += memory * (double)multiplicity;
    if (cpus <= 0 || memory <= 0)
        return;
    totals->free_slots += multiplicity;
    if (memory > totals->largest_memory) {
        totals->largest_cpus = cpus;
        totals->largest_memory = memory;
    }
}

FreeResources placer_sum_free_resources(Placer *placer)
{
    FreeResourceCounter counter = {};
    SlotGroupStates states = placer_count_distinct_states(placer, placer->arena);
    VEC_EACH (state, &states) {
        if (placer_is_over_budget(placer))
            break;
        ArenaMark mark = arena_get_mark(placer->scratch);
        MatchContext match_context = placer_open_context(placer, *state);
        for (size_t i = 0; i < (*state)->group.count; i++)
            count_slot(&counter, &match_context, i, (*state)->group_count);
        arena_rewind(placer->scratch, mark);
    }
    return counter.totals;
}
