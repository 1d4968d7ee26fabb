/* complete.h - `macroc --complete WORD...`, which the shells' completion scripts call. */
#ifndef MACROC_CLI_COMPLETE_H
#define MACROC_CLI_COMPLETE_H

#include "base/buf.h"

/* Appends to `out` the completions of the last of the `count` arguments in `argv`, which excludes
 * the program name. The first line is `files` if paths are valid too, otherwise `words`. Each
 * further line is a candidate, optionally followed by a tab and a description. */
void complete_write_candidates(Buf *out, size_t count, char *const *argv);

#endif
