/* embedded_outline.h - an error-tolerant scan of YAML by indentation. libyaml rejects a file with
 * template tags, and does not map a scalar's value to its bytes; this scan skips whatever it does
 * not recognize, and resumes at the next line. */
#ifndef MACROC_SOURCE_EMBEDDED_OUTLINE_H
#define MACROC_SOURCE_EMBEDDED_OUTLINE_H

#include "base/vec.h"

typedef enum : uint8_t {
    SCALAR_NONE, /* a collection, or no value */
    SCALAR_PLAIN,
    SCALAR_SINGLE_QUOTED,
    SCALAR_DOUBLE_QUOTED,
    SCALAR_LITERAL, /* | */
    SCALAR_FOLDED,  /* > */
} ScalarStyle;

typedef enum : uint8_t { CHOMP_CLIP, CHOMP_STRIP, CHOMP_KEEP } Chomping;

/* A document, a member of a mapping, or an item of a sequence. */
typedef struct OutlineNode {
    struct OutlineNode *parent; /* NULL for a document */
    struct OutlineNode *last_child, *previous_sibling;
    Str key;            /* without quotes; empty unless it is a member */
    Str raw_text;       /* of a scalar: a slice of the file, without quotes or the block's header */
    size_t column;      /* of the key or the dash */
    size_t indentation; /* of the lines of a block scalar */
    size_t branch_id;   /* identifies the innermost template branch around it; 0 if none */
    ScalarStyle style;
    Chomping chomping;
    bool has_open_block; /* a template's conditional or loop is not closed in `raw_text` */
    bool is_unsafe;      /* has Ansible's `!unsafe` tag */
    bool is_binary;      /* has the `!!binary` or `!vault` tag */
} OutlineNode;

typedef struct {
    VEC(OutlineNode *) scalars; /* in the order of the file */
    bool has_unclosed_tag;      /* at the end of the file */
} Outline;

/* Returns the outline of `text`, allocated in `arena`. It borrows from `text`. */
Outline outline_scan_text(Arena *arena, Str text);

/* Returns the member of `mapping` whose key is in the space-separated `keys`, or NULL. `mapping`
 * may be NULL. Only the last 64 members are searched, which is more than a task has. */
const OutlineNode *outline_find_member(const OutlineNode *mapping, Str keys);

#endif
