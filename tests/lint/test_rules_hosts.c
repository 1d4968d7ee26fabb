/* The rules over several hosts, under compile and in a drop-in, and on large or odd input. */
#include "lint/rule_rows.h"
#include "release/release.h"

#define POOL                                                                                       \
    "==> pool.yaml <==\nhosts:\n"                                                                  \
    "  a[1-8]: {DETECTED_CPUS: 8, DETECTED_MEMORY: 16000, X: 1, L: Site}\n"                        \
    "  b: {DETECTED_CPUS: 4, DETECTED_MEMORY: 4000, X: 1 2, L: Other}\n"                           \
    "  c[1-8]: {DETECTED_CPUS: 8, DETECTED_MEMORY: 16001, X: 22, L: Site}\n"
#define ON_POOL "--pool pool.yaml"

static const RuleRow pools[] = {
    {"a range on one host", "JOB_START_COUNT = $(DETECTED_CPUS) - 4\n" POOL, "1:E:out-of-range",
     ON_POOL, "on b\n", nullptr},
    {"slots on one host", "SLOT_TYPE_1 = cpus=8\nNUM_SLOTS_TYPE_1 = 1\n" POOL,
     "2:E:slot-overcommit", ON_POOL, "on b\n", nullptr},
    {"an expression on one host", "START = Cpus > $(X)\n" POOL, "1:E:bad-expression", ON_POOL,
     "on b\n", nullptr},
    {"numbers that clash on one host", "START = Cpus == 8 && Cpus == $(DETECTED_CPUS)\n" POOL,
     "1:W:suspicious-comparison", ON_POOL, "on b\n", nullptr},
    {"a list that depends on the host", "Site = 1\nOther = /a\nSTARTD_ATTRS = $(L)\n" POOL,
     "2:E:unquoted-string", ON_POOL, "on b\n", nullptr},
    {"a fault of every host",
     "N = 4 # four\nNUM_CPUS = $(N) * $(DETECTED_CPUS)\nALLOW_DAEMON = *\n" POOL,
     "1:E:inline-comment 3:W:open-access", ON_POOL, "17 hosts", nullptr},
};

static void test_compile_skips_lint_only_findings(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c",
               "VM_MEMORY = $(MEMORY) / 2\nLEFT_OVER : 1\nif false\n  what\n  NUM_CPUS = 1 # "
               "one\nendif\n");
    RunResult run = run_shell(fixture, "macroc compile c " SMALL_HOST);
    assert_status(run, 0);
    assert_string_equal(run.err, "");
}

static void test_base_tree_reports_only_errors(void **state)
{
    Fixture *fixture = *state;
    const char *script = "macroc compile site --base base/root " SMALL_HOST;
    write_file(fixture, "site", "ALLOW_CONFIG = *\n");
    write_file(fixture, "base/config.d/00-empty", "");
    write_file(
        fixture, "base/root",
        "LOCAL_CONFIG_DIR = $(CONFIG_ROOT)/config.d\nALLOW_DAEMON = *\nCKPT_SERVER_HOST = a\n");
    RunResult run = run_shell(fixture, script);
    assert_status(run, 0);
    assert_contains(run.err, "site:1:16: warning: ");
    assert_not_contains(run.err, "root:");
    write_file(fixture, "base/root", "LOCAL_CONFIG_DIR = $(CONFIG_ROOT)/config.d\nSTART = (\n");
    assert_contains(run_shell(fixture, script).err, "root:2:9: error: ");
}

static void test_builtin_templates_have_no_findings(void **state)
{
    Fixture *fixture = *state;
    Release release = release_get_newest();
    size_t clean = 0;
    for (size_t i = 0; i < release_count_templates(&release); i++) {
        Template template = release_get_template(&release, i);
        write_file(fixture, "c",
                   str_printf(fixture->arena, "use %.*s : %.*s\n", STR_ARG(template.category),
                              STR_ARG(template.name))
                       .ptr);
        RunResult run = run_shell(
            fixture, "macroc lint c --ignore needs-compile,warning-statement " SMALL_HOST);
        bool is_rejected = strstr(run.out, "[error-statement]") || strstr(run.out, "[syntax]");
        if (is_rejected)
            assert_string_equal(run.err, "checked 1 file: 1 error\n");
        else
            assert_string_equal(run.out, "");
        clean += !is_rejected;
    }
    assert_true(clean > 50);
}

static void test_every_typo_has_suggestion(void **state)
{
    Fixture *fixture = *state;
    Buf text = {.arena = fixture->arena};
    for (int i = 0; i < 5000; i++)
        buf_printf(&text, "GROUP%d_LIMIT = 1\nUSE%d = $(GROUP%d_LIMTI)\n", i, i, i);
    write_file(fixture, "c", buf_get_c_string(&text));
    RunResult run = MACROC(fixture, "lint", "c");
    assert_contains(run.out, "did you mean `GROUP0_LIMIT`?");
    assert_contains(run.out, "did you mean `GROUP4999_LIMIT`?");
}

static void test_nul_byte_is_only_finding(void **state)
{
    Fixture *fixture = *state;
    write_bytes(fixture, "c", STR("SPOOL = /a\0\n/a/long/way/on/$LOG\n"));
    RunResult run = MACROC(fixture, "lint", "c");
    assert_status(run, 1);
    assert_contains(run.out, "[encoding]");
}

/* Lines of fragments that the rules look for, in any order. */
static void test_random_input_lints_and_fixes_converge(void **state)
{
    static const char *const heads[] = {"START = ",
                                        "A = ",
                                        "B=",
                                        "NUM_CPUS = ",
                                        "STARTD_ATTRS = ",
                                        "SLOT_TYPE_1 = ",
                                        "NUM_SLOTS_TYPE_1 = ",
                                        "JOB_TRANSFORM_A = SET ",
                                        "JOB_TRANSFORM_NAMES = ",
                                        "if ",
                                        "else ",
                                        "endif",
                                        "use ROLE : ",
                                        "  ",
                                        "# ",
                                        "A += ",
                                        "export ",
                                        "HOSTALLOW_READ = ",
                                        "STARTD.A.B = ",
                                        "CONDOR_HOST = ",
                                        "A @=e\n",
                                        "@e",
                                        "RANK : "};
    static const char *const pieces[] = {
        "$(A)",        "$(B)", "$(START)",  "$A",  "$(",     "${A}",   "$INT(A)", "(",
        ")",           "\"",   " ",         " # ", "\\",     "1",      "A",       " || ",
        " * ",         "=",    "{{",        "}}",  "\u201c", "\u00a0", "cpus=2",  ",",
        "slot1_State", "yes",  "$(MEMORY)", "[",   "if",     ":",      "\r"};
    Fixture *fixture = *state;
    uint64_t seed = 5;
    for (int round = 0; round < 150; round++) {
        Buf text = {.arena = fixture->arena};
        for (uint32_t lines = 1 + generate_random(&seed, 6); lines; lines--) {
            buf_add_c(&text, heads[generate_random(&seed, COUNT(heads))]);
            for (uint32_t count = generate_random(&seed, 5); count; count--)
                buf_add_c(&text, pieces[generate_random(&seed, COUNT(pieces))]);
            buf_add_char(&text, '\n');
        }
        write_file(fixture, "c", buf_get_c_string(&text));
        assert_in_range(run_shell(fixture, "macroc lint c --fix " SMALL_HOST).status, 0, 1);
        const char *fixed = read_file(fixture, "c");
        assert_in_range(run_shell(fixture, "macroc lint c --fix " SMALL_HOST).status, 0, 1);
        assert_string_equal(read_file(fixture, "c"), fixed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_compile_skips_lint_only_findings),
        TEST(test_base_tree_reports_only_errors),
        TEST(test_builtin_templates_have_no_findings),
        TEST(test_every_typo_has_suggestion),
        TEST(test_nul_byte_is_only_finding),
        TEST(test_random_input_lints_and_fixes_converge),
    };
    return RUN_ROWS(pools, test_findings_match_row) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
