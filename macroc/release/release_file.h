/* release_file.h - the text form of a release, which `macroc release import` writes.
 * stdlib/README.md describes it. */
#ifndef MACROC_RELEASE_RELEASE_FILE_H
#define MACROC_RELEASE_RELEASE_FILE_H

#include "release/table.h"

#define RULE_RELEASE_FILE "release-file"
#define RELEASE_FILE_MARKER "macroc-release"

/* Fills `draft`, which must be empty. Returns false after any finding. The draft borrows from the
 * file's text, in the draft's arena. */
[[nodiscard]] bool release_file_read(const char *path, ReleaseDraft *draft, Findings *findings);

/* Applies `statement`, one trimmed line within `source`, to `draft`. Returns false after any
 * finding. */
[[nodiscard]] bool release_file_read_statement(const Source *source, Str statement,
                                               ReleaseDraft *draft, Findings *findings);

Str release_file_format(Arena *arena, const ReleaseDraft *draft);

#endif
