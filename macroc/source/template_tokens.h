/* template_tokens.h - a template as a list of tokens, the same for every language, with whitespace
 * control applied. Private to source/template_*.c. */
#ifndef MACROC_SOURCE_TEMPLATE_TOKENS_H
#define MACROC_SOURCE_TEMPLATE_TOKENS_H

#include "source/template_lowering.h"

constexpr size_t MAX_TEMPLATE_DEPTH = 32;

typedef enum : uint8_t {
    TAG_NONE,    /* produces no output */
    TAG_TEXT,    /* literal text without a newline */
    TAG_NEWLINE, /* literal, or the first character that an expression produces */
    TAG_TRIMMED, /* a newline that whitespace control removes; the span is that of the tag */
    TAG_HOLE,
    TAG_IF,
    TAG_LOOP,
    TAG_ELSE, /* any later arm; `condition` is empty for a final one */
    TAG_END,
} TagKind;

/* TAG_IF, TAG_LOOP and TAG_ELSE start an arm, which extends to the token at index `next_arm`. */
typedef struct {
    Span span;
    Str condition;
    uint32_t next_arm;
    uint32_t partner; /* of an arm, the index of its TAG_END; of that, the index of the first arm */
    TagKind kind;
} TemplateToken;

typedef enum : uint8_t {
    BLOCK_IF,
    BLOCK_LOOP,
    BLOCK_CASE,       /* a conditional before its first arm */
    BLOCK_ARMS,       /* a Puppet `case` after its first arm */
    BLOCK_SCOPE,      /* its body is output once */
    BLOCK_DEFINITION, /* its body is not output */
    BLOCK_FILTER,     /* its output is unknown */
} BlockKind;

typedef struct {
    BlockKind kind;
    uint32_t first_arm, last_arm; /* token indexes */
} OpenBlock;

typedef struct {
    Arena *arena;
    LoweredTemplate *template; /* receives the defects */
    VEC(TemplateToken) tokens;
    VEC(OpenBlock) blocks;
    Span tag;            /* the current tag */
    size_t excess_depth; /* the number of open blocks beyond MAX_TEMPLATE_DEPTH */
    bool is_slice;       /* a block may start or end outside the text */
    uint32_t outer_arm;  /* a TAG_NONE that a TAG_ELSE without an open block turns into a TAG_IF */
} TokenList;

/* Appends the tokens of `range`, a part of the file, to `list`. Every block is closed afterwards.
 */
void template_tokenize(TokenList *list, Span range);

/* These append the tokens for `code`, the content of the current statement tag. */
void template_parse_jinja_statement(TokenList *list, Str code);
void template_parse_go_action(TokenList *list, Str code);
void template_parse_ruby_code(TokenList *list, Str code);
void template_parse_puppet_code(TokenList *list, Str code);

/* Appends the tokens for the current tag, which outputs the value of the expression `code`. */
void token_list_add_expression(TokenList *list, Str code);

void token_list_add(TokenList *list, TagKind kind, Span span);

/* These start a block, start its next arm and end it, at the current tag. */
void token_list_open_block(TokenList *list, BlockKind kind, Str condition);
void token_list_add_arm(TokenList *list, Str condition);
void token_list_close_block(TokenList *list);

/* Closes the blocks that are still open, and records each as a defect unless `list->is_slice`. */
void token_list_finish(TokenList *list);

/* Returns the offset after the string literal that starts at `offset` of `code`, or STR_NONE if it
 * is not closed on its line. */
size_t template_skip_string(Str code, size_t offset);

#endif
