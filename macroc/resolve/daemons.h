/* daemons.h - which daemons a host runs, and so which knobs are read there. */
#ifndef MACROC_RESOLVE_DAEMONS_H
#define MACROC_RESOLVE_DAEMONS_H

#include "load/config.h"
#include "load/daemon_list.h"

/* Returns the daemons of the current host of `config`. The result is valid until the host changes.
 */
HostDaemons daemons_find(Config *config);

/* Returns false only if the host is known not to run `subsystem`. */
bool daemons_may_include(const HostDaemons *daemons, Str subsystem);

/* Returns false only if the host is known to run none of the readers of `knob`. Tools count only
 * for a knob that no daemon reads. */
bool daemons_may_read(const HostDaemons *daemons, const Knob *knob);

#endif
