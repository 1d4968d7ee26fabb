/* map.h - a hash table from strings to pointers, in an arena. Keys are borrowed, and are
 * case-insensitive like HTCondor's names, unless `is_case_sensitive` is set. Initialize one as `Map
 * map = {.arena = arena}`. */
#ifndef MACROC_BASE_MAP_H
#define MACROC_BASE_MAP_H

#include "base/arena.h"

typedef struct {
    Str key;
    void *value;
} MapEntry;

typedef struct {
    Arena *arena;
    bool is_case_sensitive;
    MapEntry *entries; /* in the order of insertion */
    size_t count;
    struct MapSlot *slots;
    size_t slot_count;
} Map;

/* Returns the value of `key`, or NULL if `key` is absent. */
void *map_get(const Map *map, Str key);

/* Like map_get(), for a case-insensitive `map`. `hash` is str_hash_nocase(key). */
void *map_get_hashed(const Map *map, Str key, uint32_t hash);

/* Returns the entry of `key`, inserted with a NULL value if it was absent. The pointer is valid
 * until the next insertion. */
MapEntry *map_ensure_entry(Map *map, Str key);

/* Like map_ensure_entry(), for a case-insensitive `map`. `hash` is str_hash_nocase(key). */
MapEntry *map_ensure_entry_hashed(Map *map, Str key, uint32_t hash);

static inline void map_put(Map *map, Str key, void *value)
{
    map_ensure_entry(map, key)->value = value;
}

/* Inserts `key` into a `map` that is used as a set. Returns false if it was already present. */
bool map_add(Map *map, Str key);

/* Removes `key`, if it is present. The last entry moves to its index in `entries`. */
void map_remove(Map *map, Str key);

/* Reserves capacity for a total of `count` keys. */
void map_reserve(Map *map, size_t count);

#endif
