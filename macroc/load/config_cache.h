/* config_cache.h - returns a Config for each host, reusing that of an earlier host that loaded the
 * sources identically. A cache has a fixed capacity, and must be used by one thread only. */
#ifndef MACROC_LOAD_CONFIG_CACHE_H
#define MACROC_LOAD_CONFIG_CACHE_H

#include "load/config.h"

typedef struct ConfigCache ConfigCache;

typedef struct {
    Config *config;
    /* For the caller's host-independent results, allocated in `config->arena`. Initially NULL. */
    void *user_data;
} CachedConfig;

/* Returns an empty cache. If `release_follows_host`, a host's fact CONDOR_VERSION overrides the
 * release in `options`. */
ConfigCache *config_cache_create(Arena *arena, const ConfigOptions *options,
                                 bool release_follows_host);

/* Returns the release that the fact CONDOR_VERSION names, or `fallback`. */
Release release_get_for_host(Facts *facts, Release fallback);

/* Returns the Config for the host that `facts` describes. It is valid until the next call. */
CachedConfig *config_cache_get(ConfigCache *cache, Facts *facts);

#endif
