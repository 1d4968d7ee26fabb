/* condition.h - the few forms that HTCondor accepts after `if`. */
#ifndef MACROC_LOAD_CONDITION_H
#define MACROC_LOAD_CONDITION_H

#include "load/config.h"

typedef enum {
    CONDITION_FALSE,
    CONDITION_TRUE,
    CONDITION_UNKNOWN,
    CONDITION_INVALID,
    CONDITION_FAILED, /* its expansion failed */
} ConditionResult;

typedef struct {
    ConditionResult result;
    Value value; /* the expanded condition, with the dependencies of every value it read */
    Str missing; /* for CONDITION_UNKNOWN */
    const char *error_message; /* for CONDITION_INVALID */
} Condition;

/* Expands and evaluates `text` in `view`; the result is allocated in `arena`. `span` locates
 * errors. */
Condition condition_evaluate(View *view, Arena *arena, Str text, Span span);

#endif
