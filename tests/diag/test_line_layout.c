/* Findings on a terminal: notes wrap at words, and carets stay under a long line. */
#include "diag/line_layout.h"
#include "diag/terminal_escape.h"
#include "diag/text.h"
#include "support/harness.h"

static const struct WrapRow {
    const char *name, *text, *expected;
} wrap_rows[] = {
    {"a text that fits", "aaaa  bbbb cccccccc", "aaaa  bbbb cccccccc"},
    {"a line that is exactly full", "aaaaaaaaa bbbbbbbbbb c", "aaaaaaaaa bbbbbbbbbb\n      c"},
    {"a long word is not split", "a /aaaaaaaaaa/bbbbbbbbbbbbbbb c",
     "a\n      /aaaaaaaaaa/bbbbbbbbbbbbbbb\n      c"},
    {"a command stays on one line", "then pass `--map a=b`, too",
     "then pass\n      `--map a=b`, too"},
    {"a command that exceeds a line", "`aaaaaaaa bbbbbbbb cccccccc` d `e f g h i`",
     "`aaaaaaaa bbbbbbbb\n      cccccccc` d\n      `e f g h i`"},
    {"wide characters", "日本語日本語日本語 abc", "日本語日本語日本語\n      abc"},
};

static void test_text_wraps(void **state)
{
    Fixture *fixture = *state;
    const struct WrapRow *row = fixture->row;
    Buf out = {.arena = fixture->arena};
    layout_add_wrapped(&out, str_from_c(row->text), 6, 26);
    assert_string_equal(buf_get_c_string(&out), row->expected);
}

static void test_finding_fits_terminal(void **state)
{
    Fixture *fixture = *state;
    Source source = {
        .name = STR("f"),
        .text = STR("START = Cpus > 1 && Memory > 2048 && Dsik > 100000 && true && Arch\n")};
    Span span = {&source, 37, 41};
    Findings findings = {.arena = fixture->arena};
    Finding *finding = findings_add(&findings, SEVERITY_ERROR, "r", span,
                                    "the first line stays whole, however long it is");
    finding_add_help(finding, "did you mean `Disk`, which every slot advertises?");
    finding_add_edit(finding, span, STR("Disk"), false);
    Buf out = {.arena = fixture->arena};
    findings_render_wrapped(&out, &findings, false, 40);
    assert_string_equal(buf_get_c_string(&out),
                        "f:1:38: error: the first line stays whole, however long it is [r]\n"
                        "  1 | ...2048 && Dsik > 100000 && tru...\n"
                        "    |            ^^^^\n"
                        "help: did you mean `Disk`, which every\n"
                        "      slot advertises?\n"
                        "  1 | ...2048 && Disk > 100000 && tru...\n");
}

/* For random lines, the marked character is visible, and is where the result says. */
static void test_focus_stays_visible(void **state)
{
    Fixture *fixture = *state;
    static const char *const characters[] = {"a", " ", "é", "日"};
    uint64_t seed = 15;
    for (int i = 0; i < 3000; i++) {
        Buf line = {.arena = fixture->arena}, out = line, scratch = line;
        size_t width = 16 + generate_random(&seed, 60), start = 0;
        uint32_t length = 1 + generate_random(&seed, 90), marked = generate_random(&seed, length);
        for (uint32_t j = 0; j < length; j++) {
            start = j == marked ? terminal_measure_text(&scratch, buf_get_str(&line)) : start;
            buf_add_c(&line, j == marked ? "X" : characters[generate_random(&seed, 4)]);
        }
        ColumnRange focus = {start, start + 1 + generate_random(&seed, length - marked)};
        focus = layout_add_clipped(&out, buf_get_str(&line), focus, width);
        Str shown = buf_get_str(&out);
        assert_true(str_has_char(shown, 'X'));
        assert_int_equal(
            focus.start,
            terminal_measure_text(&scratch, str_slice(shown, 0, str_find_char(shown, 'X'))));
        assert_in_range(focus.end, focus.start + 1, width);
        assert_in_range(terminal_measure_text(&scratch, shown), 1, width);
        if (terminal_measure_text(&scratch, buf_get_str(&line)) <= width)
            assert_true(str_equal(shown, buf_get_str(&line)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_finding_fits_terminal),
                                       TEST(test_focus_stays_visible)};
    return RUN_ROWS(wrap_rows, test_text_wraps) | cmocka_run_group_tests(tests, nullptr, nullptr);
}
