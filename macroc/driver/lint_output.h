/* lint_output.h - writes the files that `macroc lint` changes: fixed sources and the baseline. */
#ifndef MACROC_DRIVER_LINT_OUTPUT_H
#define MACROC_DRIVER_LINT_OUTPUT_H

#include "driver/target.h"
#include "lint/fix_plan.h"
#include "lint/site_rules.h"

/* Writes the files of `fixes`; a file that changed after it was read is an error. Returns false
 * after adding an error of RULE_IO to the findings of `invocation`. */
[[nodiscard]] bool lint_write_fixes(Invocation *invocation, const Fixes *fixes);

/* Replaces the `hosts` of each suppressible one of `findings`, which are those of `target`, by the
 * hosts that its baseline entry is to cover; by none if it applies to any host. */
void lint_assign_baseline_hosts(const Target *target, const SiteRules *site_rules,
                                Findings *findings);

/* Writes `findings`, after lint_assign_baseline_hosts(), to the path of --baseline. Returns false
 * after adding an error of RULE_IO to the findings of `invocation`. */
[[nodiscard]] bool lint_write_baseline(Invocation *invocation, const Findings *findings);

#endif
