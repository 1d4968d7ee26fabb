/* policy.h - the severity that a site configures for each rule, and the lookup of rule ids. */
#ifndef MACROC_LINT_POLICY_H
#define MACROC_LINT_POLICY_H

#include "lint/check.h"
#include "lint/lint.h"
#include "lint/site_rules.h"

typedef struct {
    Map levels; /* by rule */
    bool escalates_note;
} SeverityPolicy;

/* Initializes `*policy` from the `severities` and `ignore` of `options`. Returns false after adding
 * usage errors to `findings`. */
[[nodiscard]] bool policy_parse_options(SeverityPolicy *policy, Arena *arena,
                                        const CheckOptions *options, const SiteRules *site_rules,
                                        Findings *findings);

/* Returns the configured level of `rule`, or NULL if it has none. */
static inline const RuleLevel *policy_get_level(const SeverityPolicy *policy, const char *rule)
{
    return policy->levels.count ? map_get(&policy->levels, str_from_c(rule)) : nullptr;
}

/* Returns whether `finding` can be neither suppressed nor downgraded. */
bool is_unsuppressible(const Finding *finding, const SiteRules *site_rules, bool for_compile);

/* Returns whether `id` names a built-in rule or one of `site_rules`. */
bool is_known_rule(const SiteRules *site_rules, Str id);

/* Returns the rule id most similar to `id`, or the empty string if none is close. */
Str find_nearest_rule(const SiteRules *site_rules, Str id);

/* Adds and returns an error of `rule` for the unknown rule `id`. Suggests `nearest` unless it is
 * empty. */
Finding *add_unknown_rule(Findings *findings, const char *rule, Span span, Str id, Str nearest);

#endif
