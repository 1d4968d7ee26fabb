#include "load/condition.h"

#include "expand/expansion.h"
#include "load/template.h"

/* Replaces an unknown, to test whether any value could make the condition valid: it is both a
 * number and a version. */
#define UNKNOWN_PLACEHOLDER "8.8.8"

static ConditionResult make_condition_result(bool is_true)
{
    return is_true ? CONDITION_TRUE : CONDITION_FALSE;
}

static ConditionResult reject_condition(Condition *condition, const char *error_message)
{
    condition->error_message = error_message;
    return CONDITION_INVALID;
}

static bool is_boolean_word(Str text, bool *value)
{
    *value = str_equal_nocase(text, STR("true")) || str_equal_nocase(text, STR("yes")) ||
             str_equal_nocase(text, STR("t"));
    return *value || str_equal_nocase(text, STR("false")) || str_equal_nocase(text, STR("no")) ||
           str_equal_nocase(text, STR("f"));
}

/* As in HTCondor, 1.2.3 and 1e are numbers. */
static bool is_number(Str text)
{
    bool has_digit = false;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        bool follows_exponent = i && lowercase_char(text.ptr[i - 1]) == 'e';
        has_digit |= is_digit(c);
        if (!is_digit(c) && c != '.' && !(lowercase_char(c) == 'e' && has_digit) &&
            !(c == '-' && (!i || follows_exponent)) && !(c == '+' && follows_exponent))
            return false;
    }
    return has_digit;
}

static bool consume_keyword(Str *text, Str keyword)
{
    if (!str_has_prefix_nocase(*text, keyword) ||
        (text->len > keyword.len && !is_space(text->ptr[keyword.len])))
        return false;
    *text = str_trim_left(str_skip(*text, keyword.len));
    return true;
}

static ConditionResult evaluate_defined_template(View *view, Arena *arena, Str text,
                                                 Condition *condition)
{
    Config *config = view->config;
    Str category;
    bool has_name = str_split_first(&text, ':', &category);
    for (size_t i = 0; i < category.len + has_name + text.len; i++)
        if (is_space(category.ptr[i]) || (has_name && is_digit(category.ptr[i])))
            return reject_condition(condition,
                                    "`defined use` takes CATEGORY:Name with no space or digit");
    Template found;
    return make_condition_result(
        config_find_template(config, arena, category, text, &found, nullptr) != TEMPLATE_NONE);
}

static ConditionResult evaluate_defined_test(View *view, Arena *arena, Str text,
                                             Condition *condition)
{
    bool value;
    if (!text.len)
        return CONDITION_FALSE;
    Str rest = text;
    if (consume_keyword(&rest, STR("use")) && rest.len)
        return evaluate_defined_template(view, arena, rest, condition);
    if (!is_knob_name(text))
        return reject_condition(condition, "`defined` takes one name");
    if (is_number(text) || (is_boolean_word(text, &value) && text.len >= strlen("true")))
        return CONDITION_TRUE;
    Symbol *symbol = config_intern_symbol_copy(view->config, text);
    config_record_reference(view->config, symbol);
    Value dependencies = {};
    LookupResult entry = view_look_up_symbol(view, symbol);
    bool is_empty = lookup_result_is_empty(view, entry, &dependencies);
    condition->value.flags |= dependencies.flags & VALUE_FROM_FACTS;
    condition->value.prefix_dependencies |= dependencies.prefix_dependencies;
    if (!entry.exists && is_boolean_word(text, &value))
        return CONDITION_TRUE;
    bool may_be_set_elsewhere = view->table->is_incomplete || config_is_fragment(view->config);
    if (!(dependencies.flags & VALUE_MAY_BE_EMPTY) && (entry.exists || !may_be_set_elsewhere))
        return make_condition_result(!is_empty);
    condition->missing = symbol->name;
    return CONDITION_UNKNOWN;
}

static bool parse_number(Str *text, int *number)
{
    size_t length = 0;
    while (length < text->len && is_digit(text->ptr[length]))
        length++;
    int64_t value;
    if (!str_parse_int(str_slice(*text, 0, length), &value) || value > INT32_MAX)
        return false;
    *number = (int)value;
    *text = str_skip(*text, length);
    return true;
}

static bool consume_char(Str *text, char c)
{
    bool is_present = text->len && text->ptr[0] == c;
    *text = str_skip(*text, is_present);
    return is_present;
}

static ConditionResult evaluate_version_test(const Release *release, Str text, Condition *condition)
{
    bool is_not = consume_char(&text, '!');
    bool below = !is_not && consume_char(&text, '<');
    bool above = !is_not && !below && consume_char(&text, '>');
    bool equal = consume_char(&text, '=');
    if (equal && !is_not && !below && !above)
        consume_char(&text, '=');
    text = str_trim_left(text);
    if (!consume_char(&text, 'v'))
        consume_char(&text, 'V');
    Version requested = release->version;
    if (!(below || above || equal) || !parse_number(&text, &requested.major) ||
        !consume_char(&text, '.') || !parse_number(&text, &requested.minor) || requested.major < 6)
        return reject_condition(condition, "a test of the version looks like `version >= 24.0`");
    if (consume_char(&text, '.'))
        parse_number(&text, &requested.patch);
    int order = version_compare(release->version, requested);
    return make_condition_result(
        is_not != ((order < 0 && below) || (order > 0 && above) || (!order && equal)));
}

static bool has_space(Str text)
{
    Str word;
    return str_next_token(&text, " \t\n\v\f\r", &word) && text.len;
}

static ConditionResult evaluate_condition_text(View *view, Arena *arena, Str text,
                                               Condition *condition)
{
    bool value;
    if (is_boolean_word(text, &value))
        return make_condition_result(value);
    if (is_number(text))
        return make_condition_result(strtod(arena_copy_c_string(arena, text), nullptr) != 0);
    if (consume_keyword(&text, STR("defined")))
        return evaluate_defined_test(view, arena, text, condition);
    if (str_has_prefix_nocase(text, STR("version")) && has_space(text))
        return evaluate_version_test(&view->config->options.release,
                                     str_trim_left(str_skip(text, strlen("version"))), condition);
    return reject_condition(condition,
                            text.len ? "HTCondor takes only a boolean, a number, `defined NAME` "
                                       "or `version >= X.Y` here"
                                     : "the expression is missing");
}

Condition condition_evaluate(View *view, Arena *arena, Str text, Span span)
{
    Condition condition = {.value = *view_expand_text(view, arena, text, span)};
    if (condition.value.flags & VALUE_FAILED) {
        condition.result = CONDITION_FAILED;
        return condition;
    }
    bool is_unknown = condition.value.flags & VALUE_UNKNOWN;
    Str expanded = value_get_text(view->config, &condition.value);
    expanded = str_trim(
        is_unknown ? reference_replace_all(arena, expanded, STR(UNKNOWN_PLACEHOLDER)) : expanded);
    bool is_negated = consume_char(&expanded, '!');
    expanded = str_trim_left(expanded);
    if (!expanded.len && str_has_char(text, '$'))
        condition.result = CONDITION_FALSE;
    else
        condition.result = evaluate_condition_text(view, arena, expanded, &condition);
    if (is_unknown && condition.result != CONDITION_INVALID) {
        condition.result = CONDITION_UNKNOWN;
        condition.missing = condition.value.detail->missing;
    } else if (condition.value.flags & VALUE_USES_UNDEFINED && config_is_fragment(view->config) &&
               condition.result != CONDITION_INVALID) {
        condition.result = CONDITION_UNKNOWN;
        condition.missing = text;
    } else if (is_negated && condition.result <= CONDITION_TRUE) {
        condition.result = make_condition_result(condition.result == CONDITION_FALSE);
    }
    return condition;
}
