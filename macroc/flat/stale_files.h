/* stale_files.h - the compiled files of hosts that are no longer in the pool. */
#ifndef MACROC_FLAT_STALE_FILES_H
#define MACROC_FLAT_STALE_FILES_H

#include "base/replace.h"
#include "host/pool.h"

typedef VEC(ExistingFile) StaleFiles;

/* Returns, sorted by name, the regular files NAME`extension` in `directory` that macroc wrote and
 * whose NAME is not a host of `pool`. A file that a symbolic link in `directory` resolves to is
 * not stale. The files are inspected through `replacer`; the result is allocated in `arena`. */
StaleFiles stale_files_find(Replacer *replacer, Arena *arena, const Pool *pool, Str directory,
                            Str extension);

#endif
