/* The knobs, conditions and includes that refer to a knob. */
#include "explain/explain.h"

typedef struct {
    Explanation *explanation;
    Str alias; /* MEMORY, where that means DETECTED_MEMORY */
    bool is_named, may_be_computed;
} ReferrerSearch;

static void visit_name_use(void *context, NameUse name_use)
{
    ReferrerSearch *search = context;
    Str name = search->explanation->symbol->name;
    if (name_use.is_prefix)
        search->may_be_computed |= str_has_prefix_nocase(name, name_use.name);
    else if (name_use.kind != REFERENCE_ENV)
        search->is_named |= str_equal_nocase(name, name_use.name) ||
                            (search->alias.len && str_equal_nocase(search->alias, name_use.name));
}

/* Only a name that is computed from other macros needs an expansion. */
static bool has_reference_to_knob(ReferrerSearch *search, Arena *scratch,
                                  const Assignment *assignment)
{
    View *view = search->explanation->view;
    const Value *value = view_bind_entry(view, scratch, lookup_result_create(assignment));
    search->is_named = search->may_be_computed = false;
    reference_visit_name_uses(value->raw, visit_name_use, search);
    if (search->is_named || !search->may_be_computed)
        return search->is_named;
    value = view_expand_value(view, scratch, value);
    for (size_t i = 0; i < value->substitution_count; i++)
        if (value->substitutions[i].symbol == search->explanation->symbol)
            return true;
    return false;
}

static void add_referrer(Explanation *explanation, Str name, Span span)
{
    FileLine location = file_line_resolve_span(&explanation->locator, explanation->arena, span);
    VEC_PUSH(explanation->arena, &explanation->referrers, (Referrer){name, location});
}

static void add_knobs(ReferrerSearch *search)
{
    Explanation *explanation = search->explanation;
    const AssignmentTable *table = explanation->view->table;
    Arena *scratch = arena_create_child(explanation->arena);
    VEC_EACH (item, &table->assignments) {
        const Assignment *assignment = *item;
        if (!assignment->statement || !str_has_char(assignment->statement->value, '$') ||
            assignment != assignment_table_get_latest(table, assignment->symbol) ||
            assignment->symbol == explanation->symbol)
            continue;
        if (has_reference_to_knob(search, scratch, assignment))
            add_referrer(explanation, assignment->symbol->name, assignment->statement->span);
        arena_rewind(scratch, (ArenaMark){});
    }
}

static void add_statements(ReferrerSearch *search)
{
    Explanation *explanation = search->explanation;
    Map seen = {.arena = explanation->arena, .is_case_sensitive = true};
    VEC_EACH (item, &explanation->view->table->origins) {
        const Origin *origin = *item;
        if (origin->kind < ORIGIN_INCLUDE || !origin->statement ||
            map_get_by_pointer(&seen, origin->statement))
            continue;
        search->is_named = false;
        statement_visit_name_uses(origin->statement, visit_name_use, search);
        if (!search->is_named)
            continue;
        map_put_by_pointer(&seen, origin->statement, search);
        add_referrer(explanation, format_statement(explanation->arena, origin->statement),
                     origin->statement->span);
    }
}

static void add_defaults(Explanation *explanation)
{
    Config *config = explanation->view->config;
    const Symbol *symbol = explanation->symbol;
    BuiltinDefault builtin;
    if (!release_find_builtin(&config->options.release, symbol->name, symbol->hash, &builtin))
        return;
    for (Str name; str_next_item(&builtin.referrers, &name);)
        if (!assignment_table_get_latest(explanation->view->table,
                                         config_intern_symbol(config, name)))
            add_referrer(explanation, name, (Span){});
}

void explain_referrers(Explanation *explanation)
{
    Config *config = explanation->view->config;
    ReferrerSearch search = {.explanation = explanation};
    if (explanation->symbol == config->detected_memory_symbol && !config->native &&
        !view_get_value(explanation->view, config->memory_symbol)->raw.len)
        search.alias = config->memory_symbol->name;
    add_knobs(&search);
    add_statements(&search);
    add_defaults(explanation);
}
