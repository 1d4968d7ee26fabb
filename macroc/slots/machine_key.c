/* Serializes layouts and machines to binary keys for deduplication. */
#include "slots/machine.h"

static void add_number(Buf *out, double number)
{
    buf_add(out, (Str){(const char *)&number, sizeof number});
}

static void add_text(Buf *out, Str text)
{
    add_number(out, (double)text.len);
    buf_add(out, text);
}

static void add_settings(Buf *out, const Setting *settings, size_t count)
{
    add_number(out, (double)count);
    for (size_t i = 0; i < count; i++) {
        add_text(out, settings[i].name);
        add_text(out, settings[i].text);
    }
}

void layout_print_key(Buf *out, const SlotLayout *layout)
{
    add_number(out, (double)layout->resources.count);
    add_number(out, (double)layout->reserved_memory);
    VEC_EACH (resource, &layout->resources) {
        add_text(out, resource->tag);
        add_number(out, resource->is_known ? (double)resource->total : -1);
    }
    add_number(out, (double)layout->runs.count);
    VEC_EACH (run, &layout->runs) {
        add_text(out, str_from_c(slot_run_get_kind(run)));
        add_text(out, run->type->name_prefix);
        add_number(out, run->type->is_hidden ? -1 : run->type->number);
        add_number(out, (double)run->count);
        for (size_t i = 0; i < layout->resources.count; i++)
            add_number(out, run->amounts[i]);
    }
}

void machine_print_key(Buf *out, const Machine *machine)
{
    const SlotLayout *layout = machine->layout;
    layout_print_key(out, layout);
    VEC_EACH (resource, &layout->resources) {
        size_t count = machine->reads_ids ? resource->ids.count : 0;
        add_number(out, (double)count);
        for (size_t i = 0; i < count; i++)
            add_text(out, resource->ids.items[i]);
    }
    add_number(out, machine->dialect);
    add_number(out, machine->must_modify);
    add_text(out, machine->name);
    add_text(out, machine->shared_names);
    add_text(out, machine->job_names);
    add_settings(out, machine->attributes.items, machine->attributes.count);
    add_settings(out, machine->assumptions.items, machine->assumptions.count);
    for (size_t i = 0; i < layout->types.count; i++) {
        const TypePolicy *policy = &machine->policies[i];
        add_settings(out, policy->expressions, POLICY_COUNT);
        add_settings(out, policy->attributes.items, policy->attributes.count);
        add_settings(out, policy->sizes, layout->resources.count);
    }
    VEC_EACH (own, &machine->own_attributes) {
        add_number(out, (double)own->id);
        add_settings(out, own->attributes.items, own->attributes.count);
    }
}
