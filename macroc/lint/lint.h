/* lint.h - run the rules over a configuration. */
#ifndef MACROC_LINT_LINT_H
#define MACROC_LINT_LINT_H

#include "load/config.h"

typedef struct {
    bool is_off;
    Severity severity;
} RuleLevel;

typedef struct {
    /* For `compile`: notes are skipped, and macroc's language extensions are not reported. */
    bool for_compile;
    /* Report every finding of a statement, not only the first MAX_FINDINGS_PER_STATEMENT. */
    bool has_no_statement_limit;
    /* Returns the level at which `finding`, which has no message yet, will be reported. The limits
     * on findings apply to each level separately, so hidden findings and warnings never displace an
     * error. If NULL, a finding is reported with its own severity. */
    RuleLevel (*get_reported_level)(const void *context, const Finding *finding);
    const void *context;
} LintOptions;

typedef struct Lint Lint;

/* Returns a Lint for `config`, allocated in its arena. Copies `options`. */
Lint *lint_create(Config *config, const LintOptions *options);

/* Adds all findings for the Config's current host, including those of loading and expansion. A
 * later call, for another host, repeats only the checks that read a fact. */
void lint_run(Lint *lint, Findings *findings);

#endif
