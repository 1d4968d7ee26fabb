#include "base/passwd.h"

#include <pwd.h>
#include <stdio.h>

constexpr int LINE_BYTES = 16 << 10;

Str passwd_find_home(Arena *arena, Str text, Str user)
{
    if (!user.len || str_find(text, user) == STR_NONE)
        return (Str){};
    /* On a real file, fgetpwent_r makes a system call for each line. */
    FILE *file = fmemopen((void *)text.ptr, text.len, "r");
    if (!file)
        arena_raise_oom(arena);
    char line[LINE_BYTES];
    struct passwd entry, *found = nullptr;
    while (fgetpwent_r(file, &entry, line, sizeof line, &found) == 0 &&
           !str_equal(str_from_c(entry.pw_name), user))
        found = nullptr;
    fclose(file);
    return found ? arena_copy(arena, str_from_c(entry.pw_dir)) : (Str){};
}
