#include "base/utf8.h"

size_t utf8_decode(Str text, uint32_t *code)
{
    static const uint32_t min_code_points[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.ptr;
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > text.len)
        return 0;
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!utf8_is_continuation(text.ptr[i]))
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < min_code_points[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *code = value;
    return length;
}

size_t utf8_count_characters(Str text)
{
    size_t count = 0;
    for (uint32_t code; text.len; count++) {
        size_t length = utf8_decode(text, &code);
        text = str_skip(text, length ? length : 1);
    }
    return count;
}

Str utf8_truncate(Str text, size_t max_bytes)
{
    size_t end = max_bytes;
    while (end && end < text.len && max_bytes - end < 3 && utf8_is_continuation(text.ptr[end]))
        end--;
    return str_slice(text, 0, end);
}

Str utf8_abbreviate(Arena *arena, Str text, size_t max_length)
{
    if (text.len <= max_length)
        return text;
    return STR_JOIN(arena, utf8_truncate(text, max_length - strlen("...")), STR("..."));
}
