/* views.h - the view of each daemon. The first request for a daemon's view may load a new
 * assignment table. Views are owned by the Config. */
#ifndef MACROC_LOAD_VIEWS_H
#define MACROC_LOAD_VIEWS_H

#include "expand/view.h"

/* Returns the view of the daemon `identity`. */
View *config_get_view(Config *config, DaemonIdentity identity);

/* Returns the view of the daemon with `subsystem` and `local_name`; either may be empty. */
View *config_get_view_by_name(Config *config, Str subsystem, Str local_name);

typedef VEC(View *) Views;

/* Returns a view for each combination of the prefixes in `prefix_mask`, the default view first.
 * This and the following functions allocate the list in `arena`. */
Views config_list_views(Config *config, Arena *arena, PrefixMask prefix_mask);

/* Returns enough views to cover every value that `symbol` has for any daemon. */
Views config_list_symbol_views(Config *config, Arena *arena, Symbol *symbol);

/* Returns the views of config_list_views() that have `required_prefix`, or all if it is NULL. */
Views config_list_views_with_prefix(Config *config, Arena *arena, PrefixMask prefix_mask,
                                    const Prefix *required_prefix);

/* Returns the views of config_list_symbol_views() that have `required_prefix`, or all if it is
 * NULL. */
Views config_list_symbol_views_with_prefix(Config *config, Arena *arena, Symbol *symbol,
                                           const Prefix *required_prefix);

#endif
