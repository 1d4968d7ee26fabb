/* inventory.h - facts from the reports of Ansible, facter and condor_status. Only memory, CPUs,
 * names, the OS and addresses are imported, each as HTCondor would detect it; a value that a report
 * does not determine stays unknown. */
#ifndef MACROC_HOST_INVENTORY_H
#define MACROC_HOST_INVENTORY_H

#include "host/fact_check.h"

#define ANSIBLE_PAYLOAD_KEY "__payload__" /* of a cache file, from ansible-core 2.19 on */

/* Returns the offset of the document: after the `host | SUCCESS =>` of an ad-hoc Ansible run, or
 * 0. */
size_t inventory_skip_preamble(FactValidator *validator);

/* Sets `facts` from the report `root`, and counts errors in `validator`. Returns false if `root` is
 * not such a report. */
[[nodiscard]] bool inventory_load(FactValidator *validator, Facts *facts, const YamlNode *root);

#endif
