/* Text that was meant as a reference, and stays as it is. */
#include "host/facts.h"
#include "lint/rules/checks.h"
#include "lint/value_usage.h"

DEFINE_RULE(MACRO_SYNTAX, MACROS, 10, "macro-syntax", AS_ERROR, WITH_FIX,
            "a malformed reference stays in the value as text",
            "HTCondor expands only `$(NAME)` and `$(NAME:default)`. It leaves `$NAME`, `${NAME}`, "
            "a reference with spaces inside, one that is not closed, and one whose default has a "
            "character such as `-` or `\"`. Arguments and environments may contain shell text, and "
            "are left alone.\n"
            "In a tree that was discovered, a placeholder for `envsubst` or `sed` is at most a "
            "note: `$NAME` or `${NAME}` where the macro has no value, `@NAME@`, `%NAME%`, `<NAME>` "
            "and `__NAME__`.",
            "", "SITE_JOB_CAP = 5000\nMAX_JOBS_RUNNING = $SITE_JOB_CAP\n",
            "SITE_JOB_CAP = 5000\nMAX_JOBS_RUNNING = $(SITE_JOB_CAP)\n",
            ON_STATEMENT(70, WHEN_ANY_STATEMENT, check_macro_syntax));

static constexpr size_t MAX_REFERENCE_LENGTH = 256;

typedef struct {
    Lint *lint;
    const Statement *statement;
    Str text; /* from a `$` on */
} ReferenceCandidate;

static Str get_leading_chars(Str text, unsigned classes)
{
    return str_slice(text, 0, str_skip_class(text, 0, classes));
}

static bool is_known_macro(Lint *lint, Str name)
{
    if (!name.len || is_digit(name.ptr[0]))
        return false;
    if (lint_get_name_uses(lint, name) & NAME_USE_ASSIGNED)
        return true;
    /* In lower case, a name of HTCondor's is more likely to be some other program's. */
    uint32_t hash = str_hash_nocase(name);
    BuiltinDefault builtin;
    return name.ptr[0] == uppercase_char(name.ptr[0]) &&
           (fact_is_predefined(name) || release_find_builtin(lint->release, name, hash, &builtin) ||
            catalog_find_knob(name, hash));
}

/* Returns true if another program may expand `candidate`. */
static bool can_be_shell_text(const ReferenceCandidate *candidate)
{
    const Statement *statement = candidate->statement;
    const Symbol *symbol = config_find_symbol(candidate->lint->config, statement->name);
    KnobType type = symbol ? knob_get_type(symbol->knob) : KNOB_ANY;
    if (statement->kind != STATEMENT_ASSIGN)
        return statement_get_qualifier(statement).len || str_has_suffix(statement->value, STR("|"));
    if (type != KNOB_ANY && type != KNOB_STRING)
        return type == KNOB_REGEX || str_has_suffix(statement->value, STR("|"));
    return statement->flags & STATEMENT_IS_BLOCK ||
           name_is_in_class(statement->name, CLASS_SHELL_TEXT) ||
           has_any_prefix(statement->value, "/bin/ /usr/bin/");
}

static Finding *report_literal_text(const ReferenceCandidate *candidate, size_t length,
                                    const char *reason)
{
    Str part = str_slice(candidate->text, 0, length);
    size_t start = (size_t)(part.ptr - candidate->statement->value.ptr);
    return lint_report_root_cause(
        candidate->lint, RULE_MACRO_SYNTAX,
        statement_get_value_span(candidate->statement, start, start + part.len),
        "`%s` stays as literal text: %s", lint_quote_text(candidate->lint, part), reason);
}

/* Returns whether the `$` may be meant literally: it is in free text or in a string literal. */
static bool may_be_literal(const ReferenceCandidate *candidate)
{
    unsigned usage = lint_get_value_usage(candidate->lint, candidate->statement);
    Str value = candidate->statement->value;
    bool in_string = false;
    for (size_t offset = 0; value.ptr + offset < candidate->text.ptr; offset++)
        in_string ^= is_quote_at(value, offset);
    return !usage || usage & USAGE_TEXT || in_string;
}

static void suggest_replacement(const ReferenceCandidate *candidate, Finding *finding,
                                size_t length, Str replacement, bool is_safe)
{
    size_t start = (size_t)(candidate->text.ptr - candidate->statement->value.ptr);
    finding_add_help(finding, "write `%.*s`", STR_ARG(replacement));
    finding_add_edit(finding, statement_get_value_span(candidate->statement, start, start + length),
                     replacement, is_safe && finding->rule && !may_be_literal(candidate));
}

static void check_shell_style(const ReferenceCandidate *candidate)
{
    Lint *lint = candidate->lint;
    bool has_braces = candidate->text.ptr[1] == '{';
    Str name = get_leading_chars(str_skip(candidate->text, 1 + has_braces), CHAR_WORD);
    Str after = str_skip(candidate->text, 1 + has_braces + name.len);
    if ((has_braces && !str_has_prefix(after, STR("}"))) || !name.len ||
        can_be_shell_text(candidate) || !is_known_macro(lint, name))
        return;
    size_t length = 1 + name.len + 2 * has_braces;
    suggest_replacement(candidate,
                        report_literal_text(candidate, length, "a reference needs parentheses"),
                        length, STR_JOIN(lint->arena, STR("$("), name, STR(")")), true);
}

static void check_function_case(const ReferenceCandidate *candidate, Str function_name)
{
    if (!is_word_in_list(function_name,
                         "INT REAL ENV STRING EVAL SUBSTR CHOICE RANDOM_CHOICE RANDOM_INTEGER "
                         "DIRNAME BASENAME"))
        return;
    char *replacement = arena_copy_c_string(candidate->lint->arena,
                                            str_slice(candidate->text, 0, 1 + function_name.len));
    for (char *c = replacement; *c; c++)
        *c = uppercase_char(*c);
    if (!str_has_prefix(candidate->text, str_from_c(replacement)))
        suggest_replacement(candidate,
                            report_literal_text(candidate, 1 + function_name.len,
                                                "a function name must be uppercase"),
                            1 + function_name.len, str_from_c(replacement), true);
}

static void report_bad_default(const ReferenceCandidate *candidate, Str name, size_t at)
{
    size_t close = str_find_char(str_skip(candidate->text, at), ')');
    const char *reason =
        str_printf(candidate->lint->arena, "a default cannot contain `%s`",
                   lint_quote_text(candidate->lint, str_slice(candidate->text, at, at + 1)))
            .ptr;
    Finding *finding = report_literal_text(candidate, at + close + 1, reason);
    finding_add_help(finding, "put the default in a macro, and write `$(%.*s:$(%.*s_DEFAULT))`",
                     STR_ARG(name), STR_ARG(name));
}

static void report_spaces_in_reference(const ReferenceCandidate *candidate, Str name, Str after)
{
    size_t close = str_find_char(after, ')');
    size_t length = (size_t)(after.ptr - candidate->text.ptr) + close + 1;
    Str fallback = str_trim(str_slice(after, 1, close));
    Str replacement = str_printf(candidate->lint->arena, "$(%.*s%s%.*s)", STR_ARG(name),
                                 close ? ":" : "", STR_ARG(fallback));
    Reference reference;
    ReferenceMismatch mismatch;
    suggest_replacement(
        candidate,
        report_literal_text(candidate, length, "a reference cannot have spaces around its name"),
        length, replacement, reference_parse(replacement, &reference, &mismatch));
}

/* Checks a `$(` that does not start a valid reference. */
static void check_malformed_reference(const ReferenceCandidate *candidate,
                                      const ReferenceMismatch *mismatch)
{
    Str body = str_skip(candidate->text, 2);
    Str name = get_leading_chars(str_trim_left(body), CHAR_NAME);
    Str rest = str_skip(str_trim_left(body), name.len);
    Str after = str_trim_left(rest);
    bool has_spaces = name.ptr != body.ptr || after.ptr != rest.ptr;
    bool is_closed = str_has_char(after, ')');
    if (!name.len || str_has_prefix(rest, STR("$")))
        return; /* it may become one, once the reference inside it is replaced */
    if (is_closed && has_spaces && has_any_prefix(after, ") :")) {
        if (!can_be_shell_text(candidate) || is_known_macro(candidate->lint, name))
            report_spaces_in_reference(candidate, name, after);
    } else if (str_has_prefix(rest, STR(":")) && mismatch->failure_offset < candidate->text.len &&
               str_has_char(str_skip(candidate->text, mismatch->failure_offset), ')')) {
        report_bad_default(candidate, name, mismatch->failure_offset);
    } else if (!can_be_shell_text(candidate) ||
               (!is_closed && is_known_macro(candidate->lint, name))) {
        size_t length = (size_t)(rest.ptr - candidate->text.ptr);
        bool has_brace = str_has_prefix(rest, STR("}"));
        Finding *finding =
            report_literal_text(candidate, length + has_brace, "`)` is missing after the name");
        suggest_replacement(candidate, finding, length + has_brace,
                            STR_JOIN(candidate->lint->arena, STR("$("), name, STR(")")),
                            (!rest.len || has_brace) && is_known_macro(candidate->lint, name));
    }
}

static bool is_per_job(const Lint *lint, const Statement *statement)
{
    const Symbol *symbol = config_find_symbol(lint->config, statement->name);
    if (symbol)
        return resolve_is_per_job(symbol, statement->value);
    Str name = statement->name;
    return knob_get_type(catalog_find_knob(name, str_hash_nocase(name))) == KNOB_TRANSFORM;
}

static void check_candidate(ReferenceCandidate candidate)
{
    Reference reference;
    ReferenceMismatch mismatch;
    if (reference_parse(candidate.text, &reference, &mismatch) ||
        is_per_job(candidate.lint, candidate.statement))
        return;
    Str function_name = get_leading_chars(str_skip(candidate.text, 1), CHAR_WORD);
    bool opens = str_has_prefix(str_skip(candidate.text, 1 + function_name.len), STR("("));
    if (!opens)
        check_shell_style(&candidate);
    else if (function_name.len)
        check_function_case(&candidate, function_name);
    else if (candidate.text.len < MAX_REFERENCE_LENGTH ||
             mismatch.failure_offset < candidate.text.len)
        check_malformed_reference(&candidate, &mismatch);
}

/* Fast path: returns the end of an obviously valid reference at `at`, or NULL. */
static const char *skip_plain_reference(const char *at, const char *end)
{
    static const bool is_plain[UINT8_MAX + 1] = {
        ['.' ... ':'] = true, ['A' ... 'Z'] = true, ['_'] = true, ['a' ... 'z'] = true};
    if (++at == end || *at == '$')
        return at + (at < end);
    while (at < end && *at >= 'A' && *at <= 'Z')
        at++;
    if (at == end || *at != '(')
        return nullptr;
    while (++at < end && is_plain[(uint8_t)*at])
        continue;
    return at < end && *at == ')' ? at + 1 : nullptr;
}

void check_macro_syntax(Lint *lint, const ConfigFile *, const Statement *statement)
{
    if (attach_placeholder_cause(lint, statement))
        return;
    Str value = statement->value;
    const char *end = value.ptr + value.len;
    for (const char *at = value.ptr; at < end && (at = memchr(at, '$', (size_t)(end - at)));) {
        const char *next = skip_plain_reference(at, end);
        if (!next) {
            bool is_checked = statement->kind == STATEMENT_ASSIGN ||
                              statement->kind == STATEMENT_INCLUDE ||
                              statement->kind == STATEMENT_IF || statement->kind == STATEMENT_ELIF;
            const Finding *cause = lint_get_root_cause(lint, statement);
            if (!is_checked || (cause && (cause->rule != rule_get_name(RULE_MACRO_SYNTAX) ||
                                          lint_exceeds_statement_limit(lint))))
                return;
            check_candidate((ReferenceCandidate){
                lint, statement,
                str_slice((Str){at, (size_t)(end - at)}, 0, MAX_REFERENCE_LENGTH)});
        }
        at = next ? next : at + 1;
    }
}
