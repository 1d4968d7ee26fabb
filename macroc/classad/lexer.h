/* lexer.h - the tokens of a ClassAd expression. */
#ifndef MACROC_CLASSAD_LEXER_H
#define MACROC_CLASSAD_LEXER_H

#include "classad/expr.h"

typedef enum {
    TOKEN_INVALID, /* `error_message` */
    TOKEN_END,
    TOKEN_LITERAL,  /* `value` */
    TOKEN_NAME,     /* `value.string` */
    TOKEN_OPERATOR, /* `op`; + and - are reported as binary */
    TOKEN_OPEN_PAREN,
    TOKEN_CLOSE_PAREN,
    TOKEN_OPEN_BRACKET,
    TOKEN_CLOSE_BRACKET,
    TOKEN_OPEN_BRACE,
    TOKEN_CLOSE_BRACE,
    TOKEN_COMMA,
    TOKEN_SEMICOLON,
    TOKEN_DOT,
    TOKEN_QUESTION,
    TOKEN_COLON,
    TOKEN_ASSIGN,
} TokenKind;

typedef struct {
    TokenKind kind;
    Operator op;
    uint32_t start, end;
    AdValue value;
    const char *error_message;
} Token;

typedef struct {
    Arena *arena;
    Str text;
    AdDialect dialect;
    bool has_c_escapes; /* as in eval(): C escapes, and adjacent strings concatenate */
    Token token;        /* the current one */
} Lexer;

/* Advances to the next token. With `expects_operand`, a minus sign is part of the number that
 * follows it. */
void lexer_read_token(Lexer *lexer, bool expects_operand);

/* Reads the string or quoted name that starts the current token. */
void lexer_read_quoted(Lexer *lexer);

/* Returns whether `word` lexes as a literal or an operator. */
bool is_keyword(Str word);

/* Returns the byte at `offset`, or NUL if `offset` is out of range. */
static inline char lexer_get_char(const Lexer *lexer, size_t offset)
{
    return (char)(offset < lexer->text.len ? lexer->text.ptr[offset] : '\0');
}

static inline void lexer_reject_token(Lexer *lexer, size_t end, const char *error_message)
{
    lexer->token.kind = TOKEN_INVALID;
    lexer->token.end = (uint32_t)end;
    lexer->token.error_message = error_message;
}

#endif
