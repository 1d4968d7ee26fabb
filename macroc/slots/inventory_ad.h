/* inventory_ad.h - a custom resource that is described by an ad, one `name = expression` to a line,
 * as in a multi-line MACHINE_RESOURCE_<tag>. */
#ifndef MACROC_SLOTS_INVENTORY_AD_H
#define MACROC_SLOTS_INVENTORY_AD_H

#include "classad/classad.h"

typedef struct {
    Str detected; /* Detected<tag>: a number or a list of ids, as text; empty if there is none */
    Str offline;  /* Offline<tag>: a list of ids; a NULL `ptr` unless it is a string */
} Inventory;

/* Returns the amounts of the resource `tag` in the ad `text`, or none if a line is invalid. */
Inventory inventory_parse_ad(Arena *arena, AdDialect dialect, Str tag, Str text);

#endif
