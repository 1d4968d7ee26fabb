/* classad_test.h - an expression's result as text, for the tests of this directory. */
#ifndef MACROC_TESTS_CLASSAD_TEST_H
#define MACROC_TESTS_CLASSAD_TEST_H

#include "classad/classad.h"
#include "support/harness.h"

#define SYNTAX_ERROR "(syntax error)"

static inline const Expr *parse_valid_expression(Fixture *fixture, const char *text)
{
    const Expr *expr = classad_parse(fixture->arena, str_from_c(text), 0, nullptr);
    assert_non_null(expr);
    return expr;
}

/* Returns the result of `text` as $EVAL() prints it: "" for a cycle, or the exceeded limit's name.
 */
static inline const char *evaluate_in_context(Evaluation *evaluation, const char *text)
{
    AdSyntaxError error;
    const Expr *expr =
        classad_parse(evaluation->arena, str_from_c(text), evaluation->dialect, &error);
    if (!expr)
        return error.exceeds_limit ? error.message : SYNTAX_ERROR;
    AdValue value = classad_evaluate(evaluation, expr);
    if (evaluation->failed)
        return evaluation->limit ? evaluation->limit : "";
    Buf out = {.arena = evaluation->arena};
    classad_print_result(&out, value);
    return buf_get_c_string(&out);
}

static inline const char *evaluate_text(Fixture *fixture, const char *text)
{
    return evaluate_in_context(&(Evaluation){.arena = fixture->arena}, text);
}

#endif
