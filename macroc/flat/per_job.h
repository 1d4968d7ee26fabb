/* per_job.h - transforms, routes and submit templates that differ between daemons. Their daemon
 * parses the raw text, so a helper macro can neither replace one nor hide that a macro in it is
 * empty. */
#ifndef MACROC_FLAT_PER_JOB_H
#define MACROC_FLAT_PER_JOB_H

#include "flat/knob.h"

/* If `symbol` is a per-job knob, returns only the variant of the daemon that runs it, and reports
 * an error if local names differ on it. Otherwise returns `variants`. */
Variants per_job_select_variant(KnobWriter *writer, const Symbol *symbol, Variants variants);

/* Returns the text of `variant`, with $(NAME:default) and `defined NAME` redirected to the helper
 * macro of each NAME that is empty for only some daemons. */
Str per_job_redirect_tests(KnobWriter *writer, const Symbol *symbol, const Variant *variant);

/* Returns true if a job may define the variable `name` while it expands `text`, the value of
 * `symbol`. */
bool per_job_can_set_variable(const Symbol *symbol, Str text, Str name);

#endif
