/* str.h - borrowed slices of bytes. Nothing here allocates, decodes or depends on the locale. */
#ifndef MACROC_BASE_STR_H
#define MACROC_BASE_STR_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *ptr; /* not NUL-terminated; may be NULL when len is 0 */
    size_t len;
} Str;

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define STR_INIT(literal) {"" literal, sizeof(literal) - 1}
#define STR(literal) ((Str)STR_INIT(literal))
#define STR_ARG(s) (int)(s).len, (s).ptr ? (s).ptr : "" /* for %.*s */
#define STR_NONE ((size_t)-1)

enum : uint8_t {
    CHAR_SPACE = 1 << 0,
    CHAR_ALPHA = 1 << 1,
    CHAR_WORD = 1 << 2,
    CHAR_NAME = 1 << 3,      /* of a knob */
    CHAR_SEPARATOR = 1 << 4, /* in a list */
};

[[gnu::visibility("hidden")]] extern const uint8_t char_classes[256];

static inline bool char_has_class(char c, unsigned classes)
{
    return char_classes[(unsigned char)c] & classes;
}

static inline bool is_space(char c)
{
    return char_has_class(c, CHAR_SPACE);
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_alpha(char c)
{
    return char_has_class(c, CHAR_ALPHA);
}

/* Returns whether `c` is a letter, a digit or an underscore. */
static inline bool is_word_char(char c)
{
    return char_has_class(c, CHAR_WORD);
}

static inline char lowercase_char(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline char uppercase_char(char c)
{
    return (char)(c >= 'a' && c <= 'z' ? c - ('a' - 'A') : c);
}

/* Returns `s.ptr`, and tells the static analyzer that it is not NULL. `s` must not be empty. */
static inline const char *str_get_bytes(Str s)
{
    if (!s.ptr)
        __builtin_unreachable();
    return s.ptr;
}

static inline Str str_from_c(const char *text)
{
    return (Str){text, text ? strlen(text) : 0};
}

/* Returns the bytes of `s` from `start` up to `end`. Both are clamped, so STR_NONE means the
 * end. */
static inline Str str_slice(Str s, size_t start, size_t end)
{
    end = end < s.len ? end : s.len;
    start = start < end ? start : end;
    return (Str){start ? str_get_bytes(s) + start : s.ptr, end - start};
}

static inline Str str_skip(Str s, size_t count)
{
    return str_slice(s, count, s.len);
}

/* Returns the first offset at or after `offset` whose byte is in none of `classes`, or `s.len`. */
static inline size_t str_skip_class(Str s, size_t offset, unsigned classes)
{
    while (offset < s.len && char_has_class(s.ptr[offset], classes))
        offset++;
    return offset;
}

/* Returns the first offset at or after `offset` whose byte is not a digit, or `s.len`. */
static inline size_t str_skip_digits(Str s, size_t offset)
{
    while (offset < s.len && is_digit(s.ptr[offset]))
        offset++;
    return offset;
}

static inline bool str_equal(Str a, Str b)
{
    return a.len == b.len && (!a.len || memcmp(str_get_bytes(a), str_get_bytes(b), a.len) == 0);
}

static inline size_t str_find_char(Str s, char c)
{
    const char *found = s.len ? memchr(str_get_bytes(s), c, s.len) : nullptr;
    return found ? (size_t)(found - s.ptr) : STR_NONE;
}

static inline bool str_has_char(Str s, char c)
{
    return str_find_char(s, c) != STR_NONE;
}

int str_compare(Str a, Str b);
int str_compare_nocase(Str a, Str b);

/* str_compare() for qsort(). */
int str_compare_indirect(const void *a, const void *b);

bool bytes_equal_nocase(const char *a, const char *b, size_t length);

static inline bool str_equal_nocase(Str a, Str b)
{
    /* Upper and lower case differ only in bit 5, so most unequal pairs fail on the first byte. */
    return a.len == b.len && (!a.len || (!((*str_get_bytes(a) ^ *str_get_bytes(b)) & ~0x20) &&
                                         bytes_equal_nocase(a.ptr, b.ptr, a.len)));
}

static inline bool str_has_prefix(Str s, Str prefix)
{
    return str_equal(str_slice(s, 0, prefix.len), prefix);
}

static inline bool str_has_prefix_nocase(Str s, Str prefix)
{
    return s.len >= prefix.len && str_equal_nocase((Str){s.ptr, prefix.len}, prefix);
}

static inline bool str_has_suffix(Str s, Str suffix)
{
    return s.len >= suffix.len && str_equal(str_skip(s, s.len - suffix.len), suffix);
}

static inline bool str_has_suffix_nocase(Str s, Str suffix)
{
    return s.len >= suffix.len && str_equal_nocase(str_skip(s, s.len - suffix.len), suffix);
}

static inline Str str_trim_left(Str s)
{
    while (s.len && is_space(s.ptr[0])) {
        s.ptr++;
        s.len--;
    }
    return s;
}

static inline Str str_trim_right(Str s)
{
    while (s.len && is_space(s.ptr[s.len - 1]))
        s.len--;
    return s;
}

static inline Str str_trim(Str s)
{
    return str_trim_right(str_trim_left(s));
}

/* The search functions return the offset of the match, or STR_NONE. */
size_t str_find_last_char(Str s, char c);
size_t str_find(Str s, Str needle);
size_t str_find_nocase(Str s, Str needle);

/* Moves the text before the first `separator` from `*rest` to `*before`. Returns false if `*rest`
 * has no `separator`. */
bool str_split_first(Str *rest, char separator, Str *before);

/* Moves the next non-empty token delimited by `separators` from `*rest` to `*token`. Returns false
 * if none remains. */
bool str_next_token(Str *rest, const char *separators, Str *token);

/* Like str_next_token(), for an HTCondor list: commas and whitespace are separators. */
bool str_next_item(Str *rest, Str *item);

/* Returns whether `word` is an item of the HTCondor `list`, case-insensitively. */
bool list_has_item(Str list, Str word);

/* Parses all of `s` as a decimal integer into `*value`. Returns false on invalid syntax or
 * overflow. */
[[nodiscard]] bool str_parse_int(Str s, int64_t *value);

/* Both return a platform-independent hash of `s`; the second is case-insensitive. */
uint32_t str_hash(Str s);
uint32_t str_hash_nocase(Str s);

/* Returns the case-insensitive edit distance from `a` to `b`, where an adjacent transposition is
 * one edit. Returns `max_distance` + 1 for any greater distance. `max_distance` is at most 8. */
unsigned str_compute_edit_distance(Str a, Str b, unsigned max_distance);

#endif
