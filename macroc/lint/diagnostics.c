/* The registry rows of the diagnostic ids that are not rules. */
#include "lint/rule_text.h"

DEFINE_DIAGNOSTIC(BAD_JOB, "bad-job", AS_ERROR, "a job description is not valid",
                  "A `--job` cannot be read, or uses a macro that it does not define. It is a "
                  "warning if `slots` can place the job anyway.");

DEFINE_DIAGNOSTIC(BAD_SITE_RULE, "bad-site-rule", AS_ERROR, "a Lua rule cannot be loaded, or fails",
                  "The script has an invalid name, does not return a table with a `check` "
                  "function, raises an error, or exceeds a limit.");

DEFINE_DIAGNOSTIC(
    CHANGED_OPTIONS, "changed-options", AS_WARNING,
    "the project file differs between the two sides of a diff",
    "`macroc.yaml` differs at the revision of `--git`. Both sides use the current one.");

DEFINE_DIAGNOSTIC(IO, "io", AS_ERROR, "a file cannot be read or written",
                  "The exit status is 2. Text output omits this id.");

DEFINE_DIAGNOSTIC(NOT_MODELLED, "not-modelled", AS_NOTE, "job placement ignores a setting",
                  "`slots` places jobs without a setting that can change where they run, such as "
                  "the schedd's transforms. It is a warning for a job's `require_gpus`.");

DEFINE_DIAGNOSTIC(PRIVATE_SOURCE, "private-source", AS_NOTE, "a source is not world-readable",
                  "The output may contain its values, so the output is private too.");

DEFINE_DIAGNOSTIC(RELEASE_FILE, "release-file", AS_ERROR, "a release file is not valid",
                  "A file given to `--release` is malformed.");

DEFINE_DIAGNOSTIC(SKIPPED_FILE, "skipped-file", AS_WARNING,
                  "discovery skipped a file that may be configuration",
                  "The file is unreadable, binary or larger than 16 MiB, or is a symbolic link "
                  "that leaves the repository.");

DEFINE_DIAGNOSTIC(STALE_OUTPUT, "stale-output", AS_WARNING,
                  "the output directory has files of hosts that are not in the pool",
                  "`--prune` removes them.");

DEFINE_DIAGNOSTIC(
    STARTD_EXITS, "startd-exits", AS_ERROR, "the startd would not start",
    "`slots` found a setting that makes the startd exit, so the host would have no slots.");

DEFINE_DIAGNOSTIC(UNDEFINED_KNOB, "undefined-knob", AS_ERROR, "the requested knob is not defined",
                  "The knob given to `get` or `explain` has no value.");

DEFINE_DIAGNOSTIC(UNKNOWN_RELEASE, "unknown-release", AS_ERROR,
                  "macroc has no table for the target release",
                  "The text of a template depends on the release, so macroc cannot expand it.");

DEFINE_DIAGNOSTIC(UNRENDERED_TEMPLATE, "unrendered-template", AS_ERROR, "a source is a template",
                  "Only `lint` reads a template of Jinja2, ERB, EPP, Go or Terraform. Give other "
                  "commands the rendered file.");

DEFINE_DIAGNOSTIC(USAGE, "usage", AS_ERROR, "the command line or the project file is not valid",
                  "The exit status is 2. Text output omits this id.");
