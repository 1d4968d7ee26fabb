/* knob_matcher.h - finds the knobs of a configuration whose names match the regex of --match. */
#ifndef MACROC_DRIVER_KNOB_MATCHER_H
#define MACROC_DRIVER_KNOB_MATCHER_H

#include "base/regex.h"
#include "load/config.h"

/* The matches in one Config. Zero-initialize it, and keep it to avoid matching a name twice. */
typedef struct {
    VEC(Symbol *) symbols; /* in the arena of the Config */
    size_t scanned_count;
} KnobMatches;

/* Returns `pattern` compiled for one thread, or NULL after adding a usage error to `findings`. */
[[nodiscard]] Regex *knob_matcher_compile(Arena *arena, Str pattern, Findings *findings);

/* Appends to `matches` the symbols of `config`, defaults included, that match `regex` and that no
 * earlier call has scanned. Expanding a value may intern further symbols. Returns false after
 * adding a usage error. */
[[nodiscard]] bool knob_matcher_scan_symbols(Regex *regex, Config *config, KnobMatches *matches,
                                             Findings *findings);

/* Compares two Str case-insensitively, for qsort(). */
int compare_knob_names(const void *a, const void *b);

#endif
