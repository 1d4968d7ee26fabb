/* statement.h - parses a source into statements, once for all daemons and releases. Parsing never
 * fails: an invalid line is a statement too, and is an error only if it is executed. */
#ifndef MACROC_SYNTAX_STATEMENT_H
#define MACROC_SYNTAX_STATEMENT_H

#include "syntax/lines.h"

typedef enum : uint8_t {
    STATEMENT_ASSIGN,
    STATEMENT_USE,
    STATEMENT_INCLUDE,
    STATEMENT_ERROR,
    STATEMENT_WARNING,
    STATEMENT_IF,
    STATEMENT_ELIF,
    STATEMENT_ELSE,
    STATEMENT_ENDIF,
    STATEMENT_SECTION,     /* [word], which HTCondor ignores */
    STATEMENT_NO_OPERATOR, /* `value` is the whole line */
} StatementKind;

enum : uint8_t {
    STATEMENT_IS_BLOCK = 1 << 0,
    STATEMENT_IS_UNCLOSED = 1 << 1,
    STATEMENT_USES_COLON = 1 << 2,   /* NAME : value */
    STATEMENT_IS_STRICT = 1 << 3,    /* under #opt:strict */
    STATEMENT_AFTER_COLON = 1 << 4,  /* a leading `:` was dropped */
    STATEMENT_HAS_BAD_NAME = 1 << 5, /* as written; it may still expand to a valid one */
    /* A block with lines that HTCondor parses as conditionals if the block is in a false branch. */
    STATEMENT_HIDES_KEYWORDS = 1 << 6,
    STATEMENT_HAS_PLUS = 1 << 7, /* between the name and the `=` or `:`; see append.h */
};

/* For a statement that is not one physical line. */
typedef struct {
    LineMap line_map;    /* counted from the start of `value` */
    Span merged_comment; /* see LogicalLine */
    LexerState body;     /* of a block */
} MultilineInfo;

typedef struct {
    Str name;  /* of the knob, or the keyword */
    Str value; /* after the operator or the keyword */
    Span span; /* all of its lines */
    const MultilineInfo *multiline;
    uint32_t qualifier_length; /* see statement_get_qualifier() */
    StatementKind kind;
    uint8_t flags;
} Statement;

typedef VEC(Statement) Statements;
typedef struct LoweredTemplate LoweredTemplate;

typedef VEC(const struct ConfigFile *) ConfigFiles;
typedef VEC(ConfigFiles) EmbeddedTrees;

typedef struct ConfigFile {
    Source source;
    Statements statements;
    const LoweredTemplate *template; /* see source/template_lowering.h; usually NULL */
    int error;                       /* for a site's template: the errno of a failed read, or 0 */
    bool has_byte_order_mark, is_utf16;
    Span nul;                    /* the first NUL byte */
    Span first_excess_statement; /* the first beyond the limit; `statements` is then empty */
    Span indented_last_line;     /* if it has no newline, in which case HTCondor does not trim it */
    bool is_yaml;                /* an input that may contain configuration, but is none itself */
    EmbeddedTrees embedded_trees; /* of a YAML input: its regions, grouped by config.d */
} ConfigFile;

/* Parses `file->source`, and sets the other fields of `file`. */
void config_file_parse(Arena *arena, ConfigFile *file, bool native);

/* Returns the statements that HTCondor sees after the first line of `block` in a false branch. Sets
 * `resynchronizes` if they end where the block does; otherwise they run to the end of the
 * source. */
Statements statement_parse_block_body(Arena *arena, const Statement *block, bool native,
                                      bool *resynchronizes);

/* Returns the text between the name and the operator: the ROLE of `use ROLE : Submit`. */
static inline Str statement_get_qualifier(const Statement *statement)
{
    return str_trim((Str){statement->name.ptr + statement->name.len, statement->qualifier_length});
}

Span statement_get_name_span(const Statement *statement);

/* Returns the source span of the bytes from `start` to `end` of the value. */
Span statement_get_value_span(const Statement *statement, size_t start, size_t end);

#endif
