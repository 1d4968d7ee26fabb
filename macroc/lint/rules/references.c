/* References that are undefined, or that work only after compilation. */
#include "host/probe_facts.h"
#include "lint/rules/checks.h"
#include "lint/spelling.h"

DEFINE_RULE(UNDEFINED_MACRO, MACROS, 20, "undefined-macro", AS_WARNING, NO_FIX,
            "a reference names a macro that nothing defines",
            "HTCondor silently expands it to empty text. It is an error if the value is then not "
            "valid, and a note if a source was not read. In a fragment, only a name that is one "
            "edit away from a defined one is reported. HTCondor has no value for `$(MEMORY)` "
            "unless the site sets one; `$(DETECTED_MEMORY)` always works.\n"
            "Write `$(NAME:default)`, or `$(NAME:)`, for a macro that may be missing.",
            "", "TOO_MANY_STARTS = NumJobStarts > 10\nSYSTEM_PERIODIC_HOLD = $(TOO_MANYSTARTS)\n",
            "TOO_MANY_STARTS = NumJobStarts > 10\nSYSTEM_PERIODIC_HOLD = $(TOO_MANY_STARTS)\n",
            ON_VALUE(10, WHEN_HAS_REFERENCES, check_references));

/* Shorter names are often one edit apart by chance. */
static constexpr size_t MIN_TYPO_LENGTH = 6;

/* Returns a knob name that is similar to `name` and has a value, or empty text. */
static Str find_similar_knob(Lint *lint, Str name)
{
    SimilarKnob similar_knobs[4];
    size_t count = catalog_find_similar_knobs(name, similar_knobs, COUNT(similar_knobs));
    for (size_t i = 0; i < count && similar_knobs[i].similarity != SIMILAR_LAST_WORD; i++) {
        Str other = knob_get_name(similar_knobs[i].knob);
        const Symbol *set = config_find_symbol(lint->config, other);
        BuiltinDefault builtin;
        if ((set && set->flags & SYMBOL_IS_SET) ||
            knob_get_notes(similar_knobs[i].knob) & NOTE_BUILTIN ||
            (release_find_builtin(lint->release, other, str_hash_nocase(other), &builtin) &&
             builtin.text.len))
            return other;
        if (str_equal(other, STR("MEMORY")))
            return STR("DETECTED_MEMORY");
    }
    return STR("");
}

/* Adds help on how to supply the fact `name`, which the built-in `probe` sets unless it is NULL.
 * Only `lint` is told to declare it: in a flat file, a declared fact stays a reference. */
static void suggest_fact(const Lint *lint, Finding *finding, Str name, const char *probe)
{
    bool is_lint = lint->config->options.allow_unknown_values;
    if (!probe && is_lint)
        finding_add_help(finding, "if a probe or another program sets it, pass `--declare %.*s`",
                         STR_ARG(name));
    else if (!probe)
        finding_add_help(finding, "if it is a fact of the host, pass `--fact %.*s=VALUE`",
                         STR_ARG(name));
    else if (is_lint)
        finding_add_help(finding,
                         "the probe %s sets it, and lint runs no probe: pass `--declare %.*s`",
                         probe, STR_ARG(name));
    else if (facts_is_local_host(lint->config->facts))
        finding_add_help(finding, "a probe sets it: pass `--probe %s`", probe);
    else
        finding_add_help(finding,
                         "a probe sets it: run `macroc facts --probe %s` on the host, and add the "
                         "output to its facts",
                         probe);
}

static void suggest_name(Lint *lint, Finding *finding, const Symbol *owner, Str name, Span span)
{
    const Symbol *similar = lint_find_similar_macro(lint, name);
    similar = similar == owner ? nullptr : similar;
    Str suggestion = str_equal_nocase(name, STR("MEMORY")) ? STR("DETECTED_MEMORY")
                     : similar                             ? similar->name
                                                           : find_similar_knob(lint, name);
    Version last;
    const Knob *knob = catalog_find_knob(name, str_hash_nocase(name));
    if (knob_get_notes(knob) & NOTE_MACRO && knob_get_last_series(knob, &last)) {
        finding_add_help(finding, "it was built in up to release %s; set it here",
                         format_release_boundary(lint->arena, last).ptr);
        return;
    }
    const char *probe = probe_find_by_fact(lint->arena, name);
    if (!probe && !suggestion.len)
        finding_add_help(finding, "set it, or write `$(%.*s:DEFAULT)` if it may be missing",
                         STR_ARG(name));
    if (probe || !suggestion.len) {
        suggest_fact(lint, finding, name, probe);
        return;
    }
    Span definition = assignment_get_span(lint_get_last_assignment(lint, similar));
    if (similar && definition.source && str_equal(suggestion, similar->name))
        finding_add_note(finding, definition, "a similar name is defined here");
    finding_add_help(finding, "did you mean `%.*s`?", STR_ARG(suggestion));
    if (str_equal_nocase(span_get_text(span), name))
        finding_add_edit(finding, span, suggestion, false);
}

static Span get_reference_name_span(const Value *owner, const Substitution *substitution)
{
    Str reference = str_slice(owner->raw, substitution->raw_start, substitution->raw_end);
    size_t at = str_find_nocase(str_skip(reference, 2), substitution->symbol->name);
    if (at == STR_NONE)
        return value_get_raw_span(owner, substitution->raw_start, substitution->raw_end);
    size_t start = substitution->raw_start + 2 + at;
    return value_get_raw_span(owner, start, start + substitution->symbol->name.len);
}

/* Returns whether the undefined `name` is one edit away from a built-in macro, or from a macro that
 * the sources set and never use. A name that differs in a digit is not a typo. */
static bool is_misspelled_reference(Lint *lint, const Symbol *owner, Str name)
{
    if (catalog_find_knob(name, str_hash_nocase(name)) || name.len < MIN_TYPO_LENGTH)
        return false;
    const Symbol *similar = lint_find_similar_macro(lint, name);
    if (similar && !similar->knob && lint_get_name_uses(lint, similar->name) & NAME_USE_REFERENCE)
        return false;
    Str other = similar ? similar->name : find_similar_knob(lint, name);
    return other.len && !str_equal_nocase(other, owner->name) &&
           str_compute_edit_distance(name, other, 1) == 1 &&
           !str_equal_nocase(strip_digits(lint, name), strip_digits(lint, other));
}

Finding *report_undefined_macro(Lint *lint, const Value *owner, const Substitution *substitution,
                                Severity severity)
{
    Str name = substitution->symbol->name;
    Span span = get_reference_name_span(owner, substitution);
    /* A template that does not exist may have been meant to set it, unless it is a plain typo. */
    bool may_be_defined =
        (lint->is_incomplete && !lint->is_fragment) ||
        (lint->is_template_missing && substitution->symbol != lint->config->memory_symbol &&
         !lint_find_similar_macro(lint, name));
    bool may_be_newer =
        !release_has_exact_table(lint->release) && release_may_have_newer_names(lint->release) &&
        substitution->symbol != lint->config->memory_symbol && !lint_find_similar_macro(lint, name);
    /* A start-up script in the repository may define it, in the environment or in a new file. */
    if (lint->config->options.is_discovered)
        severity = SEVERITY_WARNING;
    Finding *finding = lint_report_with_severity(
        lint, may_be_defined || may_be_newer ? SEVERITY_NOTE : severity, RULE_UNDEFINED_MACRO, span,
        "`%s` is not defined, so it expands to nothing", lint_quote_text(lint, name));
    if (!finding->rule)
        return span.source ? finding : nullptr;
    finding_set_subject(finding, name);
    if (may_be_defined)
        finding_add_note(finding, NO_SPAN, "a source that was not read may define it");
    else if (may_be_newer)
        finding_add_note(finding, NO_SPAN, "HTCondor %d.%d.%d may have a default for it",
                         VERSION_ARG(lint->release->version));
    suggest_name(lint, finding, owner->symbol, name, span);
    return finding;
}

static bool is_separator(Str text, size_t at)
{
    return at >= text.len || is_space(text.ptr[at]) || text.ptr[at] == ',';
}

/* Returns true if the configuration appears to expect that the macro may be undefined. */
static bool is_optional_reference(Lint *lint, const LintValue *lint_value,
                                  const Substitution *substitution)
{
    const Symbol *symbol = substitution->symbol;
    Str raw = lint_value->value->raw;
    bool is_whole_item = is_separator(raw, substitution->raw_start - (size_t)1) &&
                         is_separator(raw, substitution->raw_end);
    if (symbol->prefix_dependencies || has_any_prefix(symbol->name, "MY. TARGET.") ||
        (symbol->knob && is_whole_item && symbol != lint->config->memory_symbol))
        return true;
    return lint_get_name_uses(lint, symbol->name) & (NAME_USE_CONDITION | NAME_USE_ASSIGNED) ||
           (!lint_value->symbol->knob &&
            (lint_get_name_uses(lint, lint_value->name) & NAME_USE_PER_JOB ||
             lint_get_name_uses(lint, symbol->name) & NAME_USE_PER_JOB));
}

static bool check_undefined_reference(Lint *lint, const LintValue *lint_value,
                                      const Substitution *substitution)
{
    const Value *value = lint_value->value;
    if (lint_get_root_cause(lint, value->assignment->statement) ||
        is_optional_reference(lint, lint_value, substitution) ||
        (lint->is_fragment &&
         !is_misspelled_reference(lint, lint_value->symbol, substitution->symbol->name)))
        return false;
    Finding *finding = report_undefined_macro(lint, value, substitution, SEVERITY_WARNING);
    if (finding && str_trim(value->text).len)
        add_expansion_note(lint, finding, lint_value);
    return true;
}

DEFINE_RULE(NEEDS_COMPILE, MACROS, 40, "needs-compile", AS_WARNING, WITH_FIX,
            "a line works only after `macroc compile`",
            "It uses one of macroc's additions: `$(MEMORY)` where the site sets none, arithmetic "
            "in a knob that daemons never evaluate, a template that is not in HTCondor, or a "
            "byte-order mark. That is right for a source that is always compiled, and wrong for "
            "a file that daemons read. `compile` never reports it; `--native` reports what the "
            "daemon would make of the line.",
            "", "VM_MEMORY = $(MEMORY) * 0.9\n", "VM_MEMORY = $(DETECTED_MEMORY) * 0.9\n");

static void report_memory_reference(Lint *lint, Span span)
{
    Finding *finding = lint_report_finding(lint, RULE_NEEDS_COMPILE, span,
                                           "`$(MEMORY)` is the detected memory only once compiled");
    finding_add_note(finding, NO_SPAN,
                     "a daemon that reads this file itself expands it to nothing");
    finding_add_help(finding, "write `DETECTED_MEMORY`, which works either way");
    size_t at = span.source ? str_find_nocase(span_get_text(span), STR("(MEMORY")) : STR_NONE;
    if (at != STR_NONE)
        finding_add_edit(
            finding,
            source_get_slice_span(span.source, str_slice(span_get_text(span), at + 1, at + 7)),
            STR("DETECTED_MEMORY"), !lint->is_incomplete);
}

static void check_memory_references(Lint *lint, const Value *value)
{
    const Symbol *memory = lint->config->memory_symbol;
    for (size_t i = 0; i < value->substitution_count; i++) {
        const Substitution *substitution = &value->substitutions[i];
        if (substitution->symbol == memory && !substitution->has_default &&
            (!substitution->value || substitution->value->symbol != memory))
            report_memory_reference(
                lint, value_get_raw_span(value, substitution->raw_start, substitution->raw_end));
    }
    for (size_t i = 0;
         value->symbol == memory && value->detail && i < value->detail->self_substitution_count;
         i++) {
        const SelfSubstitution *self_substitution = &value->detail->self_substitutions[i];
        Span span = statement_get_value_span(self_substitution->assignment->statement,
                                             self_substitution->source_start,
                                             self_substitution->source_end);
        if (str_equal(str_slice(value->raw, self_substitution->start, self_substitution->end),
                      STR("$(DETECTED_MEMORY)")) &&
            !self_substitution->previous && !str_has_char(span_get_text(span), ':'))
            report_memory_reference(lint, span);
    }
}

static void check_evaluated_value(Lint *lint, const LintValue *referrer, const Value *value)
{
    LintValue lint_value = {.symbol = value->symbol, .view = referrer->view, .value = value};
    lint_value.name = strip_name_prefix(value->symbol->name);
    if (prepare_lint_value(lint, &lint_value))
        check_precedence(lint, &lint_value, nullptr, true);
}

/* Few values call a function, so the set is made only when one does. */
static bool is_first_use(Lint *lint, Map **seen, const Substitution *substitution)
{
    if (!*seen) {
        *seen = NEW(lint->arena, Map);
        **seen = (Map){.arena = lint->arena, .is_case_sensitive = true};
    }
    return map_add(*seen, ADDRESS_KEY(substitution->value));
}

void check_references(Lint *lint, LintValue *lint_value)
{
    const Value *value = lint_value->value;
    unsigned report_count = 0;
    Map *evaluated = nullptr;
    for (size_t p = 0; p < value->substitution_count; p++) {
        const Substitution *substitution = &value->substitutions[p];
        if (substitution->outcome == SUBSTITUTION_UNDEFINED &&
            report_count < 4 * MAX_FINDINGS_PER_STATEMENT)
            report_count += check_undefined_reference(lint, lint_value, substitution);
        else if ((substitution->kind == REFERENCE_INT || substitution->kind == REFERENCE_REAL ||
                  substitution->kind == REFERENCE_EVAL) &&
                 substitution->value &&
                 (substitution->value->substitution_count || substitution->value->detail) &&
                 is_first_use(lint, &evaluated, substitution))
            check_evaluated_value(lint, lint_value, substitution->value);
    }
    if (value->flags & VALUE_USES_MEMORY && !lint->for_compile)
        check_memory_references(lint, value);
}
