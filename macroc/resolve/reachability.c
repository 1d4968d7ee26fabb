/* Transitive closure of the references between names, computed with a worklist. */
#include "resolve/reachability.h"

#include "expand/number.h"
#include "resolve/per_job.h"

typedef struct Reachability {
    SymbolSet symbols;
    bool has_differing_symbol;
} Reachability;

typedef struct {
    Config *config;
    Reachability *result;
    VEC(Symbol *) worklist;
    Map name_prefixes; /* of computed names that have been followed */
} ReachabilityState;

static void mark_reachable(ReachabilityState *state, Symbol *symbol)
{
    if (symbol_set_add(&state->result->symbols, symbol))
        VEC_PUSH(state->config->arena, &state->worklist, symbol);
    state->result->has_differing_symbol |=
        symbol->flags & SYMBOL_VALUE_DIFFERS && symbol->flags & SYMBOL_IS_EMITTED;
}

static void follow_name_use(void *context, NameUse use)
{
    ReachabilityState *state = context;
    Config *config = state->config;
    if (!use.is_prefix) {
        mark_reachable(state, config_intern_symbol_copy(config, use.name));
    } else if (map_add(&state->name_prefixes, arena_copy(config->arena, use.name))) {
        charge_budget(&config->remaining_budget,
                      (int64_t)config_count_symbols(config) * COST_PER_STEP);
        for (size_t id = 0; id < config_count_symbols(config) && config->remaining_budget >= 0;
             id++) {
            Symbol *symbol = config_get_symbol(config, id);
            if (symbol->flags & SYMBOL_IS_SET && str_has_prefix_nocase(symbol->name, use.name))
                mark_reachable(state, symbol);
        }
    }
}

static void follow_defined_tests(ReachabilityState *state, Str raw)
{
    for (Str line; str_split_first(&raw, '\n', &line);) {
        if (!str_has_prefix_nocase(line, STR("if")) && !str_has_prefix_nocase(line, STR("elif")))
            continue;
        for (Str word; str_next_token(&line, " \t!", &word);)
            if (str_equal_nocase(word, STR("defined")) && str_next_item(&line, &word) &&
                is_knob_name(word))
                follow_name_use(state, (NameUse){.name = word});
    }
}

static void follow_raw_references(ReachabilityState *state, Symbol *symbol, bool only_per_job)
{
    Config *config = state->config;
    ArenaMark mark = arena_get_mark(config->temporary_arena);
    const Prefix *prefix = config_get_symbol_prefix(config, symbol);
    Views views = config_list_views(config, config->temporary_arena,
                                    symbol->prefix_dependencies | (prefix ? prefix->bit : 0));
    VEC_EACH (view, &views) {
        Str raw =
            view_bind_entry(*view, config->temporary_arena, view_look_up_symbol(*view, symbol))
                ->raw;
        if (only_per_job && !resolve_is_per_job(symbol, raw))
            continue;
        reference_visit_name_uses(raw, follow_name_use, state);
        follow_defined_tests(state, raw);
    }
    arena_rewind(config->temporary_arena, mark);
}

static void follow_job_references(ReachabilityState *state)
{
    Config *config = state->config;
    for (size_t id = 0; id < config_count_symbols(config); id++) {
        Symbol *symbol = config_get_symbol(config, id);
        if (symbol->flags & SYMBOL_IS_SET && resolve_has_per_job_name(symbol))
            follow_raw_references(state, symbol, true);
    }
    while (state->worklist.count)
        follow_raw_references(state, state->worklist.items[--state->worklist.count], false);
}

/* The substitutions of a value are exact, but they may vary by host, stop at a failure, and omit
 * all but the first argument of a function. In those cases the raw text is scanned. */
static void follow_value_references(ReachabilityState *state, const Value *value)
{
    bool needs_scan = value->flags & (VALUE_FROM_FACTS | VALUE_UNKNOWN | VALUE_FAILED);
    for (size_t i = 0; !(value->flags & VALUE_FROM_FACTS) && i < value->substitution_count; i++) {
        const Substitution *substitution = &value->substitutions[i];
        if (substitution->symbol)
            mark_reachable(state, substitution->symbol);
        needs_scan |= substitution->kind != REFERENCE_MACRO;
    }
    /* The raw text of a fact is data, and differs between hosts. */
    if (needs_scan && (!value->assignment || value->assignment->statement))
        reference_visit_name_uses(value->raw, follow_name_use, state);
}

static void follow_final_values(ReachabilityState *state, Symbol *symbol, const Prefix *prefix)
{
    Config *config = state->config;
    if (config->remaining_budget < 0 || resolve_is_always_per_job(config, symbol))
        return;
    ArenaMark mark = arena_get_mark(config->temporary_arena);
    Views views = prefix ? config_list_symbol_views_with_prefix(config, config->temporary_arena,
                                                                symbol, prefix)
                         : config_list_symbol_views(config, config->temporary_arena, symbol);
    VEC_EACH (view, &views)
        follow_value_references(state, view_get_value(*view, symbol));
    arena_rewind(config->temporary_arena, mark);
}

static void follow_knob_references(ReachabilityState *state)
{
    Config *config = state->config;
    for (size_t id = 0; id < config_count_symbols(config); id++) {
        Symbol *symbol = config_get_symbol(config, id);
        if (symbol->flags & SYMBOL_IS_SET)
            follow_final_values(state, config_get_base_symbol(config, symbol),
                                config_get_symbol_prefix(config, symbol));
    }
    while (state->worklist.count) {
        Symbol *symbol = state->worklist.items[--state->worklist.count];
        if ((symbol->flags & (SYMBOL_IS_SET | SYMBOL_HAS_PREFIX)) != SYMBOL_IS_SET)
            follow_final_values(state, symbol, nullptr);
    }
}

static Reachability *compute_reachability(Config *config,
                                          void (*follow_references)(ReachabilityState *state))
{
    ReachabilityState state = {config, NEW(config->arena, Reachability),
                               .name_prefixes = {.arena = config->arena}};
    state.result->symbols.arena = config->arena;
    DependencyScope scope;
    dependency_scope_begin(&scope, config);
    scope.references = nullptr;
    follow_references(&state);
    dependency_scope_end_isolated(&scope);
    return state.result;
}

static const Reachability *get_job_reachability(Config *config)
{
    if (!config->job_reachability)
        config->job_reachability = compute_reachability(config, follow_job_references);
    return config->job_reachability;
}

bool resolve_is_named_by_jobs(Config *config, const Symbol *symbol)
{
    return symbol_set_contains(&get_job_reachability(config)->symbols, symbol);
}

bool resolve_is_reached_by_jobs(Config *config, const Symbol *symbol)
{
    const SymbolSet *symbols = &get_job_reachability(config)->symbols;
    return symbol_set_contains(symbols, symbol) ||
           (symbol->flags & SYMBOL_HAS_PREFIX &&
            symbol_set_contains(symbols, config_strip_prefix(config, symbol)));
}

bool resolve_can_jobs_reach_differences(Config *config)
{
    return get_job_reachability(config)->has_differing_symbol;
}

bool resolve_is_referenced(Config *config, const Symbol *symbol)
{
    if (symbol_set_contains(&config->load_references, symbol) ||
        resolve_is_named_by_jobs(config, symbol))
        return true;
    if (!config->knob_reachability)
        config->knob_reachability = compute_reachability(config, follow_knob_references);
    return symbol_set_contains(&config->knob_reachability->symbols, symbol);
}
