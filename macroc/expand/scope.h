/* scope.h - expand text against macros that the caller defines, such as those of a submit file.
 *
 * The expander looks up each name in the Scope of its View, or, for a View that has none, in the
 * configuration. Defaults, computed names, functions, cycles and limits behave alike in both. */
#ifndef MACROC_EXPAND_SCOPE_H
#define MACROC_EXPAND_SCOPE_H

#include "expand/view.h"

/* A macro of a Scope. The caller sets `symbol.name` and `raw`, and zeroes the other members. */
typedef struct {
    Symbol symbol;
    Str raw;            /* unexpanded, with self-references already substituted */
    const Value *value; /* memoized during the scope_expand_text() call numbered `generation` */
    uint64_t generation;
} ScopeMacro;

typedef struct {
    /* Returns the macro `name`, at the same address on every call, or NULL if it is undefined. */
    ScopeMacro *(*find_macro)(void *context, Str name);
    /* Called for a `$(name)` that is undefined and has no default. `name` is temporary. */
    void (*report_undefined)(void *context, Str name);
    void *context;
} ScopeCallbacks;

/* Returns a scope allocated in `arena`. Functions follow `release`, `$ENV` reads `facts`, and the
 * random and clock functions are evaluated. */
Scope *scope_create(Arena *arena, const Release *release, Facts *facts, ScopeCallbacks callbacks);

/* Returns the expansion of `text`, which is valid until the next call. `extra_budget` is first
 * added to the scope's budget, which starts at LIMIT_ALL_VALUES_BYTES. */
[[nodiscard]] const Value *scope_expand_text(Scope *scope, Str text, int64_t extra_budget);

/* Returns true if `value`, from a scope, may contain the result of a random function. */
static inline bool scope_value_is_random(const Value *value)
{
    return (value->flags & (VALUE_IS_DEFERRED | VALUE_UNKNOWN)) == VALUE_IS_DEFERRED;
}

/* For the expander: returns the macro that `reference` uses as `name`, or NULL after reporting an
 * undefined one. */
ScopeMacro *scope_find_macro(Scope *scope, const Reference *reference, Str name);

/* For the expander: returns the expanded value of `macro`, which must not be in expansion. */
const Value *scope_get_value(Scope *scope, ScopeMacro *macro);

#endif
