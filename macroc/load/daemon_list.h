/* daemon_list.h - which daemons a host runs, computed from the master's DAEMON_LIST.
 * After loading, call daemons_find() of resolve/daemons.h, which reads the master's view. */
#ifndef MACROC_LOAD_DAEMON_LIST_H
#define MACROC_LOAD_DAEMON_LIST_H

#include "release/subsystem.h"

typedef struct {
    /* False if the sources do not set DAEMON_LIST, as in a fragment, or if its value or the
     * program of one of its entries is unknown. */
    bool is_known;
    Str entries;           /* the value of DAEMON_LIST; borrowed */
    SubsystemSet running;  /* the entries' subsystems, and those that always run with them */
    SubsystemSet possible; /* `running`, and the programs that those start on demand */
} HostDaemons;

typedef struct {
    Str text;
    bool is_set; /* by the sources */
    bool is_unknown, has_failed;
} MasterKnob;

/* Returns the value of the knob `name` for the master. */
typedef MasterKnob MasterKnobReader(void *context, Str name);

/* Returns the daemons of the host whose knobs `read_knob` returns. */
HostDaemons daemon_list_evaluate(MasterKnobReader *read_knob, void *context);

#endif
