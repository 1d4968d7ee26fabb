/* conditional.h - which knobs are assigned under `if`, because a helper macro cannot express how
 * daemons differ on them.
 *
 * `NAME = $(MACROC_NAME)` assigns NAME for every daemon. That loses an external value which some
 * daemon keeps or appends to, and makes `defined NAME` true in the base tree of a drop-in. */
#ifndef MACROC_FLAT_CONDITIONAL_H
#define MACROC_FLAT_CONDITIONAL_H

#include "flat/variants.h"

/* Returns true if no single assignment, with or without a helper macro, gives each daemon its
 * variant. */
bool variants_need_conditions(const Config *config, Variants variants);

/* Returns true if both variants leave the knob unassigned, or assign it the same raw text. */
bool variants_are_equal(const Variant *first, const Variant *second);

/* Splits the text of `variant` around its reference to the earlier value of `symbol`. Returns false
 * unless that is a plain $(NAME), and the only reference left in the text. */
bool variant_split_at_self(const Symbol *symbol, const Variant *variant, Str *before, Str *after);

#endif
