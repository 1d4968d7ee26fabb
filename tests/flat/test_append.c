/* The append operators in flat files, explanations and differences. */
#include "support/harness.h"

#define RELEASE "--release", "25.14.1"

static const struct WholeRow {
    const char *name, *source, *expected;
} whole_files[] = {
    {"own values are joined", "A = x\nA +,= y\nA +&&= z\n", "\nA = x,y && z\n"},
    {"an unset name gets no separator", "A +,= y\n", "\nA = y\n"},
    {"a varying default stays a reference", "SYSTEM_IMMUTABLE_JOB_ATTRS +,= Tier\n",
     "\nSYSTEM_IMMUTABLE_JOB_ATTRS = $(SYSTEM_IMMUTABLE_JOB_ATTRS),Tier\n"},
    {"daemons differ on the separator", "if $(IsStartd)\nA = x\nendif\nA +,= y\n",
     "\nMACROC_A = y\nSTARTD.MACROC_A = x,y\n"},
    {"an unset MEMORY is not the detected amount", "MEMORY += 512\n", "\nMEMORY = 512\n"},
    {"a function sees what a default template appends", "A = $BASENAME(JOB_TRANSFORM_NAMES)\n",
     " PelicanRetry\n"},
};

static void test_whole_file_matches(void **state)
{
    Fixture *fixture = *state;
    const struct WholeRow *row = fixture->row;
    write_file(fixture, "source", row->source);
    RunResult run = MACROC(fixture, "compile", "--no-lint", RELEASE, "source");
    assert_status(run, 0);
    assert_contains(run.out, row->expected);
}

/* A drop-in is compiled against each base, and must then read as its source does in both. */
static const struct DropInRow {
    const char *name, *source, *expected;
} drop_ins[] = {
    {"one append", "A +&&= y\n", "\nA +&&= y\n"},
    {"a chain", "A +,= y\nA += z\nA = $(A)!\n", "\nA +,= y z!\n"},
    {"an operand that expands to nothing", "B =\nA +,= $(B)\n", "\nA +,= $()\n"},
    {"a block follows", "A +,= y\nA @=e\n$(A)\nz\n@e\n", "\nA +,=\nA @=end\n$(A)y\nz\n@end\n"},
};

static const char *get_value(Fixture *fixture, const char *base, const char *drop_in)
{
    write_file(fixture, "joined",
               str_printf(fixture->arena, "%s%sR = <$(A:unset)>\n", base, drop_in).ptr);
    RunResult run = MACROC(fixture, "get", RELEASE, "-c", "joined", "R");
    assert_status(run, 0);
    return run.out;
}

static void test_drop_in_matches_source(void **state)
{
    static const char *const bases[] = {"A = x\n", "A =\n"};
    Fixture *fixture = *state;
    const struct DropInRow *row = fixture->row;
    write_file(fixture, "source", row->source);
    for (size_t i = 0; i < COUNT(bases); i++) {
        write_file(fixture, "base", bases[i]);
        RunResult run =
            MACROC(fixture, "compile", "--no-lint", RELEASE, "--base", "base", "source");
        assert_status(run, 0);
        assert_contains(run.out, row->expected);
        for (size_t j = 0; j < COUNT(bases); j++)
            assert_string_equal(get_value(fixture, bases[j], run.out),
                                get_value(fixture, bases[j], row->source));
    }
}

/* Dropping the reference instead would replace a value that the base tree gets later. */
static void test_drop_in_rejects_nested_append(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "source", "A +,= y\nA = ($(A))\n");
    write_file(fixture, "base", "A =\n");
    RunResult run = MACROC(fixture, "compile", "--no-lint", RELEASE, "--base", "base", "source");
    assert_status(run, 1);
    assert_contains(run.err, "[not-flat]");
    write_file(fixture, "base", "A = x\n");
    run = MACROC(fixture, "compile", "--no-lint", RELEASE, "--base", "base", "source");
    assert_contains(run.out, "\nA = ($(A),y)\n");
}

static void test_explain_shows_operator(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "source", "A = x\nA +,= y\n");
    RunResult run = MACROC(fixture, "explain", RELEASE, "-c", "source", "A");
    assert_contains(run.out, "x,y");
    assert_contains(run.out, "A +,= y");
    assert_not_contains(run.out, "overridden");
}

static void test_diff_sees_operator(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "old", "FLOCK_TO = x\nFLOCK_TO = y\n");
    write_file(fixture, "new", "FLOCK_TO = x\nFLOCK_TO += y\n");
    write_file(fixture, "lowered", "FLOCK_TO = x\nFLOCK_TO = $(FLOCK_TO) y\n");
    assert_contains(MACROC(fixture, "diff", RELEASE, "old", "new").out, "new:2");
    assert_not_contains(MACROC(fixture, "diff", RELEASE, "lowered", "new").out, "FLOCK_TO");
    assert_contains(MACROC(fixture, "diff", RELEASE, "--from-release", "25.7.2", "-c", "new").out,
                    "FLOCK_TO");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_drop_in_rejects_nested_append),
                                       TEST(test_explain_shows_operator),
                                       TEST(test_diff_sees_operator)};
    return cmocka_run_group_tests(tests, nullptr, nullptr) +
           RUN_ROWS(whole_files, test_whole_file_matches) +
           RUN_ROWS(drop_ins, test_drop_in_matches_source);
}
