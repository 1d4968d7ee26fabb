/* inventory_references.h - finds the names that a host's sources refer to, which decides the
 * inventory variables that become facts (host/ansible_variables.h). */
#ifndef MACROC_LOAD_INVENTORY_REFERENCES_H
#define MACROC_LOAD_INVENTORY_REFERENCES_H

#include "host/ansible_variables.h"
#include "symbols/config.h"

/* Adds to `referenced` the names in the executed assignments of `config`, in its other statements,
 * and in lists such as STARTD_ATTRS. Returns whether a name is computed, as in $(RACK_$(ROW)), so
 * that the result depends on the values of facts. */
bool config_collect_references(Config *config, ReferencedNames *referenced);

/* Returns whether the explicit facts of `a` and `b` have the same names. */
bool facts_have_same_names(Facts *a, Facts *b);

#endif
