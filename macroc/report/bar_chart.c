#include "report/bar_chart.h"

#include <math.h>

constexpr size_t BAR_WIDTH = 48;

void bar_chart_write_mark(TerminalWriter *writer, char mark)
{
    static const TextStyle styles[] = {STYLE_MAGENTA, STYLE_CYAN, STYLE_YELLOW, STYLE_GREEN,
                                       STYLE_BLUE};
    size_t index = (size_t)(is_digit(mark) ? mark - '0' : mark - '@') % COUNT(styles);
    terminal_add_unwrapped(writer, is_word_char(mark) ? styles[index] : STYLE_PLAIN,
                           (Str){&mark, 1});
}

static size_t get_cell_index(double amount, double total)
{
    return (size_t)fmin(round(amount / total * BAR_WIDTH), BAR_WIDTH);
}

/* Fills the `cells` of `segment` from the amount `start`, and returns the amount at its end. A `|`
 * ends each part if the parts are wide enough. */
static double draw_segment(char *cells, const BarSegment *segment, double start, double total)
{
    double end = start + segment->unit_amount * (double)segment->count;
    memset(cells + get_cell_index(start, total), segment->mark,
           get_cell_index(end, total) - get_cell_index(start, total));
    bool has_separators = segment->count > 1 && segment->unit_amount / total * BAR_WIDTH >= 2.5;
    for (int64_t i = 1; has_separators && i <= segment->count; i++) {
        size_t cell = get_cell_index(start + segment->unit_amount * (double)i, total);
        cells[cell - 1] = '|';
    }
    return end;
}

void bar_chart_write_bar(TerminalWriter *writer, const char *label, const BarSegments *segments,
                         double total)
{
    char cells[BAR_WIDTH];
    memset(cells, '.', sizeof cells);
    double sum = 0;
    VEC_EACH (segment, segments)
        sum = total > 0 ? draw_segment(cells, segment, sum, total) : 0;
    terminal_begin_indented(writer, 2, 2);
    terminal_add_unwrapped(writer, STYLE_PLAIN, str_printf(writer->arena, "%-6s [", label));
    for (size_t i = 0; i < BAR_WIDTH; i++)
        bar_chart_write_mark(writer, cells[i]);
    terminal_add_unwrapped(writer, STYLE_PLAIN,
                           str_printf(writer->arena, "] %.12g/%.12g", sum, total));
    terminal_end_line(writer);
}
