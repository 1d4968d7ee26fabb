/* removed-knob is an error only for a lost function or protection. */
#include "lint/rule_rows.h"

static const RuleRow rows[] = {
    {"leftovers lose nothing",
     .files = "CKPT_SERVER_HOST = ckpt.example.org\nUSE_CKPT_SERVER = false\n",
     .expected = "1:W:removed-knob 2:W:removed-knob", .expected_output = "the line does nothing"},
    {"an enabled feature is lost", .files = "USE_CKPT_SERVER = True\n",
     .expected = "1:E:removed-knob",
     .expected_output = "jobs no longer store checkpoints on a server"},
    {"a word that starts with t is true", .files = "GLEXEC_JOB = t\n",
     .expected = "1:E:removed-knob"},
    {"a count of zero loses nothing", .files = "NONE = 0\nMAX_NUM_CPUS = $(NONE)\n",
     .expected = "2:W:removed-knob"},
    {"a count above zero is lost", .files = "MAX_NUM_CPUS = 4\n", .expected = "1:E:removed-knob"},
    {"the final value decides", .files = "GLEXEC_JOB = true\nGLEXEC_JOB = false\n",
     .expected = "1:W:overridden 1:W:removed-knob 2:W:removed-knob"},
    {"a list that expands to nothing loses nothing", .files = "NONE =\nHOSTDENY_WRITE = $(NONE)\n",
     .expected = "2:W:removed-knob"},
    {"a prefixed setting is lost", .files = "STARTD.GLEXEC_JOB = true\n",
     .expected = "1:E:removed-knob"},
    {"an item missing from the replacement is lost",
     .files = "HOSTDENY_WRITE = a, b\nDENY_WRITE = a\n", .expected = "1:E:removed-knob",
     .expected_output = "move its value into DENY_WRITE"},
    {"a replacement with every item loses nothing",
     .files = "HOSTDENY_WRITE = a, b\nDENY_WRITE = B c a\n", .expected = "1:W:removed-knob"},
    {"a replacement that denies everyone loses nothing",
     .files = "HOSTDENY_CONFIG = a\nDENY_CONFIG = *\n", .expected = "1:W:removed-knob"},
    {"a replacement from a template counts",
     .files = "use SECURITY : Host_Based\nHOSTALLOW_READ = a\n", .expected = "2:W:removed-knob"},
    {"routes are lost where the job router runs",
     .files = "DAEMON_LIST = MASTER JOB_ROUTER\nJOB_ROUTER_ENTRIES_FILE = /etc/routes\n",
     .expected = "2:E:removed-knob",
     .fixed = "DAEMON_LIST = MASTER JOB_ROUTER\nJOB_ROUTER_ENTRIES_FILE = /etc/routes\n"},
    {"routes are lost where it runs under another name",
     .files =
         "DAEMON_LIST = MASTER R2\nR2 = $(JOB_ROUTER)\nJOB_ROUTER_ENTRIES_FILE = /etc/routes\n",
     .expected = "3:E:removed-knob"},
    {"routes are not lost where it does not run",
     .files = "DAEMON_LIST = MASTER SCHEDD\nJOB_ROUTER_ENTRIES_FILE = /etc/routes\n",
     .expected = "2:W:removed-knob"},
    {"a fact is not empty", .files = "HOSTALLOW_WRITE = $(FULL_HOSTNAME)\n",
     .expected = "1:E:removed-knob"},
    {"the OWNER level is not renamed", .files = "HOSTALLOW_OWNER = a\nHOSTDENY_OWNER_STARTD = b\n",
     .expected = "1:W:removed-knob 2:W:removed-knob",
     .expected_output = "use DENY_ADMINISTRATOR_STARTD",
     .fixed = "HOSTALLOW_OWNER = a\nHOSTDENY_OWNER_STARTD = b\n"},
    {"the last release that reads it", .files = "NAMED_CHROOT = a=/a\n", .expected = "",
     .options = "--release 25.4.0"},
    {"the first release that does not", .files = "NAMED_CHROOT = a=/a\n",
     .expected = "1:E:removed-knob", .options = "--release 25.5.1",
     .expected_output = "the last release known to have it is 25.4"},
    {"a series without the backport", .files = "SEC_ENABLE_TOKEN_FETCH = false\n",
     .expected = "1:W:removed-knob", .options = "--release 23.0.3",
     .expected_output = "the next release that reads it is 23.0.22"},
    {"a series with the backport", .files = "SEC_ENABLE_TOKEN_FETCH = false\n", .expected = "",
     .options = "--release 24.0.10"},
    {"an unknown patch release may have a backport", .files = "KEEP_DATA_CLAIM_IDLE = 60\n",
     .expected = "", .options = "--release 25.0.99"},
    {"a knob of the newest release is typed", .files = "CCB_OUTBOUND_TTL = 0\n",
     .expected = "1:E:out-of-range", .options = "--release 25.14.1"},
};

static const RuleRow template_rows[] = {
    {"a hole as the value", .files = "HOSTALLOW_WRITE = {{ a }}, {{ b }}{{ c }}\n",
     .expected = "1:W:removed-knob"},
    {"a hole through a macro", .files = "HOSTS = {{ a }}\nHOSTALLOW_WRITE = $(HOSTS)\n",
     .expected = "2:W:removed-knob"},
    {"literal text beside a hole", .files = "HOSTALLOW_WRITE = *.{{ domain }}\n",
     .expected = "1:E:removed-knob"},
    {"a hole in a boolean", .files = "GLEXEC_JOB = t{{ a }}\n", .expected = "1:W:removed-knob"},
    {"a hole that may be an item of the replacement",
     .files = "HOSTDENY_WRITE = a.{{ domain }}\nDENY_WRITE = a.example.org\n",
     .expected = "1:W:removed-knob"},
    {"a hole in the replacement", .files = "HOSTDENY_WRITE = a\nDENY_WRITE = {{ a }}\n",
     .expected = "1:W:removed-knob"},
    {"a hole that may assign the replacement", .files = "HOSTDENY_WRITE = a\n{{ more }}\n",
     .expected = "1:W:removed-knob"},
    {"a hole in DAEMON_LIST", .files = "DAEMON_LIST = MASTER {{ a }}\nUSE_CKPT_SERVER = true\n",
     .expected = "2:W:removed-knob"},
    {"a reader beside a hole in DAEMON_LIST",
     .files = "DAEMON_LIST = MASTER SCHEDD {{ a }}\nUSE_CKPT_SERVER = true\n",
     .expected = "2:E:removed-knob"},
    {"a hole in DAEMON_LIST and a knob of every daemon",
     .files = "DAEMON_LIST = {{ a }}\nGLEXEC_JOB = true\n", .expected = "2:E:removed-knob"},
    {"a hole that may assign DAEMON_LIST",
     .files = "DAEMON_LIST = MASTER\nUSE_CKPT_SERVER = true\n{{ more }}\n",
     .expected = "2:W:removed-knob"},
};

static void test_template_severity(void **state)
{
    Fixture *fixture = *state;
    const RuleRow *row = fixture->row;
    write_bytes(fixture, "site.conf.j2", str_from_c(row->files));
    RunResult run = run_shell(fixture, "macroc lint site.conf.j2");
    assert_string_equal(summarize_findings(fixture, row, str_from_c(run.out)), row->expected);
}

static void test_compile_stops_only_for_a_loss(void **state)
{
    Fixture *fixture = *state;
    write_bytes(fixture, "harmless.conf",
                STR("CKPT_SERVER_HOST = ckpt.example.org\nUSE_CKPT_SERVER = false\n"));
    write_bytes(fixture, "lost.conf", STR("HOSTALLOW_WRITE = *.example.org\n"));
    assert_status(run_shell(fixture, "macroc compile harmless.conf --any-host"), 0);
    assert_status(run_shell(fixture, "macroc compile lost.conf --any-host"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_compile_stops_only_for_a_loss)};
    return cmocka_run_group_tests(tests, nullptr, nullptr) +
           RUN_ROWS(rows, test_findings_match_row) +
           RUN_ROWS(template_rows, test_template_severity);
}
