#include "classad/expr.h"

#include "base/vec.h"

static const struct {
    char text[7];
    uint8_t precedence;
} operators[] = {
    [OP_NONE] = {"", PRECEDENCE_PRIMARY},
    [OP_OR] = {"||", PRECEDENCE_OR},
    [OP_AND] = {"&&", PRECEDENCE_AND},
    [OP_BIT_OR] = {"|", PRECEDENCE_BIT_OR},
    [OP_BIT_XOR] = {"^", PRECEDENCE_BIT_XOR},
    [OP_BIT_AND] = {"&", PRECEDENCE_BIT_AND},
    [OP_EQUAL] = {"==", PRECEDENCE_EQUALITY},
    [OP_NOT_EQUAL] = {"!=", PRECEDENCE_EQUALITY},
    [OP_IS] = {"=?=", PRECEDENCE_EQUALITY},
    [OP_ISNT] = {"=!=", PRECEDENCE_EQUALITY},
    [OP_LESS] = {"<", PRECEDENCE_ORDER},
    [OP_LESS_EQUAL] = {"<=", PRECEDENCE_ORDER},
    [OP_GREATER] = {">", PRECEDENCE_ORDER},
    [OP_GREATER_EQUAL] = {">=", PRECEDENCE_ORDER},
    [OP_SHIFT_LEFT] = {"<<", PRECEDENCE_SHIFT},
    [OP_SHIFT_RIGHT] = {">>", PRECEDENCE_SHIFT},
    [OP_SHIFT_RIGHT_UNSIGNED] = {">>>", PRECEDENCE_SHIFT},
    [OP_ADD] = {"+", PRECEDENCE_SUM},
    [OP_SUBTRACT] = {"-", PRECEDENCE_SUM},
    [OP_MULTIPLY] = {"*", PRECEDENCE_PRODUCT},
    [OP_DIVIDE] = {"/", PRECEDENCE_PRODUCT},
    [OP_MODULO] = {"%", PRECEDENCE_PRODUCT},
    [OP_PLUS] = {"+", PRECEDENCE_UNARY},
    [OP_NEGATE] = {"-", PRECEDENCE_UNARY},
    [OP_NOT] = {"!", PRECEDENCE_UNARY},
    [OP_BIT_NOT] = {"~", PRECEDENCE_UNARY},
    [OP_ELVIS] = {"?:", PRECEDENCE_ELVIS},
};

const char *operator_get_text(Operator op)
{
    return operators[op].text;
}

Precedence operator_get_precedence(Operator op)
{
    return operators[op].precedence;
}

Precedence expr_get_precedence(const Expr *expr)
{
    if (expr->kind == EXPR_CONDITIONAL || expr->binds_as_conditional)
        return PRECEDENCE_CONDITIONAL;
    return operator_get_precedence(expr->op);
}

bool classad_is_constant(const Expr *expr)
{
    return !expr->is_nonconstant;
}

void expr_walk(Arena *arena, const Expr *root, ExprVisitor *visit, void *context)
{
    struct {
        const Expr *node;
        uint32_t next;
    } inline_stack[64];
    VEC(typeof(inline_stack[0])) path = {inline_stack, 0, COUNT(inline_stack)};
    if (visit(context, root, nullptr))
        VEC_PUSH(arena, &path, {root, 0});
    while (path.count) {
        const Expr *parent = VEC_LAST(&path).node;
        if (VEC_LAST(&path).next == parent->count) {
            path.count--;
            continue;
        }
        const Expr *node = parent->children[VEC_LAST(&path).next++];
        if (visit(context, node, parent) && node->count)
            VEC_PUSH(arena, &path, {node, 0});
    }
}
