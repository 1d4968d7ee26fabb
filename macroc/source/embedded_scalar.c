/* Implements indentation, line folding, chomping and escapes: chapters 5 to 8 of YAML 1.2. */
#include "source/embedded_scalar.h"

#include <ctype.h>

typedef struct {
    Str file;
    DecodedScalar scalar;
} Decoder;

/* Appends `text`, which is the value of the file's bytes at `origin`. */
static void append_text(Decoder *decoder, Str text, const char *origin)
{
    DecodedScalar *scalar = &decoder->scalar;
    OffsetMapEntry entry = {(uint32_t)scalar->text.len, (uint32_t)(origin - decoder->file.ptr)};
    if (!text.len)
        return;
    const OffsetMapEntry *last = scalar->offsets.count ? &VEC_LAST(&scalar->offsets) : nullptr;
    if (!last || entry.container_offset - last->container_offset != entry.offset - last->offset)
        VEC_PUSH(scalar->text.arena, &scalar->offsets, entry);
    buf_add(&scalar->text, text);
}

/* Appends `break_count` newlines; if `is_folded`, one fewer, or a space in place of a single one.
 */
static void append_breaks(Decoder *decoder, size_t break_count, bool is_folded, const char *origin)
{
    if (is_folded && break_count == 1)
        append_text(decoder, STR(" "), origin);
    for (size_t i = is_folded; i < break_count; i++)
        append_text(decoder, STR("\n"), origin);
}

static void decode_block(Decoder *decoder, const OutlineNode *node)
{
    Str rest = node->raw_text;
    const char *last_end = rest.ptr;
    size_t break_count = 0;
    bool was_foldable = false;
    while (rest.len) {
        Str line;
        bool has_break = str_split_first(&rest, '\n', &line);
        line.len -= str_has_suffix(line, STR("\r"));
        for (size_t i = 0; i < node->indentation && str_has_prefix(line, STR(" ")); i++)
            line = str_skip(line, 1);
        if (line.len) {
            bool is_foldable = node->style == SCALAR_FOLDED && !is_space(line.ptr[0]);
            append_breaks(decoder, break_count, was_foldable && is_foldable, last_end);
            append_text(decoder, line, line.ptr);
            last_end = line.ptr + line.len;
            was_foldable = is_foldable;
            break_count = 0;
        }
        break_count += has_break;
    }
    if (node->chomping == CHOMP_KEEP)
        append_breaks(decoder, break_count, false, last_end);
    else if (node->chomping == CHOMP_CLIP && break_count && decoder->scalar.text.len)
        append_breaks(decoder, 1, false, last_end);
}

static void append_code_point(Decoder *decoder, uint32_t code, const char *origin)
{
    static const uint8_t lead_bits[] = {0x00, 0xc0, 0xe0, 0xf0};
    size_t trail_count = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    char bytes[COUNT(lead_bits)];
    for (size_t i = trail_count; i; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(lead_bits[trail_count] | code);
    append_text(decoder, (Str){bytes, trail_count + 1}, origin);
}

/* Decodes the escape sequence at the start of `text`, and returns its length. An invalid one is
 * retained as written. */
static size_t decode_escape(Decoder *decoder, Str text)
{
    static const uint16_t codes[] = {0,    7,   8,   9,   9,    10,   11,   12,     13,
                                     0x1b, ' ', '"', '/', '\\', 0x85, 0xa0, 0x2028, 0x2029};
    size_t index = str_find_char(STR("0abt\tnvfre \"/\\N_LP"), text.ptr[1]);
    if (index != STR_NONE) {
        append_code_point(decoder, codes[index], text.ptr);
        return 2;
    }
    index = str_find_char(STR("xuU"), text.ptr[1]);
    size_t digit_count = index == STR_NONE ? 0 : (size_t)2 << index;
    char digits[sizeof "0010ffff"] = {};
    size_t length = 0;
    for (; length < digit_count && 2 + length < text.len && isxdigit((uint8_t)text.ptr[2 + length]);
         length++)
        digits[length] = text.ptr[2 + length];
    unsigned long code = strtoul(digits, nullptr, 16);
    if (!length || length < digit_count || code > 0x10ffff) {
        append_text(decoder, STR("\\"), text.ptr);
        return 1;
    }
    append_code_point(decoder, (uint32_t)code, text.ptr);
    return 2 + length;
}

/* Decodes the whitespace at the start of `text`, and returns its length. */
static size_t decode_whitespace(Decoder *decoder, Str text, bool is_escaped)
{
    Str whitespace = str_slice(text, 0, str_skip_class(text, 0, CHAR_SPACE));
    size_t break_count = 0;
    for (size_t i = 0; i < whitespace.len; i++)
        break_count += whitespace.ptr[i] == '\n';
    if (!break_count)
        append_text(decoder, whitespace, text.ptr);
    else if (!is_escaped || break_count > 1)
        append_breaks(decoder, break_count, true, text.ptr);
    return whitespace.len;
}

static void decode_inline(Decoder *decoder, const OutlineNode *node)
{
    bool has_escapes = node->style == SCALAR_DOUBLE_QUOTED;
    for (Str rest = node->raw_text; rest.len;) {
        size_t length = 1;
        if (is_space(rest.ptr[0])) {
            length = decode_whitespace(decoder, rest, false);
        } else if (has_escapes && rest.len > 1 && rest.ptr[0] == '\\') {
            length = str_has_char(STR("\r\n"), rest.ptr[1])
                         ? 1 + decode_whitespace(decoder, str_skip(rest, 1), true)
                         : decode_escape(decoder, rest);
        } else {
            append_text(decoder, str_slice(rest, 0, 1), rest.ptr);
            length += node->style == SCALAR_SINGLE_QUOTED && str_has_prefix(rest, STR("''"));
        }
        rest = str_skip(rest, length);
    }
}

DecodedScalar scalar_decode_value(Arena *arena, Str file, const OutlineNode *node)
{
    Decoder decoder = {file, {.text.arena = arena}};
    if (node->style >= SCALAR_LITERAL)
        decode_block(&decoder, node);
    else
        decode_inline(&decoder, node);
    return decoder.scalar;
}
