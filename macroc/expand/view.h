/* view.h - the values of a configuration as one daemon sees them.
 *
 * A value is expanded on first use and memoized, once for all daemons if it is the same for all. A
 * value that depends on a fact is valid until the host changes; any other as long as the Config. */
#ifndef MACROC_EXPAND_VIEW_H
#define MACROC_EXPAND_VIEW_H

#include "symbols/dependency_scope.h"
#include "syntax/reference.h"

typedef enum {
    VIEW_DAEMON,          /* only unknown values stay references */
    VIEW_FLAT,            /* deferred values, and those that differ among daemons, also stay */
    VIEW_FLAT_FOR_DAEMON, /* as VIEW_FLAT, but differences are resolved for this daemon */
} ViewMode;

#define FINAL_SNAPSHOT UINT32_MAX

typedef struct Scope Scope;

struct View {
    Config *config;
    Scope *scope; /* where names are looked up; NULL for `table`. See scope.h */
    const AssignmentTable *table;
    DaemonIdentity identity;
    PrefixMask prefixes;
    ViewMode mode;
    uint32_t end_index;  /* only assignments with a lower index are visible */
    bool is_loading;     /* used by the interpreter, for which CONFIG_ROOT is always known */
    bool keeps_external; /* references to external values stay; see external.h */
    Map memos;
    View *flat_view;
    View *daemon_view; /* the final VIEW_DAEMON view of this daemon; NULL during loading */
};

enum {
    VALUE_EXISTS = 1 << 0,      /* the name is defined, possibly as empty */
    VALUE_FAILED = 1 << 1,      /* see value_report_failure(); the text is empty */
    VALUE_UNKNOWN = 1 << 2,     /* the text has references left, or a branch was undecided */
    VALUE_IS_DEFERRED = 1 << 3, /* the flat file keeps a reference in it */
    VALUE_FROM_FACTS = 1 << 4,
    VALUE_USES_UNDEFINED = 1 << 5,     /* an undefined $(NAME) expanded to nothing */
    VALUE_USES_MEMORY = 1 << 6,        /* macroc's own meaning of $(MEMORY) */
    VALUE_IS_PRIVATE = 1 << 7,         /* part of it is from a file that is not world-readable */
    VALUE_HAS_DOLLAR = 1 << 8,         /* see value_get_text() */
    VALUE_ESCAPES_FACT = 1 << 9,       /* its $(DOLLAR) protects the text of a fact */
    VALUE_NEEDS_RESCAN = 1 << 10,      /* substituted and adjacent text formed a reference */
    VALUE_NEEDS_DAEMON_VIEW = 1 << 11, /* a kept reference would expand differently */
    VALUE_HAS_UNEXPANDED = 1 << 12,    /* this view left a reference in it */
    VALUE_IS_EXTERNAL = 1 << 13,       /* part of it is external; see external.h */
    /* The flags above propagate to every value that uses this one; those below do not. */
    VALUE_HAS_UNRESOLVED_SELF =
        1 << 14,                  /* a self-reference to an unknown or external value remains */
    VALUE_MAY_BE_EMPTY = 1 << 15, /* it is unknown whether it is defined */
    VALUE_HAS_PARTIAL_REFERENCE = 1 << 16, /* it ends in an incomplete reference */
    VALUE_INHERITED = VALUE_HAS_UNRESOLVED_SELF - VALUE_FAILED,
};

typedef enum : uint8_t {
    SUBSTITUTION_VALUE,      /* the macro's value, or the function's result */
    SUBSTITUTION_DEFAULT,    /* the macro was empty; the next substitutions are in its default */
    SUBSTITUTION_UNDEFINED,  /* the macro is undefined and has no default */
    SUBSTITUTION_UNEXPANDED, /* the reference stays */
} SubstitutionOutcome;

/* One reference of a value, and its replacement. */
typedef struct {
    Symbol *symbol;              /* the name looked up: for a function, its first; or NULL */
    const Value *value;          /* of that name, or NULL */
    uint32_t raw_start, raw_end; /* the reference, or the nearest that led to it, in Value.raw */
    uint32_t start, end;         /* the result, in Value.text */
    ReferenceKind kind;
    SubstitutionOutcome outcome;
    bool has_default;
    bool is_indirect; /* used in a name or an argument; it has no range in Value.text */
} Substitution;

/* A self-reference, replaced by the previous raw text of the name. The one that an append operator
 * implies has a `source_end` of 0. */
typedef struct {
    const Assignment *previous;        /* NULL: the built-in default, or nothing */
    const Assignment *assignment;      /* the one that contains the reference */
    uint32_t source_start, source_end; /* the reference, in the statement's value */
    uint32_t start, end;               /* the replacement, in Value.raw */
    /* The flat file must use the append operator of `assignment`, because the previous value may be
     * empty. */
    bool keeps_operator;
} SelfSubstitution;

/* From `start` on, Value.raw is the value of an assignment from `offset` on. */
typedef struct {
    const Assignment *assignment;
    uint32_t start, offset;
} SourceMapSegment;

typedef struct {
    const Finding *failure;
    Str missing;                                /* the unknown input: a fact's name, or a call */
    const SelfSubstitution *self_substitutions; /* inner ones first */
    const SourceMapSegment *segments;
    uint32_t self_substitution_count, segment_count;
} ValueDetail;

struct Value {
    Str text;                     /* expanded, but with $(DOLLAR) still in place */
    Str raw;                      /* as HTCondor stores it: only self-references are replaced */
    Symbol *symbol;               /* the name that the lookup found, with its prefix */
    const Assignment *assignment; /* NULL for a built-in default, or nothing */
    const Substitution *substitutions; /* from left to right, and then the indirect ones */
    const ValueDetail *detail;         /* may be NULL */
    PrefixMask prefix_dependencies;    /* the prefixes that may change the value */
    uint32_t substitution_count;
    uint32_t depth : 15; /* at most twice LIMIT_DEPTH */
    uint32_t flags : 17;
};

/* Returns the flat view in `mode` for the daemon of `view`. All daemons share one VIEW_FLAT. */
View *view_get_flat(View *view, ViewMode mode);

/* Returns an uncached view of `table`, which may be incomplete. */
View view_create(Config *config, const AssignmentTable *table, DaemonIdentity identity);

/* Returns a copy of `view` in the arena of its Config. */
View *view_clone(View view);

/* Returns the expanded value, never NULL. An undefined name has empty text. */
const Value *view_get_value(View *view, Symbol *symbol);
const Value *view_get_value_by_name(View *view, Str name);

/* Returns true if `value` is neither unknown nor failed. */
static inline bool value_is_known(const Value *value)
{
    return !(value->flags & (VALUE_UNKNOWN | VALUE_FAILED));
}

/* Returns the final text of `value`, with each $(DOLLAR) replaced. `config` owns it. */
Str value_get_text(Config *config, const Value *value);

/* The result of a lookup. */
typedef struct {
    Symbol *symbol;
    const Assignment *assignment;
    bool exists;
    PrefixMask prefix_dependencies;
} LookupResult;

LookupResult view_look_up_symbol(View *view, Symbol *symbol);

static inline LookupResult lookup_result_create(const Assignment *assignment)
{
    return (LookupResult){assignment->symbol, assignment, true, 0};
}

/* Returns the value of `entry`, which may be overridden, with its self-references substituted for
 * the daemon of `view` and `text` equal to `raw`. This function and the next two do not memoize;
 * they allocate in `arena`, which must not be Config.scratch. */
const Value *view_bind_entry(View *view, Arena *arena, LookupResult entry);

/* Returns the expansion of `bound`, a result of view_bind_entry(). */
const Value *view_expand_value(View *view, Arena *arena, const Value *bound);

/* Returns the expansion of `text`. Errors are located at `span`. */
const Value *view_expand_text(View *view, Arena *arena, Str text, Span span);

/* A view of the same daemon before the assignment with index `end_index`. Its values are valid
 * until it is closed. Close snapshots in the reverse order of opening. */
typedef struct {
    View view;
    ArenaMark mark;
} SnapshotView;

View *view_open_snapshot(SnapshotView *snapshot, const View *current, uint32_t end_index);
void view_close_snapshot(SnapshotView *snapshot);

/* Adds the cause of VALUE_FAILED to `findings`. Values with one cause add equal findings. */
void value_report_failure(const Value *value, Findings *findings);

/* Returns the source span of the range [`start`, `end`) of `raw`; an empty span for a built-in
 * default or a fact. */
Span value_get_raw_span(const Value *value, size_t start, size_t end);

/* Returns the last substitution that starts at or before `offset` in `text`, or NULL. */
const Substitution *value_find_substitution_before(const Value *value, size_t offset);

/* Returns the source span of `length` bytes at `offset` in `text`, following references. For a
 * default, a fact or a function's result, returns the nearest reference that is in a source. */
Span value_get_text_span(const Value *value, size_t offset, size_t length);

/* Returns true if `value` uses `symbol`, directly or indirectly. */
bool value_has_dependency(Arena *arena, const Value *value, const Symbol *symbol);

/* Returns `text` with each $(DOLLAR) replaced by `$`: the second phase of expansion. */
Str text_expand_dollar_macros(Arena *arena, Str text);

/* Returns raw text that expands to exactly `text`. */
Str text_escape_references(Arena *arena, Str text);

#endif
