/* discovery.h - find the HTCondor configuration below a directory by its content, and partition it
 * into trees: sets of files that HTCondor evidently reads together. Nothing is rendered, and
 * nothing that the repository configures is executed. */
#ifndef MACROC_SOURCE_DISCOVERY_H
#define MACROC_SOURCE_DISCOVERY_H

#include "base/vec.h"
#include "diag/finding.h"

typedef enum : uint8_t {
    DISCOVERED_CONFIG,
    DISCOVERED_TEMPLATE, /* an unrendered template of configuration */
    DISCOVERED_EMBEDDED, /* a YAML file that contains configuration */
} DiscoveredKind;

/* All paths are NUL-terminated. Local ones start with the `directory` that was searched, unless
 * that is ".". */
typedef struct {
    Str path;
    DiscoveredKind kind;
} DiscoveredFile;

typedef VEC(DiscoveredFile) DiscoveredFiles;

typedef struct {
    Str role;              /* unique; letters, digits, `.`, `_` and `-`; derived from the paths */
    StrVec inputs;         /* files and directories, in reading order, as on the command line */
    StrVec maps;           /* each TARGET=LOCAL, as for --map */
    DiscoveredFiles files; /* what `inputs` and `maps` cover, in reading order */
    bool is_fragment;      /* files that were not found may define any name */
} DiscoveredTree;

typedef struct {
    VEC(DiscoveredTree) trees; /* sorted by the path of the first file */
    size_t searched_file_count;
} Discovery;

/* Searches `directory` recursively on the disk, except for what git ignores. A file that cannot be
 * searched is skipped, with a warning in `findings` if its path suggests configuration. The result
 * is allocated in `arena`. */
Discovery discovery_find_trees(Arena *arena, Str directory, Findings *findings);

#endif
