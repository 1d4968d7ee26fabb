#include "expand/external.h"

/* Returns true if `entry` is a varying default, or comes from a template that a default enables. */
static bool is_release_dependent(LookupResult entry)
{
    if (!entry.assignment)
        return entry.symbol->flags & SYMBOL_DEFAULT_VARIES;
    const Origin *top = entry.assignment->origin->root;
    return top->kind == ORIGIN_AUTO_USE && !top->statement;
}

/* Returns true if no configuration can be read without the knob `name`. Reading takes its default
 * from the nearest table. */
static bool selects_sources(Str name)
{
    return str_has_prefix_nocase(name, STR("AUTO_USE_")) ||
           str_has_prefix_nocase(name, STR("LOCAL_CONFIG_")) ||
           str_equal_nocase(name, STR("REQUIRE_LOCAL_CONFIG_FILE"));
}

bool entry_is_external(const Config *config, LookupResult entry)
{
    const Assignment *assignment = entry.assignment;
    if (assignment && (!assignment->statement || assignment_is_emitted(assignment)))
        return false;
    if (config->is_drop_in)
        return entry.symbol->name.len > 0;
    return is_release_dependent(entry) &&
           (!assignment || !release_has_exact_table(&config->options.release));
}

/* HTCondor assigns some facts again after the last file. Returns true if the base tree influences
 * the fact of `assignment`, or a file that follows the drop-in sees another value for it. */
static bool is_fact_changed_by_base(const View *view, const Assignment *assignment)
{
    const Assignment *at_load_time = assignment_find_before(assignment, view->table->inputs_end);
    if (!at_load_time || at_load_time == assignment)
        return !at_load_time;
    Arena *arena = view->config->temporary_arena;
    ArenaMark mark = arena_get_mark(arena);
    View daemon_view = view_create(view->config, view->table, view->identity);
    const Value *first = view_bind_entry(&daemon_view, arena, lookup_result_create(at_load_time));
    const Value *last = view_bind_entry(&daemon_view, arena, lookup_result_create(assignment));
    bool is_changed = !str_equal(first->raw, last->raw) || last->flags & VALUE_IS_EXTERNAL;
    arena_rewind(arena, mark);
    return is_changed;
}

bool expansion_defers_entry(Expansion *expansion, LookupResult entry)
{
    const Config *config = expansion->config;
    const View *view = expansion->view;
    const Assignment *assignment = entry.assignment;
    Value *value = &expansion->value;
    if (assignment && !assignment->statement) {
        if (!config->is_drop_in || !view->keeps_external)
            return false;
        value->flags |= VALUE_FROM_FACTS;
        return is_fact_changed_by_base(view, assignment);
    }
    if (!entry_is_external(config, entry))
        return false;
    value->flags |= VALUE_IS_EXTERNAL;
    if (assignment && config->is_drop_in && assignment->index >= view->table->inputs_end)
        value->flags |= VALUE_IS_DEFERRED;
    if (!is_release_dependent(entry) || release_has_exact_table(&config->options.release) ||
        (view->is_loading && selects_sources(entry.symbol->name)))
        return view->keeps_external;
    expansion_mark_unknown(expansion, entry.symbol->name);
    value->flags |= VALUE_MAY_BE_EMPTY;
    return view->keeps_external || !assignment;
}

static void mark_prefixed_reference(void *context, NameUse mention)
{
    Symbol *symbol = config_find_symbol(context, mention.name);
    if (symbol && symbol->flags & SYMBOL_HAS_PREFIX)
        config_record_reference(context, symbol);
}

static void mark_overridable_name(Config *config, const AssignmentTable *reading,
                                  const SkippedStatement *skipped)
{
    Str name = skipped->statement->name;
    Str prefix;
    bool has_prefix = name_split_prefix(name, &prefix, &name);
    Symbol *symbol = config_find_symbol(config, name);
    if (symbol && symbol->flags & SYMBOL_IS_EMITTED &&
        (has_prefix || skipped->branch->assignment_index >= reading->inputs_end))
        symbol->flags |= SYMBOL_IS_DEFERRED;
}

void config_mark_shared_names(Config *config)
{
    VEC_EACH (reading, &config->tables) {
        VEC_EACH (assignment, &(*reading)->assignments)
            if ((*assignment)->statement)
                reference_visit_name_uses((*assignment)->statement->value, mark_prefixed_reference,
                                          config);
        VEC_EACH (skipped, &(*reading)->skipped) {
            if (skipped->branch->root->is_emitted)
                continue;
            reference_visit_name_uses(skipped->statement->value, mark_prefixed_reference, config);
            if (skipped->statement->kind == STATEMENT_ASSIGN)
                mark_overridable_name(config, *reading, skipped);
        }
    }
}
