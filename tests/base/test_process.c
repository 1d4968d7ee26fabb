/* The limits on a child process, just below and just above. */
#include "base/limits.h"
#include "support/harness.h"

static const struct ChangeRow {
    const char *name, *script;
    Command limits;
    const char *expected;
} rows[] = {
    {"output at the limit",
     "head -c 67108864 /dev/zero",
     {.timeout_ms = 0},
     "exited with status 0"},
    {"output past the limit",
     "head -c 67108865 /dev/zero",
     {.timeout_ms = 0},
     "exceeded the output limit of 64 MiB"},
    {"errors past a lower limit",
     "head -c 1048577 /dev/zero >&2",
     {.output_limit = 1 << 20},
     "exceeded the output limit of 1 MiB"},
    {"memory below the limit",
     "dd if=/dev/null bs=250M",
     {.memory_limit = LIMIT_RUN_BYTES},
     "exited with status 0"},
    {"memory at the limit",
     "dd if=/dev/null bs=256M",
     {.memory_limit = LIMIT_RUN_BYTES},
     "exited with status 1"},
    {"no end", "sleep 100", {.timeout_ms = 100}, "exceeded the time limit of 0.1 s"},
    {"no end after closing its streams",
     "exec >&- 2>&-; sleep 100",
     {.timeout_ms = 100},
     "exceeded the time limit of 0.1 s"},
    {"a descendant that keeps a stream",
     "sleep 100 &",
     {.timeout_ms = 100},
     "exceeded the time limit of 0.1 s"},
    {"a signal", "kill -9 $$", {.timeout_ms = 0}, "was terminated by signal 9"},
};

static void test_termination_is_described(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    Str argv[] = {STR("sh"), STR("-c"), str_from_c(row->script)};
    Command command = row->limits;
    command.argv = (StrVec){argv, COUNT(argv), COUNT(argv)};
    ProcessResult result = process_run(fixture->arena, &command);
    assert_str(fixture, process_describe_termination(fixture->arena, &result), row->expected);
}

/* The child holds the FIFO open, so cat ends when it does. */
static void test_child_exits_with_parent(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "p.lua",
               "probe.run('sh', '-c', 'exec >fifo; kill -9 $PPID; exec sleep 1000')");
    assert_status(run_shell(fixture, "mkfifo fifo; macroc facts --probe p.lua & cat fifo"), 0);
}

static void test_a_command_include_has_the_memory_limit(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "limit.sh", "echo A = $(ulimit -d)\n");
    write_file(fixture, "c", "include command : sh limit.sh\n");
    assert_string_equal(MACROC(fixture, "get", "A", "-c", "c", "--allow-commands").out, "262144\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_child_exits_with_parent),
                                       TEST(test_a_command_include_has_the_memory_limit)};
    return RUN_ROWS(rows, test_termination_is_described) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
