/* Streams and signals in the states that callers other than a shell leave them in. */
#include "support/script.h"

#include <signal.h>

#define GET "macroc get A -c c --any-host --allow-commands"

static const ScriptCase rows[] = {
    {"SIGCHLD is ignored", "echo 'include command : false' >c; env --ignore-signal=CHLD " GET, 1,
     "", "exited with status 1"},
    {"standard input is closed", "echo 'include command : cat' >c; echo A=1 >>c; " GET " <&-", 0,
     "1\n", ""},
    {"standard input does not block",
     "(sleep 0.3; echo A=1) | (dd iflag=nonblock count=0 status=none; macroc get A -c - "
     "--any-host)",
     0, "1\n", ""},
    {"standard output does not block",
     "printf 'A=%0200000d\\n' 0 | tr 0 x >c; (dd oflag=nonblock count=0 status=none; " GET
     ") | (sleep 0.3; wc -c)",
     0, "200001\n", ""},
};

static void test_inherited_state_is_handled(void **state)
{
    check_script(*state);
}

static void test_lost_exit_status_is_failure(void **state)
{
    Fixture *fixture = *state;
    Command command = {};
    VEC_PUSH(fixture->arena, &command.argv, STR("false"));
    signal(SIGCHLD, SIG_IGN);
    ProcessResult result = process_run(fixture->arena, &command);
    signal(SIGCHLD, SIG_DFL);
    assert_false(process_has_succeeded(&result));
    assert_contains(process_describe_termination(fixture->arena, &result).ptr, "SIGCHLD");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_lost_exit_status_is_failure)};
    return RUN_ROWS(rows, test_inherited_state_is_handled) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
