#include "classad/expr.h"
#include "classad/record.h"

#include <stdlib.h>

Ad *ad_create(Arena *arena, const Ad *parent)
{
    Ad *ad = NEW(arena, Ad);
    ad->attributes.arena = arena;
    ad->parent = parent;
    return ad;
}

void ad_reserve_attributes(Ad *ad, size_t count)
{
    map_reserve(&ad->attributes, count);
}

Ad *ad_create_overlay(Arena *arena, const Ad *layer, const Ad *parent)
{
    Ad *ad = arena_alloc_bytes(arena, sizeof *ad);
    *ad = (Ad){layer->attributes, layer->filter, .parent = parent};
    return ad;
}

static uint64_t get_filter_bit(uint32_t hash)
{
    return UINT64_C(1) << (hash >> 26);
}

/* Returns the attribute `name`, cleared. The first spelling of a name is kept. */
static AdAttribute *reset_attribute(Ad *ad, Str name)
{
    uint32_t hash = str_hash_nocase(name);
    MapEntry *entry = map_ensure_entry_hashed(&ad->attributes, name, hash);
    if (!entry->value)
        entry->value = arena_alloc_bytes(ad->attributes.arena, sizeof(AdAttribute));
    ad->filter |= get_filter_bit(hash);
    AdAttribute *attribute = entry->value;
    *attribute = (AdAttribute){.name = {entry->key.ptr, name.len}, .hash = hash};
    return attribute;
}

void ad_set_expr(Ad *ad, Str name, const Expr *expr)
{
    reset_attribute(ad, name)->expr = expr;
}

void ad_set_value(Ad *ad, Str name, AdValue value)
{
    reset_attribute(ad, name)->value = value;
}

void ad_remove_attribute(Ad *ad, Str name)
{
    reset_attribute(ad, name)->removed = true;
}

/* The result may be a tombstone left by ad_remove_attribute(). */
static const AdAttribute *find_nearest_attribute(const Ad *ad, Str name, uint32_t hash)
{
    for (; ad; ad = ad->parent) {
        if (!(ad->filter & get_filter_bit(hash)))
            continue;
        const AdAttribute *attribute = map_get_hashed(&ad->attributes, name, hash);
        if (attribute)
            return attribute;
    }
    return nullptr;
}

const AdAttribute *ad_find_attribute_hashed(const Ad *ad, Str name, uint32_t hash)
{
    const AdAttribute *attribute = find_nearest_attribute(ad, name, hash);
    return attribute && !attribute->removed ? attribute : nullptr;
}

const AdAttribute *ad_find_attribute(const Ad *ad, Str name)
{
    return ad_find_attribute_hashed(ad, name, str_hash_nocase(name));
}

const AdAttribute *ad_next_attribute(const Ad *ad, AdCursor *cursor)
{
    if (!cursor->layer)
        cursor->layer = ad;
    while (cursor->layer) {
        const Map *attributes = &cursor->layer->attributes;
        while (cursor->index < attributes->count) {
            const AdAttribute *attribute = attributes->entries[cursor->index++].value;
            if (ad_find_attribute_hashed(ad, attribute->name, attribute->hash) == attribute)
                return attribute;
        }
        if (!cursor->layer->parent)
            break;
        *cursor = (AdCursor){cursor->layer->parent, 0};
    }
    return nullptr;
}

/* Orders by name length, then alphabetically, then by source order. */
static int compare_fields(const void *left, const void *right)
{
    const Expr *a = *(const Expr *const *)left;
    const Expr *b = *(const Expr *const *)right;
    if (a->name.len != b->name.len)
        return a->name.len < b->name.len ? -1 : 1;
    int order = str_compare_nocase(a->name, b->name);
    return order ? order : (a->start > b->start) - (a->start < b->start);
}

const Ad *record_create_from_fields(Arena *arena, const Expr *const *fields, size_t count,
                                    AdDialect dialect)
{
    /* Older releases print in the order of a hash table; for them, keep the written order. */
    if (count > 1 && dialect_has_feature(dialect, AD_FEATURE_SORTED_RECORDS)) {
        size_t size = count * sizeof *fields;
        void *sorted = memcpy(arena_alloc_bytes(arena, size), (const void *)fields, size);
        qsort(sorted, count, sizeof *fields, compare_fields);
        fields = (const Expr *const *)sorted;
    }
    Ad *ad = ad_create(arena, nullptr);
    ad_reserve_attributes(ad, count);
    for (size_t i = 0; i < count; i++)
        ad_set_expr(ad, fields[i]->name, fields[i]->children[0]);
    return ad;
}

AdValue record_bind_to_scope(Arena *arena, const Ad *fields, const Ad *outer)
{
    Ad *record = ad_create_overlay(arena, fields, nullptr);
    record->outer = outer;
    record->root = ad_get_root(outer);
    return (AdValue){.type = AD_RECORD, .record = record};
}
