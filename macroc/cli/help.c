/* --help, from the tables of commands and options. */
#include "cli/commands.h"
#include "driver/option_table.h"

constexpr size_t HELP_COLUMN = 26;

static void write_overview(Buf *out)
{
    buf_add_c(out, "macroc compiles, checks and explains HTCondor configuration.\n"
                   "Usage: macroc COMMAND [OPTION...]\n\n");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        buf_printf(out, "  %-8s %s\n             %s\n", command_get_name((CommandId)i),
                   command_rows[i].summary, command_rows[i].example);
    buf_add_c(out,
              "`macroc COMMAND --help` lists a command's options; `man macroc` is the manual.\n");
}

static void write_option(TerminalWriter *writer, const OptionRow *row)
{
    terminal_begin_indented(writer, 2, HELP_COLUMN);
    if (row->letter)
        terminal_printf(writer, STYLE_PLAIN, "-%c, ", row->letter);
    terminal_printf(writer, STYLE_PLAIN, "--%s%s%s", row->name, *row->placeholder ? " " : "",
                    row->placeholder);
    int padding = writer->column < HELP_COLUMN ? (int)(HELP_COLUMN - writer->column) : 1;
    terminal_printf(writer, STYLE_PLAIN, "%*s%s", padding, "", row->help);
    terminal_end_line(writer);
}

/* Appends `heading` and the options of `command` whose `is_shared` has that value, if any. */
static void write_option_section(Buf *out, CommandId command, bool is_shared, const char *heading)
{
    TerminalWriter writer = terminal_writer_new(out, TERMINAL_DEFAULT_WIDTH, false);
    for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++) {
        if (row->is_shared != is_shared || !option_is_applicable(row, command))
            continue;
        buf_add_c(out, heading);
        heading = "";
        write_option(&writer, row);
    }
}

void help_write_text(Buf *out, CommandId command)
{
    if (command == COMMAND_COUNT) {
        write_overview(out);
        return;
    }
    const CommandRow *row = &command_rows[command];
    buf_printf(out, "Usage: macroc %s [OPTION...]%s%s\n%s.\n", command_get_name(command),
               *row->operands ? " " : "", row->operands, row->summary);
    if (row->formats)
        buf_printf(out, "Formats: %s.\n", row->formats);
    write_option_section(out, command, false, "\nOptions:\n");
    write_option_section(out, command, true, "\nCommon options:\n");
    buf_printf(out, "\nExample: %s\n", row->example);
}
