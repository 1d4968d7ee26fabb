/* name_classes.h - the classes of knob and attribute names that lint rules test, and the knob
 * families whose entries must be listed. The tables are generated from stdlib/ and contain no
 * pointers, so they need no relocation at start-up. */
#ifndef MACROC_RELEASE_NAME_CLASSES_H
#define MACROC_RELEASE_NAME_CLASSES_H

#include "base/str.h"

/* The rows of stdlib/name_classes.tsv, which describes each. */
typedef enum : uint8_t {
    CLASS_ACCESS_LIST,
    CLASS_APPENDED_LIST,
    CLASS_AUTHENTICATION_METHODS,
    CLASS_CLAIM_ATTRIBUTE,
    CLASS_CLIENT_SUBSYSTEM,
    CLASS_COMMON_DAEMON,
    CLASS_COMMON_MACRO,
    CLASS_COMMON_PREFIX,
    CLASS_COMPUTED_STRING,
    CLASS_CONDITION,
    CLASS_CRON_SUFFIX,
    CLASS_DAEMON_LIST,
    CLASS_DAGMAN_THROTTLE,
    CLASS_ENTRY_LIST,
    CLASS_EVICTION_POLICY,
    CLASS_FAMILY_INITIALS,
    CLASS_FAMILY_WORD,
    CLASS_GROUP_SURPLUS,
    CLASS_HOST_NAME,
    CLASS_IMPLICIT_JOB_ATTRIBUTE,
    CLASS_JOB_POLICY,
    CLASS_LENIENT_FAMILY,
    CLASS_LIST_WORD,
    CLASS_NEGOTIATOR_POLICY,
    CLASS_OLD_ROUTES,
    CLASS_POLICY_DETAIL,
    CLASS_PRIVILEGED_ACCESS,
    CLASS_PROCESS_SETTINGS,
    CLASS_REQUIRED_POLICY,
    CLASS_SHARED_ATTRIBUTE_LIST,
    CLASS_SHELL_TEXT,
    CLASS_SLOT_POLICY,
    CLASS_SLOT_RESOURCE,
    CLASS_SLOT_TYPE_SUFFIX,
    CLASS_STARTD_POLICY,
    CLASS_STRICT_FAMILY,
    CLASS_STRING_EXPRESSION,
    CLASS_TOKEN_PROVIDERS,
    CLASS_UNCHECKED_REGEX,
    CLASS_UNPRIVILEGED_SECURITY,
    CLASS_UNSCHEDULED_JOB,
    CLASS_USER_FUNCTIONS,
    CLASS_VERSIONED_NAME,
    NAME_CLASS_COUNT
} NameClass;

/* Returns the members of `name_class` as static text for str_next_item(). A member is a name, or a
 * pattern with `*` at one end. */
Str name_class_get_members(NameClass name_class);

/* Returns true if `name`, in any letter case, matches a member of `name_class`. */
bool name_is_in_class(Str name, NameClass name_class);

/* A family of knobs that a daemon reads only if a list names the entry. */
typedef struct {
    char prefix[28]; /* precedes the entry's name */
    char lists[80];  /* the list knobs, separated by spaces */
    char label[12];  /* the noun for an entry in messages */
    bool is_cron;    /* the entry's main knob ends in _EXECUTABLE */
} EntryKind;

/* The rows of stdlib/knobs.tsv that have the column `listed_in`. */
extern const EntryKind entry_kinds[];
extern const size_t entry_kind_count;

/* Generated: the members of each class are at an offset in `name_class_pool`. */
typedef struct {
    uint16_t offset, length;
} NameClassRow;

extern const NameClassRow name_class_rows[NAME_CLASS_COUNT];
extern const char name_class_pool[];

#endif
