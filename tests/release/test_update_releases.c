#include "support/harness.h"

static void test_update_releases(void **state)
{
    Fixture *fixture = *state;
    Str script =
        str_printf(fixture->arena,
                   "python=python3; if python3.12 -c '' 2>/dev/null; then python=python3.12; fi\n"
                   "PYTHONDONTWRITEBYTECODE=1 $python '%s'",
                   get_project_path(fixture, "tests/release/update_releases_test.py"));
    RunResult run = run_shell(fixture, script.ptr);
    assert_status(run, 0);
    assert_contains(run.err, "\nOK\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_update_releases)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
