/* text.h - renders findings for a terminal: location, message, source line, notes and fix. */
#ifndef MACROC_DIAG_TEXT_H
#define MACROC_DIAG_TEXT_H

#include "diag/finding.h"

/* Appends `findings` to `out` in list order, with control characters escaped. `color` enables ANSI
 * colors. */
void findings_render_text(Buf *out, const Findings *findings, bool color);

/* Does the same as findings_render_text() for a terminal of `width` columns, or for no terminal if
 * `width` is 0. Notes wrap at words, and a source line is clipped around its carets. The first line
 * of a finding is never wrapped. */
void findings_render_wrapped(Buf *out, const Findings *findings, bool color, size_t width);

/* Appends a summary of `hosts` such as "on 200 hosts: node[001-200].example.org", truncated if it
 * is long. */
void hosts_render_text(Buf *out, Arena *arena, const StrVec *hosts);

#endif
