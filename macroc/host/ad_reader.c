#include "host/ad_reader.h"

#include "base/utf8.h"
#include "host/machine_ad.h"

typedef struct {
    AdReader *reader;
    Arena *arena;
    YamlNode *ad;
    YamlPair *pairs; /* has capacity for every key of the reader */
} AdBuilder;

static bool set_error(AdReader *reader, size_t offset, Str message)
{
    reader->error = (YamlError){message, (uint32_t)offset, (uint32_t)offset};
    return false;
}

/* Returns the offset after the string that starts at `text[start]`, or STR_NONE. */
static size_t skip_string(Str text, size_t start)
{
    for (size_t i = start + 1; i < text.len; i++) {
        if (text.ptr[i] == '"')
            return i + 1;
        i += text.ptr[i] == '\\';
    }
    return STR_NONE;
}

static bool is_number(Str text)
{
    size_t end = str_skip_digits(text, 0);
    return end && (end == text.len ||
                   (text.ptr[end] == '.' && str_skip_digits(text, end + 1) == text.len));
}

/* Returns the node for `raw`, a slice of the text, or NULL unless it is a number or a string. */
static const YamlNode *decode_literal(const AdBuilder *builder, Str raw)
{
    Str text = builder->reader->text;
    size_t start = (size_t)(raw.ptr - text.ptr), end = start + raw.len;
    bool is_string = str_has_prefix(raw, STR("\"")) && skip_string(raw, 0) == raw.len;
    if (is_string ? str_has_prefix(raw, STR("\"\\/Expr(")) : !is_number(raw))
        return nullptr;
    if (str_has_char(raw, '\\'))
        return yaml_read_document(builder->arena, str_slice(text, 0, end), start, &(YamlError){});
    YamlNode *node = NEW(builder->arena, YamlNode);
    *node = (YamlNode){YAML_IS_SCALAR, .start = (uint32_t)start, .end = (uint32_t)end,
                       .text = is_string ? str_slice(raw, 1, raw.len - 1) : raw};
    return node;
}

static bool add_attribute(AdBuilder *builder, Str name, Str raw)
{
    const YamlNode *key = map_get(&builder->reader->keys, name);
    const YamlNode *value = key ? decode_literal(builder, str_trim(raw)) : nullptr;
    if (!value)
        return true;
    for (size_t i = 0; i < builder->ad->count; i++)
        if (builder->pairs[i].key == key)
            return set_error(builder->reader, value->start, STR("duplicate attribute in one ad"));
    builder->pairs[builder->ad->count++] = (YamlPair){key, value};
    return true;
}

/* Returns the offset of the `,` or closing bracket after the value at `offset`, or STR_NONE. */
static size_t skip_json_value(Str text, size_t offset)
{
    for (size_t depth = 0; offset < text.len;) {
        char c = text.ptr[offset];
        bool is_closing = c == '}' || c == ']';
        if (!depth && (c == ',' || is_closing))
            return offset;
        depth += (size_t)((c == '{' || c == '[') - is_closing);
        offset = c == '"' ? skip_string(text, offset) : offset + 1;
    }
    return STR_NONE;
}

/* Skips whitespace, then consumes `c` if it is next. */
static bool consume_char(AdReader *reader, char c)
{
    reader->offset = str_skip_class(reader->text, reader->offset, CHAR_SPACE);
    bool is_present = reader->offset < reader->text.len && reader->text.ptr[reader->offset] == c;
    reader->offset += is_present;
    return is_present;
}

static bool read_json_ad(AdBuilder *builder)
{
    AdReader *reader = builder->reader;
    if (!consume_char(reader, '{'))
        return set_error(reader, reader->offset, STR("malformed JSON: expected an ad"));
    while (consume_char(reader, '"')) {
        size_t start = reader->offset, name_end = skip_string(reader->text, start - 1);
        reader->offset = name_end == STR_NONE ? reader->text.len : name_end;
        size_t end =
            consume_char(reader, ':') ? skip_json_value(reader->text, reader->offset) : STR_NONE;
        if (end == STR_NONE)
            return set_error(reader, start - 1,
                             STR("malformed JSON: this attribute is incomplete"));
        if (!add_attribute(builder, str_slice(reader->text, start, name_end - 1),
                           str_slice(reader->text, reader->offset, end)))
            return false;
        reader->offset = end + (reader->text.ptr[end] == ',');
    }
    return consume_char(reader, '}') ||
           set_error(reader, reader->offset, STR("malformed JSON: expected an attribute or `}`"));
}

/* An ad ends at a blank line. */
static bool read_long_ad(AdBuilder *builder)
{
    AdReader *reader = builder->reader;
    for (bool has_attribute = false; reader->offset < reader->text.len;) {
        size_t start = reader->offset;
        Str rest = str_skip(reader->text, start), line;
        str_split_first(&rest, reader->newline, &line);
        reader->offset = reader->text.len - rest.len;
        line = str_trim(line);
        if (!line.len && has_attribute)
            break;
        if (!line.len || line.ptr[0] == '#')
            continue;
        size_t name_end = str_skip_class(line, 0, CHAR_NAME);
        Str value = str_trim_left(str_skip(line, name_end));
        if (!name_end || !str_has_prefix(value, STR("=")))
            return set_error(reader, start, STR("expected a line of the form `Attribute = value`"));
        has_attribute = true;
        if (!add_attribute(builder, str_slice(line, 0, name_end), str_skip(value, 1)))
            return false;
    }
    return true;
}

/* Skips the punctuation between ads. Several arrays may be concatenated. */
static void skip_separators(AdReader *reader)
{
    while (reader->is_json) {
        if (consume_char(reader, reader->is_in_array ? ']' : '['))
            reader->is_in_array = !reader->is_in_array;
        else if (!consume_char(reader, ','))
            return;
    }
    for (Str comment; consume_char(reader, '#'); reader->offset += comment.len)
        str_split_first(
            &(Str){reader->text.ptr + reader->offset, reader->text.len - reader->offset},
            reader->newline, &comment);
}

const YamlNode *ad_reader_read_next(AdReader *reader, Arena *arena)
{
    skip_separators(reader);
    if (reader->offset == reader->text.len && !reader->is_in_array)
        return nullptr;
    AdBuilder builder = {reader, arena, NEW(arena, YamlNode),
                         NEW_ARRAY(arena, YamlPair, reader->keys.count)};
    *builder.ad = (YamlNode){YAML_IS_MAPPING, .start = (uint32_t)reader->offset,
                             .end = (uint32_t)reader->offset, .pairs = builder.pairs};
    return (reader->is_json ? read_json_ad : read_long_ad)(&builder) ? builder.ad : nullptr;
}

AdReader ad_reader_open(Arena *arena, Str text)
{
    size_t start = str_skip_class(text, utf8_get_bom_length(text), CHAR_SPACE);
    AdReader reader = {text, start, start < text.len && str_has_char(STR("[{"), text.ptr[start]),
                       .keys = {.arena = arena}};
    reader.newline = str_has_char(text, '\n') ? '\n' : '\r';
    Str name;
    for (size_t i = 0; (name = machine_ad_get_attribute_name(i)).len; i++) {
        YamlNode *key = NEW(arena, YamlNode);
        *key = (YamlNode){YAML_IS_SCALAR, .text = name};
        map_put(&reader.keys, name, key);
    }
    return reader;
}

bool is_ad_output(Arena *arena, Str text)
{
    ArenaMark mark = arena_get_mark(arena);
    AdReader reader = ad_reader_open(arena, text);
    const YamlNode *ad = ad_reader_read_next(&reader, arena);
    /* A facts file may have the site fact MACHINE. */
    bool is_ad = is_machine_ad(ad) || yaml_get_member(ad, "MyType") ||
                 (yaml_get_member(ad, "Machine") && (reader.is_in_array || !reader.is_json));
    arena_rewind(arena, mark);
    return is_ad;
}
