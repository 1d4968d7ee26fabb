#include "release/release_file.h"

#include "base/file.h"
#include "base/utf8.h"

#define FORMAT "1"

constexpr int MAX_FILE_MIB = 4;
constexpr int MAX_ERRORS = 20;

static const char escaped[] = "\"\\\n\r\t", escape_letters[] = "\"\\nrt";

typedef struct {
    Arena *arena;
    const Source *source;
    Findings *findings;
    ReleaseDraft *draft;
    Str rest;
    Map seen; /* the names seen in this file */
    size_t error_count;
    bool has_version, has_ended;
} ReleaseFileParser;

PRINTF_LIKE(3)
static Finding *report_error(ReleaseFileParser *parser, Str location, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    Finding *finding =
        findings_add_v(parser->findings, SEVERITY_ERROR, RULE_RELEASE_FILE,
                       source_get_slice_span(parser->source, location), format, args);
    va_end(args);
    parser->error_count++;
    return finding;
}

/* Even an empty result points into the source, so that it has a span. */
static Str consume_until(Str *rest, const char *delimiters)
{
    size_t len = 0;
    while (len < rest->len && !str_has_char(str_from_c(delimiters), rest->ptr[len]))
        len++;
    Str token = str_slice(*rest, 0, len);
    *rest = str_skip(*rest, len);
    return token;
}

static Str consume_word(Str *line)
{
    Str word = consume_until(line, " \t=");
    *line = str_trim_left(*line);
    return word;
}

static Str consume_line(ReleaseFileParser *parser)
{
    Str line = consume_until(&parser->rest, "\n");
    parser->rest = str_skip(parser->rest, 1);
    return str_has_suffix(line, STR("\r")) ? str_slice(line, 0, line.len - 1) : line;
}

static bool is_name(Str text, char extra_char)
{
    for (size_t i = 0; i < text.len; i++)
        if (!is_word_char(text.ptr[i]) && text.ptr[i] != extra_char)
            return false;
    return text.len && text.len <= RELEASE_MAX_NAME_BYTES;
}

static bool is_template_name(Str text)
{
    Str category;
    return str_split_first(&text, ':', &category) && is_name(category, '_') && is_name(text, '_') &&
           !str_equal_nocase(category, STR("MACROC"));
}

static Str parse_name(ReleaseFileParser *parser, Str *line, bool is_template)
{
    Str name = consume_word(line);
    if (is_template && !is_template_name(name))
        report_error(parser, name, "expected CATEGORY:Name, in a category other than MACROC");
    else if (!is_template && !is_name(name, '.'))
        report_error(parser, name, "expected a name of at most %d letters, digits, `_` and `.`",
                     RELEASE_MAX_NAME_BYTES);
    else if (!map_add(&parser->seen, name))
        report_error(parser, name, "`%.*s` is defined twice in this file", STR_ARG(name));
    return name;
}

static Str parse_quoted_text(ReleaseFileParser *parser, Str *line)
{
    Str opening = str_slice(*line, 0, 1);
    Buf text = {.arena = parser->arena};
    *line = str_skip(*line, 1);
    for (;;) {
        buf_add(&text, consume_until(line, "\"\\"));
        if (str_has_prefix(*line, STR("\"")))
            break;
        size_t escape_index =
            line->len > 1 ? str_find_char(str_from_c(escape_letters), line->ptr[1]) : STR_NONE;
        if (escape_index == STR_NONE) {
            if (line->len)
                report_error(parser, str_slice(*line, 0, 2),
                             "the escapes are \\\" \\\\ \\n \\r and \\t");
            else
                report_error(parser, opening, "missing closing quote");
            break;
        }
        buf_add_char(&text, escaped[escape_index]);
        *line = str_skip(*line, 2);
    }
    *line = str_skip(*line, 1);
    return buf_finish(&text);
}

static void read_default(ReleaseFileParser *parser, Str *line)
{
    size_t error_count = parser->error_count;
    DraftEntry *entry =
        draft_put_entry(&parser->draft->defaults, parse_name(parser, line, false), STR(""));
    if (str_has_prefix(*line, STR("\""))) {
        entry->text = parse_quoted_text(parser, line);
    } else if (str_has_prefix(*line, STR("="))) {
        entry->text = str_trim(str_skip(*line, 1));
        *line = STR("");
    } else if (error_count == parser->error_count) {
        report_error(parser, *line, "expected `=` or a quoted text after the name");
    }
}

static void read_build_statement(ReleaseFileParser *parser, Str *line)
{
    draft_put_entry(&parser->draft->defaults, parse_name(parser, line, false), STR(""))
        ->from_build = true;
}

static void read_template(ReleaseFileParser *parser, Str *line)
{
    Str name = parse_name(parser, line, true);
    Buf text = {.arena = parser->arena};
    while (str_has_prefix(parser->rest, STR("|"))) {
        Str body = str_skip(consume_line(parser), 1);
        buf_add(&text, str_skip(body, str_has_prefix(body, STR(" "))));
        buf_add_char(&text, '\n');
    }
    draft_put_entry(&parser->draft->templates, name, buf_finish(&text));
}

static void read_version(ReleaseFileParser *parser, Str *line)
{
    Str number = consume_word(line);
    if (parser->has_version)
        report_error(parser, number, "this file has a version already");
    else if (!version_parse(number, &parser->draft->version))
        report_error(parser, number, "expected a release number such as 25.7.2");
    parser->has_version = true;
}

static void read_end_statement(ReleaseFileParser *parser, Str *line)
{
    if (!parser->has_version)
        report_error(parser, *line, "the `version` line is missing");
    parser->has_ended = true;
}

static const struct {
    Str keyword;
    void (*read)(ReleaseFileParser *parser, Str *line);
} statements[] = {
    {STR_INIT("default"), read_default},   {STR_INIT("build"), read_build_statement},
    {STR_INIT("template"), read_template}, {STR_INIT("version"), read_version},
    {STR_INIT("end"), read_end_statement},
};

static void read_statement(ReleaseFileParser *parser, Str line)
{
    Str keyword = consume_word(&line);
    for (size_t i = 0; i < COUNT(statements); i++) {
        if (!str_equal_nocase(keyword, statements[i].keyword))
            continue;
        size_t error_count = parser->error_count;
        statements[i].read(parser, &line);
        if (line.len && error_count == parser->error_count)
            report_error(parser, line, "unexpected text at the end of the line");
        return;
    }
    report_error(parser, keyword, "expected `version`, `default`, `build`, `template` or `end`");
}

static bool read_marker(ReleaseFileParser *parser)
{
    Str line = str_trim(consume_line(parser));
    Str marker = consume_word(&line);
    if (!str_equal_nocase(marker, STR(RELEASE_FILE_MARKER)))
        finding_add_help(report_error(parser, marker,
                                      "a release file begins with `" RELEASE_FILE_MARKER " " FORMAT
                                      "`"),
                         "make one with `macroc release import`");
    else if (!str_equal(line, STR(FORMAT)))
        finding_add_help(
            report_error(parser, line, "this macroc reads only format " FORMAT " of release files"),
            "import the release again with this macroc");
    return !parser->error_count;
}

static void read_text(ReleaseFileParser *parser)
{
    size_t nul = str_find_char(parser->rest, '\0');
    if (nul != STR_NONE) {
        report_error(parser, str_slice(parser->rest, nul, nul + 1),
                     "a NUL byte: this file is binary or UTF-16, not a release file");
        return;
    }
    parser->rest = str_skip(parser->rest, utf8_get_bom_length(parser->rest));
    Str line = str_slice(parser->rest, 0, 0);
    if (!read_marker(parser))
        return;
    while (parser->rest.len && parser->error_count < MAX_ERRORS) {
        line = str_trim(consume_line(parser));
        if (!line.len || line.ptr[0] == '#')
            continue;
        if (parser->has_ended) {
            report_error(parser, line, "unexpected text after `end`");
            return;
        }
        read_statement(parser, line);
    }
    if (!parser->has_ended && !parser->rest.len)
        report_error(parser, line, "unexpected end of file: its last line should be `end`");
}

bool release_file_read_statement(const Source *source, Str statement, ReleaseDraft *draft,
                                 Findings *findings)
{
    Arena *arena = draft->defaults.arena;
    ReleaseFileParser parser = {.arena = arena,
                                .source = source,
                                .findings = findings,
                                .draft = draft,
                                .seen = {.arena = arena}};
    read_statement(&parser, statement);
    return !parser.error_count;
}

bool release_file_read(const char *path, ReleaseDraft *draft, Findings *findings)
{
    Arena *arena = draft->defaults.arena;
    FileContent content;
    int error = file_read_argument(arena, path, MAX_FILE_MIB << 20, &content);
    if (error) {
        Finding *finding =
            findings_add(findings, SEVERITY_ERROR, RULE_IO, (Span){},
                         "cannot read the release file `%s`: %s", path, file_describe_error(error));
        finding_add_help(
            finding,
            "a release is a number such as 24.0 or 25.7.2, or a file of at most %d MiB "
            "made by `macroc release import`",
            MAX_FILE_MIB);
        return false;
    }
    Source *source = NEW(arena, Source);
    *source = (Source){.name = arena_copy(arena, str_from_c(path)), .text = content.text};
    ReleaseFileParser parser = {.arena = arena,
                                .source = source,
                                .findings = findings,
                                .draft = draft,
                                .rest = content.text,
                                .seen = {.arena = arena}};
    read_text(&parser);
    return !parser.error_count;
}

static void write_default(Buf *out, const DraftEntry *entry)
{
    Str text = entry->text;
    buf_printf(out, "default %.*s ", STR_ARG(entry->name));
    if (str_trim(text).len == text.len && !str_has_char(text, '\n')) {
        buf_printf(out, "=%s%.*s\n", text.len ? " " : "", STR_ARG(text));
        return;
    }
    buf_add_char(out, '"');
    for (size_t i = 0; i < text.len; i++) {
        size_t escape_index = str_find_char(str_from_c(escaped), text.ptr[i]);
        if (escape_index == STR_NONE)
            buf_add_char(out, text.ptr[i]);
        else
            buf_printf(out, "\\%c", escape_letters[escape_index]);
    }
    buf_add_c(out, "\"\n");
}

static void write_template(Buf *out, const DraftEntry *entry)
{
    buf_printf(out, "\ntemplate %.*s\n", STR_ARG(entry->name));
    for (Str rest = entry->text, line; rest.len;) {
        str_split_first(&rest, '\n', &line);
        buf_printf(out, "|%s%.*s\n", line.len ? " " : "", STR_ARG(line));
    }
}

Str release_file_format(Arena *arena, const ReleaseDraft *draft)
{
    DraftEntries defaults = draft_sort_entries(arena, &draft->defaults);
    DraftEntries templates = draft_sort_entries(arena, &draft->templates);
    Buf out = {.arena = arena};
    buf_printf(&out, RELEASE_FILE_MARKER " " FORMAT "\nversion %d.%d.%d\n\n",
               VERSION_ARG(draft->version));
    VEC_EACH (entry, &defaults)
        write_default(&out, entry);
    VEC_EACH (entry, &templates)
        write_template(&out, entry);
    buf_add_c(&out, "\nend\n");
    return buf_finish(&out);
}
