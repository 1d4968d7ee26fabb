/* values.h - queries about expanded values, for rules. */
#ifndef MACROC_LINT_VALUES_H
#define MACROC_LINT_VALUES_H

#include "lint/state.h"

typedef VEC(const Value *) ValueDependencies;

/* Returns `value` and every value that is substituted into it at any depth, without duplicates. */
ValueDependencies value_collect_dependencies(Lint *lint, const Value *value);

/* Returns whether the text of `value` is known, apart from the references that it still contains.
 */
bool is_value_determined(Lint *lint, const Value *value);

/* Sets `text` and `is_exact` of `lint_value`. Returns false if too little is known to check even
 * its syntax. */
[[nodiscard]] bool prepare_lint_value(Lint *lint, LintValue *lint_value);

/* Returns the source span of `part`, a slice of `lint_value->text`, following references. */
Span lint_value_get_span(const LintValue *lint_value, Str part);

/* Returns the span of `part`, a slice of `value->text`, in the knob's own statements. If `part`
 * came from a reference, returns the span of that reference. */
Span value_get_own_span(const Value *value, Str part);

/* Returns the span of the whole value in the last statement that assigns `value`. */
Span value_get_whole_span(const Value *value);

/* Returns the span of the name in the last statement that assigns `value`, which may be NULL. */
Span value_get_name_span(const Value *value);

/* Adds to `finding` an edit that replaces `part`, if `part` occurs verbatim in a source. */
void lint_value_add_edit(Finding *finding, const LintValue *lint_value, Str part, Str replacement,
                         bool is_safe);

/* Returns whether `value` depends on a reference, or self-reference, that is empty because no
 * source assigns its name. */
bool value_has_unset_reference(Lint *lint, const Value *value);

/* Call before reporting `lint_value` as invalid. If it depends on a misparsed line or an undefined
 * macro, reports that instead and returns true. In a fragment, the macro is not reported. */
bool lint_report_cause_instead(Lint *lint, const LintValue *lint_value);

/* As lint_report_cause_instead(), for an error that an empty reference cannot explain. */
bool lint_report_misparse_instead(Lint *lint, const LintValue *lint_value);

/* Adds to `finding` a note with the expanded value, if that differs from the source text. */
void add_expansion_note(Lint *lint, Finding *finding, const LintValue *lint_value);

/* Returns the value of the knob `name` for `subsystem`, or NULL if it has no symbol. */
const Value *lint_get_value(Lint *lint, const char *subsystem, Str name);

/* Returns whether `value` is non-NULL, and contains or may contain more than whitespace. */
static inline bool value_is_nonempty(const Value *value)
{
    return value && (str_trim(value->text).len || value->flags & (VALUE_UNKNOWN | VALUE_FAILED));
}

/* Returns whether the knob `name` is or may be true for `subsystem`. */
bool lint_can_be_true(Lint *lint, const char *subsystem, Str name);

/* The union of the items of some list knobs, over all daemons. */
typedef struct ListItemSet {
    Map items;
    bool is_partial; /* there may be others */
    bool is_from_facts;
    uint32_t host_generation;
} ListItemSet;

/* Returns the cached items of the knobs in `lists`, a space-separated string that must outlive
 * `lint`. */
const ListItemSet *lint_get_item_set(Lint *lint, Str lists);

static inline bool item_set_can_contain(const ListItemSet *item_set, Str item)
{
    return item_set->is_partial || map_get(&item_set->items, item);
}

/* Returns whether a list such as STARTD_ATTRS puts the macro `name` into an ad. */
bool lint_is_advertised(Lint *lint, Str name);

/* Returns whether `name` is a list of advertised macros, such as STARTD_ATTRS. */
bool is_attribute_list_name(Str name);

#endif
