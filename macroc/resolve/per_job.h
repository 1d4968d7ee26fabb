/* per_job.h - transforms, routes and submit templates. Daemons keep their raw text and expand it
 * once for each job, with the job's attributes and the transform's own variables in scope. */
#ifndef MACROC_RESOLVE_PER_JOB_H
#define MACROC_RESOLVE_PER_JOB_H

#include "resolve/reachability.h"

/* Returns true if `symbol` is the name of such a knob. */
bool resolve_has_per_job_name(const Symbol *symbol);

/* Returns true if `symbol`, with the value `raw`, is expanded for each job. A value in the old
 * [ ... ] syntax is not. */
bool resolve_is_per_job(const Symbol *symbol, Str raw);

/* Returns true if `symbol` is per-job for every daemon. Expands nothing, and so may return a false
 * negative. */
bool resolve_is_always_per_job(const Config *config, const Symbol *symbol);

#endif
