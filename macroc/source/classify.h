/* classify.h - decide from its content alone whether a file is HTCondor configuration.
 * HTCondor's parser accepts almost any `name = value` or `name: value` text, so parsing proves
 * nothing: the decision needs positive evidence, and no construct of another format. */
#ifndef MACROC_SOURCE_CLASSIFY_H
#define MACROC_SOURCE_CLASSIFY_H

#include "syntax/statement.h"

typedef enum : uint8_t {
    CONTENT_OTHER,    /* another format, or too little evidence */
    CONTENT_CONFIG,   /* evidently HTCondor configuration, possibly with errors */
    CONTENT_TEMPLATE, /* evidently a Jinja2 or ERB template of HTCondor configuration */
} ContentKind;

/* Classifies `text`, the whole content of a file. Uses `arena` for temporary memory only. */
ContentKind classify_content(Arena *arena, Str text);

/* The statements of a text, counted by what they say about its format. */
typedef struct {
    size_t evidence_count;     /* specific to HTCondor configuration */
    size_t conventional_count; /* of those, the ones that are not `lowercase = x` or `SHELL=x` */
    size_t neutral_count;      /* valid in many formats */
    size_t hole_count;         /* of those, the ones that start with an expression of a template */
    size_t malformed_count;
    size_t suspect_count; /* typical of another format, but also possible as a mistake */
    size_t section_count; /* [section], which HTCondor ignores */
    size_t foreign_count; /* specific to another format */
    bool has_tag;         /* of a template language */
} ContentScore;

/* Returns the score of `text`, the whole content of a file, and sets `statements` to its statements
 * with template tags masked. They are allocated in `arena`. */
ContentScore classify_score_content(Arena *arena, Str text, Statements *statements);

/* Returns whether `name` is a knob or a predefined macro that other programs are unlikely to use.
 * Single words such as LOG and BIN are not, apart from policy expressions and long integer knobs
 * such as LOWPORT, in uppercase. */
bool classify_is_distinctive_name(Str name);

/* Returns whether `value` has a macro reference to a distinctive name. */
bool classify_has_distinctive_reference(Str value);

/* Returns whether `value` has a distinctive name in the shell's syntax, such as ${LOCAL_DIR}. */
bool classify_has_distinctive_placeholder(Str value);

#endif
