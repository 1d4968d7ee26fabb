#include "flat/output.h"

#include "flat/flat.h"

#include <unistd.h>

static void add_source_permissions(SourcePermissions *source_permissions, const Source *source)
{
    if (!source_is_private(source))
        return;
    bool same_group =
        !source_permissions->private_source ||
        (source_permissions->is_group_readable && source_permissions->group == source->group);
    source_permissions->is_group_readable = same_group && source->mode & S_IRGRP;
    source_permissions->group = source->group;
    source_permissions->owner = source->owner;
    source_permissions->private_source = source;
}

static void add_facts_files(SourcePermissions *source_permissions, const Facts *facts)
{
    for (size_t i = 0; i < facts_count_explicit(facts); i++)
        if (facts_get_explicit(facts, i)->origin == FACT_FILE)
            add_source_permissions(source_permissions, facts_get_explicit(facts, i)->span.source);
    for (size_t i = 0; i < facts_count_variables(facts); i++)
        add_source_permissions(source_permissions, facts_get_variable(facts, i)->source);
    for (size_t i = 0; i < facts_count_commands(facts); i++)
        add_source_permissions(source_permissions, facts_get_command(facts, i)->source);
}

SourcePermissions output_get_source_permissions(const Config *config, bool has_private_text)
{
    SourcePermissions source_permissions = {};
    VEC_EACH (table, &config->tables)
        VEC_EACH (origin, &(*table)->origins)
            if ((*origin)->file && ((*origin)->root->is_emitted || has_private_text))
                add_source_permissions(&source_permissions, &(*origin)->file->source);
    if (has_private_text)
        add_facts_files(&source_permissions, config->facts);
    return source_permissions;
}

static bool is_input(const Config *config, const struct stat *status)
{
    VEC_EACH (table, &config->tables) {
        VEC_EACH (origin, &(*table)->origins) {
            const Source *source = (*origin)->file ? &(*origin)->file->source : nullptr;
            if (source && source->inode == status->st_ino && source->device == status->st_dev)
                return true;
        }
    }
    return false;
}

static bool is_same_file(const char *path, const struct stat *status)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_ino == status->st_ino &&
           other.st_dev == status->st_dev;
}

static bool is_other_input(Arena *arena, const OutputPolicy *policy, const ExistingFile *existing)
{
    const struct stat *status = &existing->content.status;
    VEC_EACH (input, &policy->other_inputs)
        if (is_same_file(input->ptr, status) ||
            is_same_file(path_join(arena, *input, path_get_basename(existing->real_path)).ptr,
                         status))
            return true;
    return false;
}

static bool can_expose_source(const SourcePermissions *source_permissions,
                              const struct stat *status)
{
    bool is_group_allowed =
        source_permissions->is_group_readable && source_permissions->group == status->st_gid;
    bool is_owner_allowed = status->st_uid == source_permissions->owner ||
                            status->st_uid == geteuid() || status->st_uid == 0;
    return source_permissions->private_source &&
           (status->st_mode & S_IROTH || (status->st_mode & S_IRGRP && !is_group_allowed) ||
            !is_owner_allowed);
}

static OutputAction reject_replacement(Findings *findings, const ExistingFile *existing,
                                       const char *reason, const char *help)
{
    finding_add_help(findings_add(findings, SEVERITY_ERROR, RULE_IO, (Span){},
                                  "not replacing %.*s: %s", STR_ARG(existing->path), reason),
                     "%s", help);
    return OUTPUT_REJECTED;
}

static Permissions choose_new_permissions(const SourcePermissions *source_permissions,
                                          const OutputPolicy *policy)
{
    Permissions permissions = {.mode = 0644 & ~policy->umask};
    if (source_permissions->private_source) {
        bool can_set_group = geteuid() == 0 || group_member(source_permissions->group);
        permissions.has_group = source_permissions->is_group_readable && can_set_group;
        permissions.group = source_permissions->group;
        permissions.mode &= permissions.has_group ? 0640 : 0600;
    }
    return permissions;
}

OutputAction output_validate_replacement(const Config *config,
                                         const SourcePermissions *source_permissions,
                                         const OutputPolicy *policy, const ExistingFile *existing,
                                         Str text, Permissions *permissions, Findings *findings)
{
    const struct stat *status = &existing->content.status;
    *permissions = policy->has_mode ? (Permissions){.mode = policy->mode, .overrides_mode = true}
                                    : choose_new_permissions(source_permissions, policy);
    if (existing->kind != EXISTING_FILE)
        return OUTPUT_CHANGED;
    bool is_generated = flat_is_generated(existing->content.text);
    if (is_input(config, status) ||
        (!is_generated && is_other_input(findings->arena, policy, existing)))
        return reject_replacement(findings, existing, "it is one of the sources",
                                  "write the flat file elsewhere");
    bool is_exposed = !policy->has_mode && can_expose_source(source_permissions, status);
    if (existing_file_has_content(existing, text) && !is_exposed &&
        (!policy->has_mode || (status->st_mode & 07777) == policy->mode))
        return OUTPUT_UNCHANGED;
    if (existing->content.text.len && !is_generated && !policy->force)
        return reject_replacement(findings, existing, "macroc did not write it",
                                  "pass --force to replace it anyway");
    if (!policy->force && !config->is_drop_in &&
        str_has_prefix(existing->content.text, STR(DROP_IN_SIGNATURE)))
        return reject_replacement(findings, existing,
                                  "it is a drop-in, and would become a whole file",
                                  "pass --base, or --force to replace it with a whole file");
    if (!policy->force && config->is_drop_in &&
        str_has_prefix(existing->content.text, STR(FLAT_SIGNATURE " for ")))
        return reject_replacement(findings, existing,
                                  "it is a whole file, and would become a drop-in",
                                  "omit --base, or pass --force to replace it with a drop-in");
    if (is_exposed) {
        Str reason =
            str_printf(findings->arena, "more users can read it than can read its source %.*s",
                       STR_ARG(source_permissions->private_source->name));
        return reject_replacement(findings, existing, reason.ptr,
                                  "say which mode it should have, as in `--mode 0600`");
    }
    return OUTPUT_CHANGED;
}
