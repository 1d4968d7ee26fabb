/* utf8.h - UTF-8 decoding, truncation and byte-order marks. */
#ifndef MACROC_BASE_UTF8_H
#define MACROC_BASE_UTF8_H

#include "base/buf.h"

/* Decodes the first character of the non-empty `text` into `*code` and returns its byte length. For
 * invalid UTF-8, returns 0 and sets `*code` to the first byte. */
size_t utf8_decode(Str text, uint32_t *code);

/* Returns the number of characters in `text`. Each invalid byte counts as one. */
size_t utf8_count_characters(Str text);

static inline bool utf8_is_continuation(char c)
{
    return (c & 0xc0) == 0x80;
}

/* Returns the longest prefix of `text` that has at most `max_bytes` and splits no character. */
Str utf8_truncate(Str text, size_t max_bytes);

/* Returns `text` if it has at most `max_length` bytes. Otherwise returns a prefix of whole
 * characters followed by "...", `max_length` bytes at most, allocated in `arena`. */
Str utf8_abbreviate(Arena *arena, Str text, size_t max_length);

/* Returns the length of the byte-order mark at the start of `text`, or 0. */
static inline size_t utf8_get_bom_length(Str text)
{
    return str_has_prefix(text, STR("\xef\xbb\xbf")) ? 3 : 0;
}

static inline bool has_utf16_bom(Str text)
{
    return str_has_prefix(text, STR("\xff\xfe")) || str_has_prefix(text, STR("\xfe\xff"));
}

#endif
