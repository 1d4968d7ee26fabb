#include "lint/numbers.h"

constexpr int MAX_DIGITS = 15;

/* Returns the end of the plain decimal number at `start`, or 0 if there is none. */
static size_t find_number_end(Str text, size_t start)
{
    size_t end = start;
    while (end < text.len && is_digit(text.ptr[end]))
        end++;
    bool is_plain = end > start && end - start <= MAX_DIGITS && text.ptr[start] != '0' &&
                    (!start || !is_name_char(text.ptr[start - 1])) &&
                    (end == text.len || !is_name_char(text.ptr[end]));
    return is_plain ? end : 0;
}

static size_t get_common_prefix_length(Str a, Str b)
{
    size_t max_length = a.len < b.len ? a.len : b.len;
    size_t at = 0;
    while (at + sizeof(uint64_t) <= max_length &&
           memcmp(a.ptr + at, b.ptr + at, sizeof(uint64_t)) == 0)
        at += sizeof(uint64_t);
    while (at < max_length && a.ptr[at] == b.ptr[at])
        at++;
    return at;
}

static bool is_equal_ignoring_numbers(Str a, Str b)
{
    for (;;) {
        size_t at = get_common_prefix_length(a, b);
        if (at == a.len && at == b.len)
            return true;
        while (at && is_digit(a.ptr[at - 1]))
            at--;
        size_t a_end = find_number_end(a, at);
        size_t b_end = find_number_end(b, at);
        if (!a_end || !b_end)
            return false;
        a = str_skip(a, a_end);
        b = str_skip(b, b_end);
    }
}

/* A text of one knob in which `check` found nothing. */
typedef struct ValidText {
    void (*check)(Lint *lint, const LintValue *lint_value);
    Str text;
    struct ValidText *next; /* for another check of the same knob */
} ValidText;

void run_memoized_check(Lint *lint, const LintValue *lint_value,
                        void (*check)(Lint *lint, const LintValue *lint_value))
{
    Config *config = lint->config;
    const Symbol *symbol = lint_value->symbol;
    bool is_host_dependent = lint_value->value->flags & VALUE_FROM_FACTS && lint_value->is_exact;
    ValidText *first_entry =
        is_host_dependent ? map_get_hashed(&lint->valid_expressions, symbol->name, symbol->hash)
                          : nullptr;
    const ValidText *valid_text = first_entry;
    while (valid_text && valid_text->check != check)
        valid_text = valid_text->next;
    if (valid_text && is_equal_ignoring_numbers(valid_text->text, lint_value->text))
        return;
    size_t finding_count = lint->host_findings.list.count;
    DependencyScope scope;
    dependency_scope_begin(&scope, config);
    lint->depends_on_literals = false;
    check(lint, lint_value);
    bool depends_on_facts = dependency_scope_end(&scope);
    if (is_host_dependent && !valid_text && !depends_on_facts && !lint->depends_on_literals &&
        lint->host_findings.list.count == finding_count) {
        ValidText *entry = NEW(config->arena, ValidText);
        *entry = (ValidText){check, arena_copy(config->arena, lint_value->text), first_entry};
        map_put(&lint->valid_expressions, symbol->name, entry);
    }
}
