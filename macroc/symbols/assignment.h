/* assignment.h - the result of executing statements: assignments in order, with their origins. */
#ifndef MACROC_SYMBOLS_ASSIGNMENT_H
#define MACROC_SYMBOLS_ASSIGNMENT_H

#include "diag/finding.h"
#include "source/source_manager.h"
#include "symbols/symbol.h"

typedef enum {
    ORIGIN_FACT,        /* a detected or explicit fact; its assignments have no statement */
    ORIGIN_ROOT,        /* the root file */
    ORIGIN_INPUT,       /* a further input, or a file of an input directory */
    ORIGIN_LOCAL_DIR,   /* a file of LOCAL_CONFIG_DIR; `statement` set that knob */
    ORIGIN_LOCAL_FILE,  /* an entry of LOCAL_CONFIG_FILE; `statement` set that knob */
    ORIGIN_ENVIRONMENT, /* a _CONDOR_ variable */
    ORIGIN_AUTO_USE,    /* `label` is the knob, and `statement`, if any, set it */
    ORIGIN_INCLUDE,
    ORIGIN_USE,    /* `label` is CATEGORY:Name */
    ORIGIN_BRANCH, /* `statement` is its if, elif or else; `label` is the expanded condition */
} OriginKind;

typedef enum {
    BRANCH_TAKEN,
    BRANCH_FALSE,
    BRANCH_SKIPPED,   /* an earlier branch of the same `if` was taken */
    BRANCH_UNREACHED, /* the whole `if` is in a branch that was not taken */
    BRANCH_UNDECIDED, /* it was executed, and the values that it assigns are unknown */
} BranchState;

/* One link in the chain of files, templates and branches that led to a statement. */
typedef struct Origin {
    OriginKind kind;
    BranchState state;
    const struct Origin *parent;
    struct Origin *root;        /* the first link of the chain */
    const Statement *statement; /* the statement that created this link, or NULL */
    const ConfigFile *file;     /* the file that was read; NULL for a branch */
    Str label;                  /* for a file, its local path */
    uint32_t assignment_index;  /* of the first assignment after this point */
    bool is_uncertain;          /* in an undecided branch, at any depth */
    bool is_assumed;            /* in a branch that a BranchAssumption selects, at any depth */
    bool is_extension;          /* a template that HTCondor does not have */
    bool is_private;            /* a command's output, or a variable, derived from private text */
    bool uses_root_settings;    /* for facts: detected before the local sources were read */
    bool is_emitted;            /* on a root: the daemon does not apply this source itself */
} Origin;

typedef struct Assignment {
    const Statement *statement; /* NULL for a fact */
    Symbol *symbol;
    const Origin *origin;
    const struct Assignment *previous; /* the previous assignment to the same symbol */
    const struct Assignment *skip;     /* an earlier one, for assignment_find_before() */
    uint32_t index;                    /* in AssignmentTable.assignments */
    uint32_t override_depth;           /* the number of assignments that it overrides */
} Assignment;

/* A statement of a branch that was not taken. */
typedef struct {
    const Statement *statement;
    const Origin *branch;
} SkippedStatement;

/* The result of executing all statements for one class of daemons. */
typedef struct AssignmentTable {
    DaemonIdentity identity;             /* the daemon for which it was loaded */
    VEC(const Assignment *) assignments; /* in execution order */
    VEC(const Assignment *) latest;      /* by Symbol.id; use assignment_table_get_latest() */
    VEC(const Origin *) origins;         /* every file, template and branch, in execution order */
    VEC(SkippedStatement) skipped;
    VEC(struct QueryDependency *) dependencies;
    Findings findings;
    uint32_t inputs_start; /* in a drop-in, the index of the first assignment of the inputs */
    uint32_t inputs_end;   /* the index after the last assignment of the inputs */
    bool repeats_inputs;   /* the base tree reads the drop-in more than once */
    bool is_incomplete;    /* a source was not read, so any name might be defined */
    bool is_aborted;       /* there are too many errors */
    /* The length of each list at the end of the sources. The table of a daemon that differs only in
     * its AUTO_USE_ templates is forked at that point. */
    struct {
        size_t assignments, origins, skipped, dependencies, findings;
    } before_auto_use;
    bool is_fork;
} AssignmentTable;

/* Returns the last assignment to `symbol` in `table`, or NULL if there is none. */
static inline const Assignment *assignment_table_get_latest(const AssignmentTable *table,
                                                            const Symbol *symbol)
{
    return symbol->id < table->latest.count ? table->latest.items[symbol->id] : nullptr;
}

/* Appends an assignment to `symbol` and returns it. `statement` is NULL for a fact. */
const Assignment *assignment_table_add(Config *config, AssignmentTable *table, Symbol *symbol,
                                       const Statement *statement, const Origin *origin);

/* Appends a copy of `origin` and returns it. Sets its `root` and `assignment_index`; it inherits
 * `is_private`, `is_uncertain` and `is_assumed` from its parent. */
Origin *assignment_table_add_origin(Config *config, AssignmentTable *table, Origin origin);

/* Appends an assignment for each fact that HTCondor does not detect: those that have a value if
 * `is_known`, otherwise those that are only declared. The flat file defines the former, so in a
 * drop-in they are assigned just before the inputs. */
void assignment_table_add_custom_facts(Config *config, AssignmentTable *table, bool is_known);

/* Returns true if the flat file has to reproduce the effect of `assignment`. */
static inline bool assignment_is_emitted(const Assignment *assignment)
{
    return assignment->origin->root->is_emitted;
}

/* Returns the last of `latest` and its predecessors whose index is below `end_index`, or NULL if
 * there is none. `latest` may be NULL. Takes logarithmic time. */
const Assignment *assignment_find_before(const Assignment *latest, uint32_t end_index);

#endif
