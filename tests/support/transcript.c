#include "support/transcript.h"

#include "support/page.h"

static Str read_transcript(Fixture *fixture, const char *path)
{
    if (str_has_suffix(str_from_c(path), STR(".txt")))
        return str_from_c(read_project_file(fixture, path));
    Buf all = {.arena = fixture->arena};
    StrVec examples = page_extract_examples(fixture, path);
    VEC_EACH (example, &examples)
        if (is_transcript(*example))
            buf_add(&all, *example);
    return buf_get_str(&all);
}

static Str consume_command(Arena *arena, Str *rest)
{
    Buf command = {.arena = arena};
    for (Str line = {};
         !command.len || str_has_prefix(*rest, STR(">")) || str_has_suffix(line, STR("\\"));) {
        str_split_first(rest, '\n', &line);
        buf_printf(&command, "%.*s\n", STR_ARG(str_skip(line, 2)));
    }
    return buf_get_str(&command);
}

static Str consume_output(Str *rest)
{
    Str start = *rest;
    for (Str line; rest->len && !str_has_prefix(*rest, STR("$ "));)
        str_split_first(rest, '\n', &line);
    return str_slice(start, 0, start.len - rest->len);
}

void check_transcript(Fixture *fixture, const char *path, const char *directory)
{
    Arena *arena = fixture->arena;
    Str rest = read_transcript(fixture, path);
    copy_project_directory(fixture, directory);
    assert_true(is_transcript(rest));
    Buf preamble = {.arena = arena};
    buf_add_c(&preamble, "exec 2>&1; umask 022\n");
    while (rest.len) {
        Str command = consume_command(arena, &rest);
        Str expected = consume_output(&rest);
        RunResult run = run_shell(
            fixture,
            str_printf(arena, "%s%.*s", buf_get_c_string(&preamble), STR_ARG(command)).ptr);
        Str actual =
            run.status ? str_printf(arena, "%s[%d]\n", run.out, run.status) : str_from_c(run.out);
        if (!str_equal(actual, expected)) {
            print_error("$ %.*s", STR_ARG(command));
            assert_str(fixture, actual, arena_copy_c_string(arena, expected));
        }
        if (str_has_prefix(command, STR("cd ")) && !str_has_char(command, ';') &&
            !str_has_char(command, '&'))
            buf_add(&preamble, command);
    }
}
