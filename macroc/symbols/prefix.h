/* prefix.h - the subsystem and local-name prefixes of names, such as STARTD in STARTD.START. */
#ifndef MACROC_SYMBOLS_PREFIX_H
#define MACROC_SYMBOLS_PREFIX_H

#include "base/map.h"
#include "base/vec.h"

typedef struct Config Config;

/* A set of prefixes, with one bit for each; beyond 64, prefixes share bits. As a dependency mask, 0
 * means that the result is the same for every daemon. */
typedef uint64_t PrefixMask;
#define ALL_PREFIXES (~(PrefixMask)0)

typedef struct {
    Str name;
    PrefixMask bit;
    bool is_subsystem; /* an HTCondor subsystem; any other prefix is treated as a local name */
    bool is_running;   /* such a daemon runs, so errors that only it encounters are reported */
} Prefix;

typedef VEC(const Prefix *) Prefixes;

/* The daemon that reads a configuration. If both fields are NULL, no prefixed name applies. */
typedef struct {
    const Prefix *subsystem, *local;
} DaemonIdentity;

/* Returns the prefix called `name`, ignoring case. Adds it, with a copy of `name`, if it is new. */
Prefix *config_intern_prefix(Config *config, Str name);

/* Interns the prefix of every HTCondor subsystem. */
void config_add_all_subsystems(Config *config);

/* Splits `name` at its first dot into `prefix` and `rest`. Returns false if it has no prefix; the
 * dots in a GROUP_ name do not form one. */
bool name_split_prefix(Str name, Str *prefix, Str *rest);

#endif
