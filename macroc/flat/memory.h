/* memory.h - preserves macroc's meaning of $(MEMORY) in text that the daemon expands. */
#ifndef MACROC_FLAT_MEMORY_H
#define MACROC_FLAT_MEMORY_H

#include "expand/view.h"

/* Returns `text`, the value of `knob`, with each reference to an unset MEMORY rewritten to a form
 * that HTCondor expands. The result is `text` itself or is allocated in `arena`. */
Str memory_rewrite_references(Config *config, Arena *arena, const Symbol *knob, Str text);

#endif
