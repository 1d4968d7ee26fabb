/* slots.h - renders the slots of a pool and the placement of its jobs. One host is a pool of one.
 */
#ifndef MACROC_REPORT_SLOTS_H
#define MACROC_REPORT_SLOTS_H

#include "report/terminal_writer.h"
#include "slots/place.h"

/* Hosts with equal totals and slots, or without slots for the same reason. */
typedef struct {
    const Machine *machine; /* of the first host; NULL if the startd exits or does not run */
    Str reason;             /* why `machine` is NULL */
    bool exits;             /* the startd exits at startup */
    StrVec hosts;
} LayoutGroup;

typedef struct {
    Arena *arena;
    bool is_pool;
    size_t host_count;
    const Machine **machines; /* by host index; NULL for a host without slots */
    Str *names;               /* by host index; only for a pool */
    VEC(LayoutGroup) groups;
    int64_t vm_memory, vm_number; /* only for one host; 0 if unset */
    /* The remaining members are set only with --job. */
    Jobs *jobs;
    NegotiatorRanks *ranks;
    BatchResult *results; /* by batch index */
    FreeResources free_resources;
    Map assumptions; /* from attribute name to Setting */
    bool reads_clock;
} SlotsReport;

/* Writes the layouts of `report`, followed by slots_print_jobs() if it has jobs. */
void slots_print_text(TerminalWriter *terminal, const SlotsReport *report);

/* Writes the placement of `report->jobs`, which must not be NULL. */
void slots_print_jobs(TerminalWriter *terminal, const SlotsReport *report);

/* Appends `report` to `out` as JSON. `public_report` is the same report computed without the
 * private inputs, or NULL if there are none; an attribute or text that it lacks is masked. */
void slots_print_json(Buf *out, const SlotsReport *report, const SlotsReport *public_report);

#endif
