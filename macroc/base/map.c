#include "base/map.h"

typedef struct MapSlot {
    uint32_t hash;
    uint32_t position; /* in entries, counted from 1; 0 marks a free slot */
} MapSlot;

static uint32_t hash_key(const Map *map, Str key)
{
    return map->is_case_sensitive ? str_hash(key) : str_hash_nocase(key);
}

static MapSlot *find_slot(const Map *map, Str key, uint32_t hash)
{
    size_t mask = map->slot_count - 1;
    for (size_t i = hash & mask;; i = (i + 1) & mask) {
        MapSlot *slot = &map->slots[i];
        if (!slot->position)
            return slot;
        if (slot->hash != hash)
            continue;
        Str stored_key = map->entries[slot->position - 1].key;
        if (map->is_case_sensitive ? str_equal(stored_key, key) : str_equal_nocase(stored_key, key))
            return slot;
    }
}

static size_t get_entry_capacity(size_t slot_count)
{
    return slot_count / 4 * 3;
}

void map_reserve(Map *map, size_t count)
{
    if (count <= get_entry_capacity(map->slot_count))
        return;
    size_t slot_count = 8;
    while (count > get_entry_capacity(slot_count))
        slot_count *= 2;
    MapSlot *slots = NEW_ARRAY(map->arena, MapSlot, slot_count);
    for (size_t old = 0; old < map->slot_count; old++) {
        if (!map->slots[old].position)
            continue;
        size_t i = map->slots[old].hash & (slot_count - 1);
        while (slots[i].position)
            i = (i + 1) & (slot_count - 1);
        slots[i] = map->slots[old];
    }
    map->entries = arena_resize(map->arena, map->entries, map->count * sizeof(MapEntry),
                                get_entry_capacity(slot_count) * sizeof(MapEntry));
    map->slots = slots;
    map->slot_count = slot_count;
}

void *map_get_hashed(const Map *map, Str key, uint32_t hash)
{
    if (!map->count)
        return nullptr;
    const MapSlot *slot = find_slot(map, key, hash);
    return slot->position ? map->entries[slot->position - 1].value : nullptr;
}

void *map_get(const Map *map, Str key)
{
    return map->count ? map_get_hashed(map, key, hash_key(map, key)) : nullptr;
}

MapEntry *map_ensure_entry_hashed(Map *map, Str key, uint32_t hash)
{
    map_reserve(map, map->count + 1);
    MapSlot *slot = find_slot(map, key, hash);
    if (!slot->position) {
        map->entries[map->count++] = (MapEntry){key, nullptr};
        *slot = (MapSlot){hash, (uint32_t)map->count};
    }
    return &map->entries[slot->position - 1];
}

MapEntry *map_ensure_entry(Map *map, Str key)
{
    return map_ensure_entry_hashed(map, key, hash_key(map, key));
}

bool map_add(Map *map, Str key)
{
    MapEntry *entry = map_ensure_entry(map, key);
    bool added = !entry->value;
    entry->value = map;
    return added;
}

/* Frees `slot` by backward-shift deletion, so that every probe sequence stays unbroken. */
static void free_slot(Map *map, const MapSlot *slot)
{
    size_t mask = map->slot_count - 1, hole = (size_t)(slot - map->slots);
    for (size_t i = (hole + 1) & mask; map->slots[i].position; i = (i + 1) & mask) {
        if (((i - map->slots[i].hash) & mask) < ((i - hole) & mask))
            continue;
        map->slots[hole] = map->slots[i];
        hole = i;
    }
    map->slots[hole].position = 0;
}

void map_remove(Map *map, Str key)
{
    const MapSlot *slot = map->count ? find_slot(map, key, hash_key(map, key)) : nullptr;
    if (!slot || !slot->position)
        return;
    MapEntry last = map->entries[--map->count];
    find_slot(map, last.key, hash_key(map, last.key))->position = slot->position;
    map->entries[slot->position - 1] = last;
    free_slot(map, slot);
}
