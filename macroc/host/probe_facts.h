/* probe_facts.h - which built-in probe sets a fact, known without running any. */
#ifndef MACROC_HOST_PROBE_FACTS_H
#define MACROC_HOST_PROBE_FACTS_H

#include "base/arena.h"

/* Returns the name of the built-in probe that may set the fact `name`, or NULL. Each probe lists
 * its facts, as globs, in comment lines that start with `-- Facts:`. */
const char *probe_find_by_fact(Arena *arena, Str name);

#endif
