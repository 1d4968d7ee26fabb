#include "flat/variants.h"

#include "expand/external.h"
#include "load/drop_in.h"
#include "resolve/fold.h"
#include "resolve/resolve.h"

typedef struct {
    Config *config;
    Arena *arena;
    Symbol *symbol, *base_symbol;
    const Prefix *prefix;
    bool is_referenced_with_prefix; /* as in $(STARTD.START), which any daemon may expand */
} VariantQuery;

static const Assignment *find_last_emitted(const AssignmentTable *table, const Symbol *symbol)
{
    const Assignment *assignment = assignment_table_get_latest(table, symbol);
    while (assignment && !assignment_is_emitted(assignment))
        assignment = assignment->previous;
    return assignment;
}

/* Returns true if no prefixed assignment would shadow the knob for the daemon of `view`. */
static bool is_used_by_daemon(const VariantQuery *query, View *view)
{
    if (query->is_referenced_with_prefix ||
        (query->prefix && query->prefix == view->identity.local))
        return true;
    LookupResult winner = view_look_up_symbol(view, query->base_symbol);
    if (winner.symbol == query->symbol || winner.symbol == query->base_symbol)
        return true;
    /* A prefixed setting of the base tree may come later, build on the knob, or be removed. */
    return query->config->is_drop_in && winner.assignment &&
           !find_last_emitted(view->table, winner.symbol);
}

/* Returns the knob's last assignment in the sources for `view`, ignoring the daemon's own. */
static LookupResult look_up_emitted(const VariantQuery *query, View *view)
{
    const Assignment *emitted = find_last_emitted(view->table, query->symbol);
    if (emitted)
        return lookup_result_create(emitted);
    /* A prefixed assignment shadows the unprefixed knob, so it must repeat that knob's value. */
    if (query->prefix && !query->config->is_drop_in &&
        (query->prefix == view->identity.subsystem || query->prefix == view->identity.local))
        return view_look_up_symbol(view, query->base_symbol);
    if (query->config->is_drop_in)
        return (LookupResult){.symbol = query->symbol};
    SnapshotView snapshot;
    LookupResult entry = view_look_up_symbol(
        view_open_snapshot(&snapshot, view, view->table->inputs_end), query->symbol);
    view_close_snapshot(&snapshot);
    return entry;
}

/* Calls view_bind_entry(), preserving a self-reference to an external value. */
static const Value *bind_entry(const VariantQuery *query, const View *view, LookupResult entry)
{
    View keeping_view = *view;
    keeping_view.keeps_external = true;
    return view_bind_entry(&keeping_view, query->arena, entry);
}

static bool is_numeric(const Symbol *symbol)
{
    KnobType type = knob_get_type(symbol->knob);
    return type == KNOB_INT || type == KNOB_LONG || type == KNOB_DOUBLE || fold_is_needed(symbol);
}

/* Returns true if the knob is a number and can be written as `resolved`, which has its external
 * values copied in. `bound` is the result of bind_entry(). */
static bool can_resolve_number(const VariantQuery *query, const View *view, const Value *bound,
                               const Value *resolved)
{
    bool is_cumulative = bound->flags & VALUE_HAS_UNRESOLVED_SELF && view->table->repeats_inputs;
    return is_numeric(query->symbol) && bound->assignment && !is_cumulative && resolved->text.len &&
           value_resolves_external(resolved);
}

static bool is_emitted_verbatim(const VariantQuery *query, const Value *bound)
{
    const Symbol *symbol = query->symbol;
    return (symbol->knob && resolve_is_per_job(symbol, bound->raw)) ||
           (resolve_is_reached_by_jobs(query->config, symbol) && !fold_is_needed(symbol));
}

/* Returns one view for each combination of `prefix_mask` among the daemons that may use the
 * knob. */
static Views list_consumer_views(const VariantQuery *query, PrefixMask prefix_mask)
{
    return query->prefix && !query->is_referenced_with_prefix
               ? config_list_views_with_prefix(query->config, query->arena, prefix_mask,
                                               query->prefix)
               : config_list_views(query->config, query->arena, prefix_mask);
}

/* Returns true if the preserved references would expand incorrectly for some daemon, and then adds
 * the relevant prefixes to `*prefix_mask`. */
static bool is_daemon_view_needed(const VariantQuery *query, const Value *bound, const Value *flat,
                                  PrefixMask *prefix_mask)
{
    if (!(flat->flags & VALUE_IS_DEFERRED))
        return false;
    bool is_needed = flat->flags & VALUE_NEEDS_DAEMON_VIEW || fold_is_needed(query->symbol);
    PrefixMask reached = 0;
    PrefixMask previous_mask;
    do {
        previous_mask = reached;
        Views views = list_consumer_views(query, previous_mask);
        VEC_EACH (view, &views) {
            const Value *value = view_expand_value(*view, query->arena, bound);
            reached |= value->prefix_dependencies;
            is_needed |=
                (value->flags & (VALUE_NEEDS_RESCAN | VALUE_USES_MEMORY) & ~flat->flags) != 0;
        }
    } while (reached != previous_mask);
    *prefix_mask |= is_needed ? reached : 0;
    return is_needed && reached;
}

static const Value *flatten_value(const VariantQuery *query, View *view, LookupResult entry,
                                  PrefixMask *prefix_mask, bool *is_verbatim)
{
    /* Most knobs are equal for all daemons, and were expanded when they were checked. */
    const Value *cached = *prefix_mask || query->config->is_drop_in ||
                                  resolve_is_always_per_job(query->config, query->symbol)
                              ? nullptr
                              : view_get_value(view, query->symbol);
    if (cached && cached->assignment == entry.assignment && !cached->prefix_dependencies &&
        !(cached->flags & (VALUE_IS_DEFERRED | VALUE_FAILED | VALUE_IS_EXTERNAL))) {
        *is_verbatim = is_emitted_verbatim(query, cached);
        return cached;
    }
    const Value *bound = bind_entry(query, view, entry);
    *prefix_mask |= bound->prefix_dependencies;
    if ((*is_verbatim = is_emitted_verbatim(query, bound)))
        return bound;
    const Value *flat = view_expand_value(view_get_flat(view, VIEW_FLAT), query->arena, bound);
    if (flat->flags & VALUE_IS_EXTERNAL && !(flat->flags & VALUE_FAILED)) {
        const Value *resolved =
            view_expand_value(view, query->arena, view_bind_entry(view, query->arena, entry));
        if (can_resolve_number(query, view, bound, resolved))
            return resolved;
        /* An external value may form a reference with adjacent text, so preserve that text. */
        if (resolved->flags & VALUE_NEEDS_RESCAN)
            return bound;
    }
    return is_daemon_view_needed(query, bound, flat, prefix_mask)
               ? view_expand_value(view_get_flat(view, VIEW_FLAT_FOR_DAEMON), query->arena, bound)
               : flat;
}

static bool is_deferred_to_daemon(Config *config, const AssignmentTable *table,
                                  const Symbol *auto_use)
{
    for (size_t i = table->before_auto_use.origins; i < table->origins.count; i++) {
        const Origin *origin = table->origins.items[i];
        if (origin->kind == ORIGIN_AUTO_USE && str_equal(origin->label, auto_use->name))
            return !origin->is_emitted;
    }
    if (config->is_drop_in)
        return !auto_use_is_addition(config, auto_use->name);
    const Assignment *trigger = assignment_table_get_latest(table, auto_use);
    return !trigger || !assignment_is_emitted(trigger);
}

/* The file must not make the daemon read the sources, or apply a template, once more. */
static Str get_output_text(const VariantQuery *query, const View *view, Str text)
{
    Str name = query->base_symbol->name;
    if (!query->base_symbol->knob)
        return text;
    if (str_has_prefix_nocase(name, STR("AUTO_USE_")))
        return is_deferred_to_daemon(query->config, view->table, query->base_symbol) ? text
                                                                                     : STR("false");
    return is_local_sources_knob(name) && !query->config->is_drop_in ? STR("") : text;
}

bool is_local_sources_knob(Str name)
{
    return str_equal_nocase(name, STR("LOCAL_CONFIG_DIR")) ||
           str_equal_nocase(name, STR("LOCAL_CONFIG_FILE"));
}

static Variants collect_variants(const VariantQuery *query, PrefixMask *prefix_mask,
                                 Findings *findings)
{
    Views views = list_consumer_views(query, *prefix_mask);
    Variants variants = {.items = arena_alloc_bytes(query->arena, views.count * sizeof(Variant))};
    bool is_set = false;
    VEC_EACH (view, &views) {
        if (views.count > 1 && !is_used_by_daemon(query, *view))
            continue;
        LookupResult entry = look_up_emitted(query, *view);
        bool is_verbatim;
        const Value *value = flatten_value(query, *view, entry, prefix_mask, &is_verbatim);
        if (value->flags & VALUE_FAILED)
            value_report_failure(value, findings);
        bool is_assigned = entry.symbol == query->symbol && entry.assignment &&
                           assignment_is_emitted(entry.assignment);
        is_set |= is_assigned;
        variants.items[variants.count++] = (Variant){
            (*view)->identity, value,
            get_output_text(query, *view, is_verbatim ? value->raw : value->text), is_verbatim,
            .is_unassigned = !is_assigned && value->flags & VALUE_HAS_UNRESOLVED_SELF};
    }
    variants.count = is_set ? variants.count : 0;
    return variants;
}

Variants variants_compute(Config *config, Arena *arena, Symbol *symbol, Findings *findings)
{
    const Prefix *prefix = config_get_symbol_prefix(config, symbol);
    VariantQuery query = {config, arena,
                          symbol, config_get_base_symbol(config, symbol),
                          prefix, prefix && resolve_is_referenced(config, symbol)};
    PrefixMask prefix_mask = prefix ? prefix->bit : 0;
    if (symbol->flags & SYMBOL_HISTORY_DIFFERS)
        prefix_mask |= config->control_prefixes;
    for (;;) {
        PrefixMask previous_mask = prefix_mask;
        Variants variants = collect_variants(&query, &prefix_mask, findings);
        if (prefix_mask == previous_mask)
            return variants;
    }
}
