/* host_identity_check.h - whether a whole flat file keeps the host's names and addresses.
 *
 * With NETWORK_HOSTNAME = $(HOSTNAME)-ib in a local file, HTCondor names the host n1-ib, after
 * which the knob expands to n1-ib-ib. A root file cannot express that: HOSTNAME is not defined in
 * it. */
#ifndef MACROC_FLAT_HOST_IDENTITY_CHECK_H
#define MACROC_FLAT_HOST_IDENTITY_CHECK_H

#include "expand/view.h"

/* Adds an error to `findings` for each network knob that refers to a name or address of the host,
 * and would select another one in the flat file than in the sources. */
void flat_check_host_identity(Config *config, Findings *findings);

#endif
