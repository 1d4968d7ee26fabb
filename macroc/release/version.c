#include "release/version.h"

constexpr int MAX_DIGITS = 6;

bool version_parse(Str text, Version *version)
{
    int parts[3] = {};
    size_t count = 0;
    for (bool more = true; more; count++) {
        Str digits;
        more = str_split_first(&text, '.', &digits);
        if (count == COUNT(parts) || !digits.len || digits.len > MAX_DIGITS)
            return false;
        for (size_t i = 0; i < digits.len; i++) {
            if (!is_digit(digits.ptr[i]))
                return false;
            parts[count] = parts[count] * 10 + (digits.ptr[i] - '0');
        }
    }
    if (count < 2)
        return false;
    *version = (Version){parts[0], parts[1], parts[2]};
    return true;
}

static int compare_parts(int a, int b)
{
    return (a > b) - (a < b);
}

int version_compare(Version a, Version b)
{
    if (a.major != b.major)
        return compare_parts(a.major, b.major);
    return a.minor != b.minor ? compare_parts(a.minor, b.minor) : compare_parts(a.patch, b.patch);
}

void version_write(Buf *out, Version version)
{
    buf_add_int(out, version.major);
    buf_add_char(out, '.');
    buf_add_int(out, version.minor);
    buf_add_char(out, '.');
    buf_add_int(out, version.patch);
}
