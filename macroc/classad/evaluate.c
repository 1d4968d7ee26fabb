/* evaluate.c - a tree-walking evaluator with an explicit stack. It recurses only when a function
 * evaluates expressions itself, as sum() does with the items of a list. */
#include "base/limits.h"
#include "classad/builtins.h"
#include "classad/operators.h"

constexpr int STACK_BYTES = 4 << 20;

AdValue evaluator_stop(Evaluator *evaluator, const char *limit)
{
    if (!evaluator_is_stopped(evaluator)) {
        evaluator->steps_at_failure = limit ? 0 : evaluator->remaining_steps;
        if (limit)
            evaluator->evaluation->limit = limit;
    }
    evaluator->remaining_steps = -1;
    return AD_VALUE_ERROR;
}

void evaluator_recover(Evaluator *evaluator)
{
    if (evaluator_is_stopped(evaluator) && evaluator->steps_at_failure)
        evaluator->remaining_steps = evaluator->steps_at_failure;
}

bool list_add_value(Evaluator *evaluator, ListItems *items, AdValue value)
{
    if (!evaluator_charge_steps(evaluator, 2 * sizeof(Expr) / BYTES_PER_STEP))
        return false;
    if (dialect_has_feature(evaluator->dialect, AD_FEATURE_TYPED_LITERALS))
        value = truncate_reltime(value);
    VEC_PUSH(evaluator->arena, items, expr_create_literal(evaluator->arena, value));
    return true;
}

AdValue list_finish(Evaluator *evaluator, const ListItems *items)
{
    if (!evaluator_charge_steps(evaluator, sizeof(Expr) / BYTES_PER_STEP))
        return AD_VALUE_ERROR;
    Expr *list = expr_create(evaluator->arena, EXPR_LIST, items->count);
    for (size_t i = 0; i < items->count; i++)
        list->children[i] = items->items[i];
    return (AdValue){.type = AD_LIST, .list = {list, evaluator->scope.ad}};
}

/* Returns the stack slot of the current node's value. Any evaluation may invalidate the pointer. */
static AdValue *get_current_value(Evaluator *evaluator)
{
    return &VEC_LAST(&evaluator->values);
}

/* This and push_frame() initialize in place, for the reason given at apply_operator_in_place(). */
static inline void begin_value(Evaluator *evaluator)
{
    typeof(evaluator->values) *values = &evaluator->values;
    values->items = vec_ensure_capacity(evaluator->arena, values->items, values->count,
                                        &values->capacity, sizeof(AdValue));
    values->items[values->count++].type = AD_ERROR;
}

/* Each step below returns the next node to evaluate, or NULL after setting the current value. */

static const Expr *set_result(Evaluator *evaluator, AdValue value)
{
    *get_current_value(evaluator) = value;
    return nullptr;
}

/* Records `attribute` as active at the current level. Returns false if it is at an outer one. */
static bool activate_attribute(Evaluator *evaluator, const AdValue *attribute)
{
    size_t level = evaluator->scope.reference_depth - 1U;
    evaluator_charge_steps(evaluator, level / 8);
    for (size_t i = 0; i < level; i++)
        if (evaluator->active_attributes[i] == attribute)
            return false;
    evaluator->active_attributes[level] = attribute;
    return true;
}

static const Expr *apply_outcome(Evaluator *evaluator, AttributeResolution outcome)
{
    if (!outcome.expr)
        return set_result(evaluator, *outcome.value);
    if (dialect_has_feature(evaluator->dialect, AD_FEATURE_CYCLE_IS_UNDEFINED) &&
        !activate_attribute(evaluator, outcome.value))
        return set_result(evaluator, AD_VALUE_UNDEFINED);
    return outcome.expr;
}

/* If this exceeds the nesting limit, the evaluation stops before its next step. */
static inline void enter_operator(Evaluator *evaluator)
{
    if (dialect_has_feature(evaluator->dialect, AD_FEATURE_OPERATOR_DEPTH_LIMIT))
        (void)evaluator_increase_depth(evaluator);
}

static inline const Expr *push_frame(Evaluator *evaluator, const Expr *node)
{
    typeof(evaluator->frames) *frames = &evaluator->frames;
    frames->items = vec_ensure_capacity(evaluator->arena, frames->items, frames->count,
                                        &frames->capacity, sizeof(EvaluatorFrame));
    EvaluatorFrame *frame = &frames->items[frames->count++];
    frame->scope = evaluator->scope;
    frame->node = node;
    frame->child = 0;
    return node->children[0];
}

static bool is_plain_literal(const Expr *node)
{
    return node->kind == EXPR_LITERAL && node->value.type < AD_ABSTIME;
}

static AdValue evaluate_time_literal(Evaluator *evaluator, const Expr *node)
{
    evaluator->evaluation->was_impure |= node->is_nonconstant;
    if (node->value.type == AD_RELTIME &&
        dialect_has_feature(evaluator->dialect, AD_FEATURE_TYPED_LITERALS))
        return ad_make_real(node->value.reltime);
    return node->value;
}

static const Expr *start_call(Evaluator *evaluator, const Expr *node)
{
    const AdFunction *function = expr_get_function(node);
    if (!function_is_available(function, evaluator->dialect) ||
        !function_can_accept_count(function, node->count))
        return set_result(evaluator, AD_VALUE_ERROR);
    if (node->count && call_get_style(node) != CALL_LAZY)
        return push_frame(evaluator, node);
    return set_result(evaluator, call_function(evaluator, node, nullptr));
}

static const Expr *start_node(Evaluator *evaluator, const Expr *node)
{
    switch (node->kind) {
    case EXPR_LITERAL:
        if (!is_plain_literal(node))
            return set_result(evaluator, evaluate_time_literal(evaluator, node));
        return set_result(evaluator, node->value);
    case EXPR_ATTRIBUTE:
        return apply_outcome(evaluator, follow_reference(evaluator, node));
    case EXPR_PARENS:
        enter_operator(evaluator);
        return node->children[0];
    case EXPR_FIELD:
        return node->children[0];
    case EXPR_LIST:
        return set_result(evaluator,
                          (AdValue){.type = AD_LIST, .list = {node, evaluator->scope.defining_ad}});
    case EXPR_RECORD:
        evaluator_charge_steps(evaluator, sizeof(Ad) / BYTES_PER_STEP);
        return set_result(evaluator, record_bind_to_scope(evaluator->arena, node->fields,
                                                          evaluator->scope.defining_ad));
    case EXPR_CALL:
        return start_call(evaluator, node);
    case EXPR_SELECT:
        return push_frame(evaluator, node);
    default:
        enter_operator(evaluator);
        return push_frame(evaluator, node);
    }
}

static const Expr *choose_branch(const Expr *node, AdValue *value)
{
    bool condition;
    if (classad_convert_to_bool(*value, &condition))
        return node->children[condition ? 1 : 2];
    if (value->type != AD_UNDEFINED)
        *value = AD_VALUE_ERROR;
    return nullptr;
}

static inline void apply_operator(Evaluator *evaluator, Operator op, AdValue *left,
                                  const AdValue *right)
{
    if (right->type == AD_STRING)
        evaluator_charge_steps(evaluator, right->string.len / BYTES_PER_STEP);
    apply_operator_in_place(op, left, right);
}

/* Replaces the values of all the node's children with its own. */
static const Expr *combine_operands(Evaluator *evaluator, const Expr *node)
{
    size_t first = evaluator->values.count - node->count;
    AdValue *operands = evaluator->values.items + first;
    if (node->kind == EXPR_SELECT)
        return apply_outcome(evaluator, follow_selection(evaluator, *operands, node));
    if (node->kind == EXPR_UNARY)
        return set_result(evaluator, apply_unary_operator(node->op, operands));
    if (node->kind == EXPR_BINARY) {
        apply_operator(evaluator, node->op, operands, operands + 1);
        evaluator->values.count--;
        return nullptr;
    }
    AdValue value = node->kind == EXPR_CALL ? call_function(evaluator, node, operands)
                                            : evaluate_subscript(evaluator, operands, operands + 1);
    evaluator->values.count = first + 1;
    return set_result(evaluator, value);
}

/* Passes the current value to the parent node. */
static const Expr *resume_parent(Evaluator *evaluator)
{
    EvaluatorFrame *frame = &evaluator->frames.items[--evaluator->frames.count];
    const Expr *node = frame->node;
    evaluator->scope = frame->scope;
    if (++frame->child == node->count)
        return combine_operands(evaluator, node);
    AdValue *value = get_current_value(evaluator);
    if (node->kind == EXPR_BINARY) {
        if (try_short_circuit(node->op, value))
            return nullptr;
        /* Fast path: most right operands are literals, which need no frame. */
        if (is_plain_literal(node->children[1])) {
            apply_operator(evaluator, node->op, value, &node->children[1]->value);
            return nullptr;
        }
    } else if (node->kind == EXPR_CONDITIONAL ||
               (node->kind == EXPR_CALL && call_get_style(node) == CALL_BRANCHING)) {
        return choose_branch(node, value);
    }
    evaluator->frames.count++;
    begin_value(evaluator);
    return node->children[frame->child];
}

AdValue evaluate_in_scope(Evaluator *evaluator, const Ad *ad, const Ad *defining_ad,
                          const Expr *expr)
{
    if (evaluator->stack_start - (uintptr_t)__builtin_frame_address(0) > STACK_BYTES)
        return evaluator_stop(evaluator, "depth for evaluating lists within lists");
    EvaluationScope scope = evaluator->scope;
    size_t frames = evaluator->frames.count;
    size_t values = evaluator->values.count;
    begin_value(evaluator);
    evaluator->scope.ad = ad;
    evaluator->scope.defining_ad = defining_ad;
    /* A suspended node uses a frame and a value, so its step is charged more. */
    while (evaluator_charge_steps(evaluator, evaluator->frames.count < LIMIT_DEPTH * 32 ? 1 : 8)) {
        if (expr)
            expr = start_node(evaluator, expr);
        else if (evaluator->frames.count > frames)
            expr = resume_parent(evaluator);
        else
            break;
    }
    evaluator->scope = scope;
    evaluator->frames.count = frames;
    evaluator->values.count = values;
    return evaluator_is_stopped(evaluator) ? AD_VALUE_ERROR : evaluator->values.items[values];
}

AdValue classad_evaluate(Evaluation *evaluation, const Expr *expr)
{
    static const Ad empty;
    EvaluatorFrame frames[32];
    AdValue values[32];
    const AdValue *active_attributes[HIGH_MAX_DEPTH];
    Evaluator evaluator = {
        .evaluation = evaluation,
        .arena = evaluation->arena,
        .dialect = evaluation->dialect,
        .my = evaluation->my ? evaluation->my : &empty,
        .remaining_steps = LIMIT_EVALUATION_STEPS,
        .patterns = evaluation->patterns,
        .active_attributes = active_attributes,
        .stack_start = (uintptr_t)__builtin_frame_address(0),
        .frames = {frames, 0, COUNT(frames)},
        .values = {values, 0, COUNT(values)},
    };
    AdValue value = evaluate_in_ad(&evaluator, evaluator.my, expr);
    evaluation->failed |= evaluator_is_stopped(&evaluator);
    evaluation->steps += (size_t)(LIMIT_EVALUATION_STEPS - (evaluator_is_stopped(&evaluator)
                                                                ? evaluator.steps_at_failure
                                                                : evaluator.remaining_steps));
    return value;
}

AdValue ad_evaluate_attribute(Evaluation *evaluation, Str name)
{
    const AdAttribute *attribute = ad_find_attribute(evaluation->my, name);
    if (attribute)
        return attribute->expr ? classad_evaluate(evaluation, attribute->expr) : attribute->value;
    evaluation->has_missing_attribute = true;
    return AD_VALUE_UNDEFINED;
}
