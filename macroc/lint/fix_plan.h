/* fix_plan.h - select the fixes that `--fix` applies, and verify them before anything is written.
 * A fix is selected only if its rule marks it as safe, its file is evidently HTCondor
 * configuration, and linting the edited texts in memory yields no finding that was not there. */
#ifndef MACROC_LINT_FIX_PLAN_H
#define MACROC_LINT_FIX_PLAN_H

#include "lint/fix.h"
#include "source/source_manager.h"

typedef struct {
    VEC(SourceManager *) managers; /* one for each tree */
    /* Lints the current texts of all trees into `findings`, allocating in `findings->arena`.
     * Returns false if the check could not be completed. */
    bool (*run_lint)(void *context, Findings *findings);
    void *context;
} FixVerifier;

/* Clears `edits_are_safe` in each of `findings` whose fix would not be selected. The texts of the
 * tree are unchanged afterwards. */
void fix_plan_mark_findings(Arena *arena, const FixVerifier *verifier, Findings *findings);

/* Applies selected fixes to the tree in memory until none is left, and returns the edited files.
 * Replaces `*findings` with the findings of the edited texts. */
Fixes fix_plan_apply(Arena *arena, const FixVerifier *verifier, Findings *findings);

#endif
