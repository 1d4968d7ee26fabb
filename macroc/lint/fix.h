/* fix.h - applies the edits of findings to files in memory. fix_plan.h selects them. */
#ifndef MACROC_LINT_FIX_H
#define MACROC_LINT_FIX_H

#include "base/map.h"
#include "diag/finding.h"

/* An edit replaced the bytes from `old_start` to `old_end`; the result is at `new_start` to
 * `new_end`. */
typedef struct {
    size_t old_start, old_end, new_start, new_end;
} AppliedEdit;

typedef VEC(AppliedEdit) AppliedEdits;

typedef struct {
    const Source *original;
    Str text;
    VEC(AppliedEdits) passes; /* the edits of each pass that changed the file, in ascending order */
    bool changed_in_last_pass;
} FixedFile;

typedef struct {
    Arena *arena;
    VEC(FixedFile *) files;
    Map by_identity;
    size_t applied_count;
} Fixes;

static inline Fixes fixes_create(Arena *arena)
{
    return (Fixes){.arena = arena, .by_identity = {.arena = arena, .is_case_sensitive = true}};
}

/* Returns whether `finding` has a safe fix in a source file. */
bool finding_is_fixable(const Finding *finding);

/* Applies the fixes of `findings`, whose spans must be in the texts of the last pass. Of
 * overlapping fixes, only the first is applied. Returns false if nothing changed. */
bool fixes_apply_pass(Fixes *fixes, const Findings *findings);

/* Adds to `fixes` the texts of `later`, which started from the texts of `fixes`. The texts are
 * borrowed, and `passes` is not carried over. */
void fixes_merge(Fixes *fixes, const Fixes *later);

/* Maps the start of `span`, which is in a text as the last pass left it, to an empty span in the
 * original text. An offset inside a replacement maps to the start of the replaced bytes. */
Span fixes_map_to_original(const Fixes *fixes, Span span);

#endif
