/* The tree that the parser makes, its errors, and the facts about functions. */
#include "classad/classad_test.h"
#include "classad/expr.h"
#include "classad/function.h"

typedef struct {
    Str text;
    Buf spans;
} SpanCollector;

static bool add_span(void *context, const Expr *node, const Expr *parent)
{
    SpanCollector *collector = context;
    assert_true(!parent || (parent->start <= node->start && node->end <= parent->end));
    buf_printf(&collector->spans, "<%.*s>",
               STR_ARG(str_slice(collector->text, node->start, node->end)));
    return node->kind != EXPR_LIST;
}

static const struct TreeRow {
    const char *expr, *spans;
    Precedence precedence;
    bool constant;
} tree_rows[] = {
    {" 1 + 2*3 ", "<1 + 2*3><1><2*3><2><3>", PRECEDENCE_SUM, true},
    {"!(MY.a)", "<!(MY.a)><(MY.a)><MY.a>", PRECEDENCE_UNARY, false},
    {"a.b[0]", "<a.b[0]><a.b><a><0>", PRECEDENCE_PRIMARY, false},
    {"size ({1, 2})", "<size ({1, 2})><{1, 2}>", PRECEDENCE_PRIMARY, true},
    {"[a = -1;]", "<[a = -1;]><a = -1><-1>", PRECEDENCE_PRIMARY, true},
    {"1 ? 2 : 3 ignored", "<1 ? 2 : 3><1><2><3>", PRECEDENCE_CONDITIONAL, true},
    {"1 ?: 2", "<1 ?: 2><1><2>", PRECEDENCE_ELVIS, true},
    {"1 ? : 2", "<1 ? : 2><1><2>", PRECEDENCE_ELVIS, true},
    {"time()", "<time()>", PRECEDENCE_PRIMARY, false},
    {"nope(1)", "<nope(1)><1>", PRECEDENCE_PRIMARY, false},
};

static void test_parse_tree_spans(void **state)
{
    Fixture *fixture = *state;
    const struct TreeRow *row = fixture->row;
    const Expr *expr = parse_valid_expression(fixture, row->expr);
    SpanCollector collector = {str_from_c(row->expr), {.arena = fixture->arena}};
    expr_walk(fixture->arena, expr, add_span, &collector);
    assert_string_equal(buf_get_c_string(&collector.spans), row->spans);
    assert_int_equal(expr_get_precedence(expr), row->precedence);
    assert_int_equal(classad_is_constant(expr), row->constant);
}

static const struct ErrorRow {
    const char *expr;
    size_t offset, length;
    const char *message;
} error_rows[] = {
    {" *0.9", 1, 1, "expected a value before"},
    {"4 +", 3, 0, "unexpected end of expression"},
    {"a = 1", 2, 1, "`==` compares"},
    {"(1 + 2", 6, 0, "`)`"},
    {"two words", 4, 5, "expected an operator"},
    {"1 + 007", 4, 3, "start with 0"},
    {"a == \"open", 5, 5, "missing closing quote"},
    {"a ?: !b", 5, 1, "needs parentheses"},
    {"1 + relTime(\"x\")", 4, 12, "not a valid time"},
};

static void test_syntax_error_location(void **state)
{
    Fixture *fixture = *state;
    const struct ErrorRow *row = fixture->row;
    AdSyntaxError error;
    assert_null(classad_parse(fixture->arena, str_from_c(row->expr), 0, &error));
    assert_int_equal(error.offset, row->offset);
    assert_int_equal(error.length, row->length);
    assert_contains(error.message, row->message);
    assert_false(error.exceeds_limit);
}

static void test_every_function_is_found(void **state)
{
    (void)state;
    size_t count = 0;
    for (const AdFunction *function; (function = function_get_by_index(count)); count++)
        assert_ptr_equal(function_find(str_from_c(function->name)), function);
    assert_int_equal(count, 97);
    assert_null(function_find(STR("sqrt")));
    assert_string_equal(function_find(STR("SLOTEVAL"))->required_daemon, "STARTD");
}

static void test_functions_depend_on_release(void **state)
{
    Fixture *fixture = *state;
    Evaluation old = {.arena = fixture->arena, .dialect = AD_FEATURE_REPLACE};
    assert_string_equal(evaluate_in_context(&old, "replace(\"a\", \"a\", \"b\")"), "error");
    const AdFunction *subset = function_find(STR("stringListSubsetMatch"));
    assert_true(function_is_available(subset, AD_FEATURE_REPLACE));
    assert_false(function_is_available(subset, AD_FEATURE_SUBSET_MATCH));
    assert_true(function_is_available(subset, 0));
}

static const char *format_expression(Fixture *fixture, const Expr *expr)
{
    Buf out = {.arena = fixture->arena};
    classad_print_expr(&out, expr);
    return buf_get_c_string(&out);
}

static void test_printing_preserves_semantics(void **state)
{
    static const char *const tokens[] = {
        "1", "-2", "2.5", "a",    "\"s\"", "true", "undefined", "+",     "- a",    "*", "/",
        "<", "==", "=?=", "&&",   "||",    "!",    "?",         ":",     "?:",     "(", ")",
        "{", "}",  ",",   "[a =", "]",     "[0]",  "a.a",       "size(", "strcat("};
    Fixture *fixture = *state;
    uint64_t seed = 1;
    size_t valid = 0;
    for (int round = 0; round < 100000; round++) {
        Buf text = {.arena = fixture->arena};
        for (uint32_t left = 1 + generate_random(&seed, 7); left; left--)
            buf_printf(&text, "%s ", tokens[generate_random(&seed, COUNT(tokens))]);
        const Expr *expr = classad_parse(fixture->arena, buf_get_str(&text), 0, nullptr);
        /* `? :` prints as `?:`, which binds differently. */
        if (!expr || str_find(buf_get_str(&text), STR("? :")) != STR_NONE)
            continue;
        valid++;
        const char *again = format_expression(fixture, expr);
        assert_string_equal(format_expression(fixture, parse_valid_expression(fixture, again)),
                            again);
        assert_string_equal(evaluate_text(fixture, again),
                            evaluate_text(fixture, buf_get_c_string(&text)));
    }
    assert_true(valid > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_every_function_is_found),
        TEST(test_functions_depend_on_release),
        TEST(test_printing_preserves_semantics),
    };
    return RUN_ROWS(tree_rows, test_parse_tree_spans) +
           RUN_ROWS(error_rows, test_syntax_error_location) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
