#include "load/template_branches.h"

#include "source/template_lowering.h"

bool interpreter_enter_template(Interpreter *interpreter, const ConfigFile *file)
{
    Config *config = interpreter->config;
    const LoweredTemplate *template = file->template;
    config->has_template = true;
    if (!config->options.allow_unknown_values) {
        Span span = {&template->map.original, 0, 0};
        VEC_EACH (segment, &template->map.segments)
            if (!span.end && segment->kind != SEGMENT_VERBATIM && segment->end > segment->start)
                span = (Span){span.source, segment->start, segment->end};
        finding_add_help(
            interpreter_report_error(interpreter, "unrendered-template", span,
                                     "this file is an unrendered %s template, which only `macroc "
                                     "lint` can read",
                                     template_get_language_name(template->language)),
            "render it, and name the result as the input");
        interpreter->table->is_incomplete = true;
        return false;
    }
    for (size_t i = 0; i < template->map.holes.count; i++)
        config_intern_symbol(config, template->map.holes.entries[i].key)->flags |= SYMBOL_IS_HOLE;
    interpreter->table->is_incomplete |=
        template->has_unknown_statements || template->has_unknown_delimiters;
    interpreter->template_branch_count += (uint32_t)template->branches.count;
    if (interpreter->template_branch_count > config->template_branch_count)
        config->template_branch_count = interpreter->template_branch_count;
    return true;
}

/* Returns whether `assumption` selects a number from `start` up to `end`. */
static bool selects_branch(const BranchAssumption *assumption, uint32_t start, uint32_t end)
{
    uint32_t stride = assumption->stride;
    return stride && (assumption->offset + stride - start % stride) % stride < end - start;
}

static int compare_branch_offset(const void *offset, const void *branch)
{
    uint32_t a = *(const uint32_t *)offset;
    uint32_t b = ((const TemplateBranch *)branch)->offset;
    return (a > b) - (a < b);
}

BranchState template_decide_branch(const Config *config, const ConfigFile *file,
                                   const Statement *statement, uint32_t first_number)
{
    const BranchAssumption *assumption = config->options.assumption;
    auto branches = &file->template->branches;
    const TemplateBranch *branch = bsearch(&statement->span.start, branches->items, branches->count,
                                           sizeof *branch, compare_branch_offset);
    if (!assumption || !branch)
        return BRANCH_UNDECIDED;
    uint32_t number = first_number + (uint32_t)(branch - branches->items);
    uint32_t end = first_number + branch->end;
    if (selects_branch(assumption, number, end))
        return BRANCH_TAKEN;
    return selects_branch(assumption, end, first_number + branch->group_end) ? BRANCH_FALSE
                                                                             : BRANCH_UNDECIDED;
}

bool template_omit_assignment(Interpreter *interpreter, const Symbol *symbol,
                              const Statement *statement, const Origin *origin)
{
    BranchAssumption *assumption = interpreter->config->options.assumption;
    const Assignment *latest = assignment_table_get_latest(interpreter->table, symbol);
    if (!origin->is_uncertain || !statement->span.source->map || !latest || !latest->statement ||
        latest->origin->is_uncertain)
        return false;
    /* Omitting an append would make a list seem to lack an item. */
    if (knob_get_type(symbol->knob) != KNOB_EXPR &&
        (statement->flags & STATEMENT_HAS_PLUS ||
         str_find_nocase(statement->value, symbol->name) != STR_NONE))
        return false;
    if (!assumption->stride)
        branch_assumption_add_statement(assumption, latest->statement);
    return branch_assumption_has_statement(assumption, latest->statement);
}

Str template_replace_name_holes(Arena *arena, Str name)
{
    Buf word = {.arena = arena};
    for (size_t start; (start = str_find(name, STR("$(" HOLE_PREFIX))) != STR_NONE;) {
        buf_add(&word, str_slice(name, 0, start));
        buf_add(&word, str_slice(name, start + 2, start + 2 + HOLE_NAME_LENGTH));
        name = str_skip(name, start + HOLE_NAME_LENGTH + strlen("$()"));
    }
    buf_add(&word, name);
    return buf_finish(&word);
}
