/* Layouts that were recorded from real startds. */
#include "slots/slots_test.h"

static void test_layout_matches_recording(void **state)
{
    Fixture *fixture = *state;
    const Case *recorded = fixture_get_case(fixture);
    const Case *facts = case_get_member(recorded, "facts");
    write_file(fixture, "config", case_get_text(recorded, "config"));
    RunResult run = MACROC(
        fixture, "slots", "config", "--native", "--any-host", "--format", "json", "--release",
        case_get_text(recorded, "release"), "--fact",
        str_printf(fixture->arena, "DETECTED_CPUS=%s", case_get_text(facts, "DETECTED_CPUS")).ptr,
        "--fact",
        str_printf(fixture->arena, "DETECTED_MEMORY=%s", case_get_text(facts, "DETECTED_MEMORY"))
            .ptr);
    bool fails = case_get_member(recorded, "fails");
    assert_status(run, fails);
    const Case *output = parse_json(fixture, run.out);
    assert_string_equal(case_get_text(output, "starts"), fails ? "false" : "true");
    const Case *slots = case_get_member(output, "slots"),
               *expected = case_get_member(recorded, "slots");
    assert_int_equal(slots->count, fails ? 0 : expected->count);
    for (size_t i = 0; i < slots->count; i++) {
        CASE_EACH(attribute, &expected->items[i])
        {
            assert_non_null(case_get_text(&slots->items[i], attribute->key));
            assert_string_equal(case_get_text(&slots->items[i], attribute->key), attribute->text);
        }
    }
}

int main(void)
{
    return run_cases("tests/cases/slots.jsonl", "name", test_layout_matches_recording);
}
