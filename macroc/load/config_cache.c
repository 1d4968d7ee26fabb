#include "load/config_cache.h"

constexpr int CACHE_CAPACITY = 16;

typedef struct {
    CachedConfig cached;
    Arena *arena;
    uint64_t hits;
} CacheEntry;

struct ConfigCache {
    ConfigOptions options;
    bool release_follows_host;
    CacheEntry entries[CACHE_CAPACITY]; /* in descending order of hits */
};

ConfigCache *config_cache_create(Arena *arena, const ConfigOptions *options,
                                 bool release_follows_host)
{
    ConfigCache *cache = NEW(arena, ConfigCache);
    cache->options = *options;
    cache->release_follows_host = release_follows_host;
    for (size_t i = 0; i < CACHE_CAPACITY; i++)
        cache->entries[i].arena = arena_create_child(arena);
    return cache;
}

Release release_get_for_host(Facts *facts, Release fallback)
{
    const Fact *fact = facts_get(facts, STR("CONDOR_VERSION"));
    Release release;
    return fact && fact->is_known && release_parse(fact->value, &release) ? release : fallback;
}

static CachedConfig *count_hit(ConfigCache *cache, size_t index)
{
    CacheEntry entry = cache->entries[index];
    entry.hits++;
    for (; index && cache->entries[index - 1].hits < entry.hits; index--)
        cache->entries[index] = cache->entries[index - 1];
    cache->entries[index] = entry;
    return &cache->entries[index].cached;
}

CachedConfig *config_cache_get(ConfigCache *cache, Facts *facts)
{
    ConfigOptions options = cache->options;
    if (cache->release_follows_host)
        options.release = release_get_for_host(facts, options.release);
    /* Limits the entries with one hit, which a file for each host produces, to a quarter. */
    size_t index = 0;
    for (size_t single_use_count = 0; index < CACHE_CAPACITY && cache->entries[index].cached.config;
         index++) {
        Config *config = cache->entries[index].cached.config;
        if (version_compare(config->options.release.version, options.release.version) == 0 &&
            config_change_host(config, facts))
            return count_hit(cache, index);
        if ((single_use_count += cache->entries[index].hits == 1) == CACHE_CAPACITY / 4)
            break;
    }
    if (index == CACHE_CAPACITY || cache->entries[index].cached.config) {
        /* The newest entry precedes those with equal hits, so the oldest is evicted first. */
        index -= index == CACHE_CAPACITY;
        arena_rewind(cache->entries[index].arena, (ArenaMark){});
    }
    CacheEntry entry = {.arena = cache->entries[index].arena, .hits = 1};
    cache->entries[index] = (CacheEntry){.arena = entry.arena};
    entry.cached.config = config_load(entry.arena, &options, facts);
    for (; index && cache->entries[index - 1].hits <= 1; index--)
        cache->entries[index] = cache->entries[index - 1];
    cache->entries[index] = entry;
    return &cache->entries[index].cached;
}
