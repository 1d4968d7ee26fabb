#include "slots/slot_ad.h"

#include <math.h>

/* Costs of building ads, in steps of evaluation. */
static constexpr int STEPS_PER_SLOT = 16;
static constexpr int STEPS_PER_ATTRIBUTE = 8;

void slot_print_name(Buf *out, const Slot *slot, int64_t dynamic_id)
{
    buf_add(out, slot->run->type->name_prefix);
    buf_add_int(out, slot->id);
    if (dynamic_id) {
        buf_add_char(out, '_');
        buf_add_int(out, dynamic_id);
    }
}

static AdValue make_amount_value(double amount)
{
    bool is_integer = amount == trunc(amount) && fabs(amount) < 0x1p63;
    return is_integer ? ad_make_int((int64_t)amount) : ad_make_real(amount);
}

/* Ids go to slots in order, and within a partitionable slot to its jobs in order. Backfill slots
 * start from the other end. `dynamic` is NULL for the slot itself. */
static void set_assigned_ids(const MatchContext *context, Ad *ad, const Slot *slot,
                             const Claim *dynamic)
{
    const Machine *machine = context->group->machine;
    for (size_t r = RESOURCE_FIRST_CUSTOM; r < machine->layout->resources.count; r++) {
        const StrVec *ids = &machine->layout->resources.items[r].ids;
        double first =
            slot->ids_before_run[r] + slot->amounts[r] * (double)(slot->id - slot->run->first_id) +
            (dynamic ? slot->amounts[r] - slot_get_remaining(slot, dynamic->previous)[r] : 0);
        double end = first + (dynamic ? dynamic->amounts : slot->amounts)[r];
        Buf list = {.arena = context->arena};
        for (size_t i = (size_t)first; i < ids->count && (double)i < end; i++) {
            buf_add_c(&list, list.len ? "," : "");
            buf_add(&list, ids->items[slot->run->type->is_backfill ? ids->count - 1 - i : i]);
        }
        if (list.len)
            ad_set_value(ad, machine->assigned_names[r], ad_make_string(buf_finish(&list)));
    }
}

static void set_amounts(Ad *ad, const Machine *machine, const double *amounts, bool are_totals)
{
    const Resources *resources = &machine->layout->resources;
    for (size_t i = 0; i < resources->count; i++) {
        ad_set_value(ad, resources->items[i].tag, make_amount_value(amounts[i]));
        if (are_totals && i != RESOURCE_SWAP)
            ad_set_value(ad, machine->total_slot_names[i], make_amount_value(amounts[i]));
    }
}

Ad *slot_make_run_ad(Arena *arena, const Machine *machine, const Slot *slot)
{
    Ad *ad = ad_create(arena, slot->policy->ad);
    ad_reserve_attributes(ad, 2 * machine->layout->resources.count + 4);
    bool is_partitionable = slot->run->type->is_partitionable;
    ad_set_value(ad, STR("SlotType"),
                 ad_make_string(is_partitionable ? STR("Partitionable") : STR("Static")));
    if (is_partitionable)
        ad_set_value(ad, STR("PartitionableSlot"), ad_make_bool(true));
    if (slot->run->is_broken)
        ad_set_value(ad, STR("SlotBrokenCode"), ad_make_int(1));
    set_amounts(ad, machine, slot->amounts, true);
    ad_set_value(ad, STR("State"), ad_make_string(STR("Unclaimed")));
    ad_set_value(ad, STR("Activity"), ad_make_string(STR("Idle")));
    return ad;
}

static void copy_attribute(Ad *ad, Str name, const AdAttribute *attribute)
{
    if (attribute && attribute->expr)
        ad_set_expr(ad, name, attribute->expr);
    else if (attribute)
        ad_set_value(ad, name, attribute->value);
}

static void set_claimed_state(const MatchContext *context, Ad *ad, const JobClass *job)
{
    ad_set_value(ad, STR("State"), ad_make_string(STR("Claimed")));
    ad_set_value(ad, STR("Activity"), ad_make_string(STR("Busy")));
    copy_attribute(ad, STR("RemoteOwner"), ad_find_attribute(job->ad, STR("User")));
    copy_attribute(ad, STR("RemoteUser"), ad_find_attribute(job->ad, STR("User")));
    copy_attribute(ad, STR("AccountingGroup"), ad_find_attribute(job->ad, STR("AccountingGroup")));
    Str names = context->group->machine->job_names;
    for (Str name; str_next_item(&names, &name);)
        copy_attribute(ad, name, ad_find_attribute(job->ad, name));
}

static void set_published_attributes(Ad *ad, const Slot *slot)
{
    const Settings *settings = slot->own_attributes;
    VEC_EACH (setting, settings ? settings : &slot->policy->overrides) {
        if (setting->expr)
            ad_set_expr(ad, setting->name, setting->expr);
        else if (ad_find_attribute(slot->policy->ad, setting->name))
            ad_remove_attribute(ad, setting->name);
    }
}

static Ad *create_slot_ad(const MatchContext *context, const Slot *slot, const Claim *dynamic)
{
    const Machine *machine = context->group->machine;
    Ad *ad = ad_create(context->arena,
                       context->run_ads ? context->run_ads[slot->run - machine->layout->runs.items]
                                        : slot->run_ad);
    if (slot->run->type->is_partitionable)
        ad_reserve_attributes(ad, (dynamic ? 2 : 1) * (machine->layout->resources.count + 3));
    ad_set_value(ad, STR("SlotID"), ad_make_int(slot->id));
    if (machine->name.len) {
        Buf name = {.arena = context->arena};
        slot_print_name(&name, slot, dynamic ? dynamic->dynamic_id : 0);
        buf_add_char(&name, '@');
        buf_add(&name, machine->name);
        ad_set_value(ad, STR("Name"), ad_make_string(buf_finish(&name)));
    }
    if (machine->reads_ids || context->keeps_all_attributes)
        set_assigned_ids(context, ad, slot, dynamic);
    return ad;
}

const double *match_get_offered_amounts(const MatchContext *context, size_t index)
{
    const SlotType *type = context->group->slots[index].run->type;
    const double *remaining =
        slot_get_remaining(&context->group->slots[index], context->group->last_claims[index]);
    if (!type->is_backfill || !type->is_partitionable || !context->in_use)
        return remaining;
    size_t size = context->group->machine->layout->resources.count * sizeof *remaining;
    double *offer = memcpy(arena_alloc_bytes(context->arena, size), remaining, size);
    for (size_t i = 0; i < size / sizeof *remaining; i++)
        if (i != RESOURCE_DISK && i != RESOURCE_SWAP)
            offer[i] = fmax(offer[i] - context->in_use[i], 0);
    return offer;
}

Ad *match_build_slot_ad(const MatchContext *context, size_t index)
{
    const Slot *slot = &context->group->slots[index];
    const Claim *claim = context->group->last_claims[index];
    Ad *ad = create_slot_ad(context, slot, nullptr);
    if (slot->run->type->is_partitionable) {
        set_amounts(ad, context->group->machine, match_get_offered_amounts(context, index), false);
        ad_set_value(ad, STR("NumDynamicSlots"), ad_make_int(claim ? claim->dynamic_id : 0));
    } else if (claim) {
        set_claimed_state(context, ad, claim->job);
    }
    set_published_attributes(ad, slot);
    return ad;
}

Ad *match_build_claim_ad(const MatchContext *context, const Claim *claim, bool is_running)
{
    Ad *ad = create_slot_ad(context, claim->slot, claim->dynamic_id ? claim : nullptr);
    if (claim->dynamic_id) {
        ad_remove_attribute(ad, STR("PartitionableSlot"));
        ad_set_value(ad, STR("SlotType"), ad_make_string(STR("Dynamic")));
        ad_set_value(ad, STR("DynamicSlot"), ad_make_bool(true));
        ad_set_value(ad, STR("DSlotId"), ad_make_int(claim->dynamic_id));
        set_amounts(ad, context->group->machine, claim->amounts, true);
    }
    if (is_running)
        set_claimed_state(context, ad, claim->job);
    set_published_attributes(ad, claim->slot);
    return ad;
}

static SharedAttributes collect_shared_attributes(const MatchContext *context, Arena *arena,
                                                  const Ad *ad, const Slot *slot,
                                                  int64_t dynamic_id)
{
    SharedAttributes shared = {};
    VEC_EACH (name, &context->group->machine->shared_list) {
        const AdAttribute *attribute = ad_find_attribute(ad, *name);
        if (!attribute)
            continue;
        Buf full = {.arena = arena};
        slot_print_name(&full, slot, dynamic_id);
        buf_add_char(&full, '_');
        buf_add(&full, *name);
        AdAttribute copy = {buf_finish(&full), attribute->expr, .value = attribute->value};
        if (!copy.expr && copy.value.type == AD_STRING)
            copy.value.string = arena_copy(arena, copy.value.string);
        if (!shared.items)
            shared.items =
                NEW_ARRAY(arena, AdAttribute, context->group->machine->shared_list.count);
        shared.items[shared.count++] = copy;
    }
    return shared;
}

SharedAttributes slot_collect_shared_attributes(Arena *arena, Arena *scratch,
                                                const Machine *machine, const Slot *slot,
                                                const Claim *last_claim)
{
    if (slot->id > machine->last_shared_id)
        return (SharedAttributes){};
    ArenaMark mark = arena_get_mark(scratch);
    MatchContext context = {.arena = scratch, .group = &(SlotGroup){machine, slot, &last_claim, 1}};
    SharedAttributes shared =
        collect_shared_attributes(&context, arena, match_build_slot_ad(&context, 0), slot, 0);
    arena_rewind(scratch, mark);
    return shared;
}

void claim_fill_shared_attributes(Arena *arena, Arena *scratch, const Machine *machine,
                                  Claim *claim)
{
    const Slot *slot = claim->slot;
    claim->shared = slot_collect_shared_attributes(arena, scratch, machine, slot, claim);
    if (!claim->dynamic_id || !machine->shares_dynamic_slots || slot->id > machine->last_shared_id)
        return;
    ArenaMark mark = arena_get_mark(scratch);
    MatchContext context = {.arena = scratch, .group = &(SlotGroup){.machine = machine}};
    claim->shared_by_dynamic = collect_shared_attributes(
        &context, arena, match_build_claim_ad(&context, claim, true), slot, claim->dynamic_id);
    arena_rewind(scratch, mark);
}

static void set_shared_attributes(const MatchContext *context, Ad *ad,
                                  const SharedAttributes *shared)
{
    context->budget->remaining_steps -= STEPS_PER_ATTRIBUTE * (int64_t)shared->count;
    VEC_EACH (attribute, shared)
        copy_attribute(ad, attribute->name, attribute);
}

/* Returns the ad of the attributes that the slots of a coupled machine publish to each other. */
static const Ad *make_shared_ad(const MatchContext *context)
{
    const SlotGroup *group = context->group;
    Ad *ad = ad_create(context->arena, nullptr);
    int64_t slot_count = (int64_t)group->count;
    for (size_t i = 0; i < group->count; i++) {
        const Claim *claim = group->last_claims[i];
        slot_count += claim ? claim->dynamic_id : 0;
        set_shared_attributes(context, ad,
                              claim ? &claim->shared : &group->machine->shared_when_free[i]);
        for (; claim && claim->shared_by_dynamic.count; claim = claim->previous)
            set_shared_attributes(context, ad, &claim->shared_by_dynamic);
    }
    ad_set_value(ad, STR("TotalSlots"), ad_make_int(slot_count));
    return ad;
}

static double *sum_used_resources(Arena *arena, const SlotGroup *group)
{
    size_t count = group->machine->layout->resources.count;
    double *in_use = NEW_ARRAY(arena, double, count);
    for (size_t i = 0; i < group->count; i++) {
        const Slot *slot = &group->slots[i];
        const Claim *claim = group->last_claims[i];
        for (size_t r = 0; claim && !slot->run->type->is_backfill && r < count; r++)
            in_use[r] += slot->amounts[r] - (claim->dynamic_id ? claim->remaining[r] : 0);
    }
    return in_use;
}

MatchContext match_context_open(Arena *arena, const SlotGroup *group, EvaluationBudget *budget)
{
    MatchContext context = {.arena = arena, .group = group, .budget = budget};
    const SlotLayout *layout = group->machine->layout;
    budget->remaining_steps -= STEPS_PER_SLOT * (int64_t)group->count;
    if (!group->machine->is_coupled)
        return context;
    const Ad *shared = make_shared_ad(&context);
    context.run_ads = NEW_ARRAY(arena, const Ad *, layout->runs.count);
    for (size_t i = 0; i < group->count; i += (size_t)group->slots[i].run->count) {
        const Slot *first = &group->slots[i];
        context.run_ads[first->run - layout->runs.items] =
            ad_create_overlay(arena, shared, first->run_ad);
        if (first->run->type->is_backfill && !context.in_use)
            context.in_use = sum_used_resources(arena, group);
    }
    return context;
}
