/* statement_index.h - indexes over an AssignmentTable, for lookups that would otherwise be linear
 * scans. */
#ifndef MACROC_EXPLAIN_STATEMENT_INDEX_H
#define MACROC_EXPLAIN_STATEMENT_INDEX_H

#include "load/config.h"

typedef struct {
    Map branches; /* by origin */
    Map skipped;  /* from a statement's text to the branch that skips it */
    Map uses;     /* the texts of the statements that ran a template */
} StatementIndex;

/* Returns the index of `table`, which is built on first use and cached in the case-sensitive map
 * `indexes`. */
const StatementIndex *statement_index_get(Map *indexes, const AssignmentTable *table);

/* Returns the branch `steps` before `branch` in the same `if`, or NULL. */
const Origin *branch_get_previous(const StatementIndex *index, const Origin *branch, size_t steps);

/* Returns how many branches before `branch` the taken one is, or 0 if no earlier branch was taken.
 */
size_t branch_count_steps_to_taken(const StatementIndex *index, const Origin *branch);

#endif
