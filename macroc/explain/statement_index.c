#include "explain/statement_index.h"

#include "explain/format.h"

/* One `if`, with its `elif` and `else` branches. */
typedef struct {
    VEC(const Origin *) branches;
    size_t last_tried;
} BranchChain;

typedef struct {
    const BranchChain *chain;
    size_t position, steps_to_taken;
} BranchPosition;

/* `open` maps each parent to the latest `if` directly inside it. */
static void add_branch(StatementIndex *index, Map *open, const Origin *branch)
{
    Arena *arena = open->arena;
    BranchChain *chain = map_get_by_pointer(open, branch->parent);
    if (!chain || branch->statement->kind == STATEMENT_IF)
        map_put_by_pointer(open, branch->parent, chain = NEW(arena, BranchChain));
    size_t position = chain->branches.count;
    if (branch->state != BRANCH_SKIPPED)
        chain->last_tried = position;
    VEC_PUSH(arena, &chain->branches, branch);
    BranchPosition *entry = NEW(arena, BranchPosition);
    *entry = (BranchPosition){chain, position, position - chain->last_tried};
    map_put_by_pointer(&index->branches, branch, entry);
}

const StatementIndex *statement_index_get(Map *indexes, const AssignmentTable *table)
{
    StatementIndex *index = map_get_by_pointer(indexes, table);
    if (index)
        return index;
    Arena *arena = indexes->arena;
    Map open = {.arena = arena, .is_case_sensitive = true};
    index = NEW(arena, StatementIndex);
    *index = (StatementIndex){open, open, open};
    VEC_EACH (origin, &table->origins) {
        if ((*origin)->kind == ORIGIN_BRANCH)
            add_branch(index, &open, *origin);
        else if (((*origin)->kind == ORIGIN_USE || (*origin)->kind == ORIGIN_AUTO_USE) &&
                 (*origin)->statement)
            map_add(&index->uses, format_statement(arena, (*origin)->statement));
    }
    VEC_EACH (skipped, &table->skipped)
        map_put(&index->skipped, format_statement(arena, skipped->statement),
                (void *)skipped->branch);
    map_put_by_pointer(indexes, table, index);
    return index;
}

const Origin *branch_get_previous(const StatementIndex *index, const Origin *branch, size_t steps)
{
    const BranchPosition *entry = map_get_by_pointer(&index->branches, branch);
    return entry && steps <= entry->position ? entry->chain->branches.items[entry->position - steps]
                                             : nullptr;
}

size_t branch_count_steps_to_taken(const StatementIndex *index, const Origin *branch)
{
    const BranchPosition *entry = map_get_by_pointer(&index->branches, branch);
    return entry ? entry->steps_to_taken : 0;
}
