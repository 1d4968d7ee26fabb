/* Expressions that are very long, very deep or very costly. */
#include "base/limits.h"
#include "classad/ad.h"
#include "classad/classad_test.h"
#include "classad/expr.h"

#define TOO_DEEP "10,000 nested parentheses"
#define TOO_LONG "16 MiB for a string"
#define TOO_EXPENSIVE "64 million steps for an evaluation"

/* Returns the result in a dialect where neither depth nor a cycle ends the evaluation early. */
static const char *evaluate_unguarded(Fixture *fixture, const char *text)
{
    AdDialect dialect = AD_FEATURE_OPERATOR_DEPTH_LIMIT | AD_FEATURE_CYCLE_IS_UNDEFINED;
    return evaluate_in_context(&(Evaluation){.arena = fixture->arena, .dialect = dialect}, text);
}

/* `before` and `after` are repeated `times` times around `middle`. */
static const struct NestRow {
    const char *name, *before, *middle, *after;
    size_t repeat_count;
    const char *expected;
} nest_rows[] = {
    {"long sum", "1+", "0", "", 50000, "50000"},
    {"long conjunction", "true&&", "true", "", 50000, "true"},
    {"long conditional", "false?0:", "7", "", 50000, "7"},
    {"conditional in the middle", "true?", "7", ":0", 50000, "7"},
    {"long default", "a?:", "7", "", 50000, "7"},
    {"many negations", "!", "true", "", 50001, "false"},
    {"many selections", "", "a", ".a", 50000, "undefined"},
    {"deep parentheses", "1+(", "0", ")", 10000, "10000"},
    {"every precedence, deep", "0||1&&1|1^1&1==1<1<<1+1*-(", "0", ")", 10000, "error"},
    {"deep calls", "int(", "7", ")", 10000, "7"},
    {"deep branches", "ifThenElse(false,0,", "7", ")", 10000, "7"},
    {"deep sums of lists", "sum({", "7", "})", 1000, "7"},
    {"too many parentheses", "(", "1", ")", 10001, TOO_DEEP},
    {"far too many parentheses", "(", "1", ")", 200000, TOO_DEEP},
    {"deep lists", "size({", "1", "})", 5000, "1"},
    {"too many lists", "{", "1", "}[0]", 10001, TOO_DEEP},
    {"deep records", "[a=", "1", "].a", 10000, ""},
    {"too many records", "[a=", "1", "].a", 10001, TOO_DEEP},
    {"too many calls", "int(", "7", ")", 10001, TOO_DEEP},
    {"deep subscripts", "{0}[", "0", "]", 10000, "0"},
    {"too many subscripts", "{0}[", "0", "]", 10001, TOO_DEEP},
    {"far too many lists", "{", "1", "}", 200000, TOO_DEEP},
    {"far too many records", "[a=", "1", "]", 200000, TOO_DEEP},
    {"parts just below the limit", "!", "true", "", LIMIT_EXPRESSION_NODES - 1, "false"},
    {"and just above", "!", "true", "", LIMIT_EXPRESSION_NODES, "2,000,000 parts of an expression"},
    {"text past the limit", "                ", "1", "", 1 << 20, "16 MiB for an expression"},
    {"doubling replacement", "replace(\".+\",", "\"a\"", ",\"\\0\\0\")", 30, TOO_LONG},
    {"doubling contexts", "countMatches(", "true", ",{[],[]})", 60, TOO_EXPENSIVE},
};

static const char *build_nested_expression(Fixture *fixture, const struct NestRow *row)
{
    Buf text = {.arena = fixture->arena};
    for (size_t i = 0; i < row->repeat_count; i++)
        buf_add_c(&text, row->before);
    buf_add_c(&text, row->middle);
    for (size_t i = 0; i < row->repeat_count; i++)
        buf_add_c(&text, row->after);
    return buf_get_c_string(&text);
}

static bool count_node(void *count, const Expr *node, const Expr *parent)
{
    (void)node;
    (void)parent;
    ++*(size_t *)count;
    return true;
}

static void test_nesting_is_limited(void **state)
{
    Fixture *fixture = *state;
    const struct NestRow *row = fixture->row;
    const char *text = build_nested_expression(fixture, row);
    assert_string_equal(evaluate_unguarded(fixture, text), row->expected);
    const Expr *expr = classad_parse(fixture->arena, str_from_c(text), 0, nullptr);
    if (!expr)
        return;
    size_t nodes = 0;
    expr_walk(fixture->arena, expr, count_node, &nodes);
    assert_true(nodes > row->repeat_count);
    Buf printed = {.arena = fixture->arena};
    classad_print_expr(&printed, expr);
    assert_true(printed.len >= str_from_c(text).len);
}

/* a0 is `first`, and each later attribute is `step` with the one before for each @. */
static const struct ChainRow {
    const char *name, *first, *step;
    int count;
    const char *expected;
} chain_rows[] = {
    {"400 references", "1", "@ + 1", 399, "400"},
    {"401 references have no result", "1", "@ + 1", 400, ""},
    {"exponential references", "1", "@ + @", 60, TOO_EXPENSIVE},
    {"exponential references behind subscripts", "1", "{@}[0] + {@}[0]", 60, TOO_EXPENSIVE},
    {"growing string", "\"0123456789\"", "join(@, 1, 2, 3, 4, 5, 6, 7, 8, 9)", 30, TOO_LONG},
    {"growing printed string", "\"\\\\ \"", "string(split(@, \"\"))", 60, TOO_LONG},
    {"eval of itself", "eval(\"a0\")", "@", 1, "depth for calls of eval()"},
    {"list that sums itself", "{sum(a0)}", "sum(@)", 1, "depth for evaluating lists within lists"},
    {"costly, within the limit", "1", "@ + @", 22, "4194304"},
    {"and past it", "1", "@ + @", 24, TOO_EXPENSIVE},
    {"rescanning", "\"a\"",
     "replace(\"a*[bc]|a$\", replace(\".+\", @, \"\\0\\0\\0\\0\\0\\0\\0\\0\"), \"a\")", 7,
     "backtracking in a regular expression"},
    {"backtracking that ends", "\"aaaaaaaaaaaaaaaaaaaab!\"", "regexp(\"^(a+)+b$\", @)", 1, "false"},
    {"backtracking", "\"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab!\"",
     "regexp(\"^(a+)+b$\", @)", 1, "backtracking in a regular expression"},
};

static void test_reference_chain_is_limited(void **state)
{
    Fixture *fixture = *state;
    const struct ChainRow *row = fixture->row;
    Buf text = {.arena = fixture->arena};
    buf_printf(&text, "[a0 = %s", row->first);
    for (int i = 1; i <= row->count; i++) {
        buf_printf(&text, "; a%d = ", i);
        for (const char *c = row->step; *c; c++)
            *c == '@' ? buf_printf(&text, "a%d", i - 1) : buf_add_char(&text, *c);
    }
    buf_printf(&text, "].a%d", row->count);
    assert_string_equal(evaluate_unguarded(fixture, buf_get_c_string(&text)), row->expected);
}

static void test_expression_length_is_limited(void **state)
{
    Fixture *fixture = *state;
    Buf text = {.arena = fixture->arena};
    buf_add_repeated(&text, ' ', LIMIT_VALUE_BYTES - 1);
    buf_add_char(&text, '7');
    assert_string_equal(evaluate_text(fixture, buf_get_c_string(&text)), "7");
    buf_add_char(&text, ' ');
    assert_string_equal(evaluate_text(fixture, buf_get_c_string(&text)),
                        "16 MiB for an expression");
}

/* Each makes a string of 16 MiB from `half` and an empty `more`. */
static const struct GrowthRow {
    const char *name, *call;
} growth_rows[] = {
    {"strcat", "strcat(half, half, more)"},
    {"join", "join(more, half, half)"},
    {"join of a list", "join({half, half, more})"},
    {"replace", "replace(\"a\", strcat(half, more), strcat(half, \"a\"))"},
    {"regexps", "regexps(\".+\", half, strcat(\"\\0\\0\", more))"},
    {"replaceAll", "replaceAll(\"x\", strcat(\"xx\", more), half)"},
    {"listToArgs", "listToArgs({half, strcat(substr(half, 1), more)})"},
};

static void test_value_growth_is_limited(void **state)
{
    Fixture *fixture = *state;
    const struct GrowthRow *row = fixture->row;
    Buf half = {.arena = fixture->arena};
    buf_add_repeated(&half, 'a', LIMIT_VALUE_BYTES / 2);
    Ad *ad = ad_create(fixture->arena, nullptr);
    ad_set_value(ad, STR("half"), ad_make_string(buf_get_str(&half)));
    const char *text = str_printf(fixture->arena, "size(%s)", row->call).ptr;
    ad_set_value(ad, STR("more"), ad_make_string(STR("")));
    assert_string_equal(evaluate_in_context(&(Evaluation){fixture->arena, .my = ad}, text),
                        "16777216");
    ad_set_value(ad, STR("more"), ad_make_string(STR("b")));
    assert_string_equal(evaluate_in_context(&(Evaluation){fixture->arena, .my = ad}, text),
                        TOO_LONG);
}

/* Thousands of searches through the list are open when the limit is reached. */
static void test_unbounded_searches_are_limited(void **state)
{
    Fixture *fixture = *state;
    const char *calls[] = {"member(1, a)", "anyCompare(\"is\", a, 1)", "countMatches(true, a)"};
    for (size_t i = 0; i < COUNT(calls); i++) {
        const char *list =
            build_nested_expression(fixture, &(struct NestRow){"", "", calls[i], ",0", 500000, ""});
        Str text = str_printf(fixture->arena, "[a = {%s}; b = %s].b", list, calls[i]);
        assert_string_equal(evaluate_text(fixture, text.ptr),
                            "depth for evaluating lists within lists");
    }
}

static void test_patterns_are_compiled_once(void **state)
{
    Fixture *fixture = *state;
    Map patterns = {.arena = fixture->arena, .is_case_sensitive = true};
    Evaluation first = {fixture->arena, .patterns = &patterns}, second = first, other = first;
    assert_string_equal(evaluate_in_context(&first, "regexp(\"b\", \"aB\")"), "false");
    assert_string_equal(evaluate_in_context(&second, "regexp(\"b\", \"ab\")"), "true");
    assert_string_equal(evaluate_in_context(&other, "regexp(\"b\", \"aB\", \"i\")"), "true");
    assert_true(second.steps * 10 < first.steps);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_expression_length_is_limited),
                                       TEST(test_unbounded_searches_are_limited),
                                       TEST(test_patterns_are_compiled_once)};
    return cmocka_run_group_tests(tests, nullptr, nullptr) +
           RUN_ROWS(growth_rows, test_value_growth_is_limited) +
           RUN_ROWS(nest_rows, test_nesting_is_limited) +
           RUN_ROWS(chain_rows, test_reference_chain_is_limited);
}
