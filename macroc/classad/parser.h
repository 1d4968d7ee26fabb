/* parser.h - the parser's internal entry point. */
#ifndef MACROC_CLASSAD_PARSER_H
#define MACROC_CLASSAD_PARSER_H

#include "classad/classad.h"

/* Like classad_parse(), but strings have C escapes, as in the argument of eval(). */
[[nodiscard]] const Expr *parse_with_escapes(Arena *arena, Str text, AdDialect dialect,
                                             AdSyntaxError *error);

#endif
