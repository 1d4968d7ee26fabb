/* record.h - the representation of an ad, and records (ads nested in an expression). */
#ifndef MACROC_CLASSAD_RECORD_H
#define MACROC_CLASSAD_RECORD_H

#include "base/map.h"
#include "classad/ad.h"

struct Ad {
    Map attributes;  /* of AdAttribute */
    uint64_t filter; /* Bloom filter of the names: most lookups miss in most layers */
    const Ad *parent;
    /* For an evaluated record: the enclosing ad, and the outermost ad. */
    const Ad *outer, *root;
};

static inline const Ad *ad_get_root(const Ad *ad)
{
    return ad->root ? ad->root : ad;
}

/* Returns an ad of the `count` EXPR_FIELD nodes in `fields`, in the print order of `dialect`. */
const Ad *record_create_from_fields(Arena *arena, const Expr *const *fields, size_t count,
                                    AdDialect dialect);

/* Returns the record value of `fields`, with `outer` as its enclosing ad. */
AdValue record_bind_to_scope(Arena *arena, const Ad *fields, const Ad *outer);

#endif
