/* classad.h - ClassAd expressions, parsed and evaluated as HTCondor does. Trees and values are
 * allocated in the caller's arena and may borrow from the parsed text. A tree never changes once
 * parsed. */
#ifndef MACROC_CLASSAD_CLASSAD_H
#define MACROC_CLASSAD_CLASSAD_H

#include "base/buf.h"
#include "base/map.h"

typedef struct Expr Expr;
typedef struct Ad Ad;

typedef enum {
    AD_UNDEFINED,
    AD_ERROR,
    AD_BOOL,
    AD_INT,
    AD_REAL,
    AD_STRING,
    AD_ABSTIME,
    AD_RELTIME,
    AD_LIST,
    AD_RECORD,
} AdType;

typedef struct {
    AdType type;
    union {
        bool boolean;
        int64_t integer;
        double real;
        Str string;
        struct {
            int64_t seconds; /* since 1970 */
            int32_t offset;  /* of its time zone, in seconds east */
        } abstime;
        double reltime; /* seconds */
        struct {
            const Expr *items; /* an EXPR_LIST, whose items are evaluated only when used */
            const Ad *scope;
        } list;
        const Ad *record;
    };
} AdValue;

#define AD_VALUE_UNDEFINED ((AdValue){.type = AD_UNDEFINED})
#define AD_VALUE_ERROR ((AdValue){.type = AD_ERROR})

static inline AdValue ad_make_bool(bool boolean)
{
    return (AdValue){.type = AD_BOOL, .boolean = boolean};
}

static inline AdValue ad_make_int(int64_t integer)
{
    return (AdValue){.type = AD_INT, .integer = integer};
}

static inline AdValue ad_make_real(double real)
{
    return (AdValue){.type = AD_REAL, .real = real};
}

static inline AdValue ad_make_string(Str string)
{
    return (AdValue){.type = AD_STRING, .string = string};
}

/* Returns `real` truncated toward zero; INT64_MIN if it is out of range, as in HTCondor on
 * x86-64. */
static inline int64_t truncate_real(double real)
{
    return real >= -0x1p63 && real < 0x1p63 ? (int64_t)real : INT64_MIN;
}

/* The next three functions convert a boolean, integer or real `value` as daemons do, and return
 * false for any other type. A nonzero number is true, and a real is truncated toward zero. */
[[nodiscard]] static inline bool classad_convert_to_bool(AdValue value, bool *boolean)
{
    if (value.type == AD_BOOL)
        *boolean = value.boolean;
    else if (value.type == AD_INT)
        *boolean = value.integer != 0;
    else if (value.type == AD_REAL)
        *boolean = value.real != 0;
    else
        return false;
    return true;
}

[[nodiscard]] static inline bool classad_convert_to_int(AdValue value, int64_t *integer)
{
    if (value.type == AD_BOOL)
        *integer = value.boolean;
    else if (value.type == AD_INT)
        *integer = value.integer;
    else if (value.type == AD_REAL)
        *integer = truncate_real(value.real);
    else
        return false;
    return true;
}

[[nodiscard]] static inline bool classad_convert_to_real(AdValue value, double *real)
{
    if (value.type == AD_BOOL)
        *real = value.boolean;
    else if (value.type == AD_INT)
        *real = (double)value.integer;
    else if (value.type == AD_REAL)
        *real = value.real;
    else
        return false;
    return true;
}

/* Returns the name of `type` for messages, such as "integer". */
const char *classad_get_type_name(AdType type);

/* Release-dependent behaviours. release/features.def lists the releases of each. */
typedef enum : uint32_t {
    AD_FEATURE_LOW_RECURSION_LIMIT = 1 << 0,     /* evaluation nests 400 deep, not 1,000 */
    AD_FEATURE_SPLIT_TIME_OF_UNDEFINED = 1 << 1, /* splitTime(undefined) is undefined */
    AD_FEATURE_LISTS_SKIP_UNDEFINED = 1 << 2,    /* in sum(), join(), string lists and others */
    AD_FEATURE_OVERFLOW_IS_ZERO = 1 << 3,        /* an oversized integer does not saturate */
    AD_FEATURE_SORTED_RECORDS = 1 << 4,          /* a record prints in the order of its names */
    AD_FEATURE_TYPED_LITERALS = 1 << 5,          /* relTime("1") is a real; a bad time fails */
    AD_FEATURE_PATTERN_CHECKED_FIRST = 1 << 6,   /* a bad pattern is an error for an empty list */
    AD_FEATURE_NO_SIZE_SUFFIXES = 1 << 7,        /* 4K is not a number */
    AD_FEATURE_TIGHT_ELVIS = 1 << 8,             /* ?: binds as tightly as a subscript */
    AD_FEATURE_WIDE_TIMES = 1 << 9,              /* splitTime() and formatTime() take 64 bits */
    AD_FEATURE_SPACED_ELVIS = 1 << 10,           /* `? :` is the same token as `?:` */
    AD_FEATURE_CYCLE_IS_UNDEFINED = 1 << 11,     /* a circular reference does not fail */
    AD_FEATURE_OPERATOR_DEPTH_LIMIT = 1 << 12,   /* operators count toward the nesting limit */
    AD_FEATURE_CASELESS_VERSION_FUNCTIONS = 1 << 13, /* versionge() is versionGE() */
    /* The existence of functions; see functions/table.def. */
    AD_FEATURE_SPLIT = 1 << 14,
    AD_FEATURE_ARGUMENT_FUNCTIONS = 1 << 15,
    AD_FEATURE_USER_HOME = 1 << 16,
    AD_FEATURE_USER_MAP = 1 << 17,
    AD_FEATURE_JOIN = 1 << 18,
    AD_FEATURE_REPLACE = 1 << 19,
    AD_FEATURE_SLOT_EVAL = 1 << 20,
    AD_FEATURE_VERSION_FUNCTIONS = 1 << 21,
    AD_FEATURE_UNRESOLVED = 1 << 22,
    AD_FEATURE_EVAL_IN_EACH_CONTEXT = 1 << 23,
    AD_FEATURE_COUNT_MATCHES = 1 << 24,
    AD_FEATURE_SUBSET_MATCH = 1 << 25,
} AdFeature;

/* The AdFeature bits that are missing from a release; 0 is the newest release. */
typedef uint32_t AdDialect;

static inline bool dialect_has_feature(AdDialect dialect, AdFeature feature)
{
    return !(dialect & feature);
}

/* HTCondor's nesting limit, with and without AD_FEATURE_LOW_RECURSION_LIMIT. */
constexpr int LOW_MAX_DEPTH = 400;
constexpr int HIGH_MAX_DEPTH = 1000;

typedef struct {
    size_t offset, length; /* in the parsed text */
    const char *message;
    bool exceeds_limit; /* `message` then completes "the limit of" */
} AdSyntaxError;

/* Parses all of `text` as one expression and returns its tree. On a syntax error, returns NULL and
 * sets `*error` unless `error` is NULL. The rules are those that daemons apply to a knob and to
 * $EVAL(): a backslash in a string is literal, unless it precedes a quote that does not end the
 * line; only comments may follow the expression, unless it is a conditional, after which any text
 * is ignored (see the tree's `end`); and CurrentTime is the clock unless an ad sets it. The nesting
 * limit is LIMIT_DEPTH; that of HTCondor's parser is 1,000 (166 from 25.13.2). */
[[nodiscard]] const Expr *classad_parse(Arena *arena, Str text, AdDialect dialect,
                                        AdSyntaxError *error);

typedef struct {
    Arena *arena;
    AdDialect dialect;
    const Ad *my, *target; /* either may be NULL */
    /* An optional case-sensitive cache of compiled regular expressions, kept across calls. */
    Map *patterns;
    /* Set by evaluation. */
    bool was_impure;            /* used the clock, randomness, time zone or host */
    bool has_missing_attribute; /* referred to an attribute that no ad has */
    bool failed;                /* has no result, as after a circular reference */
    const char *limit;          /* the exceeded limit; completes "the limit of" */
    size_t steps;               /* the number of steps so far */
} Evaluation;

AdValue classad_evaluate(Evaluation *evaluation, const Expr *expr);

/* Returns whether `expr` refers to no attribute and calls only known pure functions. */
bool classad_is_constant(const Expr *expr);

/* The print functions append to `out`. They truncate soon after LIMIT_VALUE_BYTES, so the caller
 * must reject longer output. */

/* Prints `value` as $EVAL() does: a string unquoted, any other type as an expression. */
void classad_print_result(Buf *out, AdValue value);

/* Prints `value` as an expression, so a string is quoted. */
void classad_print_value(Buf *out, AdValue value);

/* Prints `expr` as HTCondor does, with normalized spacing and the original parentheses. */
void classad_print_expr(Buf *out, const Expr *expr);

/* Like the previous two functions, in the display format of ads: 0.25 for 2.500000000000000E-01,
 * and =?= and =!= for `is` and `isnt`. */
void classad_print_plain_value(Buf *out, AdValue value);
void classad_print_plain_expr(Buf *out, const Expr *expr);

#endif
