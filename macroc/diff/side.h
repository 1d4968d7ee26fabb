/* side.h - the two configurations of a comparison, for one host. */
#ifndef MACROC_DIFF_SIDE_H
#define MACROC_DIFF_SIDE_H

#include "diff/change.h"
#include "expand/host_identity.h"
#include "git/revision.h"
#include "slots/layout.h"

/* The state of one side that persists from host to host, in the arena of `config`. */
typedef struct {
    Config *config;
    const Revision *revision; /* if it was read from one */
    uint64_t serial;          /* distinguishes Configs that reuse an address */
    Locator locator;
    Startd *startd;
    void *check_cache;
    Map indexes;     /* for statement_index_get() */
    Map pair_caches; /* of the new side, by the old one's serial */
    bool has_private_source;
} ComparisonSide;

/* The paths of corresponding directories on the two sides. */
typedef struct {
    Str paths[2];
} DirectoryPair;

typedef struct {
    ComparisonSide *sides[2];
    Arena *arena; /* emptied after this host */
    const DirectoryPair *directory_pairs;
    size_t directory_count;
    bool same_facts, same_release;
    Map equivalence_cache, deferred_differences, causes; /* by pairs of values */
    Map branch_causes;                                   /* by pairs of branches */
} Comparison;

/* One daemon on both sides. */
typedef struct {
    View *views[2];
} ViewPair;

/* Returns the state for `config`, allocated in its arena. `revision` may be NULL. */
ComparisonSide *side_create(Config *config, const Revision *revision, uint64_t serial);

/* Returns the location of `span`; the file name is REV:path if `side` is a revision. */
FileLine side_get_location(ComparisonSide *side, Arena *arena, Span span);

/* Returns whether the text at `span` is, or may be derived from, that of a private source. */
bool side_is_private_span(const ComparisonSide *side, Span span);

/* Returns whether `value` depends on a private source or on a fact from a private file. */
bool side_is_value_private(const ComparisonSide *side, const Value *value);

/* Returns whether any fact of `side` comes from a private file. */
bool side_has_private_facts(const ComparisonSide *side);

/* The knobs that change which facts HTCondor detects. */
#define DETECTION_OVERRIDE_KNOBS NETWORK_KNOBS " COUNT_HYPERTHREAD_CPUS"

/* Returns the list of facts that `knob` overrides, or "" if it is not in DETECTION_OVERRIDE_KNOBS.
 */
Str get_overridden_facts(Str knob);

/* Returns whether `old_value` and `new_value` expand to the same text on every host that shares
 * this pair of Configs. */
bool is_equal_on_all_hosts(Comparison *comparison, ViewPair pair, const Value *old_value,
                           const Value *new_value);

/* Returns whether two values with equal texts contain a deferred reference whose target differs. */
bool has_deferred_difference(Comparison *comparison, ViewPair pair, const Value *old_value,
                             const Value *new_value);

/* Returns the edits, facts or release that make `old_value` and `new_value` differ, following
 * references transitively. */
Causes find_change_causes(Comparison *comparison, ViewPair pair, const Value *old_value,
                          const Value *new_value);

/* Adds a Change to `changes` for each distinct difference that a daemon sees in `symbols`. Returns
 * true if there is none on any host that shares this pair of Configs. */
bool compare_knob(Comparison *comparison, Symbol *const symbols[2], Changes *changes);

/* Adds a Change to `changes` if the slot layouts of the two sides differ. */
void compare_slots(Comparison *comparison, Changes *changes);

/* Adds to `changes` the findings of `found[NEW_SIDE]` that are in neither `found[OLD_SIDE]` nor
 * `reported`. */
void compare_findings(Comparison *comparison, Findings found[2], const Findings *reported,
                      Changes *changes);

#endif
