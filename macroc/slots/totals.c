/* Reads the total of each resource. */
#include "slots/inventory_ad.h"
#include "slots/startd.h"

#include <math.h>

static Resource read_cpus(SlotLayout *layout, Arena *arena)
{
    TypedValue cpus = layout_read_int(layout, arena, layout->startd->num_cpus, INT32_MIN);
    return (Resource){
        .tag = STR("Cpus"),
        .is_known = cpus.status == TYPED_VALID || cpus.status == TYPED_UNSET,
        .is_configured = cpus.source->assignment,
        .total = cpus.status == TYPED_VALID ? cpus.number.value.integer : 0,
        .source = cpus.source,
    };
}

static Resource read_memory(SlotLayout *layout, Arena *arena)
{
    Startd *startd = layout->startd;
    TypedValue memory = layout_read_int(layout, arena, startd->memory, 0);
    Resource resource = {.tag = STR("Memory"), .is_configured = true};
    if (memory.status == TYPED_UNSET ||
        (memory.status == TYPED_VALID && !memory.number.value.integer)) {
        resource.is_configured = false;
        memory = layout_read_int(layout, arena, startd->detected_memory, 0);
    }
    resource.source = memory.source;
    TypedValue reserve = layout_read_int(layout, arena, startd->reserved_memory, INT32_MIN);
    if (memory.status != TYPED_VALID ||
        (reserve.status != TYPED_VALID && reserve.status != TYPED_UNSET))
        return resource;
    layout->memory_is_known = true;
    layout->memory_before_reserve = memory.number.value.integer;
    layout->reserved_memory = reserve.status == TYPED_VALID ? reserve.number.value.integer : 0;
    int64_t total = layout->memory_before_reserve - layout->reserved_memory;
    resource.is_known = total > 0;
    resource.total = resource.is_known ? total : 0;
    if (!resource.is_known)
        layout_set_startup_failure(layout, arena, STARTUP_NO_MEMORY, reserve.source,
                                   "RESERVED_MEMORY is %lld, which leaves nothing of %lld MiB",
                                   (long long)layout->reserved_memory,
                                   (long long)layout->memory_before_reserve);
    return resource;
}

/* Without a valid DISK, the total is the free space at start-up, which no fact provides. */
static Resource read_disk(SlotLayout *layout, Arena *arena)
{
    Startd *startd = layout->startd;
    Resource resource = {.tag = STR("Disk")};
    if (!startd->disk)
        return resource;
    TypedValue disk = resolve_typed_value(startd->config, arena,
                                          view_get_value(startd->view, startd->disk), AD_INT);
    if (disk.status != TYPED_VALID || disk.number.value.integer < 0)
        return resource;
    resource.is_known = resource.is_configured = true;
    resource.total = disk.number.value.integer;
    resource.source = disk.source;
    return resource;
}

static void count_ids(SlotLayout *layout, Arena *arena, Str ids, Str offline_ids,
                      Resource *resource)
{
    Map excluded = {.arena = arena, .is_case_sensitive = true};
    Str id;
    while (str_next_item(&offline_ids, &id))
        map_add(&excluded, id);
    bool is_sorted_set = version_has_feature(layout->version, FEATURE_SORTED_RESOURCE_IDS);
    while (str_next_item(&ids, &id))
        if (is_sorted_set ? map_add(&excluded, id) : !map_get(&excluded, id))
            VEC_PUSH(arena, &resource->ids, id);
    if (is_sorted_set)
        VEC_SORT(&resource->ids, str_compare_indirect);
    resource->total = (int64_t)resource->ids.count;
}

static bool is_gpus(const CustomKnobs *knobs)
{
    return str_equal(knobs->tag, STR("GPUs"));
}

/* A fact replaces the output of the inventory program. Without the fact, the total is 0 unless the
 * sources configure that program. */
static void read_inventory(SlotLayout *layout, Arena *arena, const CustomKnobs *knobs,
                           Resource *resource)
{
    Startd *startd = layout->startd;
    TypedValue count = layout_read_int(layout, arena, knobs->detected, 0);
    const Value *required = count.source;
    if (count.status == TYPED_UNSET && is_gpus(knobs))
        count = layout_read_int(layout, arena, startd->gpu_count, 0);
    if (count.status == TYPED_VALID) {
        resource->total = count.number.value.integer;
        resource->source = count.source;
    } else if (count.status != TYPED_UNSET || resource->is_configured) {
        Value *missing = NEW(arena, Value);
        *missing = *required;
        missing->symbol = knobs->detected;
        resource->is_known = false;
        layout_set_unknown_input(layout, missing);
    }
}

/* Returns true if the value of `symbol` is nonempty or unknown. */
static bool is_knob_set(SlotLayout *layout, Symbol *symbol)
{
    if (!symbol)
        return false;
    const Value *value = view_get_value(layout->startd->view, symbol);
    return !value_is_known(value) || str_trim(value->text).len;
}

/* Sets the total and the ids of `resource` from MACHINE_RESOURCE_<tag>. */
static void read_amount(SlotLayout *layout, Arena *arena, const CustomKnobs *knobs,
                        Resource *resource)
{
    const Release *release = &layout->startd->config->options.release;
    Inventory inventory = {.detected = layout_read_text(layout, arena, knobs->amount)};
    if (str_has_char(inventory.detected, '\n') &&
        release_has_feature(release, FEATURE_RESOURCE_INVENTORY_AD))
        inventory =
            inventory_parse_ad(arena, release_get_dialect(release), knobs->tag, inventory.detected);
    NumberResult number = number_read(arena, release, inventory.detected, AD_REAL);
    if (number_is_valid(&number) && isfinite(number.value.real))
        resource->total = (int64_t)fmin(fmax(ceil(number.value.real), 0), 1e15);
    else
        count_ids(layout, arena, inventory.detected,
                  inventory.offline.ptr ? inventory.offline
                                        : layout_read_text(layout, arena, knobs->offline),
                  resource);
}

static void read_custom_resource(SlotLayout *layout, Arena *arena, const CustomKnobs *knobs)
{
    Startd *startd = layout->startd;
    bool has_amount = is_knob_set(layout, knobs->amount);
    Resource resource = {.tag = knobs->tag,
                         .is_known = true,
                         .is_configured = has_amount || is_knob_set(layout, knobs->inventory)};
    if (!resource.is_configured &&
        !(is_gpus(knobs) && version_has_feature(layout->version, FEATURE_DETECTS_GPUS)))
        return;
    if (has_amount) {
        resource.source = view_get_value(startd->view, knobs->amount);
        resource.is_known = value_is_known(resource.source);
        read_amount(layout, arena, knobs, &resource);
    } else {
        read_inventory(layout, arena, knobs, &resource);
    }
    if (list_has_item(STR("cpu cpus mem memory ram disk swap"), knobs->tag))
        layout_set_startup_failure(layout, arena, STARTUP_RESERVED_TAG, resource.source,
                                   "MACHINE_RESOURCE_%.*s takes the name of a built-in resource",
                                   STR_ARG(knobs->tag));
    else
        VEC_PUSH(arena, &layout->resources, resource);
}

void layout_read_totals(SlotLayout *layout, Arena *arena)
{
    Startd *startd = layout->startd;
    Resources *resources = &layout->resources;
    resources->capacity = RESOURCE_FIRST_CUSTOM + startd->custom_resources.count;
    resources->items = NEW_ARRAY(arena, Resource, resources->capacity);
    resources->items[RESOURCE_CPUS] = read_cpus(layout, arena);
    resources->items[RESOURCE_MEMORY] = read_memory(layout, arena);
    resources->items[RESOURCE_DISK] = read_disk(layout, arena);
    resources->items[RESOURCE_SWAP].tag = STR("VirtualMemory");
    resources->count = RESOURCE_FIRST_CUSTOM;
    if (startd->custom_resources.count > LIMIT_RESOURCES) {
        layout_set_startup_failure(layout, arena, STARTUP_FAILURE_NONE, nullptr,
                                   "the number of custom resources exceeds the limit of %d",
                                   LIMIT_RESOURCES);
        return;
    }
    Str names = str_trim(layout_read_text(layout, arena, startd->resource_names));
    VEC_EACH (knobs, &startd->custom_resources)
        if (!names.len || list_has_item(names, knobs->tag))
            read_custom_resource(layout, arena, knobs);
}
