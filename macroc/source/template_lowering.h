/* template_lowering.h - lowers a template, unrendered, to plain configuration.
 *
 * An expression becomes a reference to an unknown macro. A conditional or a loop around whole
 * statements becomes an `if` on an unknown condition. A statement that contains a conditional or a
 * loop is repeated, with other arms each time, in the branches of such an `if`:
 *
 *     A = {% if x %}1{% else %}{{ y }}{% endif %}        if $(__HOLE_000000)
 *                                                        A = 1
 *                                                        elif $(__HOLE_000000)
 *                                                        A = $(__HOLE_5b1c07)
 *                                                        endif
 *
 * diag/source_map.h maps the result back to the file. */
#ifndef MACROC_SOURCE_TEMPLATE_LOWERING_H
#define MACROC_SOURCE_TEMPLATE_LOWERING_H

#include "diag/source_map.h"
#include "source/template_language.h"
#include "syntax/statement.h"

#define CONDITION_HOLE HOLE_PREFIX "000000"

typedef enum : uint8_t {
    TEMPLATE_UNCLOSED_TAG,
    TEMPLATE_UNCLOSED_BLOCK,
    TEMPLATE_UNMATCHED_TAG, /* an `else` or an end tag outside any block */
    TEMPLATE_TOO_DEEP,
    TEMPLATE_JOINED_LINES, /* the lowered text keeps the newline */
} TemplateDefectKind;

typedef struct {
    TemplateDefectKind kind;
    Span span;        /* a tag in the file on disk */
    Span joined_line; /* for TEMPLATE_JOINED_LINES, the start of the second line */
} TemplateDefect;

/* A generated `if` or `elif`. Branches are numbered in text order. */
typedef struct {
    uint32_t offset;    /* of its line in the lowered text */
    uint32_t end;       /* the number after those of its nested branches */
    uint32_t group_end; /* the `end` of the last branch of its conditional */
} TemplateBranch;

struct LoweredTemplate {
    SourceMap map;
    TemplateLanguage language;
    VEC(TemplateBranch) branches;
    VEC(TemplateDefect) defects;
    bool has_unknown_statements; /* an expression produces whole lines */
    bool has_unknown_delimiters; /* the template redefines them, so it was not read */
};

/* As config_file_parse(), for `file->source` as a template in `language`. Unless it has no tag,
 * replaces the text of `file->source` by the lowered one, and sets `file->template`. */
void template_parse_file(Arena *arena, ConfigFile *file, TemplateLanguage language, bool native);

/* As template_parse_file(), for a text that was extracted from a larger template, so that a block
 * may start or end outside it. */
void template_parse_slice(Arena *arena, ConfigFile *file, TemplateLanguage language, bool native);

#endif
