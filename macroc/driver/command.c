#include "driver/command.h"

static const struct {
    char name[8];
    int (*run)(Invocation *invocation);
} commands[COMMAND_COUNT] = {
    [COMMAND_COMPILE] = {"compile", run_compile_command},
    [COMMAND_LINT] = {"lint", run_lint_command},
    [COMMAND_GET] = {"get", run_get_command},
    [COMMAND_EXPLAIN] = {"explain", run_explain_command},
    [COMMAND_SLOTS] = {"slots", run_slots_command},
    [COMMAND_DIFF] = {"diff", run_diff_command},
    [COMMAND_FACTS] = {"facts", run_facts_command},
    [COMMAND_RULES] = {"rules", run_rules_command},
    [COMMAND_RELEASE] = {"release", run_release_command},
    [COMMAND_INIT] = {"init", run_init_command},
};

const char *command_get_name(CommandId command)
{
    return commands[command].name;
}

int command_run(Invocation *invocation)
{
    return commands[invocation->options.command].run(invocation);
}
