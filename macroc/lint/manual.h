/* manual.h - renders the diagnostic registry as documentation. */
#ifndef MACROC_LINT_MANUAL_H
#define MACROC_LINT_MANUAL_H

#include "lint/rule.h"

/* Appends macroc-rules(7), in mdoc, to `out`. */
void manual_write_page(Buf *out);

/* Appends the files of `example` to `out`, each line after `indent`, with their names unless the
 * only file is condor_config. Non-printing bytes are escaped. */
void example_write_files(Buf *out, const char *example, const char *indent);

/* Returns the command line that runs the examples of `rule` in their directory. */
Str example_format_command(Arena *arena, const Rule *rule);

#endif
