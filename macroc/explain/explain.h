/* explain.h - why a knob has its value, as data for the text and JSON writers. An Explanation is
 * complete; the text writer selects what fits. It borrows from its Config. */
#ifndef MACROC_EXPLAIN_EXPLAIN_H
#define MACROC_EXPLAIN_EXPLAIN_H

#include "explain/format.h"

/* An include, a `use` or a branch in the origin chain of a statement. */
typedef struct OriginStep {
    Str text;
    Str outcome; /* the file read, or the condition's result; may be empty */
    FileLine location;
    const struct OriginStep *parent;
} OriginStep;

typedef enum : uint8_t {
    SETTING_IN_EFFECT,
    SETTING_APPENDED_TO, /* a later self-reference includes it */
    SETTING_OVERRIDDEN,
    SETTING_FOR_OTHERS, /* its prefix is another daemon's */
    SETTING_NOT_TAKEN,
} SettingStatus;

/* A default, a fact or a statement that sets the knob, or would have. */
typedef struct {
    SettingStatus status;
    Str text;
    Str source; /* a description, if the source is not a line of a file */
    FileLine location;
    const OriginStep *via;        /* the innermost step; NULL in a top-level file */
    const OriginStep *skipped_by; /* for SETTING_NOT_TAKEN, the deciding condition */
} ExplainedSetting;

/* A macro or a call in the expansion tree. Nodes are in preorder. */
typedef struct {
    uint32_t depth;
    Str name;
    Str raw; /* empty for a call */
    Str text;
    Str source;
    FileLine location;
    bool is_fact, has_failed;
    size_t first_index; /* its own index, or that of the earlier node that has its children */
} ExpansionNode;

typedef struct {
    Str name, reason;
} DeferredPart;

/* A value that other daemons see. */
typedef struct {
    StrVec daemons; /* if empty, all daemons that no other entry names */
    Str text;
    FileLine location;
} DaemonValue;

typedef struct {
    Str name;          /* a knob, or the text of a condition or include */
    FileLine location; /* empty for a default */
} Referrer;

typedef struct {
    Arena *arena;
    View *view;
    Locator locator;
    Symbol *symbol; /* without a prefix */
    const Value *value;
    Str text;          /* as `get` prints it, or as written if `is_per_job` */
    bool is_per_job;   /* a transform, route or submit template, or a macro that needs its job */
    Str evaluation;    /* empty if there is nothing to evaluate */
    Str deferred_text; /* the text that the daemon expands; empty if equal to `text` */
    bool is_unknown;   /* neither HTCondor nor the sources have the name */
    VEC(ExplainedSetting) settings; /* in the order of reading */
    VEC(ExpansionNode) nodes;
    VEC(DeferredPart) deferred_parts;
    VEC(DaemonValue) other_values;
    VEC(Referrer) referrers;
    StrVec similar;
} Explanation;

/* Returns the explanation of `symbol` as `view` sees it, allocated in `arena`. */
Explanation *explain_knob(Arena *arena, View *view, Symbol *symbol);

/* Returns the name of `status` for output. */
const char *setting_get_status_name(SettingStatus status);

/* The stages of explain_knob(), which fill in `settings`; `nodes` and the deferred members; and
 * `referrers`. */
void explain_settings(Explanation *explanation);
void explain_expansion(Explanation *explanation);
void explain_referrers(Explanation *explanation);

/* Returns a description of the source of `assignment`, or of the default of `symbol` if
 * `assignment` is NULL, and sets `location`. Either result may be empty. */
Str explain_source(Explanation *explanation, const Symbol *symbol, const Assignment *assignment,
                   FileLine *location);

#endif
