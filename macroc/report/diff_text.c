/* Renders a DiffReport as text, grouped by hosts and then by cause. */
#include "base/host_ranges.h"
#include "diag/terminal_escape.h"
#include "diff/delta.h"
#include "report/diff.h"

constexpr size_t MAX_HOST_BYTES = 80;
constexpr size_t MAX_ROWS = 200; /* under one heading */
constexpr size_t MAX_TOTAL_ROWS = 1000;
constexpr size_t MAX_DEFAULTS = 6;

typedef struct {
    TerminalWriter *terminal;
    const DiffReport *report;
    size_t margin;
} TextReportWriter;

static void open_line(const TextReportWriter *writer, size_t level)
{
    terminal_begin_indented(writer->terminal, writer->margin + 2 * level,
                            writer->margin + 2 * level + 4);
}

static void write_cause(const TextReportWriter *writer, const Cause *cause)
{
    TerminalWriter *terminal = writer->terminal;
    Str text = cause->text;
    size_t end = str_find_char(text, '\n');
    open_line(writer, 0);
    terminal_add_text(terminal, STYLE_CYAN, file_line_format(terminal->arena, cause->location));
    terminal_add_text(terminal, STYLE_CYAN, cause_format_label(cause));
    terminal_printf(terminal, STYLE_PLAIN, " %.*s%s", STR_ARG(str_slice(text, 0, end)),
                    end == STR_NONE ? "" : " ...");
    if (cause->condition.file.len) {
        open_line(writer, 2);
        terminal_printf(terminal, STYLE_FAINT, "through %s",
                        file_line_format(terminal->arena, cause->condition).ptr);
    }
}

static void write_heading(const TextReportWriter *writer, const Change *change)
{
    for (size_t i = 0; i < change->causes.count; i++)
        write_cause(writer, change->causes.items[i]);
    if (change->causes.count && !change->causes.has_more)
        return;
    open_line(writer, 0);
    terminal_add_text(writer->terminal, STYLE_CYAN,
                      change->causes.has_more          ? STR("and more")
                      : change->kind == CHANGE_SLOTS   ? STR("Slots")
                      : change->kind == CHANGE_FINDING ? STR("New findings")
                                                       : STR("Other changes"));
}

static void write_delta(const TextReportWriter *writer, size_t level, const Delta *delta)
{
    VEC_EACH (line, delta) {
        terminal_begin_indented(writer->terminal, writer->margin + 2 * level,
                                writer->margin + 2 * level + 2);
        if (line->sign == ' ')
            terminal_add_text(writer->terminal, STYLE_FAINT, line->text);
        else
            terminal_printf(writer->terminal, line->sign == '-' ? STYLE_RED : STYLE_GREEN,
                            "%c %.*s", line->sign, STR_ARG(line->text));
    }
}

static void write_example_note(const TextReportWriter *writer, const ChangeRow *row)
{
    if (!row->is_example)
        return;
    open_line(writer, 2);
    terminal_printf(writer->terminal, STYLE_FAINT, "on the first host; the hosts have %zu variants",
                    row->variants.count);
}

static void write_scope(TerminalWriter *terminal, const Change *change, Str scope)
{
    terminal_align_right(terminal, terminal_measure_width(terminal, scope));
    terminal_add_text(terminal, change_is_restart_required(change) ? STYLE_YELLOW : STYLE_FAINT,
                      scope);
}

static void write_knob(const TextReportWriter *writer, const Change *change)
{
    TerminalWriter *terminal = writer->terminal;
    Str scope = change_format_scope(terminal->arena, change);
    size_t used = writer->margin + 4 + change->name.len + (scope.len ? scope.len + 2 : 0);
    size_t capacity = used < terminal->width ? terminal->width - used : 0;
    /* A short change is still best on one line, with the daemons below it. */
    size_t line_capacity = terminal->width - writer->margin - 4;
    Delta delta = compute_delta(terminal->arena, change,
                                capacity > line_capacity / 4 ? capacity : line_capacity / 4);
    open_line(writer, 1);
    terminal_add_text(terminal, STYLE_BOLD, change->name);
    if (delta.count) {
        terminal_printf(terminal, STYLE_PLAIN, "  %s", change_format_presence(change));
    } else {
        terminal_printf(terminal, STYLE_RED, "  %.*s",
                        STR_ARG(change_get_display_text(change, OLD_SIDE)));
        terminal_add_text(terminal, STYLE_PLAIN, STR(" -> "));
        terminal_add_text(terminal, STYLE_GREEN, change_get_display_text(change, NEW_SIDE));
    }
    write_scope(terminal, change, scope);
    write_delta(writer, 2, &delta);
}

static void write_note(const TextReportWriter *writer, const char *label, Str text)
{
    if (!text.len)
        return;
    open_line(writer, 3);
    terminal_printf(writer->terminal, STYLE_FAINT, "%s: %.*s", label,
                    STR_ARG(terminal_escape_copy(writer->terminal->arena, text)));
}

static void write_finding(const TextReportWriter *writer, const Change *change)
{
    TerminalWriter *terminal = writer->terminal;
    open_line(writer, 1);
    if (change->location.file.len)
        terminal_printf(terminal, STYLE_PLAIN,
                        "%s: ", file_line_format(terminal->arena, change->location).ptr);
    terminal_printf(terminal, change->severity == SEVERITY_ERROR ? STYLE_RED : STYLE_YELLOW,
                    "%s: ", severity_get_name(change->severity));
    terminal_printf(terminal, STYLE_PLAIN, "%.*s [%.*s]",
                    STR_ARG(terminal_escape_copy(terminal->arena, change->texts[NEW_SIDE])),
                    STR_ARG(change->name));
    write_note(writer, "note", change->note);
    write_note(writer, "help", change->help);
}

static void write_row(const TextReportWriter *writer, const ChangeRow *row)
{
    const Change *change = &row->change;
    if (change->kind == CHANGE_KNOB) {
        write_knob(writer, change);
    } else if (change->kind == CHANGE_FINDING) {
        write_finding(writer, change);
    } else {
        Delta delta = compute_delta(writer->terminal->arena, change, 0);
        write_scope(writer->terminal, change, STR("STARTD: restart"));
        write_delta(writer, 1, &delta);
    }
    write_example_note(writer, row);
}

static void write_omitted_count(const TextReportWriter *writer, size_t level, size_t count)
{
    open_line(writer, level);
    terminal_printf(writer->terminal, STYLE_FAINT, "... and %zu more, which --format json lists",
                    count);
}

static void write_section(const TextReportWriter *writer, const ReportSection *section)
{
    TerminalWriter *terminal = writer->terminal;
    if (!writer->report->pool)
        terminal_add_blank_line(terminal);
    write_heading(writer, &section->rows[0]->change);
    for (size_t i = 0; i < section->count && i < MAX_ROWS; i++)
        write_row(writer, section->rows[i]);
    if (section->count > MAX_ROWS)
        write_omitted_count(writer, 1, section->count - MAX_ROWS);
    if (section->defaults.count) {
        open_line(writer, 1);
        terminal_printf(terminal, STYLE_PLAIN, "%zu defaults follow: %.*s", section->defaults.count,
                        STR_ARG(format_list(terminal->arena, &section->defaults, MAX_DEFAULTS)));
    }
    arena_rewind(terminal->arena, (ArenaMark){});
}

static void write_hosts(const TextReportWriter *writer, const ChangeGroup *group)
{
    TerminalWriter *terminal = writer->terminal;
    terminal_add_blank_line(terminal);
    terminal_begin_indented(terminal, 0, 4);
    terminal_printf(
        terminal, STYLE_BOLD, "%s: %s", report_format_group(writer->report, group).ptr,
        report_format_host_names(writer->report, terminal->arena, &group->hosts, MAX_HOST_BYTES)
            .ptr);
}

static void write_membership(TerminalWriter *terminal, TextStyle style, const char *label,
                             const StrVec *hosts)
{
    if (!hosts->count)
        return;
    terminal_add_blank_line(terminal);
    terminal_begin_indented(terminal, 0, 4);
    terminal_printf(terminal, style, "%s: %s", label,
                    host_ranges_format(terminal->arena, hosts, STR_NONE).ptr);
}

void report_write_text(TerminalWriter *terminal, const DiffReport *report)
{
    TextReportWriter writer = {terminal, report, report->pool ? 2 : 0};
    size_t shown = 0, omitted_count = 0;
    write_membership(terminal, STYLE_GREEN, "Hosts added", &report->added_hosts);
    write_membership(terminal, STYLE_RED, "Hosts removed", &report->removed_hosts);
    VEC_EACH (group, &report->groups) {
        const char *heading = report_get_category_heading(report, group);
        if (heading && shown < MAX_TOTAL_ROWS) {
            terminal_add_blank_line(terminal);
            terminal_begin_indented(terminal, 0, 0);
            terminal_printf(terminal, STYLE_BOLD, "== %s ==", heading);
        }
        if (report->pool && shown < MAX_TOTAL_ROWS)
            write_hosts(&writer, *group);
        for (ReportSection section = {};
             group_get_next_section(*group, terminal->arena, &section);) {
            if (shown >= MAX_TOTAL_ROWS &&
                (report->pool || section.rows[0]->change.kind == CHANGE_KNOB))
                omitted_count += section.count + section.defaults.count;
            else
                write_section(&writer, &section);
            shown += 1 + (section.count < MAX_ROWS ? section.count : MAX_ROWS);
        }
    }
    if (omitted_count) {
        terminal_add_blank_line(terminal);
        write_omitted_count(&writer, 0, omitted_count);
    }
    terminal_add_blank_line(terminal);
    terminal_begin_indented(terminal, 0, 0);
    terminal_add_text(terminal, STYLE_BOLD, report_format_summary(report));
    terminal_end_line(terminal);
}
