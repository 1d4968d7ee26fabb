#include "slots/place.h"

#include "expand/number.h"

#include <float.h>
#include <math.h>

static constexpr int BASE_MATCHES = 2'000'000;
static constexpr int MATCHES_PER_ITEM = 32;        /* per slot or job */
static constexpr size_t RANKING_BYTES = 128 << 20; /* for all rankings together */
static constexpr size_t GROUPS_PER_CHANGE = 8;     /* with more changes, a rebuild is faster */

/* Costs, in steps of evaluation. */
static constexpr int STEPS_PER_USUAL_MATCH = 256;
static constexpr int STEPS_PER_CACHED_MATCH = 4;
static constexpr int STEPS_PER_CHANGE = 32; /* for one update of a tournament tree */

/* A job's start, which equal hosts share. */
typedef struct JobStart {
    SlotGroupState after;
    Claim claim;
    const JobRun *run;         /* the last run that used this transition */
    const JobOutcome *running; /* of that run */
} JobStart;

/* A tournament tree over the slot groups for one job class. Node 1 is the root, and the leaves
 * follow the inner nodes. */
typedef struct Ranking {
    JobClass *job;
    RankedMatch *matches;
    uint32_t *winners;
    size_t changes_seen;
} Ranking;

NegotiatorRanks *negotiator_ranks_read(Config *config, Arena *arena, Findings *findings)
{
    View *view = config_get_view_by_name(config, STR("NEGOTIATOR"), STR(""));
    NegotiatorRanks *ranks = NEW(arena, NegotiatorRanks);
    Setting *settings[] = {&ranks->before_job, &ranks->after_job};
    Str knobs[] = {STR("NEGOTIATOR_PRE_JOB_RANK"), STR("NEGOTIATOR_POST_JOB_RANK")};
    for (size_t i = 0; i < COUNT(knobs); i++) {
        *settings[i] = setting_read_knob(view, arena, knobs[i], knobs[i]);
        settings[i]->expr = classad_parse(arena, settings[i]->text,
                                          release_get_dialect(&config->options.release), nullptr);
        if (settings[i]->unknown)
            report_unknown_value(findings, settings[i]->unknown, "the order of slots");
        else if (settings[i]->text.len && !settings[i]->expr)
            findings_add(findings, SEVERITY_ERROR, "bad-expression",
                         value_get_setting_span(view_get_value_by_name(view, knobs[i])),
                         "%.*s is not a valid expression, so the negotiator would exit",
                         STR_ARG(knobs[i]));
    }
    return ranks;
}

static size_t count_slot_groups(const Machine *machine)
{
    if (!machine || !machine->slots.count)
        return 0;
    return machine->is_coupled ? 1 : machine->slots.count;
}

static SlotGroupState *create_empty_states(Arena *arena, const Machine *machine)
{
    size_t size = machine->is_coupled ? machine->slots.count : 1;
    const Claim **no_claims = NEW_ARRAY(arena, const Claim *, size);
    SlotGroupState *states = NEW_ARRAY(arena, SlotGroupState, count_slot_groups(machine));
    for (size_t i = 0; i < count_slot_groups(machine); i++)
        states[i].group = (SlotGroup){machine, machine->slots.items + i, no_claims, size};
    return states;
}

static void add_host(Placer *placer, Map *known, const Machine *const *machine, size_t host)
{
    MapEntry *entry = map_ensure_entry(known, (Str){(const char *)machine, sizeof *machine});
    if (!entry->value || (*machine)->is_unique)
        entry->value = create_empty_states(placer->arena, *machine);
    for (size_t i = 0; i < count_slot_groups(*machine); i++) {
        placer->states[placer->count] = (SlotGroupState *)entry->value + i;
        placer->hosts[placer->count++] = (uint32_t)host;
    }
}

Placer *placer_new(Arena *arena, const Machine *const *machines, size_t host_count,
                   const NegotiatorRanks *ranks, const Jobs *jobs)
{
    size_t group_count = 0, slots = 0;
    for (size_t i = 0; i < host_count; i++) {
        group_count += count_slot_groups(machines[i]);
        slots += machines[i] ? machines[i]->slots.count : 0;
    }
    if (slots > LIMIT_POOL_SLOTS)
        return nullptr;
    Placer *placer = NEW(arena, Placer);
    *placer = (Placer){arena,
                       arena_create_child(arena),
                       *ranks,
                       NEW_ARRAY(arena, SlotGroupState *, group_count),
                       NEW_ARRAY(arena, uint32_t, group_count),
                       .count = 0};
    int64_t matches = BASE_MATCHES + MATCHES_PER_ITEM * ((int64_t)slots + jobs->count);
    placer->budget = (EvaluationBudget){
        matches * STEPS_PER_USUAL_MATCH,
        .patterns = {.arena = arena_create_child(arena), .is_case_sensitive = true}};
    Map known = {.arena = arena, .is_case_sensitive = true};
    for (size_t i = 0; i < host_count; i++)
        if (count_slot_groups(machines[i]))
            add_host(placer, &known, &machines[i], i);
    return placer;
}

/* Returns true if `a` ranks strictly higher than `b`. */
static bool is_better_match(const RankedMatch *a, const RankedMatch *b)
{
    if (a->slot < 0 || b->slot < 0)
        return a->slot >= 0;
    for (size_t i = 0; i < COUNT(a->ranks); i++)
        if (a->ranks[i] != b->ranks[i])
            return a->ranks[i] > b->ranks[i];
    return false;
}

static double evaluate_rank(const MatchContext *context, const Setting *rank, const Ad *slot,
                            const JobClass *job)
{
    double number;
    return evaluate_number(context, rank->expr, slot, job->ad, &number) ? number : -FLT_MAX;
}

static void rank_slot_class(const Placer *placer, const MatchContext *context, const Ad *slot,
                            MatchCacheEntry *cached)
{
    double *ranks = cached->ranked.ranks;
    ranks[RANK_BEFORE_JOB] = evaluate_rank(context, &placer->ranks.before_job, slot, cached->job);
    if (!evaluate_numeric_attribute(context, STR("Rank"), cached->job->ad, slot,
                                    &ranks[RANK_OF_JOB]))
        ranks[RANK_OF_JOB] = 0;
    ranks[RANK_AFTER_JOB] = INFINITY;
    cached->is_ranked = true;
}

/* Call only for a slot that wins if it matches: it overwrites state->amounts. */
static bool can_match_slot(Placer *placer, const MatchContext *context, size_t index,
                           SlotGroupState *state)
{
    MatchCacheEntry *cached = &placer->last_match;
    if (cached->is_matched)
        return cached->fits;
    Match match = match_slot(context, index, cached->job, cached->job->ad);
    cached->is_matched = true;
    cached->fits = match.outcome == MATCH_FITS;
    if (cached->fits && state->group.slots[index].run->type->is_partitionable) {
        size_t size = state->group.machine->layout->resources.count * sizeof(double);
        state->amounts =
            memcpy(state->amounts ? state->amounts : arena_alloc_bytes(placer->arena, size),
                   match.amounts, size);
    }
    return cached->fits;
}

/* Once state->best_match is set, the ranks exclude most slots without a match attempt. */
static void try_slot(Placer *placer, const MatchContext *context, size_t index,
                     SlotGroupState *state)
{
    MatchCacheEntry *cached = &placer->last_match;
    if (!slot_is_in_last_class(&state->group, index, &cached->slot_class) ||
        cached->job != state->last_job)
        *cached = (MatchCacheEntry){cached->slot_class, .job = state->last_job};
    if ((state->best_match.slot < 0 || cached->is_matched) &&
        !can_match_slot(placer, context, index, state))
        return;
    if (cached->is_ranked && !is_better_match(&cached->ranked, &state->best_match))
        return;
    const Ad *slot = match_build_slot_ad(context, index);
    if (!cached->is_ranked)
        rank_slot_class(placer, context, slot, cached);
    RankedMatch ranked = cached->ranked;
    ranked.slot = (int64_t)index;
    ranked.ranks[RANK_AFTER_JOB] =
        evaluate_rank(context, &placer->ranks.after_job, slot, cached->job);
    if (is_better_match(&ranked, &state->best_match) &&
        can_match_slot(placer, context, index, state))
        state->best_match = ranked;
}

static RankedMatch find_best_match(Placer *placer, SlotGroupState *state, const JobClass *job)
{
    if (state->last_job == job)
        return state->best_match;
    state->last_job = job;
    state->start = nullptr;
    state->best_match = (RankedMatch){.slot = -1};
    if (placer_is_over_budget(placer))
        return state->best_match;
    ArenaMark mark = arena_get_mark(placer->scratch);
    MatchContext context = placer_open_context(placer, state);
    for (size_t i = 0; i < state->group.count && !placer_is_over_budget(placer); i++) {
        if (slot_is_unavailable(&state->group, i))
            continue;
        ArenaMark slot_mark = arena_get_mark(placer->scratch);
        try_slot(placer, &context, i, state);
        arena_rewind(placer->scratch, slot_mark);
    }
    arena_rewind(placer->scratch, mark);
    return state->best_match;
}

static void update_tournament_node(Ranking *ranking, size_t node)
{
    uint32_t a = ranking->winners[2 * node], b = ranking->winners[2 * node + 1];
    uint32_t first = a < b ? a : b, second = a < b ? b : a;
    ranking->winners[node] =
        is_better_match(&ranking->matches[second], &ranking->matches[first]) ? second : first;
}

/* Returns a new ranking, or evicts and reuses the oldest if RANKING_BYTES would be exceeded. */
static Ranking *acquire_ranking(Placer *placer)
{
    size_t size = placer->count * (sizeof(RankedMatch) + 2 * sizeof(uint32_t));
    if (placer->rankings.count && (placer->rankings.count + 1) * size > RANKING_BYTES) {
        Ranking *oldest = placer->rankings.items[placer->next_ranking++ % placer->rankings.count];
        oldest->job->ranking = nullptr;
        return oldest;
    }
    Ranking *ranking = NEW(placer->arena, Ranking);
    ranking->matches = NEW_ARRAY(placer->arena, RankedMatch, placer->count);
    ranking->winners = NEW_ARRAY(placer->arena, uint32_t, 2 * placer->count);
    VEC_PUSH(placer->arena, &placer->rankings, ranking);
    return ranking;
}

static void rank_all_groups(Placer *placer, Ranking *ranking)
{
    placer->budget.remaining_steps -= STEPS_PER_CACHED_MATCH * (int64_t)placer->count;
    for (size_t group = 0; group < placer->count; group++) {
        ranking->matches[group] = find_best_match(placer, placer->states[group], ranking->job);
        ranking->winners[placer->count + group] = (uint32_t)group;
    }
    for (size_t node = placer->count; node-- > 1;)
        update_tournament_node(ranking, node);
    ranking->changes_seen = placer->changes.count;
}

/* Returns the index of the group with the best match for `job`, or -1. */
static int64_t find_best_group(Placer *placer, JobClass *job)
{
    if (!placer->count)
        return -1;
    Ranking *ranking = job->ranking;
    if (!ranking) {
        ranking = job->ranking = acquire_ranking(placer);
        ranking->job = job;
        rank_all_groups(placer, ranking);
    } else if (placer->changes.count - ranking->changes_seen >
               1 + placer->count / GROUPS_PER_CHANGE) {
        rank_all_groups(placer, ranking);
    }
    placer->budget.remaining_steps -=
        STEPS_PER_CHANGE * (int64_t)(placer->changes.count - ranking->changes_seen);
    while (ranking->changes_seen < placer->changes.count) {
        uint32_t group = placer->changes.items[ranking->changes_seen++];
        ranking->matches[group] = find_best_match(placer, placer->states[group], job);
        for (size_t node = (placer->count + group) / 2; node; node /= 2)
            update_tournament_node(ranking, node);
    }
    uint32_t best = ranking->winners[1];
    return ranking->matches[best].slot < 0 ? -1 : (int64_t)best;
}

/* Moves state->amounts to `claim` and computes claim->remaining. */
static void deduct_claim_amounts(Arena *arena, SlotGroupState *state, Claim *claim)
{
    size_t count = state->group.machine->layout->resources.count;
    const double *before = slot_get_remaining(claim->slot, claim->previous);
    double *remaining = NEW_ARRAY(arena, double, count);
    for (size_t i = 0; i < count; i++)
        remaining[i] = before[i] - state->amounts[i];
    claim->amounts = state->amounts;
    claim->remaining = remaining;
    state->amounts = nullptr;
}

static JobStart *start_job(Placer *placer, SlotGroupState *state)
{
    const SlotGroup *group = &state->group;
    size_t index = (size_t)state->best_match.slot, size = group->count * sizeof(Claim *);
    JobStart *start = NEW(placer->arena, JobStart);
    Claim *claim = &start->claim;
    *claim = match_create_claim(group, index, state->last_job, group->slots[index].amounts);
    claim->remaining = claim->amounts;
    if (claim->dynamic_id)
        deduct_claim_amounts(placer->arena, state, claim);
    claim_fill_shared_attributes(placer->arena, placer->scratch, group->machine, claim);
    const Claim **claims = arena_alloc_bytes(placer->arena, size);
    memcpy((void *)claims, (const void *)group->last_claims, size);
    claims[index] = claim;
    start->after.group = (SlotGroup){group->machine, group->slots, claims, group->count};
    return start;
}

static bool place_job(Placer *placer, const JobRun *run, BatchResult *result)
{
    for (int64_t group;
         !placer_is_over_budget(placer) && (group = find_best_group(placer, run->class)) >= 0;) {
        SlotGroupState *state = placer->states[group];
        VEC_PUSH(placer->arena, &placer->changes, (uint32_t)group);
        if (find_best_match(placer, state, run->class).slot < 0)
            continue; /* random() or the clock changed the match result */
        if (!state->start)
            state->start = start_job(placer, state);
        JobStart *start = state->start;
        if (start->run != run)
            start->running = compute_job_outcome(placer->arena, placer->scratch, &placer->budget,
                                                 &start->after.group, &start->claim, run);
        start->run = run;
        placer->states[group] = &start->after;
        VEC_PUSH(placer->arena, &result->placements,
                 {placer->hosts[group], &start->claim, start->running});
        return true;
    }
    return false;
}

void placer_place_batch(Placer *placer, const JobBatch *batch, BatchResult *result)
{
    bool is_explained = false;
    VEC_EACH (run, &batch->runs) {
        int64_t placed = 0;
        while (placed < run->count && place_job(placer, run, result))
            placed++;
        if (placed < run->count && !is_explained && !placer_is_over_budget(placer)) {
            placer_analyze_rejection(placer, run->class, result);
            is_explained = true;
        }
    }
}

SlotGroupStates placer_count_distinct_states(Placer *placer, Arena *arena)
{
    SlotGroupStates states = {};
    placer->budget.remaining_steps -= STEPS_PER_CACHED_MATCH * (int64_t)placer->count;
    for (size_t i = 0; i < placer->count; i++)
        placer->states[i]->group_count = 0;
    for (size_t i = 0; i < placer->count; i++)
        if (!placer->states[i]->group_count++)
            VEC_PUSH(arena, &states, placer->states[i]);
    return states;
}
