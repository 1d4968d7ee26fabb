/* layout.h - the slots that a startd creates from a configuration, before any job runs.
 *
 * A layout contains only numbers; slot_ad.h builds ads from it. It is allocated in the caller's
 * arena and points to Values, so it is valid only until the Config changes host.
 *
 * For every status, `resources` and `types` are filled in as far as they are known, and
 * `overcommit` is set only if it occurs for every value of the unknown inputs. */
#ifndef MACROC_SLOTS_LAYOUT_H
#define MACROC_SLOTS_LAYOUT_H

#include "slots/slot_type.h"

/* The knobs of a Config that determine its slots, looked up once for all hosts. */
typedef struct Startd Startd;

/* Returns the slot knobs of `config`, allocated in its arena. */
Startd *startd_new(Config *config);

typedef struct {
    int number;            /* the n of SLOT_TYPE_n; 0 for the slots of NUM_SLOTS */
    const Value *source;   /* of SLOT_TYPE_n; NULL if that is unset or empty */
    ParsedSlotType parsed; /* of the text after folding; all `auto` if there is none */
    bool text_is_known;
    const Value *count_source; /* of NUM_SLOTS_TYPE_n or NUM_SLOTS; NULL if unset or empty */
    int64_t count;             /* requested; 0 if unknown */
    bool count_is_known;
    int64_t created_count; /* broken ones included */
    bool is_partitionable, is_backfill, is_hidden;
    bool kind_is_known; /* applies to the three flags above */
    /* A SLOT_TYPE_n_PARTITIONABLE that is not a valid boolean, and so is false; else NULL. */
    const Value *invalid_partitionable;
    Str name_prefix; /* "slot", unless SLOT_TYPE_n_NAME_PREFIX says otherwise */
} SlotType;

/* Returns the source span of `part`, a slice of type->parsed.text, or that of the whole value if
 * folding changed the text. */
Span slot_type_get_span(const SlotType *type, Str part);

/* Slots of one type with consecutive IDs and equal amounts. */
typedef struct {
    const SlotType *type;
    int64_t first_id, count;
    bool is_broken;
    size_t insufficient_resource; /* resource index; valid if `is_broken` */
    /* For each resource, as advertised; where its total is unknown, the share of it, or else
     * minus the absolute amount. */
    const double *amounts;
} SlotRun;

/* The first type whose slots do not all fit. */
typedef struct {
    const SlotType *type; /* NULL if all fit */
    size_t resource;
    bool is_auto;             /* less than 1 remains for each `auto` slot */
    bool in_shares;           /* the next two are shares of 1, not absolute amounts */
    double needed, available; /* by this type and those before it; the machine's total */
} Overcommit;

typedef enum {
    LAYOUT_STARTS,
    LAYOUT_FAILS,   /* see `failure` */
    LAYOUT_UNKNOWN, /* see `unknown` */
    LAYOUT_TOO_MANY /* a limit is exceeded; `failure` has the knob and the reason */
} LayoutStatus;

typedef enum {
    STARTUP_FAILURE_NONE,
    STARTUP_BAD_VALUE,    /* a numeric or boolean knob is invalid or out of range */
    STARTUP_NO_MEMORY,    /* RESERVED_MEMORY leaves none */
    STARTUP_RESERVED_TAG, /* a built-in name, as in MACHINE_RESOURCE_Memory */
    STARTUP_BAD_TYPE,     /* see the type's parsed.bad; or SLOT_TYPE_0 in older releases */
    STARTUP_OVERCOMMIT,
    STARTUP_BAD_POLICY, /* only after layout_check_policy() */
} StartupFailureCause;

typedef struct {
    StartupFailureCause cause;
    const Value *source; /* value of the responsible knob; may be NULL */
    Str reason;          /* a clause that names the knob */
} StartupFailure;

typedef enum { FAILURE_CONTINUE, FAILURE_CLEAR, FAILURE_ABORT } FailureMode;

typedef struct {
    Startd *startd;
    LayoutStatus status;
    StartupFailure failure;
    const Value *unknown;     /* the first value that was needed, and is unknown or failed */
    Version version;          /* of the startd */
    FailureMode failure_mode; /* the effect of an invalid type or an overcommit */
    Resources resources;
    /* MiB before RESERVED_MEMORY is deducted, and that knob; valid if `memory_is_known`. */
    int64_t memory_before_reserve, reserved_memory;
    bool memory_is_known;
    /* By number: each type that has a description or a count, and type 0 if none is counted. */
    VEC(SlotType) types;
    Overcommit overcommit;
    /* Valid with LAYOUT_STARTS. Hidden types are in `runs` but not in `slot_count`. */
    VEC(SlotRun) runs;
    int64_t slot_count;
} SlotLayout;

/* Returns the layout for the Config's current host, allocated in `arena`. Never NULL: failures are
 * recorded in its `status`. */
SlotLayout *layout_compute(Startd *startd, Arena *arena);

/* Parses START and the other policy expressions and reads the VM knobs; sets layout->status to
 * LAYOUT_FAILS if one stops the startd. It is separate because lint checks those knobs by type. */
void layout_check_policy(SlotLayout *layout, Arena *arena);

#define RULE_STARTD_EXITS "startd-exits"

/* Returns the result of layout_compute() and layout_check_policy(), and adds each failure and
 * defect to `findings`. */
SlotLayout *layout_compute_with_findings(Startd *startd, Arena *arena, Findings *findings);

/* Returns a copy in `arena` that stays valid after a host change. It has no Values, and its types
 * have no items. */
SlotLayout *layout_clone(const SlotLayout *layout, Arena *arena);

/* Return true if a type that is known to have slots is partitionable, or static, respectively. */
bool layout_has_partitionable(const SlotLayout *layout);
bool layout_has_static(const SlotLayout *layout);

/* Returns the amount of `resource` that is allocated to no slot, or 0 if its total is unknown.
 * Hidden slots count; broken and backfill slots do not. */
double layout_get_unallocated(const SlotLayout *layout, size_t resource);

/* Returns the fact or call that is missing with LAYOUT_UNKNOWN, or else the unknown knob's name.
 * Returns empty text if no input is unknown. */
Str layout_get_missing_input(const SlotLayout *layout);

/* Returns a clause such as "4 slots of type 1 need 12000 MiB of memory, and the machine has 8192
 * MiB", or empty text if nothing is overcommitted. */
Str layout_describe_overcommit(const SlotLayout *layout, Arena *arena);

/* Returns one line such as "4 static slots (1 CPU, 2048 MiB)", or the reason why there are no
 * slots. The text is allocated in `arena` and stays valid after a host change. */
Str layout_format_summary(const SlotLayout *layout, Arena *arena);

/* Returns a static string such as "static", "partitionable backfill" or "broken". */
const char *slot_run_get_kind(const SlotRun *run);

/* Appends `amounts` to `out`: "1 CPU, 2048 MiB", then each other known, nonzero amount. */
void layout_print_amounts(Buf *out, const SlotLayout *layout, const double *amounts);

/* Returns true if `a` and `b` have the same status, failure cause and advertised slots (IDs, kinds
 * and amounts). */
bool layout_is_equal(const SlotLayout *a, const SlotLayout *b);

#endif
