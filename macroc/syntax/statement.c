#include "syntax/statement.h"

#include "base/limits.h"
#include "base/utf8.h"
#include "syntax/reference.h"

constexpr int TYPICAL_STATEMENT_BYTES = 56; /* including comments */

static const struct {
    char word[8];
    StatementKind kind;
} keywords[] = {
    {"if", STATEMENT_IF},       {"elif", STATEMENT_ELIF},       {"else", STATEMENT_ELSE},
    {"endif", STATEMENT_ENDIF}, {"use", STATEMENT_USE},         {"include", STATEMENT_INCLUDE},
    {"error", STATEMENT_ERROR}, {"warning", STATEMENT_WARNING},
};

static StatementKind get_keyword_kind(Str word)
{
    for (size_t i = 0; i < COUNT(keywords) && word.len < sizeof keywords[i].word; i++)
        if (word.len && keywords[i].word[0] == lowercase_char(word.ptr[0]) &&
            str_equal_nocase(word, str_from_c(keywords[i].word)))
            return keywords[i].kind;
    return STATEMENT_ASSIGN;
}

static bool is_conditional(StatementKind kind)
{
    return kind >= STATEMENT_IF && kind <= STATEMENT_ENDIF;
}

/* Returns the rest of the line. */
static Str parse_name(Str text, Statement *statement)
{
    if (text.ptr[0] == ':') {
        statement->flags |= STATEMENT_AFTER_COLON;
        text = str_skip(text, 1);
    }
    size_t end = str_skip_class(text, 0, CHAR_NAME);
    size_t valid_end = end;
    while (end < text.len && !is_space(text.ptr[end]) && text.ptr[end] != '=' &&
           text.ptr[end] != ':')
        end++;
    if (!end || end != valid_end)
        statement->flags |= STATEMENT_HAS_BAD_NAME;
    statement->name = (Str){text.ptr, end};
    Str rest = {text.ptr + end, text.len - end};
    StatementKind kind = get_keyword_kind(statement->name);
    if (is_conditional(kind) && (!rest.len || is_space(rest.ptr[0])))
        statement->kind = kind;
    return rest;
}

static void parse_operator(Str line, Str rest, Statement *statement)
{
    size_t offset = 0;
    while (offset < rest.len && rest.ptr[offset] != '=' && rest.ptr[offset] != ':' &&
           rest.ptr[offset] != '@')
        offset++;
    bool is_block = str_has_prefix(str_skip(rest, offset), STR("@="));
    if (offset == rest.len || (rest.ptr[offset] == '@' && !is_block)) {
        bool is_section = !rest.len && str_has_prefix(statement->name, STR("["));
        statement->kind = is_section ? STATEMENT_SECTION : STATEMENT_NO_OPERATOR;
        statement->value = line;
        return;
    }
    statement->qualifier_length = (uint32_t)offset;
    if (offset > 1 && str_has_char(str_slice(rest, 0, offset), '+'))
        statement->flags |= STATEMENT_HAS_PLUS;
    statement->value = str_trim_left(str_skip(rest, offset + 1 + is_block));
    if (is_block) {
        statement->flags |= STATEMENT_IS_BLOCK;
    } else if (rest.ptr[offset] == ':') {
        Str word = str_skip(statement->name, str_has_prefix(statement->name, STR("@")));
        StatementKind kind = get_keyword_kind(word);
        statement->kind = is_conditional(kind) ? STATEMENT_ASSIGN : kind;
        statement->flags |= statement->kind == STATEMENT_ASSIGN ? STATEMENT_USES_COLON : 0;
    }
}

static void add_line_map_entries(LineLexer *lexer, const LogicalLine *line, ptrdiff_t shift,
                                 MultilineInfo *multiline)
{
    if (!lexer->line_map.count)
        VEC_PUSH(lexer->arena, &multiline->line_map,
                 (LineMapEntry){(int32_t)shift, line->span.start});
    VEC_EACH (entry, &lexer->line_map)
        VEC_PUSH(lexer->arena, &multiline->line_map,
                 (LineMapEntry){entry->offset + (int32_t)shift, entry->source_offset});
    if (!multiline->merged_comment.source)
        multiline->merged_comment = line->merged_comment;
}

static void parse_block(LineLexer *lexer, Statement *statement)
{
    Str tag = statement->value;
    MultilineInfo *multiline = NEW(lexer->arena, MultilineInfo);
    Buf body = {.arena = lexer->arena};
    multiline->body = lexer->state;
    statement->multiline = multiline;
    statement->flags |= STATEMENT_IS_UNCLOSED;
    for (LogicalLine line; line_lexer_read_line(lexer, &line);) {
        statement->span.end = line.span.end;
        if (line.text.ptr[0] == '@' && str_equal(str_skip(line.text, 1), tag)) {
            statement->flags &= (uint8_t)~STATEMENT_IS_UNCLOSED;
            break;
        }
        Statement inner = {};
        parse_name(line.text, &inner);
        if (is_conditional(inner.kind))
            statement->flags |= STATEMENT_HIDES_KEYWORDS;
        if (body.len)
            buf_add_char(&body, '\n');
        add_line_map_entries(lexer, &line, (ptrdiff_t)body.len, multiline);
        buf_add(&body, line.text);
    }
    statement->value = buf_finish(&body);
}

static Statement parse_line(LineLexer *lexer, const LogicalLine *line)
{
    Statement statement = {.span = line->span};
    statement.flags = lexer->state.strict ? STATEMENT_IS_STRICT : 0;
    Str rest = parse_name(line->text, &statement);
    if (is_conditional(statement.kind))
        statement.value = str_trim_left(rest);
    else
        parse_operator(line->text, rest, &statement);
    if (statement.flags & STATEMENT_IS_BLOCK) {
        parse_block(lexer, &statement);
    } else if (lexer->line_map.count) {
        MultilineInfo *multiline = NEW(lexer->arena, MultilineInfo);
        add_line_map_entries(lexer, line, line->text.ptr - statement.value.ptr, multiline);
        statement.multiline = multiline;
    }
    return statement;
}

void config_file_parse(Arena *arena, ConfigFile *file, bool native)
{
    const Source *source = &file->source;
    size_t nul = str_find_char(source->text, '\0');
    if (nul != STR_NONE)
        file->nul = source_get_slice_span(source, str_slice(source->text, nul, nul + 1));
    file->has_byte_order_mark = utf8_get_bom_length(source->text);
    file->is_utf16 = has_utf16_bom(source->text) ||
                     (nul < 2 && source->text.len > nul + 2 && !source->text.ptr[nul + 2]);
    if (file->is_utf16)
        return;
    LineLexer lexer = {
        .arena = arena, .source = source, .native = native, .has_nul = nul != STR_NONE};
    lexer.state.offset = (uint32_t)utf8_get_bom_length(source->text);
    VEC_RESERVE(arena, &file->statements, source->text.len / TYPICAL_STATEMENT_BYTES + 4);
    for (LogicalLine line;
         !file->first_excess_statement.source && line_lexer_read_line(&lexer, &line);) {
        if (file->statements.count == LIMIT_STATEMENTS)
            file->first_excess_statement = line.span;
        else
            VEC_PUSH(arena, &file->statements, parse_line(&lexer, &line));
    }
    if (file->first_excess_statement.source)
        file->statements.count = 0;

    Str last = str_skip(source->text, str_find_last_char(source->text, '\n') + 1);
    bool follows_backslash = str_has_suffix(
        str_trim_right(str_slice(source->text, 0, source->text.len - last.len)), STR("\\"));
    if (str_trim(last).len && is_space(last.ptr[0]) && !follows_backslash)
        file->indented_last_line = source_get_slice_span(source, str_trim_left(last));
}

Statements statement_parse_block_body(Arena *arena, const Statement *block, bool native,
                                      bool *resynchronizes)
{
    Statements statements = {};
    LineLexer lexer = {.arena = arena, .source = block->span.source, .native = native};
    lexer.state = block->multiline->body;
    lexer.has_nul = str_has_char(span_get_text(block->span), '\0');
    *resynchronizes = false;
    for (LogicalLine line; !*resynchronizes && line_lexer_read_line(&lexer, &line);) {
        Statement statement = parse_line(&lexer, &line);
        *resynchronizes = statement.span.end == block->span.end;
        VEC_PUSH(arena, &statements, statement);
    }
    return statements;
}

Span statement_get_name_span(const Statement *statement)
{
    Span span = statement->span;
    span.start += (statement->flags & STATEMENT_AFTER_COLON) != 0;
    if (statement->name.len && span.start + statement->name.len < span.end)
        span.end = span.start + (uint32_t)statement->name.len;
    return span;
}

static uint32_t get_source_offset(const Statement *statement, size_t offset)
{
    if (!statement->multiline)
        return source_get_slice_span(statement->span.source, statement->value).start +
               (uint32_t)offset;
    const LineMap *line_map = &statement->multiline->line_map;
    if (!line_map->count)
        return statement->span.start;
    size_t low = 0;
    for (size_t high = line_map->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(line_map->items[middle].offset <= (int32_t)offset ? &low : &high) = middle;
    }
    return line_map->items[low].source_offset +
           (uint32_t)((int32_t)offset - line_map->items[low].offset);
}

Span statement_get_value_span(const Statement *statement, size_t start, size_t end)
{
    end = end < statement->value.len ? end : statement->value.len;
    start = start < end ? start : end;
    Span span = {statement->span.source, get_source_offset(statement, start), 0};
    span.end = end > start ? get_source_offset(statement, end - 1) + 1 : span.start;
    return span;
}
