/* embedded_file.h - parses the configuration inside a YAML input into sources of its own. */
#ifndef MACROC_SOURCE_EMBEDDED_FILE_H
#define MACROC_SOURCE_EMBEDDED_FILE_H

#include "syntax/statement.h"

/* Sets `file->is_yaml` and `file->embedded_trees` from `file->source`. A file whose content is
 * evidently configuration is not YAML, whatever its name. */
void embedded_parse_file(Arena *arena, ConfigFile *file, bool native);

#endif
