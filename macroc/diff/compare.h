/* compare.h - computes all differences between two configurations on one host.
 *
 * For the first host of a pair of Configs, every knob that could differ is compared. For later
 * hosts, only those are that depend on a fact and are not structurally equal on both sides. */
#ifndef MACROC_DIFF_COMPARE_H
#define MACROC_DIFF_COMPARE_H

#include "diff/aggregate.h"
#include "diff/side.h"
#include "lint/check.h"
#include "load/config_cache.h"

/* Threads may share these options. */
typedef struct {
    Checker *checkers[2];     /* NULL disables lint */
    const Revision *revision; /* of the old side, or NULL */
    VEC(DirectoryPair) directory_pairs;
} CompareOptions;

typedef struct {
    CachedConfig *configs[2];
    size_t index;
    Arena *arena;       /* for this host only */
    Findings *findings; /* receives the new side's errors, and the old side's as warnings */
} ComparedHost;

/* Compares the two Configs of `host` and adds the changes to `aggregator`. */
void compare_host(const CompareOptions *options, ChangeAggregator *aggregator,
                  const ComparedHost *host);

#endif
