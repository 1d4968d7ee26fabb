/* text_diff.h - a line-based diff in the unified format of patch(1). */
#ifndef MACROC_BASE_TEXT_DIFF_H
#define MACROC_BASE_TEXT_DIFF_H

#include "base/buf.h"

/* Appends the diff from `old_text` to `new_text` to `out`; nothing if they are equal. Runs in
 * near-linear time, so the diff of very dissimilar texts may not be minimal. */
void text_diff_write_unified(Buf *out, Str old_name, Str old_text, Str new_name, Str new_text);

#endif
