#include "base/str_replace.h"

#include "base/buf.h"

Str replace_text(Arena *arena, Str text, Str old, Str replacement)
{
    Buf result = {.arena = arena};
    for (size_t offset; old.len && (offset = str_find(text, old)) != STR_NONE;) {
        buf_add(&result, str_slice(text, 0, offset));
        buf_add(&result, replacement);
        text = str_skip(text, offset + old.len);
    }
    buf_add(&result, text);
    return buf_finish(&result);
}
