/* option_table.h - the table of options, for the command line, macroc.yaml, --help and completion.
 */
#ifndef MACROC_DRIVER_OPTION_TABLE_H
#define MACROC_DRIVER_OPTION_TABLE_H

#include "driver/options.h"

typedef enum : uint8_t { OPTION_FLAG, OPTION_TEXT, OPTION_LIST } OptionKind;

typedef struct {
    char name[16];
    char letter;
    OptionKind kind;
    uint16_t commands;         /* a bit for each CommandId that takes it */
    uint16_t offset;           /* in Options */
    bool is_command_line_only; /* a file in a repository must not be able to turn it on */
    bool is_shared;            /* --help describes it once, for all commands */
    bool is_per_role;          /* a role in macroc.yaml may set it */
    char placeholder[14];      /* of its argument */
    char help[58];
} OptionRow;

extern const OptionRow option_rows[];
extern const size_t option_row_count;

/* Returns the option with the long name `name`, or NULL. */
const OptionRow *option_find(Str name);

/* Returns the option of `command` with the smallest edit distance to `name`, or NULL if none is
 * similar. COMMAND_COUNT selects all commands. */
const OptionRow *option_find_nearest(Str name, CommandId command);

/* Returns whether `command` accepts the option `row`. COMMAND_COUNT accepts all. */
static inline bool option_is_applicable(const OptionRow *row, CommandId command)
{
    return command == COMMAND_COUNT || row->commands & 1U << command;
}

/* Returns whether the option `row` is true or non-empty in `options`. */
bool option_is_set(const Options *options, const OptionRow *row);

/* Sets the flag, replaces the text, or appends to the list that `row` names in `options`. `value`
 * is borrowed; a list grows in `arena`. */
void option_set(Arena *arena, Options *options, const OptionRow *row, Str value);

/* Replaces the option `row` of `to` by that of `from`. A list is copied to `arena`. */
void option_copy_value(Arena *arena, Options *to, const Options *from, const OptionRow *row);

/* Returns whether `left` and `right` have the same strings in the same order. */
bool are_lists_equal(const StrVec *left, const StrVec *right);

#endif
