/* hooks.h - the hooks that a DEFINE_RULE row can register with the walk in lint.c.
 *
 * A hook macro declares `function`, so the row precedes its definition. The walk calls it for each
 * item that has at least one of the traits in `when`. Hooks of the same kind of item run in
 * ascending `order`, then by function name. */
#ifndef MACROC_LINT_HOOKS_H
#define MACROC_LINT_HOOKS_H

#include "lint/numbers.h"
#include "lint/values.h"

/* Every statement outside templates, whether or not its branch is taken. Runs once for all hosts,
 * so `function` must not read a value. `when` is a set of StatementTrait. */
#define ON_STATEMENT(order, when, function) function(Lint *, const ConfigFile *, const Statement *)

/* Every name that the sources set. `when` is a set of SymbolTrait. */
#define ON_SYMBOL(order, when, function) function(Lint *, Symbol *)

/* Every distinct value that a daemon reads for such a name. `when` is a set of ValueTrait. */
#define ON_VALUE(order, when, function) function(Lint *, LintValue *)

/* An ON_VALUE hook that runs only if prepare_lint_value() succeeds. */
#define ON_PREPARED_VALUE(order, when, function) function(Lint *, const LintValue *)

/* An ON_PREPARED_VALUE hook that is called through run_memoized_check(). */
#define ON_MEMOIZED_VALUE(order, when, function) function(Lint *, const LintValue *)

/* The whole configuration, after all other hooks. */
#define ON_CONFIG(order, function) function(Lint *)

typedef enum : unsigned {
    WHEN_ASSIGNMENT = 1 << 0, /* including a line without an operator */
    WHEN_DIRECTIVE = 1 << 1,  /* any other statement */
    WHEN_ANY_STATEMENT = WHEN_ASSIGNMENT | WHEN_DIRECTIVE,
    WHEN_MULTILINE = 1 << 2,
    WHEN_VALUE_HAS_HASH = 1 << 3,
    WHEN_FILE_HAS_NON_ASCII = 1 << 4,
    WHEN_FILE_HAS_TEMPLATE_MARKER = 1 << 5,
} StatementTrait;

typedef enum : unsigned {
    WHEN_ANY_SYMBOL = 1 << 0, /* this and WHEN_PREFIXED run before the symbol's value hooks */
    WHEN_PREFIXED = 1 << 1,
    WHEN_REASSIGNED = 1 << 2,   /* after its value hooks */
    WHEN_UNREFERENCED = 1 << 3, /* not a knob either; after the value hooks of all symbols */
} SymbolTrait;

/* The traits from WHEN_EXPRESSION on apply only to knobs that a daemon reads. */
typedef enum : unsigned {
    WHEN_ANY_VALUE = 1 << 0, /* except one that is expanded per job, which is only WHEN_TRANSFORM */
    WHEN_HAS_REFERENCES = 1 << 1,
    WHEN_ADVERTISED = 1 << 2, /* and not an expression knob; after the value's other hooks */
    WHEN_EXPRESSION = 1 << 3,
    WHEN_TRANSFORM = 1 << 4,
    WHEN_CLASSAD = 1 << 5,
    WHEN_LIST = 1 << 6,
    WHEN_STRING = 1 << 7, /* including a path */
    WHEN_SCALAR = 1 << 8, /* a number or a Boolean, or a knob of unknown type */
    WHEN_HAS_CHOICES = 1 << 9,
} ValueTrait;

/* These call the hooks whose `when` intersects `traits`. collect_rules.awk generates them. */
void run_statement_hooks(Lint *lint, const ConfigFile *file, const Statement *statement,
                         unsigned traits);
void run_symbol_hooks(Lint *lint, Symbol *symbol, unsigned traits);
void run_value_hooks(Lint *lint, LintValue *lint_value, unsigned traits);

/* Calls `run_task` with a task for each ON_CONFIG hook. Also generated. */
void run_config_hooks(Lint *lint, void (*run_task)(Lint *lint, CheckTask task));

#endif
