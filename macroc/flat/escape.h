/* escape.h - writes raw text so that it survives HTCondor's parser, which trims lines, joins them
 * at a backslash and drops comments. The escape is $(), which expands to nothing, at a line's
 * ends. */
#ifndef MACROC_FLAT_ESCAPE_H
#define MACROC_FLAT_ESCAPE_H

#include "base/buf.h"

/* Appends `name = text` to `out`, as a block if `text` has a newline. Returns false if HTCondor
 * would not read back an equivalent of `text`. */
[[nodiscard]] bool escape_write_assignment(Buf *out, Str name, Str text);

/* Appends `name operator text` to `out`; `text` must have no newline. Returns false if HTCondor
 * would not read back an equivalent of `text`. */
[[nodiscard]] bool escape_write_append(Buf *out, Str name, Str operator, Str text);

#endif
