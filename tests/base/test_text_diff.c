#include "base/text_diff.h"
#include "support/harness.h"

#include <stdlib.h>

static const char *compute_diff(Fixture *fixture, Str name, Str before, Str after)
{
    Buf out = {.arena = fixture->arena};
    text_diff_write_unified(&out, name, before, name, after);
    return buf_get_c_string(&out);
}

#define HEAD "--- f\n+++ f\n"

static const struct ChangeRow {
    const char *name, *before, *after, *expected;
} rows[] = {
    {"equal", "a\n", "a\n", ""},
    {"from nothing", "", "a\nb\n", HEAD "@@ -0,0 +1,2 @@\n+a\n+b\n"},
    {"to nothing", "a\n", "", HEAD "@@ -1 +0,0 @@\n-a\n"},
    {"letter case", "a\n", "A\n", HEAD "@@ -1 +1 @@\n-a\n+A\n"},
    {"no trailing newline", "a\nb", "a\nb\n",
     HEAD "@@ -1,2 +1,2 @@\n a\n-b\n\\ No newline at end of file\n+b\n"},
    {"near changes share a hunk", "a\n1\n2\n3\n4\n5\n6\nb\n", "1\n2\n3\n4\n5\n6\n",
     HEAD "@@ -1,8 +1,6 @@\n-a\n 1\n 2\n 3\n 4\n 5\n 6\n-b\n"},
    {"far changes do not", "a\n1\n2\n3\n4\n5\n6\n7\n", "1\n2\n3\n4\n5\n6\n7\nb\n",
     HEAD "@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n@@ -6,3 +5,4 @@\n 5\n 6\n 7\n+b\n"},
    {"repeated lines", "x\nx\ny\ny\n", "x\nx\nx\ny\n",
     HEAD "@@ -1,4 +1,4 @@\n x\n x\n+x\n y\n-y\n"},
};

static void test_diff_matches_expected(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    assert_string_equal(
        compute_diff(fixture, STR("f"), str_from_c(row->before), str_from_c(row->after)),
        row->expected);
}

static void test_unusual_file_names_in_header(void **state)
{
    assert_contains(compute_diff(*state, STR("a b"), STR(""), STR("x")), "--- a b\t\n");
    assert_contains(compute_diff(*state, STR("a\n\""), STR(""), STR("x")), "--- \"a\\012\\042\"\n");
}

/* Applies a diff of whole lines strictly: every line that it quotes must be at the stated line
 * number. */
static Str apply_diff(Arena *arena, Str before, Str diff)
{
    Buf after = {.arena = arena};
    long line = 1;
    diff = str_skip(diff, strlen(HEAD));
    for (Str row, old; str_split_first(&diff, '\n', &row);) {
        if (row.ptr[0] == '@') {
            for (long start = strtol(row.ptr + 4, nullptr, 10); line < start; line++)
                if (str_split_first(&before, '\n', &old))
                    buf_printf(&after, "%.*s\n", STR_ARG(old));
            continue;
        }
        if (row.ptr[0] != '+') {
            assert_true(str_split_first(&before, '\n', &old) && str_equal(old, str_skip(row, 1)));
            line++;
        }
        if (row.ptr[0] != '-')
            buf_printf(&after, "%.*s\n", STR_ARG(str_skip(row, 1)));
    }
    buf_add(&after, before);
    return buf_get_str(&after);
}

static void test_any_diff_applies(void **state)
{
    Fixture *fixture = *state;
    uint64_t seed = 5;
    for (int round = 0; round < 300; round++) {
        Buf texts[2] = {{.arena = fixture->arena}, {.arena = fixture->arena}};
        uint32_t words = 2 + generate_random(&seed, round % 2 ? 5 : 2000);
        uint32_t calm = 2 + generate_random(&seed, 30);
        for (uint32_t n = generate_random(&seed, 900); n; n--) {
            uint32_t word = generate_random(&seed, words);
            uint32_t left_out = generate_random(&seed, calm);
            for (uint32_t side = 0; side < 2; side++)
                if (side != left_out)
                    buf_printf(&texts[side], "%u\n", word);
        }
        Str diff = str_from_c(
            compute_diff(fixture, STR("f"), buf_get_str(&texts[0]), buf_get_str(&texts[1])));
        assert_true(str_equal(apply_diff(fixture->arena, buf_get_str(&texts[0]), diff),
                              buf_get_str(&texts[1])));
    }
}

static void test_a_large_insertion_stays_one_hunk(void **state)
{
    Fixture *fixture = *state;
    Buf before = {.arena = fixture->arena};
    Buf after = {.arena = fixture->arena};
    for (int i = 0; i < 100000; i++) {
        if (i < 1000 || i >= 6000)
            buf_printf(&before, "K%d = 1\n", i);
        buf_printf(&after, "K%d = 1\n", i);
    }
    const char *diff = compute_diff(fixture, STR("f"), buf_get_str(&before), buf_get_str(&after));
    assert_contains(diff, HEAD "@@ -998,6 +998,5006 @@\n");
    assert_not_contains(diff, "\n-");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_unusual_file_names_in_header),
        TEST(test_any_diff_applies),
        TEST(test_a_large_insertion_stays_one_hunk),
    };
    return RUN_ROWS(rows, test_diff_matches_expected) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
