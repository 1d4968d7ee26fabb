/* The facts that a scope read form a directed acyclic graph: a linked list whose nodes are either
 * a fact or the list of a cached value. Replaying a cached value therefore takes constant time. */
#include "symbols/dependency_scope.h"

struct FactUse {
    const Fact *fact; /* NULL if `nested` is set */
    FactUse *nested, *next;
    bool is_visited; /* only during fact_uses_list_facts() */
};

static void add_fact_use(Config *config, const Fact *fact, FactUse *nested)
{
    DependencyScope *scope = config->dependency_scope;
    if (!scope || !scope->collects_facts)
        return;
    FactUse *head = scope->fact_uses;
    if (nested && (!head || head == nested)) {
        scope->fact_uses = nested;
    } else if (!head || head->fact != fact || head->nested != nested) {
        scope->fact_uses = arena_alloc_bytes(config->host_arena, sizeof(FactUse));
        *scope->fact_uses = (FactUse){fact, nested, head, false};
    }
}

void config_record_fact(Config *config, const Fact *fact)
{
    config_record_host_dependency(config);
    add_fact_use(config, fact, nullptr);
}

void config_record_fact_uses(Config *config, FactUse *uses)
{
    config_record_host_dependency(config);
    if (uses)
        add_fact_use(config, nullptr, uses);
}

bool dependency_scope_end(DependencyScope *scope)
{
    if (dependency_scope_end_isolated(scope))
        config_record_fact_uses(scope->config, scope->fact_uses);
    return scope->depends_on_facts;
}

typedef VEC(FactUse *) FactUseQueue;

static void enqueue_unvisited(Arena *arena, FactUseQueue *queue, FactUse *use)
{
    for (; use && !use->is_visited; use = use->next) {
        use->is_visited = true;
        VEC_PUSH(arena, queue, use);
    }
}

FactList fact_uses_list_facts(FactUse *uses, Arena *arena)
{
    FactUseQueue queue = {};
    enqueue_unvisited(arena, &queue, uses);
    for (size_t i = 0; i < queue.count; i++)
        enqueue_unvisited(arena, &queue, queue.items[i]->nested);
    FactList facts = {};
    VEC_EACH (use, &queue) {
        (*use)->is_visited = false;
        if ((*use)->fact)
            VEC_PUSH(arena, &facts, (*use)->fact);
    }
    VEC_SORT(&facts, fact_compare_names);
    size_t distinct_count = 0;
    VEC_EACH (fact, &facts)
        if (!distinct_count || fact_compare_names(fact, &facts.items[distinct_count - 1]) != 0)
            facts.items[distinct_count++] = *fact;
    facts.count = distinct_count;
    return facts;
}
