#include "support/harness.h"

static const char config[] = "MINE = 2 * 3\n"
                             "STARTD.MINE = 1.5\n"
                             "TRUST_UID_DOMAIN = true\n"
                             "NUM_CPUS = 2 * 2\n"
                             "ALLOW_READ = a, b c\n"
                             "CONDOR_HOST = $(FULL_HOSTNAME)\n"
                             "NUM_SLOTS = 2\n"
                             "NEGOTIATOR_INTERVAL = $(MINE) + 60\n";

static RunResult run_rule(Fixture *fixture, const char *script)
{
    write_file(fixture, "c", config);
    write_file(fixture, "r/own.lua", script);
    return run_shell(fixture, "macroc lint c --rules r --fact DETECTED_MEMORY=8000 2>&1");
}

static RunResult run_check(Fixture *fixture, const char *body)
{
    return run_rule(fixture,
                    str_printf(fixture->arena, "return {check = function(c)\n%s\nend}", body).ptr);
}

static const struct ApiCase {
    const char *call, *expected;
} api_cases[] = {
    {"c.get('mine')", "2 * 3"},
    {"c.get('NUM_CPUS')", "4"},
    {"c.get('MINE', 'STARTD')", "1.5"},
    {"c.get('NEVER_SET')", "nil"},
    {"c.get('CONDOR_HOST')", "nil unknown"},
    {"c.get('MASTER_BACKOFF_CEILING')", "3600"},
    {"c.number('MINE'), c.number('MINE', 'STARTD'), c.number('ALLOW_READ')", "6 1.5 nil"},
    {"c.number('CONDOR_HOST')", "nil unknown"},
    {"c.boolean('TRUST_UID_DOMAIN')", "true"},
    {"table.concat(c.list('ALLOW_READ'), '|'), #c.list('NEVER_SET')", "a|b|c 0"},
    {"c.list('CONDOR_HOST')", "nil unknown"},
    {"#c.knobs()", "8"},
    {"c.fact('DETECTED_MEMORY') + 1, c.fact('OPSYS')", "8001 nil"},
    {"#c.slots(), c.slots()[2].id, c.slots()[2].resources.Memory, c.slots()[1].partitionable",
     "2 2 4000 true"},
    {"(function(t) for i = 1, 250 do t[i] = ('x'):rep(1024):rep(1024) end return #t end){}", "250"},
    {"io, os, require, load, probe", "nil nil nil nil nil"},
};

static void test_api_call_returns_expected(void **state)
{
    Fixture *fixture = *state;
    const struct ApiCase *row = fixture->row;
    RunResult run = run_check(fixture, str_printf(fixture->arena, "print(%s)", row->call).ptr);
    assert_status(run, 0);
    assert_contains(run.out, str_printf(fixture->arena, "note: %s [", row->expected).ptr);
}

static const struct ScriptErrorCase {
    const char *name, *script, *expected_output;
} error_cases[] = {
    {"a syntax error", "\nreturn {", "r/own.lua:2:1: error: "},
    {"no table", "return 1", "must return a table with a function `check`"},
    {"a bad severity", "return {severity = 'fatal', check = print}", "`severity` must be"},
    {"a summary that is not a string", "return {summary = {}, check = print}", "must be a string"},
    {"an error in the check", "return {check = function(c)\n\nerror('oh') end}",
     "r/own.lua:3:1: error: oh [bad-site-rule]"},
    {"a bad argument", "return {check = function(c) c.report('A') end}", "'report'"},
    {"an empty message", "return {check = function(c) c.report('A', '') end}", "is empty"},
    {"memory just above the limit",
     "return {check = function() local t = {} for i = 1, 256 do t[i] = ('x'):rep(1024):rep(1024) "
     "end end}",
     "limit of 256 MiB [bad-site-rule]"},
    {"endless findings",
     "return {check = function(c) local m = ('x'):rep(2000)\n"
     "while true do pcall(c.report, 'A', m, {note = m, help = m}) end end}",
     "limit of 256 MiB"},
};

static void test_script_error_is_reported(void **state)
{
    Fixture *fixture = *state;
    const struct ScriptErrorCase *row = fixture->row;
    RunResult run = run_rule(fixture, row->script);
    assert_status(run, 1);
    assert_contains(run.out, row->expected_output);
}

static void test_site_findings_follow_policy(void **state)
{
    Fixture *fixture = *state;
    RunResult run =
        run_check(fixture, "c.report('MINE', '%s', {subsystem = 'STARTD', note = 'n', help = "
                           "'h'}) c.report('NEVER_SET', 'absent')");
    assert_contains(run.out, "c:2:1: warning: %s [own]\n  2 | STARTD.MINE = 1.5\n"
                             "    | ^^^^^^^^^^^\nnote: n\nhelp: h\n");
    assert_contains(run.out, "c:1:1: warning: absent [own]\n");
    assert_status(MACROC(fixture, "lint", "c", "--rules", "r", "--severity", "own=error"), 1);
    assert_status(MACROC(fixture, "compile", "c", "--any-host", "--rules", "r", "--strict"), 1);
    assert_contains(MACROC(fixture, "lint", "c", "--rules", "r", "--format", "sarif").out,
                    "\"id\": \"own\"");
    assert_contains(MACROC(fixture, "rules", "--rules", "r").out, "This site\n  own ");
    write_file(fixture, "c", "# macroc: ignore own\nTRUST_UID_DOMAIN = true\n");
    assert_string_equal(MACROC(fixture, "lint", "c", "--rules", "r", "--rules", "./r").out, "");
}

static void test_rule_names_and_directories_are_validated(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "");
    write_file(fixture, "r/README", "");
    assert_status(MACROC(fixture, "lint", "c", "--rules", "r"), 2);
    assert_status(MACROC(fixture, "lint", "c", "--rules", "absent"), 2);
    write_file(fixture, "r/syntax.lua", "return {check = print}");
    write_file(fixture, "r/a b.lua", "return {check = print}");
    RunResult run = MACROC(fixture, "lint", "c", "--rules", "r");
    assert_status(run, 1);
    assert_contains(run.err, "that name is already in use");
    assert_contains(run.err, "only letters");
}

static void test_sample_rules_run(void **state)
{
    Fixture *fixture = *state;
    const char *samples = get_project_path(fixture, "samples/rules");
    write_file(fixture, "pool.yaml",
               "hosts:\n  lean[1-90]: {DETECTED_CPUS: 8, DETECTED_MEMORY: 8000}\n"
               "  rich[1-90]: {DETECTED_CPUS: 8, DETECTED_MEMORY: 64000}\n");
    write_file(fixture, "c",
               "SEC_DEFAULT_AUTHENTICATION = REQUIRED\nSEC_DEFAULT_INTEGRITY = required\n"
               "SCHEDD.SEC_WRITE_INTEGRITY = OPTIONAL\n"
               "NUM_SLOTS_TYPE_1 = 2\nSLOT_TYPE_1 = 50%\n");
    RunResult run = MACROC(fixture, "lint", "c", "--pool", "pool.yaml", "--rules", samples);
    assert_string_equal(run.err, "checked 1 file: 1 error, 1 warning\n");
    assert_contains(run.out, "c:3:1: error: SEC_WRITE_INTEGRITY is OPTIONAL");
    assert_contains(run.out, "on 180 hosts");
    assert_contains(run.out, "c:5:1: warning: slot 1 has 1000 MiB for each CPU [memory-per-cpu]");
    assert_contains(run.out, "on 90 hosts: lean[1-90]\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_site_findings_follow_policy),
        TEST(test_rule_names_and_directories_are_validated),
        TEST(test_sample_rules_run),
    };
    return RUN_ROWS(api_cases, test_api_call_returns_expected) |
           RUN_ROWS(error_cases, test_script_error_is_reported) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
