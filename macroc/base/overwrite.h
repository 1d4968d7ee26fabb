/* overwrite.h - change the content of a file in place, so that all of its hard links get the new
 * content. Unlike replace.h this is not atomic: use it only for a file that has several links. */
#ifndef MACROC_BASE_OVERWRITE_H
#define MACROC_BASE_OVERWRITE_H

#include "base/str.h"

/* Writes `new_text` over the file at `path`, whose content is `old_text`, and syncs it. Signals are
 * blocked meanwhile. Returns 0, or an errno value after an attempt to restore `old_text`. */
[[nodiscard]] int file_overwrite(const char *path, Str old_text, Str new_text);

#endif
