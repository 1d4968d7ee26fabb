/* patterns.c - regular expressions. */
#include "classad/builtins.h"

/* The step cost of a pattern, which accounts for the memory that PCRE2 allocates for it. */
constexpr int STEPS_PER_PATTERN = 4096;
constexpr int STEPS_PER_PATTERN_BYTE = 16;
constexpr int STEPS_PER_SEARCH = 16;

typedef struct CompiledPattern {
    struct CompiledPattern *next; /* the same pattern with other options */
    uint32_t options;
    Regex *regex;
} CompiledPattern;

Regex *compile_pattern(const FunctionCall *call, Str pattern, uint32_t options)
{
    Evaluator *evaluator = call->evaluator;
    if (!evaluator->patterns) {
        evaluator->patterns = NEW(call->arena, Map);
        *evaluator->patterns = (Map){.arena = call->arena, .is_case_sensitive = true};
    }
    Arena *arena = evaluator->patterns->arena;
    CompiledPattern *first = map_get(evaluator->patterns, pattern);
    for (const CompiledPattern *cached = first; cached; cached = cached->next)
        if (cached->options == options)
            return cached->regex;
    if (!evaluator_charge_steps(evaluator,
                                STEPS_PER_PATTERN + pattern.len * STEPS_PER_PATTERN_BYTE))
        return nullptr;
    Str error_message;
    CompiledPattern *compiled = NEW(arena, CompiledPattern);
    *compiled =
        (CompiledPattern){first, options, regex_compile(arena, pattern, options, &error_message)};
    map_put(evaluator->patterns, arena_copy(arena, pattern), compiled);
    return compiled->regex;
}

static bool search_pattern(const FunctionCall *call, Regex *regex, Str subject, size_t offset,
                           uint32_t options)
{
    if (evaluator_is_stopped(call->evaluator))
        return false;
    RegexResult result = regex_match_with_options(regex, subject, offset, options);
    if (result == REGEX_ABORTED && !regex_get_error(regex).ptr)
        evaluator_stop(call->evaluator, "backtracking in a regular expression");
    return evaluator_charge_steps(call->evaluator,
                                  STEPS_PER_SEARCH + regex_get_step_count(regex)) &&
           result == REGEX_MATCH;
}

bool call_match_pattern(const FunctionCall *call, Regex *regex, Str subject)
{
    return search_pattern(call, regex, subject, 0, 0);
}

static uint32_t parse_pattern_options(Str flags, bool ignores_case)
{
    static const uint32_t options[] = {PCRE2_CASELESS, PCRE2_MULTILINE, PCRE2_DOTALL,
                                       PCRE2_EXTENDED};
    uint32_t selected = 0;
    for (size_t i = 0; i < flags.len; i++) {
        size_t index = str_find_char(
            STR("imsx"), (char)(ignores_case ? lowercase_char(flags.ptr[i]) : flags.ptr[i]));
        selected |= index == STR_NONE ? 0 : options[index];
    }
    return selected;
}

/* Compiles the first argument, with the options in the argument at `index`. */
static Regex *compile_pattern_argument(const FunctionCall *call, size_t index)
{
    return compile_pattern(
        call, call->args[0].string,
        parse_pattern_options(call_get_optional_string(call, index, STR("")), false));
}

AdValue call_regexp(const FunctionCall *call)
{
    Regex *regex = call_has_string_arguments(call, 0) ? compile_pattern_argument(call, 2) : nullptr;
    bool matches = regex && call_match_pattern(call, regex, call->args[1].string);
    return regex && !regex_get_error(regex).ptr ? ad_make_bool(matches) : AD_VALUE_ERROR;
}

/* An invalid pattern matches nothing here. */
AdValue call_regexp_member(const FunctionCall *call)
{
    AdValue list = call->args[1];
    if (call->args[0].type != AD_STRING || list.type != AD_LIST ||
        !call_has_string_arguments(call, 2))
        return AD_VALUE_ERROR;
    Regex *regex = compile_pattern_argument(call, 2);
    AdValue result = ad_make_bool(false);
    for (size_t i = 0; i < list.list.items->count; i++) {
        AdValue item = evaluate_item(call->evaluator, list, i);
        if (item.type == AD_UNDEFINED)
            result = item;
        else if (item.type != AD_STRING ||
                 !evaluator_charge_steps(call->evaluator, item.string.len / BYTES_PER_STEP))
            return AD_VALUE_ERROR;
        else if (regex && call_match_pattern(call, regex, item.string))
            return ad_make_bool(true);
    }
    return result;
}

AdValue call_string_list_regexp_member(const FunctionCall *call)
{
    Regex *regex =
        compile_pattern(call, call->args[0].string,
                        parse_pattern_options(call_get_optional_string(call, 3, STR("")), true));
    StringList list =
        string_list_create(call->args[1].string, call_get_optional_string(call, 2, STR(", ")));
    AdValue result = AD_VALUE_UNDEFINED;
    for (Str item; string_list_next_item(&list, &item); result = ad_make_bool(false)) {
        if (!regex)
            return AD_VALUE_ERROR;
        if (call_match_pattern(call, regex, item))
            return ad_make_bool(true);
    }
    return regex || !dialect_has_feature(call->evaluator->dialect, AD_FEATURE_PATTERN_CHECKED_FIRST)
               ? result
               : AD_VALUE_ERROR;
}

/* Appends `replacement` with each \N substituted. Returns false if N exceeds the last group set. */
static bool add_replacement(const FunctionCall *call, Buf *out, const Regex *regex, Str replacement)
{
    size_t start = out->len;
    for (size_t i = 0; i < replacement.len && call_check_text_length(call, out); i++) {
        if (replacement.ptr[i] != '\\' || i + 1 == replacement.len ||
            !is_digit(replacement.ptr[i + 1])) {
            buf_add_char(out, replacement.ptr[i]);
            continue;
        }
        size_t group = (size_t)(replacement.ptr[++i] - '0');
        if (group >= regex_get_group_count(regex))
            return false;
        buf_add(out, regex_get_group(regex, group));
    }
    return evaluator_charge_steps(call->evaluator,
                                  (replacement.len + out->len - start) / BYTES_PER_STEP);
}

AdValue call_substitute(const FunctionCall *call)
{
    Regex *regex = call_has_string_arguments(call, 0) ? compile_pattern_argument(call, 3) : nullptr;
    if (!regex)
        return AD_VALUE_ERROR;
    Str subject = call->args[1].string;
    Str flags = call_get_optional_string(call, 3, STR(""));
    bool keeps_unmatched = call->variant & SUBSTITUTE_WHOLE || str_has_char(flags, 'f');
    bool all = call->variant & SUBSTITUTE_ALL || str_has_char(flags, 'g');
    Buf out = {.arena = call->arena};
    size_t offset = 0;
    for (bool was_empty = false;;) {
        if (!search_pattern(call, regex, subject, offset,
                            was_empty ? PCRE2_NOTEMPTY_ATSTART | PCRE2_ANCHORED : 0)) {
            if (regex_get_error(regex).ptr)
                return AD_VALUE_ERROR;
            if (!was_empty)
                break;
            /* HTCondor skips one byte, and fails at the end of the subject. */
            if (offset == subject.len)
                return AD_VALUE_ERROR;
            buf_add_char(&out, subject.ptr[offset++]);
            was_empty = false;
            continue;
        }
        Str match = regex_get_group(regex, 0);
        size_t start = subject.len ? (size_t)(match.ptr - subject.ptr) : 0;
        if (keeps_unmatched)
            buf_add(&out, str_slice(subject, offset, start));
        if (!add_replacement(call, &out, regex, call->args[2].string))
            return AD_VALUE_ERROR;
        was_empty = !match.len;
        offset = start + match.len;
        if (!all)
            break;
    }
    if (keeps_unmatched)
        buf_add(&out, str_skip(subject, offset));
    return call_make_string_result(call, &out);
}
