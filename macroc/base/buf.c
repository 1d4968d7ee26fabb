#include "base/buf.h"

#include <stdio.h>

void buf_grow(Buf *buf, size_t extra_size)
{
    size_t capacity = buf->capacity ? buf->capacity * 2 : 64;
    if (capacity < buf->len + extra_size)
        capacity = buf->len + extra_size;
    buf->ptr = arena_resize(buf->arena, buf->ptr, buf->capacity, capacity);
    buf->capacity = capacity;
}

void buf_add_int(Buf *buf, int64_t value)
{
    char digits[20];
    size_t start = sizeof digits;
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        digits[--start] = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude);
    if (value < 0)
        buf_add_char(buf, '-');
    buf_add(buf, (Str){digits + start, sizeof digits - start});
}

void buf_add_repeated(Buf *buf, char c, size_t count)
{
    memset(buf_reserve(buf, count), c, count);
    buf->len += count;
}

void buf_vprintf(Buf *buf, const char *format, va_list args)
{
    va_list args_copy;
    va_copy(args_copy, args);
    char *end = buf_reserve(buf, 64);
    size_t available = buf->capacity - buf->len;
    int length = vsnprintf(end, available, format, args);
    if (length >= 0 && (size_t)length >= available)
        length =
            vsnprintf(buf_reserve(buf, (size_t)length + 1), (size_t)length + 1, format, args_copy);
    va_end(args_copy);
    if (length < 0)
        arena_raise_oom(buf->arena);
    buf->len += (size_t)length;
}

void buf_printf(Buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_vprintf(buf, format, args);
    va_end(args);
}

const char *buf_get_c_string(Buf *buf)
{
    *buf_reserve(buf, 1) = '\0';
    return buf->ptr;
}

Str buf_finish(Buf *buf)
{
    if (buf->ptr)
        buf->ptr = arena_resize(buf->arena, buf->ptr, buf->capacity, buf->len);
    buf->capacity = buf->len;
    return buf_get_str(buf);
}

Str str_printf(Arena *arena, const char *format, ...)
{
    Buf text = {.arena = arena};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    return buf_get_str(&text);
}

Str str_join(Arena *arena, const Str *parts, size_t count)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += parts[i].len;
    Buf text = {arena, arena_alloc_bytes(arena, length + 1), 0, length + 1};
    for (size_t i = 0; i < count; i++)
        buf_add(&text, parts[i]);
    buf_get_c_string(&text);
    return buf_get_str(&text);
}
