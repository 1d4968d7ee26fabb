#include "support/harness.h"

static void use_mock_release(Fixture *fixture)
{
    VEC_PUSH(fixture->arena, &fixture->environment,
             str_printf(fixture->arena, "CONDOR_CONFIG_VAL=%s",
                        get_project_path(fixture, "tests/release/fixtures/condor_config_val")));
}

static void test_releases_are_listed(void **state)
{
    RunResult run = MACROC(*state, "release", "list");
    assert_status(run, 0);
    assert_contains(run.out, "\n25.7:   25.7.2\n");
    assert_contains(run.out, "\n24.5:   24.5.2 24.5.1\n");
    assert_contains(run.out, "\n10.1:   10.1.0\n");
    for (Str rest = str_from_c(run.out), line; str_next_token(&rest, "\n", &line);)
        assert_true(line.len <= 80);
}

static void test_usage_errors_are_reported(void **state)
{
    assert_status(MACROC(*state, "release"), 2);
    assert_status(MACROC(*state, "release", "export"), 2);
    assert_status(MACROC(*state, "release", "list", "import"), 2);
    assert_status(MACROC(*state, "release", "list", "-o", "out"), 2);
}

static void test_imported_release_is_usable(void **state)
{
    Fixture *fixture = *state;
    use_mock_release(fixture);
    RunResult run = MACROC(fixture, "release", "import", "-o", "new");
    assert_status(run, 0);
    assert_contains(run.err, "new: changed");
    assert_contains(MACROC(fixture, "release", "import", "-o", "new").err, "new: unchanged");
    assert_string_equal(MACROC(fixture, "release", "import").out, read_file(fixture, "new"));

    write_file(fixture, "conf", "if version == 31.4.1\nuse ROLE : Keeper\nendif\n");
    run = MACROC(fixture, "get", "--release", "new", "-c", "conf", "--subsystem", "MASTER", "B",
                 "WICKS", "CHART");
    assert_status(run, 0);
    assert_string_equal(run.out, "2\n9\npolar\n");
    assert_contains(read_file(fixture, "new"), "default SONG = $(VERSE)\n");
    assert_contains(read_file(fixture, "new"), "default VERSE \"one\\n  two\"\n");
    run = run_shell(fixture, "cat new | macroc get --release /dev/stdin -c conf CHART");
    assert_string_equal(run.out, "polar\n");
}

static void test_import_preserves_other_files(void **state)
{
    Fixture *fixture = *state;
    use_mock_release(fixture);
    write_file(fixture, "notes", "mine\n");
    RunResult run = MACROC(fixture, "release", "import", "-o", "notes");
    assert_status(run, 2);
    assert_contains(run.err, "--force");
    assert_string_equal(read_file(fixture, "notes"), "mine\n");
    assert_status(MACROC(fixture, "release", "import", "-o", "notes", "--force"), 0);
    assert_contains(read_file(fixture, "notes"), "version 31.4.1");
    assert_status(MACROC(fixture, "release", "import", "-o", "no/such/directory"), 2);
}

static void test_failed_import_writes_nothing(void **state)
{
    Fixture *fixture = *state;
    VEC_PUSH(fixture->arena, &fixture->environment, STR("CONDOR_CONFIG_VAL=./absent"));
    RunResult run = MACROC(fixture, "release", "import", "-o", "new");
    assert_status(run, 2);
    assert_contains(run.err, "CONDOR_CONFIG_VAL");
    assert_null(read_file(fixture, "new"));
}

static void test_release_file_error_has_location(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "conf", "A = 1\n");
    write_file(fixture, "bad", "macroc-release 1\nversion 30.0\ndefault A\nend\n");
    RunResult run = MACROC(fixture, "get", "--release", "bad", "-c", "conf", "A");
    assert_int_not_equal(run.status, 0);
    assert_contains(run.err, "bad:3:10: error: ");
    assert_string_equal(run.out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_releases_are_listed),          TEST(test_usage_errors_are_reported),
        TEST(test_imported_release_is_usable),   TEST(test_import_preserves_other_files),
        TEST(test_failed_import_writes_nothing), TEST(test_release_file_error_has_location),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
