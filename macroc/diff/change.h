/* change.h - one difference between two configurations, on one host. */
#ifndef MACROC_DIFF_CHANGE_H
#define MACROC_DIFF_CHANGE_H

#include "explain/format.h"

/* The indexes of every two-element array that has one element for each side. */
enum { OLD_SIDE, NEW_SIDE };

typedef enum : uint8_t {
    CAUSE_SET,       /* a statement is new, or was edited */
    CAUSE_REMOVED,   /* its location is on the old side */
    CAUSE_MOVED,     /* the same statements come in another order */
    CAUSE_CONDITION, /* a condition was edited, or the release evaluates it differently */
    CAUSE_FACT,
    CAUSE_ENVIRONMENT,
    CAUSE_RELEASE, /* its defaults, templates or rules */
} CauseKind;

typedef struct {
    CauseKind kind;
    Str name; /* of the knob or fact; may be empty */
    Str text; /* the statement, or the two releases */
    FileLine location;
    FileLine condition; /* the condition whose result it changed, if any */
    bool is_private;
} Cause;

static constexpr int MAX_CAUSES = 3;

typedef struct {
    const Cause *items[MAX_CAUSES];
    uint8_t count;
    bool has_more;
} Causes;

typedef enum : uint8_t { CHANGE_KNOB, CHANGE_SLOTS, CHANGE_FINDING } ChangeKind;

/* The part of an upgrade report that a change belongs to, in the order of the report. */
typedef enum : uint8_t {
    CATEGORY_NONE, /* both sides have the same release */
    CATEGORY_BREAKING,
    CATEGORY_SITE,
    CATEGORY_DEFAULT,
    CATEGORY_NEW_KNOB,
} UpgradeCategory;

typedef struct {
    ChangeKind kind;
    Str name;     /* of the knob, or the rule */
    Str texts[2]; /* empty for an unset knob; a finding's message is at NEW_SIDE */
    bool is_private;
    uint32_t discriminator; /* separates changes that must not share a row */
    UpgradeCategory category;

    const Knob *knob;
    bool is_read; /* by the release of the new side */
    bool fails[2];
    bool is_derived_default; /* the same default on both sides; only its references changed */
    bool is_default;         /* the sources of neither side set the knob */
    bool is_deferred;        /* the texts are equal, but their deferred references differ */
    StrVec daemons;          /* those that see this change; with `is_general`, those that do not */
    bool is_general;
    Causes causes;

    Severity severity;
    FileLine location;
    Str note, help; /* the first of each that a finding has; only in an upgrade report */
} Change;

typedef VEC(Change) Changes;

#endif
