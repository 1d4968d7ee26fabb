/* config.h - loads a configuration for one host, and reuses it for other hosts.
 *
 * Loading stores statements and expands only what controls it: conditions, paths and names. */
#ifndef MACROC_LOAD_CONFIG_H
#define MACROC_LOAD_CONFIG_H

#include "load/views.h"

/* Loads the sources for the host that `facts` describes, in `arena`. Never returns NULL: errors do
 * not stop loading, and config_report_findings() reports them. */
Config *config_load(Arena *arena, const ConfigOptions *options, Facts *facts);

/* Switches `config` to the host that `facts` describes, and invalidates every fact-dependent value.
 * Returns false if that host would load the sources differently; `config` is then unusable until a
 * call succeeds. No DependencyScope may be open. */
[[nodiscard]] bool config_change_host(Config *config, Facts *facts);

/* Adds the findings of loading to `findings`, including that of config_report_budget_error(). */
void config_report_findings(const Config *config, Findings *findings);

/* Adds an error to `findings` if the work budget is exhausted, after which no value is valid. */
void config_report_budget_error(const Config *config, Findings *findings);

#endif
