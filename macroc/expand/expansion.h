/* expansion.h - the state of one value's expansion. Shared by bind.c (self-references), expand.c
 * (references), functions.c, predefined.c and scope.c. */
#ifndef MACROC_EXPAND_EXPANSION_H
#define MACROC_EXPAND_EXPANSION_H

#include "expand/view.h"
#include "syntax/rewriter.h"

typedef VEC(Substitution) Substitutions;

/* Allocated in Config.scratch, because a deep chain of references would overflow the stack. */
typedef struct Expansion {
    View *view;
    Config *config;
    Symbol *requested_symbol; /* the name that was looked up, or NULL */
    Value value;              /* the partial result */
    ValueDetail detail;
    Span span; /* of a text that is not a knob's value */
    Rewriter rewriter;
    Reference reference;       /* the current reference */
    Substitution substitution; /* the result of the current reference */
    Substitutions substitutions, indirect;
    bool is_raw_in_scratch;
    VEC(struct InlinedValue) inlined; /* values whose raw text is being searched in place */
    struct Expansion *outer;
    ArenaMark mark;
} Expansion;

/* Returns a new expansion in `view`. Close or discard expansions in the reverse order of opening.
 * expansion_close() returns the value copied to `arena`, or, if that is NULL, to the arena in which
 * the view memoizes values. */
Expansion *expansion_open(View *view);
const Value *expansion_close(Expansion *expansion, Arena *arena);
void expansion_discard(Expansion *expansion);

/* Calls `callback(context)`, on a large stack if expansions are deeply nested. */
void expansion_run_nested(Config *config, void (*callback)(void *context), void *context);

/* Sets `value` from an entry, as view_bind_entry() describes. */
void expansion_bind_entry(Expansion *expansion, LookupResult entry);

/* Expands value.raw into value.text. */
void expansion_expand_value(Expansion *expansion);

/* Merges the flags and dependencies of `used`. Returns false if the expansion has failed. */
bool expansion_merge_dependencies(Expansion *expansion, const Value *used);

/* As expansion_merge_dependencies(), for a `used` that is freed before the expansion ends. */
bool expansion_merge_temporary_dependencies(Expansion *expansion, const Value *used);

/* Marks the value as unknown because the input `missing` is unknown. */
void expansion_mark_unknown(Expansion *expansion, Str missing);

/* Returns the span of the current reference, or of the nearest outer one that is in a source. */
Span expansion_get_span(const Expansion *expansion);

/* Marks the expansion as failed, and returns its error, located at the current reference. */
Finding *expansion_fail(Expansion *expansion, const char *rule, const char *format, ...)
    PRINTF_LIKE(3);
void expansion_fail_at_limit(Expansion *expansion, const char *limit);

static inline bool expansion_has_failed(const Expansion *expansion)
{
    return expansion->value.flags & VALUE_FAILED;
}

/* Returns the value of `name`, an argument of the current reference, and merges its dependencies.
 * Returns NULL if the reference must stay unexpanded or the expansion failed. */
const Value *expansion_use_name(Expansion *expansion, Str name);

/* Returns true if the raw text of `entry` is empty, which is what `defined` and $(NAME:default)
 * test. Adds the dependencies of the result to `dependencies`. */
bool lookup_result_is_empty(View *view, LookupResult entry, Value *dependencies);

/* Sets `result` to the result of the current call. Returns false if the call must stay unexpanded
 * or the expansion failed. */
[[nodiscard]] bool function_evaluate_call(Expansion *expansion, Str *result);

/* Sets `result` to $F of `path` with the letters `modifier_text`. Returns an error message, or NULL
 * on success. */
[[nodiscard]] const char *function_apply_path_modifiers(Arena *arena, Str modifier_text, Str path,
                                                        Str *result);

/* The argument of a printf conversion. `type` is 'd', 'f' or 's'. */
typedef struct {
    char type;
    int64_t integer;
    double real;
    Str string;
} FormatArgument;

/* Appends `value` to `out` with the user's printf `format`. Returns an error message or NULL. */
[[nodiscard]] const char *format_function_result(Buf *out, Str format, FormatArgument value);

#endif
