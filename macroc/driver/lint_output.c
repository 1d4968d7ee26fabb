#include "driver/lint_output.h"

#include "base/overwrite.h"
#include "base/replace.h"
#include "lint/baseline.h"
#include "lint/policy.h"

/* Commits the files of `replacer` unless `error_message` is set, and frees `staging_arena`. Returns
 * false after adding an error of RULE_IO. */
static bool finish_writing(Invocation *invocation, Arena *staging_arena, Replacer *replacer,
                           const char *error_message)
{
    error_message = error_message ? error_message : replacer_commit_files(replacer, staging_arena);
    if (error_message)
        findings_add(&invocation->findings, SEVERITY_ERROR, RULE_IO, (Span){}, "%s", error_message);
    arena_free(staging_arena);
    return !error_message;
}

typedef VEC(const FixedFile *) FixedFiles;

/* Stages `file` in `replacer`, or appends it to `linked_files` if a rename would split its hard
 * links. Returns NULL or an error message. */
static const char *stage_fixed_file(Replacer *replacer, Arena *arena, const FixedFile *file,
                                    FixedFiles *linked_files)
{
    Str path = str_printf(arena, "%.*s", STR_ARG(file->original->name));
    ExistingFile existing;
    const char *error_message = replacer_inspect_path(replacer, arena, path, &existing);
    if (error_message)
        return error_message;
    if (!existing_file_has_content(&existing, file->original->text))
        return str_printf(arena, "%s changed while it was being checked; nothing was fixed",
                          path.ptr)
            .ptr;
    if (existing.content.status.st_nlink <= 1)
        return replacer_stage_file(replacer, arena, &existing, file->text, (Permissions){});
    VEC_PUSH(arena, linked_files, file);
    return nullptr;
}

/* Overwrites each of `files` in place. Returns NULL, or an error message after restoring them. */
static const char *overwrite_linked_files(Arena *arena, const FixedFiles *files)
{
    for (size_t i = 0; i < files->count; i++) {
        const Source *original = files->items[i]->original;
        const char *path = arena_copy_c_string(arena, original->name);
        int error = file_overwrite(path, original->text, files->items[i]->text);
        if (!error)
            continue;
        Str message = str_printf(arena, "cannot write %s, which has several hard links: %s", path,
                                 strerror(error));
        while (i--) {
            original = files->items[i]->original;
            path = arena_copy_c_string(arena, original->name);
            error = file_overwrite(path, files->items[i]->text, original->text);
            if (error)
                message = str_printf(arena, "%s; cannot undo the fixes in %s: %s", message.ptr,
                                     path, strerror(error));
        }
        return message.ptr;
    }
    return nullptr;
}

bool lint_write_fixes(Invocation *invocation, const Fixes *fixes)
{
    Arena *staging_arena = arena_create_child(invocation->arena);
    Replacer *replacer = replacer_create(staging_arena, true);
    const char *error_message = nullptr;
    FixedFiles linked_files = {};
    VEC_EACH (file, &fixes->files)
        error_message = error_message
                            ? error_message
                            : stage_fixed_file(replacer, staging_arena, *file, &linked_files);
    error_message =
        error_message ? error_message : overwrite_linked_files(staging_arena, &linked_files);
    return finish_writing(invocation, staging_arena, replacer, error_message);
}

static const char *stage_baseline(Replacer *replacer, Arena *arena, Str path, Str text)
{
    ExistingFile existing;
    const char *error_message = replacer_inspect_path(replacer, arena, path, &existing);
    if (error_message || existing_file_has_content(&existing, text))
        return error_message;
    if (str_trim(existing.content.text).len && !is_baseline_text(arena, existing.content.text))
        return str_printf(arena, "%s is not a baseline; remove it first, or name another file",
                          path.ptr)
            .ptr;
    return replacer_stage_file(replacer, arena, &existing, text,
                               (Permissions){.mode = DEFFILEMODE & ~permissions_get_umask()});
}

/* Returns a map from the name of each host in the pool to a Str: its name in a baseline. */
static Map map_baseline_host_names(const Target *target, Arena *arena)
{
    Map names = {.arena = arena, .is_case_sensitive = true};
    Arena *scratch = arena_create_child(arena);
    for (size_t i = 0; target->pool && i < pool_count_hosts(target->pool); i++) {
        Facts *facts =
            pool_load_host_facts(target->pool, i, scratch, &(Findings){.arena = scratch});
        if (facts)
            target_adjust_facts(target, facts);
        Str *name = NEW(arena, Str);
        *name = arena_copy(arena, baseline_get_host_name(facts));
        map_put(&names, pool_get_host_name(target->pool, i, arena), name);
        arena_rewind(scratch, (ArenaMark){});
    }
    return names;
}

void lint_assign_baseline_hosts(const Target *target, const SiteRules *site_rules,
                                Findings *findings)
{
    Map names = map_baseline_host_names(target, findings->arena);
    VEC_EACH (item, &findings->list) {
        if (is_unsuppressible(*item, site_rules, false))
            continue;
        Finding *finding = *item;
        if (finding->is_host_independent && finding->hosts.count == names.count)
            finding->hosts.count = 0;
        VEC_EACH (host, &finding->hosts)
            *host = *(const Str *)map_get(&names, *host);
        if (!finding->is_host_independent && target->facts && facts_count_explicit(target->facts))
            VEC_PUSH(finding->arena, &finding->hosts, baseline_get_host_name(target->facts));
    }
}

bool lint_write_baseline(Invocation *invocation, const Findings *findings)
{
    Str path = invocation->options.baseline;
    Buf text = {.arena = invocation->arena};
    baseline_write_json(&text, findings);
    Arena *staging_arena = arena_create_child(invocation->arena);
    Replacer *replacer = replacer_create(staging_arena, true);
    return finish_writing(invocation, staging_arena, replacer,
                          stage_baseline(replacer, staging_arena, path, buf_get_str(&text)));
}
