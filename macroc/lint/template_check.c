#include "lint/template_check.h"

#include "diag/source_map.h"
#include "lint/sources.h"

/* With more branches, each load assumes several, so that the time stays linear. */
constexpr uint32_t MAX_LOADS = 128;
constexpr uint32_t MIN_LOADS = 4;
constexpr size_t MAX_STATEMENTS_OF_ALL_LOADS = 100000;

static bool is_checked_span(const Lint *lint, Span span)
{
    const Statement *statement = lint_find_statement(lint, span);
    return statement &&
           branch_assumption_has_statement(lint->config->options.assumption, statement);
}

/* A finding elsewhere may result from a combination of branches that is never rendered. */
static bool concerns_assumed_branch(const Lint *lint, const Finding *finding)
{
    /* An `error` in a branch rejects that branch on purpose. */
    if (is_word_in_list(str_from_c(finding->rule), "error-statement warning-statement"))
        return false;
    bool is_relevant = is_checked_span(lint, finding->span);
    VEC_EACH (note, &finding->notes)
        is_relevant |= finding->severity == SEVERITY_ERROR && is_checked_span(lint, note->span);
    return is_relevant;
}

/* Returns whether `span` is in a source that outlives the load, unlike the text of a `use`. */
static bool is_persistent_span(Span span)
{
    return !span.source || span.source->kind != SOURCE_TEMPLATE;
}

static void add_persistent_copy(Findings *findings, const Finding *finding)
{
    Finding *copy = findings_add_copy(findings, finding);
    VEC_EACH (note, &copy->notes)
        note->span = span_get_outside_templates(note->span);
    for (size_t i = 0; i < copy->edits.count; i++)
        if (!is_persistent_span(copy->edits.items[i].span))
            copy->edits.count = 0;
    /* The fix might be wrong for another branch. */
    copy->edits_are_safe = false;
}

Findings template_check_branches(Config *config, const LintOptions *options)
{
    Findings findings = {.arena = config->arena};
    const AssignmentTable *table = config->tables.items[0];
    size_t affordable =
        MAX_STATEMENTS_OF_ALL_LOADS / (table->assignments.count + table->origins.count + 1);
    affordable = affordable < MIN_LOADS   ? MIN_LOADS
                 : affordable < MAX_LOADS ? affordable
                                          : MAX_LOADS;
    uint32_t stride = config->template_branch_count < affordable ? config->template_branch_count
                                                                 : (uint32_t)affordable;
    for (uint32_t offset = 0; stride && offset <= stride && config->remaining_budget >= 0;
         offset++) {
        Arena *arena = arena_create_child(config->arena);
        BranchAssumption assumption = {
            offset, offset < stride ? stride : 0, {.arena = arena, .is_case_sensitive = true}};
        ConfigOptions config_options = config->options;
        config_options.assumption = &assumption;
        Config *assumed = config_load(arena, &config_options, config->facts);
        Findings all = {.arena = arena};
        Lint *lint = lint_create(
            assumed, &(LintOptions){.has_no_statement_limit = options->has_no_statement_limit});
        if (assumption.statements.count)
            lint_run(lint, &all);
        VEC_EACH (finding, &all.list)
            if (concerns_assumed_branch(lint, *finding))
                add_persistent_copy(&findings, *finding);
        arena_free(arena);
    }

    return findings;
}

void template_map_findings(Findings *findings, size_t first_index)
{
    Map seen = {.arena = findings->arena, .is_case_sensitive = true};
    size_t kept_count = first_index;
    for (size_t i = first_index; i < findings->list.count; i++) {
        Finding *finding = findings->list.items[i];
        finding_map_to_original(finding);
        MapEntry *entry =
            map_ensure_entry(&seen, str_printf(findings->arena, "%s %p %u %.*s", finding->rule,
                                               (const void *)finding->span.source,
                                               finding->span.start, STR_ARG(finding->subject)));
        Finding *earlier = entry->value;
        if (!earlier)
            entry->value = findings->list.items[kept_count++] = finding;
        else if (finding->severity > earlier->severity)
            *earlier = *finding;
    }
    findings->list.count = kept_count;
}
