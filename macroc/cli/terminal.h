/* terminal.h - detects the width and colour support of the terminal, and shows progress on it. */
#ifndef MACROC_CLI_TERMINAL_H
#define MACROC_CLI_TERMINAL_H

#include "driver/invocation.h"

/* Formats for standard output, and shows progress on standard error if that is a terminal. */
extern const Frontend terminal_frontend;

/* Returns whether to write colour to `descriptor`, according to --color in `options`, NO_COLOR and
 * whether `descriptor` is a terminal. */
bool is_color_enabled(const Options *options, int descriptor);

/* Returns the width of the terminal `descriptor` in columns, or 0 if it is not a terminal. */
size_t get_terminal_width(int descriptor);

#endif
