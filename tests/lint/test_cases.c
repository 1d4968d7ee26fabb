/* The model-labelled cases: each lists every error and warning, and a note where that is its
 * subject. */
#include "base/yaml.h"
#include "support/cases.h"

static Str build_finding_key(Fixture *fixture, Str rule, Str file, Str line)
{
    return str_printf(fixture->arena, "%.*s:%.*s [%.*s]", STR_ARG(file), STR_ARG(line),
                      STR_ARG(rule));
}

static int compare_keys(const void *a, const void *b)
{
    return str_compare(*(const Str *)a, *(const Str *)b);
}

static const char *join_keys(Fixture *fixture, StrVec *keys)
{
    Buf text = {.arena = fixture->arena};
    VEC_SORT(keys, compare_keys);
    VEC_EACH (key, keys)
        if (key == keys->items || !str_equal(key[-1], *key))
            buf_printf(&text, "%.*s\n", STR_ARG(*key));
    return buf_get_c_string(&text);
}

static RunResult lint_case(Fixture *fixture, const Case *test)
{
    CASE_EACH(file, case_get_member(test, "files"))
    write_bytes(fixture, file->key, (Str){file->text, file->length});
    Buf script = {.arena = fixture->arena};
    buf_add_c(&script, "macroc lint --native --release 25.7.2 --format json condor_config");
    CASE_EACH(fact, case_get_member(test, "facts"))
    buf_printf(&script, " --fact %s=%s", fact->key, fact->text);
    return run_shell(fixture, buf_get_c_string(&script));
}

static void test_findings_match_labels(void **state)
{
    Fixture *fixture = *state;
    const Case *test = fixture_get_case(fixture);
    StrVec expected = {};
    CASE_EACH(finding, case_get_member(test, "findings"))
    VEC_PUSH(fixture->arena, &expected,
             build_finding_key(fixture, str_from_c(case_get_text(finding, "rule")),
                               str_from_c(case_get_text(finding, "file")),
                               str_from_c(case_get_text(finding, "line"))));
    const char *labels = join_keys(fixture, &expected);

    YamlError yaml_error;
    const YamlNode *findings =
        yaml_get_member(yaml_read_document(fixture->arena, str_from_c(lint_case(fixture, test).out),
                                           0, &yaml_error),
                        "findings");
    assert_non_null(findings);
    StrVec actual = {};
    for (size_t i = 0; i < findings->count; i++) {
        const YamlNode *finding = findings->items[i];
        Str key = build_finding_key(fixture, yaml_get_member(finding, "rule")->text,
                                    yaml_get_member(finding, "file")->text,
                                    yaml_get_member(finding, "line")->text);
        if (!str_equal(yaml_get_member(finding, "severity")->text, STR("note")) ||
            strstr(labels, key.ptr))
            VEC_PUSH(fixture->arena, &actual, key);
    }
    assert_string_equal(join_keys(fixture, &actual), labels);
}

int main(void)
{
    return run_cases("tests/cases/lint.jsonl", "name", test_findings_match_labels);
}
