/* overlay.h - a file provider that serves some files from memory and all others from a base
 * provider. Paths are absolute and normalized. An overlay must not be modified while other threads
 * read from it. */
#ifndef MACROC_SOURCE_OVERLAY_H
#define MACROC_SOURCE_OVERLAY_H

#include "base/file_provider.h"
#include "base/map.h"

typedef struct {
    FileProvider provider;
    FileProvider *base;
    Map files_by_path, files_by_identity; /* the values are FileContent objects */
} Overlay;

/* Returns an empty overlay over `base`. It and its texts are allocated in `arena`. */
Overlay *overlay_create(Arena *arena, FileProvider *base);

/* Makes `path` read as a copy of `text`. If the base has the file, its status is retained, and
 * every link to it reads as `text` too. Otherwise the file is added, with any missing parent
 * directories, and appears in directory listings. */
void overlay_set_text(Overlay *overlay, Str path, Str text);

/* Does the same as overlay_set_text() for a caller that already has the file's `status`. */
void overlay_set_file(Overlay *overlay, Str path, Str text, const struct stat *status);

#endif
