#include "driver/project_output.h"

#include "base/file.h"
#include "driver/option_table.h"
#include "driver/roles.h"

/* Any option that is not listed is assumed to change the content of the flat file. */
#define CONTENT_NEUTRAL_OPTIONS                                                                    \
    "output check diff mode force prune no-lint strict ignore severity baseline rules color "      \
    "allow-commands"
#define PATH_OPTIONS "config base as templates facts pool"

bool are_local_paths_equal(Arena *arena, Str left, Str right)
{
    /* The placeholder keeps a relative path distinct from an absolute one. */
    Str base = STR("/<working>/<directory>");
    return str_equal(path_make_absolute(arena, base, left), path_make_absolute(arena, base, right));
}

static bool are_values_equal(Arena *arena, const OptionRow *row, Str left, Str right)
{
    if (!left.len || !right.len || !list_has_item(STR(PATH_OPTIONS), str_from_c(row->name)))
        return str_equal(left, right);
    return are_local_paths_equal(arena, left, right);
}

/* Returns whether the option of `row` has the same effect in `project` and in `merged`. */
static bool is_option_unchanged(Arena *arena, const OptionRow *row, const Options *project,
                                const Options *merged)
{
    if (row->kind == OPTION_FLAG)
        return option_is_set(project, row) == option_is_set(merged, row);
    const void *old_field = (const char *)project + row->offset;
    const void *new_field = (const char *)merged + row->offset;
    if (row->kind == OPTION_TEXT)
        return are_values_equal(arena, row, *(const Str *)old_field, *(const Str *)new_field);
    /* The command line either replaces a list or appends to it, so a repetition is unchanged. */
    const StrVec *old_items = old_field, *new_items = new_field;
    if (!old_items->count || !new_items->count || new_items->count % old_items->count)
        return old_items->count == new_items->count;
    for (size_t i = 0; i < new_items->count; i++)
        if (!are_values_equal(arena, row, old_items->items[i % old_items->count],
                              new_items->items[i]))
            return false;
    return true;
}

bool project_protect_output(Invocation *invocation, const Options *project,
                            const Options *command_line)
{
    Options *merged = &invocation->options;
    const OptionRow *pool_row = option_find(STR("pool"));
    if (merged->command != COMMAND_COMPILE)
        return true;
    if (!command_line->prune && (command_line->host.len || command_line->output.len))
        merged->prune = false;
    if (command_line->output.len || !project->output.len || str_equal(project->output, STR("-")))
        return true;
    bool is_pool_directory = option_is_set(project, pool_row) && !project->host.len;
    bool is_role_directory = merged->roles && !option_is_set(project, pool_row);
    /* Only then does --role select among the files, and not replace one with another role's. */
    bool has_file_per_role =
        is_role_directory || (merged->roles && roles_have_selectors(merged->roles));
    if ((is_role_directory || (is_pool_directory && merged->host.len)) &&
        !str_has_suffix(merged->output, STR("/")))
        merged->output = STR_JOIN(invocation->arena, merged->output, STR("/"));
    for (size_t i = 0; i < option_row_count && !merged->check; i++) {
        const OptionRow *row = &option_rows[i];
        Str name = str_from_c(row->name);
        if (!option_is_set(command_line, row) ||
            list_has_item(STR(CONTENT_NEUTRAL_OPTIONS), name) ||
            (is_pool_directory && str_equal(name, STR("host"))) ||
            (has_file_per_role && str_equal(name, STR("role"))))
            continue;
        /* A repeated --pool discards the project's `host`. */
        if (is_option_unchanged(invocation->arena, row, project, merged) &&
            (row != pool_row || str_equal(project->host, merged->host) || is_pool_directory))
            continue;
        Str cause = str_equal(name, STR("config")) ? STR("an input")
                                                   : STR_JOIN(invocation->arena, STR("--"), name);
        report_usage_error(invocation,
                           "not writing %s, the output that " PROJECT_FILE
                           " names: %s on the command line changes its content",
                           project->output.ptr, cause.ptr);
        finding_add_help(
            VEC_LAST(&invocation->findings.list),
            "pass `-o PATH`, `-o -` for standard output, or `--check --diff` to preview");
        return false;
    }
    return true;
}
