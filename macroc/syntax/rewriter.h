/* rewriter.h - replaces references from left to right in one pass, with the result that HTCondor
 * gets by rescanning the whole text after each replacement.
 *
 * Text moves from `rest` to `out` once. A replacement can turn earlier text into a reference only
 * if that text mismatched at or after the replaced byte, as in $(A_$(N)). Such partial matches are
 * recorded, and only they are rescanned. */
#ifndef MACROC_SYNTAX_REWRITER_H
#define MACROC_SYNTAX_REWRITER_H

#include "base/buf.h"
#include "base/vec.h"
#include "syntax/reference.h"

typedef struct {
    size_t start, failure_offset; /* in `out` */
} PartialMatch;

typedef struct {
    ReferenceParser *parse;
    Buf out;
    Str rest;
    char *buffer;                      /* the start of the allocated buffer of `rest`, if any */
    size_t original_tail_length;       /* the length of the unmodified suffix of `rest` */
    VEC(PartialMatch) partial_matches; /* both offsets ascend */
    bool has_partial_reference;        /* appended text could change the result */
    int64_t *remaining_budget;         /* searching stops when it is exhausted */
} Rewriter;

/* The cost of a reference in addition to its bytes, so that empty ones consume budget too. */
constexpr int COST_PER_REFERENCE = 128;

/* Returns a rewriter for `text` that allocates in `arena` and charges `*remaining_budget`. */
Rewriter rewriter_create(Arena *arena, Str text, ReferenceParser *parse, int64_t *remaining_budget);

/* Advances to the next reference, which is then at the start of `rest`. The caller consumes it with
 * one of the next three functions. Returns false at the end, or if a limit is exceeded. */
[[nodiscard]] bool rewriter_find_reference(Rewriter *rewriter, Reference *reference);

/* Moves `length` bytes from `rest` to `out`. */
void rewriter_copy_bytes(Rewriter *rewriter, size_t length);

/* Replaces `reference` by `text`, which is not scanned. `text` must contain no complete or partial
 * reference to replace, and rewriter_is_in_partial_match() must be false. */
void rewriter_substitute_literal(Rewriter *rewriter, const Reference *reference, Str text);

/* Replaces `reference` by `text`, which is scanned next. Invalidates `reference`. */
void rewriter_replace_reference(Rewriter *rewriter, const Reference *reference, Str text);

/* Returns true if replacing the current reference might complete a reference that starts
 * earlier. */
static inline bool rewriter_is_in_partial_match(const Rewriter *rewriter)
{
    return rewriter->partial_matches.count &&
           VEC_LAST(&rewriter->partial_matches).failure_offset >= rewriter->out.len;
}

/* Returns the length of `rest` that the partial matches around the unexpanded `reference`
 * enclose. */
size_t rewriter_measure_partial_match(const Rewriter *rewriter, const Reference *reference);

/* Returns a description of the limit that stopped the search, or NULL. */
const char *rewriter_get_exceeded_limit(const Rewriter *rewriter);

/* Returns the offset in `rest`, from `length` on, after the parentheses that `before` leaves open
 * are closed; STR_NONE if they never are. */
size_t rewriter_find_closing_offset(const Rewriter *rewriter, Str before, size_t length);

#endif
