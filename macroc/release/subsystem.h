/* subsystem.h - the table of HTCondor's daemons and tools, from subsystems.def. */
#ifndef MACROC_RELEASE_SUBSYSTEM_H
#define MACROC_RELEASE_SUBSYSTEM_H

#include "base/str.h"

typedef enum : uint8_t {
#define SUBSYSTEM(name, parents, flags) SUBSYSTEM_ID_##name,
#include "release/subsystems.def"
#undef SUBSYSTEM
    SUBSYSTEM_ID_COUNT /* also means that a name is not a subsystem */
} SubsystemId;

/* Bit N is the subsystem with SubsystemId N. */
typedef uint64_t SubsystemSet;
#define SUBSYSTEM_BIT(name) ((SubsystemSet)1 << SUBSYSTEM_ID_##name)
static_assert(SUBSYSTEM_ID_COUNT < 64);

enum : uint8_t {
    /* The manual lists it as a value of $(SUBSYSTEM). Any other prefix is read as a local name. */
    IS_KNOB_PREFIX = 1 << 0,
    /* Every host with the parent runs it. Without this flag, the parent starts it on demand. */
    ALWAYS_RUNS_WITH_PARENT = 1 << 1,
};

typedef struct {
    char name[22];
    uint8_t name_length;
    uint8_t flags;
    SubsystemSet parents; /* the daemons with which it runs without an entry in DAEMON_LIST */
} Subsystem;

extern const Subsystem subsystem_table[SUBSYSTEM_ID_COUNT];

static inline Str subsystem_get_name(const Subsystem *subsystem)
{
    return (Str){subsystem->name, subsystem->name_length};
}

/* Returns the index of `name`, in any letter case, or SUBSYSTEM_ID_COUNT. */
SubsystemId subsystem_find_id(Str name);

#endif
