/* Renders a SlotsReport as JSON. Slots have the attributes and the format of `condor_status -json`.
 *
 * Masking is differential: the report that was computed without the private inputs is rendered
 * first to collect its (key, text) pairs, and a pair that it lacks is masked. */
#include "base/json.h"
#include "classad/expr.h"
#include "diag/masking.h"
#include "report/slots.h"
#include "slots/assumed.h"

#include <math.h>

typedef struct {
    JsonWriter json;
    const SlotsReport *report;
    Arena *scratch;
    Map *public_pairs;  /* a set of KEY=TEXT; NULL if no input is private */
    bool is_collecting; /* pairs are added to `public_pairs` instead of being looked up */
} JsonReportWriter;

/* Returns whether `text` must be masked as the value of `key`. Records it if `is_collecting`. */
static bool check_private_text(JsonReportWriter *writer, Str key, Str text)
{
    if (!writer->public_pairs)
        return false;
    ArenaMark mark = arena_get_mark(writer->scratch);
    Str pair = STR_JOIN(writer->scratch, key, STR("="), text);
    bool is_private = !map_get(writer->public_pairs, pair);
    if (is_private && writer->is_collecting)
        map_add(writer->public_pairs, arena_copy(writer->public_pairs->arena, pair));
    arena_rewind(writer->scratch, mark);
    return is_private;
}

static void write_maskable_text(JsonReportWriter *writer, Str key, Str text)
{
    json_write_string(json_write_key_str(&writer->json, key),
                      mask_text(text, check_private_text(writer, key, text)));
}

static void write_number(JsonWriter *json, double number)
{
    if (number == trunc(number) && fabs(number) < 0x1p62)
        json_write_int(json, (int64_t)number);
    else
        json_write_real(json, number);
}

static Str format_attribute(Arena *arena, const AdAttribute *attribute)
{
    Buf text = {.arena = arena};
    buf_add_c(&text, "/Expr(");
    if (attribute->expr)
        classad_print_plain_expr(&text, attribute->expr);
    else
        classad_print_plain_value(&text, attribute->value);
    buf_add_c(&text, ")/");
    return buf_get_str(&text);
}

/* `is_layout` is the result of is_layout_attribute(). The numbers that macroc computes for the
 * layout are never masked. */
static void write_attribute(JsonReportWriter *writer, const AdAttribute *attribute, bool is_layout)
{
    JsonWriter *json = &writer->json;
    AdValue value = attribute->value;
    bool is_literal = !attribute->expr || attribute->expr->kind == EXPR_LITERAL;
    if (attribute->expr && is_literal)
        value = attribute->expr->value;
    if (!attribute->expr && value.type == AD_INT && value.integer >= (int64_t)UNLIMITED_AMOUNT)
        return;
    json_write_key_str(json, attribute->name);
    bool is_maskable = attribute->expr || (value.type == AD_STRING && !is_layout);
    if (writer->public_pairs && is_maskable &&
        check_private_text(writer, attribute->name, format_attribute(writer->scratch, attribute)))
        json_write_string(json, STR(PRIVATE_TEXT));
    else if (is_literal && value.type == AD_BOOL)
        json_write_bool(json, value.boolean);
    else if (is_literal && value.type == AD_INT)
        json_write_int(json, value.integer);
    else if (is_literal && value.type == AD_REAL)
        json_write_real(json, value.real);
    else if (is_literal && value.type == AD_STRING)
        json_write_string(json, value.string);
    else
        json_write_string(json, format_attribute(writer->scratch, attribute));
}

/* Returns whether the attribute `name` has the same value on all hosts of a LayoutGroup. */
static bool is_layout_attribute(const Machine *machine, Str name)
{
    Str names = STR("SlotID SlotType SlotTypeID PartitionableSlot BackfillSlot SlotBrokenCode");
    return list_has_item(names, name) ||
           resource_find_by_tag(&machine->layout->resources, name) >= 0;
}

static bool is_only_assumed(const Machine *machine, const AdAttribute *attribute)
{
    return ad_find_attribute(machine->assumed_ad, attribute->name) == attribute &&
           is_assumed_attribute(attribute->name);
}

static void write_slot(JsonReportWriter *writer, const Machine *machine, const Slot *slot)
{
    ArenaMark mark = arena_get_mark(writer->scratch);
    SlotGroup group = {machine, slot, &(const Claim *){nullptr}, 1};
    const Ad *ad = match_build_slot_ad(
        &(MatchContext){.arena = writer->scratch, .group = &group, .keeps_all_attributes = true},
        0);
    json_open(&writer->json, '{');
    AdCursor cursor = {};
    for (const AdAttribute *attribute; (attribute = ad_next_attribute(ad, &cursor));) {
        bool is_layout = is_layout_attribute(machine, attribute->name);
        if (writer->report->is_pool ? is_layout : !is_only_assumed(machine, attribute))
            write_attribute(writer, attribute, is_layout);
    }
    if (slot->run->is_broken) {
        Str label =
            resource_get_label(&machine->layout->resources, slot->run->insufficient_resource);
        json_write_string(json_write_key(&writer->json, "SlotBrokenReason"),
                          str_printf(writer->scratch, "not enough %.*s", STR_ARG(label)));
    }
    json_close(&writer->json, '}');
    arena_rewind(writer->scratch, mark);
}

static void write_totals(JsonWriter *json, const SlotLayout *layout, bool unallocated)
{
    json_open(json_write_key(json, unallocated ? "stranded" : "totals"), '{');
    for (size_t i = 0; i < layout->resources.count; i++) {
        const Resource *resource = &layout->resources.items[i];
        if (resource->is_known)
            write_number(json_write_key_str(json, resource->tag),
                         unallocated ? layout_get_unallocated(layout, i) : (double)resource->total);
    }
    json_close(json, '}');
}

static void write_group(JsonReportWriter *writer, const LayoutGroup *group)
{
    JsonWriter *json = &writer->json;
    const Machine *machine = group->machine;
    json_write_bool(json_write_key(json, "starts"), machine);
    if (machine) {
        write_totals(json, machine->layout, false);
        write_totals(json, machine->layout, true);
    } else {
        write_maskable_text(writer, STR("reason"), group->reason);
    }
    json_open(json_write_key(json, "slots"), '[');
    for (size_t i = 0; machine && i < machine->slots.count; i++)
        write_slot(writer, machine, &machine->slots.items[i]);
    json_close(json, ']');
}

static void write_pool(JsonReportWriter *writer)
{
    JsonWriter *json = &writer->json;
    bool all_start = true;
    VEC_EACH (group, &writer->report->groups)
        all_start &= !group->exits;
    json_write_bool(json_write_key(json, "starts"), all_start);
    json_open(json_write_key(json, "layouts"), '[');
    VEC_EACH (group, &writer->report->groups) {
        json_open(json, '{');
        json_open(json_write_key(json, "hosts"), '[');
        VEC_EACH (host, &group->hosts)
            json_write_string(json, *host);
        json_close(json, ']');
        write_group(writer, group);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_placement(JsonReportWriter *writer, const Placement *placement)
{
    JsonWriter *json = &writer->json;
    ArenaMark mark = arena_get_mark(writer->scratch);
    const Claim *claim = placement->claim;
    const Resources *resources = &writer->report->machines[placement->host]->layout->resources;
    json_open(json, '{');
    if (writer->report->is_pool)
        json_write_string(json_write_key(json, "host"), writer->report->names[placement->host]);
    Buf name = {.arena = writer->scratch};
    slot_print_name(&name, claim->slot, claim->dynamic_id);
    Str prefix = claim->slot->run->type->name_prefix;
    bool is_private =
        check_private_text(writer, STR("slot"), prefix) && !str_equal(prefix, STR("slot"));
    json_write_string(json_write_key(json, "slot"), mask_text(buf_get_str(&name), is_private));
    for (size_t i = 0; i < resources->count; i++)
        if (resources->items[i].is_known && (i < RESOURCE_FIRST_CUSTOM || claim->amounts[i] > 0))
            write_number(json_write_key_str(json, resources->items[i].tag), claim->amounts[i]);
    const JobOutcome *running = placement->running;
    if (running->arguments.len)
        write_maskable_text(writer, STR("arguments"), running->arguments);
    if (running->is_held)
        write_maskable_text(writer, STR("held"), running->hold_reason);
    json_close(json, '}');
    arena_rewind(writer->scratch, mark);
}

static void write_rejections(JsonReportWriter *writer, const BatchResult *result)
{
    JsonWriter *json = &writer->json;
    json_open(json_write_key(json, "refusals"), '[');
    VEC_EACH (rejection, &result->rejections) {
        json_open(json, '{');
        json_write_int(json_write_key(json, "slots"), rejection->slot_count);
        if (rejection->clause.len)
            write_maskable_text(writer, STR("clause"), rejection->clause);
        write_maskable_text(writer, STR("message"), rejection->message);
        json_close(json, '}');
    }
    json_close(json, ']');
    if (!result->largest.count)
        return;
    json_open(json_write_key(json, "largest"), '{');
    VEC_EACH (request, &result->largest)
        json_write_int(json_write_key_str(json, request->tag), request->amount);
    json_close(json, '}');
}

static void write_jobs(JsonReportWriter *writer)
{
    JsonWriter *json = &writer->json;
    const SlotsReport *report = writer->report;
    json_open(json_write_key(json, "jobs"), '[');
    for (size_t i = 0; report->jobs && i < report->jobs->batches.count; i++) {
        const JobBatch *batch = &report->jobs->batches.items[i];
        const BatchResult *result = &report->results[i];
        json_open(json, '{');
        json_write_string(json_write_key(json, "job"), batch->label);
        json_write_int(json_write_key(json, "requested"), batch->count);
        json_write_int(json_write_key(json, "placed"), (int64_t)result->placements.count);
        json_open(json_write_key(json, "placements"), '[');
        VEC_EACH (placement, &result->placements)
            write_placement(writer, placement);
        json_close(json, ']');
        write_rejections(writer, result);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_final_state(JsonReportWriter *writer)
{
    JsonWriter *json = &writer->json;
    const SlotsReport *report = writer->report;
    json_open(json_write_key(json, "left"), '{');
    write_number(json_write_key(json, "Cpus"), report->free_resources.cpus);
    write_number(json_write_key(json, "Memory"), report->free_resources.memory);
    json_write_int(json_write_key(json, "free_slots"), report->free_resources.free_slots);
    json_write_int(json_write_key(json, "closed_slots"), report->free_resources.closed_slots);
    json_close(json, '}');
    json_open(json_write_key(json, "assumed"), '{');
    for (size_t i = 0; i < report->assumptions.count; i++) {
        const Setting *setting = report->assumptions.entries[i].value;
        write_maskable_text(writer, setting->name, setting->text);
    }
    json_close(json, '}');
}

static void write_report(JsonReportWriter *writer)
{
    const SlotsReport *report = writer->report;
    json_open(&writer->json, '{');
    if (report->is_pool)
        write_pool(writer);
    else
        write_group(writer, report->groups.items);
    if (report->vm_memory > 0)
        json_write_int(json_write_key(&writer->json, "vm_memory"), report->vm_memory);
    write_jobs(writer);
    if (report->jobs)
        write_final_state(writer);
    json_close(&writer->json, '}');
}

void slots_print_json(Buf *out, const SlotsReport *report, const SlotsReport *public_report)
{
    Arena *scratch = arena_create_child(report->arena);
    Map public_pairs = {.arena = report->arena, .is_case_sensitive = true};
    Buf discarded = {.arena = report->arena};
    if (public_report && public_report->groups.count)
        write_report(
            &(JsonReportWriter){{.out = &discarded}, public_report, scratch, &public_pairs, true});
    write_report(&(JsonReportWriter){
        {.out = out}, report, scratch, public_report ? &public_pairs : nullptr, false});
}
