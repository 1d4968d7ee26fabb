/* macroc rules: the built-in rules, and with --rules the site's own. */
#include "driver/command.h"
#include "lint/manual.h"
#include "lint/policy.h"
#include "report/rules.h"

enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_MAN };

static bool choose_rule(Invocation *invocation, const SiteRules *site_rules, Rules *rules)
{
    Str id = invocation->options.arguments.items[0];
    VEC_EACH (rule, rules) {
        if (str_equal_nocase(id, str_from_c(rule->id))) {
            *rules = (Rules){rule, 1, 1};
            return true;
        }
    }
    Rule *diagnostic = NEW(invocation->arena, Rule);
    if (registry_find_by_id(id, diagnostic)) {
        *rules = (Rules){diagnostic, 1, 1};
        return true;
    }
    add_unknown_rule(&invocation->findings, RULE_USAGE, (Span){}, id,
                     find_nearest_rule(site_rules, id));
    return false;
}

int run_rules_command(Invocation *invocation)
{
    const Options *options = &invocation->options;
    int format = choose_format(invocation, (const char *const[]){"text", "json", "man", nullptr});
    if (format < 0)
        return EXIT_USAGE_OR_IO;
    if (options->arguments.count > 1)
        return report_usage_error(invocation, "name one rule, or none to list them all");
    if (options->arguments.count && format == FORMAT_MAN)
        return report_usage_error(invocation, "the manual page has all rules: name none");
    SiteRules site_rules = {};
    if (!site_rules_load(invocation->arena, &options->rules, &site_rules, &invocation->findings))
        return EXIT_BAD_CONFIG;
    Rules rules = list_all_rules(invocation->arena, &site_rules);
    if (options->arguments.count && !choose_rule(invocation, &site_rules, &rules))
        return EXIT_USAGE_OR_IO;
    if (format == FORMAT_MAN)
        manual_write_page(&invocation->out);
    else if (format == FORMAT_JSON)
        rules_write_json(&invocation->out, &rules);
    else if (options->arguments.count)
        rules_write_description(&invocation->out, rules.items);
    else
        rules_write_list(&invocation->out, &rules);
    return EXIT_OK;
}
