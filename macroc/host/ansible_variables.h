/* ansible_variables.h - the variables of an Ansible inventory, which may contain secrets. They are
 * attached to a host's Facts, but no function of facts.h returns them. The loader selects those
 * that the sources refer to (load/inventory_references.h). */
#ifndef MACROC_HOST_ANSIBLE_VARIABLES_H
#define MACROC_HOST_ANSIBLE_VARIABLES_H

#include "base/map.h"
#include "host/facts.h"

/* The variables of one inventory for one host. */
typedef struct {
    const struct InventoryHost *host;
    FactList earlier_facts; /* from earlier sources of the pool, which a variable replaces */
} InventoryLayer;

typedef VEC(const struct Inventory *) Inventories;

typedef struct {
    VEC(InventoryLayer) layers; /* in ascending precedence */
    Inventories all;            /* of the pool, including those that do not list the host */
} HostInventories;

/* Returns the mutable inventories of `facts`. They are empty unless its pool has an inventory. */
HostInventories *facts_get_inventories(Facts *facts);

/* Returns a copy of the remote `facts` in `arena`. Strings are shared. */
Facts *facts_clone_remote(const Facts *facts, Arena *arena);

typedef struct ReferencedNames {
    Map names;
    Map optional_names; /* those of `names` that are tested with `defined`, or have a default */
    StrVec group_names; /* those of `names` that start with IN_GROUP_ */
} ReferencedNames;

/* Returns an empty set that allocates from `arena`. */
ReferencedNames *referenced_names_create(Arena *arena);

/* Adds a copy of `name` to `referenced`. */
void referenced_names_add(ReferencedNames *referenced, Str name, bool is_optional);

/* Returns a copy of `facts` in `arena` in which each variable of `referenced` is a fact. The fact
 * of a referenced group that the host is not in is false, unless it is optional. If `referenced` is
 * NULL, selects every variable that does not have the name of a knob. */
Facts *facts_select_variables(Facts *facts, const ReferencedNames *referenced, Arena *arena);

#endif
