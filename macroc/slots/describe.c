/* Formatting and comparison of layouts. */
#include "slots/layout.h"

static void print_overcommit_amount(Buf *out, const SlotLayout *layout, double amount)
{
    const Overcommit *overcommit = &layout->overcommit;
    if (overcommit->in_shares)
        buf_printf(out, "%.6g%%", amount * 100);
    else
        resource_print_amount(out, &layout->resources, overcommit->resource, amount);
}

Str layout_describe_overcommit(const SlotLayout *layout, Arena *arena)
{
    const Overcommit *overcommit = &layout->overcommit;
    if (!overcommit->type)
        return STR("");
    Buf out = {.arena = arena};
    bool is_singular = overcommit->type->count == 1, has_other_types = false;
    VEC_EACH (type, &layout->types)
        has_other_types |=
            type->created_count && type->is_backfill == overcommit->type->is_backfill &&
            (overcommit->is_auto ? type != overcommit->type : type < overcommit->type);
    buf_printf(&out, "%lld slot%s", (long long)overcommit->type->count, is_singular ? "" : "s");
    if (overcommit->type->number)
        buf_printf(&out, " of type %d", overcommit->type->number);
    Str label = resource_get_label(&layout->resources, overcommit->resource);
    if (overcommit->is_auto && overcommit->in_shares) {
        buf_printf(&out, " get%s no %.*s: the other types take it all", is_singular ? "s" : "",
                   STR_ARG(label));
        return buf_finish(&out);
    }
    if (has_other_types)
        buf_add_c(&out, overcommit->is_auto ? " and the other types" : " and the types before");
    buf_add_c(&out, is_singular && !has_other_types ? " needs " : " need ");
    buf_add_c(&out, overcommit->is_auto ? "at least " : "");
    print_overcommit_amount(&out, layout, overcommit->needed);
    if (overcommit->in_shares) {
        buf_printf(&out, " of the machine's %.*s", STR_ARG(label));
        return buf_finish(&out);
    }
    if (overcommit->resource != RESOURCE_CPUS && overcommit->resource < RESOURCE_FIRST_CUSTOM)
        buf_printf(&out, " of %.*s", STR_ARG(label));
    buf_add_c(&out, ", and the machine has ");
    print_overcommit_amount(&out, layout, overcommit->available);
    return buf_finish(&out);
}

const char *slot_run_get_kind(const SlotRun *run)
{
    if (run->is_broken)
        return "broken";
    if (run->type->is_backfill)
        return run->type->is_partitionable ? "partitionable backfill" : "static backfill";
    return run->type->is_partitionable ? "partitionable" : "static";
}

void layout_print_amounts(Buf *out, const SlotLayout *layout, const double *amounts)
{
    for (size_t i = 0; i < layout->resources.count; i++) {
        if (i > RESOURCE_MEMORY && (!layout->resources.items[i].is_known || amounts[i] == 0))
            continue;
        buf_add_c(out, i ? ", " : "");
        resource_print_amount(out, &layout->resources, i, amounts[i]);
        buf_add_c(out, i == RESOURCE_DISK ? " of disk" : "");
    }
}

static void print_runs(Buf *out, const SlotLayout *layout)
{
    VEC_EACH (run, &layout->runs) {
        if (run->type->is_hidden)
            continue;
        buf_add_c(out, out->len ? ", " : "");
        buf_add_int(out, run->count);
        buf_add_char(out, ' ');
        buf_add_c(out, slot_run_get_kind(run));
        buf_add_c(out, run->count == 1 ? " slot" : " slots");
        if (run->is_broken)
            continue;
        buf_add_c(out, " (");
        layout_print_amounts(out, layout, run->amounts);
        buf_add_char(out, ')');
    }
}

Str layout_format_summary(const SlotLayout *layout, Arena *arena)
{
    Buf out = {.arena = arena};
    Str missing = layout_get_missing_input(layout);
    if (layout->status == LAYOUT_UNKNOWN)
        buf_printf(&out, "unknown without %.*s", STR_ARG(missing));
    else if (layout->status != LAYOUT_STARTS)
        buf_printf(&out, "%s: %.*s",
                   layout->status == LAYOUT_FAILS ? "the startd exits" : "refused",
                   STR_ARG(layout->failure.reason));
    else if (!layout->slot_count)
        buf_add_c(&out, "no slots");
    else
        print_runs(&out, layout);
    return buf_finish(&out);
}

/* Returns true if `in_b` has every amount of `in_a`. A resource missing from `b` counts as 0. */
static bool has_same_amounts(const SlotLayout *a, const SlotRun *in_a, const SlotLayout *b,
                             const SlotRun *in_b)
{
    for (size_t i = 0; i < a->resources.count; i++) {
        int j = resource_find_by_tag(&b->resources, a->resources.items[i].tag);
        if (in_a->amounts[i] != (j < 0 ? 0 : in_b->amounts[j]))
            return false;
    }
    return true;
}

static bool is_same_slot(const SlotLayout *a, const SlotRun *x, const SlotLayout *b,
                         const SlotRun *y)
{
    return strcmp(slot_run_get_kind(x), slot_run_get_kind(y)) == 0 &&
           str_equal(x->type->name_prefix, y->type->name_prefix) && has_same_amounts(a, x, b, y) &&
           has_same_amounts(b, y, a, x);
}

/* Returns the run with the first advertised slot at or after `*id`, or NULL. Advances `*id` to that
 * slot and `*index` to the run. */
static const SlotRun *find_next_run(const SlotLayout *layout, size_t *index, int64_t *id)
{
    for (; *index < layout->runs.count; ++*index) {
        const SlotRun *run = &layout->runs.items[*index];
        if (!run->type->is_hidden && *id < run->first_id + run->count) {
            *id = *id > run->first_id ? *id : run->first_id;
            return run;
        }
    }
    return nullptr;
}

bool layout_is_equal(const SlotLayout *a, const SlotLayout *b)
{
    if (a->status != b->status || a->failure.cause != b->failure.cause)
        return false;
    size_t in_a = 0, in_b = 0;
    for (int64_t id = 1;;) {
        int64_t id_in_b = id;
        const SlotRun *x = find_next_run(a, &in_a, &id), *y = find_next_run(b, &in_b, &id_in_b);
        if (!x || !y)
            return x == y;
        if (id != id_in_b || !is_same_slot(a, x, b, y))
            return false;
        int64_t x_end = x->first_id + x->count, y_end = y->first_id + y->count;
        id = x_end < y_end ? x_end : y_end;
    }
}
