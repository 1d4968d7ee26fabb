/* identifier_set.h - an over-approximation of the attributes that some expressions reference. Other
 * attributes cannot change a match, so hosts that differ only in them are equivalent. Every
 * identifier counts, in strings too; eval() and MY[...] can reference any name. */
#ifndef MACROC_JOB_IDENTIFIER_SET_H
#define MACROC_JOB_IDENTIFIER_SET_H

#include "base/map.h"

typedef struct IdentifierSet {
    Map map;
    const struct IdentifierSet *parent; /* its identifiers are included; may be NULL */
} IdentifierSet;

/* Adds the identifiers of `text`, which is borrowed. */
void identifier_set_add_text(IdentifierSet *set, Str text);

/* Returns true if `set` or an ancestor contains `identifier`. */
bool identifier_set_has_name(const IdentifierSet *set, Str identifier);

/* Returns true if an expression may read the attribute `name`. */
bool identifier_set_can_reference(const IdentifierSet *set, Str name);

typedef struct {
    int64_t last_id;
    bool has_dynamic;
} NamedSlots;

/* Adds to `named` the slots of identifiers such as slot2_State and slot1_3_State, for a `prefix` of
 * "slot". */
void identifier_set_find_slots(const IdentifierSet *set, Str prefix, NamedSlots *named);

#endif
