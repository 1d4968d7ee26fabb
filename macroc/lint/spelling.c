/* Symmetric delete index: two names are one edit apart only if deleting at most one character from
 * each makes them equal. So each name is stored under the hash of each such variant. */
#include "lint/spelling.h"

constexpr int MIN_INDEXED_LENGTH = 4;
constexpr int MAX_INDEXED_LENGTH = 64;

typedef struct {
    uint32_t hash, id_plus_one;
} DeletionVariant;

typedef struct SpellingIndex {
    DeletionVariant *slots;
    size_t mask;
} SpellingIndex;

/* Stores in `hashes[i]` the hash of `name` without character i, then that of the whole name. */
static size_t hash_variants(Str name, uint32_t hashes[MAX_INDEXED_LENGTH + 1])
{
    const uint32_t base = 0x01000193;
    if (name.len < MIN_INDEXED_LENGTH || name.len > MAX_INDEXED_LENGTH)
        return 0;
    hashes[0] = 0;
    for (size_t i = 0; i < name.len; i++)
        hashes[i + 1] = hashes[i] * base + (uint8_t)lowercase_char(name.ptr[i]);
    uint32_t tail = 0;
    uint32_t power = 1;
    for (size_t i = name.len; i-- > 0; power *= base) {
        hashes[i] = hashes[i] * power + tail;
        tail += (uint8_t)lowercase_char(name.ptr[i]) * power;
    }
    return name.len + 1;
}

static DeletionVariant *find_hash_slot(const SpellingIndex *spellings, uint32_t hash)
{
    size_t at = (size_t)((hash * 0x9e3779b97f4a7c15ULL) >> 32) & spellings->mask;
    while (spellings->slots[at].id_plus_one && spellings->slots[at].hash != hash)
        at = (at + 1) & spellings->mask;
    return &spellings->slots[at];
}

static SpellingIndex *index_names(Config *config)
{
    size_t total = 0;
    for (size_t id = 0; id < config_count_symbols(config); id++) {
        const Symbol *symbol = config_get_symbol(config, id);
        total += symbol->flags & SYMBOL_IS_SET && symbol->name.len <= MAX_INDEXED_LENGTH
                     ? symbol->name.len + 1
                     : 0;
    }
    size_t size = 16;
    while (size < total + total / 3 + 1)
        size *= 2;
    charge_budget(&config->remaining_budget, (int64_t)(size * sizeof(DeletionVariant)));
    SpellingIndex *spellings = NEW(config->arena, SpellingIndex);
    *spellings = (SpellingIndex){NEW_ARRAY(config->arena, DeletionVariant, size), size - 1};
    for (uint32_t id = 0; id < config_count_symbols(config); id++) {
        const Symbol *symbol = config_get_symbol(config, id);
        uint32_t hashes[MAX_INDEXED_LENGTH + 1];
        size_t count = symbol->flags & SYMBOL_IS_SET ? hash_variants(symbol->name, hashes) : 0;
        for (size_t i = 0; i < count; i++) {
            DeletionVariant *slot = find_hash_slot(spellings, hashes[i]);
            if (!slot->id_plus_one || i + 1 == count)
                *slot = (DeletionVariant){hashes[i], id + 1};
        }
    }
    return spellings;
}

const Symbol *lint_find_similar_macro(Lint *lint, Str name)
{
    if (!lint->spelling_index)
        lint->spelling_index = index_names(lint->config);
    uint32_t hashes[MAX_INDEXED_LENGTH + 1];
    for (size_t i = hash_variants(name, hashes); i-- > 0;) {
        const DeletionVariant *slot = find_hash_slot(lint->spelling_index, hashes[i]);
        const Symbol *symbol =
            slot->id_plus_one ? config_get_symbol(lint->config, slot->id_plus_one - 1) : nullptr;
        if (symbol && str_compute_edit_distance(name, symbol->name, 1) == 1)
            return symbol;
    }
    return nullptr;
}
