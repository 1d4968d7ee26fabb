#include "source/ignore_rules.h"

#include "base/utf8.h"

#include <fnmatch.h>
#include <limits.h>

static bool is_recursive_wildcard(Str component)
{
    return str_equal(component, STR("**"));
}

/* Returns `line` without its carriage return and its unescaped trailing spaces. */
static Str trim_pattern(Str line)
{
    line.len -= str_has_suffix(line, STR("\r"));
    while (str_has_suffix(line, STR(" ")) && !str_has_suffix(line, STR("\\ ")))
        line.len--;
    return line;
}

void ignore_rules_parse(Arena *arena, IgnoreRules *rules, Str directory, Str text)
{
    text = str_skip(text, utf8_get_bom_length(text));
    for (Str line; str_next_token(&text, "\n", &line);) {
        IgnoreRule rule = {directory, .is_negated = str_has_prefix(line, STR("!"))};
        Str pattern = trim_pattern(str_skip(line, rule.is_negated));
        rule.matches_directories_only = str_has_suffix(pattern, STR("/"));
        pattern.len -= rule.matches_directories_only;
        if (!pattern.len || str_has_prefix(line, STR("#")))
            continue;
        if (!str_has_char(pattern, '/'))
            VEC_PUSH(arena, &rule.components, STR("**"));
        for (Str component; str_next_token(&pattern, "/", &component);)
            VEC_PUSH(arena, &rule.components, arena_copy_terminated(arena, component));
        /* A final `**` matches at least one component. */
        if (rule.components.count && is_recursive_wildcard(VEC_LAST(&rule.components)))
            VEC_PUSH(arena, &rule.components, STR("*"));
        VEC_PUSH(arena, rules, rule);
    }
}

static bool match_component(Str pattern, Str name)
{
    char terminated[NAME_MAX + 1];
    name = str_slice(name, 0, NAME_MAX);
    memcpy(terminated, str_get_bytes(name), name.len);
    terminated[name.len] = '\0';
    return fnmatch(pattern.ptr, terminated, 0) == 0;
}

/* Wildcard matching over path components that backtracks only to the latest `**`, so it takes at
 * most quadratic time. */
static bool match_components(const StrVec *patterns, Str path)
{
    size_t index = 0, retry_index = 0;
    Str retry_path = {};
    for (Str rest = path, name; str_next_token(&rest, "/", &name); rest = path) {
        if (index < patterns->count && is_recursive_wildcard(patterns->items[index])) {
            retry_index = ++index;
            retry_path = path;
        } else if (index < patterns->count && match_component(patterns->items[index], name)) {
            index++;
            path = rest;
        } else if (retry_index && str_next_token(&retry_path, "/", &name)) {
            index = retry_index;
            path = retry_path;
        } else {
            return false;
        }
    }
    return index == patterns->count;
}

bool ignore_rules_match_path(const IgnoreRules *rules, Str path, bool is_directory)
{
    for (size_t i = rules->count; i--;) {
        const IgnoreRule *rule = &rules->items[i];
        if ((is_directory || !rule->matches_directories_only) &&
            str_has_prefix(path, rule->directory) &&
            match_components(&rule->components, str_skip(path, rule->directory.len)))
            return !rule->is_negated;
    }
    return false;
}
