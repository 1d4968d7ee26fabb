/* bar_chart.h - stacked horizontal bars that show how a resource is divided. */
#ifndef MACROC_REPORT_BAR_CHART_H
#define MACROC_REPORT_BAR_CHART_H

#include "base/vec.h"
#include "report/terminal_writer.h"

/* `count` equal parts of `unit_amount` each, drawn with the letter or digit `mark`. */
typedef struct {
    char mark;
    double unit_amount;
    int64_t count;
} BarSegment;

typedef VEC(BarSegment) BarSegments;

/* Writes one line: `label`, `segments` in proportion to `total`, dots for the remainder, and the
 * sum of `segments` over `total`. */
void bar_chart_write_bar(TerminalWriter *writer, const char *label, const BarSegments *segments,
                         double total);

/* Appends `mark` to the current line, in the colour that it has in a bar. */
void bar_chart_write_mark(TerminalWriter *writer, char mark);

#endif
