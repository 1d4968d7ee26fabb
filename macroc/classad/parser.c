/* parser.c - an operator-precedence (shunting-yard) parser with two explicit stacks and no
 * recursion. */
#include "classad/parser.h"

#include "base/limits.h"
#include "base/vec.h"
#include "classad/function.h"
#include "classad/lexer.h"
#include "classad/record.h"
#include "classad/time_text.h"

/* An incomplete node, whose children are the operands from the index `base` on. */
typedef struct {
    ExprKind kind : 8;
    Operator op : 8;
    uint8_t precedence; /* 0 if only a closing token ends it */
    uint32_t base, start;
    Str name;
} PendingNode;

typedef struct {
    Lexer lexer;
    VEC(Expr *) operands;
    VEC(PendingNode) pending;
    size_t nesting_depth;
    AdSyntaxError error;
} Parser;

typedef enum { EXPECT_OPERAND, EXPECT_OPERATOR, PARSE_DONE, PARSE_FAILED } ParserState;

static ParserState report_error_at(Parser *parser, size_t start, size_t end, const char *message)
{
    parser->error = (AdSyntaxError){start, end - start, message, false};
    return PARSE_FAILED;
}

static ParserState report_syntax_error(Parser *parser, const char *message)
{
    const Token *token = &parser->lexer.token;
    return report_error_at(parser, token->start, token->end,
                           token->kind == TOKEN_INVALID ? token->error_message : message);
}

static ParserState report_limit_error(Parser *parser, const char *limit)
{
    report_error_at(parser, parser->lexer.token.start, parser->lexer.token.end, limit);
    parser->error.exceeds_limit = true;
    return PARSE_FAILED;
}

static ParserState advance_token(Parser *parser, ParserState next)
{
    lexer_read_token(&parser->lexer, next == EXPECT_OPERAND);
    return next;
}

static void set_name(Expr *node, Str name)
{
    node->name = name;
    node->hash = str_hash_nocase(name);
}

/* Begins a node at the current token, or with the last `taken` operands as its first children. */
static void begin_node(Parser *parser, ExprKind kind, Operator op, unsigned precedence,
                       size_t operand_count)
{
    size_t base = parser->operands.count - operand_count;
    uint32_t start =
        operand_count ? parser->operands.items[base]->start : parser->lexer.token.start;
    VEC_PUSH(parser->lexer.arena, &parser->pending,
             {kind, op, (uint8_t)precedence, (uint32_t)base, start, {}});
}

/* Completes the top pending node and pushes it as an operand. */
static Expr *finish_node(Parser *parser, uint32_t end)
{
    const PendingNode *pending = &parser->pending.items[--parser->pending.count];
    Expr *node =
        expr_create(parser->lexer.arena, pending->kind, parser->operands.count - pending->base);
    node->op = pending->op;
    node->binds_as_conditional = pending->op == OP_ELVIS && pending->precedence != PRECEDENCE_ELVIS;
    node->start = pending->start;
    node->end = end;
    if (pending->name.ptr)
        set_name(node, pending->name);
    for (size_t i = 0; i < node->count; i++) {
        node->children[i] = parser->operands.items[pending->base + i];
        node->is_nonconstant |= node->children[i]->is_nonconstant;
    }
    parser->operands.count = pending->base;
    VEC_PUSH(parser->lexer.arena, &parser->operands, node);
    return node;
}

/* Reduces the pending operators that have at least the given precedence. */
static void reduce_operators(Parser *parser, unsigned precedence)
{
    while (parser->pending.count && VEC_LAST(&parser->pending).precedence >= precedence)
        finish_node(parser, VEC_LAST(&parser->operands)->end);
}

static void resolve_call(Parser *parser, Expr *call)
{
    const AdFunction *function = function_find(call->name);
    call->function = (uint8_t)(function ? function - function_get_by_index(0) + 1 : 0);
    call->is_nonconstant |=
        !function || !function->pure || !function_is_available(function, parser->lexer.dialect);
}

/* absTime("...") and relTime("...") are literals. Returns false on a syntax error. */
static bool read_time_literal(Parser *parser, Expr *call)
{
    bool absolute = str_equal_nocase(call->name, STR("absTime"));
    if (call->count != 1 || (!absolute && !str_equal_nocase(call->name, STR("relTime"))))
        return true;
    const Expr *argument = call->children[0];
    if (argument->kind != EXPR_LITERAL || argument->value.type != AD_STRING)
        return true;
    bool local = false;
    AdValue value = absolute ? abstime_parse(argument->value.string, &local)
                             : reltime_parse(parser->lexer.arena, argument->value.string);
    *call = (Expr){.is_nonconstant = local, .start = call->start, .end = call->end, .value = value};
    return value.type != AD_ERROR ||
           !dialect_has_feature(parser->lexer.dialect, AD_FEATURE_TYPED_LITERALS);
}

static ParserState close_group(Parser *parser)
{
    Expr *node = finish_node(parser, parser->lexer.token.end);
    parser->nesting_depth--;
    if (node->kind == EXPR_RECORD) {
        node->fields = record_create_from_fields(parser->lexer.arena, node->children, node->count,
                                                 parser->lexer.dialect);
    } else if (node->kind == EXPR_CALL) {
        resolve_call(parser, node);
        if (!read_time_literal(parser, node))
            return report_error_at(parser, node->start, node->end, "this is not a valid time");
    }
    return advance_token(parser, EXPECT_OPERATOR);
}

/* After the bracket that opens a record, or a semicolon in one. */
static ParserState begin_field(Parser *parser)
{
    const Token *token = &parser->lexer.token;
    if (token->kind == TOKEN_CLOSE_BRACKET)
        return close_group(parser);
    while (token->kind == TOKEN_SEMICOLON)
        advance_token(parser, EXPECT_OPERAND);
    if (token->kind == TOKEN_CLOSE_BRACKET &&
        VEC_LAST(&parser->pending).base < parser->operands.count)
        return close_group(parser);
    if (token->kind != TOKEN_NAME)
        return report_syntax_error(parser, "expected the name of an attribute");
    begin_node(parser, EXPR_FIELD, OP_NONE, 0, 0);
    VEC_LAST(&parser->pending).name = token->value.string;
    advance_token(parser, EXPECT_OPERATOR);
    return token->kind == TOKEN_ASSIGN ? advance_token(parser, EXPECT_OPERAND)
                                       : report_syntax_error(parser, "expected `=`");
}

/* The current token opens the node that was just begun. */
static ParserState enter_group(Parser *parser)
{
    if (++parser->nesting_depth > LIMIT_DEPTH)
        return report_limit_error(parser, "10,000 nested parentheses");
    advance_token(parser, EXPECT_OPERAND);
    ExprKind kind = VEC_LAST(&parser->pending).kind;
    TokenKind next = parser->lexer.token.kind;
    if ((kind == EXPR_CALL && next == TOKEN_CLOSE_PAREN) ||
        (kind == EXPR_LIST && next == TOKEN_CLOSE_BRACE))
        return close_group(parser);
    return kind == EXPR_RECORD ? begin_field(parser) : EXPECT_OPERAND;
}

static ParserState open_group(Parser *parser, ExprKind kind, size_t operand_count)
{
    begin_node(parser, kind, OP_NONE, 0, operand_count);
    return enter_group(parser);
}

static Expr *push_leaf(Parser *parser, ExprKind kind, uint32_t start, uint32_t end)
{
    Expr *node = expr_create(parser->lexer.arena, kind, 0);
    node->start = start;
    node->end = end;
    node->is_nonconstant = kind == EXPR_ATTRIBUTE;
    VEC_PUSH(parser->lexer.arena, &parser->operands, node);
    return node;
}

static ParserState read_name(Parser *parser)
{
    Token name = parser->lexer.token;
    advance_token(parser, EXPECT_OPERATOR);
    if (parser->lexer.token.kind != TOKEN_OPEN_PAREN) {
        set_name(push_leaf(parser, EXPR_ATTRIBUTE, name.start, name.end), name.value.string);
        return EXPECT_OPERATOR;
    }
    begin_node(parser, EXPR_CALL, OP_NONE, 0, 0);
    VEC_LAST(&parser->pending).start = name.start;
    VEC_LAST(&parser->pending).name = name.value.string;
    return enter_group(parser);
}

/* Turns a plain MY or TARGET into the scope of the name that follows it. */
static bool make_scope(Expr *node)
{
    if (node->kind != EXPR_ATTRIBUTE || node->scope != SCOPE_ANY)
        return false;
    if (str_equal_nocase(node->name, STR("TARGET")))
        node->scope = SCOPE_TARGET;
    else if (str_equal_nocase(node->name, STR("MY")))
        node->scope = SCOPE_MY;
    else
        return false;
    for (size_t i = 0; i < node->name.len; i++)
        node->scope_capitals |= (uint8_t)((node->name.ptr[i] <= 'Z') << i);
    return true;
}

/* `owner` is the operand before the dot, if there is one. */
static ParserState read_selection(Parser *parser, Expr *owner)
{
    const Token *token = &parser->lexer.token;
    uint32_t dot = token->start;
    advance_token(parser, EXPECT_OPERATOR);
    if (token->kind != TOKEN_NAME)
        return report_syntax_error(parser, "expected a name after the dot");
    Expr *node = owner;
    if (!owner) {
        node = push_leaf(parser, EXPR_ATTRIBUTE, dot, dot);
        node->scope = SCOPE_ROOT;
    } else if (!make_scope(owner)) {
        begin_node(parser, EXPR_SELECT, OP_NONE, 0, 1);
        node = finish_node(parser, dot);
        node->is_nonconstant = true;
    }
    node->end = token->end;
    set_name(node, token->value.string);
    return advance_token(parser, EXPECT_OPERATOR);
}

static ParserState read_prefix_operator(Parser *parser)
{
    Operator op = parser->lexer.token.op;
    op = op == OP_ADD ? OP_PLUS : op == OP_SUBTRACT ? OP_NEGATE : op;
    if (operator_get_precedence(op) != PRECEDENCE_UNARY)
        return report_syntax_error(parser, "expected a value before this operator");
    if (parser->pending.count && VEC_LAST(&parser->pending).precedence == PRECEDENCE_ELVIS)
        return report_syntax_error(parser, "an operator after `?:` needs parentheses");
    begin_node(parser, EXPR_UNARY, op, PRECEDENCE_UNARY, 0);
    return advance_token(parser, EXPECT_OPERAND);
}

static ParserState read_operand(Parser *parser)
{
    const Token *token = &parser->lexer.token;
    switch (token->kind) {
    case TOKEN_LITERAL:
        push_leaf(parser, EXPR_LITERAL, token->start, token->end)->value = token->value;
        return advance_token(parser, EXPECT_OPERATOR);
    case TOKEN_NAME:
        return read_name(parser);
    case TOKEN_DOT:
        return read_selection(parser, nullptr);
    case TOKEN_OPERATOR:
        return read_prefix_operator(parser);
    case TOKEN_OPEN_PAREN:
        return open_group(parser, EXPR_PARENS, 0);
    case TOKEN_OPEN_BRACE:
        return open_group(parser, EXPR_LIST, 0);
    case TOKEN_OPEN_BRACKET:
        return open_group(parser, EXPR_RECORD, 0);
    case TOKEN_END:
        return report_syntax_error(parser, "unexpected end of expression");
    default:
        return report_syntax_error(parser, "expected a value");
    }
}

static ParserState read_conditional(Parser *parser)
{
    reduce_operators(parser, PRECEDENCE_CONDITIONAL + 1);
    advance_token(parser, EXPECT_OPERAND);
    if (parser->lexer.token.kind != TOKEN_COLON ||
        dialect_has_feature(parser->lexer.dialect, AD_FEATURE_SPACED_ELVIS)) {
        begin_node(parser, EXPR_CONDITIONAL, OP_NONE, 0, 1);
        return EXPECT_OPERAND;
    }
    begin_node(parser, EXPR_BINARY, OP_ELVIS, PRECEDENCE_CONDITIONAL, 1);
    return advance_token(parser, EXPECT_OPERAND);
}

static ParserState report_unclosed_group(Parser *parser, const PendingNode *open_node)
{
    static const char expected[][48] = {
        [EXPR_PARENS] = "expected an operator or `)`",
        [EXPR_CONDITIONAL] = "expected an operator, or the `:` of `? :`",
        [EXPR_SUBSCRIPT] = "expected an operator or `]`",
        [EXPR_CALL] = "expected an operator, `,` or `)`",
        [EXPR_LIST] = "expected an operator, `,` or `}`",
        [EXPR_FIELD] = "expected an operator, `;` or `]`",
    };
    if (parser->lexer.token.kind == TOKEN_ASSIGN)
        return report_syntax_error(parser, "`=` is not an operator; `==` compares");
    return report_syntax_error(parser, open_node ? expected[open_node->kind]
                                                 : "expected an operator or the end");
}

/* Handles a token that can only close the innermost open node or separate its children. */
static ParserState read_separator(Parser *parser)
{
    TokenKind token = parser->lexer.token.kind;
    reduce_operators(parser, PRECEDENCE_CONDITIONAL);
    if (!parser->pending.count) {
        /* HTCondor ignores the text after a conditional. */
        bool conditional = expr_get_precedence(parser->operands.items[0]) == PRECEDENCE_CONDITIONAL;
        return token == TOKEN_END || conditional ? PARSE_DONE
                                                 : report_unclosed_group(parser, nullptr);
    }
    PendingNode *open_node = &VEC_LAST(&parser->pending);
    ExprKind kind = open_node->kind;
    if ((token == TOKEN_CLOSE_PAREN && (kind == EXPR_PARENS || kind == EXPR_CALL)) ||
        (token == TOKEN_CLOSE_BRACKET && kind == EXPR_SUBSCRIPT) ||
        (token == TOKEN_CLOSE_BRACE && kind == EXPR_LIST))
        return close_group(parser);
    if ((token == TOKEN_COMMA && (kind == EXPR_CALL || kind == EXPR_LIST)) ||
        (token == TOKEN_SEMICOLON && kind == EXPR_CALL))
        return advance_token(parser, EXPECT_OPERAND);
    if (token == TOKEN_COLON && kind == EXPR_CONDITIONAL) {
        open_node->precedence = PRECEDENCE_CONDITIONAL;
        return advance_token(parser, EXPECT_OPERAND);
    }
    if (kind == EXPR_FIELD && (token == TOKEN_SEMICOLON || token == TOKEN_CLOSE_BRACKET)) {
        finish_node(parser, VEC_LAST(&parser->operands)->end);
        return begin_field(parser);
    }
    return report_unclosed_group(parser, open_node);
}

static ParserState read_operator(Parser *parser)
{
    const Token *token = &parser->lexer.token;
    if (token->kind == TOKEN_DOT)
        return read_selection(parser, VEC_LAST(&parser->operands));
    if (token->kind == TOKEN_OPEN_BRACKET)
        return open_group(parser, EXPR_SUBSCRIPT, 1);
    if (token->kind == TOKEN_QUESTION)
        return read_conditional(parser);
    if (token->kind != TOKEN_OPERATOR || token->op == OP_NOT || token->op == OP_BIT_NOT)
        return read_separator(parser);
    Precedence precedence = operator_get_precedence(token->op);
    reduce_operators(parser, precedence);
    begin_node(parser, EXPR_BINARY, token->op, precedence, 1);
    return advance_token(parser, EXPECT_OPERAND);
}

static const Expr *parse_expression(Lexer lexer, AdSyntaxError *error)
{
    Expr *first_operands[32];
    PendingNode first_pending[32];
    Parser parser = {.lexer = lexer,
                     .operands = {first_operands, 0, COUNT(first_operands)},
                     .pending = {first_pending, 0, COUNT(first_pending)}};
    ParserState state = PARSE_FAILED;
    if (lexer.text.len > LIMIT_VALUE_BYTES)
        parser.error = (AdSyntaxError){0, 0, "16 MiB for an expression", true};
    else
        state = advance_token(&parser, EXPECT_OPERAND);
    for (size_t node_count = 0; state < PARSE_DONE; node_count++) {
        if (node_count > LIMIT_EXPRESSION_NODES)
            state = report_limit_error(&parser, "2,000,000 parts of an expression");
        else
            state = state == EXPECT_OPERAND ? read_operand(&parser) : read_operator(&parser);
    }
    if (state == PARSE_DONE)
        return parser.operands.items[0];
    if (error)
        *error = parser.error;
    return nullptr;
}

const Expr *classad_parse(Arena *arena, Str text, AdDialect dialect, AdSyntaxError *error)
{
    return parse_expression((Lexer){.arena = arena, .text = text, .dialect = dialect}, error);
}

const Expr *parse_with_escapes(Arena *arena, Str text, AdDialect dialect, AdSyntaxError *error)
{
    return parse_expression(
        (Lexer){.arena = arena, .text = text, .dialect = dialect, .has_c_escapes = true}, error);
}
