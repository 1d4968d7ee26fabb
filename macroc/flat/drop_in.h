/* drop_in.h - the cases in which a drop-in cannot have the effect of its sources. */
#ifndef MACROC_FLAT_DROP_IN_H
#define MACROC_FLAT_DROP_IN_H

#include "load/config.h"

/* Adds an error to `findings` for each input that the base tree also reads, each other file of the
 * tree that is an earlier compile of the same sources, and each AUTO_USE_ template that would take
 * effect too early. `config` must be a drop-in's. `arena` is for temporary values. */
void flat_check_drop_in(Config *config, Arena *arena, Findings *findings);

#endif
