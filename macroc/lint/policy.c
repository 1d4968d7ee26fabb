#include "lint/policy.h"

#include "lint/rule.h"

constexpr int MAX_EDITS = 3;
constexpr int MIN_SUBSTRING_LENGTH = 4;

bool is_known_rule(const SiteRules *site_rules, Str id)
{
    Rule rule;
    return rule_find_by_id(id, &rule) || site_rule_find(site_rules, id);
}

Str find_nearest_rule(const SiteRules *site_rules, Str id)
{
    Str nearest = STR("");
    unsigned min_distance = MAX_EDITS + 2;
    for (size_t i = 0; i < rule_get_count() + site_rules->count; i++) {
        Str known = i < rule_get_count() ? str_from_c(rule_get_by_index(i).id)
                                         : site_rules->items[i - rule_get_count()]->id;
        unsigned distance = str_compute_edit_distance(id, known, MAX_EDITS);
        bool is_substring =
            id.len >= MIN_SUBSTRING_LENGTH && str_find_nocase(known, id) != STR_NONE;
        if (distance < min_distance && (distance <= MAX_EDITS || is_substring)) {
            min_distance = distance;
            nearest = known;
        }
    }
    return nearest;
}

Finding *add_unknown_rule(Findings *findings, const char *rule, Span span, Str id, Str nearest)
{
    id = format_excerpt(findings->arena, id);
    Finding *finding =
        findings_add(findings, SEVERITY_ERROR, rule, span, "unknown rule `%.*s`", STR_ARG(id));
    Rule row;
    if (registry_find_by_id(id, &row) && !rule_find_by_id(str_from_c(row.id), &row))
        finding_add_help(finding, "`%s` is a diagnostic that cannot be ignored or given a severity",
                         row.id);
    else if (nearest.len)
        finding_add_help(finding, "did you mean `%.*s`?", STR_ARG(nearest));
    else
        finding_add_help(finding, "`macroc rules` lists the rules");
    return finding;
}

static bool set_level(SeverityPolicy *policy, const SiteRules *site_rules, Str id, RuleLevel level,
                      Findings *findings)
{
    if (!is_known_rule(site_rules, id)) {
        add_unknown_rule(findings, "usage", (Span){}, id, find_nearest_rule(site_rules, id));
        return false;
    }
    Rule rule;
    policy->escalates_note |= level.severity > SEVERITY_NOTE && rule_find_by_id(id, &rule) &&
                              rule.severity == SEVERITY_NOTE;
    RuleLevel *stored = NEW(policy->levels.arena, RuleLevel);
    *stored = level;
    map_put(&policy->levels, id, stored);
    return true;
}

static bool parse_severity_setting(SeverityPolicy *policy, const SiteRules *site_rules, Str setting,
                                   Findings *findings)
{
    Str word = setting;
    Str id;
    str_split_first(&word, '=', &id);
    word = str_trim(word);
    RuleLevel level = {.is_off = str_equal_nocase(word, STR("off")) ||
                                 str_equal_nocase(word, STR("ignore"))};
    if (level.is_off || severity_parse(word, &level.severity))
        return set_level(policy, site_rules, str_trim(id), level, findings);
    findings_add(
        findings, SEVERITY_ERROR, "usage", (Span){},
        "invalid severity `%.*s`: expected RULE=LEVEL, where LEVEL is error, warning, note or off",
        STR_ARG(setting));
    return false;
}

bool policy_parse_options(SeverityPolicy *policy, Arena *arena, const CheckOptions *options,
                          const SiteRules *site_rules, Findings *findings)
{
    *policy = (SeverityPolicy){.levels = {.arena = arena}};
    bool is_valid = true;
    VEC_EACH (setting, &options->severities)
        is_valid &= parse_severity_setting(policy, site_rules, *setting, findings);
    VEC_EACH (list, &options->ignore)
        for (Str rest = *list, id; str_next_item(&rest, &id);)
            is_valid &= set_level(policy, site_rules, id, (RuleLevel){.is_off = true}, findings);
    return is_valid;
}

bool is_unsuppressible(const Finding *finding, const SiteRules *site_rules, bool for_compile)
{
    /* The run itself has failed, as after any error whose id is not a rule. */
    Str run_rules = STR("limit bad-facts probe");
    /* HTCondor would not load the sources, or macroc does not know what it would read. */
    Str output_rules = STR("syntax cycle bad-function unknown-template error-statement encoding "
                           "include-missing byte-order-mark unmapped-path not-read missing-fact "
                           "command not-flat");
    Str rule = str_from_c(finding->rule);
    return finding->severity == SEVERITY_ERROR &&
           (list_has_item(run_rules, rule) || (for_compile && list_has_item(output_rules, rule)) ||
            !is_known_rule(site_rules, rule));
}
