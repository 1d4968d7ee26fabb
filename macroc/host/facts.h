/* facts.h - the facts of the target host. A fact is a string under a case-insensitive macro name.
 * Facts of the local machine are detected lazily. */
#ifndef MACROC_HOST_FACTS_H
#define MACROC_HOST_FACTS_H

#include "base/vec.h"
#include "diag/finding.h"
#include "host/predefined.h"
#include "release/version.h"

/* The rule of an error in a facts file, a pool or a fact's option. */
#define RULE_FACTS "bad-facts"

typedef struct Facts Facts;

typedef enum {
    FACT_DETECTED, /* on this machine */
    FACT_FILE,     /* a facts file or a pool */
    FACT_PROBE,
    FACT_OPTION, /* --fact, or --declare */
} FactOrigin;

typedef struct {
    Str name, value;
    bool is_known; /* false for --declare */
    FactOrigin origin;
    Span span; /* in the file or probe that set it */
} Fact;

Facts *facts_create_local(Arena *arena);

/* Like facts_create_local(), with /etc, /proc and /sys below `root`: for recorded trees. */
Facts *facts_create_at_root(Arena *arena, Str root);

/* Returns the initially empty facts of another host. */
Facts *facts_create_remote(Arena *arena);

/* Makes detection behave as in `release`. Without this call or the fact CONDOR_VERSION, it behaves
 * as in the newest release. */
void facts_set_detection_release(Facts *facts, Version release);

bool facts_is_local_host(const Facts *facts);
Str facts_get_machine_root(const Facts *facts); /* empty for the real one */
Arena *facts_get_arena(const Facts *facts);

/* Sets `fact`, replacing any earlier fact of that name. Its strings are borrowed. */
void facts_set(Facts *facts, Fact fact);

/* Each removes what was set under `name`, if anything. */
void facts_unset(Facts *facts, Str name);
void facts_unset_variable(Facts *facts, Str name);
void facts_unset_command(Facts *facts, Str command_line);

/* Returns the fact `name`: the explicit one, else the one derived from explicit facts (HOSTNAME
 * from FULL_HOSTNAME), else the detected one, else NULL. A value derived from one fact of a
 * higher-precedence origin overrides an explicit fact. DETECTED_CPUS counts logical CPUs.
 * Addresses, the user and process ids are never detected, and TILDE only if there is a user
 * `condor`. */
const Fact *facts_get(Facts *facts, Str name);

/* Returns the known fact `id`, HOSTNAME or FULL_HOSTNAME, as a lookup in only the address family
 * `family` (AF_INET or AF_INET6) finds it; a NULL ptr if that is not known. An explicit name is
 * assumed to have an IPv4 address, and one from --fact or a probe to have both kinds. */
Str facts_resolve_name(Facts *facts, FactId id, int family);

/* Enumerate the explicit facts, each name once, in insertion order. */
size_t facts_count_explicit(const Facts *facts);
const Fact *facts_get_explicit(const Facts *facts, size_t index);

/* facts_list_known() returns all known facts, explicit or not, in name order. */
typedef VEC(const Fact *) FactList;
FactList facts_list_known(Facts *facts);

/* Compares two items of a FactList by name, for qsort(). */
int fact_compare_names(const void *a, const void *b);

/* Returns whether `name` is a macro that HTCondor predefines. */
bool fact_is_predefined(Str name);

typedef struct {
    Str name, value;
    const Source *source; /* the file that records it, or NULL */
} Variable;

/* Makes `variables` (NAME=VALUE, NULL-terminated) the daemons' complete environment. Variables
 * recorded in `facts` take precedence. */
void facts_use_environment(Facts *facts, char *const *variables);

void facts_set_variable(Facts *facts, Variable variable);

/* Returns whether an unlisted variable is known to be unset. */
bool facts_has_full_environment(const Facts *facts);
const Variable *facts_find_variable(const Facts *facts, Str name); /* case-sensitive */
size_t facts_count_variables(const Facts *facts);
const Variable *facts_get_variable(const Facts *facts, size_t index);

/* Returns the recorded output of the command include `command_line`, or NULL. */
const Variable *facts_find_command(const Facts *facts, Str command_line);

/* A command is a Variable whose name is the command line, and whose value is its output. */
void facts_set_command(Facts *facts, Variable command);
size_t facts_count_commands(const Facts *facts);
const Variable *facts_get_command(const Facts *facts, size_t index);

#endif
