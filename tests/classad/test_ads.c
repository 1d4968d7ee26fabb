/* Ads, and evaluation against a pair of them. */
#include "classad/ad.h"
#include "classad/classad_test.h"
#include "classad/expr.h"
#include "classad/print.h"

/* Parses an ad from the text of a record. */
static Ad *make_ad(Fixture *fixture, const char *text)
{
    const Expr *record = parse_valid_expression(fixture, text);
    Ad *ad = ad_create(fixture->arena, nullptr);
    for (size_t i = 0; i < record->count; i++)
        ad_set_expr(ad, record->children[i]->name, record->children[i]->children[0]);
    return ad;
}

static const char *format_attributes(Fixture *fixture, const Ad *ad)
{
    Buf out = {.arena = fixture->arena};
    AdCursor cursor = {};
    for (const AdAttribute *attribute; (attribute = ad_next_attribute(ad, &cursor));) {
        buf_printf(&out, "%.*s=", STR_ARG(attribute->name));
        print_attribute_multiline(&out, attribute);
        buf_add_char(&out, ';');
    }
    assert_null(ad_next_attribute(ad, &cursor));
    return buf_get_c_string(&out);
}

static const char machine[] = "[Memory = 4096; Name = \"slot\"; Fits = TARGET.Need <= Memory; Loop "
                              "= TARGET.Loop; Gpus = {Gpu}; Gpu = [Size = 16]]";
static const char job[] =
    "[Need = 1024; Name = \"job\"; Share = TARGET.Memory / MY.Need; Who = Name; Left = Memory - "
    "Need; Loop = TARGET.Loop; Inner = [Of = TARGET.Name]]";

static const struct PairRow {
    const char *expr, *expected;
    bool missed, impure;
} pair_rows[] = {
    {"Name", "slot", false, false},
    {"my.NAME", "slot", false, false},
    {"TARGET.Name", "job", false, false},
    {".Name", "undefined", true, false},
    {"other.Name", "job", false, false},
    {"[n = Need].n", "undefined", true, false},
    {"Gpu.Need", "undefined", true, false},
    {"countMatches(Size * 64 >= Need, Gpus)", "1", false, false},
    {"TARGET[\"Name\"]", "job", false, false},
    {"Need", "1024", false, false},
    {"MY.Need", "undefined", true, false},
    {"TARGET.Memory", "undefined", true, false},
    {"Nowhere", "undefined", true, false},
    {"false && Nowhere", "false", false, false},
    {"Fits", "true", false, false},
    {"TARGET.Share", "4", false, false},
    {"Who", "job", false, false},
    {"TARGET.Left + Memory", "7168", false, false},
    {"TARGET.Inner.Of", "slot", false, false},
    {"countMatches(Size * 64 >= TARGET.Need, Gpus)", "1", false, false},
    {"Loop", "undefined", false, false},
    {"CurrentTime > 0", "true", false, true},
    {"random(1)", "0", false, true},
    {"true || time()", "true", false, false},
    {"isAbsTime(absTime(\"2021-03-14\"))", "true", false, true},
    {"isAbsTime(absTime(\"2021-03-14T00:00:00Z\"))", "true", false, false},
    {"eval(\"Need\")", "1024", false, false},
};

static void test_evaluation_against_ad_pair(void **state)
{
    Fixture *fixture = *state;
    const struct PairRow *row = fixture->row;
    Evaluation evaluation = {
        .arena = fixture->arena, .my = make_ad(fixture, machine), .target = make_ad(fixture, job)};
    assert_string_equal(evaluate_in_context(&evaluation, row->expr), row->expected);
    assert_int_equal(evaluation.has_missing_attribute, row->missed);
    assert_int_equal(evaluation.was_impure, row->impure);
}

static void test_child_ad_shadows_parent(void **state)
{
    Fixture *fixture = *state;
    Ad *parent = make_ad(fixture, "[A = 1; B = 2; C = A + 10]");
    Ad *child = ad_create(fixture->arena, parent);
    ad_set_value(child, STR("a"), ad_make_int(5));
    ad_remove_attribute(child, STR("b"));
    ad_set_value(child, STR("D"), ad_make_string(STR("x")));
    assert_string_equal(format_attributes(fixture, child), "a=5;D=\"x\";C=A + 10;");
    assert_string_equal(format_attributes(fixture, parent), "A=1;B=2;C=A + 10;");
    assert_null(ad_find_attribute(child, STR("B")));
    Evaluation evaluation = {.arena = fixture->arena, .my = child};
    assert_int_equal(ad_evaluate_attribute(&evaluation, STR("c")).integer, 15);
    assert_int_equal(ad_evaluate_attribute(&evaluation, STR("A")).integer, 5);
    assert_false(evaluation.has_missing_attribute);
    assert_int_equal(ad_evaluate_attribute(&evaluation, STR("B")).type, AD_UNDEFINED);
    assert_true(evaluation.has_missing_attribute);
}

static void test_changes_are_made_in_place(void **state)
{
    Fixture *fixture = *state;
    Ad *ad = make_ad(fixture, "[A = 1; B = 2]");
    const char *free_space = fixture->arena->next;
    ad_set_value(ad, STR("a"), ad_make_bool(true));
    assert_ptr_equal(fixture->arena->next, free_space);
    ad_remove_attribute(ad, STR("B"));
    assert_string_equal(format_attributes(fixture, ad), "A=true;");
    assert_string_equal(format_attributes(fixture, nullptr), "");
}

static void test_list_item_keeps_its_scope(void **state)
{
    Fixture *fixture = *state;
    Evaluation evaluation = {.arena = fixture->arena};
    const Expr *expr = parse_valid_expression(fixture, "([k = 2; l = {1, k * 4}].l)[1]");
    assert_int_equal(classad_evaluate(&evaluation, expr).integer, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_child_ad_shadows_parent),
        TEST(test_changes_are_made_in_place),
        TEST(test_list_item_keeps_its_scope),
    };
    return RUN_ROWS(pair_rows, test_evaluation_against_ad_pair) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
