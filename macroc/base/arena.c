#include "base/arena.h"

#include <stdlib.h>
#include <sys/mman.h>

#ifdef SANITIZES_ADDRESSES
#include <sanitizer/asan_interface.h>
constexpr int RED_ZONE = 8;
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
constexpr int RED_ZONE = 0;
#endif

/* A page fault costs as much as reading several knobs. Small chunks have one size, so that a chunk
 * freed by one arena is reusable by the next; a larger arena uses huge pages. */
constexpr int SMALL_CHUNK_BYTES = 24 << 10;
constexpr int MAX_SMALL_CHUNK_TOTAL = 512 << 10;
constexpr int HUGE_PAGE_BYTES = 2 << 20;
constexpr int MAX_RETAINED_BYTES = 8 * HUGE_PAGE_BYTES; /* kept for reuse after a rewind */

typedef struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t size;
    size_t total; /* of this one and the older ones */
    char bytes[];
} ArenaChunk;

typedef struct ArenaCleanup {
    struct ArenaCleanup *previous;
    void (*release)(void *object);
    void *object;
} ArenaCleanup;

bool arena_try(Arena *arena, void (*callback)(void *context), void *context)
{
    jmp_buf handler;
    jmp_buf *outer = arena->oom_handler;
    if (setjmp(handler)) {
        arena->oom_handler = outer;
        return false;
    }
    arena->oom_handler = &handler;
    callback(context);
    arena->oom_handler = outer;
    return true;
}

void arena_raise_oom(Arena *arena)
{
    for (; arena; arena = arena->parent)
        if (arena->oom_handler)
            longjmp(*arena->oom_handler, 1);
    abort(); /* every entry point calls arena_try() */
}

static size_t get_padded_size(size_t size)
{
    return (size + RED_ZONE + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
}

static ArenaChunk *allocate_chunk(size_t size, bool is_large)
{
    size_t total_size = sizeof(ArenaChunk) + size;
    if (is_large)
        total_size = (total_size + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    ArenaChunk *chunk = is_large ? aligned_alloc(HUGE_PAGE_BYTES, total_size) : malloc(total_size);
    if (!chunk)
        return nullptr;
    if (is_large)
        madvise(chunk, total_size, MADV_HUGEPAGE);
    chunk->size = total_size - sizeof *chunk;
    return chunk;
}

/* Returns a free chunk that is large enough, or NULL. Frees the smaller ones that precede it. */
static ArenaChunk *pop_free_chunk(Arena *arena, size_t required_size)
{
    while (arena->free_chunks) {
        ArenaChunk *chunk = arena->free_chunks;
        arena->free_chunks = chunk->previous;
        if (chunk->size >= required_size)
            return chunk;
        free(chunk);
    }
    return nullptr;
}

static bool add_chunk(Arena *arena, size_t required_size)
{
    size_t allocated_size = arena->chunks ? arena->chunks->total : 0;
    /* Aligning a large chunk wastes address space, so their count must stay low. */
    size_t min_size =
        allocated_size > HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES + allocated_size / 8 : SMALL_CHUNK_BYTES;
    ArenaChunk *chunk = pop_free_chunk(arena, required_size);
    if (!chunk)
        chunk = allocate_chunk(required_size > min_size ? required_size : min_size,
                               allocated_size + required_size > MAX_SMALL_CHUNK_TOTAL);
    if (!chunk)
        return false;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
    chunk->total = allocated_size + chunk->size;
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    arena->next = chunk->bytes;
    arena->end = chunk->bytes + chunk->size;
    return true;
}

void *arena_try_alloc_bytes(Arena *arena, size_t size)
{
    if (size > SIZE_MAX / 4)
        return nullptr;
    size_t required_size = get_padded_size(size);
    if ((!arena->next || required_size > (size_t)(arena->end - arena->next)) &&
        !add_chunk(arena, required_size))
        return nullptr;
    char *block = arena->next;
    arena->next += required_size;
    ASAN_UNPOISON_MEMORY_REGION(block, size);
    return block;
}

void *arena_alloc_bytes_slow(Arena *arena, size_t size)
{
    void *block = arena_try_alloc_bytes(arena, size);
    if (!block)
        arena_raise_oom(arena);
    return block;
}

void *arena_resize(Arena *arena, void *block, size_t old_size, size_t new_size)
{
    char *bytes = block;
    if (bytes && bytes + get_padded_size(old_size) == arena->next && new_size <= SIZE_MAX / 4 &&
        get_padded_size(new_size) <= (size_t)(arena->end - bytes)) {
        arena->next = bytes + get_padded_size(new_size);
        ASAN_UNPOISON_MEMORY_REGION(block, new_size);
        return block;
    }
    if (bytes && new_size <= old_size)
        return block;
    void *moved = arena_alloc_bytes(arena, new_size);
    return bytes ? memcpy(moved, block, old_size) : moved;
}

Str arena_copy(Arena *arena, Str s)
{
    return (Str){s.len ? memcpy(arena_alloc_bytes(arena, s.len), s.ptr, s.len) : "", s.len};
}

char *arena_copy_c_string(Arena *arena, Str s)
{
    char *copy = arena_alloc_bytes(arena, s.len + 1);
    if (s.len)
        memcpy(copy, s.ptr, s.len);
    copy[s.len] = '\0';
    return copy;
}

void arena_defer(Arena *arena, void (*release)(void *object), void *object)
{
    ArenaCleanup *cleanup = arena_try_alloc_bytes(arena, sizeof *cleanup);
    if (!cleanup) {
        release(object);
        arena_raise_oom(arena);
    }
    *cleanup = (ArenaCleanup){arena->cleanups, release, object};
    arena->cleanups = cleanup;
}

static void free_child(void *child)
{
    arena_free(child);
}

Arena *arena_create_child(Arena *parent)
{
    Arena *child = NEW(parent, Arena);
    child->parent = parent;
    arena_defer(parent, free_child, child);
    return child;
}

size_t arena_get_used_bytes(const Arena *arena)
{
    return arena->chunks ? arena->chunks->total - (size_t)(arena->end - arena->next) : 0;
}

ArenaMark arena_get_mark(const Arena *arena)
{
    return (ArenaMark){arena->next, arena->chunks, arena->cleanups};
}

void arena_rewind(Arena *arena, ArenaMark mark)
{
    while (arena->cleanups != mark.cleanups) {
        ArenaCleanup *cleanup = arena->cleanups;
        arena->cleanups = cleanup->previous;
        cleanup->release(cleanup->object);
    }
    while (arena->chunks != mark.chunks) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        if (chunk->total > MAX_RETAINED_BYTES) {
            free(chunk);
        } else {
            chunk->previous = arena->free_chunks;
            arena->free_chunks = chunk;
        }
    }
    arena->next = mark.next;
    arena->end = mark.chunks ? mark.chunks->bytes + mark.chunks->size : nullptr;
    if (mark.chunks)
        ASAN_POISON_MEMORY_REGION(arena->next, (size_t)(arena->end - arena->next));
}

void arena_free(Arena *arena)
{
    arena_rewind(arena, (ArenaMark){});
    pop_free_chunk(arena, SIZE_MAX);
}
