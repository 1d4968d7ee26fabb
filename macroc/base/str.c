#include "base/str.h"

#include <stdckdint.h>

#include <endian.h>

constexpr int WORD_CLASSES = CHAR_WORD | CHAR_NAME;
constexpr int WHITESPACE_CLASSES = CHAR_SPACE | CHAR_SEPARATOR;

const uint8_t char_classes[256] = {
    ['a' ... 'z'] = CHAR_ALPHA | WORD_CLASSES,
    ['A' ... 'Z'] = CHAR_ALPHA | WORD_CLASSES,
    ['0' ... '9'] = WORD_CLASSES,
    ['_'] = WORD_CLASSES,
    ['.'] = CHAR_NAME,
    ['/'] = CHAR_NAME,
    [','] = CHAR_SEPARATOR,
    [' '] = WHITESPACE_CLASSES,
    ['\t'] = WHITESPACE_CLASSES,
    ['\n'] = WHITESPACE_CLASSES,
    ['\r'] = WHITESPACE_CLASSES,
    ['\v'] = CHAR_SPACE,
    ['\f'] = CHAR_SPACE,
};

bool bytes_equal_nocase(const char *a, const char *b, size_t length)
{
    return memcmp(a, b, length) == 0 || str_compare_nocase((Str){a, length}, (Str){b, length}) == 0;
}

int str_compare(Str a, Str b)
{
    size_t common_length = a.len < b.len ? a.len : b.len;
    int order = common_length ? memcmp(a.ptr, b.ptr, common_length) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

int str_compare_indirect(const void *a, const void *b)
{
    return str_compare(*(const Str *)a, *(const Str *)b);
}

int str_compare_nocase(Str a, Str b)
{
    size_t common_length = a.len < b.len ? a.len : b.len;
    for (size_t i = 0; i < common_length; i++) {
        int order =
            (unsigned char)lowercase_char(a.ptr[i]) - (unsigned char)lowercase_char(b.ptr[i]);
        if (order)
            return order;
    }
    return (a.len > b.len) - (a.len < b.len);
}

size_t str_find_last_char(Str s, char c)
{
    const char *found = s.len ? memrchr(s.ptr, c, s.len) : nullptr;
    return found ? (size_t)(found - s.ptr) : STR_NONE;
}

size_t str_find(Str s, Str needle)
{
    if (!needle.len)
        return 0;
    const char *found = s.len ? memmem(s.ptr, s.len, needle.ptr, needle.len) : nullptr;
    return found ? (size_t)(found - s.ptr) : STR_NONE;
}

size_t str_find_nocase(Str s, Str needle)
{
    if (!needle.len)
        return 0;
    char first = lowercase_char(needle.ptr[0]);
    for (size_t i = 0; i + needle.len <= s.len; i++)
        if (lowercase_char(s.ptr[i]) == first && str_has_prefix_nocase(str_skip(s, i), needle))
            return i;
    return STR_NONE;
}

bool str_split_first(Str *rest, char separator, Str *before)
{
    size_t offset = str_find_char(*rest, separator);
    *before = str_slice(*rest, 0, offset);
    *rest = str_skip(*rest, before->len + 1);
    return offset != STR_NONE;
}

static bool is_one_of(char c, const char *set)
{
    for (; *set; set++)
        if (*set == c)
            return true;
    return false;
}

bool str_next_token(Str *rest, const char *separators, Str *token)
{
    size_t start = 0;
    while (start < rest->len && is_one_of(rest->ptr[start], separators))
        start++;
    size_t end = start;
    while (end < rest->len && !is_one_of(rest->ptr[end], separators))
        end++;
    *token = str_slice(*rest, start, end);
    *rest = str_skip(*rest, end);
    return token->len > 0;
}

bool str_next_item(Str *rest, Str *item)
{
    size_t start = str_skip_class(*rest, 0, CHAR_SEPARATOR);
    size_t end = start;
    while (end < rest->len && !char_has_class(rest->ptr[end], CHAR_SEPARATOR))
        end++;
    *item = str_slice(*rest, start, end);
    *rest = str_skip(*rest, end);
    return item->len > 0;
}

bool list_has_item(Str list, Str word)
{
    for (Str item; str_next_item(&list, &item);)
        if (str_equal_nocase(item, word))
            return true;
    return false;
}

bool str_parse_int(Str s, int64_t *value)
{
    bool negative = s.len && s.ptr[0] == '-';
    Str digits = str_skip(s, negative || (s.len && s.ptr[0] == '+'));
    int64_t total = 0;
    for (size_t i = 0; i < digits.len; i++) {
        int digit = digits.ptr[i] - '0';
        if (!is_digit(digits.ptr[i]) || ckd_mul(&total, total, 10) ||
            ckd_add(&total, total, negative ? -digit : digit))
            return false;
    }
    *value = total;
    return digits.len > 0;
}

static uint64_t mix_hash(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

/* The bits of `folded` are ignored in each byte. */
static inline uint32_t hash_bytes(Str s, uint64_t ignored_bits)
{
    uint64_t hash = s.len;
    uint64_t word = 0;
    if (s.len < sizeof word) {
        for (size_t i = 0; i < s.len; i++)
            word = word << 8 | (unsigned char)s.ptr[i];
        return (uint32_t)mix_hash(mix_hash(hash, word | ignored_bits), 0);
    }
    for (size_t i = 0; i + sizeof word < s.len; i += sizeof word) {
        memcpy(&word, s.ptr + i, sizeof word);
        hash = mix_hash(hash, le64toh(word) | ignored_bits);
    }
    memcpy(&word, s.ptr + s.len - sizeof word, sizeof word);
    return (uint32_t)mix_hash(mix_hash(hash, le64toh(word) | ignored_bits), 0);
}

uint32_t str_hash(Str s)
{
    return hash_bytes(s, 0);
}

uint32_t str_hash_nocase(Str s)
{
    /* Bit 5 folds the letters, and merges only a few pairs of punctuation. */
    return hash_bytes(s, 0x2020202020202020U);
}

static unsigned get_minimum(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

unsigned str_compute_edit_distance(Str a, Str b, unsigned max_distance)
{
    while (a.len && b.len && lowercase_char(a.ptr[0]) == lowercase_char(b.ptr[0])) {
        a = str_skip(a, 1);
        b = str_skip(b, 1);
    }
    size_t length_difference = a.len > b.len ? a.len - b.len : b.len - a.len;
    if (length_difference > max_distance)
        return max_distance + 1;
    if (!a.len || !b.len)
        return (unsigned)length_difference;
    if (!max_distance)
        return 1;
    unsigned best = str_compute_edit_distance(str_skip(a, 1), str_skip(b, 1), max_distance - 1);
    best = get_minimum(best, str_compute_edit_distance(str_skip(a, 1), b, max_distance - 1));
    best = get_minimum(best, str_compute_edit_distance(a, str_skip(b, 1), max_distance - 1));
    if (a.len > 1 && b.len > 1 && lowercase_char(a.ptr[0]) == lowercase_char(b.ptr[1]) &&
        lowercase_char(a.ptr[1]) == lowercase_char(b.ptr[0]))
        best = get_minimum(
            best, str_compute_edit_distance(str_skip(a, 2), str_skip(b, 2), max_distance - 1));
    return best + 1;
}
