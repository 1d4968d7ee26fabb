/* state.h - what the rules share during a walk. For this directory only. */
#ifndef MACROC_LINT_STATE_H
#define MACROC_LINT_STATE_H

#include "classad/expr.h"
#include "lint/lint.h"
#include "lint/rule_text.h"
#include "resolve/resolve.h"

/* A unit of work. Its findings are cached for all hosts unless it read a fact. */
typedef struct {
    void (*check_config)(Lint *lint); /* exactly one of the two functions is set */
    void (*check_symbol)(Lint *lint, Symbol *symbol);
    Symbol *symbol;
} CheckTask;

/* Findings are counted by their reported severity, or under this index if they are hidden. */
enum { HIDDEN_LEVEL = SEVERITY_ERROR + 1, LEVEL_COUNT };

struct Lint {
    LintOptions options;
    Config *config;
    const Release *release;
    AdDialect dialect;
    bool for_compile;
    bool is_incomplete;       /* a source was not read, so any name might be set */
    bool is_fragment;         /* `is_incomplete` is expected, so near misses are still reported */
    bool is_template_missing; /* the only unread source is a nonexistent template */
    Arena *arena;             /* rewound after each CheckTask */
    ArenaMark arena_start;

    bool has_run;
    VEC(CheckTask) per_host_tasks;
    Findings cached_findings;   /* of the host-independent tasks */
    Findings host_findings;     /* for this host */
    Severity max_severity;      /* of the current task's findings */
    size_t counts[LEVEL_COUNT]; /* of this run's findings */
    const Statement *last_statement;
    unsigned statement_counts[LEVEL_COUNT]; /* of consecutive findings in `last_statement` */

    Map files;                /* from a Source's address to the Origin that first read it */
    Map root_causes;          /* from a Statement's address to its root-cause Finding */
    Buf attribute_list_names; /* the names of the lists that put macros into ads */
    Map valid_expressions;    /* see run_memoized_check() */
    bool depends_on_literals; /* the current check read the value of a numeric literal */
    bool value_has_hole;      /* the current value contains an expression of a template */
    Findings branch_findings; /* see template_check_branches() */
    Map item_sets;            /* see lint_get_item_set() */
    Map uses, indexed_names;  /* see lint_get_statement_use() */
    const struct ListItemSet *advertised;
    struct NameUseIndex *name_uses;
    struct SpellingIndex *spelling_index;
    struct Startd *startd;
    Map value_usages; /* see lint_get_value_usage() */
};

/* One value of a knob, as some daemon sees it. */
typedef struct {
    Symbol *symbol;
    Str name; /* without its prefix */
    View *view;
    const Value *value;
    /* The expanded text. Unless `is_exact`, placeholder digits replace unknown numbers. */
    Str text;
    bool is_exact;
} LintValue;

/* A key for a Map with `is_case_sensitive` set. The pointer variable must outlive the entry. */
#define ADDRESS_KEY(pointer) ((Str){(const char *)&(pointer), sizeof(pointer)})

/* Returns `name` without its subsystem or local-name prefix. */
static inline Str strip_name_prefix(Str name)
{
    Str prefix, rest;
    return name_split_prefix(name, &prefix, &rest) ? rest : name;
}

static inline Str symbol_get_plain_name(const Symbol *symbol)
{
    return symbol->flags & SYMBOL_HAS_PREFIX ? strip_name_prefix(symbol->name) : symbol->name;
}

/* Returns whether `text` has an unescaped double quote at offset `at`. */
static inline bool is_quote_at(Str text, size_t at)
{
    return text.ptr[at] == '"' && (!at || text.ptr[at - 1] != '\\');
}

/* Returns whether `word` is one of the space-separated `words`, ignoring case. */
bool is_word_in_list(Str word, const char *words);

/* These return whether `name` starts or ends with one of the space-separated `words`, ignoring
 * case. */
bool has_any_prefix(Str name, const char *words);
bool has_any_suffix(Str name, const char *words);

/* Returns what follows `prefix`, a number and `_` in a `name` such as SLOT_TYPE_2_START, or the
 * empty string if it has another form. */
Str strip_numbered_prefix(Str name, Str prefix);

/* Returns the symbol named by the concatenation of `prefix`, `middle` and `suffix`, or NULL. */
Symbol *lint_find_symbol(Lint *lint, Str prefix, Str middle, Str suffix);

/* Returns the last assignment to `symbol` for a daemon without a prefix, or else for any daemon, or
 * NULL. */
const Assignment *lint_get_last_assignment(const Lint *lint, const Symbol *symbol);

static inline bool is_in_template(const Statement *statement)
{
    return statement->span.source->kind == SOURCE_TEMPLATE;
}

#endif
