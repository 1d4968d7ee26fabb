#include "release/catalog.h"
#include "release/name_classes.h"
#include "support/harness.h"

static void test_names_and_patterns_match(void **)
{
    static const struct {
        const char *name;
        NameClass name_class;
        bool expected;
    } cases[] = {
        {"START", CLASS_CONDITION, true},
        {"want_vacate", CLASS_CONDITION, true},
        {"STARTD", CLASS_CONDITION, false},
        {"RANK", CLASS_CONDITION, false},
        {"", CLASS_CONDITION, false},
        {"Defrag_Requirements", CLASS_CONDITION, true},
        {"X_REQUIREMENTS_Y", CLASS_CONDITION, false},
        {"system_periodic_hold", CLASS_JOB_POLICY, true},
        {"MY_SYSTEM_PERIODIC_HOLD", CLASS_JOB_POLICY, false},
        {"RemoteOwner", CLASS_CLAIM_ATTRIBUTE, true},
        {"Memory", CLASS_CLAIM_ATTRIBUTE, false},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        if (name_is_in_class(str_from_c(cases[i].name), cases[i].name_class) != cases[i].expected)
            fail_msg("`%s`: expected %d", cases[i].name, cases[i].expected);
}

static void test_every_class_has_members(void **)
{
    for (NameClass name_class = 0; name_class < NAME_CLASS_COUNT; name_class++)
        assert_int_not_equal(name_class_get_members(name_class).len, 0);
}

static void test_entry_kinds_name_list_knobs(void **)
{
    assert_int_not_equal(entry_kind_count, 0);
    for (const EntryKind *kind = entry_kinds; kind < entry_kinds + entry_kind_count; kind++) {
        assert_in_range(strnlen(kind->label, sizeof kind->label), 1, sizeof kind->label - 1);
        for (Str lists = str_from_c(kind->lists), list; str_next_item(&lists, &list);)
            assert_int_equal(knob_get_type(catalog_find_knob(list, str_hash_nocase(list))),
                             KNOB_LIST);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_and_patterns_match),
        cmocka_unit_test(test_every_class_has_members),
        cmocka_unit_test(test_entry_kinds_name_list_knobs),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
