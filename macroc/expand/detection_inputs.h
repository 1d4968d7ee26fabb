/* detection_inputs.h - the facts and knobs from which a predefined macro is computed. Each function
 * records the dependency on `expansion`, and returns a NULL ptr for a value that is not known. */
#ifndef MACROC_EXPAND_DETECTION_INPUTS_H
#define MACROC_EXPAND_DETECTION_INPUTS_H

#include "expand/expansion.h"

typedef enum { SETTING_FALSE, SETTING_TRUE, SETTING_OTHER, SETTING_UNKNOWN } BooleanSetting;

/* Returns the value of the fact `name`. */
Str expansion_read_fact(Expansion *expansion, Str name);

/* Returns the trimmed value that the knob `name` had before the assignment with index `order`, or
 * `default_text` if no source sets it. */
Str expansion_read_setting(Expansion *expansion, uint32_t order, Str name, Str default_text);

/* Reads the knob as a boolean. SETTING_OTHER means that it is unset or is not a boolean. */
BooleanSetting expansion_read_boolean(Expansion *expansion, uint32_t order, Str name);

#endif
