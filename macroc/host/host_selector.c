/* Matches by simulating the selector as a nondeterministic automaton over the offsets of the name,
 * so that no selector takes exponential time. */
#include "host/host_selector.h"

#include "host/address.h"
#include "host/host_pattern.h"

typedef struct {
    bool has_offset[MAX_HOST_NAME_LENGTH + 1];
} OffsetSet;

/* Returns the offsets of `name` that follow a match of `token` at one of the offsets `starts`.
 * `token` is one character, or a bracketed list of ranges. */
static OffsetSet match_token(Str name, Str token, const OffsetSet *starts)
{
    OffsetSet ends = {};
    char c = token.ptr[0];
    for (size_t start = 0; start <= name.len; start++) {
        if (c == '*')
            ends.has_offset[start] =
                starts->has_offset[start] || (start && ends.has_offset[start - 1]);
        else if (!starts->has_offset[start] || start == name.len)
            continue;
        else if (c != '[')
            ends.has_offset[start + 1] =
                c == '?' || lowercase_char(c) == lowercase_char(name.ptr[start]);
        else
            for (size_t end = start + 1; end == start + 1 || end <= str_skip_digits(name, start);
                 end++)
                ends.has_offset[end] |= host_pattern_has_member(str_slice(token, 1, token.len - 1),
                                                                str_slice(name, start, end));
    }
    return ends;
}

bool host_name_matches(Str name, Str selector)
{
    if (name.len > MAX_HOST_NAME_LENGTH)
        return false;
    size_t dot = str_has_char(selector, '.') ? STR_NONE : str_find_char(name, '.');
    OffsetSet offsets = {{true}};
    for (size_t last; selector.len; selector = str_skip(selector, last + 1)) {
        last = selector.ptr[0] == '[' ? str_find_char(selector, ']') : 0;
        if (last == STR_NONE || !memchr(offsets.has_offset, true, name.len + 1))
            return false;
        offsets = match_token(name, str_slice(selector, 0, last + 1), &offsets);
    }
    return offsets.has_offset[name.len] ||
           (dot != STR_NONE && offsets.has_offset[dot] && !is_ip_address(name));
}
