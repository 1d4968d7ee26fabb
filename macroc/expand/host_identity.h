/* host_identity.h - the host's names and addresses, from the facts and the network knobs.
 *
 * A fact is what HTCondor detects with default settings. HTCondor applies the knobs twice: after
 * the root file, and after the last source. The knobs of the second pass may refer to the results
 * of the first, and an address that the second does not find keeps its value from the first. */
#ifndef MACROC_EXPAND_HOST_IDENTITY_H
#define MACROC_EXPAND_HOST_IDENTITY_H

#include "expand/expansion.h"
#include "host/predefined.h"

/* Every knob that changes a name or an address. */
#define NETWORK_KNOBS                                                                              \
    "NETWORK_HOSTNAME DEFAULT_DOMAIN_NAME NO_DNS NETWORK_INTERFACE ENABLE_IPV4 ENABLE_IPV6"

typedef enum {
    IDENTITY_KNOWN,
    IDENTITY_ABSENT, /* HTCondor does not assign the macro */
    IDENTITY_UNKNOWN,
} IdentityStatus;

typedef struct {
    IdentityStatus status;
    Str text; /* the value if it is known; if it is unknown, the missing input */
} IdentityValue;

/* Returns true if `id` is HOSTNAME, FULL_HOSTNAME or one of the four address macros. */
bool is_identity_macro(FactId id);

/* Returns true if `table` assigns a network knob, with or without a prefix. */
bool table_has_network_knob(const Config *config, const AssignmentTable *table);

/* Returns the value that HTCondor assigns to the identity macro `id` in `assignment`. */
IdentityValue compute_identity_macro(Expansion *expansion, const Assignment *assignment, FactId id);

#endif
