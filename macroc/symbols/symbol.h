/* symbol.h - interned names. The table that owns them is in config.h. */
#ifndef MACROC_SYMBOLS_SYMBOL_H
#define MACROC_SYMBOLS_SYMBOL_H

#include "release/catalog.h"
#include "release/release.h"
#include "symbols/prefix.h"

typedef struct View View;
typedef struct Value Value;
typedef struct FactUse FactUse;

/* Properties that interning and loading determine. Queries do not change them. */
enum : uint16_t {
    SYMBOL_IS_SET = 1 << 0,      /* a statement assigns it, in some table */
    SYMBOL_IS_DEFERRED = 1 << 1, /* a running daemon may have another value */
    SYMBOL_HAS_PREFIX = 1 << 2,
    SYMBOL_HISTORY_DIFFERS = 1 << 3, /* its assignments differ between tables */
    SYMBOL_VALUE_DIFFERS = 1 << 4,   /* its final raw text differs between tables */
    SYMBOL_DAEMON_DIFFERS = 1 << 5,  /* it differs by a template that a daemon applies itself */
    SYMBOL_IS_EMITTED = 1 << 6,      /* assignment_is_emitted() is true of an assignment */
    SYMBOL_VARIANT_DIFFERS = 1 << 7, /* a prefixed form has SYMBOL_VALUE_DIFFERS */
    SYMBOL_HAS_DOT = 1 << 8,         /* after a prefix, or in a group's name */
    SYMBOL_DEFAULT_VARIES = 1 << 9,  /* see BuiltinDefault.varies_by_release */
    SYMBOL_IS_HOLE = 1 << 10,        /* represents an expression of a template; always unknown */
};

/* A cached value. */
typedef struct {
    const Value *value;
    FactUse *fact_uses;       /* the facts that were read to compute it */
    uint32_t host_generation; /* the Config.host_generation for which it is valid; 0 for all */
} Memo;

/* A case-insensitive name. STARTD.START and START are different symbols. */
typedef struct Symbol {
    Str name; /* in the letter case of its first occurrence */
    uint32_t hash, id;
    uint16_t flags;
    PrefixMask prefix_dependencies; /* the prefixes for which a lookup may find another entry */
    const BuiltinDefault *builtin;  /* NULL if it has no default */
    const Knob *knob;               /* NULL if HTCondor is not known to read it */
    Memo shared_memo;               /* its value, if that is the same in all views */
    const View *expanding_view;     /* the view that is expanding it, for cycle detection */
} Symbol;

/* The initial capacity of tables that are indexed by Symbol.id. Untouched pages cost nothing. */
constexpr size_t INITIAL_SYMBOL_CAPACITY = 768;

/* Returns the symbol called `name`, and adds it if it is new. `name` must outlive `config`. */
Symbol *config_intern_symbol(Config *config, Str name);

/* Returns the symbol called `name`, and adds it, with a copy of `name`, if it is new. */
Symbol *config_intern_symbol_copy(Config *config, Str name);

/* Returns the prefix of `symbol`, or NULL if it has none. */
const Prefix *config_get_symbol_prefix(Config *config, const Symbol *symbol);

/* Returns the symbol without its prefix: START for STARTD.START. `symbol` must have a prefix. */
Symbol *config_strip_prefix(Config *config, const Symbol *symbol);

/* Returns the symbol without its prefix, or `symbol` itself if it has none. */
static inline Symbol *config_get_base_symbol(Config *config, const Symbol *symbol)
{
    return symbol->flags & SYMBOL_HAS_PREFIX ? config_strip_prefix(config, symbol)
                                             : (Symbol *)symbol;
}

/* Sets SYMBOL_IS_DEFERRED on every current and future symbol that matches `pattern`, a name in
 * which `*` matches any text. */
void config_mark_deferred(Config *config, Str pattern);

#endif
