#include "diag/terminal_escape.h"

#include "base/utf8.h"

constexpr int TAB_WIDTH = 8;
constexpr int NON_PRINTING = -1;

/* The characters whose display width is not 1, in ascending order. */
static const struct {
    uint32_t first, last;
    int width;
} widths[] = {
    {0x80, 0xa0, NON_PRINTING},
    {0xad, 0xad, NON_PRINTING},
    {0x300, 0x36f, 0},
    {0x61c, 0x61c, NON_PRINTING},
    {0x1100, 0x115f, 2},
    {0x1ab0, 0x1aff, 0},
    {0x1dc0, 0x1dff, 0},
    {0x2000, 0x200f, NON_PRINTING},
    {0x2028, 0x202f, NON_PRINTING},
    {0x205f, 0x206f, NON_PRINTING},
    {0x20d0, 0x20ff, 0},
    {0x2e80, 0x2fff, 2},
    {0x3000, 0x3000, NON_PRINTING},
    {0x3001, 0xa4cf, 2},
    {0xac00, 0xd7a3, 2},
    {0xf900, 0xfaff, 2},
    {0xfe00, 0xfe0f, 0},
    {0xfe30, 0xfe6f, 2},
    {0xfeff, 0xfeff, NON_PRINTING},
    {0xff01, 0xff60, 2},
    {0xffe0, 0xffe6, 2},
    {0x1f300, 0x1faff, 2},
    {0x20000, 0x3fffd, 2},
    {0xe0000, 0xe007f, NON_PRINTING},
};

static int get_display_width(uint32_t code)
{
    for (size_t i = 0; i < COUNT(widths) && code >= widths[i].first; i++)
        if (code <= widths[i].last)
            return widths[i].width;
    return 1;
}

/* Consumes a character of `*text` that is not printable ASCII. Returns its display width. */
static size_t add_character(Buf *out, Str *text)
{
    uint32_t code;
    size_t size = utf8_decode(*text, &code);
    Str character = str_slice(*text, 0, size ? size : 1);
    *text = str_skip(*text, character.len);
    if (size > 1 && get_display_width(code) != NON_PRINTING) {
        buf_add(out, character);
        return (size_t)get_display_width(code);
    }
    size_t start = out->len;
    if (size > 1)
        buf_printf(out, "<U+%04X>", code);
    else if (code == '\n' || code == '\r' || code == '\t')
        buf_add_c(out, code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t");
    else
        buf_printf(out, "\\x%02x", code);
    return out->len - start;
}

static size_t add_text(Buf *out, Str text, size_t column, bool expands_tabs)
{
    while (text.len) {
        size_t ascii_length = 0;
        while (ascii_length < text.len && text.ptr[ascii_length] >= ' ' &&
               text.ptr[ascii_length] <= '~')
            ascii_length++;
        buf_add(out, str_slice(text, 0, ascii_length));
        text = str_skip(text, ascii_length);
        column += ascii_length;
        if (expands_tabs && str_has_prefix(text, STR("\t"))) {
            size_t space_count = TAB_WIDTH - column % TAB_WIDTH;
            buf_add_repeated(out, ' ', space_count);
            column += space_count;
            text = str_skip(text, 1);
        } else if (text.len) {
            column += add_character(out, &text);
        }
    }
    return column;
}

void terminal_escape_text(Buf *out, Str text)
{
    add_text(out, text, 0, false);
}

size_t terminal_escape_line(Buf *out, Str text, size_t column)
{
    return add_text(out, text, column, true);
}

size_t terminal_measure_text(Buf *scratch, Str text)
{
    size_t length = scratch->len;
    size_t display_width = terminal_escape_line(scratch, text, 0);
    scratch->len = length;
    return display_width;
}

Str terminal_escape_copy(Arena *arena, Str text)
{
    Buf escaped = {.arena = arena};
    terminal_escape_text(&escaped, text);
    return str_from_c(buf_get_c_string(&escaped));
}

static bool is_workflow_command(Str line)
{
    return line.len > 2 && str_has_prefix(line, STR("::")) && is_alpha(line.ptr[2]) &&
           str_find(str_skip(line, 2), STR("::")) != STR_NONE;
}

void terminal_escape_workflow_commands(Buf *out, size_t start)
{
    Str lines = str_skip(buf_get_str(out), start);
    if (str_find(lines, STR("::")) == STR_NONE)
        return;
    lines = arena_copy(out->arena, lines);
    out->len = start;
    while (lines.len) {
        Str line;
        bool has_newline = str_split_first(&lines, '\n', &line);
        Str content = str_trim_left(line);
        bool is_command = is_workflow_command(content);
        buf_add(out, str_slice(line, 0, line.len - content.len));
        buf_add_c(out, is_command ? "\\x3a" : "");
        buf_add(out, str_skip(content, is_command));
        buf_add_c(out, has_newline ? "\n" : "");
    }
}
