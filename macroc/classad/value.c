#include "classad/value.h"

#include <stdlib.h>

const char *classad_get_type_name(AdType type)
{
    static const char names[][16] = {"undefined", "error",  "boolean",       "integer",
                                     "real",      "string", "absolute time", "relative time",
                                     "list",      "record"};
    return names[type];
}

size_t read_real(Arena *arena, Str text, double *real)
{
    ArenaMark mark = arena_get_mark(arena);
    const char *start = arena_copy_c_string(arena, text);
    char *end;
    *real = strtod(start, &end);
    size_t length = (size_t)(end - start);
    arena_rewind(arena, mark);
    return length;
}

double get_size_factor(char letter)
{
    size_t power = str_find_char(STR("BKMGT"), uppercase_char(letter));
    return power == STR_NONE ? 0 : (double)(UINT64_C(1) << (10 * power));
}
