/* template_check.h - lints each branch of the templates in a configuration. */
#ifndef MACROC_LINT_TEMPLATE_CHECK_H
#define MACROC_LINT_TEMPLATE_CHECK_H

#include "lint/lint.h"

/* Returns the findings that appear when a branch of a template in `config` is assumed to be taken
 * (load/template_branches.h), allocated in the arena of `config`. */
Findings template_check_branches(Config *config, const LintOptions *options);

/* Maps `findings` from `first_index` on to the files on disk. Of those that then coincide, keeps
 * the first with the highest severity. */
void template_map_findings(Findings *findings, size_t first_index);

#endif
