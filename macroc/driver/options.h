/* options.h - the options from the command line and macroc.yaml. An absent string is empty. */
#ifndef MACROC_DRIVER_OPTIONS_H
#define MACROC_DRIVER_OPTIONS_H

#include "base/vec.h"
#include "diag/finding.h"

#define PROJECT_FILE "macroc.yaml"
#define PROJECT_FILE_YML "macroc.yml" /* the alternative name */

typedef enum {
    COMMAND_COMPILE,
    COMMAND_LINT,
    COMMAND_GET,
    COMMAND_EXPLAIN,
    COMMAND_SLOTS,
    COMMAND_DIFF,
    COMMAND_FACTS,
    COMMAND_RULES,
    COMMAND_RELEASE,
    COMMAND_INIT,
    COMMAND_COUNT,
} CommandId;

/* Every string is NUL-terminated. */
typedef struct {
    CommandId command;
    StrVec arguments; /* positional arguments other than inputs: knobs, a rule, OLD and NEW */

    /* The sources. */
    StrVec inputs, maps, templates;
    Str base, as, role;
    bool is_fragment, is_partial; /* ConfigOptions.is_fragment and is_discovered */
    bool native, allow_commands;

    /* The host. */
    bool any_host, env;
    Str facts_file, host, release;
    StrVec pools, facts, declares, probes;

    /* The daemon whose values are queried, and the knobs. */
    Str subsystem, local_name, match;

    /* The output. */
    Str output, format, mode, color;
    StrVec keep;
    bool check, diff, force, annotate, prune;

    /* Lint. */
    bool no_lint, fix, strict, write_baseline;
    StrVec ignore, rules;
    StrVec severities; /* RULE=LEVEL */
    Str baseline;

    StrVec jobs;

    /* diff */
    Str git, from_release, from_facts;
    bool exit_code;

    bool schema; /* init */

    bool help, version;

    /* The remaining members are not options. */
    bool has_project_inputs;            /* `inputs` are those of macroc.yaml */
    struct FileProvider *host_provider; /* of `facts_file` and `pools`; NULL for the disk */
    const struct Roles *roles; /* of macroc.yaml or discovery; NULL if `inputs` are the only tree */
} Options;

#endif
