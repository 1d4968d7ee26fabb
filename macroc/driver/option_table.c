#include "driver/option_table.h"

enum {
    COMPILE = 1 << COMMAND_COMPILE,
    LINT = 1 << COMMAND_LINT,
    GET = 1 << COMMAND_GET,
    EXPLAIN = 1 << COMMAND_EXPLAIN,
    SLOTS = 1 << COMMAND_SLOTS,
    DIFF = 1 << COMMAND_DIFF,
    FACTS = 1 << COMMAND_FACTS,
    RULES = 1 << COMMAND_RULES,
    RELEASE = 1 << COMMAND_RELEASE,
    INIT = 1 << COMMAND_INIT,
    CONFIG_COMMANDS = COMPILE | LINT | GET | EXPLAIN | SLOTS | DIFF,
    HOST_COMMANDS = CONFIG_COMMANDS | FACTS,
    ALL_COMMANDS = HOST_COMMANDS | RULES | RELEASE | INIT,
};

#define FLAG(field) .kind = OPTION_FLAG, .offset = offsetof(Options, field)
#define TEXT(field, what)                                                                          \
    .kind = OPTION_TEXT, .offset = offsetof(Options, field), .placeholder = what
#define LIST(field, what)                                                                          \
    .kind = OPTION_LIST, .offset = offsetof(Options, field), .placeholder = what
#define FOR(set) .commands = (set)
#define SHARED(set) .commands = (set), .is_shared = true
#define PER_ROLE .is_per_role = true
#define COMMAND_LINE_ONLY .is_command_line_only = true

/* clang-format off */
const OptionRow option_rows[] = {
    {"output", 'o', TEXT(output, "PATH"), FOR(COMPILE | RELEASE | INIT),
     .help = "write this file; for a pool, this directory"},
    {"check", FLAG(check), FOR(COMPILE), .help = "write nothing; exit 3 if the output would change"},
    {"diff", FLAG(diff), FOR(COMPILE | LINT), .help = "show the changes as a unified diff"},
    {"mode", TEXT(mode, "OCTAL"), FOR(COMPILE), .help = "set the output's file mode"},
    {"force", FLAG(force), FOR(COMPILE | RELEASE | INIT), .help = "replace a file that macroc did not write"},
    {"prune", FLAG(prune), FOR(COMPILE), .help = "remove the compiled files of hosts that left the pool"},
    {"keep", LIST(keep, "KNOB"), FOR(COMPILE | EXPLAIN), PER_ROLE, .help = "leave references to this knob for the daemon"},
    {"annotate", FLAG(annotate), FOR(COMPILE), .help = "put each knob's origin in a comment"},
    {"no-lint", FLAG(no_lint), FOR(COMPILE | DIFF), .help = "do not run the lint rules"},
    {"fix", FLAG(fix), FOR(LINT), .help = "apply the safe fixes; with --diff, only show them"},
    {"fragment", FLAG(is_fragment), FOR(LINT), PER_ROLE, .help = "files that are not read may define any name"},
    {"partial", FLAG(is_partial), FOR(LINT), PER_ROLE, .help = "a missing source is unknown, not an error"},
    {"strict", FLAG(strict), FOR(COMPILE | LINT), .help = "fail on warnings too"},
    {"ignore", LIST(ignore, "RULE"), FOR(COMPILE | LINT | DIFF), PER_ROLE, .help = "do not report this rule"},
    {"severity", LIST(severities, "RULE=LEVEL"), FOR(COMPILE | LINT | DIFF), PER_ROLE,
     .help = "report a rule as error, warning, note or off"},
    {"baseline", TEXT(baseline, "FILE"), FOR(COMPILE | LINT), .help = "report only findings that are not in this file"},
    {"write-baseline", FLAG(write_baseline), FOR(LINT), .help = "record the current findings in that file"},
    {"rules", LIST(rules, "DIR"), FOR(COMPILE | LINT | DIFF | RULES), .help = "run the site's own Lua rules"},
    {"subsystem", TEXT(subsystem, "NAME"), FOR(GET | EXPLAIN), .help = "answer as this daemon; the default is TOOL"},
    {"local-name", TEXT(local_name, "NAME"), FOR(GET | EXPLAIN), .help = "answer as the daemon with this local name"},
    {"match", TEXT(match, "REGEX"), FOR(GET), .help = "list the knobs whose names match"},
    {"job", LIST(jobs, "SPEC|FILE"), FOR(SLOTS), .help = "place these jobs: request_memory=2GB,count=8"},
    {"git", TEXT(git, "REV"), FOR(DIFF), .help = "compare with this revision"},
    {"from-release", TEXT(from_release, "X.Y[.Z]"), FOR(DIFF), .help = "compare with this release"},
    {"from-facts", TEXT(from_facts, "FILE"), FOR(DIFF), .help = "compare with this host"},
    {"exit-code", FLAG(exit_code), FOR(DIFF), .help = "exit 3 if there is a difference"},
    {"schema", FLAG(schema), FOR(INIT), COMMAND_LINE_ONLY, .help = "print the JSON Schema of macroc.yaml"},
    {"format", TEXT(format, "FORMAT"), FOR(HOST_COMMANDS | RULES), .help = "one of the formats above"},

    {"config", 'c', LIST(inputs, "INPUT"), SHARED(CONFIG_COMMANDS), PER_ROLE, .help = "the root file or directory, then further ones"},
    {"role", TEXT(role, "NAME"), SHARED(HOST_COMMANDS), .help = "only this role of macroc.yaml"},
    {"map", LIST(maps, "THERE=HERE"), SHARED(CONFIG_COMMANDS), PER_ROLE, .help = "where a path of the target is on this machine"},
    {"base", TEXT(base, "FILE"), SHARED(CONFIG_COMMANDS), PER_ROLE, .help = "the inputs are a drop-in for this tree"},
    {"as", TEXT(as, "PATH"), SHARED(CONFIG_COMMANDS), .help = "the last input replaces this file of the tree"},
    {"templates", LIST(templates, "DIR"), SHARED(CONFIG_COMMANDS), PER_ROLE, .help = "the site's own templates: DIR/CATEGORY/Name.conf"},
    {"facts", TEXT(facts_file, "FILE"), SHARED(HOST_COMMANDS), PER_ROLE, .help = "the target is the host that this file describes"},
    {"pool", LIST(pools, "FILE|DIR"), SHARED(HOST_COMMANDS), .help = "the hosts of this pool or inventory; repeat to merge"},
    {"host", TEXT(host, "NAME"), SHARED(HOST_COMMANDS), .help = "only these hosts: a name, short name, glob or group"},
    {"any-host", FLAG(any_host), SHARED(HOST_COMMANDS), .help = "detect nothing, and leave that to the daemons"},
    {"fact", LIST(facts, "NAME=VALUE"), SHARED(HOST_COMMANDS), PER_ROLE, .help = "set one fact, overriding every other source"},
    {"declare", LIST(declares, "NAME"), SHARED(HOST_COMMANDS), PER_ROLE, .help = "this macro will exist, with an unknown value"},
    {"probe", LIST(probes, "NAME|PATH"), SHARED(HOST_COMMANDS & ~LINT), COMMAND_LINE_ONLY, .help = "run a Lua probe, or a directory of them"},
    {"release", TEXT(release, "X.Y[.Z]|FILE"), SHARED(HOST_COMMANDS), PER_ROLE, .help = "the target's release of HTCondor"},
    {"env", FLAG(env), SHARED(HOST_COMMANDS), COMMAND_LINE_ONLY, .help = "assume that the daemons have this environment"},
    {"allow-commands", FLAG(allow_commands), SHARED(CONFIG_COMMANDS & ~LINT), COMMAND_LINE_ONLY, .help = "run command includes, and ansible-inventory"},
    {"native", FLAG(native), SHARED(CONFIG_COMMANDS), PER_ROLE, .help = "turn off what macroc adds to the language"},
    {"color", TEXT(color, "WHEN"), SHARED(ALL_COMMANDS), .help = "auto, always or never"},
    {"help", 'h', FLAG(help), SHARED(ALL_COMMANDS), COMMAND_LINE_ONLY, .help = "describe the command"},
};
/* clang-format on */

const size_t option_row_count = COUNT(option_rows);

const OptionRow *option_find(Str name)
{
    for (size_t i = 0; i < option_row_count; i++)
        if (str_equal(name, str_from_c(option_rows[i].name)))
            return &option_rows[i];
    return nullptr;
}

const OptionRow *option_find_nearest(Str name, CommandId command)
{
    const OptionRow *best = nullptr;
    unsigned min_distance = name.len > 4 ? 3 : 2;
    for (size_t i = 0; i < option_row_count; i++) {
        unsigned distance = str_compute_edit_distance(name, str_from_c(option_rows[i].name), 2);
        if (distance < min_distance && option_is_applicable(&option_rows[i], command)) {
            best = &option_rows[i];
            min_distance = distance;
        }
    }
    return best;
}

bool option_is_set(const Options *options, const OptionRow *row)
{
    const void *field = (const char *)options + row->offset;
    if (row->kind == OPTION_FLAG)
        return *(const bool *)field;
    return row->kind == OPTION_TEXT ? ((const Str *)field)->len : ((const StrVec *)field)->count;
}

void option_set(Arena *arena, Options *options, const OptionRow *row, Str value)
{
    void *field = (char *)options + row->offset;
    if (row->kind == OPTION_FLAG)
        *(bool *)field = true;
    else if (row->kind == OPTION_TEXT)
        *(Str *)field = value;
    else
        VEC_PUSH(arena, (StrVec *)field, value);
}

void option_copy_value(Arena *arena, Options *to, const Options *from, const OptionRow *row)
{
    void *field = (char *)to + row->offset;
    const void *value = (const char *)from + row->offset;
    if (row->kind != OPTION_LIST) {
        memcpy(field, value, row->kind == OPTION_FLAG ? sizeof(bool) : sizeof(Str));
        return;
    }
    StrVec copy = {};
    VEC_EACH (item, (const StrVec *)value)
        VEC_PUSH(arena, &copy, *item);
    *(StrVec *)field = copy;
}

bool are_lists_equal(const StrVec *left, const StrVec *right)
{
    size_t index = 0;
    while (index < left->count && index < right->count &&
           str_equal(left->items[index], right->items[index]))
        index++;
    return index == left->count && index == right->count;
}
