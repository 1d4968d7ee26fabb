/* startd.h - the knobs that determine slots, and the steps that compute a layout from them. Private
 * to this directory. A NULL symbol is a knob that is unset and has no relevant default. */
#ifndef MACROC_SLOTS_STARTD_H
#define MACROC_SLOTS_STARTD_H

#include "job/setting.h"
#include "resolve/resolve.h"
#include "slots/layout.h"

typedef struct {
    int number;
    Symbol *text, *count, *partitionable, *backfill, *hidden, *name_prefix;
} TypeKnobs;

typedef struct {
    Str tag;
    Symbol *amount, *inventory, *offline;
    Symbol *detected; /* the fact that replaces the inventory program's output */
} CustomKnobs;

struct Startd {
    Config *config;
    View *view;
    Symbol *num_cpus, *detected_memory, *memory, *reserved_memory, *disk, *resource_names;
    Symbol *num_slots, *max_slot_types, *failure_mode, *daemon_ad, *gpu_count;
    VEC(TypeKnobs) types; /* by number; the first is type 0 */
    VEC(CustomKnobs) custom_resources;
    Map *slot_prefixes; /* knob name prefixes such as SLOT3_; built lazily */
};

/* Records a failure of `layout`, unless one is recorded already; it overrides LAYOUT_UNKNOWN. A
 * `cause` of STARTUP_FAILURE_NONE sets LAYOUT_TOO_MANY. `source` may be NULL. */
void layout_set_startup_failure(SlotLayout *layout, Arena *arena, StartupFailureCause cause,
                                const Value *source, const char *format, ...) PRINTF_LIKE(5);

/* Records the first `unknown` input, and changes LAYOUT_STARTS to LAYOUT_UNKNOWN. */
void layout_set_unknown_input(SlotLayout *layout, const Value *unknown);

/* Return the startd's value of `symbol`, which may be NULL, and record in `layout` an unknown value
 * or one that stops the startd. layout_read_text() returns empty text for an unknown value. */
Str layout_read_text(SlotLayout *layout, Arena *arena, Symbol *symbol);
TypedValue layout_read_int(SlotLayout *layout, Arena *arena, Symbol *symbol, int64_t min_value);
TypedValue layout_read_bool(SlotLayout *layout, Arena *arena, Symbol *symbol, bool bad_is_fatal);

/* The steps of layout_compute(), in order. */
void layout_read_totals(SlotLayout *layout, Arena *arena);
void layout_read_types(SlotLayout *layout, Arena *arena);
void layout_allocate_slots(SlotLayout *layout, Arena *arena);

#endif
