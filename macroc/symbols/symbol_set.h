/* symbol_set.h - a set of the symbols of one Config, as a bitmap indexed by Symbol.id. */
#ifndef MACROC_SYMBOLS_SYMBOL_SET_H
#define MACROC_SYMBOLS_SYMBOL_SET_H

#include "symbols/symbol.h"

/* A set with only `arena` initialized is empty. */
typedef struct {
    Arena *arena;
    VEC(uint64_t) words;
} SymbolSet;

static inline bool symbol_set_contains(const SymbolSet *set, const Symbol *symbol)
{
    return symbol->id / 64 < set->words.count &&
           set->words.items[symbol->id / 64] >> symbol->id % 64 & 1;
}

/* Adds `symbol` to `set`. Returns false if it was already a member. */
static inline bool symbol_set_add(SymbolSet *set, const Symbol *symbol)
{
    if (symbol_set_contains(set, symbol))
        return false;
    while (set->words.count <= symbol->id / 64)
        VEC_PUSH(set->arena, &set->words, 0);
    set->words.items[symbol->id / 64] |= (uint64_t)1 << symbol->id % 64;
    return true;
}

#endif
