/* The diagnostic registry, and the script that collects its rows. */
#include "lint/rule.h"
#include "support/harness.h"

static const char *list_emitted_ids(Fixture *fixture, const char *directory)
{
    const char *script = get_project_path(fixture, "tests/lint/list_emitted_ids.py");
    RunResult run =
        run_program(fixture, (const char *const[]){"python3", "-B", script, directory, nullptr});
    assert_status(run, 0);
    return run.out;
}

static void test_registry_matches_emitted_ids(void **state)
{
    Fixture *fixture = *state;
    Str ids = str_from_c(list_emitted_ids(fixture, get_project_path(fixture, "macroc")));
    for (size_t i = rule_get_count(); i < registry_get_count(); i++)
        if (!list_has_item(ids, str_from_c(rule_get_by_index(i).id)))
            fail_msg("`%s` is registered, but never emitted", rule_get_by_index(i).id);
    Rule row;
    for (Str id; str_next_token(&ids, "\n", &id);)
        if (!registry_find_by_id(id, &row))
            fail_msg("`%.*s` is emitted, but not registered", STR_ARG(id));
}

static void test_scanner_finds_each_form_of_id(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "a.c",
               "#define RULE_A \"a\"\n"
               "void add(List *list, const char *rule, const char *text);\n"
               "void run(void) { add(get(1, 2), flag ? \"b\" : \"c\", \"text\");\n"
               "  add(list, RULE_A, \"text\"); add(list, names[2], \"text\");\n"
               "  finding->rule = \"d\"; /* add(list, \"comment\", 0) */ }\n");
    assert_string_equal(list_emitted_ids(fixture, "."), "a\nb\nc\nd\nnames[2]\n");
}

static void test_every_id_is_unique_and_described(void **state)
{
    Fixture *fixture = *state;
    for (size_t i = 0; i < registry_get_count(); i++) {
        Rule row = rule_get_by_index(i);
        RunResult run = MACROC(fixture, "rules", row.id);
        assert_status(run, 0);
        assert_contains(run.out, row.summary);
    }
    assert_contains(MACROC(fixture, "rules", "BAD-JOB", "--format", "json").out,
                    "\"rule\": \"bad-job\"");
}

static void test_only_rules_are_configurable(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "condor_config", "");
    RunResult run = MACROC(fixture, "lint", "condor_config", "--ignore", "bad-site-rule");
    assert_status(run, 2);
    assert_contains(run.err, "`bad-site-rule` is a diagnostic that cannot be ignored");
}

static RunResult collect_rows(Fixture *fixture, const char *source)
{
    write_file(fixture, "rows.c", source);
    return run_program(
        fixture, (const char *const[]){
                     "awk", "-f", get_project_path(fixture, "macroc/lint/collect_rules.awk"),
                     get_project_path(fixture, "macroc/lint/rule_text.h"), "rows.c", nullptr});
}

static void test_rows_and_hooks_are_sorted(void **state)
{
    RunResult run =
        collect_rows(*state, "DEFINE_DIAGNOSTIC(A, \"a\");\n"
                             "DEFINE_RULE(B, SLOTS, 100, \"b\", ON_CONFIG(9, check_b));\n"
                             "DEFINE_RULE(\n    C, SLOTS, 20, \"\\\", ON_CONFIG(1, quoted));\",\n"
                             "    ON_CONFIG(10, check_a));\n"
                             "DEFINE_RULE(D, FILES, 500, \"d\");\n");
    assert_status(run, 0);
    const char *const expected_order[] = {"return RULE_D",       "return RULE_C", "return RULE_B",
                                          "return DIAGNOSTIC_A", "= check_b",     "= check_a"};
    const char *rest = run.out;
    for (size_t i = 0; i < COUNT(expected_order); i++)
        assert_non_null(rest = strstr(rest, expected_order[i]));
    assert_not_contains(run.out, "quoted");
}

static void test_invalid_rows_are_rejected(void **state)
{
    RunResult run = collect_rows(*state, "\nDEFINE_RULE(A, SLOT, 10, \"a\");\n");
    assert_status(run, 1);
    assert_contains(run.err, "rows.c:2: invalid rule A");
    run = collect_rows(*state, "DEFINE_RULE(A, SLOTS, 10, \"a\", ON_FILE(1, check_a));\n");
    assert_status(run, 1);
    assert_contains(run.err, "rows.c:1: invalid hook ON_FILE");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_registry_matches_emitted_ids),     TEST(test_scanner_finds_each_form_of_id),
        TEST(test_every_id_is_unique_and_described), TEST(test_only_rules_are_configurable),
        TEST(test_rows_and_hooks_are_sorted),        TEST(test_invalid_rows_are_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
