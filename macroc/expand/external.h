/* external.h - values that the sources do not own, and that the flat file must therefore not copy.
 *
 * In any flat file these are the defaults that vary by release and, if the release has no table,
 * what their AUTO_USE_ templates assign. In a drop-in they are also all else that the inputs do not
 * assign, since the base tree may change after the compile. A view with `keeps_external` leaves
 * references to them in place. */
#ifndef MACROC_EXPAND_EXTERNAL_H
#define MACROC_EXPAND_EXTERNAL_H

#include "expand/expansion.h"

/* Returns true if `entry`, which need not exist, is external. A fact is not. */
bool entry_is_external(const Config *config, LookupResult entry);

/* Records on `expansion` that it reads `entry`. Returns true if the expansion must use a reference
 * to the entry's name instead of its text: either its view keeps external values, or the text is a
 * varying default of a release that has no table. */
bool expansion_defers_entry(Expansion *expansion, LookupResult entry);

/* Returns true if `value`, from a daemon's view, uses an external value and yet is fully known: the
 * same for all daemons, and for every base file that follows a drop-in. Only then may a number be
 * computed from it at compile time. */
static inline bool value_resolves_external(const Value *value)
{
    return (value->flags & (VALUE_IS_EXTERNAL | VALUE_IS_DEFERRED | VALUE_FAILED)) ==
               VALUE_IS_EXTERNAL &&
           !value->prefix_dependencies;
}

/* For a drop-in, sets SYMBOL_IS_DEFERRED on each name of the sources that a skipped branch of the
 * base tree could override, and records a reference to each prefixed name that a statement
 * mentions. */
void config_mark_shared_names(Config *config);

#endif
