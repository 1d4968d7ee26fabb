#include "flat/stale_files.h"

#include "flat/flat.h"

/* Removes from `files` those that a symbolic link among `names` in `directory` resolves to. */
static void exclude_link_targets(Arena *arena, Str directory, const StrVec *names,
                                 StaleFiles *files)
{
    VEC_EACH (name, names) {
        const char *path = path_join(arena, directory, *name).ptr;
        struct stat status;
        if (lstat(path, &status) || !S_ISLNK(status.st_mode) || stat(path, &status))
            continue;
        size_t kept_count = 0;
        VEC_EACH (file, files)
            if (file->content.status.st_ino != status.st_ino ||
                file->content.status.st_dev != status.st_dev)
                files->items[kept_count++] = *file;
        files->count = kept_count;
    }
}

StaleFiles stale_files_find(Replacer *replacer, Arena *arena, const Pool *pool, Str directory,
                            Str extension)
{
    StrVec names = {};
    StaleFiles files = {};
    directory_list_files(arena, directory.ptr, &names);
    VEC_EACH (name, &names) {
        size_t host_index;
        if (!str_has_suffix(*name, extension) ||
            pool_find_host(pool, str_slice(*name, 0, name->len - extension.len), &host_index))
            continue;
        Str path = path_join(arena, directory, *name);
        struct stat status;
        ExistingFile file;
        if (lstat(path.ptr, &status) == 0 && S_ISREG(status.st_mode) &&
            !replacer_inspect_path(replacer, arena, path, &file) &&
            flat_is_generated(file.content.text))
            VEC_PUSH(arena, &files, file);
    }
    if (files.count)
        exclude_link_targets(arena, directory, &names, &files);
    return files;
}
