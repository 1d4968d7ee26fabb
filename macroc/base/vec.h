/* vec.h - growable arrays in an arena. Growth moves the items. A zero-initialized one is empty. */
#ifndef MACROC_BASE_VEC_H
#define MACROC_BASE_VEC_H

#include "base/arena.h"

#include <stdlib.h>

#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

typedef VEC(Str) StrVec;

static inline void *vec_ensure_capacity(Arena *arena, void *items, size_t count, size_t *capacity,
                                        size_t size)
{
    if (count < *capacity)
        return items;
    size_t new_capacity = count ? count * 2 : 4;
    items = arena_resize(arena, items, count * size, new_capacity * size);
    *capacity = new_capacity;
    return items;
}

static inline void *vec_move_items(Arena *arena, const void *items, size_t count, size_t capacity,
                                   size_t size)
{
    void *moved = arena_alloc_bytes(arena, capacity * size);
    return count ? memcpy(moved, items, count * size) : moved;
}

#define VEC_PUSH(arena, vec, ...)                                                                  \
    do {                                                                                           \
        typeof(*(vec)->items) pushed_ = __VA_ARGS__;                                               \
        (vec)->items = vec_ensure_capacity(arena, (vec)->items, (vec)->count, &(vec)->capacity,    \
                                           sizeof pushed_);                                        \
        (vec)->items[(vec)->count++] = pushed_;                                                    \
    } while (0)

/* Moves the items to a new block with a total capacity of `new_capacity`. */
#define VEC_RESERVE(arena, vec, new_capacity)                                                      \
    ((vec)->capacity = (new_capacity),                                                             \
     (vec)->items = vec_move_items(arena, (vec)->items, (vec)->count, (vec)->capacity,             \
                                   sizeof(typeof(*(vec)->items))))

#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])

/* Loops with `item` pointing at each element. `vec` must not grow during the loop. */
#define VEC_EACH(item, vec)                                                                        \
    for (typeof(*(vec)->items) *item = (vec)->items; item && item < (vec)->items + (vec)->count;   \
         item++)

#define VEC_SORT(vec, compare)                                                                     \
    ((vec)->count ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

#endif
