#include "release/subsystem.h"

const Subsystem subsystem_table[SUBSYSTEM_ID_COUNT] = {
#define SUBSYSTEM(name, parents, flags) {#name, sizeof #name - 1, flags, parents},
#include "release/subsystems.def"
#undef SUBSYSTEM
};

SubsystemId subsystem_find_id(Str name)
{
    SubsystemId id = 0;
    while (id < SUBSYSTEM_ID_COUNT &&
           !str_equal_nocase(name, subsystem_get_name(&subsystem_table[id])))
        id++;
    return id;
}
