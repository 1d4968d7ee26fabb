/* Renders a DiffReport as Markdown for a pull request. User text goes into a code span or a fenced
 * block, and text from a private source is masked. */
#include "base/host_ranges.h"
#include "base/str_replace.h"
#include "diag/terminal_escape.h"
#include "diff/delta.h"
#include "report/diff.h"

#include <sys/param.h>

constexpr size_t MAX_COMMENT_BYTES = 45000; /* no row starts after this offset */
constexpr size_t MAX_DELTA_END =
    60000; /* a delta is truncated here; GitHub accepts 65,536 characters */
constexpr size_t MAX_HOST_BYTES = 200;
constexpr size_t MAX_SPAN_BYTES = 400;
constexpr size_t MAX_INLINE_BYTES = 70;
constexpr size_t MAX_DEFAULTS = 12;

#define REDACTED_TEXT "_" PRIVATE_TEXT "_"

typedef struct {
    Buf *out;
    Arena *scratch;
} MarkdownWriter;

static void add_code(const MarkdownWriter *writer, Str text)
{
    text = utf8_abbreviate(writer->scratch, text, MAX_SPAN_BYTES);
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < text.len; i++) {
        run = text.ptr[i] == '`' ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    /* Markdown strips one space from each end, if both have one. */
    const char *pad = longest || str_has_prefix(text, STR(" ")) ? " " : "";
    buf_add_repeated(writer->out, '`', longest + 1);
    buf_add_c(writer->out, pad);
    terminal_escape_text(writer->out, text);
    buf_add_c(writer->out, pad);
    buf_add_repeated(writer->out, '`', longest + 1);
}

static void add_redactable_text(const MarkdownWriter *writer, Str text, bool is_private)
{
    is_private ? buf_add_c(writer->out, REDACTED_TEXT) : add_code(writer, text);
}

static void add_location(const MarkdownWriter *writer, FileLine location)
{
    add_code(writer, file_line_format(writer->scratch, location));
}

static void write_cause(const MarkdownWriter *writer, const Cause *cause)
{
    if (cause->location.file.len)
        add_location(writer, cause->location);
    buf_add(writer->out, cause_format_label(cause));
    if (cause->text.len) {
        buf_add_char(writer->out, ' ');
        size_t newline = str_find_char(cause->text, '\n');
        add_redactable_text(writer, str_trim(str_slice(cause->text, 0, newline)),
                            cause->is_private);
        buf_add_c(writer->out, newline == STR_NONE ? "" : " ...");
    }
    if (cause->condition.file.len) {
        buf_add_c(writer->out, ", through ");
        add_location(writer, cause->condition);
    }
}

static void write_heading(const MarkdownWriter *writer, const Change *change)
{
    buf_add_char(writer->out, '\n');
    for (size_t i = 0; i < change->causes.count; i++) {
        buf_add_c(writer->out, i ? "; " : "");
        write_cause(writer, change->causes.items[i]);
    }
    buf_add_c(writer->out, change->causes.has_more          ? "; and more"
                           : change->kind == CHANGE_SLOTS   ? "**Slots**"
                           : change->kind == CHANGE_FINDING ? "**New findings**"
                           : change->causes.count           ? ""
                                                            : "**Other changes**");
    buf_add_c(writer->out, "\n\n");
}

/* No line can close the fence, as each starts with its sign or is generated text. */
static void write_delta(const MarkdownWriter *writer, const Delta *delta)
{
    if (!delta->count)
        return;
    buf_add_c(writer->out, "  ```diff\n");
    size_t omitted_bytes = 0;
    VEC_EACH (line, delta) {
        Str text = terminal_escape_copy(writer->scratch, line->text);
        size_t capacity = MAX_DELTA_END - MIN(writer->out->len, (size_t)MAX_DELTA_END);
        Str shown = utf8_truncate(text, omitted_bytes ? 0 : capacity);
        if (capacity && !omitted_bytes)
            buf_printf(writer->out, "  %c %.*s%s\n", line->sign, STR_ARG(shown),
                       shown.len < text.len ? " ..." : "");
        omitted_bytes += text.len - shown.len;
    }
    buf_add_c(writer->out, "  ```\n");
    if (omitted_bytes)
        buf_printf(writer->out,
                   "  **Truncated:** `macroc diff` shows %zu more bytes of this change.\n",
                   omitted_bytes);
}

static void add_value(const MarkdownWriter *writer, const Change *change, int side)
{
    if (change->texts[side].len)
        add_redactable_text(writer, change->texts[side], change->is_private);
    else
        buf_add(writer->out, change_get_display_text(change, side));
}

static void add_scope(const MarkdownWriter *writer, const Change *change)
{
    Str scope = change_format_scope(writer->scratch, change);
    if (!scope.len)
        return;
    buf_add_c(writer->out, change_is_restart_required(change) ? " (**" : " (");
    /* Daemons' names have only letters, digits and `_ . /`, of which one is markup. */
    buf_add(writer->out, replace_text(writer->scratch, scope, STR("_"), STR("\\_")));
    buf_add_c(writer->out, change_is_restart_required(change) ? "**)" : ")");
}

static void add_finding(const MarkdownWriter *writer, const Change *change)
{
    buf_printf(writer->out, "**%s** ", severity_get_name(change->severity));
    add_code(writer, change->name);
    if (change->location.file.len) {
        buf_add_c(writer->out, " at ");
        add_location(writer, change->location);
    }
    buf_add_c(writer->out, ": ");
    add_redactable_text(writer, change->texts[NEW_SIDE], change->is_private);
    const Str remarks[] = {change->note, change->help};
    for (size_t i = 0; i < COUNT(remarks); i++) {
        if (remarks[i].len) {
            buf_add_c(writer->out, i ? "\n  - Help: " : "\n  - Note: ");
            add_redactable_text(writer, remarks[i], change->is_private);
        }
    }
}

static void write_row(const MarkdownWriter *writer, const ChangeRow *row)
{
    const Change *change = &row->change;
    Delta delta = {};
    if (change->kind != CHANGE_FINDING && !change->is_private)
        delta = compute_delta(writer->scratch, change,
                              change->kind == CHANGE_KNOB ? MAX_INLINE_BYTES : 0);
    buf_add_c(writer->out, "- ");
    if (change->kind == CHANGE_FINDING)
        add_finding(writer, change);
    else if (change->kind == CHANGE_KNOB)
        add_code(writer, change->name);
    else
        buf_add_c(writer->out, "The startd needs a **restart**");
    if (change->kind != CHANGE_FINDING && !delta.count) {
        buf_add_c(writer->out, ": ");
        add_value(writer, change, OLD_SIDE);
        buf_add_c(writer->out, " -> ");
        add_value(writer, change, NEW_SIDE);
    }
    if (delta.count && *change_format_presence(change))
        buf_printf(writer->out, " %s", change_format_presence(change));
    if (change->kind == CHANGE_KNOB)
        add_scope(writer, change);
    if (row->is_example)
        buf_printf(writer->out, ", on the first host; the hosts have %zu variants",
                   row->variants.count);
    buf_add_char(writer->out, '\n');
    write_delta(writer, &delta);
}

static void write_defaults(const MarkdownWriter *writer, const StrVec *defaults)
{
    buf_printf(writer->out, "- %zu defaults follow: ", defaults->count);
    add_code(writer, format_list(writer->scratch, defaults, MAX_DEFAULTS));
    buf_add_char(writer->out, '\n');
}

/* Returns the number of rows omitted because of MAX_COMMENT_BYTES. */
static size_t write_section(const MarkdownWriter *writer, const ReportSection *section)
{
    size_t written = 0;
    if (writer->out->len < MAX_COMMENT_BYTES)
        write_heading(writer, &section->rows[0]->change);
    while (written < section->count && writer->out->len < MAX_COMMENT_BYTES)
        write_row(writer, section->rows[written++]);
    if (writer->out->len >= MAX_COMMENT_BYTES)
        return section->count - written + section->defaults.count;
    if (section->defaults.count)
        write_defaults(writer, &section->defaults);
    return 0;
}

static void write_membership(const MarkdownWriter *writer, const char *label, const StrVec *hosts)
{
    if (!hosts->count)
        return;
    buf_printf(writer->out, "\n**%s:** ", label);
    add_code(writer, host_ranges_format(writer->scratch, hosts, MAX_HOST_BYTES));
    buf_add_char(writer->out, '\n');
}

void report_write_markdown(Buf *out, const DiffReport *report)
{
    MarkdownWriter writer = {out, arena_create_child(report->arena)};
    size_t omitted_count = 0;
    buf_printf(out, "### HTCondor configuration\n\n%.*s\n", STR_ARG(report_format_summary(report)));
    write_membership(&writer, "Hosts added", &report->added_hosts);
    write_membership(&writer, "Hosts removed", &report->removed_hosts);
    VEC_EACH (group, &report->groups) {
        const char *heading = report_get_category_heading(report, group);
        if (heading && out->len < MAX_COMMENT_BYTES)
            buf_printf(out, "\n#### %s\n", heading);
        if (report->pool && out->len < MAX_COMMENT_BYTES) {
            buf_printf(out, "\n%s %s: ", (*group)->category ? "#####" : "####",
                       report_format_group(report, *group).ptr);
            add_code(&writer, report_format_host_names(report, writer.scratch, &(*group)->hosts,
                                                       MAX_HOST_BYTES));
            buf_add_char(out, '\n');
        }
        for (ReportSection section = {};
             group_get_next_section(*group, writer.scratch, &section);) {
            omitted_count += write_section(&writer, &section);
            arena_rewind(writer.scratch, (ArenaMark){});
        }
    }
    if (omitted_count)
        buf_printf(out, "\n... and %zu more, which `macroc diff` lists.\n", omitted_count);
}
