#include "lint/values.h"

#include "diag/source_map.h"
#include "host/predefined.h"
#include "lint/holes.h"
#include "lint/report.h"
#include "lint/rules/checks.h"

constexpr int COST_PER_DEPENDENCY = 32;

ValueDependencies value_collect_dependencies(Lint *lint, const Value *value)
{
    ValueDependencies parts = {};
    Map seen = {.arena = lint->arena, .is_case_sensitive = true};
    VEC_PUSH(lint->arena, &parts, value);
    for (size_t next = 0; next < parts.count && lint->config->remaining_budget >= 0; next++) {
        value = parts.items[next];
        charge_budget(&lint->config->remaining_budget,
                      COST_PER_DEPENDENCY + value->substitution_count);
        for (size_t p = 0; p < value->substitution_count; p++) {
            const Substitution *substitution = &value->substitutions[p];
            if (substitution->value && map_add(&seen, ADDRESS_KEY(substitution->value)))
                VEC_PUSH(lint->arena, &parts, substitution->value);
        }
    }
    return parts;
}

bool is_value_determined(Lint *lint, const Value *value)
{
    if (!(value->flags & (VALUE_UNKNOWN | VALUE_FAILED)))
        return true;
    if (value->flags & (VALUE_FAILED | VALUE_NEEDS_RESCAN))
        return false;
    ValueDependencies parts = value_collect_dependencies(lint, value);
    VEC_EACH (part, &parts)
        if ((*part)->flags & VALUE_MAY_BE_EMPTY && (*part)->assignment)
            return false;
    return true;
}

static bool is_numeric_reference(const Reference *reference)
{
    if (reference->kind == REFERENCE_INT)
        return !str_has_char(reference->name, ',');
    FactId id = reference->kind == REFERENCE_MACRO ? predefined_find_id(reference->name) : ID_NONE;
    return reference->kind == REFERENCE_RANDOM_INTEGER ||
           (id != ID_NONE && (predefined_facts[id].type == FACT_TYPE_COUNT ||
                              predefined_facts[id].type == FACT_TYPE_NUMBER));
}

static bool is_plain_fact(const Reference *reference)
{
    return reference->kind == REFERENCE_MACRO && predefined_find_id(reference->name) != ID_NONE;
}

/* Replaces each reference in `*text` with digits, if that cannot change whether it parses. */
static bool mask_unknowns(Lint *lint, Str *text)
{
    char *masked = arena_copy_c_string(lint->arena, *text);
    bool in_string = false;
    size_t at = 0;
    Reference reference;
    for (Str rest = *text; reference_find_next(&rest, &reference);) {
        for (; text->ptr + at < reference.text.ptr; at++)
            in_string ^= is_quote_at(*text, at);
        if (!is_numeric_reference(&reference) && !(in_string && is_plain_fact(&reference)))
            return false;
        memset(masked + at, '1', reference.text.len);
    }
    text->ptr = masked;
    return true;
}

bool prepare_lint_value(Lint *lint, LintValue *lint_value)
{
    const Value *value = lint_value->value;
    lint_value->text = value_get_text(lint->config, value);
    lint_value->is_exact = !(value->flags & (VALUE_UNKNOWN | VALUE_FAILED));
    if (!lint_value->is_exact &&
        !(is_value_determined(lint, value) &&
          (!lint->config->has_template || !text_has_hole(lint_value->text) ||
           lint_mask_holes(lint, &lint_value->text)) &&
          mask_unknowns(lint, &lint_value->text)))
        return false;
    return str_trim(lint_value->text).len > 0;
}

Span value_get_whole_span(const Value *value)
{
    if (!value->assignment || !value->assignment->statement)
        return NO_SPAN;
    return statement_get_value_span(value->assignment->statement, 0, STR_NONE);
}

Span value_get_name_span(const Value *value)
{
    if (!value || !value->assignment || !value->assignment->statement)
        return NO_SPAN;
    return statement_get_name_span(value->assignment->statement);
}

Span lint_value_get_span(const LintValue *lint_value, Str part)
{
    const Value *value = lint_value->value;
    Span span = NO_SPAN;
    if (lint_value->text.len == value->text.len)
        span = value_get_text_span(value, (size_t)(part.ptr - lint_value->text.ptr), part.len);
    return span.source ? span : value_get_whole_span(value);
}

Span value_get_own_span(const Value *value, Str part)
{
    size_t offset = (size_t)(part.ptr - value->text.ptr);
    const Substitution *substitution = value_find_substitution_before(value, offset);
    if (substitution && offset < substitution->end)
        return value_get_raw_span(value, substitution->raw_start, substitution->raw_end);
    size_t start = substitution ? substitution->raw_end + offset - substitution->end : offset;
    return value_get_raw_span(value, start, start + part.len);
}

void lint_value_add_edit(Finding *finding, const LintValue *lint_value, Str part, Str replacement,
                         bool is_safe)
{
    Span span = lint_value_get_span(lint_value, part);
    if (!span.source || !str_equal(span_get_text(span), part))
        return;
    /* Text from a reference may be used elsewhere, where it must not change. */
    Span own = value_get_whole_span(lint_value->value);
    bool is_own = own.source == span.source && own.start <= span.start && span.end <= own.end;
    finding_add_edit(finding, span, replacement, is_safe && is_own);
}

void add_expansion_note(Lint *lint, Finding *finding, const LintValue *lint_value)
{
    const Value *value = lint_value->value;
    const Statement *statement = value->assignment ? value->assignment->statement : nullptr;
    if (!statement || (str_equal(statement->value, value->text) && !is_in_template(statement)))
        return;
    Span assignment_span = assignment_get_span(value->assignment);
    bool is_elsewhere = assignment_span.source != finding->span.source ||
                        finding->span.start < statement->span.start ||
                        finding->span.start > statement->span.end;
    finding_add_note(
        finding, is_elsewhere && !is_in_template(statement) ? assignment_span : NO_SPAN,
        "%.*s becomes `%s`", STR_ARG(lint_value->symbol->name), lint_quote_text(lint, value->text));
}

static const Finding *find_root_cause(const Lint *lint, const Value *value)
{
    const Finding *cause =
        value->assignment ? lint_get_root_cause(lint, value->assignment->statement) : nullptr;
    for (size_t i = 0; !cause && value->detail && i < value->detail->self_substitution_count; i++) {
        const Assignment *earlier = value->detail->self_substitutions[i].previous;
        cause = earlier ? lint_get_root_cause(lint, earlier->statement) : nullptr;
    }
    return cause;
}

static Finding *report_first_undefined(Lint *lint, const Value *value)
{
    bool in_string = false;
    size_t at = 0;
    for (size_t i = 0; i < value->substitution_count; i++) {
        const Substitution *substitution = &value->substitutions[i];
        for (; at < substitution->start; at++)
            in_string ^= is_quote_at(value->text, at);
        /* An empty expansion inside a string literal is still a valid string. */
        if (substitution->outcome == SUBSTITUTION_UNDEFINED &&
            (!in_string || substitution->is_indirect))
            return report_undefined_macro(lint, value, substitution, SEVERITY_ERROR);
    }
    return nullptr;
}

static Finding *escalate_root_cause(Lint *lint, const Value *value)
{
    ValueDependencies parts =
        lint->root_causes.count ? value_collect_dependencies(lint, value) : (ValueDependencies){};
    VEC_EACH (part, &parts) {
        const Finding *cause = find_root_cause(lint, *part);
        if (cause)
            return lint_escalate_finding(lint, cause, SEVERITY_ERROR);
    }
    return nullptr;
}

bool lint_report_misparse_instead(Lint *lint, const LintValue *lint_value)
{
    return escalate_root_cause(lint, lint_value->value) != nullptr;
}

bool value_has_unset_reference(Lint *lint, const Value *value)
{
    ValueDependencies parts = value_collect_dependencies(lint, value);
    VEC_EACH (part, &parts) {
        for (size_t i = 0; i < (*part)->substitution_count; i++) {
            const Substitution *substitution = &(*part)->substitutions[i];
            if (substitution->value && !substitution->has_default &&
                !substitution->value->assignment && !substitution->value->text.len)
                return true;
        }
        const ValueDetail *detail = (*part)->detail;
        for (size_t i = 0; detail && i < detail->self_substitution_count; i++) {
            const SelfSubstitution *self_substitution = &detail->self_substitutions[i];
            if (!self_substitution->previous && self_substitution->start == self_substitution->end)
                return true;
        }
    }
    return false;
}

bool lint_report_cause_instead(Lint *lint, const LintValue *lint_value)
{
    const Value *value = lint_value->value;
    Finding *finding = escalate_root_cause(lint, value);
    if (finding && finding->severity == SEVERITY_NOTE)
        return true; /* a placeholder */
    /* No definition in another file is expected to close a bracket. */
    if (!finding && lint->is_fragment)
        return value_has_unset_reference(lint, value) &&
               !find_unmatched_bracket(lint->arena, value->text).len;
    ValueDependencies parts = value->flags & VALUE_USES_UNDEFINED
                                  ? value_collect_dependencies(lint, value)
                                  : (ValueDependencies){};
    for (size_t i = 0; !finding && i < parts.count; i++)
        finding = report_first_undefined(lint, parts.items[i]);
    if (finding)
        finding_add_note(finding, NO_SPAN, "%.*s becomes `%s`, which is not valid: %s",
                         STR_ARG(lint_value->symbol->name), lint_quote_text(lint, value->text),
                         describe_bad_value_effect(lint, lint_value));
    return finding != nullptr;
}

const Value *lint_get_value(Lint *lint, const char *subsystem, Str name)
{
    Config *config = lint->config;
    Symbol *symbol = config_find_symbol(config, name);
    if (!symbol)
        return nullptr;
    const Value *value = view_get_value(config->default_view, symbol);
    if (!value->prefix_dependencies)
        return value;
    return view_get_value(config_get_view_by_name(config, str_from_c(subsystem), STR("")), symbol);
}

bool lint_can_be_true(Lint *lint, const char *subsystem, Str name)
{
    const Value *value = lint_get_value(lint, subsystem, name);
    if (!value_is_nonempty(value))
        return false;
    TypedValue typed = resolve_typed_value(lint->config, lint->arena, value, AD_BOOL);
    return typed.status != TYPED_VALID || typed.number.value.boolean;
}

static void add_items(Lint *lint, ListItemSet *item_set, const Value *value)
{
    item_set->is_partial |= (value->flags & (VALUE_UNKNOWN | VALUE_FAILED)) != 0;
    Str rest = value_get_text(lint->config, value);
    for (Str item; str_next_item(&rest, &item);) {
        /* SUBMIT_ATTRS also accepts the syntax of a submit file. */
        size_t prefix_length = item.ptr[0] == '+'                        ? 1
                               : str_has_prefix_nocase(item, STR("MY.")) ? 3
                                                                         : 0;
        map_put(&item_set->items, str_skip(item, prefix_length), (void *)value);
    }
}

static void fill_item_set(Lint *lint, ListItemSet *item_set, Str lists)
{
    Config *config = lint->config;
    Arena *arena = item_set->host_generation ? config->host_arena : config->arena;
    *item_set =
        (ListItemSet){.items = {.arena = arena}, .host_generation = config->host_generation};
    DependencyScope scope;
    dependency_scope_begin(&scope, config);
    for (Str name; str_next_item(&lists, &name);) {
        Symbol *symbol = config_intern_symbol(config, name);
        Views views = config_list_symbol_views(config, lint->arena, symbol);
        Str last = {};
        VEC_EACH (view, &views) {
            const Value *value = view_get_value(*view, symbol);
            if (!last.ptr || !str_equal(last, value->text))
                add_items(lint, item_set, value);
            last = value->text;
        }
    }
    item_set->is_from_facts = dependency_scope_end_isolated(&scope);
}

const ListItemSet *lint_get_item_set(Lint *lint, Str lists)
{
    MapEntry *entry = map_ensure_entry(&lint->item_sets, lists);
    ListItemSet *item_set = entry->value =
        entry->value ? entry->value : NEW(lint->config->arena, ListItemSet);
    if (!item_set->host_generation ||
        (item_set->is_from_facts && item_set->host_generation != lint->config->host_generation))
        fill_item_set(lint, item_set, lists);
    if (item_set->is_from_facts)
        config_record_host_dependency(lint->config);
    return item_set;
}

bool lint_is_advertised(Lint *lint, Str name)
{
    if (!lint->attribute_list_names.len)
        return false;
    if (!lint->advertised || lint->advertised->is_from_facts)
        lint->advertised = lint_get_item_set(lint, buf_get_str(&lint->attribute_list_names));
    return map_get(&lint->advertised->items, name);
}

bool is_attribute_list_name(Str name)
{
    if (name.len <= strlen("_ATTRS") || name.ptr[name.len - strlen("_ATTRS")] != '_' ||
        uppercase_char(name.ptr[name.len - 2]) != 'R' ||
        !strchr("TP", uppercase_char(name.ptr[name.len - 3])) ||
        !has_any_suffix(name, "_ATTRS _EXPRS"))
        return false;
    Str stem = str_slice(name, 0, name.len - strlen("_ATTRS"));
    return catalog_is_subsystem(stem) || str_equal_nocase(name, STR("NEGOTIATOR_MATCH_EXPRS")) ||
           catalog_is_subsystem(str_skip(stem, str_find_last_char(stem, '_') + 1));
}
