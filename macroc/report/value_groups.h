/* value_groups.h - the result of `get` over a pool: for each knob, the hosts grouped by value. */
#ifndef MACROC_REPORT_VALUE_GROUPS_H
#define MACROC_REPORT_VALUE_GROUPS_H

#include "base/buf.h"
#include "base/vec.h"

typedef struct {
    size_t first, count;
} HostRun; /* consecutive host indexes */

typedef struct {
    Str value;         /* empty if the knob is undefined */
    VEC(HostRun) runs; /* in ascending order */
    size_t host_count;
} ValueGroup;

typedef struct {
    Str name;
    VEC(ValueGroup *) groups; /* by descending host count, then by first host */
} KnobGroups;

typedef struct {
    Arena *arena;
    VEC(KnobGroups) knobs;
    StrVec host_names; /* of all hosts that were queried, by index */
} ValueGroupReport;

/* Appends each group of `report` to `out` as `NAME = value` and a line with its hosts as ranges. */
void value_groups_write_text(Buf *out, const ValueGroupReport *report);

/* Appends `report` to `out` as a JSON object that maps each knob to its list of groups. */
void value_groups_write_json(Buf *out, const ValueGroupReport *report);

#endif
