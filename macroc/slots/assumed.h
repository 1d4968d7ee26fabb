/* assumed.h - attributes that only a running startd can know. Matching assumes that the machine is
 * idle, at noon on a Wednesday; a fact with the attribute's name overrides the assumption. */
#ifndef MACROC_SLOTS_ASSUMED_H
#define MACROC_SLOTS_ASSUMED_H

#include "base/str.h"

typedef struct {
    char name[24], text[8];
} AssumedAttribute;

/* Returns the assumed attribute at `index`, or NULL if `index` is out of range. */
const AssumedAttribute *get_assumed_attribute(size_t index);

/* Returns true if `name`, in any letter case, is an assumed attribute. */
bool is_assumed_attribute(Str name);

#endif
