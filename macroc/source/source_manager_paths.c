/* Mapping of target paths to local paths, and confinement to the allowed directories. */
#include "source/source_manager_state.h"

#include "base/file.h"

#include <errno.h>

Str source_manager_make_absolute(const SourceManager *manager, Arena *arena, Str path)
{
    return path.len ? path_make_absolute(arena, manager->options.working_directory, path) : path;
}

static void allow_directory(SourceManager *manager, Arena *arena, Str directory)
{
    Str real_path;
    /* Deployment tools often run in `/`, which must not make every file accessible. */
    if (directory.len <= 1)
        return;
    VEC_PUSH(arena, &manager->allowed_directories, directory);
    if (!provider_resolve_links(manager->options.provider, arena, directory, &real_path) &&
        !str_equal(real_path, directory))
        VEC_PUSH(arena, &manager->allowed_directories, real_path);
}

static void allow_input_directory(SourceManager *manager, Arena *arena, Str input)
{
    Str path = source_manager_make_absolute(manager, arena, input);
    if (path.len)
        allow_directory(manager, arena,
                        provider_is_directory(manager->options.provider, arena, path)
                            ? path
                            : path_get_directory(arena, path));
}

void source_manager_normalize_paths(SourceManager *manager, Arena *arena,
                                    const SourceOptions *options)
{
    manager->options = *options;
    manager->options.overridden_path =
        source_manager_make_absolute(manager, arena, options->overridden_path);
    manager->options.output = source_manager_make_absolute(manager, arena, options->output);
    memset(&manager->options.maps, 0, sizeof manager->options.maps);
    VEC_EACH (map, &options->maps)
        VEC_PUSH(arena, &manager->options.maps,
                 (PathMap){source_manager_make_absolute(manager, arena, map->target),
                           source_manager_make_absolute(manager, arena, map->local),
                           map->matches_relative});
    if (str_has_prefix(options->base, STR("/"))) {
        ResolvedPath mapped = source_manager_resolve_path(manager, arena, options->base);
        manager->options.base = mapped.error ? options->base : mapped.path;
    }
    if (options->overridden_path.len) {
        ResolvedPath mapped =
            source_manager_resolve_path(manager, arena, manager->options.overridden_path);
        manager->options.overridden_path =
            mapped.error ? manager->options.overridden_path : mapped.path;
    }
    if (options->is_confined) {
        allow_directory(manager, arena, source_manager_make_absolute(manager, arena, STR(".")));
        allow_input_directory(manager, arena, manager->options.base);
        VEC_EACH (input, &options->inputs)
            allow_input_directory(manager, arena, *input);
        VEC_EACH (map, &manager->options.maps)
            allow_directory(manager, arena, map->local);
    }
}

const SourceOptions *source_manager_get_options(const SourceManager *manager)
{
    return &manager->options;
}

ResolvedPath source_manager_resolve_input(const SourceManager *manager, Arena *arena, Str path)
{
    Str absolute =
        str_equal(path, STR("-")) ? STR("-") : source_manager_make_absolute(manager, arena, path);
    return (ResolvedPath){absolute, absolute.len ? 0 : ENOENT, true};
}

static bool is_allowed(const SourceManager *manager, Str path)
{
    VEC_EACH (directory, &manager->allowed_directories)
        if (path_is_within(path, *directory))
            return true;
    return !manager->options.is_confined;
}

typedef enum { BY_TARGET, BY_RELATIVE_TARGET, BY_LOCAL } MapLookup;

static const PathMap *find_longest_map(const SourceManager *manager, Str path, MapLookup lookup)
{
    const PathMap *best = nullptr;
    size_t longest = 0;
    VEC_EACH (map, &manager->options.maps) {
        Str directory = lookup == BY_LOCAL ? map->local : map->target;
        if (lookup == BY_RELATIVE_TARGET && !map->matches_relative)
            continue;
        if (directory.len && directory.len >= longest && path_is_within(path, directory)) {
            best = map;
            longest = directory.len;
        }
    }
    return best;
}

static Str rebase_path(Arena *arena, Str path, Str from, Str to)
{
    Str relative = str_skip(path, from.len);
    return path_make_absolute(arena, to, str_skip(relative, str_has_prefix(relative, STR("/"))));
}

ResolvedPath source_manager_resolve_path(const SourceManager *manager, Arena *arena,
                                         Str target_path)
{
    if (!target_path.len)
        return (ResolvedPath){STR(""), ENOENT, false};
    Str path = source_manager_make_absolute(manager, arena, target_path);
    bool is_relative = target_path.ptr[0] != '/';
    const PathMap *map =
        find_longest_map(manager, path, is_relative ? BY_RELATIVE_TARGET : BY_TARGET);
    if (map && !map->local.len)
        return (ResolvedPath){path, ENOENT, false};
    if (map)
        return (ResolvedPath){rebase_path(arena, path, map->target, map->local), 0, false};
    /* The kernel resolves a symbolic link before `..`, so lexical normalization is not enough. */
    if (str_find(target_path, STR("..")) != STR_NONE && !manager->options.is_confined) {
        Str directory = is_relative ? manager->options.working_directory : STR("");
        Str real_path;
        int error = provider_resolve_links(manager->options.provider, arena,
                                           path_join(arena, directory, target_path), &real_path);
        if (error)
            return (ResolvedPath){path, error, false};
        path = real_path;
    }
    bool is_accessible = is_allowed(manager, path) || str_equal(path, STR("/dev/null"));
    return (ResolvedPath){path, is_accessible ? 0 : SOURCE_ERROR_UNMAPPED, false};
}

ResolvedPath resolve_child_path(Arena *arena, ResolvedPath directory, Str name)
{
    return (ResolvedPath){path_join(arena, directory.path, name), directory.error, false};
}

Str source_manager_get_target_path(const SourceManager *manager, Arena *arena, Str local_path)
{
    const PathMap *map = find_longest_map(manager, local_path, BY_LOCAL);
    return map ? rebase_path(arena, local_path, map->local, map->target) : local_path;
}

int source_manager_check_links(const SourceManager *manager, Arena *arena, ResolvedPath location)
{
    if (!manager->options.is_confined || location.is_from_command_line)
        return 0;
    struct stat status;
    Str real_path;
    /* For a missing file this is one system call, and resolving is one for each component. */
    int error = provider_get_status(manager->options.provider, arena, location.path, &status);
    if (!error)
        error = provider_resolve_links(manager->options.provider, arena, location.path, &real_path);
    if (error)
        return error;
    return is_allowed(manager, real_path) || str_equal(real_path, STR("/dev/null"))
               ? 0
               : SOURCE_ERROR_UNMAPPED;
}

Str source_manager_get_display_name(const SourceManager *manager, Str path)
{
    Str directory = manager->options.working_directory;
    bool is_below =
        directory.len > 1 && path.len > directory.len && path_is_within(path, directory);
    return is_below ? str_skip(path, directory.len + 1) : path;
}
