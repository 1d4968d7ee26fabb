/* slots_command.h - the parts of `macroc slots`. */
#ifndef MACROC_DRIVER_SLOTS_COMMAND_H
#define MACROC_DRIVER_SLOTS_COMMAND_H

#include "driver/target.h"
#include "report/slots.h"

#include <stdatomic.h>

/* One computation of a SlotsReport. JSON with private inputs needs a second one without them. */
typedef struct {
    Target *target;
    SlotsReport *report;
    bool is_json;
    bool omits_private_inputs;     /* this is the second computation */
    atomic_bool has_private_input; /* result; complete only if `is_json` */
    Map submit_files;              /* from path to Source, since a pipe can be read only once */
} SlotsScan;

/* Reads the jobs of --job into `scan->report`, whose `ranks` must be set. Returns false after
 * adding errors to the invocation's findings. */
bool slots_read_jobs(SlotsScan *scan, const JobDefaults *defaults);

/* Returns the options for building machines that can match the jobs of `report`, if any. */
MachineOptions slots_get_machine_options(const SlotsReport *report);

/* Places `report->jobs` and stores the results in `report`. Returns false after adding an error to
 * `findings` if a limit is exceeded. */
[[nodiscard]] bool slots_place_jobs(SlotsReport *report, Findings *findings);

/* Stores the hosts of `common->target->pool`, and the jobs, in `common->report`. */
void slots_scan_pool(SlotsScan *common);

#endif
