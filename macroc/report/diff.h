/* diff.h - renders a DiffReport. Call report_mask_private() before JSON and Markdown. */
#ifndef MACROC_REPORT_DIFF_H
#define MACROC_REPORT_DIFF_H

#include "diff/report.h"
#include "report/terminal_writer.h"

/* Writes `report` for a terminal. Long sections are truncated, with the omitted count. */
void report_write_text(TerminalWriter *terminal, const DiffReport *report);

/* Appends all of `report` to `out` as JSON. */
void report_write_json(Buf *out, const DiffReport *report);

/* Appends `report` to `out` as Markdown, truncated to the size of a pull request comment. */
void report_write_markdown(Buf *out, const DiffReport *report);

#endif
