/* Placeholders that sed, envsubst or a start-up script replaces before HTCondor reads the file. */
#include "host/facts.h"
#include "lint/rules/checks.h"

static Str get_leading_word(Str text)
{
    return str_slice(text, 0, str_skip_class(text, 0, CHAR_WORD));
}

/* Returns whether `$name` is more likely an environment variable than a malformed reference: the
 * macro `name` has no value, or gets it from that variable. */
static bool is_environment_variable(Lint *lint, Str name)
{
    const Assignment *assignment =
        lint_get_last_assignment(lint, config_find_symbol(lint->config, name));
    if (assignment) {
        Str value = assignment->statement->value;
        return str_find(value, STR_JOIN(lint->arena, STR("$"), name)) != STR_NONE ||
               str_find(value, STR_JOIN(lint->arena, STR("${"), name)) != STR_NONE;
    }
    BuiltinDefault builtin;
    return !fact_is_predefined(name) &&
           !(release_find_builtin(lint->release, name, str_hash_nocase(name), &builtin) &&
             builtin.text.len);
}

/* Returns the `$NAME` or `${NAME...}` that `text` starts with, or empty text. */
static Str match_variable(Lint *lint, Str text)
{
    bool has_brace = str_has_prefix(text, STR("${"));
    Str name = get_leading_word(str_skip(text, 1 + has_brace));
    size_t length =
        has_brace ? str_find_char(str_slice(text, 0, UINT8_MAX), '}') + 1 : 1 + name.len;
    if (!name.len || is_digit(name.ptr[0]) || str_has_prefix(str_skip(text, length), STR("(")) ||
        !is_environment_variable(lint, name))
        return STR("");
    return str_slice(text, 0, length);
}

/* Returns the word between `open` and `close` that `text` starts with, delimiters included, or
 * empty text. */
static Str match_delimited_word(Str text, Str open, Str close)
{
    if (!str_has_prefix(text, open))
        return STR("");
    Str word = get_leading_word(str_skip(text, open.len));
    bool matches = word.len > 1 && is_alpha(word.ptr[0]) &&
                   str_has_prefix(str_skip(text, open.len + word.len), close);
    return str_slice(text, 0, matches ? open.len + word.len + close.len : 0);
}

static bool is_placeholder_word(Str word)
{
    return (word.len > 4 && str_has_prefix(word, STR("__")) && str_has_suffix(word, STR("__"))) ||
           has_any_prefix(word, "REPLACE_ REPLACEME CHANGE_ME CHANGEME PLACEHOLDER") ||
           has_any_suffix(word, "_PLACEHOLDER");
}

/* Returns the first placeholder in `text`, or empty text. */
static Str find_placeholder(Lint *lint, Str text)
{
    for (Str word; text.len; text = str_skip(text, word.len ? word.len : 1)) {
        word = get_leading_word(text);
        Str found = STR("");
        if (is_placeholder_word(word))
            found = word;
        else if (text.ptr[0] == '$')
            found = match_variable(lint, text);
        else if (text.ptr[0] == '<')
            found = match_delimited_word(text, STR("<"), STR(">"));
        else if (text.ptr[0] == '@' || text.ptr[0] == '%')
            found = match_delimited_word(text, str_slice(text, 0, 1), str_slice(text, 0, 1));
        if (found.len)
            return found;
    }
    return STR("");
}

bool attach_placeholder_cause(Lint *lint, const Statement *statement)
{
    if (!lint->config->options.is_discovered || lint_get_root_cause(lint, statement))
        return false;
    Str placeholder = find_placeholder(lint, statement->value);
    if (!placeholder.len)
        return false;
    /* The note is reported only in place of another finding. */
    Findings unreported = {.arena = lint->config->arena};
    size_t offset = (size_t)(placeholder.ptr - statement->value.ptr);
    lint_attach_root_cause(
        lint, statement,
        findings_add(&unreported, SEVERITY_NOTE, rule_get_name(RULE_MACRO_SYNTAX),
                     statement_get_value_span(statement, offset, offset + placeholder.len),
                     "`%s` looks like a placeholder for a script to replace, so this value was not "
                     "checked",
                     lint_quote_text(lint, placeholder)));
    return true;
}
