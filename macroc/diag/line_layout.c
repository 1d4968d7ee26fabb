#include "diag/line_layout.h"

#include "base/utf8.h"
#include "diag/terminal_escape.h"

#include <sys/param.h>

constexpr size_t CONTINUATION_INDENT = 6; /* the width of "note: " */
constexpr size_t ELLIPSIS_WIDTH = 3;

/* Returns the length of the first word of `text`, extended over spans in backquotes. */
static size_t find_quoted_word_end(Str text)
{
    size_t end = 0;
    for (bool is_quoted = false; end < text.len && (is_quoted || text.ptr[end] != ' '); end++)
        is_quoted ^= text.ptr[end] == '`';
    return end;
}

void layout_add_wrapped(Buf *out, Str text, size_t column, size_t width)
{
    size_t split_bytes = 0; /* the remainder of a span in backquotes that exceeds a line */
    for (bool is_first = true; text.len; is_first = false) {
        size_t space_count = str_skip_class(text, 0, CHAR_SPACE);
        text = str_skip(text, space_count);
        split_bytes -= MIN(split_bytes, space_count);
        Str word = str_slice(text, 0, split_bytes ? 0 : find_quoted_word_end(text));
        if (CONTINUATION_INDENT + terminal_measure_text(out, word) > width)
            split_bytes = word.len;
        if (split_bytes)
            word = str_slice(text, 0, str_find_char(text, ' '));
        size_t word_width = terminal_measure_text(out, word);
        if (!is_first && word.len && column + space_count + word_width > width) {
            buf_add_char(out, '\n');
            column = 0;
            space_count = CONTINUATION_INDENT;
        }
        buf_add_repeated(out, ' ', space_count);
        buf_add(out, word);
        column += space_count + word_width;
        text = str_skip(text, word.len);
        split_bytes -= MIN(split_bytes, word.len);
    }
}

/* Returns the longest prefix of `text` that has at most `width` columns. */
static Str get_fitting_prefix(Buf *scratch, Str text, size_t width)
{
    size_t length = 0;
    for (uint32_t code; length < text.len;) {
        size_t size = utf8_decode(str_skip(text, length), &code);
        Str character = str_slice(text, length, length + (size ? size : 1));
        size_t character_width = terminal_measure_text(scratch, character);
        if (character_width > width)
            break;
        width -= character_width;
        length += character.len;
    }
    return str_slice(text, 0, length);
}

ColumnRange layout_add_clipped(Buf *out, Str line, ColumnRange focus, size_t width)
{
    /* A caret may follow the last character. */
    size_t line_width = MAX(terminal_measure_text(out, line), focus.start + 1);
    size_t column = 0, omitted_width = 0;
    if (line_width > width && focus.end + ELLIPSIS_WIDTH >= width && focus.start > width / 3) {
        size_t excess = MIN(focus.start - (width / 3), line_width - width + 1);
        Str omitted = get_fitting_prefix(out, line, excess + ELLIPSIS_WIDTH);
        omitted_width = terminal_measure_text(out, omitted);
        line = str_skip(line, omitted.len);
        buf_add_c(out, "...");
        column = ELLIPSIS_WIDTH;
    }
    bool is_end_omitted = column + terminal_measure_text(out, line) > width;
    if (is_end_omitted)
        line = get_fitting_prefix(out, line, width - column - ELLIPSIS_WIDTH);
    size_t visible_end = column + terminal_measure_text(out, line);
    buf_add(out, line);
    buf_add_c(out, is_end_omitted ? "..." : "");
    return (ColumnRange){focus.start - omitted_width + column,
                         MIN(focus.end - omitted_width + column, visible_end)};
}
