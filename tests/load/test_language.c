/* The values recorded from condor_config_val. */
#include "load/language_case.h"

static void test_values_match_recording(void **state)
{
    Fixture *fixture = *state;
    const Case *row = fixture_get_case(fixture);
    write_case_files(fixture, row);
    RunResult run = get_case_knobs(fixture, row, "condor_config");
    const Case *error = case_get_member(row, "error");
    if (error) {
        assert_status(run, 1);
        assert_contains(run.err, ": error: ");
        if (case_get_text(error, "line"))
            assert_contains(run.err,
                            str_printf(fixture->arena, "%s:", case_get_text(error, "file")).ptr);
        assert_string_equal(run.out, "");
        return;
    }
    const YamlNode *output = parse_json_output(fixture, run);
    CASE_EACH(expected, case_get_member(row, "expect"))
    {
        const char *actual = get_output_value(fixture, output, expected->key);
        assert_string_equal(actual ? actual : "(null)", expected->text ? expected->text : "(null)");
    }
}

int main(void)
{
    return run_cases("tests/cases/language.jsonl", "name", test_values_match_recording) |
           run_cases("tests/cases/language-found.jsonl", "name", test_values_match_recording) |
           run_cases("tests/cases/language-by-release.jsonl", "name", test_values_match_recording);
}
