/* Each sample's expected.txt is what its commands print, and the manual quotes those files. */
#include "support/harness.h"

static const struct Sample {
    const char *name;
} samples[] = {{"a-idle-job"}, {"b-two-cores"}, {"c-big-job"}, {"d-packing"}, {"e-vm-share"}};

static const char *read_expected_output(Fixture *fixture, const char *name)
{
    return read_project_file(fixture,
                             str_printf(fixture->arena, "samples/slots/%s/expected.txt", name).ptr);
}

static void test_sample_output_matches(void **state)
{
    Fixture *fixture = *state;
    const struct Sample *sample = fixture->row;
    const char *expected = read_expected_output(fixture, sample->name);
    Buf printed = {.arena = fixture->arena};
    for (Str rest = str_from_c(expected), line; str_next_token(&rest, "\n", &line);) {
        if (!str_has_prefix(line, STR("$ ")))
            continue;
        RunResult run = run_shell(fixture, str_printf(fixture->arena, "cd '%s/%s' && %.*s",
                                                      get_project_path(fixture, "samples/slots"),
                                                      sample->name, STR_ARG(str_skip(line, 2)))
                                               .ptr);
        assert_status(run, 0);
        assert_string_equal(run.err, "");
        buf_printf(&printed, "%s%.*s\n%s", printed.len ? "\n" : "", STR_ARG(line), run.out);
        for (Str out = str_from_c(run.out), shown; str_next_token(&out, "\n", &shown);)
            assert_in_range(shown.len, 1, 80);
    }
    assert_string_equal(buf_get_c_string(&printed), expected);
}

static void test_manual_quotes_the_samples(void **state)
{
    Fixture *fixture = *state;
    Buf all = {.arena = fixture->arena};
    for (size_t i = 0; i < COUNT(samples); i++)
        buf_printf(&all, "\n%s", read_expected_output(fixture, samples[i].name));
    Str rest = str_from_c(read_project_file(fixture, "docs/slots.md")), line;
    size_t quoted = 0;
    for (bool is_quote = false; str_next_token(&rest, "\n", &line);) {
        if (str_has_prefix(line, STR("```"))) {
            is_quote = str_equal(line, STR("```console"));
        } else if (is_quote && !str_equal(line, STR("..."))) {
            assert_contains(buf_get_c_string(&all),
                            str_printf(fixture->arena, "\n%.*s\n", STR_ARG(line)).ptr);
            quoted++;
        }
    }
    assert_true(quoted > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_manual_quotes_the_samples)};
    return RUN_ROWS(samples, test_sample_output_matches) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
