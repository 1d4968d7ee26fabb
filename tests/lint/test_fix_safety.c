/* `--fix` edits only HTCondor configuration, never changes a valid value and never adds a finding.
 */
#include "lint/rule.h"
#include "support/script.h"

#define YES "TRUST_UID_DOMAIN = yes\n"
#define TRUE "TRUST_UID_DOMAIN = true\n"
#define CRON_JOB                                                                                   \
    "STARTD_CRON_JOBLIST = n\nSTARTD_CRON_n_EXECUTABLE = /bin/n\nSTARTD_CRON_n_PERIOD = 5m\n"

static const struct ChangeRow {
    const char *name, *text;
    int status;           /* of lint, after --fix */
    const char *expected; /* NULL if `text` must not change */
} rows[] = {
    {"YAML", "name: site\n", 0, nullptr},
    {"a Makefile", "DEBUG := 1\nall: build\n", 1, nullptr},
    {"a licence", "http://example.org/terms\n", 0, nullptr},
    {"INI", "[condor]\n" YES, 1, nullptr},
    {"shell", "#!/bin/sh\nexport NUM_CPUS=4\n", 1, nullptr},
    {"a submit file", YES "queue\n", 1, nullptr},
    {"a template", "# {{ ansible_managed }}\n" YES, 1, nullptr},

    {"# in a name", "COLLECTOR_NAME = Physics pool #2\n", 0, nullptr},
    {"# in arguments", CRON_JOB "STARTD_CRON_n_ARGS = --channel #ops --quiet\n", 0, nullptr},
    {"# and a space in text", "COLLECTOR_NAME = Physics # 2\n", 0, nullptr},
    {"# in a macro for text", "A = pool # 2\nB = $(A)\nCOLLECTOR_NAME = $(B)\n", 0, nullptr},
    {"# in a macro for a string", "A = pool #2\nSTART = Name == \"$(A)\"\n", 0, nullptr},
    {"# in a path", "EXECUTE = /scratch/disk #2\n", 0, nullptr},
    {"# in a macro for text and a number", "A = 4 # x\nNUM_CPUS = $(A)\nCOLLECTOR_NAME = $(A)\n", 1,
     nullptr},
    {"# in a macro for a list", "A = a #b\nALLOW_READ = $(A)\n", 0,
     "#b\nA = a\nALLOW_READ = $(A)\n"},
    {"# in an advertised macro", "A = 4 # x\nSTARTD_ATTRS = A\n", 0,
     "# x\nA = 4\nSTARTD_ATTRS = A\n"},
    {"a dash in text", "COLLECTOR_NAME = Physics \u2013 north\n", 0, nullptr},
    {"$NAME in text", "COLLECTOR_NAME = $UID_DOMAIN\n", 1, nullptr},
    {"$NAME in a string", "START = Name == \"$UID_DOMAIN\"\n", 1, nullptr},
    {"a boolean that is also text", YES "COLLECTOR_NAME = $(TRUST_UID_DOMAIN)\n", 1, nullptr},
    {"precedence", "A = 1 + 1\nNUM_CPUS = $(A) * 2\n", 1, nullptr},
    {"an attribute reference", "A = Other\nSTARTD_ATTRS = A\n", 0, nullptr},
    {"+= on text", "COLLECTOR_NAME += north\n", 1, nullptr},
    {"export of a knob that is set", "NUM_CPUS = 2\nexport NUM_CPUS=4\n", 1, nullptr},

    {"a rename of an empty list", "HOSTALLOW_ADMINISTRATOR =\n", 0, nullptr},
    {"a rename of an overridden list", "HOSTALLOW_WRITE = old\nHOSTALLOW_WRITE = *\n", -1, nullptr},
    {"a rename beside an unread source", "include command : a\nA = 1\nSTARTD_EXPRS = A\n", 0,
     nullptr},

    {"a rename to a removed knob", "HOSTALLOW_OWNER = a.example.org\n", -1, nullptr},
    {"a fix that uncovers a finding", "JOB_START_COUNT = \"0\"\n" YES, 1,
     "JOB_START_COUNT = \"0\"\n" TRUE},
    {"a fix that is rejected by bisection", "N = 0 # x\nJOB_START_COUNT = $(N)\n" YES, 1,
     "N = 0 # x\nJOB_START_COUNT = $(N)\n" TRUE},
};

static void test_fix_result_matches(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    write_file(fixture, "c", row->text);
    write_file(fixture, "macroc.yaml", "release: 25.7.2\n");
    assert_int_equal(strstr(MACROC(fixture, "lint", "c").err, "--fix") != nullptr,
                     row->expected != nullptr);
    if (!row->expected)
        assert_not_contains(MACROC(fixture, "lint", "c", "--format", "json").out, "\"safe\": true");
    RunResult run = MACROC(fixture, "lint", "--fix", "c");
    assert_string_equal(read_file(fixture, "c"), row->expected ? row->expected : row->text);
    assert_not_contains(run.err, "--fix");
    if (row->status >= 0)
        assert_status(run, row->status);
}

static const ScriptCase scripts[] = {
    {"only the configuration in a directory",
     "echo 'name: site' >play.yml; macroc lint --fix . >/dev/null; cat a play.yml", 0,
     TRUE "name: site\n", "fixed 1 finding in 1 file\n"},
    {"hard links", "ln a b; macroc lint --fix a; stat -c %h a; cat b", 0, "2\n" TRUE, "fixed 1"},
    {"a hard link that shrinks",
     "echo 'NUM_CPUS = \"4\"' >a; ln a b; macroc lint --fix a b >/dev/null; cat b", 0,
     "NUM_CPUS = 4\n", " in 1 file\n"},
    {"a failed write restores hard links",
     "echo 'ENABLE_SSH_TO_JOB = no' >z; yes '' | head -n 9000 >>z; ln a b; ln z y; cp z original; "
     "(ulimit -f 4; macroc lint --fix a z); echo $?; cmp z original; cat b",
     0, "2\n" YES, "cannot write z"},
    {"a pool", "echo 'hosts: {m: , n: }' >p; macroc lint --fix a --pool p; cat a", 0, TRUE,
     "fixed 1"},
};

static void test_script_output_matches(void **state)
{
    write_file(*state, "a", YES);
    check_script(*state);
}

/* Each is valid as typed, and sets `knob`. No two rows of either table set the same name. */
static const struct {
    const char *knob, *text;
} valid_statements[] = {
    {"COLLECTOR_NAME", "COLLECTOR_NAME = Physics # 2 \u2013 ${LOG}\n"},
    {"STARTD_CRON_n_ARGS",
     CRON_JOB "STARTD_CRON_n_ARGS = --channel #ops $(CHANNEL)\nCHANNEL = a # $LOG\n"},
    {"EXECUTE", "EXECUTE = /scratch/\u201cdisk\u201d #2\n"},
    {"JOB_START_DELAY", "SUM = 1 + 1\nJOB_START_DELAY = $(SUM) * 2\n"},
    {"Label", "Label = Other\nSCHEDD_ATTRS = Label\n"},
    {"WANT_VACATE", "WANT_VACATE = Name == \"$UID_DOMAIN # $(NOTE)\"\nNOTE = a # b\n"},
    {"EMAIL_SIGNATURE", "EMAIL_SIGNATURE @=end\nCall \u2014 # 5\n@end\n"},
    {"STARTD_SLOT_ATTRS", "STARTD_SLOT_ATTRS = State\nSUSPEND = slot1_Activity =?= \"Busy\"\n"},
    {"UNUSED_TEXT", "UNUSED_TEXT = a # b \u2013 $LOG\n"},
    {"MAX_JOBS_RUNNING", "MAX_JOBS_RUNNING : 10\n"},
};

static const char *const faulty_names[] = {"TRUST_UID_DOMAIN",
                                           "START",
                                           "export NUM_CPUS",
                                           "STARTD_EXPRS",
                                           "MINE",
                                           "CONDOR_HOST",
                                           "JOB_START_COUNT",
                                           "HOSTALLOW_OWNER",
                                           "HOSTALLOW_WRITE",
                                           "ALLOW_DAEMON",
                                           "DAEMON_LIST",
                                           "SCHEDD.S1.JOB_STOP_COUNT"};
static const char *const faulty_operators[] = {" = ", " = ", " = ", " += ", " : ", "\u00a0= "};
static const char *const faulty_values[] = {
    "yes",        "\"0\"",      "\"*\"",      "${MINE}",     "$( MINE )",
    "$(MINE)",    "0 # remark", "* # remark", "no # remark", "\u201cq\u201d",
    "1 \u2013 2", "$SUM",       "STRATD"};

#define PICK(seed, choices) (choices)[generate_random(seed, COUNT(choices))]

static size_t count_rule_findings(Str report, const char *rule, Arena *arena)
{
    Str tag = str_printf(arena, " [%s]\n", rule);
    size_t count = 0;
    for (size_t offset; (offset = str_find(report, tag)) != STR_NONE; count++)
        report = str_skip(report, offset + tag.len);
    return count;
}

static void test_random_fix_preserves_values_and_adds_no_finding(void **state)
{
    Fixture *fixture = *state;
    uint64_t seed = 12;
    size_t changed_count = 0;
    for (int iteration = 0; iteration < 80; iteration++) {
        Buf text = {.arena = fixture->arena};
        Buf query = {.arena = fixture->arena};
        buf_add_c(&text, "UID_DOMAIN = example.org\nLOG = /log\n");
        buf_add_c(&query, "macroc get --any-host -c c UID_DOMAIN");
        for (size_t i = 0; i < COUNT(valid_statements); i++) {
            if (generate_random(&seed, 2)) {
                buf_add_c(&text, valid_statements[i].text);
                buf_printf(&query, " %s", valid_statements[i].knob);
            }
            if (generate_random(&seed, 3))
                continue;
            buf_add_c(&text, PICK(&seed, faulty_names));
            buf_add_c(&text, PICK(&seed, faulty_operators));
            buf_printf(&text, "%s\n", PICK(&seed, faulty_values));
        }
        write_file(fixture, "c", buf_get_c_string(&text));
        RunResult values = run_shell(fixture, buf_get_c_string(&query));
        Str before = str_from_c(MACROC(fixture, "lint", "c").out);
        MACROC(fixture, "lint", "--fix", "c");
        changed_count += strcmp(read_file(fixture, "c"), text.ptr) != 0;
        Str after = str_from_c(MACROC(fixture, "lint", "c").out);
        for (size_t i = 0; i < rule_get_count(); i++)
            if (count_rule_findings(after, rule_get_by_index(i).id, fixture->arena) >
                count_rule_findings(before, rule_get_by_index(i).id, fixture->arena))
                fail_msg("--fix adds a finding of %s to:\n%s", rule_get_by_index(i).id, text.ptr);
        if (!values.status && strcmp(run_shell(fixture, query.ptr).out, values.out) != 0)
            fail_msg("--fix changes a valid value in:\n%s", text.ptr);
    }
    assert_true(changed_count >= 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_random_fix_preserves_values_and_adds_no_finding)};
    return RUN_ROWS(rows, test_fix_result_matches) | RUN_ROWS(scripts, test_script_output_matches) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
