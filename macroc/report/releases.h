/* releases.h - renders the list of built-in releases. */
#ifndef MACROC_REPORT_RELEASES_H
#define MACROC_REPORT_RELEASES_H

#include "base/buf.h"

/* Appends the built-in releases to `out`, newest first and grouped by series (X.Y). */
void releases_write_text(Buf *out);

#endif
