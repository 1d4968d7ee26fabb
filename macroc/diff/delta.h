/* delta.h - the part of a value that changed: items of a list, lines of a block, or words of a long
 * expression with a few around them. */
#ifndef MACROC_DIFF_DELTA_H
#define MACROC_DIFF_DELTA_H

#include "diff/change.h"

typedef struct {
    char sign; /* '-', '+', or ' ' for a note that contains no part of the values */
    Str text;  /* one line, of any length */
} DeltaLine;

typedef VEC(DeltaLine) Delta;

/* Sets `exclusive_items` to the list items that only one side has. Returns false if `change` is not
 * a change of list items. */
bool change_diff_list_items(Arena *arena, const Change *change, StrVec exclusive_items[2]);

/* Returns the lines that show `change`, or none if `old -> new` is clearer and fits in `max_width`
 * bytes. Omits only text that is equal on both sides. */
Delta compute_delta(Arena *arena, const Change *change, size_t max_width);

/* Returns the text of `side`, or a placeholder such as "(unset)". */
Str change_get_display_text(const Change *change, int side);

/* Returns a note if one side has no value, which a delta does not show, and otherwise "". */
const char *change_format_presence(const Change *change);

#endif
