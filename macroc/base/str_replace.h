/* str_replace.h - substring replacement. */
#ifndef MACROC_BASE_STR_REPLACE_H
#define MACROC_BASE_STR_REPLACE_H

#include "base/arena.h"

/* Returns a copy of `text` with each non-overlapping occurrence of `old` replaced by `replacement`.
 * An empty `old` matches nothing. */
Str replace_text(Arena *arena, Str text, Str old, Str replacement);

#endif
