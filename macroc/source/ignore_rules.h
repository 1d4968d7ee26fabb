/* ignore_rules.h - the patterns of gitignore(5), for directories where git cannot be run. */
#ifndef MACROC_SOURCE_IGNORE_RULES_H
#define MACROC_SOURCE_IGNORE_RULES_H

#include "base/vec.h"

typedef struct {
    Str directory;     /* of the ignore file: empty, or a relative path that ends in a slash */
    StrVec components; /* NUL-terminated patterns, for one path component each, or `**` */
    bool is_negated, matches_directories_only;
} IgnoreRule;

typedef VEC(IgnoreRule) IgnoreRules;

/* Appends the rules in `text`, the content of the ignore file of `directory`, to `rules`. */
void ignore_rules_parse(Arena *arena, IgnoreRules *rules, Str directory, Str text);

/* Returns whether the last of `rules` that matches the relative `path` excludes it. The parent
 * directories of `path` are not tested. */
bool ignore_rules_match_path(const IgnoreRules *rules, Str path, bool is_directory);

#endif
