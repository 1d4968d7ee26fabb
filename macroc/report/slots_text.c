/* Renders slot layouts as text: a table with one row for each run of equal slots, and bar charts.
 */
#include "base/host_ranges.h"
#include "diag/terminal_escape.h"
#include "report/bar_chart.h"
#include "report/slots.h"

#include <sys/param.h>

constexpr size_t MAX_HOSTS_LENGTH = 200;
constexpr size_t MAX_GROUPS = 20;
constexpr size_t FIXED_TABLE_COLUMNS = 43; /* all but the slot names and the details */
constexpr size_t MIN_DETAILS_COLUMNS = 20;

static char get_run_mark(const SlotLayout *layout, const SlotRun *run)
{
    return (char)('A' + (run - layout->runs.items) % 26);
}

static Str format_run_names(Arena *arena, const SlotRun *run)
{
    Buf name = {.arena = arena};
    terminal_escape_text(&name, run->type->name_prefix);
    buf_add_int(&name, run->first_id);
    if (run->count > 1)
        buf_printf(&name, "-%lld", (long long)(run->first_id + run->count - 1));
    return buf_finish(&name);
}

/* Returns the flags of `run` and its amounts other than CPUs and memory, separated by commas. */
static Str format_run_details(Arena *arena, const SlotLayout *layout, const SlotRun *run)
{
    const Resources *resources = &layout->resources;
    Buf out = {.arena = arena};
    if (run->is_broken)
        buf_printf(&out, ", not enough %.*s",
                   STR_ARG(resource_get_label(resources, run->insufficient_resource)));
    buf_add_c(&out, run->type->is_backfill ? ", backfill" : "");
    buf_add_c(&out, run->type->is_hidden ? ", hidden" : "");
    for (size_t i = RESOURCE_DISK; i < resources->count; i++) {
        double amount = run->amounts[i];
        if (amount == 0 || i == RESOURCE_SWAP || (!resources->items[i].is_known && amount > 0))
            continue;
        buf_add_c(&out, ", ");
        resource_print_amount(&out, resources, i, amount < 0 ? -amount : amount);
        buf_add_c(&out, i == RESOURCE_DISK ? " disk" : "");
    }
    return str_skip(buf_finish(&out), 2);
}

static void print_table(TerminalWriter *terminal, const SlotsReport *report,
                        const SlotLayout *layout)
{
    int width = (int)STR("SLOTS").len;
    VEC_EACH (run, &layout->runs) {
        Str names = format_run_names(report->arena, run);
        width = (int)names.len > width ? (int)names.len : width;
    }
    terminal_add_unwrapped(
        terminal, STYLE_PLAIN,
        str_printf(report->arena, "     %-*s  COUNT  KIND           CPUS  MEMORY", width, "SLOTS"));
    size_t details_column =
        MIN((size_t)width + FIXED_TABLE_COLUMNS, terminal->width - MIN_DETAILS_COLUMNS);
    VEC_EACH (run, &layout->runs) {
        Str names = format_run_names(report->arena, run),
            details = format_run_details(report->arena, layout, run);
        terminal_begin_indented(terminal, 2, details_column);
        bar_chart_write_mark(terminal, get_run_mark(layout, run));
        Str cells = str_printf(report->arena, "  %-*.*s %6lld  %-13s %5.6g %7.0f", width,
                               STR_ARG(names), (long long)run->count,
                               run->is_broken                ? "broken"
                               : run->type->is_partitionable ? "partitionable"
                                                             : "static",
                               run->amounts[RESOURCE_CPUS], run->amounts[RESOURCE_MEMORY]);
        terminal_add_unwrapped(terminal, STYLE_PLAIN, cells);
        terminal_printf(terminal, STYLE_PLAIN, "  %s",
                        terminal_escape_copy(report->arena, details).ptr);
    }
}

static void print_bars(TerminalWriter *terminal, const SlotsReport *report,
                       const SlotLayout *layout)
{
    for (size_t i = RESOURCE_CPUS; i <= RESOURCE_MEMORY; i++) {
        BarSegments parts = {};
        VEC_EACH (run, &layout->runs)
            if (!run->type->is_backfill)
                VEC_PUSH(report->arena, &parts,
                         {get_run_mark(layout, run), run->amounts[i], run->count});
        bar_chart_write_bar(terminal, i == RESOURCE_CPUS ? "CPUs" : "Memory", &parts,
                            (double)layout->resources.items[i].total);
    }
}

/* Returns the totals of `layout` or, with `unallocated`, the amounts in no slot. Omits zeros. */
static Str format_amounts(Arena *arena, const SlotLayout *layout, bool unallocated)
{
    Buf out = {.arena = arena};
    for (size_t i = 0; i < layout->resources.count; i++) {
        double amount = unallocated ? layout_get_unallocated(layout, i)
                                    : (double)layout->resources.items[i].total;
        if (amount == 0)
            continue;
        buf_add_c(&out, out.len ? ", " : "");
        resource_print_amount(&out, &layout->resources, i, amount);
        buf_add_c(&out, i == RESOURCE_MEMORY ? " of memory" : i == RESOURCE_DISK ? " of disk" : "");
        if (i == RESOURCE_MEMORY && !unallocated && layout->reserved_memory > 0)
            buf_printf(&out, " (and %lld reserved)", (long long)layout->reserved_memory);
    }
    return buf_finish(&out);
}

static void print_layout(TerminalWriter *terminal, const SlotsReport *report,
                         const SlotLayout *layout)
{
    Str totals = format_amounts(report->arena, layout, false);
    terminal_print_paragraph(terminal, 0, "%s has %.*s", report->is_pool ? "Each" : "The startd",
                             STR_ARG(totals));
    terminal_add_blank_line(terminal);
    if (layout->runs.count)
        print_table(terminal, report, layout);
    else
        terminal_print_paragraph(terminal, 2, "No slots");
    terminal_add_blank_line(terminal);
    print_bars(terminal, report, layout);
    Str unallocated = format_amounts(report->arena, layout, true);
    if (unallocated.len)
        terminal_print_paragraph(terminal, 2, "Stranded, in no slot: %.*s", STR_ARG(unallocated));
}

static void print_group(TerminalWriter *terminal, const SlotsReport *report,
                        const LayoutGroup *group)
{
    Str hosts = host_ranges_format(report->arena, &group->hosts, MAX_HOSTS_LENGTH);
    terminal_print_paragraph(terminal, 0, "%zu host%s: %.*s", group->hosts.count,
                             group->hosts.count == 1 ? "" : "s", STR_ARG(hosts));
    if (group->machine)
        print_layout(terminal, report, group->machine->layout);
    else
        terminal_print_paragraph(terminal, 0, "No slots: %.*s", STR_ARG(group->reason));
}

static void print_pool_totals(TerminalWriter *terminal, const SlotsReport *report)
{
    double slots = 0, sums[2] = {};
    VEC_EACH (group, &report->groups) {
        const SlotLayout *layout = group->machine ? group->machine->layout : nullptr;
        double hosts = (double)group->hosts.count;
        slots += layout ? (double)layout->slot_count * hosts : 0;
        for (size_t i = 0; layout && i < COUNT(sums); i++)
            sums[i] +=
                ((double)layout->resources.items[i].total - layout_get_unallocated(layout, i)) *
                hosts;
    }
    terminal_print_paragraph(
        terminal, 0, "The pool offers %.0f slot%s, with %.12g CPUs and %.0f MiB in all", slots,
        slots == 1 ? "" : "s", sums[RESOURCE_CPUS], sums[RESOURCE_MEMORY]);
}

static int compare_host_counts(const void *left, const void *right)
{
    const LayoutGroup *a = *(const LayoutGroup *const *)left,
                      *b = *(const LayoutGroup *const *)right;
    if (a->hosts.count != b->hosts.count)
        return a->hosts.count < b->hosts.count ? 1 : -1;
    return a < b ? -1 : 1;
}

/* Writes the layouts in descending order of host count. */
static void print_pool(TerminalWriter *terminal, const SlotsReport *report)
{
    VEC(const LayoutGroup *) groups = {};
    VEC_EACH (group, &report->groups)
        VEC_PUSH(report->arena, &groups, group);
    VEC_SORT(&groups, compare_host_counts);
    size_t omitted_host_count = report->host_count;
    for (size_t i = 0; i < groups.count && i < MAX_GROUPS; i++) {
        print_group(terminal, report, groups.items[i]);
        terminal_add_blank_line(terminal);
        omitted_host_count -= groups.items[i]->hosts.count;
    }
    if (omitted_host_count) {
        terminal_print_paragraph(
            terminal, 0, "Not shown: %zu more of the hosts; --format json lists all layouts",
            omitted_host_count);
        terminal_add_blank_line(terminal);
    }
    print_pool_totals(terminal, report);
}

void slots_print_text(TerminalWriter *terminal, const SlotsReport *report)
{
    if (!report->is_pool && !report->machines[0])
        return;
    if (report->is_pool)
        print_pool(terminal, report);
    else
        print_layout(terminal, report, report->machines[0]->layout);
    if (report->vm_memory > 0) {
        terminal_begin_indented(terminal, 2, 4);
        terminal_printf(terminal, STYLE_PLAIN, "Virtual machines may take %lld MiB in all",
                        (long long)report->vm_memory);
        if (report->vm_number > 0)
            terminal_printf(terminal, STYLE_PLAIN, ", and at most %lld may run",
                            (long long)report->vm_number);
        terminal_end_line(terminal);
    }
    if (report->jobs)
        slots_print_jobs(terminal, report);
}
