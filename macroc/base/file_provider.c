/* Dispatch to a provider, and the disk implementation. */
#include "base/file_provider.h"

#include "base/limits.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

int provider_read_file(FileProvider *provider, Arena *arena, Str path, bool is_argument,
                       FileContent *content)
{
    if (provider)
        return provider->read_file(provider, arena, path, is_argument, content);
    return (is_argument ? file_read_argument : file_read)(arena, path.ptr, LIMIT_SOURCE_BYTES,
                                                          content);
}

int provider_list_directory(FileProvider *provider, Arena *arena, Str path, ListingKind kind,
                            StrVec *names)
{
    if (provider)
        return provider->list_directory(provider, arena, path, kind, names);
    return (kind == LIST_FILES ? directory_list_files
                               : directory_list_subdirectories)(arena, path.ptr, names);
}

int provider_get_status(FileProvider *provider, Arena *arena, Str path, struct stat *status)
{
    if (provider)
        return provider->get_status(provider, arena, path, status);
    return stat(path.ptr, status) ? errno : 0;
}

int provider_resolve_links(FileProvider *provider, Arena *arena, Str path, Str *real_path)
{
    if (provider)
        return provider->resolve_links(provider, arena, path, real_path);
    char buffer[PATH_MAX];
    if (!realpath(path.ptr, buffer))
        return errno;
    *real_path = strcmp(buffer, path.ptr) ? arena_copy_terminated(arena, str_from_c(buffer)) : path;
    return 0;
}

bool provider_is_link(FileProvider *provider, Arena *arena, Str path)
{
    char first_byte;
    return provider ? provider->is_link(provider, arena, path)
                    : readlink(path.ptr, &first_byte, 1) > 0;
}

bool provider_has_path(FileProvider *provider, Arena *arena, Str path)
{
    struct stat status;
    return !provider_get_status(provider, arena, path, &status);
}

bool provider_is_directory(FileProvider *provider, Arena *arena, Str path)
{
    struct stat status = {};
    return !provider_get_status(provider, arena, path, &status) && S_ISDIR(status.st_mode);
}
