#include "lint/fix.h"
#include "support/harness.h"

static const struct ChangeRow {
    const char *name, *before, *after;
} rows[] = {
    {"only those bytes", "  TRUST_UID_DOMAIN\t=  yes \n# yes\n\n",
     "  TRUST_UID_DOMAIN\t=  true \n# yes\n\n"},
    {"no trailing newline", "TRUST_UID_DOMAIN = no", "TRUST_UID_DOMAIN = false"},
    {"a new line gets CRLF", "TRUST_UID_DOMAIN = true # why\r\n",
     "# why\r\nTRUST_UID_DOMAIN = true\r\n"},
    {"also as the last line", "\r\nTRUST_UID_DOMAIN = true # why",
     "\r\n# why\r\nTRUST_UID_DOMAIN = true"},
    {"one repair uncovers another", "TRUST_UID_DOMAIN = yes # why\n",
     "# why\nTRUST_UID_DOMAIN = true\n"},
    {"a guess is not applied", "MINE = 1\nNUM_CPUS = 1$(MNIE)\n", nullptr},
    {"a suppressed finding is not fixed", "# macroc: ignore bad-type\nTRUST_UID_DOMAIN = yes\n",
     nullptr},
    {"nor is a compiled file", "# Compiled by macroc\nTRUST_UID_DOMAIN = yes\n", nullptr},
};

static void test_fix_produces_expected_text(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    write_file(fixture, "c", row->before);
    RunResult run = MACROC(fixture, "lint", "--fix", "c");
    assert_string_equal(read_file(fixture, "c"), row->after ? row->after : row->before);
    if (row->after)
        assert_status(run, 0);
    assert_not_contains(MACROC(fixture, "lint", "--fix", "c").err, "fixed");
}

static void test_file_with_nul_is_unchanged(void **state)
{
    Str text = STR("TRUST_UID_DOMAIN =\0 lost\nyes\nA =\0\nB = $(C = 1\n");
    write_bytes(*state, "c", text);
    assert_not_contains(MACROC(*state, "lint", "c").err, "--fix");
    RunResult run = MACROC(*state, "lint", "--fix", "c");
    assert_status(run, 1);
    assert_contains(run.out, "a NUL byte");
    assert_memory_equal(read_file(*state, "c"), text.ptr, text.len + 1);
}

static void test_diff_writes_nothing(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "TRUST_UID_DOMAIN = yes # why\n");
    RunResult run = MACROC(fixture, "lint", "--fix", "--diff", "c");
    assert_status(run, 1);
    assert_string_equal(run.out,
                        "--- c\n+++ c\n@@ -1 +1,2 @@\n"
                        "-TRUST_UID_DOMAIN = yes # why\n+# why\n+TRUST_UID_DOMAIN = true\n");
    assert_string_equal(read_file(fixture, "c"), "TRUST_UID_DOMAIN = yes # why\n");
    assert_status(MACROC(fixture, "lint", "--diff", "c"), 2);
}

static void test_fix_preserves_links_and_modes(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "include : d/link\ninclude : d/real\nENABLE_SSH_TO_JOB = no\nwhat\n");
    write_file(fixture, "d/real", "TRUST_UID_DOMAIN = yes\n");
    RunResult run = run_shell(fixture, "ln -s real d/link; chmod 440 d/real; macroc lint --fix c; "
                                       "stat -c '%a %F' d/*; ls -A d");
    assert_contains(run.err, "fixed 2 findings in 2 files\n");
    assert_contains(run.out, "[syntax]");
    assert_contains(run.out, "777 symbolic link\n440 regular file\nlink\nreal\n");
    assert_string_equal(read_file(fixture, "d/real"), "TRUST_UID_DOMAIN = true\n");
}

static void test_streams_and_base_tree_are_unchanged(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "base/condor_config", "TRUST_UID_DOMAIN = yes\n");
    write_file(fixture, "c", "ENABLE_SSH_TO_JOB = yes\n");
    MACROC(fixture, "lint", "--fix", "c", "--base", "base/condor_config");
    assert_string_equal(read_file(fixture, "base/condor_config"), "TRUST_UID_DOMAIN = yes\n");
    assert_string_equal(read_file(fixture, "c"), "ENABLE_SSH_TO_JOB = true\n");

    write_file(fixture, "c", "ENABLE_SSH_TO_JOB = yes\n");
    fixture->input = STR("TRUST_UID_DOMAIN = yes\n");
    RunResult run = MACROC(fixture, "lint", "--fix", "c", "-");
    assert_contains(run.out, "<stdin>:1:");
    assert_string_equal(read_file(fixture, "c"), "ENABLE_SSH_TO_JOB = true\n");
}

static void test_a_failed_write_changes_no_file(void **state)
{
    Fixture *fixture = *state;
    Buf large = {.arena = fixture->arena};
    buf_add_repeated(&large, '\n', 9000);
    buf_add_c(&large, "TRUST_UID_DOMAIN = yes\n");
    write_file(fixture, "d/a", "ENABLE_SSH_TO_JOB = yes\n");
    write_file(fixture, "d/b", buf_get_c_string(&large));
    RunResult run = run_shell(fixture, "ulimit -f 4; macroc lint --fix d; echo $?; ls -A d");
    assert_string_equal(run.out, "2\na\nb\n");
    assert_string_equal(read_file(fixture, "d/a"), "ENABLE_SSH_TO_JOB = yes\n");
}

/* macroc opens the FIFO after it has read c, and waits there while c is edited. */
static void test_concurrent_edit_is_preserved(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "TRUST_UID_DOMAIN = yes\n");
    RunResult run = run_shell(fixture, "mkfifo later; { echo '# mine' >>c; echo; } >later & "
                                       "macroc lint --fix c later");
    assert_status(run, 2);
    assert_contains(run.err, "c changed while it was being checked");
    assert_string_equal(read_file(fixture, "c"), "TRUST_UID_DOMAIN = yes\n# mine\n");
}

static void test_overlapping_fixes_are_deferred(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    const Source source = {.kind = SOURCE_FILE, .text = STR("abcdef")};
    static const uint32_t spans[][2] = {{4, 4}, {0, 2}, {1, 3}, {4, 4}, {2, 3}};
    Findings findings = {.arena = arena};
    for (size_t i = 0; i < COUNT(spans); i++) {
        Span span = {&source, spans[i][0], spans[i][1]};
        finding_add_edit(findings_add(&findings, SEVERITY_ERROR, "r", span, "m"), span,
                         str_printf(arena, "%zu", i), true);
    }
    Fixes fixes = fixes_create(arena);
    assert_true(fixes_apply_pass(&fixes, &findings));
    assert_str((Fixture *)*state, fixes.files.items[0]->text, "14d0ef");
    assert_int_equal(fixes.applied_count, 3);
}

static const char *pick_random_choice(uint64_t *seed, const char *const *choices, size_t count)
{
    return choices[generate_random(seed, (uint32_t)count)];
}

static void test_fixes_converge(void **state)
{
    static const char *const names[] = {"TRUST_UID_DOMAIN", "START",         "export NUM_CPUS",
                                        "STARTD_EXPRS",     "STARTD_ATTRS",  "MINE",
                                        "CONDOR_HOST",      "SLOT_TYPE_1",   "RANK",
                                        "HOSTALLOW_READ",   "SCHEDD.S1.LOG", "DAEMON_LIST"};
    static const char *const operators[] = {" = ", "=", " = ", " += ", " : ", "\xc2\xa0= "};
    static const char *const values[] = {"yes",          "\"60\"",
                                         "${MINE}",      "$MINE",
                                         "$( MINE )",    "a || b",
                                         "$(MINE) && c", "/a/b",
                                         "MINE",         "“q”",
                                         "1 – 2",        " # remark",
                                         "$(START)",     "cpus=1 memory=9, disk=5%",
                                         " \\\n x",      "slot1_Own"};
    Fixture *fixture = *state;
    uint64_t seed = 7;
    for (int round = 0; round < 60; round++) {
        Buf text = {.arena = fixture->arena};
        for (uint32_t lines = 1 + generate_random(&seed, 8); lines; lines--) {
            buf_add_c(&text, pick_random_choice(&seed, names, COUNT(names)));
            buf_add_c(&text, pick_random_choice(&seed, operators, COUNT(operators)));
            for (uint32_t parts = 1 + generate_random(&seed, 2); parts; parts--)
                buf_add_c(&text, pick_random_choice(&seed, values, COUNT(values)));
            buf_add_char(&text, '\n');
        }
        write_file(fixture, "c", buf_get_c_string(&text));
        RunResult first = MACROC(fixture, "lint", "--fix", "c");
        RunResult second = MACROC(fixture, "lint", "--fix", "c");
        if (first.status > 1 || strstr(second.err, "fix") || strcmp(first.out, second.out) != 0)
            fail_msg("fixing does not settle for:\n%s", text.ptr);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_file_with_nul_is_unchanged),     TEST(test_diff_writes_nothing),
        TEST(test_fix_preserves_links_and_modes),  TEST(test_streams_and_base_tree_are_unchanged),
        TEST(test_a_failed_write_changes_no_file), TEST(test_concurrent_edit_is_preserved),
        TEST(test_overlapping_fixes_are_deferred), TEST(test_fixes_converge),
    };
    return RUN_ROWS(rows, test_fix_produces_expected_text) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
