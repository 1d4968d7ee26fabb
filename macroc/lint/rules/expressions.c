/* Expressions that do not parse, and calls that cannot work. */
#include "classad/function.h"
#include "lint/holes.h"
#include "lint/rules/checks.h"
#include "lint/value_usage.h"
#include "syntax/append.h"

DEFINE_RULE(BAD_EXPRESSION, EXPRESSIONS, 10, "bad-expression", AS_ERROR, NO_FIX,
            "an expression does not parse",
            "The configuration loads, and the error occurs later. The startd exits on a bad "
            "`START` or similar policy, and the negotiator on a bad `PREEMPTION_REQUIREMENTS`. The "
            "schedd drops a bad `SYSTEM_PERIODIC_` policy and continues without it. The value is "
            "checked after expansion, so appending to a knob that nothing set before is found "
            "too.\n"
            "The statements of job transforms and routes are checked as well. `EVALSET` and "
            "`EVALMACRO` stop reading at an extra delimiter; if only delimiters are lost, it is a "
            "warning.",
            "", "SYSTEM_PERIODIC_HOLD = JobStatus == 2 NumJobStarts > 10\n",
            "SYSTEM_PERIODIC_HOLD = JobStatus == 2 && NumJobStarts > 10\n",
            ON_MEMOIZED_VALUE(20, WHEN_EXPRESSION, check_expression),
            ON_VALUE(20, WHEN_TRANSFORM, check_transform),
            ON_PREPARED_VALUE(20, WHEN_CLASSAD, check_classad),
            ON_MEMOIZED_VALUE(20, WHEN_ADVERTISED, check_advertised_value));

DEFINE_RULE(
    UNQUOTED_STRING, EXPRESSIONS, 20, "unquoted-string", AS_ERROR, WITH_FIX,
    "text that goes into an ad has no quotes",
    "A macro that `STARTD_ATTRS` or a similar list names is parsed as an expression. A path, "
    "an address or a version does not parse, and is left out of the ad. A lone word "
    "parses as the name of an attribute, and is UNDEFINED; that is a warning.",
    "", "SiteRelease = 3.1.4\nSTARTD_ATTRS = $(STARTD_ATTRS) SiteRelease\n",
    "SiteRelease = \"3.1.4\"\nSTARTD_ATTRS = $(STARTD_ATTRS) SiteRelease\n");

DEFINE_RULE(UNKNOWN_FUNCTION, EXPRESSIONS, 30, "unknown-function", AS_ERROR, NO_FIX,
            "an expression calls a function that is missing from the target release",
            "It parses, and every evaluation yields ERROR, so the policy never applies. So does a "
            "call with too few or too many arguments. Where `CLASSAD_USER_LIBS` may supply the "
            "function, it is a note.",
            "", "START = stringListMembers(TARGET.Owner, \"alice,bob\")\n",
            "START = stringListMember(TARGET.Owner, \"alice,bob\")\n");

static Str strip_slot_type_prefix(Str name)
{
    Str rest = strip_numbered_prefix(name, STR("SLOT_TYPE_"));
    return rest.len ? rest : name;
}

bool is_boolean_knob(const Symbol *symbol, Str name)
{
    name = strip_slot_type_prefix(name);
    if (name_is_in_class(name, CLASS_JOB_POLICY))
        return !name_is_in_class(name, CLASS_POLICY_DETAIL);
    return knob_get_notes(symbol->knob) & NOTE_ADS_BOOL || name_is_in_class(name, CLASS_CONDITION);
}

static size_t find_string_end(Str text, size_t at)
{
    char quote = text.ptr[at++];
    while (at < text.len && (text.ptr[at] != quote || text.ptr[at - 1] == '\\'))
        at++;
    return at;
}

Str find_unmatched_bracket(Arena *arena, Str text)
{
    VEC(size_t) open = {};
    for (size_t at = 0; at < text.len; at++) {
        char c = text.ptr[at];
        if (c == '"') {
            size_t end = find_string_end(text, at);
            if (end == text.len)
                return str_slice(text, at, at + 1);
            at = end;
        } else if (c == '(' || c == '[' || c == '{') {
            VEC_PUSH(arena, &open, at);
        } else if (c == ')' || c == ']' || c == '}') {
            char opener = (char)(c == ')' ? '(' : c == ']' ? '[' : '{');
            if (!open.count || text.ptr[VEC_LAST(&open)] != opener)
                return str_slice(text, at, at + 1);
            open.count--;
        }
    }
    return open.count ? str_slice(text, VEC_LAST(&open), VEC_LAST(&open) + 1) : STR("");
}

SyntaxError explain_unmatched_bracket(Lint *lint, Str bracket)
{
    bool opens = strchr("([{\"", bracket.ptr[0]);
    return (SyntaxError){bracket, str_printf(lint->arena, "this `%c` %s", bracket.ptr[0],
                                             opens ? "is never closed" : "is unmatched")
                                      .ptr};
}

SyntaxError explain_syntax_error(Lint *lint, Str text, const AdSyntaxError *error)
{
    Str bracket = find_unmatched_bracket(lint->arena, text);
    Str part = str_slice(text, error->offset, error->offset + (error->length ? error->length : 1));
    if (bracket.len && (!str_trim(part).len || bracket.ptr == part.ptr))
        return explain_unmatched_bracket(lint, bracket);
    if (!str_trim(part).len) {
        Str before = str_trim_right(text);
        return (SyntaxError){str_skip(before, before.len - 1), "unexpected end of expression"};
    }
    if (str_equal(part, STR("=")))
        return (SyntaxError){part, "`=` does not compare; `==` and `=?=` do"};
    return (SyntaxError){part, error->message};
}

/* Returns the unmatched delimiter in the innermost substituted macro, or empty text. The parser
 * detects such an error only later, in the text that uses the macro. */
static Str find_substituted_bracket(Lint *lint, const LintValue *lint_value)
{
    Str found = STR("");
    const Value *value = lint_value->value;
    size_t base = 0;
    int remaining_depth = 32;
    for (size_t i = 0; i < value->substitution_count && remaining_depth; i++) {
        const Substitution *substitution = &value->substitutions[i];
        Str text =
            str_slice(lint_value->text, base + substitution->start, base + substitution->end);
        Str bracket =
            substitution->is_indirect ? STR("") : find_unmatched_bracket(lint->arena, text);
        if (!bracket.len || !substitution->value || substitution->value->text.len != text.len)
            continue;
        found = bracket;
        base += substitution->start;
        value = substitution->value;
        i = STR_NONE;
        remaining_depth--;
    }
    return found;
}

static void add_empty_reference_note(Lint *lint, Finding *finding, const Value *value)
{
    for (size_t i = 0; value->detail && i < value->detail->self_substitution_count; i++) {
        const SelfSubstitution *self_substitution = &value->detail->self_substitutions[i];
        if (self_substitution->start != self_substitution->end)
            continue;
        Str name = strip_name_prefix(value->symbol->name);
        finding_add_note(finding, NO_SPAN, "nothing sets %.*s before it refers to itself",
                         STR_ARG(name));
        finding_add_help(finding, "give the reference a default, as in `$(%.*s:false) || ...`",
                         STR_ARG(name));
        return;
    }
    for (size_t p = 0; p < value->substitution_count; p++) {
        const Substitution *substitution = &value->substitutions[p];
        if (substitution->is_indirect || substitution->start != substitution->end ||
            !substitution->value)
            continue;
        finding_add_note(finding, assignment_get_span(substitution->value->assignment),
                         "%s is empty", lint_quote_text(lint, substitution->symbol->name));
        return;
    }
}

static void report_bad_expression(Lint *lint, const LintValue *lint_value,
                                  const AdSyntaxError *error)
{
    SyntaxError syntax_error = explain_syntax_error(lint, lint_value->text, error);
    if (find_unmatched_bracket(lint->arena, lint_value->text).len) {
        Str bracket = find_substituted_bracket(lint, lint_value);
        syntax_error = bracket.len ? explain_unmatched_bracket(lint, bracket) : syntax_error;
    }
    Span span = lint_value_get_span(lint_value, syntax_error.part);
    /* Report an error in a macro once, however many knobs use that macro. */
    const Statement *statement = lint_find_statement(lint, span);
    Finding *finding =
        statement && is_in_template(statement)
            ? lint_report_finding(lint, RULE_BAD_EXPRESSION, span,
                                  "this template produces an invalid expression")
            : lint_report_finding(lint, RULE_BAD_EXPRESSION, span,
                                  "%.*s is not a valid expression: %s",
                                  STR_ARG(statement ? statement->name : lint_value->symbol->name),
                                  syntax_error.message);
    add_expansion_note(lint, finding, lint_value);
    finding_add_note(finding, NO_SPAN, "%s", describe_bad_value_effect(lint, lint_value));
    add_empty_reference_note(lint, finding, lint_value->value);
    if (str_equal(syntax_error.part, STR("=")))
        lint_value_add_edit(finding, lint_value, syntax_error.part, STR("=="), false);
}

static bool is_expression_like(Str text)
{
    text = str_trim(text);
    size_t word = str_skip_class(text, 0, CHAR_WORD);
    return str_has_prefix(str_skip(text, word), STR("(")) ||
           str_find(text, STR("&&")) != STR_NONE || str_find(text, STR("||")) != STR_NONE ||
           str_find(text, STR("==")) != STR_NONE || str_find(text, STR("=?=")) != STR_NONE ||
           str_find(text, STR("=!=")) != STR_NONE;
}

/* The edit is safe only if the value `is_invalid` as typed. */
static void suggest_quotes(Lint *lint, Finding *finding, const LintValue *lint_value,
                           bool is_invalid)
{
    const Statement *statement = lint_value->value->assignment->statement;
    Str written = str_trim(statement->value);
    if (str_has_char(lint_value->text, '"')) {
        finding_add_help(finding, "a string has one `\"` at each end, and `\\\"` for any inside");
        return;
    }
    if (statement_starts_append(statement, lint->release)) {
        finding_add_help(finding, "assign the whole string with `=`, in one pair of quotes");
        return;
    }
    finding_add_help(finding, "write `\"%s\"`", lint_quote_text(lint, written));
    /* Every other reference to the macro would get the quotes too. */
    bool is_safe =
        is_invalid && !statement->multiline && !str_has_char(lint_value->text, '\\') &&
        !str_has_char(lint_value->text, '\'') &&
        !assignment_has_self_reference(lint_value->value->assignment) &&
        !(lint_get_name_uses(lint, lint_value->name) & NAME_USE_REFERENCE) &&
        (!lint_value->symbol->knob || knob_get_type(lint_value->symbol->knob) == KNOB_EXPR ||
         knob_get_notes(lint_value->symbol->knob) & NOTE_ATTR);
    finding_add_edit(finding, statement_get_value_span(statement, 0, written.len),
                     str_printf(lint->arena, "\"%.*s\"", STR_ARG(written)), is_safe);
}

static void report_unquoted_string(Lint *lint, const LintValue *lint_value,
                                   const AdSyntaxError *error)
{
    bool is_expression = is_expression_like(lint_value->text);
    SyntaxError syntax_error = explain_syntax_error(lint, lint_value->text, error);
    Severity severity = release_has_feature(lint->release, FEATURE_PLAIN_TEXT_SUBMIT_EXPRS)
                            ? SEVERITY_WARNING
                            : SEVERITY_ERROR;
    Finding *finding = lint_report_with_severity(
        lint, severity, RULE_UNQUOTED_STRING, value_get_whole_span(lint_value->value),
        "%.*s is read as an expression, and `%s` is not a valid one",
        STR_ARG(lint_value->symbol->name), lint_quote_text(lint, lint_value->value->text));
    if (is_expression)
        finding_add_note(finding, lint_value_get_span(lint_value, syntax_error.part), "%s",
                         syntax_error.message);
    finding_add_note(finding, NO_SPAN, "the daemon ignores it and continues");
    if (!is_expression)
        suggest_quotes(lint, finding, lint_value, severity == SEVERITY_ERROR);
}

/* $$() is replaced when a job is matched, and what $(DOLLAR) protects when it is submitted. */
static bool has_deferred_reference(const LintValue *lint_value)
{
    return str_find(lint_value->text, STR("$$(")) != STR_NONE ||
           (lint_value->value->flags & VALUE_HAS_DOLLAR &&
            str_find(lint_value->text, STR("$(")) != STR_NONE);
}

/* Reports a chain of operators that exceeds HTCondor's nesting limit. Only first operands count, as
 * they are evaluated whatever the values are. */
static void check_operator_depth(Lint *lint, const LintValue *lint_value, const Expr *tree)
{
    if (lint_value->text.len <= LOW_MAX_DEPTH ||
        !release_has_feature(lint->release, FEATURE_OPERATOR_DEPTH_LIMIT))
        return;
    size_t depth = 0;
    for (; tree->kind == EXPR_BINARY || tree->kind == EXPR_UNARY || tree->kind == EXPR_PARENS ||
           tree->kind == EXPR_CONDITIONAL;
         tree = tree->children[0])
        depth++;
    if (depth <= LOW_MAX_DEPTH)
        return;
    Finding *finding = lint_report_finding(
        lint, RULE_BAD_EXPRESSION, value_get_whole_span(lint_value->value),
        "%.*s nests %zu operators, and fails to evaluate: from %d.%d.%d the limit is %d",
        STR_ARG(lint_value->name), depth,
        VERSION_ARG(feature_get_boundary(FEATURE_OPERATOR_DEPTH_LIMIT)), LOW_MAX_DEPTH);
    finding_add_help(finding, "group the terms in parentheses, or test a list with `member()`");
}

/* Returns the parsed expression, or reports the syntax error and returns NULL. */
static const Expr *parse_expression(Lint *lint, const LintValue *lint_value, bool is_attribute)
{
    AdSyntaxError error;
    const Expr *tree = classad_parse(lint->arena, lint_value->text, lint->dialect, &error);
    if (tree) {
        check_operator_depth(lint, lint_value, tree);
        return tree;
    }
    if (error.exceeds_limit)
        lint_report_finding(lint, RULE_LIMIT, value_get_whole_span(lint_value->value), "%.*s: %s",
                            STR_ARG(lint_value->name), error.message);
    else if (has_deferred_reference(lint_value) || lint_report_cause_instead(lint, lint_value))
        return nullptr;
    else if (is_attribute || (name_is_in_class(lint_value->name, CLASS_STRING_EXPRESSION) &&
                              !is_expression_like(lint_value->text)))
        report_unquoted_string(lint, lint_value, &error);
    else
        report_bad_expression(lint, lint_value, &error);
    return nullptr;
}

/* Returns true if `lint_value` looks like a word or a host name, and is not a known attribute. */
static bool is_bare_text(Lint *lint, const LintValue *lint_value, bool allows_any_attribute)
{
    Str text = str_trim(lint_value->text);
    size_t first = str_skip_class(text, 0, CHAR_WORD);
    for (size_t i = first; i < text.len; i++)
        if (!is_name_char(text.ptr[i]) && text.ptr[i] != '-')
            return false;
    Str word = str_slice(text, 0, first);
    const Symbol *macro = config_find_symbol(lint->config, word);
    return first && !is_digit(word.ptr[0]) && !(allows_any_attribute && first == text.len) &&
           !is_word_in_list(word, "true false undefined error MY TARGET") &&
           !attribute_match_ad_kinds(word) && !lint_is_advertised(lint, word) &&
           !strip_numbered_prefix(word, STR("SLOT")).len &&
           !(macro && macro != lint_value->symbol && macro->flags & SYMBOL_IS_SET);
}

static void report_bare_text(Lint *lint, const LintValue *lint_value)
{
    Finding *finding = lint_report_with_severity(
        lint, SEVERITY_WARNING, RULE_UNQUOTED_STRING, value_get_whole_span(lint_value->value),
        "`%s` is read as the name of an attribute, so %.*s is UNDEFINED",
        lint_quote_text(lint, lint_value->value->text), STR_ARG(lint_value->symbol->name));
    if (is_word_in_list(str_trim(lint_value->text), "yes no on off"))
        finding_add_help(finding, "write `true` or `false`");
    else
        suggest_quotes(lint, finding, lint_value, false);
}

static void check_expression_tree(Lint *lint, const LintValue *lint_value, const Expr *tree)
{
    if (tree->kind == EXPR_LITERAL)
        return;
    check_policy(lint, lint_value, tree);
    check_precedence(lint, lint_value, tree, false);
    check_conditional_result(lint, lint_value, tree);
}

static bool report_boolean_word(Lint *lint, const LintValue *lint_value, const Expr *tree)
{
    if (tree->kind != EXPR_ATTRIBUTE || !is_word_in_list(tree->name, "yes no on off") ||
        !is_boolean_knob(lint_value->symbol, lint_value->name))
        return false;
    Str suggestion = is_word_in_list(tree->name, "yes on") ? STR("true") : STR("false");
    Finding *finding =
        lint_report_finding(lint, RULE_BAD_TYPE, value_get_whole_span(lint_value->value),
                            "`%.*s` is not a valid boolean, so %.*s is UNDEFINED",
                            STR_ARG(tree->name), STR_ARG(lint_value->symbol->name));
    finding_add_help(finding, "write `%.*s`", STR_ARG(suggestion));
    lint_value_add_edit(finding, lint_value, str_trim(lint_value->text), suggestion,
                        !lint_is_used_as_text(lint, lint_value) &&
                            !lint_is_advertised(lint, tree->name));
    return true;
}

void check_expression(Lint *lint, const LintValue *lint_value)
{
    const Expr *tree = parse_expression(lint, lint_value, false);
    if (!tree || report_boolean_word(lint, lint_value, tree))
        return;
    if (tree->kind != EXPR_LITERAL && name_is_in_class(lint_value->name, CLASS_STRING_EXPRESSION) &&
        is_bare_text(lint, lint_value, name_is_in_class(lint_value->name, CLASS_COMPUTED_STRING)))
        report_bare_text(lint, lint_value);
    else
        check_expression_tree(lint, lint_value, tree);
}

void check_expression_syntax(Lint *lint, const LintValue *lint_value)
{
    parse_expression(lint, lint_value, false);
}

void check_advertised_value(Lint *lint, const LintValue *lint_value)
{
    const Expr *tree = parse_expression(lint, lint_value, true);
    if (tree && tree->kind != EXPR_LITERAL && is_bare_text(lint, lint_value, false))
        report_bare_text(lint, lint_value);
    else if (tree)
        check_expression_tree(lint, lint_value, tree);
}

static const AdFunction *find_nearest_function(const Lint *lint, Str name)
{
    const AdFunction *best = nullptr;
    unsigned min_distance = name.len > 5 ? 3 : 2;
    const AdFunction *function;
    for (size_t i = 0; (function = function_get_by_index(i)); i++) {
        unsigned distance = str_compute_edit_distance(name, str_from_c(function->name), 2);
        if (distance < min_distance && function_is_available(function, lint->dialect)) {
            min_distance = distance;
            best = function;
        }
    }
    return best;
}

bool is_valid_call(const Lint *lint, const Expr *call)
{
    const AdFunction *function = expr_get_function(call);
    return function_is_available(function, lint->dialect) &&
           function_can_accept_count(function, call->count);
}

void report_bad_call(Lint *lint, const Expr *call, Span span, ReportFunction *report)
{
    const AdFunction *function = expr_get_function(call);
    Version version = lint->release->version;
    if (function_is_available(function, lint->dialect)) {
        if (call->count < function->min_args && lint_has_hole_argument(lint, call))
            return;
        Finding *finding = report(lint, SEVERITY_ERROR, RULE_UNKNOWN_FUNCTION, span,
                                  "`%s` cannot take %u argument%s, so the call evaluates to ERROR",
                                  function->name, call->count, call->count == 1 ? "" : "s");
        finding_set_subject(finding, call->name);
        bool has_too_few = call->count < function->min_args;
        finding_add_help(finding, "it takes at %s %d", has_too_few ? "least" : "most",
                         has_too_few ? function->min_args : function->max_args);
        return;
    }
    bool may_be_added = (lint->is_incomplete && !lint->is_fragment) ||
                        is_any_member_assigned(lint, CLASS_USER_FUNCTIONS);
    const AdFunction *similar = function ? nullptr : find_nearest_function(lint, call->name);
    bool may_be_newer = !function && release_may_have_newer_names(lint->release);
    if (may_be_newer) {
        Release nearest = release_get_by_version(version);
        version = release_get_table_version(&nearest);
    }
    bool is_unproven = may_be_newer || (lint->is_fragment && !function && !similar);
    Severity severity = may_be_added  ? SEVERITY_NOTE
                        : is_unproven ? SEVERITY_WARNING
                                      : SEVERITY_ERROR;
    Finding *finding =
        report(lint, severity, RULE_UNKNOWN_FUNCTION, span,
               "HTCondor %d.%d.%d has no function `%s`, so the call evaluates to ERROR",
               VERSION_ARG(version), lint_quote_text(lint, call->name));
    if (may_be_newer)
        finding_add_note(finding, NO_SPAN, "the target, %d.%d.%d, may have added it",
                         VERSION_ARG(lint->release->version));
    if (function)
        finding_add_help(finding, "it needs a later release");
    if (similar)
        finding_add_help(finding, "did you mean `%s`?", similar->name);
    if (similar && span.source && str_equal(span_get_text(span), call->name))
        finding_add_edit(finding, span, str_from_c(similar->name), false);
}

typedef struct {
    Lint *lint;
    const LintValue *lint_value;
    bool are_valid;
} CallCheck;

static bool visit_call(void *context, const Expr *node, const Expr *parent)
{
    (void)parent;
    CallCheck *call_check = context;
    if (node->kind == EXPR_CALL && !is_valid_call(call_check->lint, node)) {
        Str name =
            str_slice(call_check->lint_value->text, node->start, node->start + node->name.len);
        report_bad_call(call_check->lint, node, lint_value_get_span(call_check->lint_value, name),
                        lint_report_with_severity);
        call_check->are_valid = false;
    }
    return true;
}

bool check_calls(Lint *lint, const LintValue *lint_value, const Expr *tree)
{
    CallCheck call_check = {lint, lint_value, true};
    expr_walk(lint->arena, tree, visit_call, &call_check);
    return call_check.are_valid;
}
