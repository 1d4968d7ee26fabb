/* fact_spelling.h - recognizes a misspelled name of a fact that describes the host. Such a name
 * would become a site fact, and the intended fact would be detected or stay unknown. */
#ifndef MACROC_HOST_FACT_SPELLING_H
#define MACROC_HOST_FACT_SPELLING_H

#include "host/predefined.h"

/* Returns the predefined fact that `name` is a near miss of, or ID_NONE if `name` is predefined, a
 * knob, or plausible as a site fact. A near miss has other underscores (DetectedMemory), a
 * shortened last word (DETECTED_MEM), one typing error (DETECTED_MEMROY), or a synonym
 * (DETECTED_RAM). DETECTED_GPUS, IB_ADDRESS and HOSTNAME2 are not near misses. */
FactId find_misspelled_fact(Str name);

#endif
