/* ansible_inventory.h - the groups and hosts in the output of `ansible-inventory --list`. Private
 * to host/, and immutable once it is read. */
#ifndef MACROC_HOST_ANSIBLE_INVENTORY_H
#define MACROC_HOST_ANSIBLE_INVENTORY_H

#include "base/map.h"
#include "host/fact_check.h"

#define GROUP_FACT_PREFIX "IN_GROUP_"

typedef struct InventoryGroup InventoryGroup;
typedef VEC(InventoryGroup *) InventoryGroups;

struct InventoryGroup {
    Str name, fact_name;
    Span span;
    const YamlNode *variables; /* may be NULL; only --export and scripts write them */
    InventoryGroups parents;
    size_t depth; /* the longest path from `all` */
    int64_t priority;
    size_t child_count;               /* while the groups are sorted: the unsorted ones */
    const struct InventoryHost *mark; /* the last host that was found to be a member */
};

typedef struct Inventory {
    /* Both are redacted: they contain the names of hosts and groups only. */
    const Source *source, *variable_source;
    Map groups_by_fact_name;
} Inventory;

typedef struct InventoryHost {
    const Inventory *inventory;
    const YamlNode *key;
    const YamlNode *variables; /* may be NULL */
    InventoryGroups groups;    /* with all ancestors, in ascending precedence of their variables */
} InventoryHost;

/* Returns whether `group_name` names the group that has the fact `fact_name`. */
bool is_fact_of_group(Str fact_name, Str group_name);

/* Sets the group facts of `host` and the detected facts among its variables, and attaches its other
 * variables to `facts`; see ansible_variables.h. Errors are counted in `validator`. */
void inventory_host_load_facts(const InventoryHost *host, Facts *facts, FactValidator *validator);

#endif
