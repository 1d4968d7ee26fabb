/* machine_ad.h - facts from the output of condor_status. An ad's attributes are results of
 * the configuration and share names with knobs (Start, Memory), so only those that repeat a
 * detected macro become facts. */
#ifndef MACROC_HOST_MACHINE_AD_H
#define MACROC_HOST_MACHINE_AD_H

#include "host/fact_check.h"

/* Returns whether `node` is a mapping that has the attributes of a daemon's ClassAd. */
bool is_machine_ad(const YamlNode *node);

/* Returns the name at `index` among the attributes that this module reads; empty past the end. */
Str machine_ad_get_attribute_name(size_t index);

/* Sets facts from `ad`, counts errors in `validator`, and returns the number of facts in `ad`. */
size_t machine_ad_load(FactValidator *validator, Facts *facts, const YamlNode *ad);

/* Sets facts from `root`, an ad or a list of one host's ads, and counts errors in `validator`.
 * Returns false if `root` is neither. */
[[nodiscard]] bool machine_ads_load(FactValidator *validator, Facts *facts, const YamlNode *root);

#endif
