/* yaml.h - parse one YAML or JSON document into an immutable tree. Scalars keep their source text:
 * `no`, `010` and `1.10` are strings. An alias is its anchor's node, and merge keys (`<<`) are
 * already applied. */
#ifndef MACROC_BASE_YAML_H
#define MACROC_BASE_YAML_H

#include "base/arena.h"

typedef enum : uint8_t {
    YAML_IS_NULL, /* nothing, `~` or `null`, without quotes; `text` has the spelling */
    YAML_IS_SCALAR,
    YAML_IS_LIST,
    YAML_IS_MAPPING,
} YamlKind;

typedef struct YamlNode YamlNode;

typedef struct {
    const YamlNode *key, *value; /* keys are scalars, and no two of a mapping are equal */
} YamlPair;

struct YamlNode {
    YamlKind kind;
    bool is_json_null;   /* the `null` of a JSON document, which is never text */
    uint32_t start, end; /* bytes of the input: a Span is {source, start, end} */
    uint32_t count;      /* of items or pairs */
    Str text;            /* of a scalar; may borrow from the input */
    union {
        const YamlNode *const *items;
        const YamlPair *pairs;
    };
};

typedef struct {
    Str message;
    uint32_t start, end;
} YamlError;

/* Parses `input` from the byte `offset` on and returns the root; a null node if it is empty.
 * Returns NULL and sets `*error` if it is malformed, has a duplicate key, or exceeds a limit. */
[[nodiscard]] const YamlNode *yaml_read_document(Arena *arena, Str input, size_t offset,
                                                 YamlError *error);

/* Returns the value of `key` in `node`; NULL if `key` is absent, or `node` is NULL or not a
 * mapping. */
const YamlNode *yaml_get_member(const YamlNode *node, const char *key);

/* Returns the name of `kind` for messages, such as "a list". */
const char *yaml_get_kind_name(YamlKind kind);

#endif
