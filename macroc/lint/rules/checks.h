/* checks.h - the functions that several rule files, or the walk in lint.c, share. A hook is
 * declared by its DEFINE_RULE row instead. */
#ifndef MACROC_LINT_RULES_CHECKS_H
#define MACROC_LINT_RULES_CHECKS_H

#include "lint/hooks.h"
#include "lint/report.h"
#include "lint/sources.h"
#include "lint/values.h"
#include "release/name_classes.h"

/* Returns false if the file contents `text` cannot match template-residue. */
bool can_contain_template_marker(Str text);

/* Records `cause`, which ended `statement` too early, as the root cause of errors in the next
 * line. */
void attach_cause_to_next_line(Lint *lint, const ConfigFile *file, const Statement *statement,
                               Finding *cause);

/* Checks of a `symbol` that the sources set. */
bool check_knob_is_read(Lint *lint, Symbol *symbol); /* returns false if no daemon reads it */
void check_shadowing(Lint *lint, const Symbol *prefixed, Str subsystem, Str name);
void check_slot_type_spelling(Lint *lint, const Symbol *symbol);
void check_prefix_spelling(Lint *lint, const Symbol *symbol, Str prefix, Str name);

/* Checks the name in `statement`, which is not executed on this host. */
void check_statement_spelling(Lint *lint, const Statement *statement);

typedef enum {
    ENTRY_IN_USE,   /* listed, or not a list entry */
    ENTRY_UNLISTED, /* no daemon reads it */
    ENTRY_IS_MACRO, /* a site macro whose name matches an entry's pattern */
} EntryUse;

/* Return how the list entry or group knob `symbol` is used. The first reports an unlisted entry. */
EntryUse check_entry_is_listed(Lint *lint, Symbol *symbol);
EntryUse get_group_knob_use(Lint *lint, const Symbol *symbol);

/* Checks of one value. A const `lint_value` must have been through prepare_lint_value(). */
void check_type(Lint *lint, const LintValue *lint_value);
void check_expression(Lint *lint, const LintValue *lint_value);
void check_expression_syntax(Lint *lint, const LintValue *lint_value);
void check_transform(Lint *lint, LintValue *lint_value);
void check_classad(Lint *lint, const LintValue *lint_value);

/* Reports a value that the target release treats differently than earlier releases did.
 * Returns true if that release ignores the value. */
bool check_changed_behavior(Lint *lint, Symbol *symbol);

/* Checks the reference `node`, a child of `parent` (or NULL), against the target release. `own_ads`
 * has the AdKind bit of the ad that this host builds for the expression, or is 0 if the expression
 * tests whether the attribute is defined. */
void check_attribute_release(Lint *lint, const LintValue *lint_value, const Expr *node,
                             const Expr *parent, unsigned own_ads);

/* Checks of `tree`, the parsed text of `lint_value`. */
bool check_calls(Lint *lint, const LintValue *lint_value,
                 const Expr *tree); /* returns true if all calls are valid */
void check_policy(Lint *lint, const LintValue *lint_value, const Expr *tree);
void check_conditional_result(Lint *lint, const LintValue *lint_value, const Expr *tree);

/* Reports operators that split a substituted macro. If `tree` is NULL, the text is parsed on
 * demand. `is_number` makes a changed constant result an error. */
void check_precedence(Lint *lint, const LintValue *lint_value, const Expr *tree, bool is_number);

/* Returns true if the sources assign any knob of `name_class`, which must have no patterns. */
bool is_any_member_assigned(Lint *lint, NameClass name_class);

/* Imports the findings of the loader. */
void check_load_findings(Lint *lint);

/* Reports that `substitution` in the value `owner` is undefined. Returns the finding, or NULL if it
 * has no source location. */
Finding *report_undefined_macro(Lint *lint, const Value *owner, const Substitution *substitution,
                                Severity severity);

/* Reports that `value` equals `folded` only after compilation. */
void report_folded_value(Lint *lint, const Value *value, Str folded);

/* Reports the name in `statement` as a misspelling of `suggestion`. */
void report_misspelled_knob(Lint *lint, const Statement *statement, Str suggestion);

/* Returns true if the target release has the function of `call` and accepts its argument count. */
bool is_valid_call(const Lint *lint, const Expr *call);

/* Reports the invalid `call` at `span` through `report`. */
void report_bad_call(Lint *lint, const Expr *call, Span span, ReportFunction *report);

/* Returns the effect of an invalid `lint_value` as a clause, such as "the startd exits". */
const char *describe_bad_value_effect(Lint *lint, const LintValue *lint_value);

/* Returns true if `condition`, the text after `if`, has an operator outside its references. */
bool has_condition_operator(Lint *lint, Str condition);

/* Returns the item of the access list `list` that matches every user of every host, or empty
 * text. */
Str find_wildcard_item(Str list);

/* Returns true if the host may lose a function or a protection when the knob `symbol` is
 * ignored. `replacement` is the name of its successor, and may be empty. */
bool is_setting_lost(Lint *lint, Symbol *symbol, Str replacement);

/* Returns false if a true result of is_setting_lost() for the same arguments depends on a hole,
 * another unknown value or an unread source. */
bool is_loss_certain(Lint *lint, Symbol *symbol, Str replacement);

/* Returns the unmatched parenthesis, bracket, brace or quote in `text`, or an empty slice. */
Str find_unmatched_bracket(Arena *arena, Str text);

typedef struct {
    Str part;
    const char *message;
} SyntaxError;

/* Return the responsible slice and a message for `text`, which failed to parse with `error`, or for
 * the result `bracket` of find_unmatched_bracket(). */
SyntaxError explain_syntax_error(Lint *lint, Str text, const AdSyntaxError *error);
SyntaxError explain_unmatched_bracket(Lint *lint, Str bracket);

/* Returns true if the expression knob `symbol` is a condition. `name` has no prefix. */
bool is_boolean_knob(const Symbol *symbol, Str name);

/* Returns true if `origin` is a file of a configuration directory that is named like a backup, a
 * template or a README. */
bool is_stray_origin(const Lint *lint, const Origin *origin);

/* Returns `name` without its digits, in `lint->arena`. */
Str strip_digits(Lint *lint, Str name);

/* In a discovered tree, if the value of `statement` has a placeholder, records a note as the root
 * cause of its findings and returns true. */
bool attach_placeholder_cause(Lint *lint, const Statement *statement);

extern const char RULE_MACRO_SYNTAX[];

#endif
