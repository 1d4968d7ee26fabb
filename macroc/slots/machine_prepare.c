/* Parses a machine's settings and builds the ads that its slots inherit. */
#include "slots/slot_ad.h"

typedef struct {
    const Expr *expr;
    AdDialect dialect;
} ParsedText;

ExpressionCache expression_cache_new(Arena *arena)
{
    return (ExpressionCache){
        arena, arena_create_child(arena), {.arena = arena, .is_case_sensitive = true}};
}

static void parse_settings(ExpressionCache *cache, AdDialect dialect, Setting *settings,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Str text = settings[i].text;
        if (!text.len)
            continue;
        MapEntry *entry = map_ensure_entry(&cache->trees, text);
        ParsedText *tree = entry->value;
        if (!tree || tree->dialect != dialect) {
            entry->value = tree = NEW(cache->arena, ParsedText);
            *tree = (ParsedText){classad_parse(cache->arena, text, dialect, nullptr), dialect};
        }
        settings[i].expr = tree->expr;
    }
}

static void set_attributes(ExpressionCache *cache, AdDialect dialect, Ad *ad, Settings *settings)
{
    parse_settings(cache, dialect, settings->items, settings->count);
    VEC_EACH (setting, settings)
        if (setting->expr)
            ad_set_expr(ad, setting->name, setting->expr);
}

static Str *build_resource_names(const Resources *resources, Arena *arena, const char *prefix)
{
    Str *names = NEW_ARRAY(arena, Str, resources->count);
    for (size_t i = 0; i < resources->count; i++) {
        Buf name = {.arena = arena};
        buf_add_c(&name, prefix);
        buf_add(&name, resources->items[i].tag);
        names[i] = buf_finish(&name);
    }
    return names;
}

static Ad *make_host_ad(Machine *machine, ExpressionCache *cache)
{
    Arena *arena = cache->arena;
    const Resources *resources = &machine->layout->resources;
    Ad *assumed = ad_create(arena, nullptr), *ad = ad_create(arena, assumed);
    set_attributes(cache, machine->dialect, assumed, &machine->assumptions);
    machine->assumed_ad = assumed;
    ad_reserve_attributes(ad, resources->count + 1 + machine->attributes.count);
    if (machine->name.len)
        ad_set_value(ad, STR("Machine"), ad_make_string(machine->name));
    Str *totals = build_resource_names(resources, arena, "Total");
    for (size_t i = 0; i < resources->count; i++) {
        const Resource *resource = &resources->items[i];
        if (i == RESOURCE_CPUS)
            ad_set_value(ad, totals[i], ad_make_real((double)resource->total));
        else if (i != RESOURCE_SWAP)
            ad_set_value(
                ad, totals[i],
                ad_make_int(resource->is_known ? resource->total : (int64_t)UNLIMITED_AMOUNT));
    }
    ad_set_value(ad, STR("TotalSlots"), ad_make_int(machine->layout->slot_count));
    set_attributes(cache, machine->dialect, ad, &machine->attributes);
    return ad;
}

/* A policy expression that does not parse is `error`, and so never true. */
static void set_policy(Ad *ad, const Setting *setting, AdValue if_empty)
{
    if (setting->expr)
        ad_set_expr(ad, setting->name, setting->expr);
    else if (setting->name.len && !setting->unknown)
        ad_set_value(ad, setting->name, setting->text.len ? AD_VALUE_ERROR : if_empty);
}

static void prepare_policy(Machine *machine, ExpressionCache *cache, const Ad *host, size_t index)
{
    Arena *arena = cache->arena;
    const SlotType *type = &machine->layout->types.items[index];
    const Resources *resources = &machine->layout->resources;
    TypePolicy *policy = &machine->policies[index];
    policy->ad = ad_create(arena, host);
    parse_settings(cache, machine->dialect, policy->expressions, POLICY_COUNT);
    parse_settings(cache, machine->dialect, policy->sizes, resources->count);
    ad_set_value(policy->ad, STR("SlotTypeID"), ad_make_int(type->number));
    if (type->is_backfill)
        ad_set_value(policy->ad, STR("BackfillSlot"), ad_make_bool(true));
    set_policy(policy->ad, &policy->expressions[POLICY_START], ad_make_bool(true));
    set_policy(policy->ad, &policy->expressions[POLICY_RANK], ad_make_real(0));
    for (size_t i = POLICY_CLAUSES; i < POLICY_COUNT; i++)
        if (policy->expressions[i].text.len)
            set_policy(policy->ad, &policy->expressions[i], ad_make_bool(true));
    set_attributes(cache, machine->dialect, policy->ad, &policy->attributes);
    VEC_EACH (setting, &policy->attributes)
        if (setting->expr && (attribute_get_ad_kinds(setting->name) & AD_MACHINE ||
                              resource_find_by_tag(resources, setting->name) >= 0))
            VEC_PUSH(arena, &policy->overrides, *setting);
}

static const double *compute_usable_amounts(const Resources *resources, const SlotRun *run,
                                            Arena *arena)
{
    double *amounts = NEW_ARRAY(arena, double, resources->count);
    for (size_t i = 0; i < resources->count; i++) {
        double amount = run->amounts[i];
        amounts[i] = resources->items[i].is_known ? amount
                     : amount > 0                 ? UNLIMITED_AMOUNT
                                                  : -amount;
    }
    return amounts;
}

static void list_slots(Machine *machine, Arena *arena)
{
    const SlotLayout *layout = machine->layout;
    size_t size = layout->resources.count * sizeof(double);
    double *assigned[2] = {arena_alloc(arena, 1, size), arena_alloc(arena, 1, size)};
    machine->slots.items =
        NEW_ARRAY(arena, Slot, machine->slots.capacity = (size_t)layout->slot_count);
    VEC_EACH (run, &layout->runs) {
        double *running_totals = assigned[run->type->is_backfill];
        Slot slot = {run, run->first_id, &machine->policies[run->type - layout->types.items],
                     .amounts = compute_usable_amounts(&layout->resources, run, arena),
                     .ids_before_run =
                         memcpy(arena_alloc_bytes(arena, size), running_totals, size)};
        for (size_t i = 0; i < layout->resources.count; i++)
            running_totals[i] += run->amounts[i] * (double)run->count;
        if (run->type->is_hidden)
            continue;
        slot.run_ad = slot_make_run_ad(arena, machine, &slot);
        Slot *first = machine->slots.items + machine->slots.count;
        for (; slot.id < run->first_id + run->count; slot.id++)
            machine->slots.items[machine->slots.count++] = slot;
        VEC_EACH (own, &machine->own_attributes)
            if (own->id >= run->first_id && own->id < slot.id)
                first[own->id - run->first_id].own_attributes = &own->attributes;
    }
}

void machine_prepare_ads(Machine *machine, ExpressionCache *cache)
{
    Arena *arena = cache->arena;
    const Resources *resources = &machine->layout->resources;
    machine->request_names = build_resource_names(resources, arena, "Request");
    machine->total_slot_names = build_resource_names(resources, arena, "TotalSlot");
    machine->assigned_names = build_resource_names(resources, arena, "Assigned");
    for (Str names = machine->shared_names, name; str_next_item(&names, &name);)
        VEC_PUSH(arena, &machine->shared_list, name);
    const Ad *host = make_host_ad(machine, cache);
    for (size_t i = 0; i < machine->layout->types.count; i++)
        prepare_policy(machine, cache, host, i);
    VEC_EACH (own, &machine->own_attributes)
        parse_settings(cache, machine->dialect, own->attributes.items, own->attributes.count);
    list_slots(machine, arena);
    if (!machine->is_coupled)
        return;
    machine->shared_when_free = NEW_ARRAY(arena, SharedAttributes, machine->slots.count);
    for (size_t i = 0; i < machine->slots.count; i++)
        machine->shared_when_free[i] = slot_collect_shared_attributes(
            arena, cache->scratch, machine, &machine->slots.items[i], nullptr);
}
