#include "expand/number.h"

#include <math.h>

static bool read_boolean_literal(Str text, AdValue *value)
{
    bool is_true = str_equal_nocase(text, STR("true")) || str_equal(text, STR("1"));
    *value = (AdValue){.type = AD_BOOL, .boolean = is_true};
    return is_true || str_equal_nocase(text, STR("false")) || str_equal(text, STR("0"));
}

static bool read_literal(Arena *arena, Str text, AdType type, AdValue *value)
{
    if (type == AD_BOOL)
        return read_boolean_literal(text, value);
    if (!text.len || text.ptr[0] == '(')
        return false;
    const char *start = arena_copy_c_string(arena, text);
    char *end;
    if (type == AD_INT)
        *value = (AdValue){.type = AD_INT, .integer = strtoll(start, &end, 10)};
    else
        *value = (AdValue){.type = AD_REAL, .real = strtod(start, &end)};
    return end == start + text.len;
}

static bool convert_value(AdValue from, AdType type, AdValue *to)
{
    AdValue value = {.type = type};
    bool is_number = type == AD_INT    ? classad_convert_to_int(from, &value.integer)
                     : type == AD_REAL ? classad_convert_to_real(from, &value.real)
                                       : classad_convert_to_bool(from, &value.boolean);
    if (is_number)
        *to = value;
    return is_number;
}

const Expr *parse_expression_with_cost(Arena *arena, Str text, AdDialect dialect,
                                       AdSyntaxError *error, int64_t *cost)
{
    size_t used = arena_get_used_bytes(arena);
    const Expr *expr = classad_parse(arena, text, dialect, error);
    *cost += (int64_t)(text.len * COST_PER_STEP + arena_get_used_bytes(arena) - used);
    return expr;
}

NumberResult number_evaluate(Arena *arena, const Release *release, Str text)
{
    NumberResult number = {.status = NUMBER_BAD_SYNTAX};
    const Expr *expr = parse_expression_with_cost(arena, text, release_get_dialect(release),
                                                  &number.syntax, &number.cost);
    if (!expr) {
        number.limit = number.syntax.exceeds_limit ? number.syntax.message : nullptr;
        return number;
    }
    Evaluation evaluation = {.arena = arena, .dialect = release_get_dialect(release)};
    number.value = number.unconverted = classad_evaluate(&evaluation, expr);
    number.status = evaluation.failed ? NUMBER_BAD_TYPE : NUMBER_EVALUATED;
    number.is_impure = evaluation.was_impure;
    number.references_attribute = evaluation.has_missing_attribute;
    number.limit = evaluation.limit;
    number.cost += (int64_t)evaluation.steps * COST_PER_STEP;
    return number;
}

NumberResult number_read(Arena *arena, const Release *release, Str text, AdType type)
{
    NumberResult number = {.status = NUMBER_LITERAL};
    if (read_literal(arena, str_trim(text), type, &number.value)) {
        number.unconverted = number.value;
        return number;
    }
    number = number_evaluate(arena, release, text);
    if (number.status == NUMBER_EVALUATED &&
        !convert_value(number.unconverted, type, &number.value))
        number.status = NUMBER_BAD_TYPE;
    return number;
}

Str number_format(Arena *arena, AdValue value)
{
    Buf text = {.arena = arena};
    if (value.type == AD_BOOL)
        return value.boolean ? STR("true") : STR("false");
    if (value.type == AD_INT && value.integer != INT64_MIN) {
        buf_add_int(&text, value.integer);
        return buf_finish(&text);
    }
    if (value.type != AD_REAL || !isfinite(value.real))
        return (Str){};
    for (int digits = 15; !text.len || strtod(text.ptr, nullptr) != value.real; digits++) {
        text.len = 0;
        buf_printf(&text, "%.*g", digits, value.real);
    }
    if (!strpbrk(text.ptr, ".e"))
        buf_add(&text, STR(".0"));
    return buf_finish(&text);
}
