/* The append operators and other syntax, in releases on both sides of their boundaries. */
#include "lint/rule_rows.h"

#define NEW_RELEASE .options = "--release 25.14.1"
#define OLD_RELEASE .options = "--release 25.7.2"
#define TRANSFORM(body) "JOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T @=end\n" body "\n@end\n"

static const RuleRow rows[] = {
    {"an append loses nothing", NEW_RELEASE, .files = "use ROLE : Submit\nDAEMON_LIST += STARTD\n",
     .expected = ""},
    {"an append overrides nothing", NEW_RELEASE,
     .files = "FLOCK_TO = a.example.org\nFLOCK_TO +,= b.example.org\n", .expected = ""},
    {"an assignment loses an append", NEW_RELEASE,
     .files = "DAEMON_LIST += STARTD\nDAEMON_LIST = MASTER\n", .expected = "2:W:lost-append"},
    {"an equal assignment loses what preceded the append", NEW_RELEASE,
     .files = "DAEMON_LIST = STARTD\nDAEMON_LIST += MASTER\nDAEMON_LIST = MASTER\n",
     .expected = "3:W:lost-append"},
    {"a fault in an appended value is located", NEW_RELEASE,
     .files = "DAEMON_LIST = MASTER\nDAEMON_LIST +,= SCHEDD\nDAEMON_LIST +,= $(NOTHING_SETS_THIS) "
              "STARTD\n",
     .expected = "3:W:undefined-macro", .expected_output = ":3:19:"},
    {"an append to an unset name leaves no separator", NEW_RELEASE,
     .files = "SYSTEM_PERIODIC_HOLD +||= NumJobStarts > 9\n", .expected = ""},
    {"an appended number is invalid", NEW_RELEASE, .files = "UPDATE_INTERVAL += 5\n",
     .expected = "1:E:bad-type"},
    {"an append in a false branch is not a whole value", NEW_RELEASE,
     .files = "if false\nUPDATE_INTERVAL +*= 0.5 * 2\nendif\n", .expected = ""},
    {"the appended value needs parentheses", NEW_RELEASE,
     .files = "START = Cpus > 1\nSTART +&&= Memory > 1 || Disk > 1\nSTART +&&= true\n",
     .expected = "2:W:precedence 3:W:precedence",
     .expected_output = "| START +&&= (Memory > 1 || Disk > 1)\n"},
    {"the earlier value needs parentheses", NEW_RELEASE,
     .files = "START = Cpus > 1 || Disk > 1\nSTART +&&= Memory > 1\n", .expected = "2:W:precedence",
     .expected_output = "START = ($(START)) && Memory > 1",
     .fixed = "START = Cpus > 1 || Disk > 1\nSTART +&&= Memory > 1\n"},
    {"no space before the operator", NEW_RELEASE, .files = "DAEMON_LIST+,=STARTD\n",
     .expected = "1:E:bad-assignment", .fixed = "DAEMON_LIST +,=STARTD\n"},
    {"an unknown separator", NEW_RELEASE, .files = "DAEMON_LIST +-= STARTD\n",
     .expected = "1:E:syntax"},
    {"a word before the operator", NEW_RELEASE, .files = "export FLOCK_TO += a.example.org\n",
     .expected = "1:E:bad-assignment"},
    {"a continuation swallows an append", NEW_RELEASE,
     .files = "FLOCK_TO = a.example.org \\\nDAEMON_LIST += STARTD\n",
     .expected = "1:E:swallowed-line"},
    {"an older release replaces", OLD_RELEASE,
     .files = "DAEMON_LIST = MASTER\nDAEMON_LIST += STARTD\n", .expected = "2:E:bad-assignment",
     .expected_output = "before 25.11",
     .fixed = "DAEMON_LIST = MASTER\nDAEMON_LIST = $(DAEMON_LIST) STARTD\n"},
    {"an older release ignores a separator", OLD_RELEASE, .files = "START +&&= Cpus > 1\n",
     .expected = "1:E:bad-assignment", .expected_output = "START = $(START) && Cpus > 1",
     .fixed = "START +&&= Cpus > 1\n"},
    {"a variable of a transform appends", NEW_RELEASE,
     .files = TRANSFORM("v = 1\nv +*= 2\nSET Weight $(v)"), .expected = ""},
    {"but not in an older release", OLD_RELEASE,
     .files = TRANSFORM("v = 1\nv +*= 2\nSET Weight $(v)"), .expected = "4:E:bad-assignment"},
    {"a bracketed transform is deprecated", OLD_RELEASE, .files = TRANSFORM("[ set_Tier = 1; ]"),
     .expected = "2:N:deprecated-knob"},
    {"and then ignored", .options = "--release 25.8.2", .files = TRANSFORM("[ set_Tier = 1; ]"),
     .expected = "2:E:syntax", .expected_output = "the schedd ignores"},
};

static int lint_chain(Fixture *fixture, int operator_count, const char *release)
{
    Buf text = {.arena = fixture->arena};
    buf_add_c(&text, "START = true");
    for (int i = 0; i < operator_count; i++)
        buf_add_c(&text, " && true");
    write_file(fixture, "condor_config", buf_get_c_string(&text));
    return MACROC(fixture, "lint", "--release", release, "condor_config").status;
}

static void test_operator_depth_is_checked(void **state)
{
    assert_int_equal(lint_chain(*state, 400, "25.13.2"), 0);
    assert_int_equal(lint_chain(*state, 401, "25.13.2"), 1);
    assert_int_equal(lint_chain(*state, 401, "25.12.2"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_operator_depth_is_checked)};
    return cmocka_run_group_tests(tests, nullptr, nullptr) +
           RUN_ROWS(rows, test_findings_match_row);
}
