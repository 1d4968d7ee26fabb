#include "source/command_line.h"

#include "base/buf.h"

static bool split_quoted_arguments(Arena *arena, Str text, StrVec *argv)
{
    while ((text = str_trim_left(text)).len) {
        Buf argument = {.arena = arena};
        bool is_grouped = false;
        size_t i = 0;
        for (; i < text.len && (is_grouped || !is_space(text.ptr[i])); i++) {
            char c = text.ptr[i];
            bool is_doubled = i + 1 < text.len && text.ptr[i + 1] == c;
            if (c == '"' && !is_doubled)
                return false;
            if (c == '\'' && !(is_grouped && is_doubled)) {
                is_grouped = !is_grouped;
                continue;
            }
            buf_add_char(&argument, c);
            i += c == '"' || c == '\'';
        }
        if (is_grouped)
            return false;
        VEC_PUSH(arena, argv, buf_get_str(&argument));
        text = str_skip(text, i);
    }
    return true;
}

bool command_line_split(Arena *arena, Str line, StrVec *argv)
{
    line = str_trim(line);
    if (str_has_prefix(line, STR("\"")))
        return line.len > 1 && str_has_suffix(line, STR("\"")) &&
               split_quoted_arguments(arena, str_slice(line, 1, line.len - 1), argv);
    for (Str argument; str_next_token(&line, " \t\r\n", &argument);)
        VEC_PUSH(arena, argv, argument);
    return true;
}
