/* slots_test.h - run `macroc slots` on a mock host, and check its output. */
#ifndef MACROC_TESTS_SLOTS_TEST_H
#define MACROC_TESTS_SLOTS_TEST_H

#include "support/cases.h"

static inline const Case *parse_json(Fixture *fixture, const char *text)
{
    char *line = arena_copy_c_string(fixture->arena, str_from_c(text));
    for (char *end = line; (end = strchr(end, '\n'));)
        *end = ' ';
    write_file(fixture, "answer.json", line);
    const Case *lines = cases_load_file(fixture->arena, get_scratch_path(fixture, "answer.json"));
    assert_int_equal(lines->count, 1);
    return lines->items;
}

/* Runs `macroc slots` for 4 CPUs and 8192 MiB, unless the shell arguments `options` override them.
 */
static inline RunResult run_slots(Fixture *fixture, const char *config, const char *options)
{
    write_file(fixture, "config", config);
    write_file(fixture, "host.yaml", "DETECTED_CPUS: 4\nDETECTED_MEMORY: 8192\n");
    return run_shell(
        fixture,
        str_printf(fixture->arena, "macroc slots config --facts host.yaml %s", options).ptr);
}

/* Returns `text` with each run of whitespace replaced by one space, to ignore line wrapping. */
static inline const char *collapse_whitespace(Fixture *fixture, const char *text)
{
    Buf out = {.arena = fixture->arena};
    for (Str rest = str_from_c(text), word; str_next_token(&rest, " \n", &word);)
        buf_printf(&out, "%.*s ", STR_ARG(word));
    return buf_get_c_string(&out);
}

/* Asserts that each of `parts` is in stdout or stderr, or with a `!` prefix in neither. */
static inline void assert_output_contains(Fixture *fixture, RunResult run, const char *const *parts,
                                          size_t count)
{
    const char *output =
        collapse_whitespace(fixture, str_printf(fixture->arena, "%s%s", run.out, run.err).ptr);
    for (size_t i = 0; i < count && parts[i]; i++) {
        if (parts[i][0] == '!')
            assert_not_contains(output, parts[i] + 1);
        else
            assert_contains(output, parts[i]);
    }
}

#endif
