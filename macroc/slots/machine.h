/* machine.h - a layout with the policy and attributes that decide its matches. A Machine borrows
 * nothing from its Config, so all hosts of a pool that have the same key can share one. */
#ifndef MACROC_SLOTS_MACHINE_H
#define MACROC_SLOTS_MACHINE_H

#include "job/identifier_set.h"
#include "job/setting.h"
#include "slots/layout.h"

enum {
    POLICY_START,
    POLICY_RANK,
    POLICY_PREEMPT,
    POLICY_HOLD,
    POLICY_HOLD_REASON,
    POLICY_CLAUSES,         /* a slot's Requirements, less START and the resource limits */
    POLICY_DYNAMIC_CLAUSES, /* the same for a dynamic slot */
    POLICY_COUNT
};

/* The attribute names of POLICY_CLAUSES and POLICY_DYNAMIC_CLAUSES. They contain spaces, so they
 * cannot collide with a knob. */
#define CLAUSES_ATTRIBUTE STR("slot clauses")
#define DYNAMIC_CLAUSES_ATTRIBUTE STR("dynamic slot clauses")

typedef struct {
    Setting expressions[POLICY_COUNT];
    Settings attributes;         /* those of STARTD_ATTRS */
    bool has_consumption_policy; /* CONSUMPTION_POLICY */
    Setting *sizes;              /* per resource: the expression for a dynamic slot's amount */
    Ad *ad;                      /* the attributes common to its slots */
    Settings overrides;          /* attributes that replace what the startd itself advertises */
} TypePolicy;

/* All the attributes of a slot that has knobs such as SLOT3_X. Empty text removes one. */
typedef struct {
    int64_t id;
    Settings attributes;
} SlotOverrides;

typedef struct {
    const SlotRun *run;
    int64_t id;
    const TypePolicy *policy;
    const Settings *own_attributes; /* may be NULL */
    const double *amounts;          /* UNLIMITED_AMOUNT for a share of an unknown total */
    const double *ids_before_run;   /* per resource: the number of IDs assigned to earlier runs */
    const Ad *run_ad;
} Slot;

/* The attributes that a slot publishes to the others through STARTD_SLOT_ATTRS, as slot2_State. */
typedef struct {
    AdAttribute *items;
    size_t count;
} SharedAttributes;

#define UNLIMITED_AMOUNT 0x1p50

typedef struct {
    const SlotLayout *layout;
    AdDialect dialect;
    Str name;             /* of the host; empty if it is unknown, or nothing reads it */
    Settings attributes;  /* that come from facts and knobs */
    Settings assumptions; /* see assumed.h; only those that something reads */
    TypePolicy *policies; /* for each of layout->types */
    VEC(SlotOverrides) own_attributes;
    Str shared_names, job_names; /* STARTD_SLOT_ATTRS and STARTD_JOB_ATTRS */
    /* Only the slots that some expression can reference publish their attributes. */
    int64_t last_shared_id;
    bool shares_dynamic_slots;
    bool must_modify;
    bool has_clauses;         /* some slot type has POLICY_CLAUSES or POLICY_DYNAMIC_CLAUSES */
    bool is_coupled;          /* a job in one slot can change what another matches */
    bool is_unique;           /* its matches may differ from those of an equal host */
    bool distinguishes_slots; /* more than the tie-breaker may read SlotID, Name or the ids */
    bool reads_ids;           /* AssignedGPUs or the like */
    bool reads_clock;         /* through time() or CurrentTime */
    /* After machine_prepare_ads(). */
    StrVec shared_list;
    VEC(Slot) slots;                    /* the advertised ones */
    SharedAttributes *shared_when_free; /* per slot; only if `is_coupled` */
    const Ad *assumed_ad;
    Str *request_names, *total_slot_names, *assigned_names; /* for each resource */
} Machine;

typedef struct {
    const IdentifierSet
        *identifiers; /* of the jobs and their first rank; NULL if no job is to be placed */
    Str tie_breaker;  /* NEGOTIATOR_POST_JOB_RANK */
    bool keeps_all_attributes; /* keep the attributes that no match reads */
} MachineOptions;

/* Returns the machine for `layout`, whose status must be LAYOUT_STARTS, allocated in `arena`. Adds
 * an error to `findings` for each unknown value that matching requires. */
Machine *machine_build_from_layout(const SlotLayout *layout, Arena *arena, Arena *scratch,
                                   MachineOptions options, Findings *findings);

/* Appends a binary key for `layout` to `out`. Equal keys imply the same totals and slots. */
void layout_print_key(Buf *out, const SlotLayout *layout);

/* Appends a binary key for `machine` to `out`. Equal keys imply the same matches, unless
 * `is_unique` is set. */
void machine_print_key(Buf *out, const Machine *machine);

/* Parsed expressions by text, shared by the machines of a pool. */
typedef struct {
    Arena *arena, *scratch;
    Map trees;
} ExpressionCache;

/* Returns an empty cache that allocates in `arena`. */
ExpressionCache expression_cache_new(Arena *arena);

/* Parses the settings of `machine` through `cache`, and builds its slots and their common ads. */
void machine_prepare_ads(Machine *machine, ExpressionCache *cache);

#endif
