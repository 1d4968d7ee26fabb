/* Renders job placement as text: the matched slots, the rejection reasons and the free resources.
 */
#include "base/host_ranges.h"
#include "report/bar_chart.h"
#include "report/slots.h"

constexpr size_t MAX_LINES = 8;
constexpr size_t MAX_NAMES_LENGTH = 120;
constexpr size_t MAX_RANGES = 6;

/* Jobs of one batch that have the same amounts and the same outcome. */
typedef struct {
    Str amounts;
    const JobOutcome *running; /* of the first job */
    bool arguments_differ;
    VEC(const Placement *) placements;
} PlacementGroup;

typedef struct {
    const SlotsReport *report;
    TerminalWriter *terminal;
    Arena *arena, *scratch;
    bool *is_host_listed; /* for each host; all false between uses */
} ReportWriter;

static char get_batch_mark(size_t index)
{
    return (char)('0' + (index + 1) % 10);
}

static PlacementGroup *find_placement_group(const ReportWriter *writer, Map *groups,
                                            const Placement *placement)
{
    ArenaMark mark = arena_get_mark(writer->scratch);
    Buf key = {.arena = writer->scratch};
    layout_print_amounts(&key, writer->report->machines[placement->host]->layout,
                         placement->claim->amounts);
    size_t amounts_length = key.len;
    buf_add(&key, placement->running->is_held ? STR("held") : STR(""));
    buf_add(&key, placement->running->hold_reason);
    PlacementGroup *group = map_get(groups, buf_get_str(&key));
    if (!group) {
        Str stored_key = arena_copy(writer->arena, buf_get_str(&key));
        group = NEW(writer->arena, PlacementGroup);
        *group = (PlacementGroup){str_slice(stored_key, 0, amounts_length),
                                  .running = placement->running};
        map_put(groups, stored_key, group);
    }
    arena_rewind(writer->scratch, mark);
    return group;
}

static Map group_placements(const ReportWriter *writer, const BatchResult *result)
{
    Map groups = {.arena = writer->arena, .is_case_sensitive = true};
    VEC_EACH (placement, &result->placements) {
        PlacementGroup *group = find_placement_group(writer, &groups, placement);
        Str arguments = placement->running->arguments, first = group->running->arguments;
        group->arguments_differ =
            group->arguments_differ || (arguments.ptr != first.ptr && !str_equal(arguments, first));
        VEC_PUSH(writer->arena, &group->placements, placement);
    }
    return groups;
}

static bool is_next_in_range(const Claim *claim, const Claim *before)
{
    if (claim->dynamic_id || before->dynamic_id)
        return claim->slot == before->slot && claim->dynamic_id == before->dynamic_id + 1;
    return claim->slot == before->slot + 1;
}

static Str format_slot_names(const ReportWriter *writer, const PlacementGroup *group)
{
    Buf out = {.arena = writer->arena};
    const Placement **placements = group->placements.items;
    size_t count = group->placements.count, first = 0;
    for (size_t ranges = 0, end; first < count && ranges < MAX_RANGES; ranges++, first = end) {
        const Claim *claim = placements[first]->claim;
        buf_add_c(&out, first ? ", " : "");
        slot_print_name(&out, claim->slot, claim->dynamic_id);
        for (end = first + 1; end < count && is_next_in_range(placements[end]->claim, claim); end++)
            claim = placements[end]->claim;
        if (end > first + 1) {
            buf_add_c(&out, " to ");
            slot_print_name(&out, claim->slot, claim->dynamic_id);
        }
    }
    if (first < count)
        buf_printf(&out, " and %zu more", count - first);
    return buf_finish(&out);
}

static Str format_host_names(const ReportWriter *writer, const PlacementGroup *group)
{
    StrVec names = {};
    bool *is_named = writer->is_host_listed;
    VEC_EACH (placement, &group->placements) {
        size_t host = (*placement)->host;
        if (!is_named[host])
            VEC_PUSH(writer->arena, &names, writer->report->names[host]);
        is_named[host] = true;
    }
    VEC_EACH (placement, &group->placements)
        is_named[(*placement)->host] = false;
    return host_ranges_format(writer->arena, &names, MAX_NAMES_LENGTH);
}

static void print_placement_group(const ReportWriter *writer, const PlacementGroup *group)
{
    bool is_pool = writer->report->is_pool;
    Str locations = is_pool ? format_host_names(writer, group) : format_slot_names(writer, group);
    size_t count = group->placements.count;
    terminal_print_paragraph(writer->terminal, 4, "%zu %s %.*s, %s %.*s", count,
                             is_pool ? "on" : "in", STR_ARG(locations),
                             count == 1 ? "with" : "each with", STR_ARG(group->amounts));
    if (group->running->arguments.len)
        terminal_print_paragraph(writer->terminal, 6, "arguments%s: %.*s",
                                 group->arguments_differ ? " of the first" : "",
                                 STR_ARG(group->running->arguments));
    if (group->running->is_held)
        terminal_print_paragraph(writer->terminal, 6, "then put on hold: %.*s",
                                 STR_ARG(group->running->hold_reason));
}

static void print_rejections(const ReportWriter *writer, const BatchResult *result)
{
    if (!result->rejections.count)
        terminal_print_paragraph(writer->terminal, 4, "there are no slots");
    for (size_t i = 0; i < result->rejections.count && i < MAX_LINES; i++) {
        const RejectionReason *rejection = &result->rejections.items[i];
        bool is_size = rejection->outcome == MATCH_TOO_SMALL;
        terminal_print_paragraph(writer->terminal, 4, "%lld slot%s: %s%.*s%s%.*s",
                                 (long long)rejection->slot_count,
                                 rejection->slot_count == 1 ? "" : "s", is_size ? "`" : "",
                                 STR_ARG(str_slice(rejection->clause, 0, is_size ? STR_NONE : 0)),
                                 is_size ? "` is false: " : "", STR_ARG(rejection->message));
    }
    if (result->rejections.count > MAX_LINES)
        terminal_print_paragraph(writer->terminal, 4, "and %zu more reasons",
                                 result->rejections.count - MAX_LINES);
    Buf largest = {.arena = writer->arena};
    VEC_EACH (request, &result->largest) {
        buf_add_c(&largest, largest.len ? ",request_" : "request_");
        for (size_t i = 0; i < request->tag.len; i++)
            buf_add_char(&largest, lowercase_char(request->tag.ptr[i]));
        buf_printf(&largest, "=%lld", (long long)request->amount);
    }
    if (largest.len)
        terminal_print_paragraph(writer->terminal, 4, "The largest request that would run: %.*s",
                                 STR_ARG(buf_get_str(&largest)));
}

static void print_batch(const ReportWriter *writer, size_t index)
{
    const JobBatch *batch = &writer->report->jobs->batches.items[index];
    const BatchResult *result = &writer->report->results[index];
    long long placed = (long long)result->placements.count, idle = batch->count - placed;
    terminal_add_blank_line(writer->terminal);
    terminal_print_paragraph(writer->terminal, 0, "Job %zu: %.*s", index + 1,
                             STR_ARG(batch->label));
    terminal_print_paragraph(writer->terminal, 2, "%lld of %lld run%s", placed,
                             (long long)batch->count, placed ? ":" : "");
    Map groups = group_placements(writer, result);
    for (size_t i = 0; i < groups.count && i < MAX_LINES; i++)
        print_placement_group(writer, groups.entries[i].value);
    if (groups.count > MAX_LINES)
        terminal_print_paragraph(writer->terminal, 4, "and %zu more sizes",
                                 groups.count - MAX_LINES);
    if (idle) {
        terminal_print_paragraph(writer->terminal, 2, "%lld stay%s idle:", idle,
                                 idle == 1 ? "s" : "");
        print_rejections(writer, result);
    }
}

static void print_usage_bar(const ReportWriter *writer, size_t resource, double remaining)
{
    const SlotsReport *report = writer->report;
    BarSegments parts = {};
    double total = remaining;
    for (size_t i = 0; i < report->jobs->batches.count; i++) {
        double sum = 0;
        VEC_EACH (placement, &report->results[i].placements) {
            const Claim *claim = placement->claim;
            sum += claim->slot->run->type->is_backfill ? 0 : claim->amounts[resource];
        }
        VEC_PUSH(writer->arena, &parts, {get_batch_mark(i), sum, 1});
        total += sum;
    }
    bar_chart_write_bar(writer->terminal, resource == RESOURCE_CPUS ? "CPUs" : "Memory", &parts,
                        total);
}

static void print_free_resources(const ReportWriter *writer)
{
    const FreeResources *remaining = &writer->report->free_resources;
    Buf text = {.arena = writer->arena};
    if (!remaining->free_slots && (remaining->cpus > 0 || remaining->memory > 0))
        buf_add_c(&text, ", which no job can use");
    else if (remaining->free_slots > 1)
        buf_printf(&text, "; the largest of %lld free slots has %.12g CPU%s and %.0f MiB",
                   (long long)remaining->free_slots, remaining->largest_cpus,
                   remaining->largest_cpus == 1 ? "" : "s", remaining->largest_memory);
    if (remaining->closed_slots)
        buf_printf(&text, "; START closes %lld slot%s", (long long)remaining->closed_slots,
                   remaining->closed_slots == 1 ? "" : "s");
    terminal_add_blank_line(writer->terminal);
    terminal_print_paragraph(writer->terminal, 0, "Left: %.12g CPU%s and %.0f MiB%.*s",
                             remaining->cpus, remaining->cpus == 1 ? "" : "s", remaining->memory,
                             STR_ARG(buf_get_str(&text)));
    print_usage_bar(writer, RESOURCE_CPUS, remaining->cpus);
    print_usage_bar(writer, RESOURCE_MEMORY, remaining->memory);
}

static void print_assumptions(const ReportWriter *writer)
{
    const Map *assumptions = &writer->report->assumptions;
    Buf text = {.arena = writer->arena};
    for (size_t i = 0; i < assumptions->count; i++) {
        const Setting *setting = assumptions->entries[i].value;
        buf_printf(&text, ", %.*s=%.*s", STR_ARG(setting->name), STR_ARG(setting->text));
    }
    buf_add_c(&text, writer->report->reads_clock ? ", and the time is now" : "");
    if (text.len)
        terminal_print_paragraph(writer->terminal, 0, "Assumed at run time: %.*s",
                                 STR_ARG(str_skip(buf_get_str(&text), 2)));
}

void slots_print_jobs(TerminalWriter *terminal, const SlotsReport *report)
{
    ReportWriter writer = {report, terminal, report->arena, arena_create_child(report->arena),
                           NEW_ARRAY(report->arena, bool, report->host_count)};
    for (size_t i = 0; i < report->jobs->batches.count; i++)
        print_batch(&writer, i);
    print_free_resources(&writer);
    print_assumptions(&writer);
}
