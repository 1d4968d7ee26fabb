#include "diff/aggregate.h"

void host_set_add_index(Arena *arena, HostSet *set, size_t index)
{
    uint64_t mixed = (index + 1) * 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 31) * 0xd6e8feb86659fd93;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
    set->digest += mixed ^ mixed >> 32;
    VEC_PUSH(arena, &set->indexes, (uint32_t)index);
}

ChangeAggregator *aggregator_create(Arena *arena)
{
    ChangeAggregator *aggregator = NEW(arena, ChangeAggregator);
    aggregator->arena = arena;
    aggregator->rows = aggregator->variants = (Map){.arena = arena, .is_case_sensitive = true};
    return aggregator;
}

static void add_number(Buf *key, uint64_t number)
{
    buf_add(key, (Str){(const char *)&number, sizeof number});
}

static void add_text(Buf *key, Str text)
{
    add_number(key, text.len);
    buf_add(key, text);
}

static void add_location(Buf *key, FileLine location)
{
    add_text(key, location.file);
    add_number(key, location.line);
}

static Str build_row_key(Arena *arena, const Change *change)
{
    Buf key = {.arena = arena};
    buf_reserve(&key, 256);
    char flags[] = {(char)change->kind,
                    (char)change->severity,
                    (char)change->is_private,
                    (char)change->is_deferred,
                    (char)change->is_general,
                    (char)change->fails[OLD_SIDE],
                    (char)change->fails[NEW_SIDE],
                    (char)!change->texts[OLD_SIDE].len,
                    (char)!change->texts[NEW_SIDE].len,
                    (char)change->is_derived_default,
                    (char)change->is_read,
                    (char)change->causes.count,
                    (char)change->causes.has_more,
                    (char)change->category};
    buf_add(&key, (Str){flags, sizeof flags});
    add_number(&key, change->discriminator);
    add_text(&key, change->name);
    add_location(&key, change->location);
    for (size_t i = 0; i < change->causes.count; i++) {
        add_text(&key, change->causes.items[i]->text);
        add_location(&key, change->causes.items[i]->location);
        add_location(&key, change->causes.items[i]->condition);
    }
    VEC_EACH (daemon, &change->daemons)
        add_text(&key, *daemon);
    return buf_finish(&key);
}

static ChangeRow *create_row(Arena *arena, const Change *change)
{
    ChangeRow *row = NEW(arena, ChangeRow);
    Change *copy = &row->change;
    *copy = *change;
    copy->name = arena_copy(arena, change->name);
    copy->location.file = arena_copy(arena, change->location.file);
    copy->note = arena_copy(arena, change->note);
    copy->help = arena_copy(arena, change->help);
    copy->daemons = (StrVec){};
    VEC_EACH (daemon, &change->daemons)
        VEC_PUSH(arena, &copy->daemons, arena_copy(arena, *daemon));
    for (size_t i = 0; i < change->causes.count; i++) {
        Cause *cause = memcpy(NEW(arena, Cause), change->causes.items[i], sizeof *cause);
        Str *texts[] = {&cause->name, &cause->text, &cause->location.file, &cause->condition.file};
        for (size_t t = 0; t < COUNT(texts); t++)
            *texts[t] = arena_copy(arena, *texts[t]);
        copy->causes.items[i] = cause;
    }
    return row;
}

static ChangeVariant *get_variant(ChangeAggregator *aggregator, Arena *scratch, ChangeRow *row,
                                  const Str texts[2])
{
    Buf key = {.arena = scratch};
    add_number(&key, (uintptr_t)row);
    add_text(&key, texts[OLD_SIDE]);
    buf_add(&key, texts[NEW_SIDE]);
    Str full_key = buf_finish(&key);
    ChangeVariant *variant = map_get(&aggregator->variants, full_key);
    if (variant)
        return variant;
    full_key = arena_copy(aggregator->arena, full_key);
    size_t middle = full_key.len - texts[NEW_SIDE].len;
    variant = NEW(aggregator->arena, ChangeVariant);
    variant->texts[OLD_SIDE] = str_slice(full_key, middle - texts[OLD_SIDE].len, middle);
    variant->texts[NEW_SIDE] = str_skip(full_key, middle);
    map_put(&aggregator->variants, full_key, variant);
    VEC_PUSH(aggregator->arena, &row->variants, variant);
    return variant;
}

void aggregator_add_change(ChangeAggregator *aggregator, Arena *scratch, const Change *change,
                           const HostSet *hosts, size_t host)
{
    ArenaMark mark = arena_get_mark(scratch);
    Str key = build_row_key(scratch, change);
    ChangeRow *row = map_get(&aggregator->rows, key);
    if (!row)
        map_put(&aggregator->rows, arena_copy(aggregator->arena, key),
                row = create_row(aggregator->arena, change));
    ChangeVariant *variant = get_variant(aggregator, scratch, row, change->texts);
    if (hosts || !variant->own.indexes.count)
        VEC_PUSH(aggregator->arena, &variant->hosts, hosts ? hosts : &variant->own);
    if (!hosts)
        host_set_add_index(aggregator->arena, &variant->own, host);
    arena_rewind(scratch, mark);
}

void aggregator_merge_rows(ChangeAggregator *aggregator, const ChangeAggregator *other)
{
    Arena *scratch = arena_create_child(aggregator->arena);
    for (size_t i = 0; i < other->rows.count; i++) {
        const ChangeRow *other_row = other->rows.entries[i].value;
        MapEntry *entry = map_ensure_entry(&aggregator->rows, other->rows.entries[i].key);
        ChangeRow *row = entry->value =
            entry->value ? entry->value : create_row(aggregator->arena, &other_row->change);
        VEC_EACH (added, &other_row->variants) {
            ChangeVariant *variant = get_variant(aggregator, scratch, row, (*added)->texts);
            VEC_EACH (hosts, &(*added)->hosts)
                VEC_PUSH(aggregator->arena, &variant->hosts, *hosts);
            arena_rewind(scratch, (ArenaMark){});
        }
    }
}
