/* masking.h - what a published report shows in place of text from a private source. */
#ifndef MACROC_DIAG_MASKING_H
#define MACROC_DIAG_MASKING_H

#include "diag/finding.h"

#define PRIVATE_TEXT "(private)"

/* Returns PRIVATE_TEXT if `is_private` and `text` is not empty, otherwise `text`. */
static inline Str mask_text(Str text, bool is_private)
{
    return is_private && text.len ? STR(PRIVATE_TEXT) : text;
}

/* Returns the source name `name`, without the command line if it names a command's output: the
 * arguments may contain a private value. */
static inline Str mask_source_name(Str name)
{
    return str_has_prefix(name, STR("<output of ")) ? STR("<output of a command>") : name;
}

/* Returns whether a text of `finding` may come from a private source. */
bool finding_needs_masking(const Finding *finding);

/* Returns `findings` with each one that needs masking replaced by a copy in `arena`, which has
 * `is_private` set and keeps only the rule, severity, location and hosts. */
Findings findings_mask_private(Arena *arena, const Findings *findings);

#endif
