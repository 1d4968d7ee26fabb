/* host_option.h - resolves the argument of --host to hosts of a pool.
 *
 * The argument is a comma-separated list of selectors. A selector is a host's name, a short name
 * (its first label), a group, `@GROUP`, or a pattern with ranges and wildcards. A full name takes
 * precedence; any other selector with two interpretations is an error. */
#ifndef MACROC_DRIVER_HOST_OPTION_H
#define MACROC_DRIVER_HOST_OPTION_H

#include "driver/invocation.h"
#include "host/pool.h"

typedef struct {
    VEC(size_t) indexes; /* in the pool: ascending, unique and not empty */
    bool is_host_name;   /* the argument is one full or short name, not a set that may grow */
} HostSelection;

/* Stores the hosts of `pool` that `argument` selects in `*selection`. Returns false after a usage
 * error that lists the candidates, if a selector is ambiguous or matches no host. */
[[nodiscard]] bool host_option_resolve(Invocation *invocation, const Pool *pool, Str argument,
                                       HostSelection *selection);

/* Adds the usage error for a command that needs one host and was given all of `pool`, which is what
 * --host selects if that is set. Returns EXIT_USAGE_OR_IO. */
int host_option_report_not_unique(Invocation *invocation, const Pool *pool);

#endif
