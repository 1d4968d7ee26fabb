/* function.h - metadata of the functions of the ClassAd language. A call of an unknown function,
 * or with a wrong number of arguments, parses and has the value `error`. */
#ifndef MACROC_CLASSAD_FUNCTION_H
#define MACROC_CLASSAD_FUNCTION_H

#include "classad/classad.h"

constexpr uint8_t FUNCTION_ANY_COUNT = UINT8_MAX;

typedef struct {
    char name[28];
    char required_daemon[12];   /* the one daemon that has it, as "STARTD", or empty */
    AdFeature feature;          /* that a dialect needs in order to have it, or 0 */
    uint8_t min_args, max_args; /* max_args may be FUNCTION_ANY_COUNT */
    bool pure; /* its result depends on its arguments alone, and it has no other effect */
} AdFunction;

/* Returns the function `name` of any release, or NULL. The lookup is case-insensitive. */
const AdFunction *function_find(Str name);

/* Returns function_find(call->name) for the EXPR_CALL node `call`. */
const AdFunction *expr_get_function(const Expr *call);

/* Returns the function at `index` in name order, or NULL if `index` is out of range. */
const AdFunction *function_get_by_index(size_t index);

static inline bool function_is_available(const AdFunction *function, AdDialect dialect)
{
    return function && dialect_has_feature(dialect, function->feature);
}

static inline bool function_can_accept_count(const AdFunction *function, size_t count)
{
    return count >= function->min_args &&
           (function->max_args == FUNCTION_ANY_COUNT || count <= function->max_args);
}

#endif
