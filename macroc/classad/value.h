/* value.h - internal predicates and conversions for values. */
#ifndef MACROC_CLASSAD_VALUE_H
#define MACROC_CLASSAD_VALUE_H

#include "classad/classad.h"

/* Returns whether `value` is undefined or error. */
static inline bool is_exceptional(AdValue value)
{
    return value.type <= AD_ERROR;
}

/* Returns whether `type` is boolean, integer or real. */
static inline bool ad_is_number(AdType type)
{
    return type >= AD_BOOL && type <= AD_REAL;
}

/* Returns whether `value` is a list or a record. */
static inline bool is_compound(AdValue value)
{
    return value.type >= AD_LIST;
}

static inline AdValue ad_make_reltime(double seconds)
{
    return (AdValue){.type = AD_RELTIME, .reltime = seconds};
}

static inline AdValue ad_make_abstime(int64_t seconds, int32_t offset)
{
    return (AdValue){.type = AD_ABSTIME, .abstime = {seconds, offset}};
}

static inline int32_t truncate_real_32(double real)
{
    return real >= -0x1p31 && real < 0x1p31 ? (int32_t)real : INT32_MIN;
}

/* Returns `value` without its fraction if it is a relative time, as on conversion or storage;
 * otherwise unchanged. */
static inline AdValue truncate_reltime(AdValue value)
{
    return value.type == AD_RELTIME ? ad_make_reltime((double)truncate_real(value.reltime)) : value;
}

/* Parses a prefix of `text` into `*real` as strtod() does. Returns the number of bytes consumed. */
size_t read_real(Arena *arena, Str text, double *real);

/* Returns the multiplier of the suffix B, K, M, G or T in either case; 0 for any other `letter`. */
double get_size_factor(char letter);

#endif
