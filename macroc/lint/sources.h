/* sources.h - queries about the text of the sources, including branches that are not taken. */
#ifndef MACROC_LINT_SOURCES_H
#define MACROC_LINT_SOURCES_H

#include "lint/state.h"

/* Fills Lint.files. */
void lint_index_files(Lint *lint);

/* Returns the origin that first read the source of `span`, or NULL. */
const Origin *lint_find_origin(const Lint *lint, Span span);

/* Returns the statement that contains the start of `span`, or NULL. */
const Statement *lint_find_statement(const Lint *lint, Span span);

typedef enum : uint8_t {
    USE_SKIPPED,  /* in a branch that is not taken */
    USE_REPLACED, /* an assignment that does not contribute to the final value */
    USE_LIVE,
} StatementUse;

/* Returns whether `statement` is skipped, overridden or in effect. */
StatementUse lint_get_statement_use(Lint *lint, const Statement *statement);

/* Returns whether the value of `assignment` refers to the name that it sets, or follows an append
 * operator. */
bool assignment_has_self_reference(const Assignment *assignment);

enum : uint8_t {
    NAME_USE_REFERENCE = 1 << 0,  /* $(NAME), or in the call of a $FUNCTION */
    NAME_USE_WORD = 1 << 1,       /* anywhere else in a value or a condition */
    NAME_USE_CONDITION = 1 << 2,  /* in a condition */
    NAME_USE_PER_JOB = 1 << 3,    /* in a transform, a route or a submit template */
    NAME_USE_ASSIGNED = 1 << 4,   /* on the left of an assignment, taken or not */
    NAME_USE_EXPRESSION = 1 << 5, /* in a value that is, or may become, an expression */
    NAME_USE_READ = NAME_USE_REFERENCE | NAME_USE_WORD,
};

/* Returns the NAME_USE_ bits of `name`, ignoring references in its own assignments. The first call
 * scans all sources, so call it only before reporting a finding. */
unsigned lint_get_name_uses(Lint *lint, Str name);

#endif
