/* version.h - the number of an HTCondor release. */
#ifndef MACROC_RELEASE_VERSION_H
#define MACROC_RELEASE_VERSION_H

#include "base/buf.h"

typedef struct {
    int major, minor, patch;
} Version;

#define VERSION_ARG(v) (v).major, (v).minor, (v).patch /* for %d.%d.%d */

/* Parses "X.Y" or "X.Y.Z" into `*version`; a missing patch is 0. Returns false for any other
 * `text`. */
[[nodiscard]] bool version_parse(Str text, Version *version);
int version_compare(Version a, Version b);

/* Returns true if `a` and `b` differ at most in their patch number. */
static inline bool version_has_same_series(Version a, Version b)
{
    return a.major == b.major && a.minor == b.minor;
}

void version_write(Buf *out, Version version);

#endif
