/* catalog.h - the knobs that HTCondor reads, of every release: their types, ranges and readers.
 * Rows are constant and contain no pointers, so they need no load-time relocation. */
#ifndef MACROC_RELEASE_CATALOG_H
#define MACROC_RELEASE_CATALOG_H

#include "base/str.h"
#include "release/version.h"

typedef enum : uint8_t {
    KNOB_ANY,
    KNOB_INT,
    KNOB_LONG,
    KNOB_DOUBLE,
    KNOB_BOOL,
    KNOB_EXPR,
    KNOB_ATOI,
    KNOB_SIZE,
    KNOB_DURATION,
    KNOB_ENUM,
    KNOB_LIST,
    KNOB_PATH,
    KNOB_STRING,
    KNOB_REGEX,
    KNOB_TRANSFORM,
    KNOB_CLASSAD,
} KnobType;

/* The values of the column `note`; see stdlib/README.md. */
typedef enum : uint32_t {
    NOTE_ADS_BOOL = 1 << 0,
    NOTE_ADS_INT = 1 << 1,
    NOTE_ATOF = 1 << 2,
    NOTE_ATTR = 1 << 3,
    NOTE_BANG = 1 << 4,
    NOTE_BRACKETS = 1 << 5,
    NOTE_BUILTIN = 1 << 6,
    NOTE_BYTES = 1 << 7,
    NOTE_BYTES_OR_EXPR = 1 << 8,
    NOTE_DEBUG = 1 << 9,
    NOTE_EXPR_OR_TEXT = 1 << 10,
    NOTE_FIRST_LETTER = 1 << 11,
    NOTE_IF_CONDITION = 1 << 12,
    NOTE_INT_OR_PERCENT = 1 << 13,
    NOTE_LINES = 1 << 14,
    NOTE_LOG = 1 << 15,
    NOTE_MACRO = 1 << 16,
    NOTE_NUMBER_OR_IDS = 1 << 17,
    NOTE_OPEN = 1 << 18,
    NOTE_OR_BOOL = 1 << 19,
    NOTE_OR_CLASSAD = 1 << 20,
    NOTE_PACKAGED = 1 << 21,
    NOTE_RENAMED = 1 << 22,
    NOTE_SCRIPT = 1 << 23,
    NOTE_SLOT_TYPE = 1 << 24,
    NOTE_SOFT = 1 << 25,
    NOTE_TF_THEN_BOOL = 1 << 26,
    NOTE_UNREAD = 1 << 27,
} KnobNote;

typedef struct Knob Knob;

/* Returns the exact row of `name`, else the matching family with the most literal characters, else
 * NULL. A prefix is ignored, but not the dots of a group's name. Families with the note `open` are
 * excluded. <SUBSYS> matches HTCondor's daemons and tools. `hash` is str_hash_nocase(name). */
const Knob *catalog_find_knob(Str name, uint32_t hash);

/* Returns the family with the note `open` that matches `name`, or NULL. */
const Knob *catalog_find_open_family(Str name);

/* Returns the family that matches the unprefixed `name` when <SUBSYS> is `daemon`, a site-defined
 * entry of DAEMON_LIST. Returns NULL if there is none or `daemon` is one of HTCondor's, which
 * catalog_find_knob() covers. */
const Knob *catalog_find_daemon_family(Str name, Str daemon);

/* Returns whether `word` names one of HTCondor's daemons or tools. */
bool catalog_is_subsystem(Str word);

size_t catalog_count_knobs(void);
const Knob *catalog_get_knob(size_t index);

typedef enum {
    SIMILAR_ONE_EDIT,  /* an adjacent transposition is one edit */
    SIMILAR_PLURAL,    /* JOB_TRANSFORMS for JOB_TRANSFORM_NAMES */
    SIMILAR_TWO_EDITS, /* for names of eight characters or more */
    SIMILAR_LAST_WORD, /* the knob's last word is missing from the name */
} SimilarityKind;

typedef struct {
    const Knob *knob;
    SimilarityKind similarity;
} SimilarKnob;

/* Fills `found` with at most `capacity` rows whose names are similar to the unprefixed `name`, most
 * similar first, and returns their count. Excludes families and the row of `name`; includes knobs
 * that only old releases read. */
size_t catalog_find_similar_knobs(Str name, SimilarKnob *found, size_t capacity);

Str knob_get_name(const Knob *knob);      /* of a family, with its <PLACEHOLDERS> */
KnobType knob_get_type(const Knob *knob); /* KNOB_ANY for NULL */
const char *knob_get_type_name(KnobType type);
bool knob_is_family(const Knob *knob);

/* Returns the KnobNote bits of `knob`; 0 if `knob` is NULL. */
uint32_t knob_get_notes(const Knob *knob);

/* Both bounds are inclusive; an unbounded end is -INFINITY or INFINITY. */
typedef struct {
    double min, max;
} KnobRange;

/* Returns the valid range of `knob`. A daemon exits on a value outside it. */
KnobRange knob_get_range(const Knob *knob);

/* The next two functions return a comma-separated list for str_next_item(); empty if unknown. */
Str knob_get_choices(const Knob *knob);
Str knob_get_daemons(const Knob *knob); /* its readers; `*` is a library that any may use */
bool knob_has_choice(const Knob *knob, Str word);

/* Returns whether `subsystem` reads `knob`; also true if a library reads it or its readers are
 * unknown. */
bool knob_can_be_read_by(const Knob *knob, Str subsystem);

/* Returns whether a change of `knob` is known to require a restart. False does not prove that a
 * reconfig suffices. */
bool knob_is_restart_required(const Knob *knob);

/* Returns the name of the knob or family that replaces `knob`, or an empty string. Old spellings
 * that still work also have one. */
Str knob_get_replacement(const Knob *knob);

/* The column `lost_if`: the values with which a removed knob provided a function or protection. */
typedef enum : uint8_t {
    LOST_NEVER,
    LOST_IF_SET,   /* any non-empty value, unless the replacement is set */
    LOST_IF_TRUE,  /* anything but false or 0, unless the replacement is set */
    LOST_IF_ITEMS, /* any list item that the replacement does not have */
} LossCondition;

LossCondition knob_get_loss_condition(const Knob *knob);

/* Returns a clause that says what is lost, or an empty string with LOST_NEVER. */
Str knob_get_loss(const Knob *knob);

/* Returns true and sets `last` to the last release that has the knob, if the newest release does
 * not have it. `last->patch` is END_OF_SERIES if every release of that series has it. */
bool knob_get_last_series(const Knob *knob, Version *last);

constexpr int END_OF_SERIES = UINT8_MAX;

typedef enum {
    KNOB_IS_READ,
    KNOB_MAY_BE_READ, /* only before 10.0, where not every release was examined */
    KNOB_NOT_YET_READ,
    KNOB_NO_LONGER_READ,
} KnobPresence;

/* Returns whether `release` reads `knob`. A row with NOTE_MACRO is valid in every release. */
KnobPresence knob_get_presence(const Knob *knob, Version release);

typedef struct {
    KnobPresence presence;
    /* With KNOB_NOT_YET_READ, the next release that has the name. With KNOB_NO_LONGER_READ, the
     * last one that had it, as in knob_get_last_series(). */
    Version boundary;
} Availability;

/* Returns the presence of `knob` in `release`, regardless of NOTE_MACRO. */
Availability knob_get_availability(const Knob *knob, Version release);

/* Returns the presence of the standard attribute `name` in `release`; KNOB_MAY_BE_READ if the
 * catalogue has no exact row for `name`. */
Availability attribute_get_availability(Str name, Version release);

/* Returns "X.Y.Z" for `boundary`, or "X.Y" if it denotes a whole series. */
Str format_release_boundary(Arena *arena, Version boundary);

typedef enum : uint16_t { AD_MACHINE = 1 << 0, AD_JOB = 1 << 1, AD_SUBMITTER = 1 << 2 } AdKind;

/* Returns the AdKind bits of the ads in which `name` is a standard attribute. */
unsigned attribute_get_ad_kinds(Str name);

/* Like attribute_get_ad_kinds(), but also matches patterns such as Total<name> and
 * <name>Capability. */
unsigned attribute_match_ad_kinds(Str name);

#endif
