/* index.h - the string pool and hash index of the constant tables. Both use offsets instead of
 * pointers, so they need no load-time relocation. */
#ifndef MACROC_RELEASE_INDEX_H
#define MACROC_RELEASE_INDEX_H

#include "base/buf.h"
#include "base/map.h"

/* The pool offset of a 32-bit little-endian length followed by that many bytes. 0 is the empty
 * string. */
typedef uint32_t TextId;

static inline Str text_pool_get(const char *pool, TextId id)
{
    const unsigned char *bytes = (const unsigned char *)pool + id;
    uint32_t len =
        bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    return (Str){pool + id + sizeof len, len};
}

typedef struct {
    Buf bytes;
    Map seen;
} TextPool;

TextPool *text_pool_create(Arena *arena);

/* Interns `text` and returns its id. `text` must outlive `pool`. */
TextId text_pool_add(TextPool *pool, Str text);

/* A slot is 0 if free; otherwise the upper 16 bits of a hash, then the row index plus 1. */
constexpr int INDEX_MAX_ROWS = 0xffff;

typedef struct {
    const uint32_t *slots;
    uint32_t mask; /* one less than the number of slots */
} NameIndex;

/* Rows are structures of `size` bytes that begin with the TextId of their name. */
typedef struct {
    const void *first;
    size_t size;
    const char *pool;
} NamedRows;

static inline const void *index_get_row(NamedRows rows, size_t row_index)
{
    return (const char *)rows.first + row_index * rows.size;
}

NameIndex index_build(Arena *arena, NamedRows rows, size_t count);

/* Returns the row of `name`, or NULL. `hash` is str_hash_nocase(name). */
static inline const void *index_find_row(NameIndex index, NamedRows rows, Str name, uint32_t hash)
{
    for (uint32_t slot = hash & index.mask; index.slots[slot]; slot = (slot + 1) & index.mask) {
        if ((index.slots[slot] ^ hash) > INDEX_MAX_ROWS)
            continue;
        const TextId *row = index_get_row(rows, (index.slots[slot] & INDEX_MAX_ROWS) - 1);
        if (str_equal_nocase(text_pool_get(rows.pool, *row), name))
            return row;
    }
    return nullptr;
}

#endif
