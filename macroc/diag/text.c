#include "diag/text.h"

#include "base/host_ranges.h"
#include "diag/line_layout.h"
#include "diag/locator.h"
#include "diag/terminal_escape.h"

constexpr int MAX_LINE_BYTES = 160; /* a longer line is truncated */
constexpr int CONTEXT_BYTES = 48;   /* of a truncated line, shown before the span */
constexpr size_t MIN_TERMINAL_WIDTH = 32;
constexpr int MAX_FIX_LINES = 6;
constexpr int MAX_HOST_LIST_BYTES = 200;

#define BOLD "\033[1m"
#define GREEN "\033[1;32m"
#define RESET "\033[0m"
static const char *const severity_styles[] = {"\033[1;36m", "\033[1;35m", "\033[1;31m"};

typedef struct {
    Buf *out;
    Arena *scratch;
    Locator locator;
    Buf fixed_text;
    bool color;
    size_t width;        /* of the terminal; 0 for none */
    Buf line;            /* the escaped text that is about to be wrapped or clipped */
    size_t fixed_column; /* where the first edit starts in `fixed_text` */
} FindingPrinter;

static void set_style(FindingPrinter *printer, const char *style)
{
    if (printer->color)
        buf_add_c(printer->out, style);
}

/* Returns the number of columns that it appended. */
static size_t add_location(FindingPrinter *printer, Span span)
{
    LineColumn position = locator_get_position(&printer->locator, span.source, span.start);
    set_style(printer, BOLD);
    size_t start = printer->out->len;
    terminal_escape_text(printer->out, span.source->name);
    buf_printf(printer->out, ":%u:%u: ", position.line, position.column);
    return terminal_measure_text(&printer->line, str_skip(buf_get_str(printer->out), start));
}

/* Appends and clears `printer->line`, wrapped for a terminal whose line has reached `column`. */
static void flush_message(FindingPrinter *printer, size_t column)
{
    if (printer->width)
        layout_add_wrapped(printer->out, buf_get_str(&printer->line), column, printer->width);
    else
        buf_add(printer->out, buf_get_str(&printer->line));
    buf_add_char(printer->out, '\n');
    printer->line.len = 0;
}

/* Appends and clears `printer->line`, clipped around `focus` for a terminal. `gutter` is the result
 * of add_gutter(). Returns the columns at which `focus` is shown. */
static ColumnRange flush_source_line(FindingPrinter *printer, size_t gutter, ColumnRange focus)
{
    Str line = buf_get_str(&printer->line);
    if (printer->width)
        focus = layout_add_clipped(printer->out, line, focus, printer->width - gutter - 2);
    else
        buf_add(printer->out, line);
    buf_add_char(printer->out, '\n');
    printer->line.len = 0;
    return focus;
}

static void add_label(FindingPrinter *printer, const char *label, const char *style)
{
    set_style(printer, style);
    buf_add_c(printer->out, label);
    buf_add_c(printer->out, ": ");
    set_style(printer, RESET);
}

/* Appends the line number and the bar. Returns the width of the text before the bar. */
static size_t add_gutter(FindingPrinter *printer, uint32_t line)
{
    size_t start = printer->out->len;
    buf_printf(printer->out, "%3u | ", line);
    return printer->out->len - start - 2;
}

/* Returns the part of the line before `position`, truncated if the line is long. */
static Str get_leading_context(const Source *source, LineColumn position, bool *is_truncated)
{
    bool is_long;
    source_get_line_suffix(source, position.line_start, MAX_LINE_BYTES, &is_long);
    return source_get_line_prefix(source, position, is_long ? CONTEXT_BYTES : MAX_LINE_BYTES + 1,
                                  is_truncated);
}

/* Appends the first line of `span`, with carets under it unless `style` is NULL. */
static void add_source_line(FindingPrinter *printer, Span span, const char *style)
{
    Buf *out = printer->out;
    LineColumn position = locator_get_position(&printer->locator, span.source, span.start);
    bool is_start_truncated;
    bool is_end_truncated;
    Str before = get_leading_context(span.source, position, &is_start_truncated);
    Str rest = source_get_line_suffix(span.source, position.offset, MAX_LINE_BYTES + 1 - before.len,
                                      &is_end_truncated);
    if (!before.len && !rest.len)
        return;
    size_t marked = span.end > position.offset ? span.end - position.offset : 0;
    size_t gutter = add_gutter(printer, position.line);
    Buf *line = &printer->line;
    size_t start = terminal_escape_line(line, is_start_truncated ? STR("...") : STR(""), 0);
    start = terminal_escape_line(line, before, start);
    size_t end = terminal_escape_line(line, str_slice(rest, 0, marked), start);
    terminal_escape_line(line, str_skip(rest, marked), end);
    buf_add_c(line, is_end_truncated ? "..." : "");
    ColumnRange carets = flush_source_line(printer, gutter, (ColumnRange){start, end});
    if (!style)
        return;
    buf_add_repeated(out, ' ', gutter);
    buf_add_c(out, "| ");
    buf_add_repeated(out, ' ', carets.start);
    set_style(printer, style);
    buf_add_repeated(out, '^', carets.end > carets.start ? carets.end - carets.start : 1);
    set_style(printer, RESET);
    buf_add_char(out, '\n');
}

/* Returns whether `a` and `b` are on one line, and near enough to be shown together. */
static bool is_adjacent_edit(const Edit *a, const Edit *b)
{
    Str between = str_slice(a->span.source->text, a->span.end, b->span.start);
    return between.len <= MAX_LINE_BYTES && !str_has_char(between, '\n');
}

/* Fills `fixed_text` with the text around `edit`, with it and adjacent edits applied. Returns the
 * next edit. */
static const Edit *apply_adjacent_edits(FindingPrinter *printer, const Edit *edit, const Edit *end)
{
    Buf *fixed_text = &printer->fixed_text;
    const Source *source = edit->span.source;
    bool is_truncated;
    Str before = get_leading_context(
        source, locator_get_position(&printer->locator, source, edit->span.start), &is_truncated);
    fixed_text->len = 0;
    buf_add_c(fixed_text, is_truncated ? "..." : "");
    buf_add(fixed_text, before);
    printer->fixed_column = terminal_measure_text(&printer->line, buf_get_str(fixed_text));
    for (; edit + 1 < end && is_adjacent_edit(edit, edit + 1); edit++) {
        buf_add(fixed_text, edit->replacement);
        buf_add(fixed_text, str_slice(source->text, edit->span.end, edit[1].span.start));
    }
    buf_add(fixed_text, edit->replacement);
    bool ends_line = str_has_suffix(span_get_text(edit->span), STR("\n")) &&
                     (!fixed_text->len || str_has_suffix(buf_get_str(fixed_text), STR("\n")));
    if (!ends_line) {
        buf_add(fixed_text,
                source_get_line_suffix(source, edit->span.end, MAX_LINE_BYTES, &is_truncated));
        buf_add_c(fixed_text, is_truncated ? "..." : "");
    }
    return edit + 1;
}

/* Appends the lines that the fix changes, with the edits applied. */
static void add_fix_preview(FindingPrinter *printer, const Finding *finding)
{
    const Edit *end = finding->edits.items + finding->edits.count;
    unsigned line_count = 0;
    const Edit *edit = finding->edits.items;
    Source edited = {};
    while (edit < end && line_count < MAX_FIX_LINES) {
        uint32_t line =
            locator_get_position(&printer->locator, edit->span.source, edit->span.start).line;
        edit = apply_adjacent_edits(printer, edit, end);
        edited.text = buf_get_str(&printer->fixed_text);
        for (; edited.text.len && line_count < MAX_FIX_LINES; line_count++) {
            bool is_truncated;
            Str text =
                source_get_line_suffix(&edited, 0, (size_t)3 * MAX_LINE_BYTES, &is_truncated);
            size_t end_column = terminal_escape_line(&printer->line, text, 0);
            buf_add_c(&printer->line, is_truncated ? "..." : "");
            flush_source_line(printer, add_gutter(printer, line++),
                              (ColumnRange){printer->fixed_column, end_column});
            printer->fixed_column = 0;
            str_split_first(&edited.text, '\n', &text);
        }
    }
    if (edit < end || edited.text.len)
        buf_add_c(printer->out, "    | ...\n");
}

static void add_note(FindingPrinter *printer, const DiagnosticNote *note)
{
    size_t column = note->span.source ? add_location(printer, note->span) : 0;
    add_label(printer, note->is_help ? "help" : "note",
              note->is_help ? GREEN : severity_styles[SEVERITY_NOTE]);
    terminal_escape_text(&printer->line, note->text);
    flush_message(printer, column + strlen("note: "));
    if (note->span.source)
        add_source_line(printer, note->span, nullptr);
}

void hosts_render_text(Buf *out, Arena *arena, const StrVec *hosts)
{
    buf_add_c(out, "on ");
    if (hosts->count > 1)
        buf_printf(out, "%zu hosts: ", hosts->count);
    terminal_escape_text(out, host_ranges_format(arena, hosts, MAX_HOST_LIST_BYTES));
}

static void add_hosts(FindingPrinter *printer, const StrVec *hosts)
{
    ArenaMark mark = arena_get_mark(printer->scratch);
    add_label(printer, "note", severity_styles[SEVERITY_NOTE]);
    hosts_render_text(&printer->line, printer->scratch, hosts);
    flush_message(printer, strlen("note: "));
    arena_rewind(printer->scratch, mark);
}

static void add_header_line(FindingPrinter *printer, const Finding *finding)
{
    if (finding->span.source) {
        add_location(printer, finding->span);
    } else {
        set_style(printer, BOLD);
        buf_add_c(printer->out, "macroc: ");
    }
    add_label(printer, severity_get_name(finding->severity), severity_styles[finding->severity]);
    set_style(printer, BOLD);
    terminal_escape_text(printer->out, finding->message);
    set_style(printer, RESET);
    if (strcmp(finding->rule, RULE_IO) != 0 && strcmp(finding->rule, "usage") != 0)
        buf_printf(printer->out, " [%s]", finding->rule);
    buf_add_char(printer->out, '\n');
}

/* Appends the location and message, then the notes, then the fix. */
static void add_finding(FindingPrinter *printer, const Finding *finding)
{
    add_header_line(printer, finding);
    if (finding->span.source)
        add_source_line(printer, finding->span, severity_styles[finding->severity]);
    if (finding->hosts.count)
        add_hosts(printer, &finding->hosts);
    VEC_EACH (note, &finding->notes)
        if (!note->is_help)
            add_note(printer, note);
    bool has_help = false;
    VEC_EACH (note, &finding->notes) {
        if (note->is_help)
            add_note(printer, note);
        has_help |= note->is_help;
    }
    if (!finding->edits.count)
        return;
    if (!has_help)
        add_note(printer, &(DiagnosticNote){.is_help = true, .text = STR("write it like this")});
    add_fix_preview(printer, finding);
}

void findings_render_text(Buf *out, const Findings *findings, bool color)
{
    findings_render_wrapped(out, findings, color, 0);
}

void findings_render_wrapped(Buf *out, const Findings *findings, bool color, size_t width)
{
    if (!findings->list.count)
        return;
    Arena *arena = arena_create_child(out->arena);
    FindingPrinter printer = {.out = out,
                              .scratch = arena_create_child(arena),
                              .locator = locator_create(arena),
                              .fixed_text = {.arena = arena},
                              .color = color,
                              .width =
                                  width && width < MIN_TERMINAL_WIDTH ? MIN_TERMINAL_WIDTH : width,
                              .line = {.arena = arena}};
    size_t start = out->len;
    VEC_EACH (finding, &findings->list)
        add_finding(&printer, *finding);
    terminal_escape_workflow_commands(out, start);
    arena_free(arena);
}
