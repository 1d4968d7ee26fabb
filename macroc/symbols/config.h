/* config.h - a configuration as loaded for one host: its symbols and assignment tables.
 *
 * load/config.h creates one. Daemons that agree on every condition, path and computed name share an
 * AssignmentTable; most configurations have one or two. Values come from a View (expand/view.h).
 * A Config, and everything that it returns, must be used by one thread only. */
#ifndef MACROC_SYMBOLS_CONFIG_H
#define MACROC_SYMBOLS_CONFIG_H

#include "base/budget.h"
#include "host/facts.h"
#include "symbols/assignment.h"
#include "symbols/branch_assumption.h"
#include "symbols/symbol_set.h"

typedef struct {
    SourceManager *source_manager;
    Release release;
    StrVec deferred_patterns; /* names or patterns whose references are left unexpanded */
    /* If set, loads for this daemon only, rather than for all. */
    Str subsystem, local_name;
    /* For lint: an undecidable condition or unreadable source is skipped, and is not an error. */
    bool allow_unknown_values;
    /* For lint: the inputs have no root file, so files that were not read may define any name. */
    bool is_fragment;
    /* For lint: the inputs were found in a repository, which need not contain every source that the
     * target reads. A missing source is unknown, and is not an error. */
    bool is_discovered;
    /* For lint: if set, these sources from inside a YAML input are read instead of the inputs. */
    const ConfigFiles *embedded_tree;
    /* For get: evaluates random and clock functions, and treats a missing user `condor` as final.
     */
    bool evaluate_nondeterministic;
    BranchAssumption *assumption; /* for lint; if NULL, every branch of a template is undecided */
} ConfigOptions;

struct Config {
    ConfigOptions options;
    bool native;
    bool is_drop_in;                /* the inputs are loaded within a base tree */
    bool has_template;              /* a lowered template was executed */
    uint32_t template_branch_count; /* the number of their branches */
    Facts *facts;
    Arena *arena;
    Arena *host_arena;        /* for fact-dependent data; emptied when the host changes */
    Arena *scratch;           /* for one expansion */
    Arena *temporary_arena;   /* for the values of snapshot views */
    uint32_t host_generation; /* incremented when the host changes */
    bool is_loading;          /* config_load() has not returned */
    struct DependencyScope *dependency_scope; /* the innermost open scope, or NULL */
    FactUse *load_fact_uses;                  /* the facts that loading read for the current host */
    SymbolSet load_references;                /* the names that loading expanded or tested */
    Map symbols;                              /* in order of first occurrence */
    Map prefixes;
    Prefixes subsystems, locals_by_bit[64];
    VEC(AssignmentTable *) tables; /* the first is that of `default_view` */
    PrefixMask control_prefixes;   /* the prefixes that select between tables */
    Map views;
    View *default_view, *flat_view;
    StrVec deferred_patterns;
    VEC(Symbol *) auto_uses, settable_lists; /* the names AUTO_USE_* and *SETTABLE_ATTRS* */
    Symbol *memory_symbol, *detected_memory_symbol;
    Str root_directory;                       /* CONFIG_ROOT */
    struct ReferencedNames *referenced_names; /* for a host of an inventory; otherwise NULL */
    bool has_computed_references; /* `referenced_names` depends on the values of facts */
    Str host_signature;           /* must be equal for two hosts to share this Config */
    Map exclusions;               /* compiled LOCAL_CONFIG_DIR_EXCLUDE_REGEXP values, by pattern */
    struct Reachability *job_reachability, *knob_reachability; /* caches of resolve/ */
    struct Expansion *innermost;
    unsigned depth;
    bool has_large_stack;
    int64_t remaining_budget;    /* see charge_budget() */
    const Finding *budget_error; /* reports where the budget was exhausted */
};

/* Returns whether a name that the inputs do not define may be defined on the target. */
static inline bool config_is_fragment(const Config *config)
{
    return config->options.allow_unknown_values && config->options.is_fragment;
}

/* Returns whether the target may have sources that are missing from the inputs. */
static inline bool config_allows_missing_sources(const Config *config)
{
    return config->options.allow_unknown_values &&
           (config->options.is_fragment || config->options.is_discovered);
}

/* Returns the symbol called `name`, or NULL if it has not been interned. */
static inline Symbol *config_find_symbol(const Config *config, Str name)
{
    return map_get(&config->symbols, name);
}

static inline size_t config_count_symbols(const Config *config)
{
    return config->symbols.count;
}

/* Returns the symbol with `id`, which must be less than config_count_symbols(). */
static inline Symbol *config_get_symbol(const Config *config, size_t id)
{
    return config->symbols.entries[id].value;
}

#endif
