#include "lint/state.h"

static bool consume_word(const char **words, Str *word)
{
    const char *end = strchrnul(*words, ' ');
    *word = (Str){*words, (size_t)(end - *words)};
    *words = end + (*end == ' ');
    return word->len > 0;
}

bool is_word_in_list(Str word, const char *words)
{
    for (Str other; consume_word(&words, &other);)
        if (str_equal_nocase(word, other))
            return true;
    return false;
}

bool has_any_prefix(Str name, const char *words)
{
    for (Str prefix; consume_word(&words, &prefix);)
        if (str_has_prefix_nocase(name, prefix))
            return true;
    return false;
}

bool has_any_suffix(Str name, const char *words)
{
    for (Str suffix; consume_word(&words, &suffix);)
        if (str_has_suffix_nocase(name, suffix))
            return true;
    return false;
}

Str strip_numbered_prefix(Str name, Str prefix)
{
    if (name.len <= prefix.len || uppercase_char(name.ptr[0]) != prefix.ptr[0] ||
        !str_has_prefix_nocase(name, prefix))
        return STR("");
    size_t end = prefix.len;
    while (end < name.len && is_digit(name.ptr[end]))
        end++;
    bool matches = end > prefix.len && end < name.len && name.ptr[end] == '_';
    return matches ? str_skip(name, end + 1) : STR("");
}

Symbol *lint_find_symbol(Lint *lint, Str prefix, Str middle, Str suffix)
{
    return config_find_symbol(lint->config, STR_JOIN(lint->arena, prefix, middle, suffix));
}

const Assignment *lint_get_last_assignment(const Lint *lint, const Symbol *symbol)
{
    if (!symbol)
        return nullptr;
    VEC_EACH (table, &lint->config->tables) {
        const Assignment *latest = assignment_table_get_latest(*table, symbol);
        if (latest && latest->statement)
            return latest;
    }
    return nullptr;
}
