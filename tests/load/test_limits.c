/* Input that hangs or crashes HTCondor gives the correct value or a located error, in little
 * memory; and each limit is tested just below and just above. */
#include "base/limits.h"
#include "support/harness.h"

/* `head`, then `repeated` that many times, then `tail`. In `repeated`, % is the count so far and
 * ^ one more; in `tail`, % is the total. */
typedef struct {
    const char *name, *head, *repeated;
    size_t count;
    const char *tail;
    size_t length;     /* of the value of A */
    const char *error; /* the expected error, if any */
} Row;

#define VALUE "16 MiB for a value"
#define ALL_VALUES "1 GiB for all values"
#define DEPTH "10,000 references deep"

static const Row rows[] = {
    {"a doubling chain", "A0 = x\n", "A^ = $(A%)$(A%)\n", 60, "A = $(A%)\n", 0, VALUE},
    {"of empty text", "A0 =\n", "A^ = $(A%)$(A%)\n", 500, "A = x$(A%)\n", 1, nullptr},
    {"inside a name", "A0 =\n", "A^ = $(A%)$(A%)\n", 500, "A = $(X$(A%))\n", 0, ALL_VALUES},
    {"of dollars", "A0 = $\n", "A^ = $(A%)$(A%)\n", 60, "A = $(A%)\n", 0, VALUE},
    {"self-doubling", "A = x\n", "A = $(A)$(A)\n", 60, "", 0, VALUE},
    {"self-doubling of empty text", "A =\n", "A = $(A)$(A)\n", 1000, "A = x$(A)\n", 1, nullptr},
    {"self-doubling through a call", "A =\n", "A = $Fn(A)$Fn(A)\n", 100, "", 0, ALL_VALUES},
    {"appends", "A = x\n", "A = $(A) y\n", 100000, "", 200001, nullptr},
    {"prepends", "A = x\n", "A = y $(A)\n", 100000, "", 200001, nullptr},
    {"appends with a default", "", "A = $(A:x)y\n", 100000, "", 100001, nullptr},
    {"appends under conditions", "A = x\n", "if defined A\nA = $(A)y\nendif\n", 100000, "", 100001,
     nullptr},
    {"appends beside a prefixed knob", "", "A = $(A)x\nTOOL.A = $(A)y\n", 100000, "", 100001,
     nullptr},
    {"references in one line", "B = 1\nA = ", "$(B)", 250000, "\n", 250000, nullptr},
    {"to as many names", "A = x", "$(B%)", 250000, "\n", 1, nullptr},
    {"a long sum", "N = 0", "+1", 50000, "\nA = $INT(N)\n", 5, nullptr},
    {"nested parentheses", "A = $INT(N)\nN = ", "(", 200000, "1\n", 0, "nested parentheses"},
    {"calls that never close", "A = ", "$INT(", 250000, "\n", 1250000, nullptr},
    {"defaults that never close", "A = ", "$(U:(", 250000, ")\n", 0, ALL_VALUES},
    {"a long continuation", "A = ", "x\\\n", 1000000, "\n", 1000000, nullptr},
    {"a long cycle", "A = $(A0)\n", "A% = $(A^)\n", 5000, "A% = $(A0)\n", 0,
     "(4989 more) -> A0 [cycle]"},
    {"an include loop", "A = 1\n", "include : c\n", 10, "", 0, "does one include itself?"},
    {"a regular expression that backtracks", "A = $INT(R)\nR = regexp(\"(a+)+$\", \"", "a", 50,
     "b\")\n", 0, "[limit]"},
    {"a function that multiplies", "A = $STRING(S%)\nS0 = \"xxxxxxxx\"\n",
     "S^ = replaceAll(\"x\", $(S%), \"xxxxxxxx\")\n", 12, "A = $STRING(S%)\n", 0, "[limit]"},
    {"a file that is not a configuration", "", "oops\n", 1000000, "", 0, "limit of 100,000 errors"},
    {"many local names", "A = 1\nB = $(A)\n", "p%.A = %\n", 20000, "", 1, nullptr},
    {"daemons with a local name each", "A = 1\nSPOOL = $(TILDE)\n", "p%.SPOOL = $(SPOOL)/%\n", 5000,
     "", 1, nullptr},
    {"a long sum, often", "N = 0\nM = $(N)$(N)$(N)$(N)\n", "N = $(N)+1+1+1+1\nA = $(A)$INT(M)\n",
     5000, "", 0, ALL_VALUES},
    {"blocks in a false branch", "A = 1\nif false\n", "B @=e\nif x\nendif\n@e\n", 50000, "endif\n",
     1, nullptr},

    {"a value just below the limit", "A = ", "xxxxxxxxxxxxxxxx", LIMIT_VALUE_BYTES / 16, "\n",
     LIMIT_VALUE_BYTES, nullptr},
    {"and just above", "A = x", "xxxxxxxxxxxxxxxx", LIMIT_VALUE_BYTES / 16, "\n", 0, VALUE},
    {"statements just below the limit", "", "A=1\n", LIMIT_STATEMENTS, "", 1, nullptr},
    {"and just above", "A=1\n", "A=1\n", LIMIT_STATEMENTS, "", 0,
     "c:2000001:1: error: this source exceeds the limit of 2,000,000 statements"},
    {"a source just below the limit", "A = 1234567890\n\n", "# a comment....\n",
     LIMIT_SOURCE_BYTES / 16 - 1, "", 10, nullptr},
};

static const Row depths[] = {
    {"references just below the limit", "A = $(A0)\n", "A% = $(A^)\n", LIMIT_DEPTH - 1, "A% = x\n",
     1, nullptr},
    {"and just above", "A = $(A0)\n", "A% = $(A^)\n", LIMIT_DEPTH, "A% = x\n", 0, DEPTH},
    {"defined the other way round", "A0 = x\n", "A^ = $(A%)\n", LIMIT_DEPTH, "A = $(A%)\n", 0,
     DEPTH},
    {"calls just below the limit", "A = $(A0)\n", "A% = $INT(A^)\n", LIMIT_DEPTH - 1, "A% = 7\n", 1,
     nullptr},
    {"and far above", "A = $(A0)\n", "A% = $INT(A^)\n", 100000, "A% = 7\n", 0, DEPTH},
    {"calls on itself", "A = a\n", "A = $Fn(A)\n", 100000, "", 0, DEPTH},
};

static void add_pattern(Buf *text, const char *pattern, size_t number)
{
    for (; *pattern; pattern++) {
        if (*pattern == '%' || *pattern == '^')
            buf_add_int(text, (int64_t)number + (*pattern == '^'));
        else
            buf_add_char(text, *pattern);
    }
}

static void write_config(Fixture *fixture, const Row *row)
{
    Buf text = {.arena = fixture->arena};
    add_pattern(&text, row->head, 0);
    for (size_t i = 0; i < row->count; i++)
        add_pattern(&text, row->repeated, i);
    add_pattern(&text, row->tail, row->count);
    write_bytes(fixture, "c", buf_get_str(&text));
}

static RunResult run_with_memory_limit(Fixture *fixture, const char *command)
{
    return run_shell(fixture,
                     str_printf(fixture->arena, "%s %s", CAP_MEMORY(2097152), command).ptr);
}

static void test_limit_is_enforced(void **state)
{
    Fixture *fixture = *state;
    const Row *row = fixture->row;
    write_config(fixture, row);
    /* From 25.13.2, HTCondor's own limit on operator depth would end the long sums early. */
    write_file(fixture, "macroc.yaml", "release: 25.12.2\n");
    RunResult get = run_with_memory_limit(fixture, "macroc get -c c A");
    RunResult compile = run_with_memory_limit(fixture, "macroc compile c --no-lint -o flat");
    assert_status(get, row->error != nullptr);
    assert_status(compile, row->error != nullptr);
    assert_in_range(run_with_memory_limit(fixture, "macroc lint c >/dev/null").status,
                    row->error != nullptr, 1);
    if (row->error) {
        assert_contains(get.err, row->error);
        assert_true(str_has_prefix(str_from_c(get.err), STR("c:")));
        assert_true(str_has_prefix(str_from_c(compile.err), STR("c:")));
        return;
    }
    assert_int_equal(strlen(get.out), row->length + 1);
    assert_true(strcmp(run_with_memory_limit(fixture, "macroc get -c flat A").out, get.out) == 0);
}

static void test_oversized_source_is_rejected(void **state)
{
    RunResult run =
        run_shell(*state, "truncate -s 67108865 big; echo 'include : big' >c; macroc compile "
                          "c; echo $?; macroc compile - <big");
    assert_string_equal(run.out, "1\n");
    assert_contains(run.err, "c:1:11: error: cannot read `big`: it exceeds the limit of 64 MiB");
    assert_status(run, 2);
}

static void test_total_value_size_is_limited(void **state)
{
    Fixture *fixture = *state;
    Buf text = {.arena = fixture->arena};
    buf_add_c(&text, "B = ");
    buf_add_repeated(&text, 'x', 8 << 20);
    for (int i = 0; i < 130; i++)
        buf_printf(&text, "\nA%d = $(B)\nS%d = $SUBSTR(A%d,-1)", i, i, i);
    write_file(fixture, "c", buf_get_c_string(&text));
    RunResult below = run_with_memory_limit(
        fixture, "macroc get -c c --match '^S(1?[01]?[0-9]|[0-9][0-9]|12[0-6])$' | wc -l");
    assert_string_equal(below.out, "127\n");
    RunResult above = run_with_memory_limit(fixture, "macroc get -c c --match '^S[0-9]+$'");
    assert_status(above, 1);
    assert_contains(above.err, ALL_VALUES);
}

static void test_name_pattern_matching_is_bounded(void **state)
{
    static const char *const lines[] = {
        "A% = 1\nSETTABLE_ATTRS_CONFIG = $(SETTABLE_ATTRS_CONFIG) X%_*\n",
        "A% = 1\nJOB_TRANSFORM_T% = SET X $(N%_$(MY.Y))\n"};
    for (size_t i = 0; i < COUNT(lines); i++) {
        write_config(*state, &(Row){"", "", lines[i], 1000, "", 0, nullptr});
        assert_status(run_with_memory_limit(*state, "macroc compile c --no-lint -o flat"), 0);
        write_config(*state, &(Row){"", "", lines[i], 50000, "", 0, nullptr});
        assert_contains(run_with_memory_limit(*state, "macroc compile c --no-lint").err,
                        ALL_VALUES);
    }
}

static void test_typed_evaluation_is_bounded(void **state)
{
    static const char *const lines[] = {"N = $(N)+1+1+1+1\nSLOT_TYPE_^_PREEMPT = $(N)\n",
                                        "N = $(N)+1+1+1+1\nSLOT_TYPE_^ = cpus=$(N)\n"};
    for (size_t i = 0; i < COUNT(lines); i++) {
        write_config(*state, &(Row){"", "N = 0\n", lines[i], 5000, "", 0, nullptr});
        assert_contains(run_with_memory_limit(*state, "macroc compile c").err, ALL_VALUES);
    }
    write_config(*state, &(Row){"", "N = 0\n", lines[0], 5000, "", 0, nullptr});
    assert_contains(run_with_memory_limit(*state, "macroc lint c").out, ALL_VALUES);
}

static void test_case_variants_are_bounded(void **state)
{
    Fixture *fixture = *state;
    enum { LETTERS = 18 };
    Buf text = {.arena = fixture->arena};
    buf_add_c(&text, "A = $EVAL(B)\nB = stringListsIntersect(\"x\", \"");
    for (unsigned word = 0; word < 1U << LETTERS; word++) {
        for (unsigned letter = 0; letter < LETTERS; letter++)
            buf_add_char(&text, word >> letter & 1 ? 'a' : 'A');
        buf_add_char(&text, ',');
    }
    buf_add_c(&text, "\")\n");
    write_bytes(fixture, "c", buf_get_str(&text));
    assert_string_equal(run_with_memory_limit(fixture, "macroc get -c c A").out, "false\n");
}

static void test_finding_count_is_limited(void **state)
{
    write_config(*state, &(Row){"", "", "K% = 1\n", LIMIT_FINDINGS, "", 0, nullptr});
    RunResult run = run_with_memory_limit(*state, "macroc lint c | grep -c '\\[limit]'");
    assert_string_equal(run.out, "0\n");
    write_config(*state, &(Row){"", "", "K% = 1\n", LIMIT_FINDINGS + 9, "", 0, nullptr});
    run = run_with_memory_limit(*state, "macroc lint c | grep '\\[limit]'");
    assert_string_equal(run.out, "c:200001:1: note: this exceeds the limit of 200,000 notes, so no "
                                 "more are reported [limit]\n");
    assert_contains(run.err, "200001 notes");
    write_config(*state,
                 &(Row){"", "", "# macroc: ignore x\n", LIMIT_FINDINGS + 1, "", 0, nullptr});
    run = run_with_memory_limit(*state, "macroc lint c | grep '\\[limit]'");
    assert_contains(run.out, "c:200001:18: warning: this exceeds the limit of 200,000 warnings");
}

static void test_bad_encodings_and_devices_are_rejected(void **state)
{
    Fixture *fixture = *state;
    write_bytes(fixture, "utf16",
                STR("\xff\xfe"
                    "A\0=\0"
                    "1\0\n\0"));
    write_bytes(fixture, "bare16",
                STR("\0A\0=\0"
                    "1\0\n"));
    write_bytes(fixture, "nul", STR("A = 1\nB = x\0y\n"));
    assert_contains(MACROC(fixture, "compile", "utf16").err,
                    "utf16:1:1: error: this file is UTF-16");
    assert_contains(MACROC(fixture, "get", "--native", "-c", "bare16", "A").err, "UTF-16");
    assert_contains(MACROC(fixture, "compile", "nul").err, "nul:2:6: error: a NUL byte");
    RunResult run =
        run_shell(fixture, "mkdir d; mkfifo d/pipe; ln -s /dev/zero d/zero; ln -s /dev/null "
                           "d/off; ln -s nowhere d/dangling; "
                           "echo LOCAL_CONFIG_DIR = d >c; macroc compile c");
    assert_status(run, 1);
    assert_contains(run.err, "d/pipe`: it is a device, socket or FIFO");
    assert_contains(run.err, "d/zero`: it is a device, socket or FIFO");
    assert_not_contains(run.err, "d/off");
}

static void test_exclude_regex_backtracking_is_limited(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "d/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab", "A = 1\n");
    write_file(fixture, "c", "LOCAL_CONFIG_DIR = d\nLOCAL_CONFIG_DIR_EXCLUDE_REGEXP = (a+)+$\n");
    assert_contains(MACROC(fixture, "compile", "c").err, "limit on backtracking");
}

static void test_command_output_is_limited(void **state)
{
    RunResult run = run_with_memory_limit(
        *state, "echo 'include ifexist : yes A=1 |' >c; macroc compile c --allow-commands");
    assert_status(run, 1);
    assert_contains(run.err, "c:1:19: error: `yes A=1` exceeded the output limit");
}

/* Under increasing memory limits, each run prints the result or a one-line error. */
static void test_out_of_memory_is_reported(void **state)
{
    Fixture *fixture = *state;
    if (!*CAP_MEMORY(1))
        skip();
    write_config(fixture, &(Row){"", "A = $(A0)\n", "A% = $(A^)\nSTARTD.B% = $(A)\n", 3000,
                                 "A% = x\n", 0, nullptr});
    write_file(fixture, "pool.yaml", "hosts: {'n[1-40]': {}}\n");
    size_t failures = 0;
    RunResult run = {.status = 2};
    for (unsigned kib = 8000; run.status; kib += kib / 16, failures++) {
        run = run_shell(fixture, str_printf(fixture->arena,
                                            "(ulimit -v %u; macroc compile c --pool pool.yaml -o "
                                            "out); s=$?; ls -A out | wc -l; exit $s",
                                            kib)
                                     .ptr);
        if (run.status == 127) /* too little to load the program */
            continue;
        assert_string_equal(run.out, run.status ? "0\n" : "changed: 40 of 40 files in out\n40\n");
        if (run.status)
            assert_contains(run.err, "macroc: error: out of memory\n");
    }
    assert_true(failures > 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_oversized_source_is_rejected),
        TEST(test_total_value_size_is_limited),
        TEST(test_name_pattern_matching_is_bounded),
        TEST(test_case_variants_are_bounded),
        TEST(test_finding_count_is_limited),
        TEST(test_typed_evaluation_is_bounded),
        TEST(test_bad_encodings_and_devices_are_rejected),
        TEST(test_exclude_regex_backtracking_is_limited),
        TEST(test_command_output_is_limited),
        TEST(test_out_of_memory_is_reported),
    };
    return RUN_ROWS(rows, test_limit_is_enforced) | RUN_ROWS(depths, test_limit_is_enforced) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
