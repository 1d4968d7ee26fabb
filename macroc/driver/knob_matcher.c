#include "driver/knob_matcher.h"

#include "driver/invocation.h"

static void report_regex_error(Findings *findings, Str message)
{
    findings_add(findings, SEVERITY_ERROR, RULE_USAGE, (Span){}, "--match: %.*s", STR_ARG(message));
}

Regex *knob_matcher_compile(Arena *arena, Str pattern, Findings *findings)
{
    Str error_message;
    Regex *regex = regex_compile(arena, pattern, PCRE2_CASELESS, &error_message);
    if (!regex)
        report_regex_error(findings, error_message);
    return regex;
}

bool knob_matcher_scan_symbols(Regex *regex, Config *config, KnobMatches *matches,
                               Findings *findings)
{
    const Release *release = &config->options.release;
    for (size_t i = 0; !matches->scanned_count && i < release_count_builtins(release); i++)
        config_intern_symbol(config, release_get_builtin(release, i).name);
    for (; matches->scanned_count < config_count_symbols(config); matches->scanned_count++) {
        Symbol *symbol = config_get_symbol(config, matches->scanned_count);
        if (symbol->flags & SYMBOL_HAS_PREFIX && !(symbol->flags & SYMBOL_IS_SET))
            continue;
        RegexResult result = regex_match(regex, symbol->name, 0);
        Str error_message = regex_get_error(regex);
        if (error_message.ptr || result == REGEX_ABORTED) {
            report_regex_error(findings, error_message.ptr
                                             ? error_message
                                             : STR("the match exceeds the limit on backtracking"));
            return false;
        }
        if (result == REGEX_MATCH)
            VEC_PUSH(config->arena, &matches->symbols, symbol);
    }
    return true;
}

int compare_knob_names(const void *a, const void *b)
{
    return str_compare_nocase(*(const Str *)a, *(const Str *)b);
}
