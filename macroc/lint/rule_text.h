/* rule_text.h - the rows of the diagnostic registry, which collect_rules.awk collects at build
 * time. A row is one string of NUL-separated fields, so it needs no relocation at start-up. */
#ifndef MACROC_LINT_RULE_TEXT_H
#define MACROC_LINT_RULE_TEXT_H

#include "lint/rule.h"

/* The address of a row: RULE_NAME for DEFINE_RULE(NAME, ...). Comparable with `==`. */
typedef const char *RuleId;

/* In the order of the manual. */
#define FAMILY_READING "Reading the configuration"
#define FAMILY_FILES "Files"
#define FAMILY_LINES "Lines that are misread"
#define FAMILY_MACROS "Macro references"
#define FAMILY_VALUES "Values"
#define FAMILY_EXPRESSIONS "Expressions"
#define FAMILY_NAMES "Knob names"
#define FAMILY_OVERRIDES "Overrides"
#define FAMILY_LISTS "Lists and their entries"
#define FAMILY_SLOTS "Slots"
#define FAMILY_SECURITY "Security"
#define FAMILY_RUN "The run of macroc"

#define AS_NOTE "0"
#define AS_WARNING "1"
#define AS_ERROR "2"
#define WITH_FIX "+"
#define NO_FIX "-"

#define ROW_TEXT(family, id, severity, fix, summary, description, options, bad, good)              \
    severity fix id "\0" family "\0" summary "\0" description "\0" options "\0" bad "\0" good

/* Defines and registers RULE_`name`; must start a line. The manual sorts the rules of `family` by
 * the integer `position`, then by `name`. The arguments from `id` to `good` are the members of a
 * Rule; `options` starts with `compile` for a rule that only that command reports. The remaining
 * arguments are hooks (hooks.h); a rule that another rule's hook or the loader reports has none. */
#define DEFINE_RULE(name, family, position, id, severity, fix, summary, description, options, bad, \
                    good, ...)                                                                     \
    const char RULE_##name[] = ROW_TEXT(FAMILY_##family, id, severity, fix, summary, description,  \
                                        options, bad, good) __VA_OPT__(; void __VA_ARGS__)

/* Registers an id that is not a rule: it has no examples, and cannot be configured. */
#define DEFINE_DIAGNOSTIC(name, id, severity, summary, description)                                \
    const char DIAGNOSTIC_##name[] =                                                               \
        ROW_TEXT("Other diagnostics", id, severity, NO_FIX, summary, description, "", "", "")

/* The rules that are also reported outside the file that defines them. */
extern const char RULE_BAD_ASSIGNMENT[], RULE_BAD_EXPRESSION[], RULE_BAD_TYPE[],
    RULE_DEPRECATED_KNOB[], RULE_INLINE_COMMENT[], RULE_LIMIT[], RULE_NEEDS_COMPILE[],
    RULE_NO_EFFECT[], RULE_SWALLOWED_LINE[], RULE_SYNTAX[];

/* Returns the row at `index`, or NULL past the last row. The rules precede the other rows. */
RuleId registry_get_row(size_t index);

/* Returns the id that findings of `rule` carry, such as "bad-type". */
const char *rule_get_name(RuleId rule);

/* Returns the default severity of `rule`. */
Severity rule_get_severity(RuleId rule);

#endif
