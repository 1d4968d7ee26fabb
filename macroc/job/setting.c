#include "job/setting.h"

#include "resolve/resolve.h"

Setting setting_read_knob(View *view, Arena *arena, Str name, Str knob)
{
    Config *config = view->config;
    Symbol *symbol = config_intern_symbol_copy(config, knob);
    const Value *value = view_get_value(view, symbol);
    if (!value_is_known(value))
        return (Setting){.name = name, .unknown = value};
    Str text = str_trim(resolve_text(config, arena, symbol, value));
    return (Setting){.name = name, .text = arena_copy(arena, text)};
}

Span value_get_setting_span(const Value *value)
{
    if (!value || !value->assignment)
        return (Span){};
    return span_get_outside_templates(value_get_raw_span(value, 0, value->raw.len));
}

Str value_get_missing_input(const Value *value)
{
    if (value->detail && value->detail->missing.len)
        return value->detail->missing;
    return value->symbol ? value->symbol->name : STR("");
}

void report_unknown_value(Findings *findings, const Value *value, const char *purpose)
{
    if (value->flags & VALUE_FAILED) {
        value_report_failure(value, findings);
        return;
    }
    Str missing = value_get_missing_input(value);
    if (str_equal_nocase(missing, STR("DETECTED_CPUS_LIMIT")))
        missing = STR("DETECTED_CPUS");
    Finding *finding = findings_add(
        findings, SEVERITY_ERROR, RULE_MISSING_FACT, value_get_setting_span(value),
        "%s depends on %.*s, which is not known for this host", purpose, STR_ARG(missing));
    if (is_knob_name(missing))
        finding_add_help(finding, "give it with --fact %.*s=VALUE, or in a facts file",
                         STR_ARG(missing));
}
