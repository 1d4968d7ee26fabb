/* terminal_writer.h - word-wrapped, coloured text for a terminal or a CI log. Control characters
 * and workflow commands are escaped, so user text cannot move the cursor or start a command. */
#ifndef MACROC_REPORT_TERMINAL_WRITER_H
#define MACROC_REPORT_TERMINAL_WRITER_H

#include "base/buf.h"

constexpr size_t TERMINAL_DEFAULT_WIDTH = 80;

typedef enum : uint8_t {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_RED,
    STYLE_GREEN,
    STYLE_YELLOW,
    STYLE_BLUE,
    STYLE_MAGENTA,
    STYLE_CYAN,
} TextStyle;

typedef struct {
    Buf *out;
    Arena *arena; /* for the caller's temporary strings; a child of the arena of `out` */
    size_t width; /* in columns */
    bool color;
    /* The state of the current line. */
    size_t column;
    size_t pending_spaces; /* written with the next word, so that no line has trailing spaces */
    Str continuation_prefix;
    TextStyle style;
} TerminalWriter;

/* Returns a writer that appends lines of at most `width` columns to `out`. Finish the output with
 * terminal_end_line(). */
TerminalWriter terminal_writer_new(Buf *out, size_t width, bool color);

/* Ends the current line, and starts one with `first_line_prefix`. Wrapped lines start with
 * `continuation_prefix`, which is borrowed. Both must be printable ASCII. */
void terminal_begin_line(TerminalWriter *writer, Str first_line_prefix, Str continuation_prefix);

/* Calls terminal_begin_line() with prefixes of `indent` and `continuation_indent` spaces. */
void terminal_begin_indented(TerminalWriter *writer, size_t indent, size_t continuation_indent);

/* Appends `text`, wrapped at whitespace. A newline in it starts a continuation line. */
void terminal_add_text(TerminalWriter *writer, TextStyle style, Str text);

/* Calls terminal_add_text() with the formatted text. */
void terminal_printf(TerminalWriter *writer, TextStyle style, const char *format, ...)
    PRINTF_LIKE(3);

/* Appends `text` to the current line without wrapping, as for a table row. */
void terminal_add_unwrapped(TerminalWriter *writer, TextStyle style, Str text);

/* Writes the formatted text as complete lines, the first indented by `indent` and the others by
 * two more. A newline in the text is escaped. */
void terminal_print_paragraph(TerminalWriter *writer, size_t indent, const char *format, ...)
    PRINTF_LIKE(3);

/* Pads so that the next `display_width` columns end at the right margin: on the current line if
 * they fit, otherwise on a continuation line. */
void terminal_align_right(TerminalWriter *writer, size_t display_width);

/* Returns the number of columns that `text` occupies once it is escaped. */
size_t terminal_measure_width(TerminalWriter *writer, Str text);

/* Ends the current line, and adds an empty line unless the output is empty. */
void terminal_add_blank_line(TerminalWriter *writer);

/* Ends the current line unless it is empty. */
void terminal_end_line(TerminalWriter *writer);

#endif
