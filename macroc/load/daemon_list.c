#include "load/daemon_list.h"

/* Returns the subsystem of a site-defined entry, such as `SCHEDD2 = $(SBIN)/condor_schedd`, from
 * its `program`. Clears `is_known` if the program is unknown. */
static SubsystemId find_program_subsystem(MasterKnob program, bool *is_known)
{
    Str basename = str_trim(str_skip(program.text, str_find_last_char(program.text, '/') + 1));
    *is_known &= !str_has_char(basename, '$') && !program.has_failed;
    return str_has_prefix(basename, STR("condor_"))
               ? subsystem_find_id(str_skip(basename, strlen("condor_")))
               : SUBSYSTEM_ID_COUNT;
}

HostDaemons daemon_list_evaluate(MasterKnobReader *read_knob, void *context)
{
    MasterKnob list = read_knob(context, STR("DAEMON_LIST"));
    bool is_known = list.is_set && !list.is_unknown && !list.has_failed;
    SubsystemSet listed = SUBSYSTEM_BIT(MASTER);
    for (Str rest = list.text, entry; str_next_item(&rest, &entry);) {
        SubsystemId id = subsystem_find_id(entry);
        if (id == SUBSYSTEM_ID_COUNT)
            id = find_program_subsystem(read_knob(context, entry), &is_known);
        if (id != SUBSYSTEM_ID_COUNT)
            listed |= (SubsystemSet)1 << id;
    }
    HostDaemons daemons = {is_known, list.text, listed, listed};
    for (size_t id = 0; id < SUBSYSTEM_ID_COUNT; id++) {
        if (!(subsystem_table[id].parents & listed))
            continue;
        daemons.possible |= (SubsystemSet)1 << id;
        if (subsystem_table[id].flags & ALWAYS_RUNS_WITH_PARENT)
            daemons.running |= (SubsystemSet)1 << id;
    }
    return daemons;
}
