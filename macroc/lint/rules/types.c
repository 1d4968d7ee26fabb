/* Numbers, booleans, sizes and patterns that the daemon cannot read as such. */
#include "base/regex.h"
#include "lint/rules/checks.h"
#include "lint/value_usage.h"

#include <math.h>

DEFINE_RULE(BAD_TYPE, VALUES, 10, "bad-type", AS_ERROR, WITH_FIX,
            "a knob that takes a number or a boolean has neither",
            "The daemon exits when it first reads the knob, which may be long after it started; "
            "it does not fall back on the default. `yes`, `2GB`, `\"60\"` and `20,000` are all "
            "fatal. A constant expression is fine, and so are units in log sizes and cron periods.",
            "", "USE_SHARED_PORT = yes\n", "USE_SHARED_PORT = true\n",
            ON_PREPARED_VALUE(70, WHEN_SCALAR, check_type));

DEFINE_RULE(OUT_OF_RANGE, VALUES, 20, "out-of-range", AS_ERROR, NO_FIX,
            "a number is outside the range of its knob",
            "The daemon exits; it does not take the nearest allowed value. Most integer knobs "
            "have only 32 bits, and a dynamic group quota is a fraction from 0 to 1.",
            "", "JOB_START_COUNT = 0\n", "JOB_START_COUNT = 1\n");

static const char *describe_consumer(Lint *lint, const Knob *knob)
{
    Str daemons = knob ? knob_get_daemons(knob) : STR("");
    if (!daemons.len || str_has_char(daemons, ',') || str_has_char(daemons, '*'))
        return "a daemon that reads it";
    char *name = (char *)str_printf(lint->arena, "the %.*s", STR_ARG(daemons)).ptr;
    for (char *c = name; *c; c++)
        *c = (char)(*c == '_' ? ' ' : lowercase_char(*c));
    return name;
}

static const char *describe_bad_expression_effect(Lint *lint, Str name)
{
    if (strip_numbered_prefix(name, STR("SLOT_TYPE_")).len)
        return "the slots of this type get no such policy";
    if (name_is_in_class(name, CLASS_STARTD_POLICY))
        return release_has_feature(lint->release, FEATURE_SURVIVES_INVALID_POLICY) &&
                       !name_is_in_class(name, CLASS_REQUIRED_POLICY)
                   ? "the startd runs without this policy"
                   : "the startd exits";
    if (name_is_in_class(name, CLASS_NEGOTIATOR_POLICY))
        return "the negotiator exits";
    if (name_is_in_class(name, CLASS_JOB_POLICY))
        return "the schedd drops this policy, and continues without it";
    return "the daemon exits, or continues without this setting";
}

const char *describe_bad_value_effect(Lint *lint, const LintValue *lint_value)
{
    const Knob *knob = lint_value->symbol->knob;
    KnobType type = knob_get_type(knob);
    if (type == KNOB_EXPR)
        return describe_bad_expression_effect(lint, lint_value->name);
    if (knob_get_notes(knob) & NOTE_BYTES_OR_EXPR)
        return "jobs that rely on this default cannot be submitted";
    if (type == KNOB_ANY && !(knob_get_notes(knob) & NOTE_TF_THEN_BOOL))
        return "it is left out of the ad";
    if (knob_get_notes(knob) & NOTE_SLOT_TYPE)
        return "the slots do not get what was meant";
    if (type == KNOB_ATOI)
        return "the daemon takes the number that it starts with, or 0";
    if (knob_get_notes(knob) & NOTE_LOG)
        return "the daemon exits, or takes only the number that it starts with";
    if (type == KNOB_DURATION)
        return "the job is skipped";
    if (type == KNOB_LIST || type == KNOB_REGEX || knob_get_notes(knob) & NOTE_BYTES ||
        (type == KNOB_ENUM && !has_any_prefix(lint_value->name, "SEC_")))
        return "the daemon does not do what was meant";
    if (type != KNOB_ENUM && knob_is_family(knob) &&
        name_is_in_class(lint_value->name, CLASS_LENIENT_FAMILY) &&
        !name_is_in_class(lint_value->name, CLASS_STRICT_FAMILY))
        return "the daemon silently uses the default";
    return str_printf(lint->arena, "%s exits", describe_consumer(lint, knob)).ptr;
}

/* Returns the literal of `type` that `text` evidently means, or empty text. */
static Str infer_intended_value(Lint *lint, Str text, AdType type)
{
    if (text.len > 2 && (text.ptr[0] == '"' || text.ptr[0] == '\'') &&
        text.ptr[text.len - 1] == text.ptr[0]) {
        text = str_slice(text, 1, text.len - 1);
        if (number_read(lint->arena, lint->release, text, type).status == NUMBER_LITERAL)
            return text;
    }
    if (type == AD_BOOL && is_word_in_list(text, "yes on y t enabled"))
        return STR("true");
    if (type == AD_BOOL && is_word_in_list(text, "no off n f disabled"))
        return STR("false");
    return STR("");
}

static void suggest_number(Lint *lint, Finding *finding, const LintValue *lint_value, Str text)
{
    Str unit = str_trim(str_skip(text, str_skip_digits(text, 0)));
    const Symbol *macro = is_knob_name(text) ? config_find_symbol(lint->config, text) : nullptr;
    const ValueDetail *detail = lint_value->value->detail;
    if (macro && macro != lint_value->symbol && (macro->flags & SYMBOL_IS_SET || macro->builtin)) {
        Str replacement = STR_JOIN(lint->arena, STR("$("), text, STR(")"));
        finding_add_help(finding, "write `%.*s` for the value of that macro", STR_ARG(replacement));
        lint_value_add_edit(finding, lint_value, text, replacement, false);
    } else if (detail && detail->self_substitution_count &&
               detail->self_substitutions[0].start == detail->self_substitutions[0].end) {
        finding_add_help(
            finding, "nothing sets %.*s before it refers to itself%s", STR_ARG(lint_value->name),
            lint_value->symbol == lint->config->memory_symbol ? "; use `$(DETECTED_MEMORY)`" : "");
    } else if (unit.len == text.len) {
        return;
    } else if (str_has_prefix(unit, STR(","))) {
        finding_add_help(finding, "write a number without commas");
    } else if (str_equal(unit, STR("%"))) {
        finding_add_help(finding, "this knob takes no percentage; write a fraction or a product");
    } else if (is_knob_name(unit)) {
        finding_add_help(finding, "this knob takes no unit; multiply instead, as in `2 * 1024`");
    }
}

static Finding *report_bad_type(Lint *lint, const LintValue *lint_value, const char *expected)
{
    Str text = str_trim(lint_value->text);
    const Value *value = lint_value->value;
    /* A value that is just another macro was written there. */
    bool is_alias = value->substitution_count == 1 && value->substitutions->start == 0 &&
                    value->substitutions->end == value->text.len && value->substitutions->value &&
                    value->substitutions->value->symbol->knob &&
                    knob_get_type(value->substitutions->value->symbol->knob) ==
                        knob_get_type(lint_value->symbol->knob);
    const Symbol *named = is_alias ? value->substitutions->value->symbol : lint_value->symbol;
    Span span = value_get_whole_span(is_alias ? value->substitutions->value : value);
    Finding *finding = lint_report_finding(
        lint, RULE_BAD_TYPE, span.source ? span : lint_value_get_span(lint_value, text),
        "%.*s must be %s, but is `%s`", STR_ARG(named->name), expected,
        lint_quote_text(lint, value->text));
    finding_add_note(finding, NO_SPAN, "%s", describe_bad_value_effect(lint, lint_value));
    Span origin = lint_value_get_span(lint_value, text);
    if (!is_alias && origin.source && origin.source->kind != SOURCE_TEMPLATE &&
        lint_find_statement(lint, origin) != value->assignment->statement)
        finding_add_note(finding, origin, "the text comes from here");
    return finding;
}

static void report_bad_number(Lint *lint, const LintValue *lint_value, const NumberResult *number,
                              AdType type)
{
    if (number->limit) {
        lint_report_finding(lint, RULE_LIMIT, value_get_whole_span(lint_value->value), "%.*s: %s",
                            STR_ARG(lint_value->name), number->limit);
        return;
    }
    if (lint_report_cause_instead(lint, lint_value))
        return;
    const Expr *tree = classad_parse(lint->arena, lint_value->text, lint->dialect, nullptr);
    if (tree && !check_calls(lint, lint_value, tree))
        return;
    Finding *finding = report_bad_type(lint, lint_value,
                                       type == AD_BOOL  ? "true or false"
                                       : type == AD_INT ? "an integer"
                                                        : "a number");
    Str text = str_trim(lint_value->text);
    Str suggestion = lint_value->is_exact ? infer_intended_value(lint, text, type) : STR("");
    if (suggestion.len) {
        finding_add_help(finding, "write `%.*s`", STR_ARG(suggestion));
        lint_value_add_edit(finding, lint_value, text, suggestion,
                            !lint_is_used_as_text(lint, lint_value));
    } else {
        suggest_number(lint, finding, lint_value, text);
    }
}

static void check_range(Lint *lint, const LintValue *lint_value, const NumberResult *number)
{
    const Knob *knob = lint_value->symbol->knob;
    KnobRange range = knob_get_range(knob);
    if (knob_get_type(knob) == KNOB_INT) {
        range.min = fmax(range.min, INT32_MIN);
        range.max = fmin(range.max, INT32_MAX);
    }
    double amount =
        number->value.type == AD_INT ? (double)number->value.integer : number->value.real;
    if (number->is_impure || !(amount < range.min || amount > range.max) ||
        lint_report_cause_instead(lint, lint_value))
        return;
    bool is_low = amount < range.min;
    Finding *finding = lint_report_finding(
        lint, RULE_OUT_OF_RANGE, value_get_whole_span(lint_value->value),
        "%.*s is %.15g, but must be at %s %.15g", STR_ARG(lint_value->symbol->name), amount,
        is_low ? "least" : "most", is_low ? range.min : range.max);
    if (number->status != NUMBER_LITERAL)
        add_expansion_note(lint, finding, lint_value);
    finding_add_note(finding, NO_SPAN, "%s", describe_bad_value_effect(lint, lint_value));
    if (range.max == 1 && amount > 1 && amount <= 100)
        finding_add_help(finding, "it is a fraction: write %.15g for %.15g%%", amount / 100,
                         amount);
    else
        finding_add_help(finding, "choose a value from %.15g to %.15g", range.min, range.max);
}

static void check_number(Lint *lint, const LintValue *lint_value, AdType type)
{
    NumberResult number = number_read(lint->arena, lint->release, lint_value->text, type);
    if (!lint_value->is_exact && number.status != NUMBER_BAD_SYNTAX)
        number.status = NUMBER_EVALUATED;
    if (!number_is_valid(&number)) {
        report_bad_number(lint, lint_value, &number, type);
        return;
    }
    size_t before = lint->host_findings.list.count;
    if (number.status == NUMBER_EVALUATED)
        check_precedence(lint, lint_value, nullptr, true);
    if (type != AD_BOOL && lint_value->is_exact && lint->host_findings.list.count == before)
        check_range(lint, lint_value, &number);
}

/* Returns true if `text` is a number, optionally followed by a word that starts with one of
 * `units`. */
static bool is_quantity(Str text, bool allows_fraction, const char *units)
{
    Str rest = str_skip(text, text.len && (text.ptr[0] == '-' || text.ptr[0] == '+'));
    size_t digits = str_skip_digits(rest, 0);
    rest = str_skip(rest, digits);
    if (allows_fraction && str_has_prefix(rest, STR("."))) {
        size_t end = str_skip_digits(rest, 1);
        digits += end - 1;
        rest = str_skip(rest, end);
    }
    rest = str_trim_left(rest);
    return digits && str_skip_class(rest, 0, CHAR_ALPHA) == rest.len &&
           (!rest.len || strchr(units, uppercase_char(rest.ptr[0])));
}

/* Daemons ignore a trailing `.0`, but exit on a longer fraction. */
static bool is_log_size(Str text)
{
    text = str_slice(text, 0, text.len - (str_has_suffix(text, STR(".0")) ? strlen(".0") : 0));
    return !str_has_prefix(text, STR("-")) && is_quantity(text, false, "BKMGTSHDW");
}

static bool is_valid_unevaluated(Lint *lint, const Knob *knob, Str text)
{
    if (knob_get_type(knob) == KNOB_DURATION)
        return is_quantity(text, false, "SMH") && !str_has_char(text, ' ');
    if (knob_get_type(knob) == KNOB_SIZE)
        return knob_get_notes(knob) & NOTE_LOG ? is_log_size(text)
                                               : is_quantity(text, true, "BKMGT");
    return number_read(lint->arena, lint->release, text, AD_REAL).status == NUMBER_LITERAL;
}

/* Daemons do not evaluate these knobs, so arithmetic works only if macroc folds it. */
static void check_unevaluated_value(Lint *lint, const LintValue *lint_value)
{
    const Knob *knob = lint_value->symbol->knob;
    Str text = str_trim(lint_value->text);
    if (!lint_value->is_exact || is_valid_unevaluated(lint, knob, text))
        return;
    Str folded =
        str_trim(resolve_text(lint->config, lint->arena, lint_value->symbol, lint_value->value));
    if (is_valid_unevaluated(lint, knob, folded)) {
        report_folded_value(lint, lint_value->value, folded);
        return;
    }
    if (lint_report_cause_instead(lint, lint_value))
        return;
    Finding *finding = report_bad_type(lint, lint_value,
                                       knob_get_type(knob) == KNOB_ATOI ? "a plain number"
                                       : knob_get_type(knob) == KNOB_SIZE
                                           ? "a whole number, with a unit or without"
                                           : "a whole number, with `s`, `m` or `h` or without");
    NumberResult number = number_read(lint->arena, lint->release, text, AD_INT);
    if (number_is_valid(&number))
        finding_add_help(finding, "this knob is never evaluated; write `%lld`, or use `$INT()`",
                         (long long)number.value.integer);
}

void report_folded_value(Lint *lint, const Value *value, Str folded)
{
    if (lint->for_compile)
        return;
    Finding *finding =
        lint_report_finding(lint, RULE_NEEDS_COMPILE, value_get_whole_span(value),
                            "daemons never evaluate %.*s, so it is `%s` only once compiled",
                            STR_ARG(value->symbol->name), lint_quote_text(lint, folded));
    finding_add_help(finding, "put the arithmetic in a macro, and write `$INT(NAME)` here");
}

static void check_pattern(Lint *lint, const LintValue *lint_value)
{
    Str error_message;
    if (!lint_value->is_exact || name_is_in_class(lint_value->name, CLASS_UNCHECKED_REGEX) ||
        regex_compile(lint->arena, lint_value->text, 0, &error_message) ||
        lint_report_cause_instead(lint, lint_value))
        return;
    finding_add_note(report_bad_type(lint, lint_value, "a regular expression"), NO_SPAN, "%.*s",
                     STR_ARG(error_message));
}

static void check_mixed_type(Lint *lint, const LintValue *lint_value)
{
    uint32_t notes = knob_get_notes(lint_value->symbol->knob);
    Str text = str_trim(lint_value->text);
    if (notes & NOTE_TF_THEN_BOOL && !has_any_prefix(text, "t f"))
        check_number(lint, lint_value, AD_BOOL);
    else if (notes & NOTE_BYTES_OR_EXPR && !is_quantity(text, true, "BKMGT"))
        check_expression(lint, lint_value);
}

void check_type(Lint *lint, const LintValue *lint_value)
{
    switch (knob_get_type(lint_value->symbol->knob)) {
    case KNOB_INT:
    case KNOB_LONG:
        check_number(lint, lint_value, AD_INT);
        break;
    case KNOB_DOUBLE:
        check_number(lint, lint_value, AD_REAL);
        break;
    case KNOB_BOOL:
        check_number(lint, lint_value, AD_BOOL);
        break;
    case KNOB_ATOI:
    case KNOB_SIZE:
    case KNOB_DURATION:
        check_unevaluated_value(lint, lint_value);
        break;
    case KNOB_REGEX:
        check_pattern(lint, lint_value);
        break;
    default:
        check_mixed_type(lint, lint_value);
    }
}
