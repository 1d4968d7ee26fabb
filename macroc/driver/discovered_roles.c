#include "driver/discovered_roles.h"

#include "base/file.h"
#include "driver/project_output.h"
#include "source/discovery.h"

#include <unistd.h>

static bool has_entry(Arena *arena, Str directory, const char *name)
{
    return access(path_join(arena, directory, str_from_c(name)).ptr, F_OK) == 0;
}

static bool has_root_entry(Arena *arena, Str directory)
{
    return has_entry(arena, directory, "condor_config") || has_entry(arena, directory, "config.d");
}

/* Returns whether a --map supplies HTCondor's default root file, which is then the input. */
static bool maps_default_root(Arena *arena, const StrVec *maps)
{
    Str root = STR("/etc/condor/condor_config");
    VEC_EACH (map, maps) {
        Str local = *map, target;
        if (!str_split_first(&local, '=', &target) || !str_has_prefix(target, STR("/")))
            continue;
        target = path_make_absolute(arena, STR("/"), target);
        if (local.len && path_is_within(root, target) &&
            !access(STR_JOIN(arena, local, str_skip(root, target.len > 1 ? target.len : 0)).ptr,
                    F_OK))
            return true;
    }
    return false;
}

/* Returns whether the working directory is `path`. */
static bool is_working_directory(const char *path)
{
    struct stat working, other;
    return path && !stat(".", &working) && !stat(path, &other) && working.st_dev == other.st_dev &&
           working.st_ino == other.st_ino;
}

/* Returns the directory to search, or "" if `options` name the inputs. */
static Str choose_directory(Arena *arena, const Options *options)
{
    if (options->roles || options->has_project_inputs || options->base.len || options->as.len ||
        options->inputs.count > 1)
        return STR("");
    if (options->inputs.count) {
        Str input = options->inputs.items[0];
        return is_directory(input.ptr) &&
                       (has_entry(arena, input, ".git") || !has_root_entry(arena, input))
                   ? input
                   : STR("");
    }
    if (str_trim(str_from_c(getenv("CONDOR_CONFIG"))).len ||
        maps_default_root(arena, &options->maps))
        return STR("");
    /* A login shell starts in one of these, where the subject is the installed configuration. */
    bool is_login_directory = is_working_directory("/") || is_working_directory(getenv("HOME"));
    return is_login_directory && !has_entry(arena, STR("."), ".git") ? STR("") : STR(".");
}

/* Returns whether a file directly in `directory` is configuration, and not YAML that embeds it. */
static bool has_own_configuration(Arena *arena, const Discovery *discovery, Str directory)
{
    VEC_EACH (tree, &discovery->trees)
        VEC_EACH (file, &tree->files)
            if (file->kind != DISCOVERED_EMBEDDED &&
                are_local_paths_equal(arena, path_get_directory(arena, file->path), directory))
                return true;
    return false;
}

static Role create_role(Arena *arena, const DiscoveredTree *tree, const Options *options)
{
    Role role = {.name = tree->role, .options = *options};
    role.options.inputs = tree->inputs;
    role.options.is_fragment |= tree->is_fragment;
    role.options.is_partial = true;
    role.options.maps = tree->maps;
    VEC_EACH (map, &options->maps) /* the later map wins */
        VEC_PUSH(arena, &role.options.maps, *map);
    return role;
}

bool discovered_roles_apply(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    Options *options = &invocation->options;
    Str directory = choose_directory(arena, options);
    if (!directory.len)
        return true;
    Findings warnings = {.arena = arena};
    Discovery discovery = discovery_find_trees(arena, directory, &warnings);
    bool is_named = options->inputs.count, is_repository = has_entry(arena, directory, ".git");
    if (is_named && !is_repository && has_own_configuration(arena, &discovery, directory))
        return true;
    VEC_EACH (warning, &warnings.list)
        findings_add_copy(&invocation->findings, *warning);
    if (!discovery.trees.count) {
        if (!is_named || !is_repository || has_root_entry(arena, directory))
            return true;
        finding_add_help(findings_add(&invocation->findings, SEVERITY_ERROR, RULE_IO, (Span){},
                                      "no configuration file was found in %s", directory.ptr),
                         "name the files, or list them as `inputs` in " PROJECT_FILE);
        return false;
    }
    Roles *roles = NEW(arena, Roles);
    VEC_EACH (tree, &discovery.trees)
        VEC_PUSH(arena, roles, create_role(arena, tree, options));
    options->roles = roles;
    return true;
}
