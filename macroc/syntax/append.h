/* append.h - the append operators: `+=`, and `+S=` or `+SS=` where S is one of `, ; | & *`.
 *
 * `A +,= x` means `A = $(A),x`, or `A = x` if the raw value of A is empty at that line. Statements
 * are parsed once for all releases, so the parser only marks the `+` (STATEMENT_HAS_PLUS). A
 * release without FEATURE_APPEND_OPERATOR drops it, like any text before the `=`. */
#ifndef MACROC_SYNTAX_APPEND_H
#define MACROC_SYNTAX_APPEND_H

#include "release/features.h"
#include "syntax/statement.h"

typedef struct {
    Str text;      /* as written, from `+` to `=`; empty if there is no operator */
    Str separator; /* what joins the two values: " ", "," or " && " */
} AppendOperator;

/* Returns the operator at the start of `text`. */
AppendOperator append_parse_operator(Str text);

/* Returns the operator that starts at the first `+` after the name, in any release. */
AppendOperator statement_find_append_operator(const Statement *statement);

/* Returns the text between the name and the operator, which may be one that appends. */
Str statement_get_dropped_words(const Statement *statement);

/* Returns true if `release` parses the `+` of `statement` as the start of an operator, valid or
 * not. */
static inline bool statement_starts_append(const Statement *statement, const Release *release)
{
    return statement->flags & STATEMENT_HAS_PLUS &&
           release_has_feature(release, FEATURE_APPEND_OPERATOR);
}

/* Returns the separator with which `statement` appends in `release`; empty if it does not append.
 */
static inline Str statement_get_separator(const Statement *statement, const Release *release)
{
    return statement_starts_append(statement, release)
               ? statement_find_append_operator(statement).separator
               : (Str){};
}

#endif
