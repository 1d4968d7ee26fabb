#include "lint/report.h"

#include "base/limits.h"
#include "lint/holes.h"
#include "lint/sources.h"

constexpr int COST_PER_FINDING = 1024;

static Finding *create_discarded_finding(Lint *lint)
{
    Finding *finding = NEW(lint->arena, Finding);
    finding->arena = lint->arena;
    return finding;
}

/* A template's own text is never the cause, but a substituted argument may be. */
static Span map_span_out_of_template(Span span, Severity severity)
{
    Span use = span_get_outside_templates(span);
    if (!use.source || use.source->kind == SOURCE_TEMPLATE)
        return NO_SPAN;
    size_t open = str_find_char(span_get_text(use), '(');
    Str arguments = str_skip(span_get_text(use), open);
    size_t at = span.end > span.start ? str_find(arguments, span_get_text(span)) : STR_NONE;
    if (at != STR_NONE)
        return source_get_slice_span(use.source,
                                     str_slice(arguments, at, at + span.end - span.start));
    return severity == SEVERITY_ERROR ? use : NO_SPAN;
}

/* Returns the index in Lint.counts for a finding with this `rule`, `severity` and `span`. */
static unsigned get_level_index(const Lint *lint, RuleId rule, Severity severity, Span span)
{
    if (!lint->options.get_reported_level)
        return severity;
    Finding finding = {.rule = rule_get_name(rule), .severity = severity, .span = span};
    RuleLevel level = lint->options.get_reported_level(lint->options.context, &finding);
    return level.is_off ? HIDDEN_LEVEL : (unsigned)level.severity;
}

static bool is_over_statement_limit(Lint *lint, const Statement *statement, unsigned level)
{
    if (!statement || statement != lint->last_statement)
        memset(lint->statement_counts, 0, sizeof lint->statement_counts);
    lint->last_statement = statement;
    return lint->statement_counts[level]++ >= MAX_FINDINGS_PER_STATEMENT &&
           !lint->options.has_no_statement_limit;
}

bool lint_exceeds_statement_limit(const Lint *lint)
{
    for (unsigned level = 0; level < LEVEL_COUNT; level++)
        if (lint->statement_counts[level] > MAX_FINDINGS_PER_STATEMENT)
            return true;
    return false;
}

void report_finding_limit(Findings *findings, Severity severity, Span span)
{
    findings_add(findings, severity, rule_get_name(RULE_LIMIT), span,
                 "this exceeds the limit of 200,000 %ss, so no more are reported",
                 severity_get_name(severity));
}

/* The first finding that exceeds the limit is replaced by a `limit` finding. */
static bool is_over_finding_limit(Lint *lint, unsigned level, Span span)
{
    charge_budget(&lint->config->remaining_budget,
                  lint->counts[level] < LIMIT_FINDINGS ? COST_PER_FINDING : 0);
    if (lint->counts[level]++ == LIMIT_FINDINGS && level != HIDDEN_LEVEL)
        report_finding_limit(&lint->host_findings, (Severity)level, span);
    return lint->counts[level] > LIMIT_FINDINGS;
}

static void move_to_first_line(Finding *finding, const Statement *statement)
{
    Span error_span = finding->span;
    /* A fingerprint has only the first line, so the text on later lines becomes the subject. */
    if (!finding->subject.len &&
        str_has_char(str_slice(error_span.source->text, statement->span.start, error_span.end),
                     '\n'))
        finding_set_subject(finding, span_get_text(error_span));
    Str before = str_slice(error_span.source->text, statement->span.start, error_span.start);
    if (!str_has_char(before, '\n'))
        return;
    finding->span = statement_get_name_span(statement);
    finding_add_note(finding, error_span, "the fault is here");
}

typedef struct {
    Severity severity;
    RuleId rule;
    Span span;
    bool keeps_span;
} FindingSpec;

[[gnu::format(printf, 3, 0)]]
static Finding *add_finding(Lint *lint, FindingSpec spec, const char *format, va_list args)
{
    Severity severity = spec.severity < lint->max_severity ? spec.severity : lint->max_severity;
    Span span = spec.span;
    if (span.source && span.source->kind == SOURCE_TEMPLATE)
        span = map_span_out_of_template(span, severity);
    if (!span.source || (severity == SEVERITY_NOTE && lint->for_compile) ||
        lint_depends_on_hole(lint, rule_get_name(spec.rule), spec.severity, span))
        return create_discarded_finding(lint);
    const Origin *origin = lint_find_origin(lint, span);
    const Statement *statement = lint_find_statement(lint, span);
    bool is_in_base = origin && !origin->root->is_emitted;
    if (is_in_base && severity != SEVERITY_ERROR)
        return create_discarded_finding(lint);
    unsigned level = get_level_index(lint, spec.rule, severity, span);
    if (is_over_statement_limit(lint, statement, level) || is_over_finding_limit(lint, level, span))
        return create_discarded_finding(lint);
    Finding *finding = findings_add_v(&lint->host_findings, severity, rule_get_name(spec.rule),
                                      span, format, args);
    if (statement && !spec.keeps_span)
        move_to_first_line(finding, statement);
    return finding;
}

#define RETURN_ADDED_FINDING(...)                                                                  \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    Finding *added = add_finding(lint, (FindingSpec){__VA_ARGS__}, format, args);                  \
    va_end(args);                                                                                  \
    return added

Finding *lint_report_finding(Lint *lint, RuleId rule, Span span, const char *format, ...)
{
    RETURN_ADDED_FINDING(rule_get_severity(rule), rule, span, false);
}

Finding *lint_report_with_severity(Lint *lint, Severity severity, RuleId rule, Span span,
                                   const char *format, ...)
{
    RETURN_ADDED_FINDING(severity, rule, span, false);
}

Finding *lint_report_at_span(Lint *lint, Severity severity, RuleId rule, Span span,
                             const char *format, ...)
{
    RETURN_ADDED_FINDING(severity, rule, span, true);
}

/* These rules lose or misattribute a whole line, even if the value is unused. */
static bool can_affect_other_lines(RuleId rule)
{
    return rule == RULE_SWALLOWED_LINE || rule == RULE_BAD_ASSIGNMENT;
}

static bool is_statement_used(Lint *lint, const Statement *statement)
{
    if (statement->kind != STATEMENT_ASSIGN)
        return true;
    const Symbol *symbol = config_find_symbol(lint->config, statement->name);
    if (symbol && !lint_get_last_assignment(lint, symbol))
        return false; /* a detected value replaced it */
    return lint_get_statement_use(lint, statement) == USE_LIVE &&
           (!symbol || symbol->knob || lint_get_name_uses(lint, symbol->name) & NAME_USE_READ);
}

Finding *lint_report_root_cause(Lint *lint, RuleId rule, Span span, const char *format, ...)
{
    const Statement *statement = lint_find_statement(lint, span);

    bool is_skipped = statement && lint_get_statement_use(lint, statement) == USE_SKIPPED;
    if (!statement || (is_skipped && lint->for_compile))
        return create_discarded_finding(lint);
    bool is_certain =
        !is_skipped && (can_affect_other_lines(rule) || is_statement_used(lint, statement));
    Severity severity = is_certain ? SEVERITY_ERROR : SEVERITY_WARNING;
    va_list args;
    va_start(args, format);
    Finding *finding = add_finding(lint, (FindingSpec){severity, rule, span, false}, format, args);
    va_end(args);
    lint_attach_root_cause(lint, statement, finding);
    return finding;
}

void lint_attach_root_cause(Lint *lint, const Statement *statement, Finding *cause)
{
    if (!cause->rule || lint_get_root_cause(lint, statement))
        return;
    const Statement **key = NEW(lint->config->arena, const Statement *);
    *key = statement;
    map_put(&lint->root_causes, ADDRESS_KEY(*key), cause);
}

const Finding *lint_get_root_cause(const Lint *lint, const Statement *statement)
{
    if (!lint->root_causes.count || !statement)
        return nullptr;
    if (is_in_template(statement))
        statement = lint_find_statement(lint, span_get_outside_templates(statement->span));
    return map_get(&lint->root_causes, ADDRESS_KEY(statement));
}

Finding *lint_escalate_finding(Lint *lint, const Finding *cause, Severity severity)
{
    Finding *copy = findings_add_copy(&lint->host_findings, cause);
    if (cause->severity == SEVERITY_NOTE)
        return copy;
    severity = severity < lint->max_severity ? severity : lint->max_severity;
    copy->severity = severity > copy->severity ? severity : copy->severity;
    return copy;
}

Finding *lint_import_finding(Lint *lint, const Finding *finding)
{
    if ((finding->severity == SEVERITY_NOTE && lint->for_compile) ||
        lint_depends_on_hole(lint, finding->rule, finding->severity, finding->span))
        return create_discarded_finding(lint);
    const Statement *statement = lint_find_statement(lint, finding->span);
    const Finding *cause = lint_get_root_cause(lint, statement);
    bool is_of_whole_file = finding->span.end == finding->span.start;
    if (cause && !is_of_whole_file && strcmp(finding->rule, rule_get_name(RULE_LIMIT)) != 0)
        return lint_escalate_finding(lint, cause, finding->severity);
    Finding *copy = findings_add_copy(&lint->host_findings, finding);
    if (statement)
        move_to_first_line(copy, statement);
    return copy;
}

static int compare_finding_keys(const Finding *a, const Finding *b)
{
    int order = (a->span.start > b->span.start) - (a->span.start < b->span.start);
    if (!order && a->span.source != b->span.source)
        order = a->span.source && b->span.source
                    ? str_compare(a->span.source->name, b->span.source->name)
                    : (a->span.source ? 1 : -1);
    order = order ? order : strcmp(a->rule, b->rule);
    return order ? order : str_compare(a->message, b->message);
}

static int compare_findings_by_priority(const void *left, const void *right)
{
    const Finding *a = *(Finding *const *)left;
    const Finding *b = *(Finding *const *)right;
    int order = compare_finding_keys(a, b);
    order = order ? order : (int)b->severity - (int)a->severity;
    order = order ? order : (int)b->notes.count - (int)a->notes.count;
    for (size_t i = 0; !order && i < a->notes.count; i++)
        order = str_compare(a->notes.items[i].text, b->notes.items[i].text);
    return order;
}

void lint_collect_findings(Lint *lint, Findings *findings)
{
    VEC_EACH (finding, &lint->cached_findings.list) {
        (*finding)->is_host_independent = true;
        VEC_PUSH(lint->host_findings.arena, &lint->host_findings.list, *finding);
    }
    /* After a NUL byte has joined lines, spans are too imprecise for edits. */
    VEC_EACH (finding, &lint->host_findings.list) {
        const Origin *origin = (*finding)->edits.count
                                   ? lint_find_origin(lint, (*finding)->edits.items->span)
                                   : nullptr;
        if (origin && origin->file->nul.source)
            (*finding)->edits.count = 0;
    }
    VEC_SORT(&lint->host_findings.list, compare_findings_by_priority);
    VEC_EACH (finding, &lint->host_findings.list)
        if (finding == lint->host_findings.list.items ||
            compare_finding_keys(finding[-1], *finding) != 0)
            findings_add_copy(findings, *finding);
}

Span assignment_get_span(const Assignment *assignment)
{
    if (!assignment || !assignment->statement)
        return NO_SPAN;
    return span_get_outside_templates(statement_get_name_span(assignment->statement));
}

const char *lint_quote_text(Lint *lint, Str text)
{
    char *quote = arena_copy_c_string(lint->arena, format_excerpt(lint->arena, str_trim(text)));
    for (char *newline = quote; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    return quote;
}
