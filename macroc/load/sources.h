/* sources.h - executes all sources in HTCondor's order, as one daemon. */
#ifndef MACROC_LOAD_SOURCES_H
#define MACROC_LOAD_SOURCES_H

#include "load/config.h"

/* Returns a new table for the daemon `identity`. Unless `base_table` is NULL, it is forked from
 * that table, which must be valid for the daemon up to the AUTO_USE_ templates. */
AssignmentTable *sources_load_table(Config *config, DaemonIdentity identity,
                                    const AssignmentTable *base_table);

/* Returns the directory of the root file, as a path on the target. */
Str sources_get_root_directory(Config *config);

#endif
