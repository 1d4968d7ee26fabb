/* A baseline entry covers one finding about its subject on its hosts, whatever its message. */
#include "lint/baseline.h"
#include "support/script.h"

/* `lint` prints the exit status and the rule and hosts of each finding. */
#define PRELUDE                                                                                    \
    "record() { macroc lint c --baseline b --write-baseline \"$@\"; }; "                           \
    "lint() { macroc lint c --baseline b \"$@\" >report; echo $?; "                                \
    "grep -o -e '\\[[a-z-]*]$' -e 'on [0-9]* hosts*: .*' report || true; }; "
#define SLOTS "printf 'SLOT_TYPE_1 = cpus=1, memory=8000\\nNUM_SLOTS_TYPE_1 = 4\\n' >c; "
#define DAEMONS "printf 'DAEMON_LIST = MASTER $(EXTRA)\\nEXTRA = FOO\\n' >c; "
#define REWORD "sed -i 's/\"message\": .*/\"message\": \"reworded\",/' b; "
#define TO_VERSION_1                                                                               \
    "sed -i -e 's/\"version\": 2/\"version\": 1/' -e 's/\"subject\"/\"a\"/' -e "                   \
    "'s/\"hosts\"/\"b\"/' b; "

static const ScriptCase scripts[] = {
    {"recorded hosts", SLOTS "record --pool pool; lint --pool pool; lint --pool pool --host old", 0,
     "0\n0\n", ""},
    {"new hosts", SLOTS "record --pool pool; sed -i s/8000/80000/ c; lint --pool pool", 0,
     "1\n[slot-overcommit]\non 100 hosts: n[1-100]\n", ""},
    {"another resource on a recorded host",
     SLOTS "record --pool pool; sed -i 's/cpus=1, memory=8000/cpus=2, memory=800/' c; lint --pool "
           "pool --host old",
     0, "1\n[slot-overcommit]\n", ""},
    {"compile on a recorded host",
     SLOTS "record --pool pool; macroc compile c --baseline b --pool pool --host old >/dev/null", 0,
     "", ""},
    {"one host does not cover the pool",
     SLOTS "sed -i s/8000/80000/ c; record --pool pool --host n1; lint --pool pool --host n1; lint "
           "--pool pool --host n2",
     0, "0\n1\n[slot-overcommit]\n", ""},
    {"a host without a name",
     SLOTS "set -- --fact DETECTED_CPUS=4 --fact DETECTED_MEMORY=4000; record \"$@\"; lint \"$@\"; "
           "lint --pool pool --host old",
     0, "0\n1\n[slot-overcommit]\n", ""},
    {"a finding that needs no fact covers new hosts",
     "echo 'NUM_CPUS = x' >c; record --pool pool; echo '  added: ' >>pool; lint --pool pool; lint",
     0, "0\n0\n", ""},
    {"a finding in one host's branch",
     "printf 'BIG = $(DETECTED_CPUS) < 8\\nif $INT(BIG)\\nNUM_CPUS = x\\nendif\\n' >c; record "
     "--pool pool; "
     "sed -i 's/< 8/< 80/' c; lint --pool pool",
     0, "1\n[bad-type]\non 100 hosts: n[1-100]\n", ""},
    {"a subject for each host",
     "echo 'DAEMON_LIST = MASTER X$(DETECTED_CPUS)' >c; record --pool pool; lint --pool pool; grep "
     "-c subject b",
     0, "0\n2\n", ""},

    {"an added item",
     DAEMONS "record; sed -i 's/FOO/FOO STRATD/' c; lint; grep -c '`FOO`' report || true", 0,
     "1\n[daemon-list]\n0\n", ""},
    {"a replaced item", DAEMONS "record; sed -i s/FOO/STRATD/ c; lint", 0, "1\n[daemon-list]\n",
     ""},
    {"a removed item", DAEMONS "sed -i 's/FOO/FOO BAR/' c; record; sed -i 's/FOO //' c; lint", 0,
     "0\n", ""},
    {"an item after many",
     DAEMONS
     "sed -i \"s/FOO/$(seq -s ' ' -f D%g 30) END/\" c; record; sed -i 's/END/END STRATD/' c; lint",
     0, "1\n[daemon-list]\n", ""},
    {"a continuation line",
     "printf 'START = true \\\\\\n && a == undefined\\n' >c; record; lint --strict; sed -i 's/a "
     "==/b ==/' c; lint --strict",
     0, "0\n1\n[suspicious-comparison]\n", ""},

    {"reworded messages", DAEMONS "record; " REWORD "lint", 0, "0\n", ""},
    {"version 1, reworded", DAEMONS "record; " TO_VERSION_1 REWORD "lint", 0, "0\n", ""},
    {"version 1 covers every host",
     SLOTS "record --pool pool; " TO_VERSION_1 "sed -i s/8000/80000/ c; lint --pool pool", 0, "0\n",
     "version 1"},
    {"version 1 covers one finding for each entry",
     DAEMONS "record; " TO_VERSION_1 "sed -i 's/FOO/FOO STRATD/' c; lint", 0,
     "1\n[daemon-list]\n[daemon-list]\n", ""},
    {"hosts must be a list", SLOTS "record --pool pool; sed -i 's/\"old\"/[]/' b; lint", 0, "2\n",
     "`hosts` must be a list"},
};

static void test_script_output_matches(void **state)
{
    Fixture *fixture = *state;
    ScriptCase script = *(const ScriptCase *)fixture->row;
    script.script = str_printf(fixture->arena, "%s%s", PRELUDE, script.script).ptr;
    fixture->row = &script;
    write_file(fixture, "pool",
               "hosts:\n  old: {DETECTED_CPUS: 4, DETECTED_MEMORY: 4000}\n"
               "  n[1-100]: {DETECTED_CPUS: 16, DETECTED_MEMORY: 64000}\n");
    check_script(fixture);
}

/* The fingerprint of a finding with no source is the only one that version 1 took from a message.
 */
static void test_finding_without_source_matches_after_rewording(void **state)
{
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    Findings findings = {.arena = arena};
    Finding *finding = findings_add(&findings, SEVERITY_WARNING, "not-read", (Span){}, "old text");
    Buf version_2 = {.arena = arena};
    baseline_write_json(&version_2, &findings);
    finding->message = STR("new text");
    const char *texts[] = {
        buf_get_c_string(&version_2),
        "{\"version\": 1, \"findings\": [{\"rule\": \"not-read\", \"severity\": "
        "\"warning\", \"message\": \"old text\", \"fingerprint\": \"0123456789abcdef\"}]}"};
    for (size_t i = 0; i < COUNT(texts); i++) {
        write_file(fixture, "b", texts[i]);
        const Baseline *baseline =
            baseline_read_file(arena, str_from_c(get_scratch_path(fixture, "b")), &findings);
        assert_non_null(baseline);
        Fingerprinter fingerprinter = fingerprinter_create(arena);
        finding->rule = "not-read";
        assert_true(baseline_match_findings(baseline, &fingerprinter, nullptr, &findings)[0]);
        finding->rule = "syntax";
        assert_false(baseline_match_findings(baseline, &fingerprinter, nullptr, &findings)[0]);
    }
}

/* Stored baselines contain these hashes, so they must never change. */
static void test_version_2_still_opens(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "DAEMON_LIST = MASTER $(EXTRA)\nEXTRA = FOO\n");
    RunResult run = MACROC(fixture, "lint", "c", "--baseline",
                           get_project_path(fixture, "tests/lint/baseline-version-2.json"));
    assert_status(run, 0);
    assert_string_equal(run.out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_finding_without_source_matches_after_rewording),
                                       TEST(test_version_2_still_opens)};
    return RUN_ROWS(scripts, test_script_output_matches) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
