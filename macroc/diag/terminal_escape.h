/* terminal_escape.h - escapes users' text for a terminal or a log, so that it cannot move the
 * cursor, start a line or be invisible. */
#ifndef MACROC_DIAG_TERMINAL_ESCAPE_H
#define MACROC_DIAG_TERMINAL_ESCAPE_H

#include "base/buf.h"

/* Appends `text` to `out`. Control characters and invalid UTF-8 become \n, \t or \x1b, and
 * non-printing characters become <U+200B>. */
void terminal_escape_text(Buf *out, Str text);

/* Appends part of a source line, escaped as by terminal_escape_text() but with tabs expanded to
 * spaces. `column` is the display column from 0; returns the column after `text`. */
size_t terminal_escape_line(Buf *out, Str text, size_t column);

/* Returns the number of columns that `text` occupies once terminal_escape_line() has escaped it.
 * Uses the space after the end of `scratch`, whose content does not change. */
size_t terminal_measure_text(Buf *scratch, Str text);

/* Returns a NUL-terminated copy of `text` in `arena`, escaped as by terminal_escape_text(). */
Str terminal_escape_copy(Arena *arena, Str text);

/* GitHub Actions executes a log line of the form `::name ...::...`. Escapes the first colon of each
 * such line in `out`, from the line that starts at offset `start` to the end. */
void terminal_escape_workflow_commands(Buf *out, size_t start);

#endif
