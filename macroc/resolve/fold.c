#include "resolve/fold.h"

#include "classad/expr.h"
#include "resolve/amount.h"

bool fold_is_needed(const Symbol *symbol)
{
    KnobType type = knob_get_type(symbol->knob);
    return type == KNOB_ATOI || type == KNOB_SIZE || knob_get_notes(symbol->knob) & NOTE_SLOT_TYPE;
}

/* Returns a NULL `ptr` if the text is already a literal, or is not a constant of that type. */
static Str fold_number(Config *config, Arena *arena, Str text, KnobType type)
{
    AdType required_type = type == KNOB_BOOL ? AD_BOOL : type == KNOB_DOUBLE ? AD_REAL : AD_INT;
    NumberResult number = number_read(arena, &config->options.release, text, required_type);
    charge_budget(&config->remaining_budget, number.cost);
    if (number.status != NUMBER_EVALUATED || number.is_impure || number.references_attribute)
        return (Str){};
    if (required_type == AD_INT && number.value.integer == INT64_MIN)
        return (Str){};
    return number_format(arena, required_type == AD_REAL && number.unconverted.type == AD_INT
                                    ? number.unconverted
                                    : number.value);
}

static Str fold_expression(Config *config, Arena *arena, Str text)
{
    /* Most policies name an attribute, and a dot after a letter shows that without a parse. */
    size_t dot = str_find_char(text, '.');
    if (dot != STR_NONE && dot && is_alpha(text.ptr[dot - 1]) &&
        !str_has_char(str_slice(text, 0, dot), '"'))
        return (Str){};
    Evaluation evaluation = {.arena = arena,
                             .dialect = release_get_dialect(&config->options.release)};
    int64_t cost = 0;
    const Expr *expr = parse_expression_with_cost(arena, text, evaluation.dialect, nullptr, &cost);
    charge_budget(&config->remaining_budget, cost);
    if (!expr || expr->kind == EXPR_LITERAL || !classad_is_constant(expr))
        return (Str){};
    AdValue value = classad_evaluate(&evaluation, expr);
    charge_budget(&config->remaining_budget, (int64_t)evaluation.steps * COST_PER_STEP);
    return evaluation.failed || evaluation.limit || evaluation.was_impure
               ? (Str){}
               : number_format(arena, value);
}

FoldResult fold_value(Config *config, Arena *arena, const Symbol *symbol, const Value *value,
                      Str helper)
{
    FoldResult folded = {.text = value->text};
    if (!symbol->knob || config->native || !value->text.len || config->remaining_budget < 0)
        return folded;
    KnobType type = knob_get_type(symbol->knob);
    AmountContext amounts = {config, arena, value, helper, &folded};
    Str text = {};
    if (knob_get_notes(symbol->knob) & NOTE_SLOT_TYPE)
        text = amount_fold_slot_type(&amounts);
    else if (type == KNOB_ATOI || type == KNOB_SIZE)
        text = amount_fold_value(&amounts, knob_get_notes(symbol->knob) & NOTE_ATOF);
    else if (str_has_char(value->text, '$'))
        return folded;
    else if (type == KNOB_EXPR)
        text = fold_expression(config, arena, value->text);
    else if (type == KNOB_INT || type == KNOB_LONG || type == KNOB_DOUBLE || type == KNOB_BOOL)
        text = fold_number(config, arena, value->text, type);
    folded.changed = text.ptr && !str_equal(text, str_trim(value->text));
    folded.text = folded.changed ? text : value->text;
    return folded;
}
