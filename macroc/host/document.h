/* document.h - files as Sources, and a YAML or JSON file as a tree; failures are findings. */
#ifndef MACROC_HOST_DOCUMENT_H
#define MACROC_HOST_DOCUMENT_H

#include "base/file_provider.h"
#include "base/yaml.h"
#include "diag/finding.h"

typedef struct {
    const Source *source;
    const YamlNode *root;
} Document;

/* Reads `path`, or returns NULL after adding a RULE_IO finding. With `is_argument`, `path` may be a
 * pipe or "-". */
[[nodiscard]] const Source *source_read(Arena *arena, Str path, bool is_argument,
                                        Findings *findings);

/* Does the same as source_read(), through `provider`. */
const Source *source_read_from(FileProvider *provider, Arena *arena, Str path, bool is_argument,
                               Findings *findings);

/* Returns the Source for `content`, which was read from the borrowed `path`, or from standard input
 * if `is_input`. */
const Source *source_create_from_content(Arena *arena, Str path, const FileContent *content,
                                         bool is_input);

/* Returns the paths of the *.lua files in `directory`, in name order. If there are none, adds a
 * RULE_IO finding: "cannot `purpose` in `directory`". */
StrVec list_lua_scripts(Arena *arena, Str directory, const char *purpose, Findings *findings);

/* Parses `source` from the byte `offset` on into `*document`. Returns false after adding an error
 * of `rule`. */
[[nodiscard]] bool document_parse(Arena *arena, const Source *source, size_t offset,
                                  const char *rule, Findings *findings, Document *document);

static inline Span node_get_span(const Source *source, const YamlNode *node)
{
    return (Span){source, node->start, node->end};
}

#endif
