/* project_output.h - protects the output that macroc.yaml names from command-line options. */
#ifndef MACROC_DRIVER_PROJECT_OUTPUT_H
#define MACROC_DRIVER_PROJECT_OUTPUT_H

#include "driver/invocation.h"

/* `project` has the options of macroc.yaml, `command_line` those of the command line, and
 * `invocation` both merged. Returns false after a usage error if `compile` would write the
 * project's output with content that the project does not describe. For `--host` of the project's
 * pool, marks the output as a directory and turns the project's `prune` off. With roles and no
 * pool, the output is a directory too. */
[[nodiscard]] bool project_protect_output(Invocation *invocation, const Options *project,
                                          const Options *command_line);

/* Returns whether the paths `left` and `right` are equal after lexical normalization. */
bool are_local_paths_equal(Arena *arena, Str left, Str right);

#endif
