/* Results recorded from HTCondor's $EVAL(). A case may name the release that gave it; the default
 * is 25.7.2. */
#include "classad/classad_test.h"
#include "release/features.h"
#include "support/cases.h"

#include <stdlib.h>

static AdDialect get_dialect(const char *release)
{
    Version version;
    assert_true(version_parse(str_from_c(release ? release : "25.7.2"), &version));
    return release_get_dialect(&(Release){.version = version});
}

static void test_result_matches_recording(void **state)
{
    Fixture *fixture = *state;
    const Case *line = fixture_get_case(fixture);
    Evaluation evaluation = {.arena = fixture->arena,
                             .dialect = get_dialect(case_get_text(line, "release"))};
    assert_string_equal(evaluate_in_context(&evaluation, case_get_text(line, "expr")),
                        case_get_member(line, "syntax_error") ? SYNTAX_ERROR
                                                              : case_get_text(line, "value"));
}

int main(void)
{
    setenv("TZ", "UTC", 1);
    return run_cases("tests/cases/classad.jsonl", "expr", test_result_matches_recording) +
           run_cases("tests/cases/classad_found.jsonl", "expr", test_result_matches_recording);
}
