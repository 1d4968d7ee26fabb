#include "base/json_parser.h"

#include "base/buf.h"
#include "base/utf8.h"

#include <stdlib.h>
#include <yajl/yajl_parse.h>

enum { ESCAPE_LENGTH = sizeof "\\uXXXX" - 1 };

typedef struct {
    YamlNode *node;
    size_t first_child; /* index in YamlBuilder.children */
} OpenCollection;

typedef struct {
    YamlBuilder builder;
    yajl_handle handle;
    Str input;
    size_t offset;    /* in `input`, of the first byte that YAJL reads */
    size_t token_end; /* in `input`, of the previous token */
    unsigned depth;
    OpenCollection collections[YAML_MAX_DEPTH];
} JsonParser;

/* YAJL does not check for allocation failure, so it allocates from an arena, which does not return
 * on failure. Each block is preceded by its size. */
static void *reallocate_block(void *arena, void *block, size_t size)
{
    uint64_t *header = block ? (uint64_t *)block - 1 : nullptr;
    header = header ? arena_resize(arena, header, sizeof *header + *header, sizeof *header + size)
                    : arena_alloc_bytes(arena, sizeof *header + size);
    *header = size;
    return header + 1;
}

static void *allocate_block(void *arena, size_t size)
{
    return reallocate_block(arena, nullptr, size);
}

static void ignore_free(void *, void *)
{
}

/* Returns the offset of the token that follows the previous one. */
static size_t find_token_start(const JsonParser *parser)
{
    size_t start = str_skip_class(parser->input, parser->token_end, CHAR_SPACE);
    bool is_separator = start < parser->input.len &&
                        (parser->input.ptr[start] == ',' || parser->input.ptr[start] == ':');
    return is_separator ? str_skip_class(parser->input, start + 1, CHAR_SPACE) : start;
}

static uint32_t consume_token(JsonParser *parser)
{
    parser->token_end = parser->offset + yajl_get_bytes_consumed(parser->handle);
    return (uint32_t)parser->token_end;
}

/* Returns a node with the range of the current token, and with the token as its text. */
static YamlNode *create_node(JsonParser *parser, YamlKind kind)
{
    uint32_t start = (uint32_t)find_token_start(parser), end = consume_token(parser);
    YamlNode *node = arena_alloc_bytes(parser->builder.arena, sizeof *node);
    *node = (YamlNode){
        .kind = kind, .start = start, .end = end, .text = str_slice(parser->input, start, end)};
    return node;
}

static bool push_node(JsonParser *parser, const YamlNode *node)
{
    YamlBuilder *builder = &parser->builder;
    VEC_PUSH(builder->scratch, &builder->children, node);
    builder->weight += 1 + node->text.len / YAML_BYTES_PER_WEIGHT;
    return yaml_builder_count_node(builder, node);
}

static int handle_null(void *parser)
{
    YamlNode *node = create_node(parser, YAML_IS_NULL);
    node->is_json_null = true;
    return push_node(parser, node);
}

static int handle_boolean(void *parser, int)
{
    return push_node(parser, create_node(parser, YAML_IS_SCALAR));
}

static int handle_number(void *parser, const char *, size_t)
{
    return push_node(parser, create_node(parser, YAML_IS_SCALAR));
}

static int handle_string(void *context, const unsigned char *bytes, size_t length)
{
    JsonParser *parser = context;
    YamlNode *node = create_node(parser, YAML_IS_SCALAR);
    /* Every escape is longer than its value, so equal lengths mean equal text. */
    Str unquoted = str_slice(node->text, 1, node->text.len - 1);
    node->text = unquoted.len == length
                     ? unquoted
                     : arena_copy(parser->builder.arena, (Str){(const char *)bytes, length});
    return push_node(parser, node);
}

static bool open_collection(JsonParser *parser, YamlKind kind)
{
    YamlNode *node = create_node(parser, kind);
    node->text = (Str){};
    if (!yaml_builder_check_depth(&parser->builder, node, parser->depth))
        return false;
    parser->collections[parser->depth++] = (OpenCollection){node, parser->builder.children.count};
    return true;
}

static int handle_object_start(void *parser)
{
    return open_collection(parser, YAML_IS_MAPPING);
}

static int handle_array_start(void *parser)
{
    return open_collection(parser, YAML_IS_LIST);
}

static int handle_collection_end(void *context)
{
    JsonParser *parser = context;
    OpenCollection collection = parser->collections[--parser->depth];
    collection.node->end = consume_token(parser);
    return yaml_builder_close_collection(&parser->builder, collection.node,
                                         collection.first_child) &&
           push_node(parser, collection.node);
}

/* Returns the UTF-16 code unit of a \uXXXX escape at `text[at]`, or 0. */
static unsigned long parse_code_unit(Str text, size_t at)
{
    Str escape = str_slice(text, at, at + ESCAPE_LENGTH);
    if (escape.len < ESCAPE_LENGTH || !str_has_prefix(escape, STR("\\u")))
        return 0;
    char digits[5] = "";
    return strtoul(memcpy(digits, escape.ptr + 2, 4), nullptr, 16);
}

/* Python writes an unpaired surrogate for each byte that is not UTF-8, and YAJL would decode it to
 * invalid UTF-8 or drop the next character. Returns `text` with \ufffd for each, at equal offsets.
 */
static Str replace_unpaired_surrogates(Arena *arena, Str text)
{
    char *copy = nullptr;
    for (size_t at = 0, found; (found = str_find_char(str_skip(text, at), '\\')) != STR_NONE;
         at += 2) {
        at += found;
        unsigned long unit = parse_code_unit(text, at);
        if (unit >> 10 == 0xd800 >> 10 &&
            parse_code_unit(text, at + ESCAPE_LENGTH) >> 10 == 0xdc00 >> 10) {
            at += ESCAPE_LENGTH;
        } else if (unit >= 0xd800 && unit <= 0xdfff) {
            copy = copy ? copy : arena_copy_c_string(arena, text);
            memcpy(copy + at, "\\ufffd", ESCAPE_LENGTH);
        }
    }
    return copy ? (Str){copy, text.len} : text;
}

/* Returns the offset of the first byte that is not UTF-8, or STR_NONE. YAJL's own check accepts
 * overlong forms and surrogates. */
static size_t find_invalid_utf8(Str text)
{
    for (size_t at = 0, length; at < text.len; at += length) {
        uint64_t word = UINT64_MAX;
        uint32_t code_point;
        if (text.len - at >= sizeof word)
            memcpy(&word, text.ptr + at, sizeof word);
        length =
            word & 0x8080808080808080 ? utf8_decode(str_skip(text, at), &code_point) : sizeof word;
        if (!length)
            return at;
    }
    return STR_NONE;
}

/* Returns the reason for a syntax error, after yajl_parse() has returned `status`. */
static Str describe_syntax_error(const JsonParser *parser, yajl_status status)
{
    if (status == yajl_status_ok)
        return parser->depth ? STR("unexpected end of input") : STR("trailing garbage");
    Str reason = str_from_c((const char *)yajl_get_error(parser->handle, false, nullptr, 0)),
        category;
    str_split_first(&reason, ':', &category);
    return str_trim(reason);
}

const YamlNode *json_parse_document(YamlBuilder builder, Str input, size_t offset,
                                    bool *has_syntax_error)
{
    *has_syntax_error = false;
    Str text = str_skip(input, offset);
    size_t invalid = find_invalid_utf8(text);
    if (invalid != STR_NONE)
        return yaml_builder_fail(&builder, offset + invalid, offset + invalid,
                                 STR("this is not UTF-8 text: invalid byte sequence"));
    text = replace_unpaired_surrogates(builder.scratch, text);
    const yajl_callbacks callbacks = {.yajl_null = handle_null,
                                      .yajl_boolean = handle_boolean,
                                      .yajl_number = handle_number,
                                      .yajl_string = handle_string,
                                      .yajl_start_map = handle_object_start,
                                      .yajl_map_key = handle_string,
                                      .yajl_end_map = handle_collection_end,
                                      .yajl_start_array = handle_array_start,
                                      .yajl_end_array = handle_collection_end};
    yajl_alloc_funcs allocator = {allocate_block, reallocate_block, ignore_free, builder.scratch};
    JsonParser parser = {.builder = builder, .input = input, .offset = offset, .token_end = offset};
    parser.handle = yajl_alloc(&callbacks, &allocator, &parser);
    yajl_config(parser.handle, yajl_dont_validate_strings, 1);
    yajl_status status = yajl_parse(parser.handle, (const unsigned char *)text.ptr, text.len);
    if (status == yajl_status_client_canceled)
        return nullptr;
    /* yajl_complete_parse() would accept an incomplete token after the document. */
    if (!parser.depth && str_skip_class(input, parser.token_end, CHAR_SPACE) == input.len)
        return parser.builder.children.items[0];
    *has_syntax_error = true;
    size_t start = find_token_start(&parser);
    Str reason = describe_syntax_error(&parser, status);
    return yaml_builder_fail(&builder, start, start,
                             STR_JOIN(builder.arena, STR("malformed JSON: "), reason));
}
