/* rule.h - the diagnostic registry: every rule, then every other diagnostic id, with its
 * documentation. `macroc rules`, macroc-rules(7) and the tests read it. rule_text.h shows how to
 * define a row. */
#ifndef MACROC_LINT_RULE_H
#define MACROC_LINT_RULE_H

#include "diag/finding.h"

/* All strings are NUL-terminated plain text, with code in `backquotes`. */
typedef struct {
    const char *id;
    const char *family; /* a heading; the rules of a family have consecutive indexes */
    Severity severity;  /* the default; `description` lists the exceptions */
    bool has_safe_fix;
    const char *summary;     /* one line, with no full stop */
    const char *description; /* the effect on the pool; a newline separates paragraphs */
    /* In a directory with the files of an example, `macroc lint condor_config OPTIONS` reports this
     * rule for `bad`, and nothing at all for `good`. Spaces separate the options. */
    const char *options;
    bool is_compile_only;   /* only `macroc compile` reports it, so the examples use that */
    const char *bad, *good; /* see example_parse_next_file(); empty if it is not a rule */
} Rule;

/* Returns the number of built-in rules, which are the first rows of the registry. */
size_t rule_get_count(void);

/* Returns the number of rows, including the diagnostics that are not rules. */
size_t registry_get_count(void);

/* Returns the row at `index`, which must be less than registry_get_count(). */
Rule rule_get_by_index(size_t index);

/* Stores the built-in rule with this `id` in `*rule`. Returns false if there is none. */
[[nodiscard]] bool rule_find_by_id(Str id, Rule *rule);

/* Stores the rule or other diagnostic with this `id`, ignoring case, in `*row`. Returns false if
 * there is none. */
[[nodiscard]] bool registry_find_by_id(Str id, Rule *row);

typedef struct {
    Str name; /* a relative path */
    Str text; /* may contain non-printing bytes or invalid UTF-8 */
} ExampleFile;

/* Moves the first file of the example `*rest` into `*file`; returns false if `*rest` is empty. A
 * line `==> NAME <==` starts a file, and text before the first such line is condor_config. */
bool example_parse_next_file(Str *rest, ExampleFile *file);

#endif
