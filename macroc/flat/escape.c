#include "flat/escape.h"

#include "syntax/rewriter.h"

#define EMPTY_REFERENCE STR("$()")

/* Appends `line` to `out`. Returns true if it needed an escape. */
static bool add_escaped_line(Buf *out, Str line, bool is_in_block)
{
    bool escapes_start = line.len ? is_space(line.ptr[0]) ||
                                        (is_in_block && (line.ptr[0] == '#' || line.ptr[0] == '@'))
                                  : is_in_block;
    bool escapes_end =
        line.len && (is_space(line.ptr[line.len - 1]) || line.ptr[line.len - 1] == '\\');
    if (escapes_start)
        buf_add(out, EMPTY_REFERENCE);
    buf_add(out, line);
    if (escapes_end)
        buf_add(out, EMPTY_REFERENCE);
    return escapes_start || escapes_end;
}

static Str remove_escapes(Arena *arena, Str text)
{
    int64_t remaining_budget = INT64_MAX;
    Rewriter rewriter = rewriter_create(arena, text, reference_parse, &remaining_budget);
    for (Reference reference; rewriter_find_reference(&rewriter, &reference);) {
        if (str_equal(reference.text, EMPTY_REFERENCE))
            rewriter_replace_reference(&rewriter, &reference, STR(""));
        else
            rewriter_copy_bytes(&rewriter, reference.text.len);
    }
    return buf_get_str(&rewriter.out);
}

/* Returns true if the escapes in `escaped` change no reference of `text`. */
static bool is_equivalent_escape(Arena *arena, Str escaped, Str text)
{
    return !str_has_char(text, '$') ||
           str_equal(remove_escapes(arena, escaped), remove_escapes(arena, text));
}

/* With a space after them, these words would start a conditional. */
static bool is_keyword(Str name)
{
    return name.len <= strlen("endif") &&
           (str_equal_nocase(name, STR("if")) || str_equal_nocase(name, STR("elif")) ||
            str_equal_nocase(name, STR("else")) || str_equal_nocase(name, STR("endif")));
}

bool escape_write_assignment(Buf *out, Str name, Str text)
{
    bool is_block = str_has_char(text, '\n');
    buf_reserve(out, name.len + text.len + 32);
    buf_add(out, name);
    if (is_keyword(name))
        buf_add_char(out, '=');
    else
        buf_add(out, is_block ? STR(" @=end\n") : text.len ? STR(" = ") : STR(" ="));
    size_t start = out->len;
    bool is_escaped = false;
    Str line;
    for (Str rest = line = text; is_block && str_split_first(&rest, '\n', &line);) {
        is_escaped |= add_escaped_line(out, line, is_block);
        buf_add_char(out, '\n');
    }
    is_escaped |= add_escaped_line(out, line, is_block);
    size_t end = out->len;
    buf_add(out, is_block ? STR("\n@end\n") : STR("\n"));
    if (is_block && is_keyword(name))
        return false;
    return !is_escaped ||
           is_equivalent_escape(out->arena, str_slice(buf_get_str(out), start, end), text);
}

bool escape_write_append(Buf *out, Str name, Str operator, Str text)
{
    buf_printf(out, "%.*s %.*s%s", STR_ARG(name), STR_ARG(operator), text.len ? " " : "");
    size_t start = out->len;
    bool is_exact = !add_escaped_line(out, text, false) ||
                    is_equivalent_escape(out->arena, str_skip(buf_get_str(out), start), text);
    buf_add_char(out, '\n');
    return is_exact && !is_keyword(name);
}
