/* site_api.h - the `config` table that is passed to a site rule. */
#ifndef MACROC_LINT_SITE_API_H
#define MACROC_LINT_SITE_API_H

#include "host/facts_lua.h"
#include "lint/site_rules.h"
#include "slots/layout.h"

/* The context of a run in the sandbox. */
typedef struct {
    const SiteRule *rule;
    Config *config;
    Startd *startd; /* created lazily */
    Arena *scratch; /* for one call */
    Findings *findings;
    size_t allocated_bytes; /* retained by macroc on behalf of the script */
} SiteContext;

/* Pushes the `config` table onto the stack of `lua`, whose sandbox context must be a SiteContext.
 */
void site_api_push_table(lua_State *lua);

/* Returns the string under `key` in the table at `index`; its `ptr` is NULL if the key is absent.
 * Raises a Lua error for a value of another type. */
Str site_get_text_field(lua_State *lua, int index, const char *key);

#endif
