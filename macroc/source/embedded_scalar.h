/* embedded_scalar.h - the value of a YAML scalar, with the file offset of each of its bytes. */
#ifndef MACROC_SOURCE_EMBEDDED_SCALAR_H
#define MACROC_SOURCE_EMBEDDED_SCALAR_H

#include "base/buf.h"
#include "diag/source.h"
#include "source/embedded_outline.h"

typedef struct {
    Buf text;
    OffsetMap offsets;
} DecodedScalar;

/* Returns the value of the scalar `node` of the YAML text `file`, allocated in `arena`. Every line
 * break becomes a newline. */
DecodedScalar scalar_decode_value(Arena *arena, Str file, const OutlineNode *node);

#endif
