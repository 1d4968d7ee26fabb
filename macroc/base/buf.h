/* buf.h - a growable string in an arena. Initialize one as `Buf out = {.arena = arena}`. */
#ifndef MACROC_BASE_BUF_H
#define MACROC_BASE_BUF_H

#include "base/arena.h"

#include <stdarg.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef struct {
    Arena *arena;
    char *ptr;
    size_t len, capacity;
} Buf;

void buf_grow(Buf *buf, size_t extra_size);

/* Returns a pointer to `extra_size` writable bytes at the end of `buf`. The caller adds the number
 * of bytes written to `len`. */
static inline char *buf_reserve(Buf *buf, size_t extra_size)
{
    if (!buf->ptr || extra_size > buf->capacity - buf->len)
        buf_grow(buf, extra_size);
    return buf->ptr + buf->len;
}

static inline void buf_add(Buf *buf, Str s)
{
    if (s.len)
        memcpy(buf_reserve(buf, s.len), str_get_bytes(s), s.len);
    buf->len += s.len;
}

static inline void buf_add_char(Buf *buf, char c)
{
    *buf_reserve(buf, 1) = c;
    buf->len++;
}

static inline void buf_add_c(Buf *buf, const char *text)
{
    buf_add(buf, str_from_c(text));
}

static inline Str buf_get_str(const Buf *buf)
{
    return (Str){buf->ptr ? buf->ptr : "", buf->len};
}

void buf_add_int(Buf *buf, int64_t value);
void buf_add_repeated(Buf *buf, char c, size_t count);
void buf_printf(Buf *buf, const char *format, ...) PRINTF_LIKE(2);
[[gnu::format(printf, 2, 0)]] void buf_vprintf(Buf *buf, const char *format, va_list args);

/* NUL-terminates the content of `buf` and returns it. */
const char *buf_get_c_string(Buf *buf);

/* Returns the content of `buf`, and releases its unused capacity to the arena. */
Str buf_finish(Buf *buf);

/* Returns the formatted string, NUL-terminated and allocated in `arena`. */
Str str_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* Returns the concatenation of the arguments, NUL-terminated and allocated in `arena`. */
#define STR_JOIN(arena, ...)                                                                       \
    str_join(arena, (const Str[]){__VA_ARGS__}, COUNT(((const Str[]){__VA_ARGS__})))
Str str_join(Arena *arena, const Str *parts, size_t count);

#endif
