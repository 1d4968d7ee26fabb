/* flat.h - the flat file: the assignments of the sources, written so that every daemon reads the
 * same values from it as from the sources. */
#ifndef MACROC_FLAT_FLAT_H
#define MACROC_FLAT_FLAT_H

#include "load/config.h"

typedef enum { FLAT_CONFIG, FLAT_JSON, FLAT_YAML } FlatFormat;

typedef struct {
    FlatFormat format;
    bool annotates; /* each knob's origin goes in a comment; JSON has none */
} FlatOptions;

typedef struct FlatWriter FlatWriter;

/* Returns a writer for `config`, allocated in its arena. `options` is copied. */
FlatWriter *flat_create_writer(Config *config, const FlatOptions *options);

/* Appends the file for the Config's current host to `out`, and to `findings` what cannot be
 * expanded or written. A later call, for another host, recomputes only the knobs that depend on a
 * fact. The header lists the facts used so far, so call it before other queries. */
void flat_write_file(FlatWriter *flat, Buf *out, Findings *findings);

/* Returns true if the last file written contains text from a source that is not world-readable. */
bool flat_has_private_text(const FlatWriter *flat);

/* Returns true if `text` starts with macroc's signature, in any format. */
bool flat_is_generated(Str text);

#endif
