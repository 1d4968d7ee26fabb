/* Two-pass allocation: first each type's explicit requests, then the remainder to `auto` amounts. A
 * resource whose total is unknown is counted in shares of 1, ignoring absolute amounts. */
#include "slots/startd.h"

#include <math.h>

static constexpr double SHARE_TOLERANCE = 1e-9;
static constexpr double DISK_SHARE_TOLERANCE = 1e-6; /* for shares of disk and swap */
static constexpr double MIN_EXPLICIT_DISK = 1024;

/* Backfill slots have a separate instance from the other slots. */
typedef struct {
    double *remaining, *requested;
    int64_t *auto_slot_counts; /* slots that request an `auto` amount */
} AvailableResources;

typedef struct {
    SlotLayout *layout;
    Arena *arena;
    const Resource *resources;
    size_t resource_count;
    AvailableResources available[2];
    int64_t next_id;
    bool has_failed;
    bool is_out_of_auto_cpus; /* fatal even to a startd that tolerates an overcommit */
} Allocation;

static bool is_auto(const SlotType *type, size_t resource)
{
    return type->parsed.amounts[resource].kind == AMOUNT_AUTO;
}

/* Older releases count disk in shares even if its total is known. */
static bool is_counted_in_shares(const Allocation *allocation, size_t index)
{
    return !allocation->resources[index].is_known ||
           (index == RESOURCE_DISK &&
            !version_has_feature(allocation->layout->version, FEATURE_ABSOLUTE_DISK));
}

static double get_total_amount(const Allocation *allocation, size_t index)
{
    return is_counted_in_shares(allocation, index) ? 1 : (double)allocation->resources[index].total;
}

static double get_requested_amount(const Allocation *allocation, const SlotType *type, size_t index)
{
    const Resource *resource = &allocation->resources[index];
    Amount amount = type->parsed.amounts[index];
    if (amount.kind == AMOUNT_AUTO)
        return 0;
    double number = fmax(amount.number, 0);
    if (is_counted_in_shares(allocation, index))
        return amount.kind == AMOUNT_SHARE ? number : -number;
    if (amount.kind == AMOUNT_SHARE)
        number *= (double)resource->total;
    if (index == RESOURCE_CPUS)
        return type->parsed.allows_fractional_cpus && !type->parsed.names_cpus ? number
                                                                               : fmax(number, 1);
    if (index >= RESOURCE_FIRST_CUSTOM)
        return number;
    if (index == RESOURCE_DISK && type->parsed.names_disk)
        return fmax(trunc(number), MIN_EXPLICIT_DISK);
    return fmax(trunc(number), index == RESOURCE_MEMORY);
}

static double compute_remainder(const Allocation *allocation, size_t index, double remaining,
                                double requested)
{
    if (index == RESOURCE_CPUS && allocation->resources[index].is_known)
        return requested < 1 ? remaining
                             : trunc(remaining - requested); /* a `minimal` slot is not charged */
    if (index < RESOURCE_FIRST_CUSTOM && !is_counted_in_shares(allocation, index))
        return remaining - requested;
    double tolerance =
        index == RESOURCE_DISK || index == RESOURCE_SWAP ? DISK_SHARE_TOLERANCE : SHARE_TOLERANCE;
    remaining -= fmax(requested, 0);
    return remaining < 0 && remaining > -tolerance * get_total_amount(allocation, index)
               ? 0
               : remaining;
}

/* Returns the index of the first insufficient resource, or `resource_count` if there is none. */
static size_t find_insufficient_resource(const Allocation *allocation,
                                         const AvailableResources *available,
                                         const double *requests)
{
    size_t i = 0;
    while (i < allocation->resource_count &&
           (requests[i] == 0 ||
            compute_remainder(allocation, i, available->remaining[i], requests[i]) >= 0))
        i++;
    return i;
}

static void deduct_requests(const Allocation *allocation, AvailableResources *available,
                            const double *requests)
{
    for (size_t i = 0; i < allocation->resource_count; i++)
        if (requests[i] != 0)
            available->remaining[i] =
                fmax(compute_remainder(allocation, i, available->remaining[i], requests[i]), 0);
}

static void record_overcommit(Allocation *allocation, Overcommit overcommit)
{
    allocation->has_failed = true;
    overcommit.in_shares = is_counted_in_shares(allocation, overcommit.resource);
    overcommit.available = get_total_amount(allocation, overcommit.resource);
    if (!allocation->layout->overcommit.type)
        allocation->layout->overcommit = overcommit;
}

/* Returns the amount that a request of `requested` deducts from the total. */
static double get_charged_amount(const Allocation *allocation, size_t index, double requested)
{
    if (index == RESOURCE_CPUS && allocation->resources[index].is_known)
        return requested < 1 ? 0 : ceil(requested);
    return fmax(requested, 0);
}

static void create_slots(Allocation *allocation, SlotType *type)
{
    AvailableResources *available = &allocation->available[type->is_backfill];
    double *requests = NEW_ARRAY(allocation->arena, double, allocation->resource_count);
    bool has_requests = false;
    for (size_t i = 0; i < allocation->resource_count; i++) {
        requests[i] = get_requested_amount(allocation, type, i);
        has_requests |= requests[i] != 0;
        available->requested[i] +=
            get_charged_amount(allocation, i, requests[i]) * (double)type->count;
    }
    SlotRun run = {type, allocation->next_id, has_requests ? 0 : type->count, .amounts = requests};
    for (; run.count < type->count; run.count++) {
        run.insufficient_resource = find_insufficient_resource(allocation, available, requests);
        if (run.insufficient_resource < allocation->resource_count)
            break;
        deduct_requests(allocation, available, requests);
    }
    if (run.count < type->count)
        record_overcommit(allocation,
                          (Overcommit){type, run.insufficient_resource,
                                       .needed = available->requested[run.insufficient_resource]});
    if (!run.count) {
        run.is_broken = true;
        run.count = 1;
        deduct_requests(allocation, available, requests);
    }
    for (size_t i = 0; i < allocation->resource_count; i++)
        available->auto_slot_counts[i] += is_auto(type, i) ? run.count : 0;
    type->created_count = run.count;
    allocation->next_id += run.count;
    VEC_PUSH(allocation->arena, &allocation->layout->runs, run);
}

static void mark_auto_failure(Allocation *allocation, SlotRun *run, size_t index)
{
    const AvailableResources *available = &allocation->available[run->type->is_backfill];
    double needed =
        available->requested[index] +
        (is_counted_in_shares(allocation, index) ? 0 : (double)available->auto_slot_counts[index]);
    record_overcommit(allocation,
                      (Overcommit){run->type, index, .is_auto = true, .needed = needed});
    allocation->is_out_of_auto_cpus |= index == RESOURCE_CPUS;
    if (!run->is_broken)
        run->insufficient_resource = index;
    run->is_broken = true;
}

static void distribute_builtin_resources(Allocation *allocation, SlotRun *run, double *amounts)
{
    const AvailableResources *available = &allocation->available[run->type->is_backfill];
    for (size_t i = 0; i < RESOURCE_FIRST_CUSTOM; i++) {
        const Resource *resource = &allocation->resources[i];
        bool in_shares = is_counted_in_shares(allocation, i);
        bool is_fractional = i == RESOURCE_CPUS && run->type->parsed.allows_fractional_cpus;
        if (is_auto(run->type, i)) {
            amounts[i] = available->remaining[i] / (double)available->auto_slot_counts[i];
            if (in_shares || is_fractional ? available->remaining[i] < SHARE_TOLERANCE
                                           : amounts[i] < 1)
                mark_auto_failure(allocation, run, i);
        }
        if (!resource->is_known || is_fractional)
            continue;
        if (in_shares)
            amounts[i] = ceil(amounts[i] * (double)resource->total);
        amounts[i] = trunc(amounts[i] + (i == RESOURCE_CPUS ? 0.1 : 0));
    }
}

/* Sets the custom `amounts` for the leading slots, at most `max_slots`, that get equal amounts.
 * Returns their count. */
static int64_t distribute_custom_resources(Allocation *allocation, const SlotType *type,
                                           int64_t max_slots, double *amounts)
{
    AvailableResources *available = &allocation->available[type->is_backfill];
    for (size_t i = RESOURCE_FIRST_CUSTOM; i < allocation->resource_count; i++) {
        if (!allocation->resources[i].is_known)
            continue;
        if (!is_auto(type, i)) {
            amounts[i] = trunc(amounts[i]);
            continue;
        }
        double remaining = fmax(ceil(available->remaining[i]), 0),
               auto_slot_count = (double)available->auto_slot_counts[i];
        int64_t with_extra = (int64_t)fmod(remaining, auto_slot_count);
        amounts[i] = ceil(remaining / auto_slot_count);
        if (with_extra && with_extra < max_slots)
            max_slots = with_extra;
    }
    for (size_t i = RESOURCE_FIRST_CUSTOM; i < allocation->resource_count; i++) {
        if (is_auto(type, i)) {
            available->remaining[i] -= amounts[i] * (double)max_slots;
            available->auto_slot_counts[i] -= max_slots;
        }
    }
    return max_slots;
}

/* Splits `unsplit` into runs of equal amounts, and adds them to the layout. */
static void finish_run(Allocation *allocation, SlotRun unsplit)
{
    size_t size = allocation->resource_count * sizeof(double);
    for (int64_t done = 0; done < unsplit.count;) {
        SlotRun run = unsplit;
        double *amounts = memcpy(arena_alloc_bytes(allocation->arena, size), unsplit.amounts, size);
        distribute_builtin_resources(allocation, &run, amounts);
        run.first_id += done;
        run.count =
            distribute_custom_resources(allocation, unsplit.type, unsplit.count - done, amounts);
        run.amounts = run.is_broken ? memset(amounts, 0, size) : amounts;
        VEC_PUSH(allocation->arena, &allocation->layout->runs, run);
        done += run.count;
    }
}

static void handle_invalid_type(Allocation *allocation, const SlotType *type)
{
    allocation->has_failed = true;
    if (allocation->layout->failure_mode != FAILURE_ABORT)
        return;
    Str defect = item_describe_defect(allocation->arena, type->parsed.bad);
    layout_set_startup_failure(allocation->layout, allocation->arena, STARTUP_BAD_TYPE,
                               type->source, "in SLOT_TYPE_%d, %.*s", type->number,
                               STR_ARG(defect));
}

static void apply_failure_mode(Allocation *allocation)
{
    SlotLayout *layout = allocation->layout;
    const SlotType *type = layout->overcommit.type;
    if (layout->failure_mode == FAILURE_CLEAR) {
        layout->runs.count = 0;
    } else if (type && (layout->failure_mode == FAILURE_ABORT || allocation->is_out_of_auto_cpus)) {
        Str overcommit = layout_describe_overcommit(layout, allocation->arena);
        layout_set_startup_failure(layout, allocation->arena, STARTUP_OVERCOMMIT,
                                   type->count_source
                                       ? type->count_source
                                       : allocation->resources[layout->overcommit.resource].source,
                                   "%.*s", STR_ARG(overcommit));
    }
}

void layout_allocate_slots(SlotLayout *layout, Arena *arena)
{
    size_t count = layout->resources.count;
    Allocation allocation = {layout, arena, layout->resources.items, count, .next_id = 1};
    for (AvailableResources *available = allocation.available; available < allocation.available + 2;
         available++) {
        *available =
            (AvailableResources){NEW_ARRAY(arena, double, count), NEW_ARRAY(arena, double, count),
                                 NEW_ARRAY(arena, int64_t, count)};
        for (size_t i = 0; i < count; i++)
            available->remaining[i] = get_total_amount(&allocation, i);
    }
    VEC_EACH (type, &layout->types) {
        if (!type->count || !type->text_is_known || !type->kind_is_known)
            continue;
        if (type->parsed.bad)
            handle_invalid_type(&allocation, type);
        else
            create_slots(&allocation, type);
    }
    typeof(layout->runs) unsplit_runs = layout->runs;
    memset(&layout->runs, 0, sizeof layout->runs);
    VEC_EACH (run, &unsplit_runs)
        finish_run(&allocation, *run);
    if (allocation.has_failed)
        apply_failure_mode(&allocation);
}
