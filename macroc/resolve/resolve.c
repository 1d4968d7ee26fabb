#include "resolve/resolve.h"

#include "resolve/fold.h"

Str resolve_text(Config *config, Arena *arena, const Symbol *symbol, const Value *value)
{
    FoldResult folded = fold_value(config, arena, symbol, value, (Str){});
    return folded.changed ? folded.text : value_get_text(config, value);
}

TypedValue resolve_typed_value(Config *config, Arena *arena, const Value *value, AdType type)
{
    TypedValue typed = {
        .status = TYPED_UNKNOWN, .source = value, .text = value_get_text(config, value)};
    if (value->flags & (VALUE_UNKNOWN | VALUE_FAILED) || config->remaining_budget < 0)
        return typed;
    if (!typed.text.len) {
        typed.status = TYPED_UNSET;
        return typed;
    }
    if (fold_is_needed(value->symbol))
        typed.text = resolve_text(config, arena, value->symbol, value);
    typed.number = number_read(arena, &config->options.release, typed.text, type);
    charge_budget(&config->remaining_budget, typed.number.cost);
    if (!typed.number.is_impure)
        typed.status = number_is_valid(&typed.number) ? TYPED_VALID : TYPED_INVALID;
    return typed;
}

static void check_value(Config *config, const Value *value, Findings *findings)
{
    if (!(value->flags & VALUE_FAILED) || resolve_is_per_job(value->symbol, value->raw))
        return;
    /* A call in a transform's helper may name a variable that only the transform sets. */
    bool needs_job_context = strcmp(value->detail->failure->rule, "bad-function") == 0 &&
                             !value->symbol->knob &&
                             resolve_is_reached_by_jobs(config, value->symbol);
    if (!needs_job_context)
        value_report_failure(value, findings);
}

void resolve_check_expansion(Config *config, Arena *arena, Symbol *symbol, Findings *findings)
{
    Symbol *base_symbol = config_get_base_symbol(config, symbol);
    if (resolve_is_always_per_job(config, base_symbol))
        return;
    const Value *value = view_get_value(config->default_view, base_symbol);
    if (!value->prefix_dependencies) {
        check_value(config, value, findings);
        return;
    }
    Views views = config_list_symbol_views_with_prefix(config, arena, base_symbol,
                                                       config_get_symbol_prefix(config, symbol));
    VEC_EACH (view, &views)
        check_value(config, view_get_value(*view, base_symbol), findings);
}
