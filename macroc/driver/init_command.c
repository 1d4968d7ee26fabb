/* macroc init: writes the trees that discovery finds as a macroc.yaml. */
#include "base/json.h"
#include "base/replace.h"
#include "diag/terminal_escape.h"
#include "driver/command.h"
#include "driver/project_schema.h"
#include "source/discovery.h"

#include <limits.h>
#include <unistd.h>

#define SCHEMA_PATH "share/macroc/macroc.schema.json"

/* Returns the schema that was installed with this program, or else the path in a package. */
static Str find_schema_path(Arena *arena)
{
    char program[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", program, sizeof program);
    Str path = path_make_absolute(arena, (Str){program, length > 0 ? (size_t)length : 0},
                                  STR("../../" SCHEMA_PATH));
    return access(path.ptr, F_OK) ? STR("/usr/" SCHEMA_PATH) : path;
}

/* Appends `text`, in quotes unless every YAML parser reads it as a plain string. */
static void add_scalar(Buf *out, Str text)
{
    bool is_plain = text.len && (is_alpha(text.ptr[0]) || text.ptr[0] == '/') &&
                    !list_has_item(STR("null true false yes no on off y n"), text);
    for (size_t i = 0; i < text.len; i++)
        is_plain &= is_word_char(text.ptr[i]) || str_has_char(STR("/.-="), text.ptr[i]);
    if (is_plain)
        buf_add(out, text);
    else
        json_quote_string(out, text);
}

static void add_list(Buf *out, const char *key, const StrVec *items)
{
    if (!items->count)
        return;
    buf_printf(out, "    %s:", key);
    VEC_EACH (item, items) {
        buf_add_c(out, items->count == 1 ? " " : "\n      - ");
        add_scalar(out, *item);
    }
    buf_add_char(out, '\n');
}

static Str format_project(Arena *arena, const Discovery *discovery)
{
    Buf text = {.arena = arena};
    buf_printf(&text,
               "# yaml-language-server: $schema=%s\n"
               "partial: true # for lint, a source that is not in this repository is unknown\n"
               "# Each role is a separate configuration tree; see macroc-hosts(5).\n"
               "roles:\n",
               find_schema_path(arena).ptr);
    VEC_EACH (tree, &discovery->trees) {
        buf_add_c(&text, "  ");
        add_scalar(&text, tree->role);
        buf_add_c(&text, ":\n");
        add_list(&text, "inputs", &tree->inputs);
        add_list(&text, "map", &tree->maps);
        if (tree->is_fragment)
            buf_add_c(&text, "    fragment: true\n");
    }
    return buf_finish(&text);
}

/* Writes `text` to `path`. Returns NULL or an error message. */
static const char *write_project(Arena *arena, Str path, Str text, bool may_replace)
{
    Replacer *replacer = replacer_create(arena, true);
    ExistingFile existing;
    const char *error_message = replacer_inspect_path(replacer, arena, path, &existing);
    if (!error_message && existing.kind == EXISTING_FILE && !may_replace)
        return str_printf(arena, "%s exists; --force replaces it, and `-o -` prints the new text",
                          path.ptr)
            .ptr;
    if (!error_message)
        error_message =
            replacer_stage_file(replacer, arena, &existing, text,
                                (Permissions){.mode = DEFFILEMODE & ~permissions_get_umask()});
    return error_message ? error_message : replacer_commit_files(replacer, arena);
}

int run_init_command(Invocation *invocation)
{
    const Options *options = &invocation->options;
    if (options->arguments.count)
        return report_usage_error(invocation,
                                  "`init` takes no argument: it searches the working directory");
    if (options->schema && options->output.len)
        return report_usage_error(invocation, "--schema writes to standard output; omit --output");
    if (options->schema) {
        project_write_schema(&invocation->out);
        return EXIT_OK;
    }
    Discovery discovery = discovery_find_trees(invocation->arena, STR("."), &invocation->findings);
    if (!discovery.trees.count)
        return report_usage_error(invocation,
                                  "no configuration file was found below the working directory");
    Str text = format_project(invocation->arena, &discovery);
    if (str_equal(options->output, STR("-"))) {
        buf_add(&invocation->out, text);
        return EXIT_OK;
    }
    Str path = options->output.len              ? options->output
               : access(PROJECT_FILE_YML, F_OK) ? STR(PROJECT_FILE)
                                                : STR(PROJECT_FILE_YML);
    Arena *staging_arena = arena_create_child(invocation->arena);
    const char *error_message = write_project(staging_arena, path, text, options->force);
    if (error_message)
        findings_add(&invocation->findings, SEVERITY_ERROR, RULE_IO, (Span){}, "%s", error_message);
    else
        buf_printf(&invocation->summary, "wrote %zu role%s to %s\n", discovery.trees.count,
                   discovery.trees.count == 1 ? "" : "s",
                   terminal_escape_copy(staging_arena, path).ptr);
    arena_free(staging_arena);
    return error_message ? EXIT_USAGE_OR_IO : EXIT_OK;
}
