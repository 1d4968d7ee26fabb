#include "cli/commands.h"

const CommandRow command_rows[COMMAND_COUNT] = {
    [COMMAND_COMPILE] = {true, "[INPUT...]", "Write one validated flat configuration",
                         "config, json, yaml", "macroc compile site/ -o flat.conf"},
    [COMMAND_LINT] = {true, "[INPUT...]", "Find mistakes, for no machine in particular",
                      "text, json, sarif, github, gitlab", "macroc lint site/ --release 24.0"},
    [COMMAND_GET] = {false, "[INPUT...] KNOB...", "Print values as a daemon would get them",
                     "text, json", "macroc get VM_MEMORY --subsystem STARTD"},
    [COMMAND_EXPLAIN] = {false, "[INPUT...] KNOB", "Show why a knob has its value", "text, json",
                         "macroc explain site/ START"},
    [COMMAND_SLOTS] = {true, "[INPUT...]", "Show a machine's slots, and the jobs that fit",
                       "text, json", "macroc slots --job request_memory=1465,count=16"},
    [COMMAND_DIFF] = {false, "[INPUT... | OLD NEW]", "Show what a change does to the values",
                      "text, json, markdown", "macroc diff --git HEAD --pool pool.yaml"},
    [COMMAND_FACTS] = {false, "", "Print what is known of a host", "yaml, json",
                       "macroc facts --probe gpu > node1.yaml"},
    [COMMAND_RULES] = {false, "[RULE]", "List the lint rules, or describe one", "text, json, man",
                       "macroc rules precedence"},
    [COMMAND_RELEASE] = {false, "list | import",
                         "List known releases, or capture the installed one", nullptr,
                         "macroc release import -o condor.release"},
};
