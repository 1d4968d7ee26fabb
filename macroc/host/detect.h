/* detect.h - detect the facts of this machine as HTCondor does. */
#ifndef MACROC_HOST_DETECT_H
#define MACROC_HOST_DETECT_H

#include "base/arena.h"
#include "host/predefined.h"
#include "release/features.h"

typedef struct {
    Arena *arena;
    Str root;                      /* empty, or the directory of a recorded tree */
    Version release;               /* all zero for the newest */
    unsigned completed_detections; /* a bit for each DetectionSource */
    Str values[ID_NONE];
    struct {
        bool is_resolved;
        Str name;
    } names_by_family[2]; /* for IPv4 and IPv6 */
} Machine;

/* Returns the value of the fact `id`; a NULL ptr if it is undetectable or derived (derive.h). */
Str machine_detect_fact(Machine *machine, FactId id);

/* Returns the canonical name of the node name in a lookup of only `family`, AF_INET or AF_INET6;
 * a NULL ptr if it is not known. */
Str machine_resolve_node_name(Machine *machine, int family);

/* Returns whether `machine->release` has `feature`. */
bool machine_has_feature(const Machine *machine, Feature feature);

/* Returns the content of the absolute `path` below `machine->root`; a NULL ptr if it is
 * unreadable. */
Str machine_read_file(Machine *machine, const char *path);

/* The individual detectors. Each returns a NULL ptr or 0 if detection fails. */
int64_t detect_memory(Machine *machine);
int64_t detect_logical_cpus(Machine *machine);
int64_t detect_physical_cpus(Machine *machine);
Str detect_distribution(Machine *machine);
Str detect_full_host_name(Machine *machine, Str node_name, int family);
Str detect_condor_home(Machine *machine);

#endif
