/* line_layout.h - fits the lines of a diagnostic to a terminal. All text must already be escaped
 * (terminal_escape.h), and all positions are display columns from 0. */
#ifndef MACROC_DIAG_LINE_LAYOUT_H
#define MACROC_DIAG_LINE_LAYOUT_H

#include "base/buf.h"

typedef struct {
    size_t start, end;
} ColumnRange;

/* Appends `text` to a line of `out` that has reached `column`, and wraps it at spaces so that lines
 * have at most `width` columns. Continuation lines are indented. A word is never split, nor is a
 * span in backquotes that fits on a line, so that a path or a command can be copied. */
void layout_add_wrapped(Buf *out, Str text, size_t column, size_t width);

/* Appends at most `width` columns of `line` to `out`, chosen to show `focus`, with "..." for each
 * omitted end. `width` must be at least 16. Returns the columns of the visible part of `focus`. */
ColumnRange layout_add_clipped(Buf *out, Str line, ColumnRange focus, size_t width);

#endif
