/* report.h - how a rule adds a finding. These functions map spans out of templates, enforce limits
 * and suppress cascading findings. They never return NULL: a discarded finding accepts notes like
 * any other.
 *
 * A finding starts on the first line of its statement, where a comment can suppress it; if the
 * error is on a later line, a note points there. */
#ifndef MACROC_LINT_REPORT_H
#define MACROC_LINT_REPORT_H

#include "lint/state.h"

#define NO_SPAN ((Span){})

/* Further consecutive findings in a statement are discarded, so a rule may stop there. */
constexpr int MAX_FINDINGS_PER_STATEMENT = 25;

/* Returns whether the statement of the last finding has exceeded MAX_FINDINGS_PER_STATEMENT. */
bool lint_exceeds_statement_limit(const Lint *lint);

/* Adds and returns a finding at `span` with the default severity of `rule`. */
Finding *lint_report_finding(Lint *lint, RuleId rule, Span span, const char *format, ...)
    PRINTF_LIKE(4);

typedef Finding *ReportFunction(Lint *lint, Severity severity, RuleId rule, Span span,
                                const char *format, ...) PRINTF_LIKE(5);

/* Adds and returns a finding at `span` with an explicit `severity`. */
ReportFunction lint_report_with_severity PRINTF_LIKE(5);

/* Adds and returns a finding that is not moved to the first line, for a statement in a transform.
 */
ReportFunction lint_report_at_span PRINTF_LIKE(5);

/* Adds and returns a finding for a misparsed statement, and records it as the root cause of later
 * findings there. It is a warning unless the statement is known to be used. */
Finding *lint_report_root_cause(Lint *lint, RuleId rule, Span span, const char *format, ...)
    PRINTF_LIKE(4);

/* Records `cause`, a result of lint_report_root_cause(), as the root cause of later findings in
 * `statement`, unless that already has one. */
void lint_attach_root_cause(Lint *lint, const Statement *statement, Finding *cause);

/* Returns the root cause recorded for `statement`, or NULL. */
const Finding *lint_get_root_cause(const Lint *lint, const Statement *statement);

/* Adds and returns a copy of `cause` with at least `severity`, unless it is a note. Of the
 * duplicates, only the most severe, then the one with most notes, is reported. */
Finding *lint_escalate_finding(Lint *lint, const Finding *cause, Severity severity);

/* Adds and returns a copy of `finding`, from the loader or the expander; if its statement has a
 * root cause, escalates that instead. */
Finding *lint_import_finding(Lint *lint, const Finding *finding);

/* Adds the cached and per-host findings of `lint` to `findings`, without duplicates. */
void lint_collect_findings(Lint *lint, Findings *findings);

/* Returns the span of the assigned name; in a template, that of the `use`. Returns NO_SPAN if
 * `assignment` is NULL or has no statement. */
Span assignment_get_span(const Assignment *assignment);

/* Returns `text` as a C string in `lint->arena`, on one line and truncated for a message. */
const char *lint_quote_text(Lint *lint, Str text);

/* Adds a `limit` finding at `span`: the findings of this `severity` exceed LIMIT_FINDINGS. */
void report_finding_limit(Findings *findings, Severity severity, Span span);

#endif
