/* commands.h - the command line's syntax and help text for each command. */
#ifndef MACROC_CLI_COMMANDS_H
#define MACROC_CLI_COMMANDS_H

#include "driver/command.h"

typedef struct {
    bool takes_inputs; /* its positional arguments are Options.inputs, not Options.arguments */
    const char *operands, *summary, *formats, *example;
} CommandRow;

extern const CommandRow command_rows[COMMAND_COUNT];

/* Parses `argv` into `invocation->options`, whose `command` is COMMAND_COUNT if none is named.
 * Returns false after a usage error. */
[[nodiscard]] bool arguments_parse(Invocation *invocation, int argc, char **argv);

/* Appends the --help text of `command` to `out`, or the overview for COMMAND_COUNT. */
void help_write_text(Buf *out, CommandId command);

#endif
