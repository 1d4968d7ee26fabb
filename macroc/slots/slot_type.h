/* slot_type.h - a parser of SLOT_TYPE_n that reproduces the startd's, including its quirks. */
#ifndef MACROC_SLOTS_SLOT_TYPE_H
#define MACROC_SLOTS_SLOT_TYPE_H

#include "release/features.h"
#include "slots/resource.h"

typedef enum { AMOUNT_AUTO, AMOUNT_SHARE, AMOUNT_ABSOLUTE } AmountKind;

typedef struct {
    AmountKind kind;
    double number; /* a share of 1, or a quantity in the resource's own unit */
} Amount;

/* An item has at most one defect: the first that applies. Those from DEFECT_FIRST_FATAL on make the
 * type invalid, so that it creates no slots or stops the startd. */
typedef enum {
    DEFECT_NONE,
    DEFECT_MISSING_COMMA,    /* cpus=8 memory=50%, ...: `ignored` is the item that is lost */
    DEFECT_ARITHMETIC,       /* memory=4*2048 is 4 */
    DEFECT_TRAILING_TEXT,    /* memory=4096x; `ignored` is the rest */
    DEFECT_RATIO_ABOVE_ONE,  /* memory=16000/2 asks for 8,000 machines */
    DEFECT_NOT_A_NUMBER,     /* memory=half, or a stray word, is 0 */
    DEFECT_UNIT_IGNORED,     /* memory=2G is 2 in older releases; K on memory is read as MiB */
    DEFECT_FRACTION_DROPPED, /* memory=1.5GB is 1024 */
    DEFECT_NEGATIVE,         /* cpus=-1 is the whole machine in older releases */
    DEFECT_UNKNOWN_IGNORED,  /* memroy=25%: no such resource, and the item does nothing */
    DEFECT_OVERRIDDEN,       /* a later item sets the same */
    DEFECT_UNKNOWN_RESOURCE, /* cores=2 */
    DEFECT_EMPTY,            /* cpus=, or spaces around `=` where spaces separate items */
    DEFECT_BARE_NUMBER,      /* 2, or a bare share above 100% */
    DEFECT_ABSOLUTE_DISK,    /* disk=1000 or swap=1000 in older releases */
    DEFECT_ZERO_DENOMINATOR, /* 1/0 in older releases; in newer ones it is DEFECT_NOT_A_NUMBER */
    DEFECT_FIRST_FATAL = DEFECT_UNKNOWN_RESOURCE,
} ItemDefect;

enum { ITEM_BARE = -1, ITEM_UNKNOWN = -2 };

/* The texts are slices of ParsedSlotType.text: the offset of one is its `ptr` less that text's. */
typedef struct {
    Str text, name, written_amount, ignored; /* `name` is empty in a bare item */
    int resource;                            /* an index, ITEM_BARE or ITEM_UNKNOWN */
    Amount amount;
    ItemDefect defect;
} SlotTypeItem;

typedef struct {
    Str text;
    VEC(SlotTypeItem) items;
    Amount *amounts; /* for each resource, named or not */
    bool names_cpus, names_disk, names_memory;
    bool allows_fractional_cpus; /* a bare `minimal` */
    const SlotTypeItem *bad;     /* the first item with a fatal defect, or NULL */
} ParsedSlotType;

/* Returns `text` as release `version` parses it, allocated in `arena`. The result borrows `text`;
 * errors are recorded as item defects. */
ParsedSlotType slot_type_parse(Arena *arena, Str text, const Resources *resources, Version version);

/* Returns a clause that describes item->defect, such as "`4*2048` is not evaluated: the amount is
 * 4", or empty text for DEFECT_NONE. */
Str item_describe_defect(Arena *arena, const SlotTypeItem *item);

#endif
