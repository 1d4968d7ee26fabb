/* privacy.h - which of a Config's inputs are private, and its facts without them. */
#ifndef MACROC_LOAD_PRIVACY_H
#define MACROC_LOAD_PRIVACY_H

#include "load/config.h"

/* Returns whether `config` has read a private file, or has a private fact, variable or recorded
 * command output for its current host. */
bool config_has_private_input(const Config *config);

/* Returns the facts of `config` without those from private files: a private fact is only declared,
 * and private variables and command outputs are absent. A copy is allocated in `arena`. */
Facts *config_get_public_facts(const Config *config, Arena *arena);

/* Returns the options of `config` with a source manager that omits private files, allocated in the
 * arena of `config`. */
ConfigOptions config_get_public_options(const Config *config);

#endif
