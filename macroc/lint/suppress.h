/* suppress.h - comments that suppress findings:
 *     # macroc: ignore RULE, RULE (reason)    for the statement below it, or around it
 *     # macroc: ignore-file RULE              for all of its file */
#ifndef MACROC_LINT_SUPPRESS_H
#define MACROC_LINT_SUPPRESS_H

#include "lint/site_rules.h"
#include "load/config.h"

#include <stdatomic.h>

/* One rule of one comment. */
typedef struct {
    Str rule;  /* empty if the comment names none */
    Span span; /* of the rule, or else of the comment */
    uint32_t first_offset, last_offset;
    const Statement *statement; /* NULL for a whole file, or if there is none below */
    bool is_whole_file;
    bool is_malformed;
    atomic_bool is_used;
    atomic_bool was_evaluated; /* the rules fully checked its statement */
} Suppression;

typedef struct {
    Suppression *items;
    size_t count, capacity;
} Suppressions;

/* The comments of all files that any Config has read. Threads may share it. */
typedef struct SuppressionStore SuppressionStore;

/* Returns an empty store, which is freed with `arena`. */
SuppressionStore *suppression_store_create(Arena *arena, const SiteRules *site_rules);

/* Returns a map from the address of each source of `config` that has suppressions to its
 * Suppressions. */
Map suppressions_collect_for_config(SuppressionStore *store, Config *config);

/* Returns whether one of `suppressions` matches `finding`, and marks that one as used. */
bool suppressions_match_finding(const Map *suppressions, const Finding *finding);

/* Sets `was_evaluated` on those of `suppressions` whose statement `config` fully evaluates. */
void suppressions_mark_evaluated(const Map *suppressions, Config *config);

/* Returns the suppressions of all files. No other thread may be using `store`. */
const Map *suppressions_get_all(const SuppressionStore *store);

/* Marks a comment as used in all of the `count` `stores` if any tree that read its file used it.
 * Unless `has_all_trees`, another tree may use it, so that none counts as evaluated. */
void suppressions_merge_usage(Arena *scratch, SuppressionStore *const *stores, size_t count,
                              bool has_all_trees);

/* Adds a finding for each unused or malformed suppression. One for a rule that needs facts is
 * reported only if `checked_all_hosts`. */
void suppressions_report_unused(const SuppressionStore *store, bool checked_all_hosts,
                                Findings *findings);

#endif
