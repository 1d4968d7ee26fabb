/* submit.h - the parser of a submit file. Internal to job/. */
#ifndef MACROC_JOB_SUBMIT_H
#define MACROC_JOB_SUBMIT_H

#include "diag/locator.h"
#include "expand/scope.h"
#include "job/job.h"

typedef struct {
    ScopeMacro macro;
    Str key; /* as written; `macro` has MY.X for +X */
    Span span;
    const int64_t *counter; /* for a predefined macro such as $(Process), its value; else NULL */
} SubmitMacro;

typedef struct {
    Jobs *jobs;
    const Source *source;
    Arena *scratch; /* rewound after each job */
    Str rest;       /* the unread lines */
    Scope *scope;
    Map macros;                  /* of SubmitMacro */
    VEC(SubmitMacro *) relevant; /* those for which is_relevant_command() is true */
    Map reported_names;          /* that have had a warning */
    Locator locator;
    Span expansion_span; /* of the text that is being expanded */
    int64_t process, step, row;
    bool depends_on_job_index; /* an expansion can differ between the jobs of one row */
    int64_t remaining_budget;
    bool has_failed;
} SubmitParser;

/* Sets `has_failed`, reports the error if it is the first, and returns false. */
bool submit_report_error(SubmitParser *submit, Span span, const char *format, ...) PRINTF_LIKE(3);

/* Charges a row or a value of `bytes` to the file's budget. Returns false after any error. */
bool submit_charge_budget(SubmitParser *submit, size_t bytes, Span span);

/* Sets `line` to the next logical line, with continuations joined, and skips comments and empty
 * lines. Returns false at the end of the file. */
[[nodiscard]] bool submit_read_line(SubmitParser *submit, Str *line, Span *span);

/* Creates `scope` and defines the predefined macros. `submit` must not move afterwards. */
void submit_init_macros(SubmitParser *submit);

/* Sets the macro `command.key` to `command.value`. Both are borrowed. */
void submit_define_macro(SubmitParser *submit, JobCommand command);

/* Executes the assignment `command`, with its self-references substituted. A `separator` with a
 * non-NULL ptr makes it an append. */
void submit_assign_macro(SubmitParser *submit, JobCommand command, Str separator);

/* Returns `text` expanded and trimmed, valid until `scratch` is rewound. Reports errors at `span`,
 * and returns empty text for them. A call with an unknown input stays unexpanded, with a warning.
 */
Str submit_expand_text(SubmitParser *submit, Str text, Span span);

/* Executes a `queue` statement with the arguments `text`. Returns false after an error. */
bool submit_parse_queue(SubmitParser *submit, Str text, Span span);

#endif
