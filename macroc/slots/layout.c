#include "slots/startd.h"

void layout_set_startup_failure(SlotLayout *layout, Arena *arena, StartupFailureCause cause,
                                const Value *source, const char *format, ...)
{
    if (layout->status == LAYOUT_FAILS || layout->status == LAYOUT_TOO_MANY)
        return;
    Buf reason = {.arena = arena};
    va_list args;
    va_start(args, format);
    buf_vprintf(&reason, format, args);
    va_end(args);
    layout->status = cause == STARTUP_FAILURE_NONE ? LAYOUT_TOO_MANY : LAYOUT_FAILS;
    layout->failure = (StartupFailure){cause, source, buf_finish(&reason)};
}

void layout_set_unknown_input(SlotLayout *layout, const Value *unknown)
{
    if (!layout->unknown)
        layout->unknown = unknown;
    if (layout->status == LAYOUT_STARTS)
        layout->status = LAYOUT_UNKNOWN;
}

Str layout_read_text(SlotLayout *layout, Arena *arena, Symbol *symbol)
{
    if (!symbol)
        return STR("");
    const Value *value = view_get_value(layout->startd->view, symbol);
    if (value_is_known(value))
        return resolve_text(layout->startd->config, arena, symbol, value);
    layout_set_unknown_input(layout, value);
    return STR("");
}

static TypedValue read_typed_value(SlotLayout *layout, Arena *arena, Symbol *symbol, AdType type)
{
    if (!symbol)
        return (TypedValue){.status = TYPED_UNSET};
    Startd *startd = layout->startd;
    TypedValue typed =
        resolve_typed_value(startd->config, arena, view_get_value(startd->view, symbol), type);
    if (typed.status == TYPED_UNKNOWN)
        layout_set_unknown_input(layout, typed.source);
    return typed;
}

static void set_bad_value_failure(SlotLayout *layout, Arena *arena, const Symbol *symbol,
                                  const TypedValue *typed, const char *reason)
{
    Str text = format_excerpt(arena, str_trim(typed->text));
    layout_set_startup_failure(layout, arena, STARTUP_BAD_VALUE, typed->source,
                               "%.*s is `%.*s`, which is %s", STR_ARG(symbol->name), STR_ARG(text),
                               reason);
}

TypedValue layout_read_int(SlotLayout *layout, Arena *arena, Symbol *symbol, int64_t min_value)
{
    TypedValue typed = read_typed_value(layout, arena, symbol, AD_INT);
    if (typed.status == TYPED_INVALID)
        set_bad_value_failure(layout, arena, symbol, &typed, "not a valid number");
    if (typed.status != TYPED_VALID)
        return typed;
    int64_t number = typed.number.value.integer;
    if (number < min_value || number > INT32_MAX) {
        set_bad_value_failure(layout, arena, symbol, &typed, "out of range");
        typed.status = TYPED_INVALID;
    }
    return typed;
}

TypedValue layout_read_bool(SlotLayout *layout, Arena *arena, Symbol *symbol, bool bad_is_fatal)
{
    TypedValue typed = read_typed_value(layout, arena, symbol, AD_BOOL);
    if (typed.status == TYPED_INVALID && bad_is_fatal)
        set_bad_value_failure(layout, arena, symbol, &typed, "neither true nor false");
    return typed;
}

static FailureMode read_failure_mode(SlotLayout *layout, Arena *arena)
{
    Startd *startd = layout->startd;
    if (!version_has_feature(layout->version, FEATURE_SLOT_FAILURE_MODE))
        return FAILURE_ABORT;
    Str mode = str_trim(layout_read_text(layout, arena, startd->failure_mode));
    if (str_equal_nocase(mode, STR("ABORT")))
        return FAILURE_ABORT;
    if (str_equal_nocase(mode, STR("CLEAR")))
        return FAILURE_CLEAR;
    if (str_equal_nocase(mode, STR("CONTINUE")))
        return FAILURE_CONTINUE;
    TypedValue has_ad = layout_read_bool(layout, arena, startd->daemon_ad, false);
    return has_ad.status == TYPED_VALID && !has_ad.number.value.boolean ? FAILURE_ABORT
                                                                        : FAILURE_CONTINUE;
}

SlotLayout *layout_compute(Startd *startd, Arena *arena)
{
    SlotLayout *layout = NEW(arena, SlotLayout);
    layout->startd = startd;
    layout->version = startd->config->options.release.version;
    layout_read_totals(layout, arena);
    layout->failure_mode = read_failure_mode(layout, arena);
    layout_read_types(layout, arena);
    if (layout->status != LAYOUT_TOO_MANY)
        layout_allocate_slots(layout, arena);
    if (layout->status != LAYOUT_STARTS)
        layout->runs.count = 0;
    VEC_EACH (run, &layout->runs)
        layout->slot_count += run->type->is_hidden ? 0 : run->count;
    return layout;
}

static void *clone_bytes(Arena *arena, const void *items, size_t size)
{
    return size ? memcpy(arena_alloc_bytes(arena, size), items, size) : nullptr;
}

#define VEC_CLONE(arena, vec)                                                                      \
    ((vec)->capacity = (vec)->count,                                                               \
     (vec)->items = clone_bytes(arena, (vec)->items, (vec)->count * sizeof *(vec)->items))

SlotLayout *layout_clone(const SlotLayout *layout, Arena *arena)
{
    SlotLayout *copy = clone_bytes(arena, layout, sizeof *layout);
    copy->startd = nullptr;
    copy->unknown = copy->failure.source = nullptr;
    copy->failure.reason = arena_copy(arena, layout->failure.reason);
    VEC_CLONE(arena, &copy->resources);
    VEC_EACH (resource, &copy->resources) {
        resource->tag = arena_copy(arena, resource->tag);
        resource->source = nullptr;
        VEC_CLONE(arena, &resource->ids);
        VEC_EACH (id, &resource->ids)
            *id = arena_copy(arena, *id);
    }
    VEC_CLONE(arena, &copy->types);
    VEC_EACH (type, &copy->types) {
        type->source = type->count_source = type->invalid_partitionable = nullptr;
        type->parsed = (ParsedSlotType){};
        type->name_prefix = arena_copy(arena, type->name_prefix);
    }
    VEC_CLONE(arena, &copy->runs);
    VEC_EACH (run, &copy->runs) {
        run->type = copy->types.items + (run->type - layout->types.items);
        run->amounts = clone_bytes(arena, run->amounts, copy->resources.count * sizeof(double));
    }
    if (layout->overcommit.type)
        copy->overcommit.type = copy->types.items + (layout->overcommit.type - layout->types.items);
    return copy;
}

static bool has_slot_kind(const SlotLayout *layout, bool is_partitionable)
{
    VEC_EACH (type, &layout->types) {
        /* The slots of type 0 are one for each CPU at most, so there is one even with no facts. */
        bool has_slots = type->count > 0 || (!type->number && !type->count_source);
        if (has_slots && type->kind_is_known && type->is_partitionable == is_partitionable)
            return true;
    }
    return false;
}

bool layout_has_partitionable(const SlotLayout *layout)
{
    return has_slot_kind(layout, true);
}

bool layout_has_static(const SlotLayout *layout)
{
    return has_slot_kind(layout, false);
}

double layout_get_unallocated(const SlotLayout *layout, size_t resource)
{
    if (!layout->resources.items[resource].is_known)
        return 0;
    double remaining = (double)layout->resources.items[resource].total;
    VEC_EACH (run, &layout->runs)
        if (!run->is_broken && !run->type->is_backfill)
            remaining -= run->amounts[resource] * (double)run->count;
    return remaining > 0 ? remaining : 0;
}

Str layout_get_missing_input(const SlotLayout *layout)
{
    return layout->unknown ? value_get_missing_input(layout->unknown) : STR("");
}

Span slot_type_get_span(const SlotType *type, Str part)
{
    const Value *value = type->source;
    if (!value)
        return (Span){};
    if (!str_equal(value->text, type->parsed.text))
        return value_get_raw_span(value, 0, value->raw.len);
    return value_get_text_span(value, (size_t)(part.ptr - type->parsed.text.ptr), part.len);
}
