/* dependency_scope.h - records what a series of queries on a Config depends on.
 *
 * The caller owns the scope, usually on its stack. Scopes nest, and end in reverse order:
 *
 *     DependencyScope scope;
 *     dependency_scope_begin(&scope, config);
 *     const Value *value = view_get_value(view, symbol);
 *     if (dependency_scope_end(&scope))
 *         ... the work must be repeated for another host ...
 *
 * A cached value replays the facts that were read to compute it, so what a scope records does not
 * depend on which queries ran before it. */
#ifndef MACROC_SYMBOLS_DEPENDENCY_SCOPE_H
#define MACROC_SYMBOLS_DEPENDENCY_SCOPE_H

#include "symbols/config.h"

#include <assert.h>

typedef struct DependencyScope {
    Config *config;
    struct DependencyScope *outer;
    bool depends_on_facts;
    /* The caller may set these two after dependency_scope_begin(). Inner scopes inherit them. */
    bool collects_facts;   /* fills `fact_uses` */
    SymbolSet *references; /* unless NULL, receives the names that uncached expansions look up */
    FactUse *fact_uses;    /* valid until the host changes; see fact_uses_list_facts() */
} DependencyScope;

/* Opens `scope` as the innermost scope of `config`. */
static inline void dependency_scope_begin(DependencyScope *scope, Config *config)
{
    DependencyScope *outer = config->dependency_scope;
    assert(scope != outer);
    *scope = (DependencyScope){config, outer, .collects_facts = outer && outer->collects_facts,
                               .references = outer ? outer->references : nullptr};
    config->dependency_scope = scope;
}

/* Closes `scope`, which must be the innermost, without affecting the outer scope. Returns true if
 * a query in it depended on a fact. */
static inline bool dependency_scope_end_isolated(DependencyScope *scope)
{
    assert(scope->config->dependency_scope == scope);
    scope->config->dependency_scope = scope->outer;
    return scope->depends_on_facts;
}

/* Closes `scope`, which must be the innermost, and adds its dependencies to the outer scope.
 * Returns true if a query in it depended on a fact. */
bool dependency_scope_end(DependencyScope *scope);

/* The config_record_*() functions add to the innermost scope, and do nothing if there is none. */

/* Records that the result depends on the host's facts. */
static inline void config_record_host_dependency(Config *config)
{
    if (config->dependency_scope)
        config->dependency_scope->depends_on_facts = true;
}

/* Records that the value of `fact`, one of `config->facts`, was read. */
void config_record_fact(Config *config, const Fact *fact);

/* Records a dependency on the host, and every fact in `uses`, which may be NULL. */
void config_record_fact_uses(Config *config, FactUse *uses);

/* Records that `symbol` was expanded or tested. */
static inline void config_record_reference(Config *config, const Symbol *symbol)
{
    if (config->dependency_scope && config->dependency_scope->references)
        symbol_set_add(config->dependency_scope->references, symbol);
}

/* Returns the distinct facts in `uses`, sorted by name and allocated in `arena`. */
FactList fact_uses_list_facts(FactUse *uses, Arena *arena);

#endif
