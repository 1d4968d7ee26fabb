/* Parses the command line into Options. */
#include "cli/commands.h"
#include "cli/operands.h"
#include "driver/option_table.h"

#include <getopt.h>

/* Return values of getopt_long(). */
constexpr int FIRST_LONG_OPTION_CODE = 256;
constexpr int POSITIONAL_ARGUMENT = 1;

static bool find_command(Invocation *invocation, Str argument, CommandId *command)
{
    const char *similar = nullptr;
    for (*command = 0; *command < COMMAND_COUNT; ++*command) {
        Str name = str_from_c(command_get_name(*command));
        if (str_equal(argument, name))
            return true;
        if (str_compute_edit_distance(argument, name, 2) <= (argument.len > 3 ? 2U : 1U))
            similar = name.ptr;
    }
    if (similar)
        report_usage_error(invocation, "unknown command `%s`; did you mean `%s`?", argument.ptr,
                           similar);
    else
        report_usage_error(invocation, "unknown command `%s`; `macroc --help` lists them",
                           argument.ptr);
    return false;
}

static void report_inapplicable_option(Invocation *invocation, const OptionRow *row)
{
    CommandId command = invocation->options.command;
    report_usage_error(invocation, "`%s` does not take --%s", command_get_name(command), row->name);
    Finding *finding = VEC_LAST(&invocation->findings.list);
    if (command == COMMAND_LINT && row->offset == offsetof(Options, probes)) {
        finding_add_help(finding,
                         "lint runs no probe; name each of its facts with `--declare NAME`");
        finding_add_help(finding, "to check the values too, run `macroc facts --probe NAME "
                                  ">host.yaml` on a host, and pass `--facts host.yaml`");
    } else if (command == COMMAND_LINT && row->offset == offsetof(Options, allow_commands)) {
        finding_add_help(finding, "lint runs no command; record its output under `commands:` in a "
                                  "facts file, and pass `--facts FILE`");
    }
}

static void report_unknown_option(Invocation *invocation, const char *argument)
{
    CommandId command = invocation->options.command;
    const char *command_name = command_get_name(command);
    Str rest = str_from_c(argument + strspn(argument, "-"));
    Str name;
    str_split_first(&rest, '=', &name);
    const OptionRow *exact = option_find(name);
    const OptionRow *similar = option_find_nearest(name, command);
    if (exact && option_is_applicable(exact, command))
        report_usage_error(invocation, "write `--%s`%s", exact->name,
                           exact->kind == OPTION_FLAG ? ", with no value" : "");
    else if (exact)
        report_inapplicable_option(invocation, exact);
    else if (similar)
        report_usage_error(invocation, "unknown option `%s`; did you mean `--%s`?", argument,
                           similar->name);
    else
        report_usage_error(invocation, "unknown option `%s`; `macroc %s --help` lists them",
                           argument, command_name);
}

static const OptionRow *find_option_row(int code, CommandId command)
{
    if (code >= FIRST_LONG_OPTION_CODE)
        return &option_rows[code - FIRST_LONG_OPTION_CODE];
    for (size_t i = 0; i < option_row_count; i++)
        if (option_rows[i].letter == code && option_is_applicable(&option_rows[i], command))
            return &option_rows[i];
    return nullptr;
}

/* getopt_long() accepts any unique prefix of a name, which a new option could make ambiguous. */
static bool is_full_option_name(const char *argument, const OptionRow *row)
{
    return argument[1] != '-' || strncmp(argument + 2, row->name, strlen(row->name)) == 0;
}

static bool parse_options(Invocation *invocation, int argc, char **argv)
{
    Options *options = &invocation->options;
    struct option *table = NEW_ARRAY(invocation->arena, struct option, option_row_count + 1);
    for (size_t i = 0, used = 0; i < option_row_count; i++)
        if (option_is_applicable(&option_rows[i], options->command))
            table[used++] = (struct option){option_rows[i].name, option_rows[i].kind != OPTION_FLAG,
                                            nullptr, FIRST_LONG_OPTION_CODE + (int)i};
    Operands operands = {};
    for (int at = 1, code; (code = getopt_long(argc, argv, "-:c:o:h", table, nullptr)) != -1;
         at = optind) {
        const OptionRow *row = find_option_row(code, options->command);
        if (code == POSITIONAL_ARGUMENT) {
            VEC_PUSH(invocation->arena, &operands, {str_from_c(optarg), false});
        } else if (code == ':' || (row && row->kind != OPTION_FLAG && !*optarg)) {
            report_usage_error(invocation, "`%s` needs a value", argv[at]);
            return false;
        } else if (row && is_full_option_name(argv[at], row)) {
            if (row->offset == offsetof(Options, inputs))
                VEC_PUSH(invocation->arena, &operands, {str_from_c(optarg), true});
            else
                option_set(invocation->arena, options, row, str_from_c(optarg));
        } else {
            report_unknown_option(invocation, argv[at]);
            return false;
        }
    }
    while (optind < argc)
        VEC_PUSH(invocation->arena, &operands, {str_from_c(argv[optind++]), false});
    operands_assign(invocation, &operands);
    return true;
}

bool arguments_parse(Invocation *invocation, int argc, char **argv)
{
    Options *options = &invocation->options;
    Str first = str_from_c(argc > 1 ? argv[1] : "");
    options->command = COMMAND_COUNT;
    options->version = str_equal(first, STR("--version"));
    options->help = str_equal(first, STR("--help")) || str_equal(first, STR("-h")) ||
                    str_equal(first, STR("help"));
    if (options->help && argc > 2)
        return find_command(invocation, str_from_c(argv[2]), &options->command);
    if (options->help || options->version || argc < 2)
        return true;
    return find_command(invocation, first, &options->command) &&
           parse_options(invocation, argc - 1, argv + 1);
}
