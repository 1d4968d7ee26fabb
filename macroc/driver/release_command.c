/* macroc release: lists the built-in releases, or imports the installed one. */
#include "base/replace.h"
#include "diag/terminal_escape.h"
#include "driver/command.h"
#include "release/release_file.h"
#include "report/releases.h"

static int list_releases(Invocation *invocation)
{
    if (invocation->options.output.len || invocation->options.force)
        return report_usage_error(invocation, "--output and --force belong to `release import`");
    releases_write_text(&invocation->out);
    Version installed;
    if (release_find_installed(invocation->arena, &installed)) {
        Release release = release_get_by_version(installed);
        buf_printf(&invocation->summary, "the installed release, %d.%d.%d, is %s\n",
                   VERSION_ARG(installed),
                   release_has_exact_table(&release) ? "built in"
                                                     : "not built in: see `macroc release import`");
    }
    return EXIT_OK;
}

/* Writes `text` to the path of --output. Returns NULL or an error message. */
static const char *write_release(Invocation *invocation, Arena *arena, Str text)
{
    Str path = invocation->options.output;
    Replacer *replacer = replacer_create(arena, true);
    ExistingFile existing;
    const char *error_message = replacer_inspect_path(replacer, arena, path, &existing);
    if (error_message)
        return error_message;
    Str old = existing.kind == EXISTING_FILE ? existing.content.text : STR("");
    if (old.len && !str_has_prefix(old, STR(RELEASE_FILE_MARKER " ")) && !invocation->options.force)
        return str_printf(arena, "%s is not a release file; --force replaces it", path.ptr).ptr;
    bool is_changed = !existing_file_has_content(&existing, text);
    Permissions permissions = {.mode = 0666 & ~permissions_get_umask()};
    if (is_changed &&
        ((error_message = replacer_stage_file(replacer, arena, &existing, text, permissions)) ||
         (error_message = replacer_commit_files(replacer, arena))))
        return error_message;
    buf_printf(&invocation->summary, "%s: %s\n", terminal_escape_copy(arena, path).ptr,
               is_changed ? "changed" : "unchanged");
    terminal_escape_workflow_commands(&invocation->summary, 0);
    return nullptr;
}

static int import_release(Invocation *invocation)
{
    Str program = str_from_c(getenv("CONDOR_CONFIG_VAL")), path = invocation->options.output, text;
    if (!release_import(invocation->arena, program.len ? program : STR("condor_config_val"),
                        &invocation->findings, &text))
        return EXIT_USAGE_OR_IO;
    if (!path.len || str_equal(path, STR("-"))) {
        buf_add(&invocation->out, text);
        return EXIT_OK;
    }
    Arena *staging_arena = arena_create_child(invocation->arena);
    const char *error_message = write_release(invocation, staging_arena, text);
    if (error_message)
        findings_add(&invocation->findings, SEVERITY_ERROR, RULE_IO, (Span){}, "%s", error_message);
    arena_free(staging_arena); /* removes the temporary file after a failure */
    return error_message ? EXIT_USAGE_OR_IO : EXIT_OK;
}

int run_release_command(Invocation *invocation)
{
    const StrVec *arguments = &invocation->options.arguments;
    Str action = arguments->count == 1 ? arguments->items[0] : STR("");
    if (str_equal(action, STR("list")))
        return list_releases(invocation);
    if (str_equal(action, STR("import")))
        return import_release(invocation);
    return report_usage_error(invocation, "`release` takes one argument: `list` or `import`");
}
