/* yaml_builder.h - builds the tree of yaml.h and enforces its limits, for the YAML parser (yaml.c)
 * and the JSON parser (json_parser.c). A parser pushes each finished node on `children`, and closes
 * a collection after its last child. Every function that fails sets `*problem`. */
#ifndef MACROC_BASE_YAML_BUILDER_H
#define MACROC_BASE_YAML_BUILDER_H

#include "base/vec.h"
#include "base/yaml.h"

/* Weight bounds the work of any traversal of the tree. A node weighs 1, plus 1 for each
 * YAML_BYTES_PER_WEIGHT of its text; an alias weighs as much as its anchor's subtree. */
constexpr int YAML_MAX_DEPTH = 40; /* libyaml spends time on each open bracket, at every token */
constexpr int YAML_MAX_WEIGHT = 32000000;
constexpr int YAML_BYTES_PER_WEIGHT = 64;
constexpr int YAML_PARSE_WEIGHT =
    3; /* the additional cost of each node that is written in the input */

typedef struct {
    Arena *arena;   /* for the tree and for messages */
    Arena *scratch; /* freed after parsing */
    size_t weight, node_count;
    VEC(const YamlNode *) children; /* of all open collections, outermost first */
    YamlError *problem;
} YamlBuilder;

/* The `text.ptr` of an unquoted `<<`. Merge keys are recognized by this address. */
extern const char yaml_merge_key[];

/* Sets the problem to `message` at the byte range from `start` to `end`. Returns NULL. */
void *yaml_builder_fail(YamlBuilder *builder, size_t start, size_t end, Str message);

/* Returns false if the collection `node`, which has `depth` ancestors, is nested too deeply. */
[[nodiscard]] bool yaml_builder_check_depth(YamlBuilder *builder, const YamlNode *node,
                                            unsigned depth);

/* Counts one parsed node or alias at the range of `node`, after its weight was added to `weight`.
 * Returns false if the document now exceeds the size limit. */
[[nodiscard]] bool yaml_builder_count_node(YamlBuilder *builder, const YamlNode *node);

/* Moves the nodes from `children[first_child]` on into `node`: as items if its kind is a list, and
 * otherwise as alternating keys and values. Returns false for a duplicate or invalid key. */
[[nodiscard]] bool yaml_builder_close_collection(YamlBuilder *builder, YamlNode *node,
                                                 size_t first_child);

#endif
