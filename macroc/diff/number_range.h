/* number_range.h - one text for many that differ only in their numbers: "Memory <= [8192..65536]".
 * The texts are borrowed. */
#ifndef MACROC_DIFF_NUMBER_RANGE_H
#define MACROC_DIFF_NUMBER_RANGE_H

#include "base/vec.h"

typedef struct {
    Str prefix; /* the text between the previous number and this one */
    Str min, max;
} RangePart;

typedef struct {
    VEC(RangePart) parts; /* the last has no number */
} NumberRange;

/* Returns the range that contains only `text`. */
NumberRange number_range_create(Arena *arena, Str text);

/* Extends `range` to include the numbers of `text`. Returns false, and invalidates `range`, if
 * `text` differs in anything but its numbers. */
[[nodiscard]] bool number_range_widen(NumberRange *range, Str text);

/* Returns the text of `range`, with "[MIN..MAX]" for each number that varies. */
Str number_range_format(Arena *arena, const NumberRange *range);

#endif
