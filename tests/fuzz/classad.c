/* ClassAds. The input is an expression and then, after a line "---" each, the attributes A, B and C
 * of this ad and D and E of the other. */
#include "classad/ad.h"
#include "classad/expr.h"
#include "fuzz/fuzz_run.h"
#include "release/features.h"

#define SEPARATOR "\n---\n"

static Str consume_section(Str *rest)
{
    size_t end = str_find(*rest, STR(SEPARATOR));
    Str part = str_slice(*rest, 0, end == STR_NONE ? rest->len : end);
    *rest = str_skip(*rest, end == STR_NONE ? rest->len : end + strlen(SEPARATOR));
    return part;
}

static const Expr *parse_expression(FuzzRun *fuzz_run, Str text, AdDialect dialect)
{
    AdSyntaxError error;
    /* A copy is followed directly by the sanitizer's redzone. */
    const Expr *expr =
        classad_parse(fuzz_run->arena, arena_copy(fuzz_run->arena, text), dialect, &error);
    if (!expr && (!error.message || error.offset + error.length > text.len))
        fuzz_record_failure(fuzz_run, "a syntax error lies outside the text");
    if (expr && (expr->start > expr->end || expr->end > text.len))
        fuzz_record_failure(fuzz_run, "a tree lies outside the text");
    return expr;
}

static Str evaluate_to_text(Evaluation *evaluation, const Expr *expr)
{
    Buf out = {.arena = evaluation->arena};
    AdValue value = classad_evaluate(evaluation, expr);
    if (!evaluation->failed) {
        classad_print_value(&out, value);
        classad_print_result(&out, value);
    }
    return buf_get_str(&out);
}

static void check_dialect(FuzzRun *fuzz_run, AdDialect dialect)
{
    static const char names[] = "ABCDE";
    Arena *arena = fuzz_run->arena;
    Str rest = fuzz_run->input;
    const Expr *expr = parse_expression(fuzz_run, consume_section(&rest), dialect);
    if (!expr)
        return;
    Ad *my = ad_create(arena, nullptr), *target = ad_create(arena, nullptr);
    for (const char *name = names; *name && rest.len; name++) {
        const Expr *attribute = parse_expression(fuzz_run, consume_section(&rest), dialect);
        if (attribute)
            ad_set_expr(*name < 'D' ? my : target, (Str){name, 1}, attribute);
    }
    Buf printed = {.arena = arena};
    classad_print_expr(&printed, expr);
    parse_expression(fuzz_run, buf_get_str(&printed), dialect);

    Evaluation in_ads = {.arena = arena, .dialect = dialect, .my = my, .target = target};
    Evaluation without_ads = {.arena = arena, .dialect = dialect};
    Str result = evaluate_to_text(&in_ads, expr);
    /* The flat file relies on this when it folds. */
    if (classad_is_constant(expr) && !in_ads.was_impure &&
        !str_equal(result, evaluate_to_text(&without_ads, expr)))
        fuzz_record_failure(fuzz_run, "a constant depends on its ads");
}

void fuzz_classad(FuzzRun *fuzz_run)
{
    check_dialect(fuzz_run, 0);
    check_dialect(fuzz_run, release_get_dialect(&(Release){.version = {10, 1, 0}}));
}
