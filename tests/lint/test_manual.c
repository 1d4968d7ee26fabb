/* Every rule's examples do what the manual says, and the manual is that of the table. */
#include "lint/manual.h"
#include "support/harness.h"

typedef struct {
    const char *id;
    size_t index;
} Row;

static RunResult run_example(Fixture *fixture, const char *directory, const char *example,
                             const char *extra_options)
{
    Rule rule = rule_get_by_index(((const Row *)fixture->row)->index);
    Arena *arena = fixture->arena;
    ExampleFile file;
    for (Str rest = str_from_c(example); example_parse_next_file(&rest, &file);)
        write_bytes(fixture, str_printf(arena, "%s/%.*s", directory, STR_ARG(file.name)).ptr,
                    file.text);
    return run_shell(fixture, str_printf(arena, "set -f; cd %s && %s %s 2>&1 %s", directory,
                                         example_format_command(arena, &rule).ptr, extra_options,
                                         rule.is_compile_only ? ">/dev/null" : "")
                                  .ptr);
}

static void test_rule_examples_match(void **state)
{
    Fixture *fixture = *state;
    Rule rule = rule_get_by_index(((const Row *)fixture->row)->index);
    const char *tag = str_printf(fixture->arena, " [%s]\n", rule.id).ptr;
    assert_contains(run_example(fixture, "bad", rule.bad, "").out, tag);
    RunResult good = run_example(fixture, "good", rule.good, "");
    assert_status(good, 0);
    Str output = str_from_c(good.out);
    assert_true(rule.is_compile_only ? !output.len
                                     : str_has_prefix(output, STR("checked ")) &&
                                           str_has_suffix(output, STR(": no findings\n")));
}

static void test_rules_are_listed_and_described(void **state)
{
    Fixture *fixture = *state;
    const char *list = MACROC(fixture, "rules").out;
    const char *json = MACROC(fixture, "rules", "--format", "json").out;
    for (size_t i = 0; i < rule_get_count(); i++) {
        assert_contains(list, str_printf(fixture->arena, "\n  %s ", rule_get_by_index(i).id).ptr);
        assert_contains(
            json, str_printf(fixture->arena, "\"rule\": \"%s\"", rule_get_by_index(i).id).ptr);
    }
    RunResult run = MACROC(fixture, "rules", "byte-order-mark");
    assert_contains(run.out, "byte-order-mark (error, has a safe fix): ");
    assert_contains(run.out, "\nBad:\n    <U+FEFF>");
    run = MACROC(fixture, "rules", "overcommit");
    assert_status(run, 2);
    assert_contains(run.err, "did you mean `slot-overcommit`?");
    assert_status(MACROC(fixture, "rules", "syntax", "cycle"), 2);
}

static void test_man_page_is_current(void **state)
{
    Fixture *fixture = *state;
    if (strcmp(MACROC(fixture, "rules", "--format", "man").out,
               read_project_file(fixture, "man/macroc-rules.7")) != 0)
        fail_msg("man/macroc-rules.7 is stale: run `make rules-page`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_rules_are_listed_and_described),
        TEST(test_man_page_is_current),
    };
    Arena arena = {};
    Row *rows = NEW_ARRAY(&arena, Row, rule_get_count());
    for (size_t i = 0; i < rule_get_count(); i++)
        rows[i] = (Row){rule_get_by_index(i).id, i};
    int failed =
        run_rows("examples", rows, rule_get_count(), sizeof *rows, test_rule_examples_match);
    arena_free(&arena);
    return failed | cmocka_run_group_tests(tests, nullptr, nullptr);
}
