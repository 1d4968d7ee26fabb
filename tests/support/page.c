#include "support/page.h"

/* Consumes the lines up to and including `end`. */
static Str consume_block(Str *text, Str end)
{
    Str block = {text->ptr, 0};
    for (Str line; str_split_first(text, '\n', &line) && !str_equal(line, end);)
        block.len += line.len + 1;
    return block;
}

static Str strip_escapes(Arena *arena, Str text)
{
    Buf plain = {.arena = arena};
    for (size_t i = 0; i < text.len; i++) {
        buf_add_char(&plain, text.ptr[i]);
        i += str_has_prefix(str_skip(text, i), STR("\\e"));
    }
    return buf_get_str(&plain);
}

StrVec page_extract_examples(Fixture *fixture, const char *path)
{
    Arena *arena = fixture->arena;
    StrVec examples = {};
    Str text = str_from_c(read_project_file(fixture, path));
    for (Str line; str_split_first(&text, '\n', &line);) {
        if (str_has_prefix(line, STR("```")))
            VEC_PUSH(arena, &examples,
                     consume_block(&text, (Str){line.ptr, strspn(line.ptr, "`")}));
        else if (str_has_prefix(line, STR(".Bd -literal")))
            VEC_PUSH(arena, &examples, strip_escapes(arena, consume_block(&text, STR(".Ed"))));
        else if (str_has_prefix(line, STR(".Dl macroc ")))
            VEC_PUSH(arena, &examples, str_printf(arena, "%.*s\n", STR_ARG(str_skip(line, 4))));
    }
    return examples;
}
