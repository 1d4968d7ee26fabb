#include "cli/operands.h"

#include "cli/commands.h"
#include "release/catalog.h"
#include "syntax/reference.h"

#include <unistd.h>

static size_t count_inputs(const Operands *operands)
{
    size_t count = 0;
    VEC_EACH (operand, operands)
        count += operand->is_input;
    return count;
}

static bool is_existing_path(Str text)
{
    return access(text.ptr, F_OK) == 0;
}

/* Returns whether `text` is a path and cannot be meant as a knob. A knob's name may have a slash,
 * so with `has_config_option` such a name is a path only if it exists. */
static bool is_only_path(Str text, bool has_config_option)
{
    if (has_config_option && is_knob_name(text) && !is_existing_path(text))
        return false;
    return str_has_char(text, '/') || list_has_item(STR("- . .."), text) ||
           (!is_knob_name(text) && is_existing_path(text));
}

static bool has_lowercase_letter(Str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] != uppercase_char(text.ptr[i]))
            return true;
    return false;
}

/* Returns whether `text`, which exists as a path, is also the name of one of HTCondor's knobs. */
static bool is_catalog_knob(Str text)
{
    return !str_equal(text, STR("condor_config")) && catalog_find_knob(text, str_hash_nocase(text));
}

/* Marks the inputs among the operands of `get` and `explain`; the others are knobs. */
static void mark_inputs_among_knobs(Invocation *invocation, const Operands *operands)
{
    bool has_config_option = count_inputs(operands) > 0;
    VEC_EACH (operand, operands)
        operand->is_input |= is_only_path(operand->text, has_config_option);
    size_t min_knob_count = invocation->options.match.len ? 0 : 1;
    size_t knob_count = operands->count - count_inputs(operands);
    VEC_EACH (operand, operands) {
        Str text = operand->text;
        if (has_config_option || knob_count <= min_knob_count || operand->is_input ||
            !has_lowercase_letter(text) || !is_existing_path(text))
            continue;
        operand->is_input = !is_catalog_knob(text);
        knob_count -= operand->is_input;
        if (!operand->is_input)
            buf_printf(&invocation->summary,
                       "note: `%s` was read as a knob; for the input, write `./%s`\n", text.ptr,
                       text.ptr);
    }
}

void operands_assign(Invocation *invocation, const Operands *operands)
{
    Options *options = &invocation->options;
    bool are_all_inputs = command_rows[options->command].takes_inputs;
    if (options->command == COMMAND_GET || options->command == COMMAND_EXPLAIN)
        mark_inputs_among_knobs(invocation, operands);
    else if (options->command == COMMAND_DIFF) /* otherwise they are OLD and NEW */
        are_all_inputs = options->git.len || operands->count - count_inputs(operands) == 1;
    VEC_EACH (operand, operands) {
        StrVec *list = are_all_inputs || operand->is_input ? &options->inputs : &options->arguments;
        VEC_PUSH(invocation->arena, list, operand->text);
    }
}
