/* command.h - runs a command: from the options of an Invocation to its output and findings. */
#ifndef MACROC_DRIVER_COMMAND_H
#define MACROC_DRIVER_COMMAND_H

#include "driver/invocation.h"

/* Returns the name of `command` on the command line and in macroc.yaml. */
const char *command_get_name(CommandId command);

/* Runs `invocation->options.command`. Returns an ExitStatus, to which invocation_get_status() must
 * still be applied. */
[[nodiscard]] int command_run(Invocation *invocation);

/* The implementations that command_run() dispatches to. */
int run_compile_command(Invocation *invocation);
int run_lint_command(Invocation *invocation);
int run_get_command(Invocation *invocation);
int run_explain_command(Invocation *invocation);
int run_slots_command(Invocation *invocation);
int run_diff_command(Invocation *invocation);
int run_facts_command(Invocation *invocation);
int run_rules_command(Invocation *invocation);
int run_release_command(Invocation *invocation);
int run_init_command(Invocation *invocation);

#endif
