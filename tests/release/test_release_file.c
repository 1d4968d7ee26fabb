#include "release/release_file.h"
#include "support/harness.h"

#include <sys/stat.h>

#define FIXTURE "tests/release/fixtures/format-1.txt"
#define TOOL "tests/release/fixtures/condor_config_val"
#define HEAD "macroc-release 1\nversion 30.0.0\n"

static bool select_bytes(Fixture *fixture, Str bytes, Findings *findings, Release *release)
{
    write_bytes(fixture, "release", bytes);
    *findings = (Findings){.arena = fixture->arena};
    return release_select(fixture->arena, str_from_c(get_scratch_path(fixture, "release")),
                          findings, release);
}

static const char *get_first_message(Fixture *fixture, const Findings *findings)
{
    assert_true(findings->list.count > 0);
    return arena_copy_c_string(fixture->arena, findings->list.items[0]->message);
}

static BuiltinDefault get_builtin(const Release *release, Str name)
{
    BuiltinDefault builtin = {};
    assert_true(release_find_builtin(release, name, str_hash_nocase(name), &builtin));
    return builtin;
}

static void check_fixture(Fixture *fixture, Str bytes)
{
    Findings findings;
    Release release;
    assert_true(select_bytes(fixture, bytes, &findings, &release));
    assert_int_equal(version_compare(release.version, (Version){31, 4, 1}), 0);
    assert_str(fixture, get_builtin(&release, STR("motto")).text, " shine \"on\"\n\tC:\\port ");
    assert_str(fixture, get_builtin(&release, STR("HARBOUR")).text, "/srv/harbour");
    assert_str(fixture, get_builtin(&release, STR("HARBOUR")).referrers, "LAMP_DIR LAMP_LOG");
    assert_str(fixture, get_builtin(&release, STR("BEACONS")).referrers, "LAMPS");
    assert_str(fixture, get_builtin(&release, STR("WICKS")).prefixes, "KEEPER");
    assert_false(get_builtin(&release, STR("WICKS")).has_default);
    assert_true(get_builtin(&release, STR("BLANK")).has_default);
    assert_true(get_builtin(&release, STR("BUILT_WITH")).from_build);
    assert_int_equal(release_count_builtins(&release), 13); /* with WICKS and BEACONS, not TIDE */
    assert_str(fixture, release_get_auto_uses(&release), "AUTO_USE_FEATURE_Lantern");
    Template found;
    assert_false(release_find_template(&release, STR("ROLE"), STR("Submit"), &found));
    assert_true(release_find_template(&release, STR("feature"), STR("lantern"), &found));
    assert_str(fixture, found.text,
               "LANTERN_COLOUR = $(1:white)\n\nif $(2?)\n    LANTERN_HEIGHT = $(2)\nendif\n");
}

static void test_format_1_opens(void **state)
{
    check_fixture(*state, str_from_c(read_project_file(*state, FIXTURE)));
}

static void test_bom_and_crlf_are_accepted(void **state)
{
    Fixture *fixture = *state;
    Buf text = {.arena = fixture->arena};
    buf_add_c(&text, "\xef\xbb\xbf");
    for (const char *c = read_project_file(fixture, FIXTURE); *c; c++)
        buf_add(&text, *c == '\n' ? STR("\r\n") : (Str){c, 1});
    check_fixture(fixture, buf_get_str(&text));
}

static const struct BadRow {
    const char *label;
    Str text;
    unsigned line;
    const char *message;
} bad_files[] = {
    {"empty", STR_INIT(""), 1, "begins with `macroc-release 1`"},
    {"a configuration", STR_INIT("A = 1\n"), 1, "begins with"},
    {"a later format", STR_INIT("macroc-release 2\n"), 1, "only format 1"},
    {"UTF-16", STR_INIT("\xff\xfem\0a\0"), 1, "UTF-16"},
    {"only a marker", STR_INIT("macroc-release 1"), 1, "unexpected end of file"},
    {"cut short", STR_INIT(HEAD "default A = 1\n"), 3, "unexpected end of file"},
    {"no version", STR_INIT("macroc-release 1\nend\n"), 2, "`version` line is missing"},
    {"bad version", STR_INIT("macroc-release 1\nversion new\nend\n"), 2, "release number"},
    {"two versions", STR_INIT(HEAD "version 1.2\nend\n"), 3, "version already"},
    {"unknown statement", STR_INIT(HEAD "A = 1\nend\n"), 3, "expected `version`"},
    {"bad name", STR_INIT(HEAD "default \xc3\x84 = 1\nend\n"), 3, "expected a name"},
    {"no value", STR_INIT(HEAD "default A\nend\n"), 3, "expected `=`"},
    {"twice", STR_INIT(HEAD "default A = 1\nbuild a\nend\n"), 4, "twice"},
    {"open quote", STR_INIT(HEAD "default A \"x\nend\n"), 3, "missing closing quote"},
    {"bad escape", STR_INIT(HEAD "default A \"\\q\"\nend\n"), 3, "escapes are"},
    {"after a quote", STR_INIT(HEAD "default A \"x\" y\nend\n"), 3, "unexpected text"},
    {"no category", STR_INIT(HEAD "template X\n| A = 1\nend\n"), 3, "CATEGORY:Name"},
    {"macroc's category", STR_INIT(HEAD "template MACROC:X\nend\n"), 3, "other than MACROC"},
    {"like", STR_INIT("macroc-release 1\nlike 25.7.2\nversion 1.2\nend\n"), 2,
     "expected `version`"},
    {"without", STR_INIT(HEAD "without ROLE:Submit\nend\n"), 3, "expected `version`"},
    {"after the end", STR_INIT(HEAD "end\n\ndefault A = 1\n"), 5, "after `end`"},
};

static void test_invalid_file_is_rejected(void **state)
{
    Fixture *fixture = *state;
    const struct BadRow *row = fixture->row;
    Findings findings;
    Release release;
    assert_false(select_bytes(fixture, row->text, &findings, &release));
    assert_contains(get_first_message(fixture, &findings), row->message);
    assert_int_equal(findings.list.count, 1);
    assert_int_equal(compute_position(findings.list.items[0]->span).line, row->line);
}

static void test_missing_file_is_reported(void **state)
{
    Fixture *fixture = *state;
    Findings findings = {.arena = fixture->arena};
    Release release;
    assert_false(release_select(fixture->arena, STR("25"), &findings, &release));
    assert_true(findings_has_rule(&findings, RULE_IO));
}

static void test_name_count_is_limited(void **state)
{
    Fixture *fixture = *state;
    Buf text = {.arena = fixture->arena};
    buf_add_c(&text, HEAD "default A =");
    for (int i = 0; i < INDEX_MAX_ROWS; i++)
        buf_printf(&text, "$(N%d)", i);
    buf_add_c(&text, "\nend\n");
    Findings findings;
    Release release;
    assert_false(select_bytes(fixture, buf_get_str(&text), &findings, &release));
    assert_contains(get_first_message(fixture, &findings), "more than 65535 names");
}

static void test_values_round_trip(void **state)
{
    Fixture *fixture = *state;
    uint64_t seed = 1;
    ReleaseDraft draft = draft_create(fixture->arena);
    for (int i = 0; i < 2000; i++) {
        Buf value = {.arena = fixture->arena};
        for (uint32_t left = generate_random(&seed, 6); left; left--)
            buf_add_char(&value, " \t\r\n\v\"\\=#|n\xe9"[generate_random(&seed, 12)]);
        draft_put_entry(&draft.defaults, str_printf(fixture->arena, "K%d", i), buf_get_str(&value));
    }
    Findings findings;
    Release release;
    assert_true(
        select_bytes(fixture, release_file_format(fixture->arena, &draft), &findings, &release));
    for (size_t i = 0; i < draft.defaults.count; i++) {
        const DraftEntry *entry = draft.defaults.entries[i].value;
        assert_true(str_equal(get_builtin(&release, entry->name).text, entry->text));
    }
}

static void test_corruption_span_is_within_file(void **state)
{
    Fixture *fixture = *state;
    uint64_t seed = 2;
    Str whole = str_from_c(read_project_file(fixture, FIXTURE));
    for (int i = 0; i < 500; i++) {
        char *text = arena_copy_c_string(fixture->arena, whole);
        text[generate_random(&seed, (uint32_t)whole.len)] =
            " \n\"\\=|:$"[generate_random(&seed, 8)];
        size_t len = generate_random(&seed, (uint32_t)whole.len - 1);
        Findings findings;
        Release release;
        assert_false(select_bytes(fixture, (Str){text, len}, &findings, &release));
        VEC_EACH (finding, &findings.list)
            assert_true((*finding)->span.start <= (*finding)->span.end &&
                        (*finding)->span.end <= len);
    }
}

static void test_import_captures_release(void **state)
{
    Fixture *fixture = *state;
    Findings findings = {.arena = fixture->arena};
    Str text;
    setenv("_CONDOR_HARBOUR", "elsewhere", 1);
    assert_true(release_import(fixture->arena, STR(TOOL), &findings, &text));
    assert_str(fixture, text,
               "macroc-release 1\nversion 31.4.1\n\n"
               "default BLANK =\n"
               "default CHART = $(NORTH.CHART)\n"
               "default HARBOUR \"/srv/harbour \"\n"
               "default MASTER.WICKS = 9\n"
               "default NORTH.CHART = polar\n"
               "default SONG = $(VERSE)\n"
               "default VERSE \"one\\n  two\"\n"
               "default WICKS = 2\n"
               "\ntemplate ROLE:Keeper\n| A = 1\n|\n|   B = 2\n\nend\n");
}

#define VERSION_OUTPUT "[ $1 = -version ] && echo '$CondorVersion: 30.0.0 $'\n"

static const struct ToolRow {
    const char *label, *script, *message;
} bad_tools[] = {
    {"absent", nullptr, "-version"},
    {"fails", "echo broken >&2; exit 4", "status 4"},
    {"another program", "echo hello", "no HTCondor release number"},
    {"no defaults", VERSION_OUTPUT "exit 0", "listed no defaults"},
    {"no templates", VERSION_OUTPUT "[ $1 != -dump ] || printf 'A = 1\\n # default: 1\\n'",
     "listed no templates"},
};

static void test_tool_failure_is_reported(void **state)
{
    Fixture *fixture = *state;
    const struct ToolRow *row = fixture->row;
    const char *path = get_scratch_path(fixture, "tool");
    if (row->script) {
        write_file(fixture, "tool", str_printf(fixture->arena, "#!/bin/sh\n%s\n", row->script).ptr);
        assert_int_equal(chmod(path, 0755), 0);
    }
    Findings findings = {.arena = fixture->arena};
    Str text;
    assert_false(release_import(fixture->arena, str_from_c(path), &findings, &text));
    assert_contains(get_first_message(fixture, &findings), row->message);
    assert_int_equal(findings.list.count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_format_1_opens),           TEST(test_bom_and_crlf_are_accepted),
        TEST(test_missing_file_is_reported), TEST(test_name_count_is_limited),
        TEST(test_values_round_trip),        TEST(test_corruption_span_is_within_file),
        TEST(test_import_captures_release),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr) +
           RUN_ROWS(bad_files, test_invalid_file_is_rejected) +
           RUN_ROWS(bad_tools, test_tool_failure_is_reported);
}
