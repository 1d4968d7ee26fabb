/* number.h - expanded text to a number or a boolean, as daemons do it: a literal if it is one, and
 * otherwise a ClassAd expression evaluated with no ad. */
#ifndef MACROC_EXPAND_NUMBER_H
#define MACROC_EXPAND_NUMBER_H

#include "classad/classad.h"
#include "release/features.h"

typedef enum {
    NUMBER_LITERAL,
    NUMBER_EVALUATED,
    NUMBER_BAD_SYNTAX,
    NUMBER_BAD_TYPE, /* it parses, but does not evaluate to a number */
} NumberStatus;

typedef struct {
    NumberStatus status;
    AdValue value;       /* of the requested type; for NUMBER_BAD_TYPE, the actual result */
    AdValue unconverted; /* before it was converted to that type */
    bool is_impure;      /* it depends on the clock, a random number or the host */
    bool references_attribute;
    const char *limit; /* the limit that was exceeded, or NULL */
    int64_t cost;      /* to charge to the budget */
    AdSyntaxError syntax;
} NumberResult;

/* The budget cost of one evaluation step or one parsed byte. */
constexpr int COST_PER_STEP = 4;

/* As classad_parse(), and adds the time and memory used to `cost`. */
const Expr *parse_expression_with_cost(Arena *arena, Str text, AdDialect dialect,
                                       AdSyntaxError *error, int64_t *cost);

/* Returns `text` converted to `type`, which is AD_INT, AD_REAL or AD_BOOL. */
NumberResult number_read(Arena *arena, const Release *release, Str text, AdType type);

/* Returns `text` evaluated as an expression, without conversion: `value` may have any type. */
NumberResult number_evaluate(Arena *arena, const Release *release, Str text);

/* Returns the shortest text that parses back to the number or boolean `value`, with its type.
 * Returns a NULL ptr for any other type. */
Str number_format(Arena *arena, AdValue value);

static inline bool number_is_valid(const NumberResult *number)
{
    return number->status <= NUMBER_EVALUATED;
}

#endif
