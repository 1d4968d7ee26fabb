/* reachability.h - which names the values of a configuration refer to, directly or indirectly.
 *
 * Each set is computed on first use and cached in the Config. It is valid for every host of that
 * Config, so these functions add nothing to the caller's DependencyScope. */
#ifndef MACROC_RESOLVE_REACHABILITY_H
#define MACROC_RESOLVE_REACHABILITY_H

#include "load/config.h"

/* Returns true if loading, a per-job knob, or the final value of an assigned name refers to
 * `symbol` for some daemon. In a value that depends on facts or is unknown, a computed name such as
 * $(A_$(N)) refers to every assigned name that starts with A_. */
bool resolve_is_referenced(Config *config, const Symbol *symbol);

/* Returns true if a per-job knob (see per_job.h) refers to exactly `symbol`. */
bool resolve_is_named_by_jobs(Config *config, const Symbol *symbol);

/* Returns true if a per-job knob refers to `symbol`, with or without its prefix. */
bool resolve_is_reached_by_jobs(Config *config, const Symbol *symbol);

/* Returns true if a per-job knob refers to an emitted name whose value differs between tables. */
bool resolve_can_jobs_reach_differences(Config *config);

#endif
