#include "symbols/symbol.h"

#include "symbols/config.h"

#include <fnmatch.h>

constexpr int64_t COST_PER_SYMBOL = 256;
constexpr int64_t COST_PER_MATCH = 16;

static bool match_pattern(Config *config, Str pattern, Str name)
{
    charge_budget(&config->remaining_budget, COST_PER_MATCH + (int64_t)(pattern.len + name.len));
    ArenaMark mark = arena_get_mark(config->scratch);
    bool found = fnmatch(arena_copy_c_string(config->scratch, pattern),
                         arena_copy_c_string(config->scratch, name), FNM_CASEFOLD) == 0;
    arena_rewind(config->scratch, mark);
    return found;
}

static Symbol *add_symbol(Config *config, MapEntry *entry, uint32_t hash)
{
    Symbol *symbol = NEW(config->arena, Symbol);
    charge_budget(&config->remaining_budget, COST_PER_SYMBOL);
    entry->value = symbol;
    symbol->name = entry->key;
    symbol->hash = hash;
    symbol->id = (uint32_t)config->symbols.count - 1;
    symbol->knob = catalog_find_knob(symbol->name, hash);
    Str own_prefix, base_name;
    if (str_has_char(symbol->name, '.'))
        symbol->flags =
            SYMBOL_HAS_DOT |
            (name_split_prefix(symbol->name, &own_prefix, &base_name) ? SYMBOL_HAS_PREFIX : 0);
    BuiltinDefault builtin;
    if (release_find_builtin(&config->options.release, symbol->name, hash, &builtin)) {
        if (builtin.has_default || builtin.from_build)
            symbol->builtin = memcpy(NEW(config->arena, BuiltinDefault), &builtin, sizeof builtin);
        symbol->flags |= builtin.varies_by_release ? SYMBOL_DEFAULT_VARIES : 0;
        for (Str prefix; str_next_item(&builtin.prefixes, &prefix);)
            symbol->prefix_dependencies |= config_intern_prefix(config, prefix)->bit;
    }
    if (str_has_prefix_nocase(symbol->name, STR("AUTO_USE_")))
        VEC_PUSH(config->arena, &config->auto_uses, symbol);
    if (symbol->name.len >= strlen("SETTABLE_ATTRS_READ") &&
        str_find_nocase(symbol->name, STR("SETTABLE_ATTRS_")) != STR_NONE)
        VEC_PUSH(config->arena, &config->settable_lists, symbol);
    for (size_t i = 0; i < config->deferred_patterns.count && config->remaining_budget >= 0; i++)
        if (match_pattern(config, config->deferred_patterns.items[i], symbol->name))
            symbol->flags |= SYMBOL_IS_DEFERRED;
    return symbol;
}

Symbol *config_intern_symbol(Config *config, Str name)
{
    uint32_t hash = str_hash_nocase(name);
    MapEntry *entry = map_ensure_entry_hashed(&config->symbols, name, hash);
    return entry->value ? entry->value : add_symbol(config, entry, hash);
}

Symbol *config_intern_symbol_copy(Config *config, Str name)
{
    Symbol *symbol = config_find_symbol(config, name);
    return symbol ? symbol : config_intern_symbol(config, arena_copy(config->arena, name));
}

void config_mark_deferred(Config *config, Str pattern)
{
    if (!str_has_char(pattern, '*')) {
        config_intern_symbol_copy(config, pattern)->flags |= SYMBOL_IS_DEFERRED;
        return;
    }
    VEC_PUSH(config->arena, &config->deferred_patterns, arena_copy(config->arena, pattern));
    for (size_t id = 0; id < config_count_symbols(config) && config->remaining_budget >= 0; id++)
        if (match_pattern(config, pattern, config_get_symbol(config, id)->name))
            config_get_symbol(config, id)->flags |= SYMBOL_IS_DEFERRED;
}

const Prefix *config_get_symbol_prefix(Config *config, const Symbol *symbol)
{
    Str prefix, base_name;
    return symbol->flags & SYMBOL_HAS_PREFIX && name_split_prefix(symbol->name, &prefix, &base_name)
               ? config_intern_prefix(config, prefix)
               : nullptr;
}

Symbol *config_strip_prefix(Config *config, const Symbol *symbol)
{
    return config_intern_symbol(config,
                                str_skip(symbol->name, str_find_char(symbol->name, '.') + 1));
}
