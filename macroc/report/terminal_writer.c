#include "report/terminal_writer.h"

#include "base/utf8.h"
#include "diag/terminal_escape.h"

static const char escapes[][8] = {"\033[0m",  "\033[1m",  "\033[2m",  "\033[31m", "\033[32m",
                                  "\033[33m", "\033[34m", "\033[35m", "\033[36m"};

TerminalWriter terminal_writer_new(Buf *out, size_t width, bool color)
{
    return (TerminalWriter){out, arena_create_child(out->arena), width, color,
                            .continuation_prefix = STR("")};
}

static void set_style(TerminalWriter *writer, TextStyle style)
{
    if (writer->color && writer->style != style && writer->style != STYLE_PLAIN)
        buf_add_c(writer->out, escapes[STYLE_PLAIN]);
    if (writer->color && writer->style != style && style != STYLE_PLAIN)
        buf_add_c(writer->out, escapes[style]);
    writer->style = style;
}

static void write_line_prefix(TerminalWriter *writer, Str first_line_prefix)
{
    Str visible_prefix = str_trim_right(first_line_prefix);
    if (visible_prefix.len)
        set_style(writer, STYLE_FAINT);
    buf_add(writer->out, visible_prefix);
    writer->column = visible_prefix.len;
    writer->pending_spaces = first_line_prefix.len - visible_prefix.len;
}

static void break_line(TerminalWriter *writer, Str first_line_prefix)
{
    set_style(writer, STYLE_PLAIN);
    size_t newline = str_find_last_char(buf_get_str(writer->out), '\n');
    terminal_escape_workflow_commands(writer->out, newline == STR_NONE ? 0 : newline + 1);
    buf_add_char(writer->out, '\n');
    write_line_prefix(writer, first_line_prefix);
}

void terminal_end_line(TerminalWriter *writer)
{
    if (writer->column)
        break_line(writer, STR(""));
    writer->pending_spaces = 0;
}

void terminal_add_blank_line(TerminalWriter *writer)
{
    terminal_end_line(writer);
    if (writer->out->len)
        buf_add_char(writer->out, '\n');
}

void terminal_begin_line(TerminalWriter *writer, Str first_line_prefix, Str continuation_prefix)
{
    terminal_end_line(writer);
    write_line_prefix(writer, first_line_prefix);
    writer->continuation_prefix = continuation_prefix;
}

void terminal_begin_indented(TerminalWriter *writer, size_t indent, size_t continuation_indent)
{
    Str spaces = STR("                                                                ");
    terminal_begin_line(writer, str_slice(spaces, 0, indent),
                        str_slice(spaces, 0, continuation_indent));
}

size_t terminal_measure_width(TerminalWriter *writer, Str text)
{
    return terminal_measure_text(writer->out, text);
}

static void write_escaped(TerminalWriter *writer, TextStyle style, Str text, size_t display_width)
{
    buf_add_repeated(writer->out, ' ', writer->pending_spaces);
    set_style(writer, style);
    terminal_escape_text(writer->out, text);
    writer->column += writer->pending_spaces + display_width;
    writer->pending_spaces = 0;
}

void terminal_add_unwrapped(TerminalWriter *writer, TextStyle style, Str text)
{
    write_escaped(writer, style, text, terminal_measure_width(writer, text));
}

static void add_unbroken_text(TerminalWriter *writer, TextStyle style, Str text,
                              size_t display_width)
{
    if (writer->column + writer->pending_spaces + display_width > writer->width) {
        if (writer->column > writer->continuation_prefix.len)
            break_line(writer, writer->continuation_prefix);
        else
            writer->pending_spaces = writer->continuation_prefix.len - writer->column;
    }
    write_escaped(writer, style, text, display_width);
}

static void add_characters(TerminalWriter *writer, TextStyle style, Str text)
{
    for (uint32_t code; text.len;) {
        size_t size = utf8_decode(text, &code);
        Str character = str_slice(text, 0, size ? size : 1);
        add_unbroken_text(writer, style, character, terminal_measure_width(writer, character));
        text = str_skip(text, character.len);
    }
}

/* Breaks a `word` that is longer than a line after a comma, or else between characters. */
static void add_word(TerminalWriter *writer, TextStyle style, Str word)
{
    bool fits =
        writer->continuation_prefix.len + terminal_measure_width(writer, word) <= writer->width;
    while (word.len) {
        size_t comma = fits ? STR_NONE : str_find_char(word, ',');
        Str part = comma == STR_NONE ? word : str_slice(word, 0, comma + 1);
        size_t display_width = terminal_measure_width(writer, part);
        if (writer->continuation_prefix.len + display_width <= writer->width)
            add_unbroken_text(writer, style, part, display_width);
        else
            add_characters(writer, style, part);
        word = str_skip(word, part.len);
    }
}

void terminal_add_text(TerminalWriter *writer, TextStyle style, Str text)
{
    while (text.len) {
        size_t length = 0;
        while (length < text.len && text.ptr[length] != ' ' && text.ptr[length] != '\t' &&
               text.ptr[length] != '\n')
            length++;
        if (length)
            add_word(writer, style, str_slice(text, 0, length));
        else if (text.ptr[0] == '\n')
            break_line(writer, writer->continuation_prefix);
        else
            writer->pending_spaces++;
        text = str_skip(text, length ? length : 1);
    }
}

void terminal_printf(TerminalWriter *writer, TextStyle style, const char *format, ...)
{
    ArenaMark mark = arena_get_mark(writer->arena);
    Buf text = {.arena = writer->arena};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    terminal_add_text(writer, style, buf_finish(&text));
    arena_rewind(writer->arena, mark);
}

void terminal_print_paragraph(TerminalWriter *writer, size_t indent, const char *format, ...)
{
    ArenaMark mark = arena_get_mark(writer->arena);
    Buf text = {.arena = writer->arena};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    terminal_begin_indented(writer, indent, indent + 2);
    terminal_add_text(writer, STYLE_PLAIN, terminal_escape_copy(writer->arena, buf_get_str(&text)));
    terminal_end_line(writer);
    arena_rewind(writer->arena, mark);
}

void terminal_align_right(TerminalWriter *writer, size_t display_width)
{
    if (!display_width)
        return;
    if (writer->column + 2 + display_width > writer->width)
        break_line(writer, writer->continuation_prefix);
    if (writer->column + writer->pending_spaces + display_width <= writer->width)
        writer->pending_spaces = writer->width - writer->column - display_width;
}
