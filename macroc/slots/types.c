/* Reads the slot types and their counts. */
#include "base/limits.h"
#include "slots/startd.h"

static constexpr int DEFAULT_MAX_SLOT_TYPES = 10;

static bool get_kind_flag(SlotType *type, TypedValue typed, bool fallback)
{
    type->kind_is_known &= typed.status != TYPED_UNKNOWN;
    return typed.status == TYPED_VALID ? typed.number.value.boolean : fallback;
}

static void read_kind(SlotLayout *layout, Arena *arena, const TypeKnobs *knobs, SlotType *type)
{
    bool is_default = !knobs->number;
    TypedValue partitionable = layout_read_bool(layout, arena, knobs->partitionable, is_default);
    type->kind_is_known = true;
    type->is_partitionable = get_kind_flag(
        type, partitionable,
        is_default && version_has_feature(layout->version, FEATURE_PARTITIONABLE_BY_DEFAULT));
    if (partitionable.status == TYPED_INVALID && !is_default)
        type->invalid_partitionable = partitionable.source;
    if (version_has_feature(layout->version, FEATURE_PARTITIONABLE_BY_DEFAULT))
        type->is_backfill =
            get_kind_flag(type, layout_read_bool(layout, arena, knobs->backfill, true), false);
    type->is_hidden =
        get_kind_flag(type, layout_read_bool(layout, arena, knobs->hidden, false), false);
    Str prefix = str_trim(layout_read_text(layout, arena, knobs->name_prefix));
    type->name_prefix = prefix.len ? prefix : STR("slot");
}

static void read_count(SlotLayout *layout, Arena *arena, Symbol *symbol, SlotType *type)
{
    TypedValue count = layout_read_int(layout, arena, symbol, 0);
    type->count_source = count.status == TYPED_UNSET ? nullptr : count.source;
    type->count_is_known = count.status == TYPED_UNSET || count.status == TYPED_VALID;
    type->count = count.status == TYPED_VALID ? count.number.value.integer : 0;
}

static bool can_have_slots(const SlotType *type)
{
    return type->count || !type->count_is_known;
}

static void read_description(SlotLayout *layout, Arena *arena, Symbol *symbol, SlotType *type)
{
    Startd *startd = layout->startd;
    const Value *value = symbol ? view_get_value(startd->view, symbol) : nullptr;
    Str text = STR("");
    type->text_is_known = !value || value_is_known(value);
    if (value && type->text_is_known)
        text = resolve_text(startd->config, arena, symbol, value);
    if (!type->text_is_known || str_trim(text).len)
        type->source = value;
    if (!type->text_is_known && can_have_slots(type))
        layout_set_unknown_input(layout, value);
    type->parsed = slot_type_parse(arena, text, &layout->resources, layout->version);
}

static void add_numbered_type(SlotLayout *layout, Arena *arena, const TypeKnobs *knobs)
{
    SlotType type = {.number = knobs->number, .name_prefix = STR("slot")};
    read_count(layout, arena, knobs->count, &type);
    read_description(layout, arena, knobs->text, &type);
    if (can_have_slots(&type))
        read_kind(layout, arena, knobs, &type);
    else if (version_has_feature(layout->version, FEATURE_PARTITIONABLE_BY_DEFAULT))
        layout_read_bool(layout, arena, knobs->backfill, true);
    if (type.source || type.count_source)
        VEC_PUSH(arena, &layout->types, type);
}

static void add_default_type(SlotLayout *layout, Arena *arena)
{
    SlotType type = {};
    read_kind(layout, arena, layout->startd->types.items, &type);
    read_count(layout, arena, layout->startd->num_slots, &type);
    read_description(layout, arena, nullptr, &type);
    if (!type.count_source) {
        const Resource *cpus = &layout->resources.items[RESOURCE_CPUS];
        type.count_is_known = type.kind_is_known && (type.is_partitionable || cpus->is_known);
        if (type.count_is_known)
            type.count = type.is_partitionable ? 1 : cpus->total > 0 ? cpus->total : 0;
    }
    VEC_PUSH(arena, &layout->types, type);
    SlotType *types = layout->types.items;
    memmove(types + 1, types, (layout->types.count - 1) * sizeof type);
    types[0] = type;
}

static void enforce_slot_limit(SlotLayout *layout, Arena *arena)
{
    int64_t count = 0;
    VEC_EACH (type, &layout->types) {
        count += type->count;
        if (count <= LIMIT_SLOTS)
            continue;
        const Value *source =
            type->count_source ? type->count_source : layout->resources.items[RESOURCE_CPUS].source;
        layout->status = LAYOUT_STARTS;
        layout_set_startup_failure(layout, arena, STARTUP_FAILURE_NONE, source,
                                   "the slot count %lld exceeds the limit of %d", (long long)count,
                                   LIMIT_SLOTS);
        return;
    }
}

void layout_read_types(SlotLayout *layout, Arena *arena)
{
    Startd *startd = layout->startd;
    TypedValue max_types = layout_read_int(layout, arena, startd->max_slot_types, INT32_MIN);
    int64_t last =
        max_types.status == TYPED_VALID ? max_types.number.value.integer : DEFAULT_MAX_SLOT_TYPES;
    Symbol *reserved = startd->types.items[0].text;
    if (!version_has_feature(layout->version, FEATURE_SLOT_FAILURE_MODE) &&
        layout_read_text(layout, arena, reserved).len)
        layout_set_startup_failure(layout, arena, STARTUP_BAD_TYPE,
                                   view_get_value(startd->view, reserved),
                                   "SLOT_TYPE_0 is set, and the number 0 is reserved");
    VEC_EACH (knobs, &startd->types)
        if (knobs->number && knobs->number <= last)
            add_numbered_type(layout, arena, knobs);
    bool any_counted = false;
    VEC_EACH (type, &layout->types)
        any_counted |= can_have_slots(type);
    if (!any_counted)
        add_default_type(layout, arena);
    enforce_slot_limit(layout, arena);
}
