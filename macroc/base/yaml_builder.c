#include "base/yaml_builder.h"

#include "base/buf.h"
#include "base/map.h"
#include "base/utf8.h"

constexpr int MAX_UNHASHED_KEYS = 12; /* up to here, comparing keys is faster than hashing them */

const char yaml_merge_key[] = "<<";

void *yaml_builder_fail(YamlBuilder *builder, size_t start, size_t end, Str message)
{
    *builder->problem = (YamlError){message, (uint32_t)start, (uint32_t)end};
    return nullptr;
}

static bool fail_at_node(YamlBuilder *builder, const YamlNode *node, Str message)
{
    yaml_builder_fail(builder, node->start, node->end, message);
    return false;
}

bool yaml_builder_check_depth(YamlBuilder *builder, const YamlNode *node, unsigned depth)
{
    return depth < YAML_MAX_DEPTH ||
           fail_at_node(builder, node,
                        str_printf(builder->arena, "nesting exceeds the limit of %d levels",
                                   YAML_MAX_DEPTH));
}

bool yaml_builder_count_node(YamlBuilder *builder, const YamlNode *node)
{
    return builder->weight + ++builder->node_count * YAML_PARSE_WEIGHT <= YAML_MAX_WEIGHT ||
           fail_at_node(builder, node,
                        STR("the document exceeds the limit of 8,000,000 values, or of 32,000,000 "
                            "with its aliases expanded"));
}

typedef struct {
    YamlPair *pairs;
    uint32_t count;
    Map keys; /* used if it has an arena */
} Mapping;

/* Returns false if the key is already present. */
static bool add_pair(Mapping *mapping, YamlPair pair)
{
    if (mapping->keys.arena && !map_add(&mapping->keys, pair.key->text))
        return false;
    for (size_t i = 0; !mapping->keys.arena && i < mapping->count; i++)
        if (str_equal(mapping->pairs[i].key->text, pair.key->text))
            return false;
    mapping->pairs[mapping->count++] = pair;
    return true;
}

/* A merge key has one mapping or a list of them. */
static size_t get_merged_mappings(const YamlNode *const *value, const YamlNode *const **mappings)
{
    bool is_list = (*value)->kind == YAML_IS_LIST;
    *mappings = is_list ? (*value)->items : value;
    return is_list ? (*value)->count : 1;
}

/* Returns the maximum number of pairs that `children` can yield; STR_NONE on failure. */
static size_t count_pairs(YamlBuilder *builder, const YamlNode *const *children, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i += 2) {
        const YamlNode *key = children[i], *const * merged;
        if (key->kind == YAML_IS_LIST || key->kind == YAML_IS_MAPPING) {
            fail_at_node(builder, key, STR("a key must be text; put it in quotes"));
            return STR_NONE;
        }
        if (key->text.ptr != yaml_merge_key) {
            total++;
            continue;
        }
        for (size_t left = get_merged_mappings(&children[i + 1], &merged); left--; merged++) {
            if ((*merged)->kind != YAML_IS_MAPPING) {
                fail_at_node(builder, key, STR("`<<` merges a mapping or a list of mappings"));
                return STR_NONE;
            }
            total += (*merged)->count;
        }
    }
    return total;
}

/* A mapping's own keys take precedence, then those that are merged first. */
static bool fill_mapping(YamlBuilder *builder, Mapping *mapping, const YamlNode *const *children,
                         size_t count)
{
    for (size_t i = 0; i < count; i += 2) {
        const YamlNode *key = children[i];
        if (key->text.ptr != yaml_merge_key && !add_pair(mapping, (YamlPair){key, children[i + 1]}))
            return fail_at_node(
                builder, key,
                str_printf(builder->arena, "duplicate key `%.*s`",
                           STR_ARG(utf8_abbreviate(builder->arena, key->text, 250))));
    }
    for (size_t i = 0; i < count; i += 2) {
        const YamlNode *const *merged;
        if (children[i]->text.ptr != yaml_merge_key)
            continue;
        for (size_t left = get_merged_mappings(&children[i + 1], &merged); left--; merged++)
            for (size_t at = 0; at < (*merged)->count; at++)
                add_pair(mapping, (*merged)->pairs[at]);
    }
    return true;
}

static bool make_mapping(YamlBuilder *builder, YamlNode *node, const YamlNode *const *children,
                         size_t count)
{
    size_t max_count = count_pairs(builder, children, count);
    if (max_count == STR_NONE)
        return false;
    ArenaMark mark = arena_get_mark(builder->scratch);
    Mapping mapping = {.pairs = arena_alloc_bytes(builder->arena, max_count * sizeof(YamlPair))};
    if (max_count > MAX_UNHASHED_KEYS) {
        mapping.keys = (Map){.arena = builder->scratch, .is_case_sensitive = true};
        map_reserve(&mapping.keys, max_count);
    }
    bool is_filled = fill_mapping(builder, &mapping, children, count);
    arena_rewind(builder->scratch, mark);
    node->pairs = mapping.pairs;
    node->count = mapping.count;
    return is_filled;
}

bool yaml_builder_close_collection(YamlBuilder *builder, YamlNode *node, size_t first_child)
{
    size_t count = builder->children.count - first_child;
    builder->children.count = first_child;
    if (!count)
        return true;
    const YamlNode **children = builder->children.items + first_child;
    if (node->kind == YAML_IS_MAPPING)
        return make_mapping(builder, node, children, count);
    size_t size = count * sizeof *children;
    node->items = memcpy(arena_alloc_bytes(builder->arena, size), children, size);
    node->count = (uint32_t)count;
    return true;
}
