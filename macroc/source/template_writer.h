/* template_writer.h - writes tokens as lowered text, and tracks where statements end. Private to
 * source/template_*.c. */
#ifndef MACROC_SOURCE_TEMPLATE_WRITER_H
#define MACROC_SOURCE_TEMPLATE_WRITER_H

#include "source/template_tokens.h"

/* What HTCondor's line reader knows at some point of the output. */
typedef struct {
    bool has_text;     /* on the current physical line */
    bool is_comment;   /* the current physical line */
    bool is_continued; /* the previous physical line ended in a backslash */
    char last_char;    /* the last one on the current physical line that is not whitespace */
    Str block_tag;     /* of the open `@=` value, if any */
} LineState;

/* Advances `state` over `token`. Ignores a token that produces no output. */
void line_state_advance(LineState *state, const TemplateToken *token);

/* Returns whether a newline in `state` ends the statement. */
bool line_state_can_end(const LineState *state);

/* Returns whether `state` is between two statements. */
bool line_state_is_at_boundary(const LineState *state);

typedef struct {
    Arena *arena;
    LoweredTemplate *template;
    const TemplateToken *tokens; /* ends in a TAG_NEWLINE */
    Buf text;
    LineState line;
    size_t line_start;            /* in `text`, of the first nonblank byte of the logical line */
    bool line_has_operator;       /* its literal text has `=` or `:` */
    const TemplateToken *trimmed; /* a newline that was removed after the last text, or NULL */
} TemplateWriter;

/* Appends the output of `token`, an element of `writer->tokens`. */
void writer_add_token(TemplateWriter *writer, const TemplateToken *token);

/* Appends a placeholder for the text at `span`. */
void writer_add_hole(TemplateWriter *writer, Span span);

/* Appends a newline that the template does not have. It maps to the end of `span`. */
void writer_add_newline(TemplateWriter *writer, Span span);

/* Appends newlines until the current statement has ended. */
void writer_end_statement(TemplateWriter *writer, Span span);

/* Appends `line`, a generated conditional line with its newline, for the tag at `span`. */
void writer_add_directive(TemplateWriter *writer, Str line, Span span);

#endif
