/* probe_library.h - the `probe` table, through which a probe inspects the machine. */
#ifndef MACROC_HOST_PROBE_LIBRARY_H
#define MACROC_HOST_PROBE_LIBRARY_H

#include "host/facts.h"
#include "script/sandbox.h"

/* The context of a probe's run. */
typedef struct {
    Facts *facts;
    Findings *findings;
    Arena *scratch; /* emptied by each function of the library */
    bool is_valid;
} Probe;

void probe_push_library(lua_State *lua);

typedef struct {
    Str name, text;
} BuiltinProbe;

/* The files of stdlib/probes, in name order, terminated by an entry with an empty name. */
extern const BuiltinProbe builtin_probes[];

#endif
