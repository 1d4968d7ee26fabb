/* ad.h - a ClassAd: named expressions and values, in an arena. Names are case-insensitive. Names,
 * trees and strings are borrowed. Evaluation never modifies an ad, so threads may share one. */
#ifndef MACROC_CLASSAD_AD_H
#define MACROC_CLASSAD_AD_H

#include "classad/classad.h"

typedef struct {
    Str name;
    const Expr *expr; /* NULL if the attribute was set to a value */
    AdValue value;
    uint32_t hash; /* `hash` and `removed` are private */
    bool removed;
} AdAttribute;

/* Returns an empty ad. It inherits each attribute of `parent`, which may be NULL, until that
 * attribute is set or removed in it. Nothing is copied, so later changes to `parent` are
 * visible. */
Ad *ad_create(Arena *arena, const Ad *parent);

/* Returns an ad with the own attributes of `layer` and with `parent` as its parent. Neither `layer`
 * nor the result may be modified afterwards. */
Ad *ad_create_overlay(Arena *arena, const Ad *layer, const Ad *parent);

/* Reserves capacity for a total of `count` attributes. */
void ad_reserve_attributes(Ad *ad, size_t count);

/* Setting an attribute again allocates nothing. */
void ad_set_expr(Ad *ad, Str name, const Expr *expr);
void ad_set_value(Ad *ad, Str name, AdValue value);
void ad_remove_attribute(Ad *ad, Str name);

/* Returns the attribute `name`; NULL if it is absent or `ad` is NULL. The pointer is valid until
 * the next insertion. */
const AdAttribute *ad_find_attribute(const Ad *ad, Str name);

/* Like ad_find_attribute(). `hash` is str_hash_nocase(name), as stored in an Expr. */
const AdAttribute *ad_find_attribute_hashed(const Ad *ad, Str name, uint32_t hash);

/* Iterates over the attributes in insertion order, the ad's own before the inherited ones:
 *     AdCursor cursor = {0};
 *     for (const AdAttribute *attribute; (attribute = ad_next_attribute(ad, &cursor));) */
typedef struct {
    const Ad *layer;
    size_t index;
} AdCursor;
const AdAttribute *ad_next_attribute(const Ad *ad, AdCursor *cursor);

/* Returns the value of MY.`name`. For TARGET.`name`, swap `my` and `target` in `evaluation`. */
AdValue ad_evaluate_attribute(Evaluation *evaluation, Str name);

#endif
