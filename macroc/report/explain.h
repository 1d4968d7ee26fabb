/* explain.h - renders an Explanation. */
#ifndef MACROC_REPORT_EXPLAIN_H
#define MACROC_REPORT_EXPLAIN_H

#include "explain/explain.h"
#include "report/terminal_writer.h"

/* Writes `explanation` for a terminal. Long sections are truncated, with the omitted count. */
void explanation_write_text(TerminalWriter *writer, const Explanation *explanation);

/* Appends `explanation` to `out` as JSON. `public_explanation` explains the same knob without the
 * private inputs, or is NULL if there are none; a text that it does not contain is masked. */
void explanation_write_json(Buf *out, const Explanation *explanation,
                            const Explanation *public_explanation);

#endif
