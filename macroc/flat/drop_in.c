#include "flat/drop_in.h"

#include "expand/view.h"
#include "load/drop_in.h"

static Span get_first_line(const ConfigFile *file)
{
    Str text = file->source.text;
    return source_get_slice_span(&file->source, str_slice(text, 0, str_find_char(text, '\n')));
}

static void check_not_an_input(const AssignmentTable *table, const ConfigFile *file,
                               Findings *findings)
{
    VEC_EACH (origin, &table->origins) {
        const ConfigFile *input = (*origin)->kind == ORIGIN_INPUT ? (*origin)->file : nullptr;
        if (!input || !input->source.inode || input->source.inode != file->source.inode ||
            input->source.device != file->source.device)
            continue;
        finding_add_help(
            findings_add(findings, SEVERITY_ERROR, "not-flat", get_first_line(input),
                         "the base tree also reads this input, so the drop-in would apply "
                         "it twice"),
            "move the sources to a directory that HTCondor does not read");
        return;
    }
}

/* Returns true if `assignment`, the last of the inputs for its knob, appends at least one item to
 * an earlier value, and `other_text` has all of those items. */
static bool is_append_repeated(Config *config, Arena *arena, const Assignment *assignment,
                               Str other_text)
{
    View *view = view_get_flat(config->default_view, VIEW_FLAT);
    const Value *value = view_expand_value(
        view, arena, view_bind_entry(view, arena, lookup_result_create(assignment)));
    Map other_items = {.arena = arena, .is_case_sensitive = true};
    other_text = reference_replace_all(arena, other_text, STR(" "));
    for (Str item; str_next_item(&other_text, &item);)
        map_add(&other_items, item);
    Str appended = reference_replace_all(arena, value->text, STR(" "));
    size_t item_count = 0;
    for (Str item; str_next_item(&appended, &item); item_count++)
        if (!map_get(&other_items, item))
            return false;
    return item_count && value->flags & VALUE_HAS_UNRESOLVED_SELF;
}

/* Returns the last assignment of the inputs to `name`, or NULL. */
static const Assignment *find_input_assignment(const Config *config, const AssignmentTable *table,
                                               Str name)
{
    const Symbol *symbol = config_find_symbol(config, name);
    const Assignment *assignment =
        symbol
            ? assignment_find_before(assignment_table_get_latest(table, symbol), table->inputs_end)
            : nullptr;
    return assignment && assignment->index >= table->inputs_start ? assignment : nullptr;
}

/* `other` is a drop-in in the base tree. It is an earlier compile of these sources if its header
 * names them and it sets one of their knobs. Failing that, it is one if it repeats an append, and
 * either its header names no sources or it sets no other knob. */
static void check_not_a_duplicate(Config *config, Arena *arena, const AssignmentTable *table,
                                  const ConfigFile *other, Findings *findings)
{
    Str sources = drop_in_find_sources(other->source.text);
    bool has_same_sources = str_equal(
        sources,
        drop_in_format_sources(arena, source_manager_get_options(config->options.source_manager)));
    const Assignment *duplicate = nullptr;
    bool sets_other_knob = false;
    for (size_t i = 0; i < other->statements.count; i++) {
        const Statement *statement = &other->statements.items[i];
        if (statement->kind != STATEMENT_ASSIGN ||
            str_find(statement->name, STR("MACROC_")) != STR_NONE)
            continue;
        const Assignment *own = find_input_assignment(config, table, statement->name);
        sets_other_knob |= !own;
        if (own && !duplicate &&
            (has_same_sources || is_append_repeated(config, arena, own, statement->value)))
            duplicate = own;
    }
    if (!duplicate || (!has_same_sources && sources.len && sets_other_knob))
        return;
    Finding *finding =
        findings_add(findings, SEVERITY_ERROR, "not-flat", get_first_line(other),
                     "this drop-in is an earlier compile of the same sources, which would be "
                     "applied twice");
    finding_add_note(finding, span_get_outside_templates(duplicate->statement->span),
                     "both set %.*s", STR_ARG(duplicate->symbol->name));
    finding_add_help(finding,
                     "remove it, or rename it to the output; if it has other sources, give "
                     "the two source directories different names");
}

/* Returns a statement that the base tree runs after the inputs, and whose effect may depend on
 * whether the assignments from `template` on come before it. Returns NULL if there is none. */
static const Statement *find_order_dependency(Config *config, const AssignmentTable *table,
                                              const Origin *template)
{
    for (size_t i = template->assignment_index; i < table->assignments.count; i++) {
        const Assignment *own = table->assignments.items[i];
        for (size_t j = table->inputs_end; own->origin->root == template && j < i; j++) {
            const Assignment *base = table->assignments.items[j];
            if (base->statement && !assignment_is_emitted(base) &&
                config_get_base_symbol(config, base->symbol) ==
                    config_get_base_symbol(config, own->symbol))
                return base->statement;
        }
    }
    for (size_t i = 0; i < table->before_auto_use.origins; i++) {
        const Origin *origin = table->origins.items[i];
        if (origin->parent && !origin->root->is_emitted &&
            origin->assignment_index >= table->inputs_end &&
            origin->statement->span.source->kind != SOURCE_TEMPLATE &&
            (str_has_char(origin->statement->value, '$') ||
             str_find_nocase(origin->statement->value, STR("defined")) != STR_NONE))
            return origin->statement;
    }
    return nullptr;
}

static void check_template_order(Config *config, const AssignmentTable *table,
                                 const Origin *template, Findings *findings)
{
    const Statement *dependency = find_order_dependency(config, table, template);
    if (!dependency)
        return;
    Finding *finding = findings_add(
        findings, SEVERITY_ERROR, "not-flat", template->statement->span,
        "%.*s applies its template after the whole base tree, which a drop-in cannot do",
        STR_ARG(template->label));
    finding_add_note(finding, dependency->span, "this comes after the drop-in");
    finding_add_help(finding, "apply the template with `use`");
}

void flat_check_drop_in(Config *config, Arena *arena, Findings *findings)
{
    VEC_EACH (each, &config->tables) {
        const AssignmentTable *table = *each;
        VEC_EACH (item, &table->origins) {
            const Origin *origin = *item;
            if (origin->kind == ORIGIN_AUTO_USE && origin->is_emitted && origin->statement)
                check_template_order(config, table, origin, findings);
            if (!origin->file || origin->root->is_emitted || origin->root->kind == ORIGIN_INPUT)
                continue;
            check_not_an_input(table, origin->file, findings);
            if (str_has_prefix(origin->file->source.text, STR(DROP_IN_SIGNATURE)))
                check_not_a_duplicate(config, arena, table, origin->file, findings);
        }
    }
}
