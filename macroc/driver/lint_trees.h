/* lint_trees.h - checks one or several configuration trees separately, into one list of findings.
 */
#ifndef MACROC_DRIVER_LINT_TREES_H
#define MACROC_DRIVER_LINT_TREES_H

#include "driver/target.h"
#include "driver/unknown_releases.h"
#include "lint/check.h"
#include "lint/fix_plan.h"

typedef struct {
    Invocation *invocation;
    const Roles *roles; /* from macroc.yaml or discovery; NULL for a single tree */
    Targets trees;
    Findings open_errors; /* of the roles that are not among `trees` */
    UnknownReleases *unknown_releases;

    /* The results of lint_trees_run(). */
    Findings findings;
    Checker *checker;   /* that of the first tree */
    bool is_incomplete; /* some source was not read */
} LintTrees;

/* Opens the trees that the options of `invocation` name, or else those that discovery finds.
 * Returns false after adding errors to the invocation's findings. */
[[nodiscard]] bool lint_trees_open(Invocation *invocation, LintTrees *lint);

/* Runs the rules. With `roles`, a tree that cannot be read adds an error to `lint->findings`.
 * Returns false after adding a read or usage error to the invocation's findings. */
[[nodiscard]] bool lint_trees_run(LintTrees *lint);

/* Returns a verifier that checks all trees of `lint`, and leaves its results unchanged. */
FixVerifier lint_trees_create_verifier(LintTrees *lint);

#endif
