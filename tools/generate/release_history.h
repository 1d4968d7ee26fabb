/* release_history.h - reads stdlib/releases and stdlib/templates into one draft for each release.
 * Exits at the first invalid line. stdlib/README.md describes the files. */
#ifndef MACROC_GENERATE_RELEASE_HISTORY_H
#define MACROC_GENERATE_RELEASE_HISTORY_H

#include "release/table.h"

typedef struct {
    VEC(ReleaseDraft) drafts; /* in ascending order */
    Map varying_defaults; /* the set of names for which BuiltinDefault.varies_by_release is true */
    Map macroc_templates; /* CATEGORY:Name to a DraftEntry */
} ReleaseHistory;

ReleaseHistory read_release_history(Arena *arena, const char *stdlib);

#endif
