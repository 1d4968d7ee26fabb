/* unknown_releases.h - the set of target releases for which another release's table was used. */
#ifndef MACROC_DRIVER_UNKNOWN_RELEASES_H
#define MACROC_DRIVER_UNKNOWN_RELEASES_H

#include "release/release.h"

typedef struct UnknownReleases UnknownReleases;

/* Returns an empty set in `arena`. */
UnknownReleases *unknown_releases_new(Arena *arena);

/* Adds `release` unless it has a table of its own. Thread-safe. */
void unknown_releases_record(UnknownReleases *set, const Release *release);

/* Appends one line for each recorded release to `out`, in ascending order. */
void unknown_releases_describe(UnknownReleases *set, Buf *out);

#endif
