/* report.h - the result of a comparison, in output order. */
#ifndef MACROC_DIFF_REPORT_H
#define MACROC_DIFF_REPORT_H

#include "diag/masking.h"
#include "diff/aggregate.h"
#include "diff/upgrade.h"
#include "host/pool.h"

/* The rows that exactly these hosts have: knobs by their causes, then slots, then findings. */
typedef struct {
    HostSets hosts;
    size_t host_count, first_host;
    uint64_t digest;
    UpgradeCategory category; /* of all its rows */
    VEC(ChangeRow *) rows;
} ChangeGroup;

typedef struct {
    Arena *arena;
    const Pool *pool;          /* NULL for one host */
    VEC(ChangeGroup *) groups; /* by category, then the largest first */
    size_t changed_hosts, knob_count, restart_count, finding_count;
    StrVec added_hosts, removed_hosts; /* see report_compare_pools() */
    bool slots_change;
    bool has_errors; /* set by the caller */
} DiffReport;

/* Returns the rows of `aggregator`, grouped and sorted. `pool` is NULL for a single host. */
DiffReport *report_create(Arena *arena, const ChangeAggregator *aggregator, const Pool *pool);

/* Records the hosts that only one of `old_pool` and the report's pool contains. */
void report_compare_pools(DiffReport *report, const Pool *old_pool);

/* Replaces each text of `report` that comes from a private source with PRIVATE_TEXT. Call it
 * before writing a format that gets published. */
void report_mask_private(DiffReport *report);

/* Returns whether knobs, slots or hosts changed. New findings do not count. */
static inline bool report_has_difference(const DiffReport *report)
{
    return report->knob_count || report->slots_change || report->added_hosts.count ||
           report->removed_hosts.count;
}

/* Returns the names of `hosts` as ranges; host_ranges_format() defines `max_length`. */
Str report_format_host_names(const DiffReport *report, Arena *arena, const HostSets *hosts,
                             size_t max_length);

/* Returns the size of `group`, as in "All 200 hosts" or "3 hosts". */
Str report_format_group(const DiffReport *report, const ChangeGroup *group);

/* Returns the summary: "3 knobs change on 200 of 210 hosts; 1 needs a restart." */
Str report_format_summary(const DiffReport *report);

/* Returns the heading of the category that starts with `*group`, an element of `report->groups`, or
 * NULL if none starts there. */
const char *report_get_category_heading(const DiffReport *report, ChangeGroup *const *group);

/* The rows under one heading: those with the same causes, the slots, or the findings. */
typedef struct {
    ChangeRow *const *rows; /* the first determines the heading, even if `count` is 0 */
    size_t count;
    StrVec defaults; /* derived defaults, if there are too many for a row each */
    size_t end;      /* the index of the group's next row */
} ReportSection;

/* Advances `section`, which is zeroed before the first call, to the next section of `group`.
 * Returns false after the last. */
[[nodiscard]] bool group_get_next_section(const ChangeGroup *group, Arena *arena,
                                          ReportSection *section);

/* Sets `daemons` to those that `change` affects. Returns false if it may affect any daemon except
 * `change->daemons`. */
bool change_list_daemons(Arena *arena, const Change *change, StrVec *daemons);

/* Returns whether `change` takes effect only after a restart. */
bool change_is_restart_required(const Change *change);

/* Returns "STARTD: restart" or "all but SCHEDD: reconfig"; may return "" for a site's macro. */
Str change_format_scope(Arena *arena, const Change *change);

/* Returns the text that follows the location of `cause`, such as ", removed:", or the whole label
 * if it has no location. */
Str cause_format_label(const Cause *cause);

#endif
