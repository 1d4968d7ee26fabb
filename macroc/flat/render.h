/* render.h - the header and the lines of a flat file, in each format. */
#ifndef MACROC_FLAT_RENDER_H
#define MACROC_FLAT_RENDER_H

#include "diag/locator.h"
#include "flat/flat.h"

/* Appends the signature, the release and the facts that `config` has used to `out`. */
void render_header(Buf *out, FlatFormat format, Config *config, FactUse *fact_uses);

/* Appends the assignment of the raw `text` to `name`. Returns false if HTCondor would not read it
 * back unchanged. */
bool render_knob(Buf *out, FlatFormat format, Str name, Str text);

/* Appends a comment with the source location of `assignment`, unless it is NULL or `format` is
 * JSON. */
void render_origin(Buf *out, FlatFormat format, const Assignment *assignment, Locator *locator);

/* Closes the document in `out`. `knobs_start` is the offset at which the header ended. */
void render_footer(Buf *out, FlatFormat format, size_t knobs_start);

#endif
