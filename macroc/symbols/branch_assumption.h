/* branch_assumption.h - the branches of templates that one load assumes to be taken. */
#ifndef MACROC_SYMBOLS_BRANCH_ASSUMPTION_H
#define MACROC_SYMBOLS_BRANCH_ASSUMPTION_H

#include "base/map.h"
#include "syntax/statement.h"

/* Selects the branches whose number, in execution order, is `offset` modulo `stride`. If `stride`
 * is 0, selects none, and checks the values that only undecided branches override. */
typedef struct {
    uint32_t offset, stride;
    Map statements; /* case-sensitive; the loader adds the statements that this load is to check */
} BranchAssumption;

static inline void branch_assumption_add_statement(BranchAssumption *assumption,
                                                   const Statement *statement)
{
    Str key = {(const char *)&statement, sizeof statement};
    map_add(&assumption->statements, arena_copy(assumption->statements.arena, key));
}

static inline bool branch_assumption_has_statement(const BranchAssumption *assumption,
                                                   const Statement *statement)
{
    return map_get(&assumption->statements, (Str){(const char *)&statement, sizeof statement});
}

#endif
