/* Splits a template into literal text and tags, and applies each language's whitespace control. */
#include "source/template_tokens.h"

constexpr size_t MAX_STRING_BYTES = 1024;

/* The whitespace that a tag removes on one side. */
typedef enum : uint8_t {
    TRIM_NOTHING,
    TRIM_NEWLINE,     /* one directly adjacent newline */
    TRIM_INDENTATION, /* spaces and tabs */
    TRIM_LINE,        /* spaces and tabs, and one newline */
    TRIM_ALL,
} TrimMode;

typedef enum : uint8_t { ROLE_COMMENT, ROLE_EXPRESSION, ROLE_STATEMENT, ROLE_ESCAPE } TagRole;

typedef struct {
    size_t start, end;
    Str code;
    TagRole role;
    TrimMode trim_before, trim_after;
    bool is_unclosed;
} Tag;

typedef struct {
    TokenList *list;
    const Source *source;
    Str text; /* the file, up to the end of the range */
    TemplateLanguage language;
    bool trims_blocks;          /* Jinja2's trim_blocks */
    bool trims_statement_lines; /* a statement that is alone on its line leaves no blank line */
    size_t next_closer;         /* see find_closer() */
} TemplateLexer;

static bool is_blank(char c)
{
    return c != '\n' && is_space(c);
}

static bool has_text_at(Str text, size_t offset, const char *expected)
{
    return str_has_prefix(str_skip(text, offset), str_from_c(expected));
}

size_t template_skip_string(Str code, size_t offset)
{
    code = str_slice(code, 0, offset + MAX_STRING_BYTES);
    char quote = code.ptr[offset++];
    for (; offset < code.len && code.ptr[offset] != '\n'; offset++) {
        if (code.ptr[offset] == quote)
            return offset + 1;
        offset += code.ptr[offset] == '\\';
    }
    return STR_NONE;
}

/* Returns the offset of `closer` from `offset` on, or STR_NONE. A language has one such closer, so
 * the last result is cached, which keeps a run of unclosed tags linear. */
static size_t find_closer(TemplateLexer *lexer, size_t offset, const char *closer)
{
    if (lexer->next_closer < offset) {
        size_t distance = str_find(str_skip(lexer->text, offset), str_from_c(closer));
        lexer->next_closer = distance == STR_NONE ? STR_NONE : offset + distance;
    }
    return lexer->next_closer;
}

/* As find_closer(), but outside string literals and nested braces. Stops at the next tag. */
static size_t find_code_end(const TemplateLexer *lexer, size_t offset, const char *closer)
{
    Str text = lexer->text;
    for (size_t depth = 0; offset < text.len; offset++) {
        char c = text.ptr[offset];
        if (!depth && has_text_at(text, offset, closer))
            return offset;
        if (c == '"' || c == '\'' || c == '`') {
            size_t end = template_skip_string(text, offset);
            offset = end == STR_NONE ? offset : end - 1;
        } else if (has_text_at(text, offset, "{{") || has_text_at(text, offset, "{%") ||
                   has_text_at(text, offset, "${") || has_text_at(text, offset, "%{")) {
            break;
        } else {
            depth += (size_t)(c == '{') - (c == '}' && depth);
        }
    }
    return STR_NONE;
}

/* Completes `tag`, whose code is from `code_start` to `code_end`. If `code_end` is STR_NONE, the
 * tag extends to the end of its line. */
static void set_tag_code(const TemplateLexer *lexer, Tag *tag, size_t code_start, size_t code_end,
                         size_t closer_length)
{
    tag->is_unclosed = code_end == STR_NONE;
    if (tag->is_unclosed) {
        size_t distance = str_find_char(str_skip(lexer->text, code_start), '\n');
        code_end = distance == STR_NONE ? lexer->text.len : code_start + distance;
    }
    tag->code = str_slice(lexer->text, code_start, code_end);
    tag->end = code_end + (tag->is_unclosed ? 0 : closer_length);
}

static bool strip_prefix(Str *code, const char *prefix)
{
    bool has_prefix = str_has_prefix(*code, str_from_c(prefix));
    *code = str_skip(*code, has_prefix);
    return has_prefix;
}

static bool strip_suffix(Str *code, const char *suffix)
{
    bool has_suffix = str_has_suffix(*code, str_from_c(suffix));
    code->len -= has_suffix;
    return has_suffix;
}

static bool is_alone_on_line(const TemplateLexer *lexer, const Tag *tag)
{
    size_t start = tag->start;
    while (start && is_blank(lexer->text.ptr[start - 1]))
        start--;
    return !start || lexer->text.ptr[start - 1] == '\n';
}

static bool read_jinja_tag(TemplateLexer *lexer, Tag *tag)
{
    size_t start = tag->start + 2;
    char type = lexer->text.ptr[start - 1];
    if (lexer->text.ptr[tag->start] != '{' || (type != '{' && type != '%' && type != '#'))
        return false;
    tag->role = type == '{' ? ROLE_EXPRESSION : type == '%' ? ROLE_STATEMENT : ROLE_COMMENT;
    set_tag_code(lexer, tag, start,
                 type == '#' ? find_closer(lexer, start, "#}")
                             : find_code_end(lexer, start, type == '{' ? "}}" : "%}"),
                 2);
    if (strip_prefix(&tag->code, "-"))
        tag->trim_before = TRIM_ALL;
    else
        strip_prefix(&tag->code, "+");
    if (strip_suffix(&tag->code, "-"))
        tag->trim_after = TRIM_ALL;
    else if (type != '{' && !strip_suffix(&tag->code, "+") &&
             (lexer->trims_blocks ||
              (lexer->trims_statement_lines && is_alone_on_line(lexer, tag))))
        tag->trim_after = TRIM_NEWLINE;
    return true;
}

static bool read_go_tag(TemplateLexer *lexer, Tag *tag)
{
    size_t start = tag->start + 2;
    if (!has_text_at(lexer->text, tag->start, "{{"))
        return false;
    if (has_text_at(lexer->text, start, "-") && start + 1 < lexer->text.len &&
        is_space(lexer->text.ptr[start + 1])) {
        tag->trim_before = TRIM_ALL;
        start += 2;
    }
    bool is_comment = has_text_at(lexer->text, start, "/*");
    size_t end = is_comment ? find_closer(lexer, start, "*/") : start;
    tag->role = is_comment ? ROLE_COMMENT : ROLE_STATEMENT;
    set_tag_code(lexer, tag, start, find_code_end(lexer, end, "}}"), 2);
    if (tag->code.len > 1 && is_space(tag->code.ptr[tag->code.len - 2]) &&
        strip_suffix(&tag->code, "-"))
        tag->trim_after = TRIM_ALL;
    return true;
}

static bool read_erb_tag(TemplateLexer *lexer, Tag *tag)
{
    size_t start = tag->start + 2;
    if (!has_text_at(lexer->text, tag->start, "<%"))
        return false;
    if (has_text_at(lexer->text, start, "%")) {
        *tag = (Tag){start, start + 1, .role = ROLE_ESCAPE};
        return true;
    }
    size_t end = find_closer(lexer, start, "%>");
    /* In code, `<%` means that the closer belongs to a later tag. */
    size_t nested =
        end == STR_NONE ? STR_NONE : str_find(str_slice(lexer->text, start, end), STR("<%"));
    bool is_comment = has_text_at(lexer->text, start, "#");
    set_tag_code(lexer, tag, start, nested == STR_NONE || is_comment ? end : STR_NONE, 2);
    bool is_puppet = lexer->language == LANGUAGE_EPP;
    if (strip_prefix(&tag->code, "-") && (is_puppet || is_alone_on_line(lexer, tag)))
        tag->trim_before = TRIM_INDENTATION;
    tag->role = is_comment                      ? ROLE_COMMENT
                : strip_prefix(&tag->code, "=") ? ROLE_EXPRESSION
                                                : ROLE_STATEMENT;
    if (strip_suffix(&tag->code, "-"))
        tag->trim_after = is_puppet ? TRIM_LINE : TRIM_NEWLINE;
    else if (lexer->trims_statement_lines && tag->role != ROLE_EXPRESSION &&
             is_alone_on_line(lexer, tag))
        tag->trim_after = TRIM_NEWLINE;
    return true;
}

/* Terraform scans literal text by lines, so `~` reaches no further than one newline. */
static bool read_terraform_tag(TemplateLexer *lexer, Tag *tag)
{
    if (has_text_at(lexer->text, tag->start, "$${") ||
        has_text_at(lexer->text, tag->start, "%%{")) {
        *tag = (Tag){tag->start + 1, tag->start + 2, .role = ROLE_ESCAPE};
        return true;
    }
    bool is_expression = has_text_at(lexer->text, tag->start, "${");
    if (!is_expression && !has_text_at(lexer->text, tag->start, "%{"))
        return false;
    tag->role = is_expression ? ROLE_EXPRESSION : ROLE_STATEMENT;
    set_tag_code(lexer, tag, tag->start + 2, find_code_end(lexer, tag->start + 2, "}"), 1);
    if (strip_prefix(&tag->code, "~"))
        tag->trim_before =
            tag->start && lexer->text.ptr[tag->start - 1] == '\n' ? TRIM_LINE : TRIM_INDENTATION;
    if (strip_suffix(&tag->code, "~"))
        tag->trim_after = TRIM_LINE;
    return true;
}

/* Stores the first tag from `offset` on in `tag`. Returns false if there is none. */
static bool find_tag(TemplateLexer *lexer, size_t offset, Tag *tag)
{
    static bool (*const readers[])(TemplateLexer *, Tag *) = {
        [LANGUAGE_JINJA] = read_jinja_tag, [LANGUAGE_PLAIN_JINJA] = read_jinja_tag,
        [LANGUAGE_ERB] = read_erb_tag,     [LANGUAGE_EPP] = read_erb_tag,
        [LANGUAGE_GO] = read_go_tag,       [LANGUAGE_TERRAFORM] = read_terraform_tag};
    for (; offset + 1 < lexer->text.len; offset++) {
        char c = lexer->text.ptr[offset];
        if (c != '{' && c != '<' && c != '$' && c != '%')
            continue;
        *tag = (Tag){.start = offset};
        if (readers[lexer->language](lexer, tag))
            return true;
    }
    return false;
}

/* As find_tag(), for the `endraw` of Jinja2. */
static bool find_raw_end(TemplateLexer *lexer, size_t offset, Tag *tag)
{
    for (size_t distance;
         (distance = str_find(str_skip(lexer->text, offset), STR("{%"))) != STR_NONE;) {
        offset += distance + 2;
        Str code = str_skip(lexer->text, offset);
        if (!strip_prefix(&code, "-"))
            strip_prefix(&code, "+");
        if (str_has_prefix(str_trim_left(code), STR("endraw")))
            return find_tag(lexer, offset - 2, tag);
    }
    return false;
}

static size_t measure_leading_trim(Str text, TrimMode mode)
{
    if (mode == TRIM_ALL)
        return text.len - str_trim_left(text).len;
    size_t length = 0;
    while (mode == TRIM_LINE && length < text.len && is_blank(text.ptr[length]))
        length++;
    if (mode == TRIM_NOTHING)
        return 0;
    return length + (has_text_at(text, length, "\r\n") ? 2 : has_text_at(text, length, "\n"));
}

static size_t measure_trailing_trim(Str text, TrimMode mode)
{
    if (mode == TRIM_ALL)
        return text.len - str_trim_right(text).len;
    size_t end = text.len - (mode == TRIM_LINE && str_has_suffix(text, STR("\n")));
    while (mode != TRIM_NOTHING && end && is_blank(text.ptr[end - 1]))
        end--;
    return text.len - end;
}

static Span get_tag_span(const TemplateLexer *lexer, const Tag *tag)
{
    return (Span){lexer->source, (uint32_t)tag->start, (uint32_t)tag->end};
}

/* Appends the tokens of the literal text between the tags `before` and `after`. */
static void add_literal_text(TemplateLexer *lexer, const Tag *before, const Tag *after)
{
    Str text = str_slice(lexer->text, before->end, after->start);
    Str head = str_slice(text, 0, measure_leading_trim(text, before->trim_after));
    text = str_skip(text, head.len);
    Str tail = str_skip(text, text.len - measure_trailing_trim(text, after->trim_before));
    text.len -= tail.len;
    if (str_has_char(head, '\n'))
        token_list_add(lexer->list, TAG_TRIMMED, get_tag_span(lexer, before));
    while (text.len) {
        Str line;
        bool has_newline = str_split_first(&text, '\n', &line);
        Span span = source_get_slice_span(lexer->source, line);
        if (line.len)
            token_list_add(lexer->list, TAG_TEXT, span);
        if (has_newline)
            token_list_add(lexer->list, TAG_NEWLINE, (Span){span.source, span.end, span.end + 1});
    }
    if (str_has_char(tail, '\n'))
        token_list_add(lexer->list, TAG_TRIMMED, get_tag_span(lexer, after));
}

static void add_tag(TemplateLexer *lexer, const Tag *tag)
{
    TokenList *list = lexer->list;
    Str code = str_trim(tag->code);
    list->tag = get_tag_span(lexer, tag);
    if (tag->is_unclosed) {
        VEC_PUSH(list->arena, &list->template->defects,
                 (TemplateDefect){.kind = TEMPLATE_UNCLOSED_TAG, .span = list->tag});
        /* The rest of the line may close a block, so unmatched tags are no longer reported. */
        list->is_slice = true;
        token_list_add(list, TAG_HOLE, list->tag);
    } else if (tag->role == ROLE_EXPRESSION) {
        token_list_add_expression(list, code);
    } else if (tag->role == ROLE_STATEMENT) {
        (lexer->language == LANGUAGE_GO    ? template_parse_go_action
         : lexer->language == LANGUAGE_ERB ? template_parse_ruby_code
         : lexer->language == LANGUAGE_EPP ? template_parse_puppet_code
                                           : template_parse_jinja_statement)(list, code);
    }
}

/* Applies Ansible's header line `#jinja2: trim_blocks: False`. Returns the offset after it. */
static size_t read_jinja_header(TemplateLexer *lexer, size_t offset)
{
    Str rest = str_skip(lexer->text, offset);
    Str header;
    if (!str_has_prefix(rest, STR("#jinja2:")) || !str_split_first(&rest, '\n', &header))
        return offset;
    Str option = str_skip(header, str_find(header, STR("trim_blocks")));
    option = str_slice(option, 0, str_find_char(option, ','));
    if (option.len) {
        lexer->trims_blocks = str_find_nocase(option, STR("false")) == STR_NONE;
        lexer->trims_statement_lines = false;
    }
    /* With other delimiters, no tag can be found. */
    lexer->list->template->has_unknown_delimiters =
        str_find(header, STR("_start_string")) != STR_NONE;
    return lexer->list->template->has_unknown_delimiters ? lexer->text.len
                                                         : offset + header.len + 1;
}

void template_tokenize(TokenList *list, Span range)
{
    TemplateLanguage language = list->template->language;
    bool is_jinja = language == LANGUAGE_JINJA || language == LANGUAGE_PLAIN_JINJA;
    Str text = span_get_text(range);
    /* Chef, whose templates read `node`, renders with Erubis. */
    bool is_erubis = language == LANGUAGE_ERB && str_find(text, STR("node[")) != STR_NONE;
    TemplateLexer lexer = {.list = list,
                           .source = range.source,
                           .text = str_slice(range.source->text, 0, range.end),
                           .language = language,
                           .trims_blocks = language == LANGUAGE_JINJA,
                           .trims_statement_lines = language == LANGUAGE_PLAIN_JINJA || is_erubis};
    Tag previous = {.end = is_jinja ? read_jinja_header(&lexer, range.start) : range.start};
    list->outer_arm = (uint32_t)list->tokens.count;
    token_list_add(list, TAG_NONE, (Span){range.source, range.start, range.start});
    bool is_raw = false;
    for (Tag tag; (is_raw ? find_raw_end : find_tag)(&lexer, previous.end, &tag); previous = tag) {
        add_literal_text(&lexer, &previous, &tag);
        add_tag(&lexer, &tag);
        is_raw =
            is_jinja && tag.role == ROLE_STATEMENT && str_equal(str_trim(tag.code), STR("raw"));
        /* trim_blocks does not apply to the tag `raw`. */
        if (is_raw && tag.trim_after == TRIM_NEWLINE)
            tag.trim_after = TRIM_NOTHING;
    }
    add_literal_text(&lexer, &previous, &(Tag){.start = range.end});
    list->tag = (Span){range.source, range.end, range.end};
    token_list_finish(list);
}
