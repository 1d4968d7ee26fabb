/* finding.h - diagnostics as data. Each stage adds findings and continues; renderers print them. */
#ifndef MACROC_DIAG_FINDING_H
#define MACROC_DIAG_FINDING_H

#include "base/buf.h"
#include "base/vec.h"
#include "diag/source.h"

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef struct {
    bool is_help; /* describes the fix, rather than a cause or consequence */
    Span span;    /* may have no source */
    Str text;
} DiagnosticNote;

typedef struct {
    Span span;
    Str replacement;
} Edit;

typedef struct {
    const char *rule; /* an id of the registry (lint/rule.h) or of a site rule; borrowed */
    Severity severity;
    Span span; /* never inside a template; may have no source */
    Str message;
    /* What the finding is about, if `span` does not identify it: for example one item of a list.
     * It is input text, never wording, because baselines store its hash. */
    Str subject;
    bool is_host_independent; /* no fact was used to find it */
    bool is_private;          /* its texts may depend on a private source; see masking.h */
    VEC(DiagnosticNote) notes;
    VEC(Edit) edits; /* one fix, in ascending order within one source */
    bool edits_are_safe;
    StrVec hosts; /* in a pool, the affected hosts */
    Arena *arena;
} Finding;

typedef struct {
    Arena *arena;
    VEC(Finding *) list;
} Findings; /* initialize as {.arena = arena} */

/* The id of a failure to read or write a file, which causes exit status 2 rather than 1. */
#define RULE_IO "io"

/* Appends a finding with the formatted message and returns it. It is allocated in
 * `findings->arena`. */
Finding *findings_add(Findings *findings, Severity severity, const char *rule, Span span,
                      const char *format, ...) PRINTF_LIKE(5);
[[gnu::format(printf, 5, 0)]]
Finding *findings_add_v(Findings *findings, Severity severity, const char *rule, Span span,
                        const char *format, va_list args);

/* Appends and returns a deep copy of `finding`. The sources are shared. */
Finding *findings_add_copy(Findings *findings, const Finding *finding);

/* Stores a copy of `subject` in `finding`. */
void finding_set_subject(Finding *finding, Str subject);

/* These append a note (a cause or consequence) or a help line (the fix) to `finding`. */
void finding_add_note(Finding *finding, Span span, const char *format, ...) PRINTF_LIKE(3);
void finding_add_help(Finding *finding, const char *format, ...) PRINTF_LIKE(2);

/* Adds to the fix of `finding` an edit that replaces `span`. `is_safe` means that the fix preserves
 * the evident intent, and may be applied without review. */
void finding_add_edit(Finding *finding, Span span, Str replacement, bool is_safe);

/* Returns the number of findings with exactly this `severity`. */
size_t findings_count(const Findings *findings, Severity severity);

/* Returns whether any finding has the id `rule`. */
bool findings_has_rule(const Findings *findings, const char *rule);

/* Sorts `findings` by file, offset and rule, and removes duplicates. */
void findings_sort(Findings *findings);

/* Returns "note", "warning" or "error". */
const char *severity_get_name(Severity severity);

/* Stores the severity called `name` in `*severity`. Returns false if `name` is not one. */
[[nodiscard]] bool severity_parse(Str name, Severity *severity);

/* Returns `text`, truncated to a length that suits a message. */
Str format_excerpt(Arena *arena, Str text);

#endif
