#include "lint/rule_text.h"

enum { SEVERITY_OFFSET, FIX_OFFSET, ID_OFFSET };

const char *rule_get_name(RuleId rule)
{
    return rule + ID_OFFSET;
}

Severity rule_get_severity(RuleId rule)
{
    return (Severity)(rule[SEVERITY_OFFSET] - '0');
}

static const char *get_next_field(const char *field)
{
    return field + strlen(field) + 1;
}

Rule rule_get_by_index(size_t index)
{
    RuleId row = registry_get_row(index);
    Rule rule = {.id = rule_get_name(row),
                 .severity = rule_get_severity(row),
                 .has_safe_fix = row[FIX_OFFSET] == WITH_FIX[0]};
    rule.family = get_next_field(rule.id);
    rule.summary = get_next_field(rule.family);
    rule.description = get_next_field(rule.summary);
    rule.options = get_next_field(rule.description);
    rule.bad = get_next_field(rule.options);
    rule.good = get_next_field(rule.bad);
    rule.is_compile_only = str_has_prefix(str_from_c(rule.options), STR("compile"));
    if (rule.is_compile_only)
        rule.options = str_trim_left(str_from_c(rule.options + strlen("compile"))).ptr;
    return rule;
}

bool rule_find_by_id(Str id, Rule *rule)
{
    for (size_t i = 0; i < rule_get_count(); i++) {
        if (str_equal(id, str_from_c(rule_get_name(registry_get_row(i))))) {
            *rule = rule_get_by_index(i);
            return true;
        }
    }
    return false;
}

bool registry_find_by_id(Str id, Rule *row)
{
    for (size_t i = 0; i < registry_get_count(); i++) {
        *row = rule_get_by_index(i);
        if (str_equal_nocase(id, str_from_c(row->id)))
            return true;
    }
    return false;
}

bool example_parse_next_file(Str *rest, ExampleFile *file)
{
    if (!rest->len)
        return false;
    file->name = STR("condor_config");
    if (str_has_prefix(*rest, STR("==> "))) {
        Str line;
        str_split_first(rest, '\n', &line);
        file->name = str_slice(line, strlen("==> "), line.len - strlen(" <=="));
    }
    size_t next = str_find(*rest, STR("\n==> "));
    file->text = str_slice(*rest, 0, next == STR_NONE ? next : next + 1);
    *rest = str_skip(*rest, file->text.len);
    return true;
}
