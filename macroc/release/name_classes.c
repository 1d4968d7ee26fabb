#include "release/name_classes.h"

Str name_class_get_members(NameClass name_class)
{
    NameClassRow row = name_class_rows[name_class];
    return (Str){name_class_pool + row.offset, row.length};
}

static bool is_member_match(Str name, Str member)
{
    if (member.ptr[0] == '*')
        return str_has_suffix_nocase(name, str_skip(member, 1));
    if (member.ptr[member.len - 1] == '*')
        return str_has_prefix_nocase(name, str_slice(member, 0, member.len - 1));
    return str_equal_nocase(name, member);
}

bool name_is_in_class(Str name, NameClass name_class)
{
    for (Str rest = name_class_get_members(name_class), member; rest.len;) {
        str_split_first(&rest, ' ', &member);
        if (is_member_match(name, member))
            return true;
    }
    return false;
}
