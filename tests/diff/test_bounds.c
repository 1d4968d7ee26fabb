/* Large and deep inputs cause no crash or excessive output, and no line exceeds 80 columns. */
#include "support/harness.h"

static const struct BoundCase {
    const char *name;
    const char *first; /* @ expands to 1 on the old side and to 2 on the new */
    const char *line;  /* @ as in `first`; # is the line index, ~ the previous index */
    unsigned count;
    const char *command;
    size_t max_lines;
    const char *part;
} bounds[] = {
#define CHAIN "A0 = $(MEMORY) @", "A# = $(A~)\n", 9990
#define APPENDS "A = @", "A = $(A) x#\n", 100000
#define WIDE "B = @", "A# = $(B)\nALL = $(ALL) $(A#)\n", 5000
#define DOUBLING "A0 = $(MEMORY:)$(NONE@)", "A# = $(A~)$(A~)$(B~)\nB# = $(A~)\n", 200
#define BLOCK "A @=end", "SET a# @\n", 5000
    {"explain a deep chain", CHAIN, "explain A9990 -c new", 30, "... DETECTED_MEMORY = 64"},
    {"explain many appends", APPENDS, "explain A -c new", 110, "99971 more assignments"},
    {"explain many references", WIDE, "explain ALL -c new", 170, "more references"},
    {"explain many users", WIDE, "explain B -c new", 25, "4988 more uses"},
    {"explain shared subtrees", DOUBLING, "explain A200 -c new", 60, "see above"},
    {"diff a deep chain", CHAIN, "diff old new --no-lint", 210, "9991 knobs change."},
    {"diff many appends", APPENDS, "diff old new --no-lint", 10, "+ 2 x1 x2 x3 ..."},
    {"diff many references", WIDE, "diff old new --no-lint", 230, "and 4802 more"},
    {"diff shared subtrees", DOUBLING, "diff old new --no-lint", 1, "No value changes."},
    {"diff many branches", "X = @-1", "if $INT(X)\nA# = 1\nelif false\nelse\nA# = 2\nendif\n",
     20000, "diff old new --no-lint", 2100, "20001 knobs change."},
    {"explain many branches", "if true", "elif false\nA = #\n", 50000, "explain A -c new", 100,
     "49970 more assignments"},
    {"diff a long block", BLOCK, "diff old new --no-lint", 10010, "+ SET a5000 2"},
    {"diff a long list", "ALLOW_READ = a", "ALLOW_READ = $(ALLOW_READ), h@-#\n", 5000,
     "diff old new --no-lint", 1400, "h2-5000"},
    {"diff one long word", "A = x", "A = $(A)x\nB = $(A)@\n", 1000, "diff old new --no-lint", 10,
     "xxx2"},
    {"diff a large pool", "A = $(HOSTNAME) @\nVM_MEMORY = $(MEMORY) * @", "", 0,
     "diff old new --no-lint --pool pool.yaml", 10, "node[00001..10000] 1 -> node[00001..10000] 2"},
};

static void add_expanded_pattern(Buf *text, const char *pattern, unsigned number, char side)
{
    for (const char *c = pattern; *c; c++) {
        if (*c == '#' || *c == '~')
            buf_add_int(text, number - (*c == '~'));
        else
            buf_add_char(text, (char)(*c == '@' && c[1] != '=' ? side : *c));
    }
}

static void write_side(Fixture *fixture, const struct BoundCase *row, const char *name, char side)
{
    Buf text = {.arena = fixture->arena};
    add_expanded_pattern(&text, row->first, 0, side);
    buf_add_char(&text, '\n');
    for (unsigned i = 1; i <= row->count; i++)
        add_expanded_pattern(&text, row->line, i, side);
    buf_add_c(&text, strstr(row->first, "@=") ? "@end\n" : "");
    buf_add_c(&text, strstr(row->first, "if ") ? "endif\n" : "");
    write_bytes(fixture, name, buf_get_str(&text));
}

static RunResult run_row(Fixture *fixture, const struct BoundCase *row, const char *format)
{
    write_side(fixture, row, "old", '1');
    write_side(fixture, row, "new", '2');
    write_file(fixture, "pool.yaml", "hosts:\n  node[00001-10000]: {}\n");
    RunResult run = run_shell(
        fixture, str_printf(fixture->arena,
                            "chmod a+r old new; macroc %s --fact DETECTED_MEMORY=64 --format %s",
                            row->command, format)
                     .ptr);
    assert_status(run, 0);
    return run;
}

static void test_output_size_is_bounded(void **state)
{
    Fixture *fixture = *state;
    const struct BoundCase *row = fixture->row;
    RunResult run = run_row(fixture, row, "text");
    assert_contains(run.out, row->part);
    size_t count = 0;
    for (Str rest = str_from_c(run.out), line; str_split_first(&rest, '\n', &line); count++)
        assert_in_range(line.len, 0, 80);
    assert_in_range(count, 1, row->max_lines);
}

static void test_markdown_fits_a_comment(void **state)
{
    RunResult run = run_row(*state, &(struct BoundCase){"", CHAIN, "diff old new --no-lint", 0, ""},
                            "markdown");
    assert_in_range(strlen(run.out), 30000, 65536);
    assert_contains(run.out, "more, which `macroc diff` lists.");
}

static void test_json_has_the_whole_chain(void **state)
{
    RunResult run =
        run_row(*state, &(struct BoundCase){"", CHAIN, "explain A9990 -c new", 0, ""}, "json");
    assert_contains(run.out, "\"depth\": 9992,\n      \"name\": \"DETECTED_MEMORY\"");
}

static void test_a_long_condition_is_traced_once(void **state)
{
    RunResult run = run_shell(
        *state, "{ printf 'X = 0\\nif '; seq 20000 | sed 's/.*/$(A)/' | tr -d '\\n';"
                "echo '$(X)'; seq 20000 | sed 's/.*/K& = 1/'; echo endif; } > old;"
                "sed 1s/0/1/ old > new;" CAP_MEMORY(1048576) "macroc diff old new --no-lint");
    assert_contains(run.out, "new:1: X = 1\n    through new:2\n");
    assert_contains(run.out, "20001 knobs change.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_markdown_fits_a_comment),
                                       TEST(test_json_has_the_whole_chain),
                                       TEST(test_a_long_condition_is_traced_once)};
    return RUN_ROWS(bounds, test_output_size_is_bounded) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
