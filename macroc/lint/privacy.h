/* privacy.h - finds the findings whose text may depend on a private source.
 *
 * This is a noninterference check. The rules run a second time, on the configuration without its
 * private inputs. A finding that this run reproduces exactly cannot contain a secret; every other
 * one is marked. So no rule, built in or in Lua, has to track what its message quotes. */
#ifndef MACROC_LINT_PRIVACY_H
#define MACROC_LINT_PRIVACY_H

#include "lint/site_rules.h"
#include "load/config_cache.h"

/* Sets `is_private` on the findings from `first_index` on, which the rules reported for the current
 * host of `config`. `*cache` belongs to `config`: NULL at first, then as the last call left it. */
void privacy_mark_findings(Config *config, const SiteRules *site_rules, ConfigCache **cache,
                           Findings *findings, size_t first_index);

#endif
