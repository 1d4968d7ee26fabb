/* pattern.h - case-insensitive name patterns of knob families, such as MAX_<SUBSYS>_LOG. */
#ifndef MACROC_RELEASE_PATTERN_H
#define MACROC_RELEASE_PATTERN_H

#include "base/str.h"

typedef enum {
    PART_ALTERNATIVES, /* one of `alternatives`: literal text, <SUBSYS>, <PERM> or <LEVEL> */
    PART_DIGITS,       /* <N> */
    PART_ANY,          /* any other placeholder: one character or more */
} PartKind;

typedef struct {
    PartKind kind;
    Str alternatives; /* separated by single spaces */
    bool is_literal, is_subsystem;
} PatternPart;

/* Removes the first part from the non-empty `*pattern` and returns it. */
PatternPart pattern_consume_part(Str *pattern);

/* Returns whether `name` matches `pattern`, where <SUBSYS> matches any of `subsystems`. */
bool pattern_match_name(Str pattern, Str name, Str subsystems);

/* Returns the space-separated names of HTCondor's daemons and tools. */
Str get_subsystem_names(void);

#endif
