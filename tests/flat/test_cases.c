/* Recorded cases, compiled: the flat file has the lines that it should, and reads back the same. */
#include "load/language_case.h"
#include "release/catalog.h"

static const char *const subsystems[] = {"TOOL", "MASTER", "STARTD", "SCHEDD"};

static RunResult compile_case(Fixture *fixture, const char *dialect)
{
    RunResult run = MACROC(fixture, "compile", "--no-lint", "--env", "--allow-commands",
                           "--release", "25.7.2", dialect, "condor_config");
    write_file(fixture, "flat", run.out);
    return run;
}

static void test_flat_lines_match(void **state)
{
    Fixture *fixture = *state;
    const Case *row = fixture_get_case(fixture);
    write_case_files(fixture, row);
    RunResult run = compile_case(fixture, "--env");
    assert_status(run, 0);
    CASE_EACH(line, case_get_member(row, "lines"))
    assert_contains(run.out, str_printf(fixture->arena, "\n%s\n", line->text).ptr);
    /* Compiling the flat file changes no value. */
    for (size_t i = 0; i < COUNT(subsystems); i++) {
        const char *names =
            "^(?!LOCAL_CONFIG|AUTO_USE|UPDATE_OFFSET|PERIODIC_CHECKPOINT|.*\\.)[A-Z]";
        RunResult before = MACROC(fixture, "get", "-c", "flat", "--subsystem", subsystems[i],
                                  "--match", names, "--fact=FULL_HOSTNAME=n.example.org");
        assert_status(MACROC(fixture, "compile", "--no-lint", "flat", "-o", "again"), 0);
        RunResult after = MACROC(fixture, "get", "-c", "again", "--subsystem", subsystems[i],
                                 "--match", names, "--fact=FULL_HOSTNAME=n.example.org");
        assert_status(before, 0);
        assert_string_equal(before.out, after.out);
    }
}

static void test_flat_file_round_trips(void **state)
{
    Fixture *fixture = *state;
    const Case *row = fixture_get_case(fixture);
    write_case_files(fixture, row);
    RunResult run = compile_case(fixture, "--native");
    const char *name = case_get_text(row, "name");
    /* HTCondor fails on a bad knob only if a daemon asks for it; compile does not wait for that. */
    if (case_get_member(row, "error") || strstr(name, "is-lazy") || strstr(name, "cycle-unused")) {
        assert_status(run, 1);
        assert_string_equal(run.out, "");
        return;
    }
    assert_status(run, 0);
    const YamlNode *output = parse_json_output(fixture, get_case_knobs(fixture, row, "flat"));
    CASE_EACH(expected, case_get_member(row, "expect"))
    {
        const char *actual = get_output_value(fixture, output, expected->key);
        Str expected_text = str_from_c(expected->text);
        bool is_known_knob = catalog_find_knob(str_from_c(expected->key),
                                               str_hash_nocase(str_from_c(expected->key)));
        /* Lists and numbers lose the space at their edges, and HTCondor respells true and false. */
        if (is_known_knob ? !str_equal_nocase(str_trim(str_from_c(actual)), str_trim(expected_text))
                          : !str_equal(str_from_c(actual), expected_text))
            fail_msg("%s is `%s`, not `%s`, in\n%s", expected->key, actual, expected->text,
                     run.out);
    }
}

int main(void)
{
    return run_cases("tests/cases/flatten.jsonl", "name", test_flat_lines_match) |
           run_cases("tests/cases/language.jsonl", "name", test_flat_file_round_trips) |
           run_cases("tests/cases/language-found.jsonl", "name", test_flat_file_round_trips);
}
