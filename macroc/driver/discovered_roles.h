/* discovered_roles.h - decides whether `lint` searches for its inputs, and turns the trees that
 * discovery finds into roles. */
#ifndef MACROC_DRIVER_DISCOVERED_ROLES_H
#define MACROC_DRIVER_DISCOVERED_ROLES_H

#include "driver/roles.h"

/* Sets `invocation->options.roles` to the discovered trees if the options name no input, a
 * repository's root, or a directory with no configuration of its own. Returns false after an error
 * if a repository's root was named and contains no configuration. */
[[nodiscard]] bool discovered_roles_apply(Invocation *invocation);

#endif
