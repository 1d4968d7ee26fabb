/* regex.h - arena-allocated PCRE2 patterns, with a step limit for each match. */
#ifndef MACROC_BASE_REGEX_H
#define MACROC_BASE_REGEX_H

#include "base/arena.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

typedef struct Regex Regex;
typedef enum { REGEX_NO_MATCH, REGEX_MATCH, REGEX_ABORTED } RegexResult;

/* Compiles `pattern` with the PCRE2 compile `options`. Returns NULL and sets `*error_message` if
 * `pattern` is invalid. */
[[nodiscard]] Regex *regex_compile(Arena *arena, Str pattern, uint32_t options, Str *error_message);

/* Like regex_compile(), with a cheaper step limit that suffices for subjects as short as file
 * names. */
[[nodiscard]] Regex *regex_compile_for_names(Arena *arena, Str pattern, Str *error_message);

/* Searches `subject` from `offset`, and stores the capture groups for regex_get_group(). */
[[nodiscard]] RegexResult regex_match(Regex *regex, Str subject, size_t offset);

/* Like regex_match(), with the PCRE2 match `options`. */
[[nodiscard]] RegexResult regex_match_with_options(Regex *regex, Str subject, size_t offset,
                                                   uint32_t options);

/* Returns PCRE2's NUL-terminated message for why the last match was aborted: invalid UTF-8 under
 * (*UTF), or infinite recursion. Returns a NULL ptr if it reached the step limit or was not
 * aborted. */
Str regex_get_error(const Regex *regex);

/* Returns the number of steps of the last match, for a budget that covers many matches. */
size_t regex_get_step_count(const Regex *regex);

/* Returns the highest group that the last match set, plus 1. Group 0 is the whole match. */
size_t regex_get_group_count(const Regex *regex);

/* Returns the slice of the last subject that `group` captured; a NULL ptr if `group` is unset. */
Str regex_get_group(const Regex *regex, size_t group);

#endif
