#include "diff/number_range.h"

#include "base/buf.h"

/* Consumes `rest` through its next number. The dots of an address or a version are not decimal
 * points. */
static RangePart parse_range_part(Str *rest)
{
    size_t start = 0;
    while (start < rest->len && !is_digit(rest->ptr[start]))
        start++;
    size_t end = str_skip_digits(*rest, start);
    bool follows_dot = start && rest->ptr[start - 1] == '.';
    if (!follows_dot && end < rest->len && rest->ptr[end] == '.') {
        size_t fraction = str_skip_digits(*rest, end + 1);
        bool has_more_dots = fraction < rest->len && rest->ptr[fraction] == '.';
        end = fraction > end + 1 && !has_more_dots ? fraction : end;
    }
    RangePart part = {str_slice(*rest, 0, start), str_slice(*rest, start, end),
                      str_slice(*rest, start, end)};
    *rest = str_skip(*rest, end);
    return part;
}

static int compare_numbers(Str a, Str b)
{
    size_t a_whole = str_skip_digits(a, 0), b_whole = str_skip_digits(b, 0);
    return a_whole != b_whole ? (a_whole > b_whole) - (a_whole < b_whole) : str_compare(a, b);
}

NumberRange number_range_create(Arena *arena, Str text)
{
    NumberRange range = {};
    do
        VEC_PUSH(arena, &range.parts, parse_range_part(&text));
    while (VEC_LAST(&range.parts).min.len);
    return range;
}

bool number_range_widen(NumberRange *range, Str text)
{
    VEC_EACH (part, &range->parts) {
        RangePart next = parse_range_part(&text);
        if (!str_equal(next.prefix, part->prefix) || !next.min.len != !part->min.len)
            return false;
        if (compare_numbers(next.min, part->min) < 0)
            part->min = next.min;
        if (compare_numbers(next.max, part->max) > 0)
            part->max = next.max;
    }
    return true;
}

Str number_range_format(Arena *arena, const NumberRange *range)
{
    Buf text = {.arena = arena};
    VEC_EACH (part, &range->parts) {
        buf_add(&text, part->prefix);
        if (str_equal(part->min, part->max))
            buf_add(&text, part->min);
        else
            buf_printf(&text, "[%.*s..%.*s]", STR_ARG(part->min), STR_ARG(part->max));
    }
    return buf_finish(&text);
}
