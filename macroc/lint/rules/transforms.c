/* The statements of job transforms and routes, and knobs that contain whole ads. A transform's
 * references are expanded for each job, so they are assumed to expand to valid text. */
#include "classad/function.h"
#include "lint/rules/checks.h"
#include "syntax/append.h"

/* Each unclosed reference costs a pass over the rest of its line. */
static constexpr size_t MAX_UNCLOSED = 16;

typedef struct {
    Lint *lint;
    const LintValue *lint_value;
    Str rest;
    VEC(Str) open_conditionals;      /* each `if` that has no `endif` yet */
    Map unbalanced;                  /* memo: a bool for each macro name */
    bool has_substituted_statements; /* which may contain any `if` or `endif` */
} TransformCheck;

static Span get_raw_span(const TransformCheck *transform, Str part)
{
    const Value *value = transform->lint_value->value;
    size_t start = (size_t)(part.ptr - value->raw.ptr);
    return value_get_raw_span(value, start, start + part.len);
}

static Finding *report_statement(TransformCheck *transform, Str part, const char *message)
{
    Lint *lint = transform->lint;
    Finding *finding = lint_report_at_span(
        lint, SEVERITY_ERROR, RULE_SYNTAX, get_raw_span(transform, part), "in %.*s, `%s` %s",
        STR_ARG(transform->lint_value->name), lint_quote_text(lint, part), message);
    finding_add_note(finding, NO_SPAN, "the transform fails, and jobs do not get what it sets");
    return finding;
}

/* Returns the offset after the `)` that closes the `(` at `at`, or STR_NONE. */
static size_t find_parenthesis_end(Str text, size_t at)
{
    for (size_t depth = 0; at < text.len; at++) {
        depth += (size_t)(text.ptr[at] == '(') - (size_t)(text.ptr[at] == ')');
        if (!depth)
            return at + 1;
    }
    return STR_NONE;
}

/* Returns `text` with each `$(...)` or `$NAME(...)` replaced by an identifier of the same length.
 * Sets `*count` to the number of those outside strings. */
static Str mask_references(Arena *arena, Str text, size_t *count)
{
    *count = 0;
    if (!str_has_char(text, '$'))
        return text;
    char *masked = arena_copy_c_string(arena, text);
    bool in_string = false;
    for (size_t at = 0, unclosed = 0; at < text.len && unclosed < MAX_UNCLOSED;) {
        size_t start = at++;
        in_string ^= is_quote_at(text, start);
        if (text.ptr[start] != '$')
            continue;
        while (at < text.len && (is_word_char(text.ptr[at]) || text.ptr[at] == '$'))
            at++;
        if (at == text.len || text.ptr[at] != '(')
            continue;
        size_t end = find_parenthesis_end(text, at);
        if (end == STR_NONE) {
            unclosed++;
            continue;
        }
        memset(masked + start, '_', end - start);
        *count += !in_string;
        at = end;
    }
    return (Str){masked, text.len};
}

/* Returns true if `text` references a macro whose value has an unmatched delimiter or quote. */
static bool has_unbalanced_substitution(TransformCheck *transform, Str text)
{
    Lint *lint = transform->lint;
    for (Reference reference; reference_find_next_nested(&text, &reference);) {
        bool *is_unbalanced = map_get(&transform->unbalanced, reference.name);
        if (!is_unbalanced) {
            const Value *value = lint_get_value(lint, "SCHEDD", reference.name);
            is_unbalanced = NEW(lint->arena, bool);
            *is_unbalanced = value && find_unmatched_bracket(lint->arena, value->text).len;
            map_put(&transform->unbalanced, reference.name, is_unbalanced);
        }
        if (*is_unbalanced)
            return true;
    }
    return false;
}

typedef struct {
    TransformCheck *transform;
    Str text;
} TransformCallCheck;

static bool visit_call(void *context, const Expr *node, const Expr *parent)
{
    (void)parent;
    const TransformCallCheck *call_check = context;
    if (node->kind != EXPR_CALL || is_valid_call(call_check->transform->lint, node) ||
        str_find(node->name, STR("___")) != STR_NONE)
        return node->count > 0;
    /* A reference may expand to any number of arguments. */
    if (expr_get_function(node) &&
        str_has_char(str_slice(call_check->text, node->start, node->end), '$'))
        return true;
    Str name = str_slice(call_check->text, node->start, node->start + node->name.len);
    report_bad_call(call_check->transform->lint, node, get_raw_span(call_check->transform, name),
                    lint_report_at_span);
    return true;
}

/* EVALSET and EVALMACRO take the longest expression that the text starts with. */
static void report_expression(TransformCheck *transform, Str keyword, Str text, Str masked,
                              SyntaxError syntax_error)
{
    Lint *lint = transform->lint;
    size_t at = (size_t)(syntax_error.part.ptr - masked.ptr);
    Str tail = str_skip(masked, at);
    bool is_truncated =
        str_has_prefix_nocase(keyword, STR("EVAL")) &&
        classad_parse(lint->arena, str_slice(masked, 0, at), lint->dialect, nullptr);
    Str token;
    bool is_lossless =
        is_truncated && (tail.ptr[0] == '#' || !str_next_token(&tail, ")]}; \t", &token));
    Span span = get_raw_span(transform, str_slice(text, at, at + syntax_error.part.len));
    Finding *finding = lint_report_at_span(
        lint, is_lossless ? SEVERITY_WARNING : SEVERITY_ERROR,
        syntax_error.part.ptr[0] == '#' ? RULE_INLINE_COMMENT : RULE_BAD_EXPRESSION, span,
        "in %.*s, the expression of this %.*s is not valid: %s",
        STR_ARG(transform->lint_value->name), STR_ARG(keyword),
        syntax_error.part.ptr[0] == '#' ? "`#` does not start a comment here"
                                        : syntax_error.message);
    finding_add_note(finding, NO_SPAN, "%s",
                     is_truncated ? "HTCondor evaluates the text before this, and ignores the rest"
                     : str_equal_nocase(keyword, STR("REQUIREMENTS"))
                         ? "the whole transform is dropped"
                         : "the statement is skipped for every job, with only a line in the log");
}

/* Fast path: most statements set a string literal. */
static bool is_plain_string(Str text)
{
    return text.len > 1 && text.ptr[0] == '"' &&
           str_find_char(str_skip(text, 1), '"') == text.len - 2;
}

static void check_job_expression(TransformCheck *transform, Str keyword, Str text)
{
    Lint *lint = transform->lint;
    if (is_plain_string(text))
        return;
    size_t references;
    Str masked = mask_references(lint->arena, text, &references);
    AdSyntaxError error;
    const Expr *tree = classad_parse(lint->arena, masked, lint->dialect, &error);
    if (tree) {
        if (str_has_char(masked, '('))
            expr_walk(lint->arena, tree, visit_call, &(TransformCallCheck){transform, text});
        return;
    }
    if (error.exceeds_limit ||
        lint_get_root_cause(lint, transform->lint_value->value->assignment->statement))
        return;
    SyntaxError syntax_error = explain_syntax_error(lint, masked, &error);
    /* With a reference in the text, report only errors that no substitution could fix. */
    Str bracket = references ? find_unmatched_bracket(lint->arena, masked) : STR("");
    bool ends_with_operator = strchr("&|+-*/<>=?:,", masked.ptr[masked.len - 1]);
    if (references &&
        (bracket.len ? has_unbalanced_substitution(transform, text) : !ends_with_operator))
        return;
    if (references && !bracket.len)
        syntax_error =
            (SyntaxError){str_skip(masked, masked.len - 1), "unexpected end of expression"};
    report_expression(transform, keyword, text, masked,
                      bracket.len ? explain_unmatched_bracket(lint, bracket) : syntax_error);
}

static Str consume_word(Str *rest)
{
    size_t end = 0;
    while (end < rest->len && !is_space(rest->ptr[end]) && rest->ptr[end] != '=')
        end++;
    Str word = str_slice(*rest, 0, end);
    *rest = str_trim_left(str_skip(*rest, end));
    return word;
}

static void check_set_statement(TransformCheck *transform, Str line, Str keyword, Str rest)
{
    Str name = consume_word(&rest);
    if (str_has_char(name, '$') && find_unmatched_bracket(transform->lint->arena, name).len)
        return;
    if (rest.len > 1 && (rest.ptr[0] == '=' || rest.ptr[0] == ',') && is_space(rest.ptr[1]))
        rest = str_trim_left(str_skip(rest, 1));
    if (rest.len)
        check_job_expression(transform, keyword, rest);
    else if (!str_has_char(name, '$'))
        report_statement(transform, line, "needs a name and an expression");
}

bool has_condition_operator(Lint *lint, Str condition)
{
    size_t references;
    Str rest = mask_references(lint->arena, condition, &references);
    Str operand;
    return str_find_nocase(rest, STR("version")) == STR_NONE &&
           str_next_token(&rest, "<>=&|", &operand) && rest.len;
}

static bool process_conditional(TransformCheck *transform, Str line, Str word, Str rest)
{
    bool is_if = str_equal_nocase(word, STR("if"));
    if (!is_if && !is_word_in_list(word, "elif else endif"))
        return false;
    if (is_if)
        VEC_PUSH(transform->lint->arena, &transform->open_conditionals, line);
    else if (!transform->open_conditionals.count && !transform->has_substituted_statements)
        report_statement(transform, line, "has no `if`");
    else if (transform->open_conditionals.count && str_equal_nocase(word, STR("endif")))
        transform->open_conditionals.count--;
    if ((is_if || str_equal_nocase(word, STR("elif"))) &&
        has_condition_operator(transform->lint, rest))
        finding_add_help(report_statement(transform, line, "is not a valid condition"),
                         "put the expression in an `EVALMACRO`, and test that macro");
    return true;
}

static void skip_block(TransformCheck *transform, Str tag)
{
    while (transform->rest.len) {
        Str line;
        str_split_first(&transform->rest, '\n', &line);
        if (str_has_prefix(line, STR("@")) && str_equal(str_skip(line, 1), tag))
            return;
    }
}

static void check_variable(TransformCheck *transform, Str line, Str name)
{
    Lint *lint = transform->lint;
    if (!str_equal_nocase(name, STR("REQUIREMENTS")) ||
        lint_get_name_uses(lint, name) & NAME_USE_REFERENCE)
        return;
    Finding *finding = lint_report_at_span(lint, SEVERITY_WARNING, RULE_NO_EFFECT,
                                           get_raw_span(transform, str_slice(line, 0, name.len)),
                                           "with `=`, this only sets a variable of %.*s",
                                           STR_ARG(transform->lint_value->name));
    finding_add_note(finding, NO_SPAN, "the transform applies to every job");
    finding_add_help(finding, "remove the `=`");
}

/* `operator` is empty for a plain assignment. */
static void check_append(TransformCheck *transform, Str operator)
{
    Lint *lint = transform->lint;
    if (operator.len && !release_has_feature(lint->release, FEATURE_APPEND_OPERATOR))
        lint_report_at_span(
            lint, SEVERITY_ERROR, RULE_BAD_ASSIGNMENT, get_raw_span(transform, operator),
            "in %.*s, `%.*s` replaces the value: HTCondor appends only from %d.%d.%d",
            STR_ARG(transform->lint_value->name), STR_ARG(operator),
            VERSION_ARG(feature_get_boundary(FEATURE_APPEND_OPERATOR)));
}

static void check_statement(TransformCheck *transform, Str line)
{
    Str rest = line;
    Str word = consume_word(&rest);
    /* A release without the append operators takes them for `=`. */
    if (str_has_prefix(rest, STR("=")) || append_parse_operator(rest).text.len) {
        check_variable(transform, line, word);
        check_append(transform, append_parse_operator(rest).text);
    } else if (str_equal_nocase(word, STR("REQUIREMENTS")) && rest.len) {
        check_job_expression(transform, word, rest);
    } else if (is_word_in_list(word, "SET EVALSET DEFAULT EVALMACRO")) {
        check_set_statement(transform, line, word, rest);
    } else if (process_conditional(transform, line, word, rest)) {
        return;
    } else if (str_has_prefix(rest, STR("@="))) {
        skip_block(transform, str_trim(str_skip(rest, 2)));
    } else if (str_has_char(word, '$')) {
        transform->has_substituted_statements = true;
    } else if (is_word_in_list(word, "COPY RENAME")) {
        if (consume_word(&rest).len && !rest.len && !str_has_char(line, '$'))
            report_statement(transform, line, "needs two names");
    } else if (!is_word_in_list(word, "DELETE NAME UNIVERSE TRANSFORM use include error warning") &&
               !str_has_char(word, ':') && !str_has_prefix(rest, STR(":"))) {
        finding_add_help(
            report_statement(transform, word.len ? word : line, "is not a valid statement"),
            "the statements are SET, DEFAULT, EVALSET, EVALMACRO, COPY, RENAME, DELETE, "
            "REQUIREMENTS, NAME and UNIVERSE");
    }
}

static void report_bad_ad(Lint *lint, const LintValue *lint_value, Str part, const char *message)
{
    Finding *finding =
        lint_report_finding(lint, RULE_BAD_EXPRESSION, lint_value_get_span(lint_value, part),
                            "%.*s is not a valid ClassAd: %s", STR_ARG(lint_value->name), message);
    finding_add_note(finding, NO_SPAN, "the daemon drops it, or exits");
}

/* Ads in brackets have their own string syntax, so only the delimiters are checked. */
static void check_brackets(Lint *lint, const LintValue *lint_value)
{
    Str text = lint_value->text;
    if (str_find(text, STR("/*")) != STR_NONE || str_find(text, STR("//")) != STR_NONE ||
        str_find(text, STR("\\\\\"")) != STR_NONE)
        return;
    Str bracket = find_unmatched_bracket(lint->arena, text);
    if (bracket.len && !lint_report_cause_instead(lint, lint_value))
        report_bad_ad(lint, lint_value, bracket, explain_unmatched_bracket(lint, bracket).message);
}

static void check_legacy_transform(Lint *lint, LintValue *lint_value)
{
    static const char help[] = "write statements such as `SET` and `REQUIREMENTS` instead";
    Span span = statement_get_name_span(lint_value->value->assignment->statement);
    if (str_has_prefix_nocase(lint_value->name, STR("JOB_TRANSFORM_")) &&
        !release_has_feature(lint->release, FEATURE_BRACKETED_TRANSFORMS)) {
        Finding *finding =
            lint_report_at_span(lint, SEVERITY_ERROR, RULE_SYNTAX, span,
                                "%.*s is in the `[ ... ]` form, which HTCondor %d.%d.%d removed",
                                STR_ARG(lint_value->name),
                                VERSION_ARG(feature_get_boundary(FEATURE_BRACKETED_TRANSFORMS)));
        finding_add_note(finding, NO_SPAN,
                         "the schedd ignores the transform, and jobs do not get what it sets");
        finding_add_help(finding, help);
        return;
    }
    if (!lint->for_compile)
        finding_add_help(lint_report_finding(lint, RULE_DEPRECATED_KNOB, span,
                                             "%.*s is in the old `[ ... ]` form",
                                             STR_ARG(lint_value->name)),
                         help);
    if (prepare_lint_value(lint, lint_value))
        check_brackets(lint, lint_value);
}

void check_transform(Lint *lint, LintValue *lint_value)
{
    TransformCheck transform = {.lint = lint,
                                .lint_value = lint_value,
                                .rest = lint_value->value->raw,
                                .unbalanced = {.arena = lint->arena}};
    if (knob_get_type(lint_value->symbol->knob) != KNOB_TRANSFORM ||
        !lint_value->value->assignment->statement ||
        lint_get_root_cause(lint, lint_value->value->assignment->statement))
        return;
    if (str_has_prefix(str_trim_left(transform.rest), STR("["))) {
        check_legacy_transform(lint, lint_value);
        return;
    }
    while (transform.rest.len) {
        Str line;
        str_split_first(&transform.rest, '\n', &line);
        line = str_trim(line);
        if (line.len && line.ptr[0] != '#')
            check_statement(&transform, line);
    }
    if (transform.open_conditionals.count && !transform.has_substituted_statements)
        report_statement(&transform, VEC_LAST(&transform.open_conditionals), "has no `endif`");
}

void check_classad(Lint *lint, const LintValue *lint_value)
{
    if (knob_get_notes(lint_value->symbol->knob) & NOTE_BRACKETS) {
        check_brackets(lint, lint_value);
        return;
    }
    size_t error_count = 0;
    for (Str rest = lint_value->text, line, name; rest.len;) {
        str_split_first(&rest, '\n', &line);
        AdSyntaxError error;
        if (!str_split_first(&line, '=', &name) || !str_trim(line).len ||
            classad_parse(lint->arena, line, lint->dialect, &error))
            continue;
        if (!error_count++ && lint_report_cause_instead(lint, lint_value))
            return;
        SyntaxError syntax_error = explain_syntax_error(lint, line, &error);
        report_bad_ad(lint, lint_value, syntax_error.part, syntax_error.message);
    }
}
