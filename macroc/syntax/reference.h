/* reference.h - parses $(NAME), $(NAME:default) and $FUNCTION(...) as HTCondor does. Anything else
 * is literal text. */
#ifndef MACROC_SYNTAX_REFERENCE_H
#define MACROC_SYNTAX_REFERENCE_H

#include "base/buf.h"

typedef enum {
    REFERENCE_MACRO,
    REFERENCE_ENV,
    REFERENCE_INT,
    REFERENCE_REAL,
    REFERENCE_STRING,
    REFERENCE_EVAL,
    REFERENCE_SUBSTR,
    REFERENCE_CHOICE,
    REFERENCE_RANDOM_CHOICE,
    REFERENCE_RANDOM_INTEGER,
    REFERENCE_DIRNAME,
    REFERENCE_BASENAME,
    REFERENCE_FILE, /* $F and its letters */
} ReferenceKind;

typedef struct {
    ReferenceKind kind;
    bool has_default;
    Str text;         /* from `$` to `)` */
    Str head;         /* between `$` and `(` */
    Str name;         /* of a macro or variable; of a function, its whole body */
    Str default_text; /* if `has_default` */
} Reference;

/* Describes a `$` that does not start a reference. Offsets are relative to the `$`. */
typedef struct {
    size_t resume_offset;  /* where the search resumes */
    size_t failure_offset; /* the mismatching byte, or the text's length; 0 if no replacement could
                              produce a match */
} ReferenceMismatch;

/* Parses the start of `text`, which is a `$`. Returns true and sets `reference` on a match;
 * otherwise sets `mismatch`. */
typedef bool ReferenceParser(Str text, Reference *reference, ReferenceMismatch *mismatch);

/* The ReferenceParser for values. */
bool reference_parse(Str text, Reference *reference, ReferenceMismatch *mismatch);

/* The ReferenceParser for template arguments: $(1), $(2?), $(3+:default) and similar forms. */
bool reference_parse_argument(Str text, Reference *reference, ReferenceMismatch *mismatch);

/* Finds the next reference in `rest`, and advances `rest` past it. Returns false if there is
 * none. */
[[nodiscard]] bool reference_find_next(Str *rest, Reference *reference);

/* Finds the next reference in `rest`, and advances `rest` only to its body, so that nested
 * references are found too. Returns false if there is none. */
[[nodiscard]] bool reference_find_next_nested(Str *rest, Reference *reference);

/* Returns true if `reference` is $(DOLLAR). */
bool reference_is_dollar(const Reference *reference);

/* A name that a raw text may look up. */
typedef struct {
    Str name;
    ReferenceKind kind;
    bool is_prefix; /* `name` is the literal start of a computed name: $(NAME_$(OTHER)) */
} NameUse;

/* Calls `visit` for each name in `raw`, including those in defaults and function arguments. Expands
 * nothing. */
void reference_visit_name_uses(Str raw, void (*visit)(void *context, NameUse use), void *context);

/* Returns `text` with each reference replaced by `replacement`. */
Str reference_replace_all(Arena *arena, Str text, Str replacement);

static inline bool is_name_char(char c)
{
    return char_has_class(c, CHAR_NAME);
}

/* Returns true if `text` is non-empty and consists of name characters. */
bool is_knob_name(Str text);

#endif
