#include "release/index.h"

TextPool *text_pool_create(Arena *arena)
{
    TextPool *pool = NEW(arena, TextPool);
    *pool =
        (TextPool){.bytes = {.arena = arena}, .seen = {.arena = arena, .is_case_sensitive = true}};
    text_pool_add(pool, STR(""));
    return pool;
}

TextId text_pool_add(TextPool *pool, Str text)
{
    MapEntry *entry = map_ensure_entry(&pool->seen, text);
    TextId *id = entry->value;
    if (id)
        return *id;
    entry->value = id = NEW(pool->bytes.arena, TextId);
    *id = (TextId)pool->bytes.len;
    for (int shift = 0; shift < 32; shift += 8)
        buf_add_char(&pool->bytes, (char)(text.len >> shift));
    buf_add(&pool->bytes, text);
    return *id;
}

NameIndex index_build(Arena *arena, NamedRows rows, size_t count)
{
    uint32_t size = 2;
    while (size <= count + count / 2)
        size *= 2;
    uint32_t *slots = NEW_ARRAY(arena, uint32_t, size);
    for (uint32_t row_index = 0; row_index < count; row_index++) {
        const TextId *row = index_get_row(rows, row_index);
        uint32_t hash = str_hash_nocase(text_pool_get(rows.pool, *row));
        uint32_t slot = hash & (size - 1);
        while (slots[slot])
            slot = (slot + 1) & (size - 1);
        slots[slot] = (hash & ~(uint32_t)INDEX_MAX_ROWS) | (row_index + 1);
    }
    return (NameIndex){slots, size - 1};
}
