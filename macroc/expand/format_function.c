/* The format of $INT, $REAL and $STRING. HTCondor passes it to printf unchecked; here it is parsed
 * first, so that printf receives exactly one conversion of the right type. */
#include "base/limits.h"
#include "expand/expansion.h"

constexpr int NUMBER_BYTES = 55; /* the size of HTCondor's buffer */

typedef struct {
    Str flags;
    int width, precision; /* -1: none */
    Str length_modifier;
    char specifier;
} Conversion;

/* Copies text up to the next conversion. Returns the text after its `%`, or NULL if there is none.
 */
static Str copy_literal(Buf *out, Str format)
{
    for (Str before;; format = str_skip(format, 1)) {
        bool has_percent = str_split_first(&format, '%', &before);
        buf_add(out, before);
        if (!has_percent)
            return (Str){};
        if (!str_has_prefix(format, STR("%")))
            return format.len ? format : STR("");
        buf_add_char(out, '%');
    }
}

static Str consume_characters(Str *text, const char *characters)
{
    size_t length = 0;
    while (length < text->len && str_has_char(str_from_c(characters), text->ptr[length]))
        length++;
    Str run = str_slice(*text, 0, length);
    *text = str_skip(*text, length);
    return run;
}

static int parse_count(Str *text)
{
    Str digits = consume_characters(text, "0123456789");
    int64_t count = 0;
    if (digits.len && (!str_parse_int(digits, &count) || count > LIMIT_VALUE_BYTES))
        count = LIMIT_VALUE_BYTES + 1;
    return (int)count;
}

static Conversion parse_conversion(Str *text)
{
    Conversion conversion = {.flags = consume_characters(text, "-+ #0'"), .precision = -1};
    conversion.width = parse_count(text);
    if (str_has_prefix(*text, STR("."))) {
        *text = str_skip(*text, 1);
        conversion.precision = parse_count(text);
    }
    conversion.length_modifier = consume_characters(text, "hlqjzt");
    conversion.specifier = (char)(text->len ? text->ptr[0] : '?');
    *text = str_skip(*text, 1);
    return conversion;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static void apply_conversion(Buf *out, const Conversion *conversion, FormatArgument value)
{
    bool is_integer = value.type == 'd' && conversion->specifier != 'c';
    bool is_wide =
        is_integer && conversion->length_modifier.len && conversion->length_modifier.ptr[0] != 'h';
    Str size = is_wide      ? STR("ll")
               : is_integer ? str_slice(conversion->length_modifier, 0, 1)
                            : STR("");
    if (is_integer && str_equal(conversion->length_modifier, STR("hh")))
        size = conversion->length_modifier;
    const char *safe_format = str_printf(out->arena, "%%%.*s*.*%.*s%c", STR_ARG(conversion->flags),
                                         STR_ARG(size), conversion->specifier)
                                  .ptr;
    int width = conversion->width;
    int precision = conversion->precision;
    if (value.type == 's')
        buf_printf(out, safe_format, width, precision,
                   arena_copy_c_string(out->arena, value.string));
    else if (value.type == 'f')
        buf_printf(out, safe_format, width, precision, value.real);
    else if (is_wide)
        buf_printf(out, safe_format, width, precision, (long long)value.integer);
    else
        buf_printf(out, safe_format, width, precision, (int)value.integer);
}
#pragma GCC diagnostic pop

const char *format_function_result(Buf *out, Str format, FormatArgument value)
{
    Str rest = copy_literal(out, format);
    Conversion conversion = parse_conversion(&rest);
    Str specifiers = value.type == 'd'   ? STR("diouxXc")
                     : value.type == 'f' ? STR("aAeEfFgG")
                                         : STR("s");
    if (!str_has_char(specifiers, conversion.specifier))
        return value.type == 'd'   ? "has no conversion for an integer, such as %d"
               : value.type == 'f' ? "has no conversion for a real number, such as %g"
                                   : "has no %s";
    if (conversion.width > LIMIT_VALUE_BYTES || conversion.precision > LIMIT_VALUE_BYTES)
        return "exceeds the limit of 16 MiB for a value";
    apply_conversion(out, &conversion, value);
    if (copy_literal(out, rest).ptr)
        return "has more than one conversion";
    out->len = strnlen(buf_get_c_string(out), value.type == 'd' ? NUMBER_BYTES : out->len);
    if (value.type == 'f' && !str_has_char(buf_get_str(out), '.'))
        buf_add(out, STR(".0"));
    return value.type == 'f' && out->len > NUMBER_BYTES
               ? "gives more than the 55 bytes that HTCondor has room for"
               : nullptr;
}
