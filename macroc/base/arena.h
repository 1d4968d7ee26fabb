/* arena.h - a region allocator: its memory is freed all at once. Only one thread at a time may use
 * an arena. Allocation never returns NULL: on failure it longjmps to the innermost arena_try() of
 * the arena or of its parents. Register any other resource (a descriptor, a library's object) with
 * arena_defer(). */
#ifndef MACROC_BASE_ARENA_H
#define MACROC_BASE_ARENA_H

#include "base/sanitizer.h"
#include "base/str.h"

#include <setjmp.h>
#include <stdckdint.h>

typedef struct Arena {
    char *next, *end;
    struct ArenaChunk *chunks, *free_chunks;
    struct ArenaCleanup *cleanups;
    struct Arena *parent;
    jmp_buf *oom_handler;
} Arena; /* a zero-initialized arena is empty */

typedef struct {
    char *next;
    struct ArenaChunk *chunks;
    struct ArenaCleanup *cleanups;
} ArenaMark;

constexpr int ARENA_ALIGNMENT = 8;

#define NEW(arena, Type) ((Type *)arena_alloc(arena, 1, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

/* Calls `callback(context)`. Returns false if an allocation failed during the call. */
[[nodiscard]] bool arena_try(Arena *arena, void (*callback)(void *context), void *context);

/* Jumps to the innermost arena_try(). Call it when a library fails to allocate. */
[[noreturn]] void arena_raise_oom(Arena *arena);

/* The slow path of arena_alloc_bytes(), which allocates a new chunk. */
[[gnu::returns_nonnull]] void *arena_alloc_bytes_slow(Arena *arena, size_t size);

/* Returns `size` uninitialized bytes, aligned to ARENA_ALIGNMENT. */
[[gnu::returns_nonnull]] static inline void *arena_alloc_bytes(Arena *arena, size_t size)
{
#ifndef SANITIZES_ADDRESSES /* AddressSanitizer must unpoison each block */
    /* `next` and `end` are aligned, so a size that fits also fits after rounding. */
    if (size < (uintptr_t)arena->end - (uintptr_t)arena->next) {
        char *block = arena->next;
        arena->next += (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
        return block;
    }
#endif
    return arena_alloc_bytes_slow(arena, size);
}

/* Like arena_alloc_bytes(), but returns NULL on failure: for the allocator callbacks of
 * libraries. */
[[nodiscard]] void *arena_try_alloc_bytes(Arena *arena, size_t size);

/* Returns a zeroed array of `count` elements of `size` bytes. */
static inline void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    size_t total;
    if (ckd_mul(&total, count, size))
        arena_raise_oom(arena);
    return memset(arena_alloc_bytes(arena, total), 0, total);
}

/* Returns `block` resized to `new_size`: in place if it is the latest allocation, otherwise
 * possibly moved. Added bytes are uninitialized. */
[[nodiscard]] void *arena_resize(Arena *arena, void *block, size_t old_size, size_t new_size);

Str arena_copy(Arena *arena, Str s);
char *arena_copy_c_string(Arena *arena, Str s);

/* Returns a NUL-terminated copy of `s`. */
static inline Str arena_copy_terminated(Arena *arena, Str s)
{
    return (Str){arena_copy_c_string(arena, s), s.len};
}

/* Registers `release(object)` to be called when `arena` is freed or rewound past this point.
 * Callbacks run in reverse order of registration. */
void arena_defer(Arena *arena, void (*release)(void *object), void *object);

/* Returns an arena that can be freed or rewound independently, and is freed with `parent`. */
Arena *arena_create_child(Arena *parent);

/* Returns the number of bytes allocated from `arena`, including the unused ends of chunks. */
size_t arena_get_used_bytes(const Arena *arena);

ArenaMark arena_get_mark(const Arena *arena);

/* Frees everything that was allocated since `mark` was taken. */
void arena_rewind(Arena *arena, ArenaMark mark);

/* Frees all allocations, and leaves `arena` empty and usable. */
void arena_free(Arena *arena);

#endif
