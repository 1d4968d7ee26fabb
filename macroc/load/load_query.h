/* load_query.h - the expansions that control loading, and their recorded results. An
 * AssignmentTable depends on nothing else, so it is valid for any daemon or host that gets the same
 * results. */
#ifndef MACROC_LOAD_LOAD_QUERY_H
#define MACROC_LOAD_LOAD_QUERY_H

#include "load/condition.h"

typedef enum {
    QUERY_CONDITION,
    QUERY_TEXT,
    QUERY_OPTIONAL_FILE,  /* a path; all missing files are equivalent */
    QUERY_OPTIONAL_FILES, /* a list of such paths */
    QUERY_IS_EMPTY,
    QUERY_IGNORING_PREFIXES, /* a text whose prefix dependencies do not select a table */
    QUERY_RECORDED_OUTPUT,   /* of a command line, in the facts */
} LoadQueryKind;

typedef struct {
    LoadQueryKind kind;
    Str text; /* raw; it must outlive the Config */
    Span span;
    Symbol *knob; /* if set, its value is used instead of `text` */
} LoadQuery;

typedef struct {
    ConditionResult status; /* for other queries, CONDITION_TRUE means that `text` is valid */
    Str text;               /* expanded */
    Str missing;
    const char *error_message;
    const Finding *failure;
    bool from_facts, is_private;
    PrefixMask prefix_dependencies;
} QueryResult;

/* Evaluates `query` after the last assignment of `table`, and records it as a dependency of `table`
 * if the result may vary by daemon or host. The result is owned by `config`. */
QueryResult load_query_evaluate(Config *config, AssignmentTable *table, LoadQuery query);

/* Consumes the next `path` of `rest`, a value of LOCAL_CONFIG_FILE or LOCAL_CONFIG_DIR. Returns
 * false if there is none. */
[[nodiscard]] bool source_list_next_path(const Config *config, Str *rest, Str *path);

/* Returns the table of the daemon `identity`, and loads it if no existing table is valid for it. */
const AssignmentTable *config_get_table(Config *config, DaemonIdentity identity);

/* Returns true if every recorded query has the same result for the current host. */
[[nodiscard]] bool config_revalidate_dependencies(Config *config);

#endif
