#include "base/yaml.h"

#include "base/buf.h"
#include "base/json_parser.h"
#include "base/map.h"
#include "base/utf8.h"
#include "base/yaml_builder.h"

#include <yaml.h>

typedef struct {
    const YamlNode *node; /* NULL while it is still being read */
    size_t weight;
} Anchor;

typedef struct {
    YamlBuilder builder;
    yaml_parser_t parser;
    yaml_event_t event;
    Str input;
    size_t offset;          /* where parsing began */
    size_t character, byte; /* one position, relative to `offset`, in both units */
    Map anchors;            /* to Anchor */
    bool is_relaxed_json;   /* JSON with a comment, a trailing comma or other YAML syntax */
} YamlReader;

static void *report_node_error(YamlReader *reader, const YamlNode *node, Str message)
{
    return yaml_builder_fail(&reader->builder, node->start, node->end, message);
}

static uint32_t get_input_offset(const YamlReader *reader, size_t byte)
{
    size_t offset = reader->offset + byte;
    return (uint32_t)(offset < reader->input.len ? offset : reader->input.len);
}

/* libyaml counts characters, and spans count bytes. */
static uint32_t get_mark_offset(YamlReader *reader, yaml_mark_t mark)
{
    Str text = str_skip(reader->input, reader->offset);
    for (; reader->character < mark.index && reader->byte < text.len; reader->character++)
        while (++reader->byte < text.len && utf8_is_continuation(text.ptr[reader->byte]))
            ;
    for (; reader->character > mark.index; reader->character--)
        while (utf8_is_continuation(text.ptr[--reader->byte]))
            ;
    return get_input_offset(reader, reader->byte);
}

static const char *guess_error_cause(Str input, size_t offset)
{
    Str before = str_slice(input, 0, offset), after = str_skip(input, offset);
    if (str_has_prefix(after, STR("\t")))
        return "; indent with spaces, not tabs";
    if (str_has_prefix(after, STR("```")))
        return "; remove the Markdown fence";
    if (str_has_prefix(after, STR("\033[")))
        return "; save the output without colours";
    if (offset < 2 && str_has_prefix(after, STR("\0")))
        return "; if this is UTF-16, save it as UTF-8";
    if (str_find(before, STR(":\xc2\xa0")) != STR_NONE)
        return "; an earlier colon is followed by a no-break space";
    return "";
}

static size_t get_error_offset(YamlReader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    if (parser->error == YAML_READER_ERROR)
        return get_input_offset(reader, parser->problem_offset);
    size_t offset = get_mark_offset(reader, parser->problem_mark);
    /* An unclosed quote or a key with no colon is detected only after the location of the error. */
    bool is_reported_later =
        parser->context && (offset == reader->input.len || strstr(parser->context, "simple key"));
    return is_reported_later ? get_mark_offset(reader, parser->context_mark) : offset;
}

static void report_parser_error(YamlReader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        arena_raise_oom(reader->builder.arena);
    bool is_encoding = parser->error == YAML_READER_ERROR && !strstr(parser->problem, "control");
    size_t offset = get_error_offset(reader);
    Buf message = {.arena = reader->builder.arena};
    buf_printf(&message, "%s: %s",
               is_encoding ? "this is not UTF-8 text" : "malformed YAML or JSON", parser->problem);
    if (parser->context)
        buf_printf(&message, " %s", parser->context);
    buf_add_c(&message, guess_error_cause(reader->input, offset));
    yaml_builder_fail(&reader->builder, offset, offset, buf_finish(&message));
}

static bool read_next_event(YamlReader *reader)
{
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    report_parser_error(reader);
    return false;
}

/* Returns whether a tag would swallow text, as in `START: !Busy`, or hide that the rest is not the
 * value, as Ansible's `!vault` does. The standard tags and those that Ansible and Ruby write are
 * accepted. */
static bool has_unknown_tag(const yaml_event_t *event)
{
    Str tag = str_from_c((const char *)event->data.scalar.tag);
    return str_has_prefix(tag, STR("!")) && !str_equal(tag, STR("!unsafe")) &&
           !str_equal(tag, STR("!binary")) && !str_has_prefix(tag, STR("!ruby/"));
}

static void read_scalar(YamlReader *reader, YamlNode *node)
{
    const yaml_event_t *event = &reader->event;
    Str text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    bool is_plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    Str source_text = str_slice(reader->input, node->start + !is_plain, node->end - !is_plain);
    node->text =
        str_equal(source_text, text) ? source_text : arena_copy(reader->builder.arena, text);
    node->kind = YAML_IS_SCALAR;
    reader->builder.weight += text.len / YAML_BYTES_PER_WEIGHT;
    if (!is_plain || event->data.scalar.tag)
        return;
    if (str_equal(text, STR("<<")))
        node->text.ptr = yaml_merge_key;
    if (!text.len || str_equal(text, STR("~")) || str_equal_nocase(text, STR("null")))
        node->kind = YAML_IS_NULL;
    node->is_json_null = reader->is_relaxed_json && str_equal(text, STR("null"));
}

static const YamlNode *read_node(YamlReader *reader, unsigned depth);

static bool read_collection(YamlReader *reader, YamlNode *node, unsigned depth)
{
    if (!yaml_builder_check_depth(&reader->builder, node, depth))
        return false;
    bool is_list = reader->event.type == YAML_SEQUENCE_START_EVENT;
    node->kind = is_list ? YAML_IS_LIST : YAML_IS_MAPPING;
    size_t first = reader->builder.children.count;
    for (;;) {
        if (!read_next_event(reader))
            return false;
        if (reader->event.type == (is_list ? YAML_SEQUENCE_END_EVENT : YAML_MAPPING_END_EVENT))
            break;
        const YamlNode *child = read_node(reader, depth + 1);
        if (!child)
            return false;
        VEC_PUSH(reader->builder.scratch, &reader->builder.children, child);
    }
    node->end = get_mark_offset(reader, reader->event.end_mark);
    return yaml_builder_close_collection(&reader->builder, node, first);
}

static const YamlNode *follow_alias(YamlReader *reader, const YamlNode *position)
{
    Str name = str_from_c((const char *)reader->event.data.alias.anchor);
    const Anchor *anchor = map_get(&reader->anchors, name);
    if (!anchor || !anchor->node)
        return report_node_error(reader, position,
                                 anchor ? STR("this alias is inside its own anchor")
                                        : STR("undefined alias; put text that starts "
                                              "with `*` in quotes"));
    reader->builder.weight += anchor->weight;
    return anchor->node;
}

static Anchor *begin_anchor(YamlReader *reader)
{
    const yaml_event_t *event = &reader->event;
    const yaml_char_t *name = event->type == YAML_SCALAR_EVENT ? event->data.scalar.anchor
                              : event->type == YAML_SEQUENCE_START_EVENT
                                  ? event->data.sequence_start.anchor
                                  : event->data.mapping_start.anchor;
    if (!name)
        return nullptr;
    Anchor *anchor = NEW(reader->builder.scratch, Anchor);
    map_put(&reader->anchors, arena_copy(reader->builder.scratch, str_from_c((const char *)name)),
            anchor);
    return anchor;
}

static const YamlNode *read_literal_node(YamlReader *reader, YamlNode position, unsigned depth)
{
    if (reader->event.type == YAML_SCALAR_EVENT && has_unknown_tag(&reader->event))
        return report_node_error(reader, &position,
                                 STR("unknown YAML tag; put text that starts with `!` in quotes"));
    size_t weight_before = reader->builder.weight++;
    Anchor *anchor = begin_anchor(reader);
    YamlNode *node = arena_alloc_bytes(reader->builder.arena, sizeof *node);
    *node = position;
    if (reader->event.type == YAML_SCALAR_EVENT)
        read_scalar(reader, node);
    else if (!read_collection(reader, node, depth))
        return nullptr;
    if (anchor)
        *anchor = (Anchor){node, reader->builder.weight - weight_before};
    return node;
}

/* Reads the node that starts at the current event. */
static const YamlNode *read_node(YamlReader *reader, unsigned depth)
{
    YamlNode position = {.start = get_mark_offset(reader, reader->event.start_mark)};
    position.end = get_mark_offset(reader, reader->event.end_mark);
    const YamlNode *node = reader->event.type == YAML_ALIAS_EVENT
                               ? follow_alias(reader, &position)
                               : read_literal_node(reader, position, depth);
    return node && yaml_builder_count_node(&reader->builder, &position) ? node : nullptr;
}

static const YamlNode *read_document(YamlReader *reader)
{
    if (!read_next_event(reader))
        return nullptr;
    const YamlNode *root = nullptr;
    while (read_next_event(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return root ? root : NEW(reader->builder.arena, YamlNode);
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const YamlNode *node = read_next_event(reader) ? read_node(reader, 0) : nullptr;
        if (!node)
            return nullptr;
        if (root && node->kind != YAML_IS_NULL)
            return yaml_builder_fail(&reader->builder, node->start, node->start,
                                     STR("a second YAML document starts here; only one is read"));
        root = root ? root : node;
    }
    return nullptr;
}

/* libyaml compares each %TAG directive with all before it, and copies its text at each use. */
static size_t find_tag_directive(Str text)
{
    static const Str line_ends[] = {STR_INIT("\n"), STR_INIT("\r"), STR_INIT("\xc2\x85"),
                                    STR_INIT("\xe2\x80\xa8"), STR_INIT("\xe2\x80\xa9")};
    for (size_t offset = 0, found;
         (found = str_find(str_skip(text, offset), STR("%TAG"))) != STR_NONE; offset++) {
        offset += found;
        for (size_t i = 0; i < COUNT(line_ends); i++)
            if (!offset || str_has_suffix(str_slice(text, 0, offset), line_ends[i]))
                return offset;
    }
    return STR_NONE;
}

static void release_parser(void *context)
{
    YamlReader *reader = context;
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
}

static const YamlNode *parse_text(YamlReader *reader, Str text)
{
    if (has_utf16_bom(text))
        return yaml_builder_fail(&reader->builder, 0, 0,
                                 STR("this is UTF-16 text; save it as UTF-8"));
    size_t directive = find_tag_directive(text);
    if (directive != STR_NONE)
        return yaml_builder_fail(&reader->builder, get_input_offset(reader, directive),
                                 get_input_offset(reader, directive + 4),
                                 STR("macroc does not read YAML's %TAG directive"));
    if (!yaml_parser_initialize(&reader->parser))
        arena_raise_oom(reader->builder.arena);
    arena_defer(reader->builder.scratch, release_parser, reader);
    yaml_parser_set_encoding(&reader->parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)(text.len ? text.ptr : ""),
                                 text.len);
    return read_document(reader);
}

static const YamlNode *parse_yaml(YamlBuilder builder, Str input, size_t offset,
                                  bool is_relaxed_json)
{
    YamlReader *reader = NEW(builder.scratch, YamlReader);
    *reader = (YamlReader){.builder = builder,
                           .input = input,
                           .offset = offset,
                           .anchors = {.arena = builder.scratch, .is_case_sensitive = true},
                           .is_relaxed_json = is_relaxed_json};
    return parse_text(reader, str_skip(input, offset));
}

/* Returns whether the first token after the opening brackets is a string or a closing bracket. */
static bool starts_like_json(Str text)
{
    bool is_in_collection = false;
    for (size_t offset = 0; (offset = str_skip_class(text, offset, CHAR_SPACE)) < text.len;
         offset++) {
        if (text.ptr[offset] != '{' && text.ptr[offset] != '[')
            return is_in_collection && str_has_char(STR("\"}]"), text.ptr[offset]);
        is_in_collection = true;
    }
    return false;
}

/* Invalid JSON may be valid YAML. If it is neither, the error is that of the JSON parser. */
static const YamlNode *parse_json_or_yaml(YamlBuilder builder, Str input, size_t offset)
{
    bool has_syntax_error;
    const YamlNode *root = json_parse_document(builder, input, offset, &has_syntax_error);
    if (!has_syntax_error)
        return root;
    builder.problem = NEW(builder.scratch, YamlError);
    return parse_yaml(builder, input, offset, true);
}

const YamlNode *yaml_read_document(Arena *arena, Str input, size_t offset, YamlError *error)
{
    YamlBuilder builder = {.arena = arena, .scratch = arena_create_child(arena), .problem = error};
    offset = offset ? offset : utf8_get_bom_length(input);
    const YamlNode *root = starts_like_json(str_skip(input, offset))
                               ? parse_json_or_yaml(builder, input, offset)
                               : parse_yaml(builder, input, offset, false);
    arena_free(builder.scratch);
    return root;
}

const YamlNode *yaml_get_member(const YamlNode *node, const char *key)
{
    Str key_text = str_from_c(key);
    for (size_t i = 0; node && node->kind == YAML_IS_MAPPING && i < node->count; i++)
        if (str_equal(node->pairs[i].key->text, key_text))
            return node->pairs[i].value;
    return nullptr;
}

const char *yaml_get_kind_name(YamlKind kind)
{
    static const char names[][16] = {"empty", "a single value", "a list", "a mapping"};
    return names[kind];
}
