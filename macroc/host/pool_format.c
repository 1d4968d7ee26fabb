/* Detects the format of an argument of --pool from its content. A text that may be an inventory or
 * a file of variables is never quoted in a diagnostic, because it may contain secrets. */
#include "base/limits.h"
#include "base/utf8.h"
#include "host/ad_reader.h"
#include "host/host_source.h"

#include <iconv.h>

/* The complete ad of one slot has about 6 kB. */
constexpr size_t MAX_AD_FILE_BYTES = 1 << 30;

/* Returns the UTF-16 `text` in UTF-8, or `text` if it is malformed. PowerShell's `>` and a
 * spreadsheet's "Unicode text" write UTF-16. */
static Str convert_utf16(Arena *arena, Str text)
{
    size_t input_left = text.len - 2, capacity = text.len / 2 * 3, output_left = capacity;
    char *input = (char *)text.ptr + 2, *start = arena_alloc(arena, capacity + 1, 1);
    char *output = start;
    /* A static executable has no converter for UTF-16, but has these built in. */
    iconv_t converter = iconv_open("UTF-8", text.ptr[0] == '\xff' ? "UCS-2LE" : "UCS-2BE");
    if ((intptr_t)converter == -1)
        return text;
    iconv(converter, &input, &input_left, &output, &output_left);
    iconv_close(converter);
    return input_left ? text : (Str){start, capacity - output_left};
}

/* Returns the file of ads at `source->path`, which exceeds LIMIT_SOURCE_BYTES; or NULL if it is
 * another kind of file. */
static const Source *read_large_ad_file(const HostSource *source)
{
    FileContent content;
    if (source->provider || !S_ISREG(source->status.st_mode) ||
        source->status.st_size <= LIMIT_SOURCE_BYTES)
        return nullptr;
    ArenaMark mark = arena_get_mark(source->arena);
    if (!file_read(source->arena, source->path.ptr, MAX_AD_FILE_BYTES, &content) &&
        is_ad_output(source->arena, content.text))
        return source_create_from_content(source->arena, source->path, &content, false);
    arena_rewind(source->arena, mark);
    return nullptr;
}

static const Source *read_text(const HostSource *source)
{
    const Source *file = source->options->standard_input;
    if (!file || !str_equal(source->path, STR("-")))
        file = read_large_ad_file(source);
    if (!file)
        file = source_read_from(source->provider, source->arena, source->path, true,
                                source->validator.findings);
    if (!file || !has_utf16_bom(file->text))
        return file;
    Source *converted = NEW(source->arena, Source);
    *converted = *file;
    converted->text = convert_utf16(source->arena, file->text);
    return converted;
}

/* Moves the next line that is neither blank nor a comment from `*rest` to `*line`, trimmed. */
static bool consume_content_line(Str *rest, Str *line)
{
    while (str_next_token(rest, "\r\n", line)) {
        *line = str_trim(*line);
        if (line->len && line->ptr[0] != '#' && line->ptr[0] != ';')
            return true;
    }
    return false;
}

/* Returns whether `line` is "[group]" or "[group:vars]", with an optional comment. */
static bool is_ini_section(Str line)
{
    size_t end = str_find_char(line, ']');
    Str name = str_slice(line, 1, end), rest = str_trim(str_slice(line, end, STR_NONE));
    rest = str_trim(str_skip(rest, 1));
    return line.ptr[0] == '[' && name.len && end != STR_NONE && (!rest.len || rest.ptr[0] == '#') &&
           !str_has_char(name, ',') && !str_has_char(name, '"') && !str_has_char(name, '{');
}

static bool is_ini_inventory(Str text)
{
    for (Str line; consume_content_line(&text, &line);)
        if (is_ini_section(line) || str_has_char(str_slice(line, 0, str_find_char(line, '#')), '='))
            return true;
    return false;
}

static bool is_yaml_start(Str line)
{
    if (is_ini_section(line))
        return false;
    line = str_trim(str_slice(line, 0, str_find(line, STR(" #"))));
    size_t colon = str_find(line, STR(": "));
    colon = colon == STR_NONE ? str_find(line, STR(":\t")) : colon;
    if (line.ptr[0] == '[')
        return line.len == 1 || !is_word_char(line.ptr[1]) || str_has_suffix(line, STR("]"));
    return str_has_char(STR("{-%?&!"), line.ptr[0]) || str_has_suffix(line, STR(":")) ||
           colon < str_find_char(line, '=');
}

/* Returns whether a line of `text` starts with `key`, with no indentation. */
static bool has_top_level_key(Str text, Str key)
{
    for (Str line; str_next_token(&text, "\r\n", &line);)
        if (str_has_prefix(line, key))
            return true;
    return false;
}

/* For block YAML that macroc cannot parse, as with the tag !vault. */
static bool has_group_keys(Str text)
{
    for (Str line; consume_content_line(&text, &line);)
        if (str_equal(line, STR("hosts:")) || str_equal(line, STR("children:")))
            return true;
    return false;
}

static bool has_member_of_kind(const YamlNode *group, YamlKind kind)
{
    const YamlNode *hosts = yaml_get_member(group, "hosts");
    const YamlNode *children = yaml_get_member(group, "children");
    return (hosts && hosts->kind == kind) || (children && children->kind == kind);
}

/* Returns whether a group of `root` has `hosts` or `children` of `kind`. */
static bool has_group_of_kind(const YamlNode *root, YamlKind kind)
{
    for (size_t i = 0; root->kind == YAML_IS_MAPPING && i < root->count; i++)
        if (has_member_of_kind(root->pairs[i].value, kind))
            return true;
    return false;
}

static void report_malformed_document(HostSource *source, Str text, const YamlError *error)
{
    const Source *file = source->validator.source;
    bool is_pool_file = has_top_level_key(text, STR("hosts:"));
    if (!is_pool_file && has_group_keys(text)) {
        host_source_run_ansible(source);
        return;
    }
    Span span = {is_pool_file ? file : source_redact(source->arena, file), error->start,
                 error->end};
    validator_report_error(&source->validator, span, "%.*s", STR_ARG(error->message));
}

static void read_document(HostSource *source, Str text)
{
    const Source *file = source->validator.source;
    YamlError error;
    const YamlNode *root = yaml_read_document(source->arena, file->text, 0, &error);
    if (!root) {
        report_malformed_document(source, text, &error);
        return;
    }
    bool has_meta = yaml_get_member(yaml_get_member(root, "_meta"), "hostvars");
    /* `hosts` may also be the name of a group. */
    if (!has_meta && (root->kind == YAML_IS_LIST || yaml_get_member(root, "hosts") ||
                      yaml_get_member(root, FORMAT_KEY))) {
        host_source_read_pool_file(source, root);
        return;
    }
    source->validator.source = source_redact(source->arena, file);
    if (has_meta || has_group_of_kind(root, YAML_IS_LIST))
        host_source_read_inventory(source, file, root, false);
    else if (has_group_of_kind(root, YAML_IS_MAPPING) || yaml_get_member(root, "plugin"))
        host_source_run_ansible(source);
    else
        validator_report_error(&source->validator, (Span){source->validator.source, 0, 0},
                               "the pool %s has no hosts under `hosts:`", source->path.ptr);
}

/* Returns whether `text` is to be parsed as YAML or JSON. That includes an inventory's JSON after
 * Ansible's warnings, since the errors of a table would quote it. */
static bool is_document(Arena *arena, Str text, Str first_line)
{
    if (first_line.ptr[0] == '{' || str_has_char(text, '\0') ||
        str_find(text, STR("\"hostvars\"")) != STR_NONE)
        return true;
    /* The title above a table may look like a YAML key. */
    return is_yaml_start(first_line) &&
           (str_find(text, STR("hosts:")) != STR_NONE || !has_table_header(arena, text));
}

static void read_file(HostSource *source)
{
    const Source *file = source->validator.source = read_text(source);
    if (!file) {
        source->validator.error_count++;
        return;
    }
    Str text = str_skip(file->text, utf8_get_bom_length(file->text)), rest = text, first_line;
    if (!consume_content_line(&rest, &first_line))
        return;
    bool needs_ansible =
        str_has_prefix(text, STR("#!/")) || str_has_prefix(text, STR("$ANSIBLE_VAULT;"));
    if (is_ad_output(source->arena, text))
        host_source_read_ads(source);
    else if (!needs_ansible && is_document(source->arena, text, first_line))
        read_document(source, text);
    else if (!needs_ansible && (has_table_header(source->arena, text) || !is_ini_inventory(text)))
        host_source_read_table(source);
    else
        host_source_run_ansible(source);
}

void host_source_read(HostSource *source)
{
    bool exists =
        !str_equal(source->path, STR("-")) &&
        !provider_get_status(source->provider, source->arena, source->path, &source->status);
    bool is_directory = exists && S_ISDIR(source->status.st_mode);
    (is_directory ? host_source_read_directory : read_file)(source);
    if (!source->host_count && !source->validator.error_count)
        validator_report_error(&source->validator, (Span){source->validator.source, 0, 0},
                               "the pool %s has no %s", source->path.ptr,
                               is_directory ? "facts files" : "hosts");
}
