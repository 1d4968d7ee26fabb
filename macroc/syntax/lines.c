#include "syntax/lines.h"

typedef struct {
    Str text; /* trimmed, if it had a newline */
    uint32_t start, end;
    bool is_last; /* it had no newline */
} PhysicalLine;

static bool read_raw_line(LineLexer *lexer, Str *text)
{
    Str rest = str_skip(lexer->source->text, lexer->state.offset);
    size_t end = str_find_char(rest, '\n');
    *text = str_slice(rest, 0, end);
    lexer->state.offset += (uint32_t)text->len + (end != STR_NONE);
    return end != STR_NONE;
}

/* HTCondor drops the rest of a line after a NUL, including its newline. */
static bool join_lines_after_nul(LineLexer *lexer, Str *text, bool has_newline)
{
    Buf joined = {.arena = lexer->arena};
    for (size_t nul; (nul = str_find_char(*text, '\0')) != STR_NONE;) {
        buf_add(&joined, str_slice(*text, 0, nul));
        has_newline = read_raw_line(lexer, text);
    }
    buf_add(&joined, *text);
    *text = buf_finish(&joined);
    return has_newline;
}

static PhysicalLine read_physical_line(LineLexer *lexer)
{
    uint32_t start = lexer->state.offset;
    Str raw_line;
    bool has_newline = read_raw_line(lexer, &raw_line);
    if (lexer->has_nul && str_has_char(raw_line, '\0'))
        has_newline = join_lines_after_nul(lexer, &raw_line, has_newline);
    Str consumed = str_slice(lexer->source->text, start, lexer->state.offset);
    uint32_t end = start + (uint32_t)str_trim_right(consumed).len;
    if (!has_newline)
        return (PhysicalLine){raw_line, start, end, true};
    Str text = str_trim(raw_line);
    start += (uint32_t)(text.len ? text.ptr - raw_line.ptr : 0);
    return (PhysicalLine){text, start, end, false};
}

static bool is_comment(Str text)
{
    return text.len && text.ptr[0] == '#';
}

static bool has_continuation(const LineLexer *lexer, Str text)
{
    return text.len && text.ptr[text.len - 1] == '\\' &&
           (lexer->state.old_comments || !is_comment(text));
}

static void join_continued_lines(LineLexer *lexer, PhysicalLine physical, LogicalLine *line)
{
    Buf text = {.arena = lexer->arena};
    for (;; physical = read_physical_line(lexer)) {
        if (!physical.is_last && text.len && is_comment(physical.text) &&
            !lexer->state.old_comments) {
            if (!line->merged_comment.source && !str_has_suffix(physical.text, STR("\\")))
                line->merged_comment = (Span){lexer->source, physical.start, physical.end};
            physical.start += (uint32_t)physical.text.len - 1;
            physical.text = str_skip(physical.text, physical.text.len - 1);
        }
        if (physical.text.len) {
            VEC_PUSH(lexer->arena, &lexer->line_map,
                     (LineMapEntry){(int32_t)text.len, physical.start});
            line->span.end = physical.end;
        }
        buf_add(&text, physical.text);
        if (physical.is_last || !has_continuation(lexer, buf_get_str(&text)))
            break;
        text.len--;
    }
    line->text = buf_finish(&text);
}

static void apply_pragma(LexerState *state, Str comment)
{
    if (!str_has_prefix_nocase(comment, STR("#opt:")))
        return;
    Str option = str_skip(comment, strlen("#opt:"));
    if (str_equal_nocase(option, STR("oldcomment")))
        state->old_comments = true;
    else if (str_equal_nocase(option, STR("newcomment")))
        state->old_comments = false;
    else if (str_equal_nocase(option, STR("strict")))
        state->strict = true;
}

bool line_lexer_read_line(LineLexer *lexer, LogicalLine *line)
{
    while (lexer->state.offset < lexer->source->text.len) {
        PhysicalLine physical = read_physical_line(lexer);
        *line = (LogicalLine){.text = physical.text,
                              .span = {lexer->source, physical.start, physical.end}};
        lexer->line_map.count = 0;
        if (physical.is_last && str_trim(physical.text).len && is_space(physical.text.ptr[0])) {
            line->text = lexer->native ? physical.text : str_trim_left(physical.text);
            line->span.start += (uint32_t)(physical.text.len - line->text.len);
        } else if (!physical.is_last && has_continuation(lexer, physical.text)) {
            join_continued_lines(lexer, physical, line);
        }
        if (lexer->has_nul && !lexer->line_map.count) /* joined text is not a slice of the source */
            VEC_PUSH(lexer->arena, &lexer->line_map, (LineMapEntry){0, line->span.start});
        if (is_comment(line->text))
            apply_pragma(&lexer->state, line->text);
        else if (str_trim_left(line->text).len)
            return true;
    }
    return false;
}
