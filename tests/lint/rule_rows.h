/* rule_rows.h - one test for the tables of test_rules_*.c. */
#ifndef MACROC_TESTS_LINT_RULE_ROWS_H
#define MACROC_TESTS_LINT_RULE_ROWS_H

#include "lint/rule.h"
#include "support/harness.h"

typedef struct {
    const char *name;
    const char *files; /* as example_parse_next_file() reads them */
    /* Every finding in order, as "LINE:E:rule" with E, W or N, and spaces between. Those of
     * unused-macro and rank-ignored count only where the row has one. */
    const char *expected;
    const char *options;
    const char *expected_output; /* part of the output */
    const char *fixed;           /* condor_config after --fix */
} RuleRow;

#define SMALL_HOST "--fact DETECTED_CPUS=8 --fact DETECTED_MEMORY=16000"

static inline const char *summarize_findings(Fixture *fixture, const RuleRow *row, Str output)
{
    Buf actual = {.arena = fixture->arena};
    for (Str line, file, number, column; output.len;) {
        str_split_first(&output, '\n', &line);
        Str rule = str_slice(line, str_find_last_char(line, '[') + 1, line.len - 1);
        if (!str_has_suffix(line, STR("]")) || is_space(line.ptr[0]) ||
            !str_split_first(&line, ':', &file) || !str_split_first(&line, ':', &number) ||
            !str_split_first(&line, ':', &column) || !is_digit(column.ptr[0]))
            continue;
        bool is_incidental =
            str_equal(rule, STR("unused-macro")) || str_equal(rule, STR("rank-ignored"));
        if (!is_incidental || str_find(str_from_c(row->expected), rule) != STR_NONE)
            buf_printf(&actual, "%s%.*s:%c:%.*s", actual.len ? " " : "", STR_ARG(number),
                       uppercase_char(line.ptr[1]), STR_ARG(rule));
    }
    return buf_get_c_string(&actual);
}

static inline RunResult lint_row(Fixture *fixture, const RuleRow *row, const char *extra_options)
{
    return run_shell(fixture, str_printf(fixture->arena, "macroc lint condor_config %s %s",
                                         row->options ? row->options : "", extra_options)
                                  .ptr);
}

static inline void test_findings_match_row(void **state)
{
    Fixture *fixture = *state;
    const RuleRow *row = fixture->row;
    Str files = str_from_c(row->files);
    for (ExampleFile file; example_parse_next_file(&files, &file);)
        write_bytes(fixture, arena_copy_c_string(fixture->arena, file.name), file.text);
    RunResult run = lint_row(fixture, row, "");
    assert_string_equal(summarize_findings(fixture, row, str_from_c(run.out)), row->expected);
    assert_status(run, strstr(row->expected, ":E:") ? 1 : 0);
    if (row->expected_output)
        assert_contains(run.out, row->expected_output);
    for (int pass = 0; row->fixed && pass < 2; pass++) {
        lint_row(fixture, row, "--fix");
        assert_string_equal(read_file(fixture, "condor_config"), row->fixed);
    }
}

#endif
