#include "base/regex.h"
#include "support/harness.h"

static const struct ChangeRow {
    const char *name, *subject;
    RegexResult expected;
} rows[] = {
    {"the last host", "node999.example.org", REGEX_MATCH},
    {"another host", "node1000.example.org", REGEX_NO_MATCH},
    {"backtracking is still bounded", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab!",
     REGEX_ABORTED},
};

/* A pattern that lists a thousand hosts is within PCRE2's limit on size, but not with callouts. */
static void test_large_pattern_matches(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    Buf pattern = {.arena = fixture->arena};
    buf_add_c(&pattern, "^((a+)+b");
    for (int i = 0; i < 1000; i++)
        buf_printf(&pattern, "|node%d\\.example\\.org", i);
    buf_add_c(&pattern, ")$");
    Str error_message;
    Regex *regex = regex_compile(fixture->arena, buf_get_str(&pattern), 0, &error_message);
    assert_non_null(regex);
    assert_int_equal(regex_match(regex, str_from_c(row->subject), 0), row->expected);
}

static const struct Failure {
    const char *name, *pattern, *subject;
    size_t offset;
    const char *expected;
} failures[] = {
    {"text that is not UTF-8", "(*UTF)a", "a\xff", 0, "UTF-8 error"},
    {"a start inside a character", "(*UTF)a", "\xc3\xa9", 1, "bad offset into UTF string"},
    {"recursion on the spot", "((?2))((?1))", "a", 0, "recurs"},
    {"the match limit is not a failure", "(*LIMIT_MATCH=1)a+b", "aab", 0, nullptr},
};

static void test_match_failure_is_described(void **state)
{
    Fixture *fixture = *state;
    const struct Failure *row = fixture->row;
    Str error_message;
    Regex *regex = regex_compile(fixture->arena, str_from_c(row->pattern), 0, &error_message);
    assert_int_equal(regex_match(regex, str_from_c(row->subject), row->offset), REGEX_ABORTED);
    if (row->expected)
        assert_contains(regex_get_error(regex).ptr, row->expected);
    else
        assert_null(regex_get_error(regex).ptr);
}

static void test_utf_validation_consumes_budget(void **state)
{
    Fixture *fixture = *state;
    Buf subject = {.arena = fixture->arena};
    buf_add_repeated(&subject, 'a', 80000);
    Str error_message;
    Regex *regex = regex_compile(fixture->arena, STR("(*UTF)a"), 0, &error_message);
    assert_int_equal(regex_match(regex, buf_get_str(&subject), 0), REGEX_MATCH);
    assert_null(regex_get_error(regex).ptr);
    assert_in_range(regex_get_step_count(regex), 10000, 10010);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_utf_validation_consumes_budget)};
    return RUN_ROWS(rows, test_large_pattern_matches) +
           RUN_ROWS(failures, test_match_failure_is_described) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
