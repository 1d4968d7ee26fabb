/* check.h - checks a configuration for `compile` and `lint`: runs the built-in and site rules, and
 * filters the findings by suppression comments, options and a baseline.
 *
 * For `compile`, an error that would make the flat file wrong cannot be suppressed. */
#ifndef MACROC_LINT_CHECK_H
#define MACROC_LINT_CHECK_H

#include "lint/site_rules.h"

/* The strings must be NUL-terminated, and outlive the Checker. */
typedef struct {
    StrVec ignore;     /* rules; an item may list several */
    StrVec severities; /* RULE=LEVEL; the last for a rule wins */
    StrVec site_rules; /* directories of Lua files, or such files */
    Str baseline;      /* the path of a baseline, or empty */
    bool strict;       /* warnings are errors */
    bool for_compile;
    bool for_baseline;  /* findings keep the severity that their rule gave them */
    bool marks_private; /* sets Finding.is_private also with `for_compile` */
    bool whole_pool;    /* every host will be checked */
} CheckOptions;

/* Threads may share one. */
typedef struct Checker Checker;

/* Returns a Checker in `arena`, or NULL after adding errors to `findings`. */
[[nodiscard]] Checker *checker_create(Arena *arena, const CheckOptions *options,
                                      Findings *findings);

/* Returns whether the checker's baseline has format version 1, whose entries cover every host. */
bool checker_has_version_1_baseline(const Checker *checker);

/* Returns the site rules that `checker` loaded. */
const SiteRules *checker_get_site_rules(const Checker *checker);

/* Adds the findings for the current host of `config`, including the loader's. `*cache_slot` belongs
 * to `config`: NULL at first, then as the last call left it. */
void check_config(Checker *checker, Config *config, void **cache_slot, Findings *findings);

/* Adds a finding for each suppression comment that none of the `count` `checkers` used; a checker
 * may be repeated. Unless they have checked all trees (`has_all_trees`), only malformed comments
 * are reported. Call it after the last host; `compile` need not. */
void checkers_finish_run(Checker *const *checkers, size_t count, bool has_all_trees,
                         Findings *findings);

#endif
