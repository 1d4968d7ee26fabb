/* The effect of directory modes on who may read a source. */
#include "base/file.h"
#include "source/source_manager_state.h"

static bool is_below(Str path, Str directory)
{
    return path.len > directory.len && path_is_within(path, directory);
}

/* Returns whether `directory` is a proper ancestor of the working directory's files or of a path
 * that the options name, without being an input or lying below one. */
static bool is_above_inputs(SourceManager *manager, Str directory)
{
    const SourceOptions *options = &manager->options;
    Arena *arena = &manager->arena;
    const StrVec single_inputs = {(Str[]){options->base, options->override_file}, 2, 2};
    const StrVec *input_lists[] = {&options->inputs, &options->template_directories,
                                   &single_inputs};
    bool is_above = path_is_within(options->working_directory, directory);
    for (size_t i = 0; i < COUNT(input_lists); i++) {
        VEC_EACH (input, input_lists[i]) {
            Str path = source_manager_make_absolute(manager, arena, *input);
            if (path.len && path_is_within(directory, path))
                return false;
            is_above |= is_below(path, directory);
        }
    }
    VEC_EACH (map, &options->maps)
        is_above |= is_below(map->local, directory);
    return is_above;
}

/* Returns the cached status of `directory`, or NULL if it is above the inputs or has none. */
static const struct stat *get_directory_status(SourceManager *manager, Str directory)
{
    struct stat *status = map_get(&manager->directory_statuses, directory);
    if (!status) {
        status = NEW(&manager->arena, struct stat);
        directory = arena_copy_terminated(&manager->arena, directory);
        if (is_above_inputs(manager, directory) ||
            provider_get_status(manager->options.provider, &manager->arena, directory, status))
            status->st_mode = 0;
        map_put(&manager->directory_statuses, directory, status);
    }
    return status->st_mode ? status : nullptr;
}

static void apply_ancestor_modes(SourceManager *manager, Str path, Source *source)
{
    for (size_t end; (end = str_find_last_char(path, '/')) != STR_NONE && end;) {
        path = str_slice(path, 0, end);
        const struct stat *status = get_directory_status(manager, path);
        if (!status)
            return;
        source_apply_directory_mode(source, status->st_mode, status->st_gid);
    }
}

void source_manager_apply_directory_modes(SourceManager *manager, Str path, bool may_be_link,
                                          Source *source)
{
    apply_ancestor_modes(manager, path, source);
    Str real_path;
    if (may_be_link && provider_is_link(manager->options.provider, &manager->arena, path) &&
        !provider_resolve_links(manager->options.provider, &manager->arena, path, &real_path))
        apply_ancestor_modes(manager, real_path, source);
}
