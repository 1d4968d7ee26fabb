/* lines.h - physical lines to logical ones: trimming, continuations, comments and pragmas. */
#ifndef MACROC_SYNTAX_LINES_H
#define MACROC_SYNTAX_LINES_H

#include "base/buf.h"
#include "base/vec.h"
#include "diag/source.h"

/* From `offset` on, a joined text continues with the source's bytes at `source_offset`. */
typedef struct {
    int32_t offset;
    uint32_t source_offset;
} LineMapEntry;

typedef VEC(LineMapEntry) LineMap;

/* The state needed to resume lexing at `offset`. */
typedef struct {
    uint32_t offset;
    bool old_comments, strict;
} LexerState;

typedef struct {
    Arena *arena;
    const Source *source;
    LexerState state;
    bool native;
    bool has_nul;
    LineMap line_map; /* of the last line, if it was joined from several */
} LineLexer;

typedef struct {
    Str text;
    Span span;
    Span merged_comment; /* the first comment whose last character became part of the text */
} LogicalLine;

/* Stores in `line` the next logical line that is neither empty nor a comment. Returns false at the
 * end of the source. */
[[nodiscard]] bool line_lexer_read_line(LineLexer *lexer, LogicalLine *line);

#endif
