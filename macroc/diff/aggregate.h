/* aggregate.h - groups the changes of many hosts into rows. Hosts share a row if their changes
 * differ only in the texts. A ChangeAggregator belongs to one thread. */
#ifndef MACROC_DIFF_AGGREGATE_H
#define MACROC_DIFF_AGGREGATE_H

#include "diff/change.h"

typedef struct {
    VEC(uint32_t) indexes; /* ascending */
    uint64_t digest;       /* a sum of hashes, so the digests of disjoint sets add up */
} HostSet;

typedef VEC(const HostSet *) HostSets;

/* Appends the host `index`, which is greater than all others in `set`. */
void host_set_add_index(Arena *arena, HostSet *set, size_t index);

/* One pair of texts, and the hosts that have it. */
typedef struct {
    Str texts[2];
    HostSets hosts;
    HostSet own; /* an element of `hosts` if it is not empty */
} ChangeVariant;

typedef struct {
    Change change; /* in a DiffReport, its texts summarize all variants */
    VEC(ChangeVariant *) variants;
    bool is_example; /* the variants have no common form, so the texts are the first host's */
} ChangeRow;

typedef struct {
    Arena *arena;
    Map rows, variants;
    uint64_t config_count;
} ChangeAggregator;

/* Returns an empty aggregator, allocated in `arena`. */
ChangeAggregator *aggregator_create(Arena *arena);

/* Records a copy of `change` for every host in `hosts`, including those added later, or for the
 * index `host` if `hosts` is NULL. */
void aggregator_add_change(ChangeAggregator *aggregator, Arena *scratch, const Change *change,
                           const HostSet *hosts, size_t host);

/* Adds the rows of `other`, which must outlive `aggregator`. */
void aggregator_merge_rows(ChangeAggregator *aggregator, const ChangeAggregator *other);

#endif
