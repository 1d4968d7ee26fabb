/* Suppression comments, severities and baselines, through `lint` and `compile`. */
#include "support/harness.h"

#define TYPO "NEGOTIATOR_INTERVAL = 60$(NOPE)\n" /* a warning: undefined-macro */
#define YES "ENABLE_SSH_TO_JOB = yes\n"          /* an error: bad-type */
#define IGNORE "# macroc: ignore "
#define COMPILE "compile --any-host "

static const struct ChangeRow {
    const char *name, *config, *arguments;
    int status;
    const char *expected_output, *forbidden_output; /* "" as expected_output: no findings */
} rows[] = {
    {"a warning passes", TYPO, "lint", 0, "c:1:27: warning:", nullptr},
    {"an error fails", YES, "lint", 1, "1 error; --fix repairs 1\n", nullptr},
    {"--strict", TYPO, "lint --strict", 1, "[undefined-macro]", nullptr},
    {"--ignore", TYPO YES, "lint --ignore bad-type,undefined-macro", 0, "", nullptr},
    {"a lower severity", YES, "lint --severity bad-type=note", 0, "note: ", "error"},
    {"a higher severity", TYPO, "lint --severity undefined-macro=error", 1, "error: ", nullptr},
    {"the last severity wins", YES, "lint --severity bad-type=note --severity bad-type=off", 0, "",
     nullptr},
    {"an unknown rule", "", "lint --ignore bad-tpye", 2, "did you mean `bad-type`?", nullptr},
    {"a far-off rule", "", "lint --ignore zzzzzzzz", 2, "`macroc rules` lists", nullptr},
    {"an unknown level", "", "lint --severity bad-type=fatal", 2, "RULE=LEVEL", nullptr},
    {"JSON with no finding", "", "lint --format json", 0, "{\n  \"findings\": [],\n", nullptr},
    {"GitHub", YES, "lint --format github", 1, "::error file=c,line=1,", "c:1:"},
    {"GitLab", YES, "lint --format gitlab", 1, "\"check_name\": \"bad-type\"", nullptr},
    {"SARIF removes a BOM by its bytes", "\xef\xbb\xbf# x\n", "lint --native --format sarif", 1,
     "\"byteLength\": 3", nullptr},
    {"a limit is never suppressed", "include : $(CONFIG_ROOT)/c\n", "lint --ignore limit", 1,
     "cannot be ignored", nullptr},
    {"nor recorded", "include : $(CONFIG_ROOT)/c\n", "lint --baseline b --write-baseline", 1,
     "[limit]", "recorded"},
    {"an unknown format", "", "lint --format xml", 2, "sarif", nullptr},
    {"an input that is missing", "", "lint absent", 2, "absent", nullptr},

    {"a comment", IGNORE "bad-type (old habit)\n" YES, "lint", 0, "", nullptr},
    {"a bare reason", IGNORE "bad-type since 2019\n" YES, "lint", 0, "", nullptr},
    {"BOM, CRLF, case and indent", "\xef\xbb\xbf \t#Macroc:IGNORE bad-type\r\n" YES, "lint", 0,
     nullptr, "[bad-type]"},
    {"only the next statement", IGNORE "bad-type\n" YES "TRUST_UID_DOMAIN = no\n", "lint", 1,
     "c:3:", "c:2:"},
    {"stacked comments", IGNORE "bad-type\n# why\n" IGNORE "inline-comment\n" YES, "lint", 0,
     "c:3:18: warning: unused suppression: no `inline-comment` finding", "[bad-type]"},
    {"a continued statement", IGNORE "undefined-macro\nNEGOTIATOR_INTERVAL = \\\n 6$(NOPE)\n",
     "lint", 0, "", nullptr},
    {"not across a blank line", IGNORE "bad-type\n\n" YES, "lint", 1, "no blank line between",
     nullptr},
    {"at the end of the file", IGNORE "bad-type", "lint", 0, "[unused-suppression]", nullptr},
    {"a whole file", YES "TRUST_UID_DOMAIN = no\n# macroc: ignore-file bad-type\n", "lint", 0, "",
     nullptr},
    {"a misspelled rule", IGNORE "bad-type, bad-tpye\n" YES, "lint", 0, "did you mean `bad-type`?",
     nullptr},
    {"no rule", "# macroc: ignore\n" YES, "lint", 1, "names no rule", nullptr},
    {"another verb", "# macroc: disable=bad-type\n" YES, "lint", 1, "unknown directive", nullptr},
    {"a comment inside a block is text",
     "EMAIL_SIGNATURE @=end\n# macroc: ignore-file bad-type\n@end\n" YES, "lint", 1, "[bad-type]",
     "unused-suppression"},
    {"a comment above a block", IGNORE "bad-expression\nSTART @=end\n((\n@end\n", "lint", 0, "",
     nullptr},
    {"prose", "# macroc: see the wiki\n", "lint", 0, "", nullptr},
    {"idle on purpose", IGNORE "bad-type unused-suppression\nTRUST_UID_DOMAIN = true\n", "lint", 0,
     "", nullptr},
    {"idle in a branch not taken", "if false\n" IGNORE "bad-type\n" YES "endif\n", "lint", 0, "",
     nullptr},
    {"idle for want of facts", IGNORE "slot-overcommit\nNUM_SLOTS_TYPE_1 = 4\n", "lint", 0, nullptr,
     "unused-suppression"},
    {"idle on an unknown value", IGNORE "out-of-range\nNUM_CPUS = $(DETECTED_CPUS)\n", "lint", 0,
     "", nullptr},
    {"used, though the rule is off", IGNORE "bad-type\n" YES, "lint --ignore bad-type", 0, "",
     nullptr},

    {"compile obeys a comment", IGNORE "bad-type\n" YES, COMPILE, 0, "JOB = yes", "[bad-type]"},
    {"compile --strict", TYPO, COMPILE "--strict", 1, "[undefined-macro]", "# Compiled"},
    {"compile with a raised note", "ZZQ_XY = $(MEMORY)\n", COMPILE "--severity unused-macro=error",
     1, "[unused-macro]", "needs-compile"},
    {"lint may ignore a syntax error", "what\n", "lint --ignore syntax", 0, "", nullptr},
    {"compile may not", "what\n", COMPILE "--ignore syntax", 1, "cannot be ignored", "# Compiled"},
    {"nor lower a cycle", "A = $(B)\nB = $(A)\n", COMPILE "--severity cycle=note", 1,
     "error: ", "# Compiled"},
    {"nor hide an include", IGNORE "include-missing\ninclude : absent\n", COMPILE, 1,
     "[include-missing]", "# Compiled"},
    {"nor hide the cause of a syntax error", "A\xe2\x80\x93X = 1\n", COMPILE "--ignore non-ascii",
     1, "[syntax]", "# Compiled"},
};

static void test_policy_is_applied(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    write_file(fixture, "c", row->config);
    RunResult run =
        run_shell(fixture, str_printf(fixture->arena, "macroc %s c 2>&1", row->arguments).ptr);
    assert_status(run, row->status);
    if (row->expected_output && !*row->expected_output)
        assert_string_equal(run.out, "checked 1 file: no findings\n");
    else if (row->expected_output)
        assert_contains(run.out, row->expected_output);
    if (row->forbidden_output)
        assert_not_contains(run.out, row->forbidden_output);
}

static void test_project_file_sets_severities(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", YES);
    write_file(fixture, "macroc.yaml", "inputs: [c]\nseverity:\n  bad-type: warning\n");
    RunResult run = MACROC(fixture, "lint");
    assert_status(run, 0);
    assert_contains(run.out, "c:1:21: warning: ");
    assert_status(MACROC(fixture, "lint", "--severity", "bad-type=error"), 1);
}

static void test_a_pool_names_its_hosts_and_shares_comments(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "pool.yaml",
               "hosts:\n  small[01-40]: {DETECTED_CPUS: 2, DETECTED_MEMORY: 4000}\n"
               "  big[01-40]: {DETECTED_CPUS: 8, DETECTED_MEMORY: 64000}\n");
    write_file(fixture, "c", "VM_MEMORY = 8000\n");
    RunResult run = MACROC(fixture, "lint", "c", "--pool", "pool.yaml");
    assert_contains(run.out, "note: on 40 hosts: small[01-40]\n");
    assert_string_equal(run.err, "checked 1 file: 1 warning\n");
    write_file(fixture, "c", IGNORE "memory-exceeds-machine\nVM_MEMORY = 8000\n");
    assert_string_equal(MACROC(fixture, "lint", "c", "--pool", "pool.yaml").out, "");
    write_file(fixture, "c", IGNORE "memory-exceeds-machine\nVM_MEMORY = 80\n");
    assert_contains(MACROC(fixture, "lint", "c", "--pool", "pool.yaml").out,
                    "[unused-suppression]");
}

static void test_lint_runs_no_command(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "include command : touch ran\n");
    assert_contains(MACROC(fixture, "lint", "c").out, "[not-read]");
    assert_status(MACROC(fixture, "lint", "c", "--allow-commands"), 2);
    assert_null(read_file(fixture, "ran"));
}

#define WITH_BASELINE "c", "--baseline", "b.json"

static void test_baseline_suppresses_findings(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", YES TYPO);
    assert_status(MACROC(fixture, "lint", WITH_BASELINE), 2);
    assert_status(MACROC(fixture, "lint", "c", "--write-baseline"), 2);
    RunResult run = MACROC(fixture, "lint", WITH_BASELINE, "--write-baseline", "--strict");
    assert_status(run, 0);
    assert_string_equal(run.err, "recorded 2 findings in b.json\nchecked 1 file: no findings\n");

    write_file(fixture, "c", "# moved\n" TYPO "\n  ENABLE_SSH_TO_JOB\t= yes\r\n");
    assert_string_equal(MACROC(fixture, "lint", WITH_BASELINE, "--strict").out, "");
    assert_status(MACROC(fixture, "compile", "--any-host", WITH_BASELINE), 0);
    write_file(fixture, "c", YES TYPO "TRUST_UID_DOMAIN = no\n");
    run = MACROC(fixture, "lint", WITH_BASELINE);
    assert_status(run, 1);
    assert_contains(run.out, "c:3:");
    assert_not_contains(run.out, "c:1:");
}

static void test_a_baselined_warning_that_becomes_an_error_is_new(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "X = 6\nNEGOTIATOR_INTERVAL = $(X)$(NOPE) * 2\n");
    assert_status(MACROC(fixture, "lint", WITH_BASELINE, "--write-baseline"), 0);
    write_file(fixture, "c", "X =\nNEGOTIATOR_INTERVAL = $(X)$(NOPE) * 2\n");
    assert_status(MACROC(fixture, "lint", WITH_BASELINE), 1);
}

static void test_baseline_write_preserves_data_and_privacy(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "TRUST_UID_DOMAIN = hunter2\n");
    assert_status(MACROC(fixture, "lint", "c", "--baseline", "c", "--write-baseline"), 2);
    assert_string_equal(read_file(fixture, "c"), "TRUST_UID_DOMAIN = hunter2\n");
    assert_status(run_shell(fixture, "chmod 600 c; macroc lint c --baseline b --write-baseline"),
                  0);
    assert_contains(read_file(fixture, "b"), "bad-type");
    assert_not_contains(read_file(fixture, "b"), "hunter2");
}

/* Never regenerate this fixture: sites have baselines like it. */
static void test_baseline_version_1_is_supported(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", YES TYPO);
    RunResult run = MACROC(fixture, "lint", "c", "--baseline",
                           get_project_path(fixture, "tests/lint/baseline-version-1.json"));
    assert_status(run, 0);
    assert_string_equal(run.out, "");
}

static const struct BadBaseline {
    const char *name, *text, *expected_output;
} bad_baselines[] = {
    {"empty", "", "this is not a valid baseline"},
    {"cut short", "{\"version\": 1,\n \"findings\": [{", "cannot read the baseline"},
    {"the output of lint", "{\"findings\": []}", "this is not a valid baseline"},
    {"a later version", "{\"version\": 3, \"findings\": []}", "b.json:1:13: error: "},
    {"no fingerprint", "{\"version\": 1, \"findings\": [\n3]}", "b.json:2:1: error: "},
};

static void test_invalid_baseline_is_rejected(void **state)
{
    Fixture *fixture = *state;
    const struct BadBaseline *row = fixture->row;
    write_file(fixture, "c", "");
    write_file(fixture, "b.json", row->text);
    RunResult run = MACROC(fixture, "lint", WITH_BASELINE);
    assert_status(run, 2);
    assert_contains(run.err, row->expected_output);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_project_file_sets_severities),
        TEST(test_a_pool_names_its_hosts_and_shares_comments),
        TEST(test_lint_runs_no_command),
        TEST(test_baseline_suppresses_findings),
        TEST(test_a_baselined_warning_that_becomes_an_error_is_new),
        TEST(test_baseline_write_preserves_data_and_privacy),
        TEST(test_baseline_version_1_is_supported),
    };
    return RUN_ROWS(rows, test_policy_is_applied) |
           RUN_ROWS(bad_baselines, test_invalid_baseline_is_rejected) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
