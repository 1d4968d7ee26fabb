/* expr.h - the tree of a parsed expression. A tree may be as deep as its text is long (a sum of
 * 50,000 terms is entirely left-nested), so visit it with expr_walk() and not by recursion. */
#ifndef MACROC_CLASSAD_EXPR_H
#define MACROC_CLASSAD_EXPR_H

#include "classad/classad.h"

typedef enum {
    EXPR_LITERAL,     /* `value` */
    EXPR_ATTRIBUTE,   /* `name` in `scope`; MY.x and TARGET.x are one node, with no child */
    EXPR_SELECT,      /* children[0].name */
    EXPR_PARENS,      /* (children[0]) */
    EXPR_UNARY,       /* op children[0] */
    EXPR_BINARY,      /* children[0] op children[1] */
    EXPR_CONDITIONAL, /* children[0] ? children[1] : children[2] */
    EXPR_SUBSCRIPT,   /* children[0][children[1]] */
    EXPR_CALL,        /* name(children...); see expr_get_function() */
    EXPR_LIST,        /* {children...} */
    EXPR_RECORD,      /* [children...], each an EXPR_FIELD */
    EXPR_FIELD,       /* name = children[0] */
} ExprKind;

typedef enum {
    OP_NONE,
    OP_OR,
    OP_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_BIT_AND,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_IS,   /* =?= and `is` */
    OP_ISNT, /* =!= and `isnt` */
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_SHIFT_RIGHT_UNSIGNED,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_MODULO,
    OP_PLUS, /* the four unary ones */
    OP_NEGATE,
    OP_NOT,
    OP_BIT_NOT,
    OP_ELVIS, /* a ?: b, an EXPR_BINARY */
} Operator;

/* In ascending order of precedence. */
typedef enum {
    PRECEDENCE_CONDITIONAL = 1,
    PRECEDENCE_OR,
    PRECEDENCE_AND,
    PRECEDENCE_BIT_OR,
    PRECEDENCE_BIT_XOR,
    PRECEDENCE_BIT_AND,
    PRECEDENCE_EQUALITY,
    PRECEDENCE_ORDER,
    PRECEDENCE_SHIFT,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_UNARY,
    PRECEDENCE_ELVIS,   /* but see `binds_as_conditional` */
    PRECEDENCE_PRIMARY, /* every node that is not an operator */
} Precedence;

typedef enum {
    SCOPE_ANY,    /* x: this ad, then the other */
    SCOPE_MY,     /* MY.x */
    SCOPE_TARGET, /* TARGET.x */
    SCOPE_ROOT,   /* .x */
} AttributeScope;

struct Expr {
    ExprKind kind : 8;
    Operator op : 8;
    AttributeScope scope : 4;
    bool is_nonconstant : 1;       /* the opposite of classad_is_constant() */
    bool binds_as_conditional : 1; /* an OP_ELVIS that binds as a conditional */
    uint8_t function;              /* private */
    uint32_t count;                /* of children */
    uint32_t start, end;           /* bytes of the parsed text */
    union {
        AdValue value;
        struct {
            Str name;               /* as written, without quotes */
            uint32_t hash;          /* str_hash_nocase(name) */
            uint8_t scope_capitals; /* a bit for each letter of MY or TARGET, for printing */
        };
        const Ad *fields; /* of an EXPR_RECORD */
    };
    const Expr *children[];
};

/* Returns a node with `count` uninitialized children, which the caller sets. */
static inline Expr *expr_create(Arena *arena, ExprKind kind, size_t count)
{
    Expr *expr = arena_alloc_bytes(arena, sizeof *expr + count * sizeof expr->children[0]);
    *expr = (Expr){.kind = kind, .count = (uint32_t)count};
    return expr;
}

static inline Expr *expr_create_literal(Arena *arena, AdValue value)
{
    Expr *expr = expr_create(arena, EXPR_LITERAL, 0);
    expr->value = value;
    return expr;
}

const char *operator_get_text(Operator op);
Precedence operator_get_precedence(Operator op);

/* Returns the precedence of the outermost operator of `expr`. */
Precedence expr_get_precedence(const Expr *expr);

static inline const Expr *expr_strip_parens(const Expr *expr)
{
    while (expr->kind == EXPR_PARENS)
        expr = expr->children[0];
    return expr;
}

/* expr_walk() calls `visit` for each node of `root` in preorder. `parent` is NULL for the root. If
 * `visit` returns false, the node's children are skipped. `arena` is used only for a deep tree. */
typedef bool ExprVisitor(void *context, const Expr *node, const Expr *parent);
void expr_walk(Arena *arena, const Expr *root, ExprVisitor *visit, void *context);

#endif
