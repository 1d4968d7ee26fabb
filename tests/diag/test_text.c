#include "diag/locator.h"
#include "diag/text.h"
#include "support/harness.h"

static const Source *make_source(Fixture *fixture, const char *name, Str text)
{
    Source *source = NEW(fixture->arena, Source);
    *source = (Source){.name = str_from_c(name), .text = text};
    return source;
}

static Span find_span(const Source *source, const char *part)
{
    size_t start = str_find(source->text, str_from_c(part));
    assert_true(start != STR_NONE);
    return (Span){source, (uint32_t)start, (uint32_t)(start + strlen(part))};
}

static const char *render_findings(Findings *findings, bool color)
{
    Buf out = {.arena = findings->arena};
    findings_render_text(&out, findings, color);
    return buf_get_c_string(&out);
}

#define HEAD(place) "f:" place ": error: m [r]\n"
#define HELP "help: write it like this\n"

static const struct LogicalLine {
    const char *name, *text, *part, *replacement, *expected;
} lines[] = {
    {"tabs", "A\t= b\tc\n", "b\tc", nullptr,
     HEAD("1:5") "  1 | A       = b     c\n    |           ^^^^^^^\n"},
    {"accents and wide characters", "é = 日本 x\n", "x", nullptr,
     HEAD("1:8") "  1 | é = 日本 x\n    |          ^\n"},
    {"controls and stray bytes", "A = \033[2J\xff\r x\n", "x", nullptr,
     HEAD("1:12") "  1 | A = \\x1b[2J\\xff\\r x\n    |                   ^\n"},
    {"a character with no shape", "A\xc2\xa0= 1\n", "\xc2\xa0", " ",
     HEAD("1:2") "  1 | A<U+00A0>= 1\n    |  ^^^^^^^^\n" HELP "  1 | A = 1\n"},
    {"CRLF", "A = 1\r\nB = yes\r\n", "yes", "true",
     HEAD("2:5") "  2 | B = yes\n    |     ^^^\n" HELP "  2 | B = true\n"},
    {"a byte-order mark", "\xef\xbb\xbfX = 1\n", "\xef\xbb\xbf", "",
     HEAD("1:1") "  1 | X = 1\n    | ^\n" HELP "  1 | X = 1\n"},
    {"a span of two lines", "A = x \\\n y\n", "x \\\n y", nullptr,
     HEAD("1:5") "  1 | A = x \\\n    |     ^^^\n"},
    {"a repair of two lines", "A = 1 # c\r\nB = 2\r\n", "A = 1 # c", "# c\r\nA = 1",
     HEAD("1:1") "  1 | A = 1 # c\n    | ^^^^^^^^^\n" HELP "  1 | # c\n  2 | A = 1\n"},
    {"a whole line replaced", "A\nB\n", "A\n", "C\n",
     HEAD("1:1") "  1 | A\n    | ^\n" HELP "  1 | C\n"},
    {"an empty source", "", "", nullptr, HEAD("1:1")},
};

static void test_source_line_is_rendered(void **state)
{
    Fixture *fixture = *state;
    const struct LogicalLine *row = fixture->row;
    Findings findings = {.arena = fixture->arena};
    const Source *source = make_source(fixture, "f", str_from_c(row->text));
    Span span = *row->part ? find_span(source, row->part) : (Span){source, 0, 0};
    Finding *finding = findings_add(&findings, SEVERITY_ERROR, "r", span, "m");
    if (row->replacement)
        finding_add_edit(finding, span, str_from_c(row->replacement), true);
    assert_string_equal(render_findings(&findings, false), row->expected);
}

static void test_location_notes_and_fix_are_rendered(void **state)
{
    Fixture *fixture = *state;
    Findings findings = {.arena = fixture->arena};
    const Source *vm = make_source(fixture, "vm.conf", STR("\n\nVM = $(MEMROY) * $(TOW)\n"));
    const Source *host = make_source(fixture, "host.conf", STR("MEMORY = 64000\n"));
    Finding *finding =
        findings_add(&findings, SEVERITY_WARNING, "r", find_span(vm, "MEMROY"), "a\nb");
    finding_add_help(finding, "did you mean it?");
    finding_add_note(finding, (Span){}, "it exits");
    finding_add_note(finding, find_span(host, "MEMORY"), "similar");
    finding_add_edit(finding, find_span(vm, "MEMROY"), STR("MEMORY"), false);
    finding_add_edit(finding, find_span(vm, "TOW"), STR("TWO"), false);
    VEC_PUSH(fixture->arena, &finding->hosts, STR("n1"));
    VEC_PUSH(fixture->arena, &finding->hosts, STR("n2"));
    assert_string_equal(render_findings(&findings, false), "vm.conf:3:8: warning: a\\nb [r]\n"
                                                           "  3 | VM = $(MEMROY) * $(TOW)\n"
                                                           "    |        ^^^^^^\n"
                                                           "note: on 2 hosts: n[1-2]\n"
                                                           "note: it exits\n"
                                                           "host.conf:1:1: note: similar\n"
                                                           "  1 | MEMORY = 64000\n"
                                                           "help: did you mean it?\n"
                                                           "  3 | VM = $(MEMORY) * $(TWO)\n");
    assert_contains(render_findings(&findings, true), "\033[1;35mwarning: \033[0m");
}

static void test_finding_without_location_is_rendered(void **state)
{
    Findings findings = {.arena = ((Fixture *)*state)->arena};
    findings_add(&findings, SEVERITY_ERROR, RULE_IO, (Span){}, "a");
    findings_add(&findings, SEVERITY_ERROR, "usage", (Span){}, "b");
    findings_add(&findings, SEVERITY_NOTE, "r", (Span){}, "c");
    assert_string_equal(render_findings(&findings, false),
                        "macroc: error: a\nmacroc: error: b\nmacroc: note: c [r]\n");
}

static void test_many_findings_on_a_long_line(void **state)
{
    Fixture *fixture = *state;
    enum { MANY = 20000 };
    Buf text = {.arena = fixture->arena};
    for (int i = 0; i < MANY; i++)
        buf_add_c(&text, "éé ");
    const Source *source = make_source(fixture, "f", buf_get_str(&text));
    Findings findings = {.arena = fixture->arena};
    for (uint32_t i = MANY; i--;) {
        Span span = {source, i * 5, i * 5 + 4};
        finding_add_edit(findings_add(&findings, SEVERITY_ERROR, "r", span, "m"), span, STR("e"),
                         true);
    }
    const char *out = render_findings(&findings, false);
    assert_true(strlen(out) < (size_t)MANY * 600);
    assert_contains(out, HEAD("1:301") "  1 | ...é éé éé éé éé éé éé éé éé éé éé éé");
    assert_contains(out, "...\n    |                                 ^^\n");
    assert_not_contains(out, "\\x");
}

static void test_locator_matches_linear_scan(void **state)
{
    Fixture *fixture = *state;
    static const char *const pieces[] = {"a", "word ", "é", "日", "😀", "\xff", "\r\n", "\n"};
    uint64_t seed = 1;
    Buf text = {.arena = fixture->arena};
    uint32_t starts[2000];
    for (size_t i = 0; i < COUNT(starts); i++) {
        starts[i] = (uint32_t)text.len;
        buf_add_c(&text,
                  pieces[generate_random(&seed, i < 1000 ? COUNT(pieces) : COUNT(pieces) - 2)]);
    }
    const Source *source = make_source(fixture, "f", buf_get_str(&text));
    Locator locator = locator_create(fixture->arena);
    for (int i = 0; i < 2000; i++) {
        uint32_t start = starts[generate_random(&seed, COUNT(starts))];
        Position expected = compute_position((Span){source, start, start});
        LineColumn actual = locator_get_position(&locator, source, start);
        assert_int_equal(actual.line, expected.line);
        assert_int_equal(actual.column, expected.column);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_location_notes_and_fix_are_rendered),
        TEST(test_finding_without_location_is_rendered),
        TEST(test_many_findings_on_a_long_line),
        TEST(test_locator_matches_linear_scan),
    };
    return RUN_ROWS(lines, test_source_line_is_rendered) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
