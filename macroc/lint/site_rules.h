/* site_rules.h - a site's own lint rules: Lua files, each named for its rule. macroc-lua(7)
 * documents their API. */
#ifndef MACROC_LINT_SITE_RULES_H
#define MACROC_LINT_SITE_RULES_H

#include "lint/rule.h"
#include "load/config.h"

#include <stdatomic.h>

/* The id of an error in such a file. */
#define RULE_SITE_SCRIPT "bad-site-rule"

typedef struct {
    Str id, summary, description; /* NUL-terminated */
    Severity severity;
    const Source *script;
    atomic_bool has_failed_slowly; /* later hosts skip the script */
} SiteRule;

typedef VEC(SiteRule *) SiteRules;

/* Appends to `rules` the rules in `paths`, each a .lua file or a directory of them. Returns false
 * after adding errors to `findings`. */
[[nodiscard]] bool site_rules_load(Arena *arena, const StrVec *paths, SiteRules *rules,
                                   Findings *findings);

/* Returns the rule with this `id`, or NULL. */
const SiteRule *site_rule_find(const SiteRules *rules, Str id);

typedef VEC(Rule) Rules;

/* Returns the built-in rules, then `site_rules`, which have no examples. */
Rules list_all_rules(Arena *arena, const SiteRules *site_rules);

/* The state of one site rule for one Config. */
typedef struct SiteRun SiteRun;

/* Returns a SiteRun in the arena of `config`. */
SiteRun *site_run_create(SiteRule *rule, Config *config);

/* Adds the findings of the rule for the current host. The script runs again only if it read a value
 * that depends on a fact. */
void site_run_check(SiteRun *run, Findings *findings);

#endif
