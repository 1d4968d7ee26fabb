#include "base/yaml.h"
#include "diag/formats.h"
#include "support/harness.h"

static const Source *make_source(Fixture *fixture, const char *name, const char *text)
{
    Source *source = NEW(fixture->arena, Source);
    *source = (Source){.name = str_from_c(name), .text = str_from_c(text), .mode = 0644};
    return source;
}

static Span find_last_span(const Source *source, const char *part)
{
    const char *found = nullptr;
    for (const char *at = source->text.ptr; (at = strstr(at, part)); at++)
        found = at;
    assert_non_null(found);
    return source_get_slice_span(source, (Str){found, strlen(part)});
}

/* A finding with all fields and special characters, and one with no location. */
static const char *render_report(Fixture *fixture, void (*format)(FindingReport *report))
{
    Arena *arena = fixture->arena;
    const Source *source = make_source(fixture, "a b,c:é.conf", "A = 1\nB = 😀 yes\n");
    Findings findings = {.arena = arena};
    Span span = find_last_span(source, "yes");
    Finding *finding =
        findings_add(&findings, SEVERITY_WARNING, "r", span, "100%%\n::error::{0} [a](b)\xff");
    finding_add_note(finding, find_last_span(source, "A"), "here");
    finding_add_help(finding, "fix it");
    finding_add_edit(finding, span, STR("true"), true);
    VEC_PUSH(arena, &finding->hosts, STR("n1"));
    findings_add(&findings, SEVERITY_NOTE, "q", (Span){}, "nowhere");
    const Source *marked = make_source(fixture, ".//d/f",
                                       "\xef\xbb\xbf"
                                       "A = 1\n");
    finding_add_edit(findings_add(&findings, SEVERITY_NOTE, "m", (Span){marked, 0, 3}, "mark"),
                     (Span){marked, 0, 3}, STR(""), true);
    Buf out = {.arena = arena};
    FindingReport report = {arena, &out, &findings, {}, fingerprinter_create(arena), {}};
    VEC_PUSH(arena, &report.rules,
             (RuleDescriptor){STR("r"), STR("short"), STR(""), SEVERITY_ERROR});
    Str verbose = str_printf(arena, "%01025d", 7);
    VEC_PUSH(arena, &report.rules,
             (RuleDescriptor){STR("m"), STR("short"), verbose, SEVERITY_NOTE});
    format(&report);
    return buf_get_c_string(&out);
}

#define RESULT "runs/0/results/0/"
#define MARK_FIX "runs/0/results/2/fixes/0/artifactChanges/0/"
#define LOCATION RESULT "locations/0/physicalLocation/"

static const struct Field {
    const char *path;
    void (*format)(FindingReport *report);
    const char *expected;
} fields[] = {
    {"findings/0/message", findings_render_json, "100%\n::error::{0} [a](b)ÿ"},
    {"findings/0/file", findings_render_json, "a b,c:é.conf"},
    {"findings/0/column", findings_render_json, "7"},
    {"findings/0/end_column", findings_render_json, "10"},
    {"findings/0/remarks/0/line", findings_render_json, "1"},
    {"findings/0/remarks/1/kind", findings_render_json, "help"},
    {"findings/0/fix/edits/0/offset", findings_render_json, "15"},
    {"findings/0/hosts/0", findings_render_json, "n1"},
    {"findings/1/line", findings_render_json, "null"},
    {RESULT "message/text", findings_render_sarif,
     "100%\\\\n::error::{{0}} \\[a\\](b)\\\\xff\nnote: on n1\nnote: here (a b,c:é.conf:1)\n"
     "help: fix it"},
    {LOCATION "artifactLocation/uri", findings_render_sarif, "a%20b%2Cc%3A%C3%A9.conf"},
    {LOCATION "region/startColumn", findings_render_sarif, "8"},
    {RESULT "relatedLocations/0/message/text", findings_render_sarif, "here"},
    {RESULT "fixes/0/artifactChanges/0/replacements/0/insertedContent/text", findings_render_sarif,
     "true"},
    {"runs/0/results/1/locations/0/physicalLocation/artifactLocation/uri", findings_render_sarif,
     "."},
    {"runs/0/results/1/level", findings_render_sarif, "note"},
    {"runs/0/tool/driver/rules/0/help/text", findings_render_sarif, "short"},
    {"runs/0/results/1/locations/0/physicalLocation/region/startLine", findings_render_sarif, "1"},
    {MARK_FIX "artifactLocation/uri", findings_render_sarif, "d/f"},
    {MARK_FIX "replacements/0/deletedRegion/byteLength", findings_render_sarif, "3"},
    {MARK_FIX "replacements/0/insertedContent", findings_render_sarif, "(absent)"},
    {"2/location/path", findings_render_gitlab, "d/f"},
    {"0/severity", findings_render_gitlab, "minor"},
    {"0/location/lines/begin", findings_render_gitlab, "2"},
    {"1/location/path", findings_render_gitlab, "."},
};

static void test_field_has_expected_value(void **state)
{
    Fixture *fixture = *state;
    const struct Field *row = fixture->row;
    YamlError yaml_error;
    const YamlNode *node = yaml_read_document(
        fixture->arena, str_from_c(render_report(fixture, row->format)), 0, &yaml_error);
    for (Str rest = str_from_c(row->path), step; node && str_next_token(&rest, "/", &step);) {
        int64_t index;
        if (str_parse_int(step, &index))
            node = node->kind == YAML_IS_LIST && index < node->count ? node->items[index] : nullptr;
        else
            node = yaml_get_member(node, arena_copy_c_string(fixture->arena, step));
    }
    assert_str(fixture, node ? node->text : STR("(absent)"), row->expected);
}

static void test_full_description_is_only_in_help(void **state)
{
    const char *log = render_report(*state, findings_render_sarif);
    assert_contains(log, "00...\"\n              },\n              \"help\"");
    assert_contains(log, "07\"\n              },\n              \"defaultConfiguration\"");
}

static void test_github_annotations_match(void **state)
{
    assert_string_equal(render_report(*state, findings_render_github),
                        "::warning file=a b%2Cc%3Aé.conf,line=2,endLine=2,col=7,endColumn=9,title=r"
                        "::100%25\\n::error::{0} [a](b)\\xff%0Anote: on n1"
                        "%0Anote: here (a b,c:é.conf:1)%0Ahelp: fix it\n"
                        "::notice title=q::nowhere\n"
                        "::notice file=d/f,line=1,endLine=1,col=1,endColumn=1,title=m::mark\n");
}

static const struct Change {
    const char *name, *file, *rule, *text;
    bool keeps_fingerprint;
} changes[] = {
    {"moved down", "f", "r", "# new\n\nB = 2\nA = x\n", true},
    {"aligned, with CRLF and a BOM", "f", "r", "\xef\xbb\xbf  A\t=   x \r\n", true},
    {"another file", "g", "r", "A = x\n", false},
    {"another rule", "f", "q", "A = x\n", false},
    {"another line", "f", "r", "A = x + 1\n", false},
    {"a second equal line", "f", "r", "A = x\nA = x\n", false},
};

static Fingerprint compute_row_fingerprint(Fixture *fixture, const struct Change *row)
{
    Fingerprinter fingerprinter = fingerprinter_create(fixture->arena);
    Span span = find_last_span(make_source(fixture, row->file, row->text), "x");
    return fingerprint_compute(&fingerprinter, &(Finding){.rule = row->rule, .span = span});
}

static void test_fingerprint_stability(void **state)
{
    Fixture *fixture = *state;
    const struct Change *row = fixture->row;
    Fingerprint before =
        compute_row_fingerprint(fixture, &(struct Change){"", "f", "r", "A = x\n", true});
    Fingerprint after = compute_row_fingerprint(fixture, row);
    assert_int_equal(strcmp(before.hex, after.hex) == 0, row->keeps_fingerprint);
}

static void test_duplicates_have_distinct_fingerprints(void **state)
{
    Fingerprinter fingerprinter = fingerprinter_create(((Fixture *)*state)->arena);
    Finding finding = {.rule = "r", .message = STR("m")};
    Fingerprint plain = fingerprint_compute(&fingerprinter, &finding);
    Fingerprint first = fingerprint_compute_unique(&fingerprinter, &finding);
    Fingerprint second = fingerprint_compute_unique(&fingerprinter, &finding);
    assert_string_equal(first.hex, plain.hex);
    assert_string_not_equal(second.hex, plain.hex);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_github_annotations_match),
        TEST(test_full_description_is_only_in_help),
        TEST(test_duplicates_have_distinct_fingerprints),
    };
    return RUN_ROWS(fields, test_field_has_expected_value) |
           RUN_ROWS(changes, test_fingerprint_stability) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
