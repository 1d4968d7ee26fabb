#include "source/overlay.h"

#include <errno.h>
#include <unistd.h>

/* The device number of files that exist only in memory. */
static constexpr dev_t OVERLAY_DEVICE = (dev_t)-2;

typedef struct {
    uint64_t device, inode;
} FileIdentity;

#define IDENTITY_KEY(status)                                                                       \
    ((Str){(const char *)&(FileIdentity){(status)->st_dev, (status)->st_ino}, sizeof(FileIdentity)})

/* Returns the path of the overlay's file number `index` relative to `directory`, or an empty string
 * if the file is not below `directory`. */
static Str get_relative_path(const Overlay *overlay, size_t index, Str directory)
{
    Str path = overlay->files_by_path.entries[index].key;
    if (!path_is_within(path, directory))
        return STR("");
    path = str_skip(path, directory.len);
    return str_skip(path, str_has_prefix(path, STR("/")));
}

static bool has_file_below(const Overlay *overlay, Str directory)
{
    for (size_t i = 0; i < overlay->files_by_path.count; i++)
        if (get_relative_path(overlay, i, directory).len)
            return true;
    return false;
}

static int read_file(FileProvider *provider, Arena *arena, Str path, bool is_argument,
                     FileContent *content)
{
    const Overlay *overlay = (Overlay *)provider;
    const FileContent *file = map_get(&overlay->files_by_path, path);
    if (!file) {
        int error = provider_read_file(overlay->base, arena, path, is_argument, content);
        if (error)
            return error == ENOENT && has_file_below(overlay, path) ? EISDIR : error;
        file = map_get(&overlay->files_by_identity, IDENTITY_KEY(&content->status));
    }
    if (file)
        *content =
            (FileContent){.text = arena_copy_terminated(arena, file->text), .status = file->status};
    return 0;
}

static int list_directory(FileProvider *provider, Arena *arena, Str path, ListingKind kind,
                          StrVec *names)
{
    const Overlay *overlay = (Overlay *)provider;
    int error = provider_list_directory(overlay->base, arena, path, kind, names);
    if (error && !(error == ENOENT && has_file_below(overlay, path)))
        return error;
    for (size_t i = 0; i < overlay->files_by_path.count; i++) {
        Str relative_path = get_relative_path(overlay, i, path), name;
        bool is_nested = str_has_char(relative_path, '/');
        if (str_next_token(&relative_path, "/", &name) &&
            is_nested == (kind == LIST_SUBDIRECTORIES))
            names_insert_sorted(arena, names, arena_copy_terminated(arena, name));
    }
    return 0;
}

static int get_status(FileProvider *provider, Arena *arena, Str path, struct stat *status)
{
    const Overlay *overlay = (Overlay *)provider;
    const FileContent *file = map_get(&overlay->files_by_path, path);
    if (file) {
        *status = file->status;
        return 0;
    }
    int error = provider_get_status(overlay->base, arena, path, status);
    if (error != ENOENT || !has_file_below(overlay, path))
        return error;
    *status = (struct stat){.st_mode = S_IFDIR | 0755, .st_dev = OVERLAY_DEVICE};
    return 0;
}

static int resolve_links(FileProvider *provider, Arena *arena, Str path, Str *real_path)
{
    const Overlay *overlay = (Overlay *)provider;
    int error = provider_resolve_links(overlay->base, arena, path, real_path);
    if (error != ENOENT || !provider_has_path(provider, arena, path))
        return error;
    error = resolve_links(provider, arena, path_get_directory(arena, path), real_path);
    if (!error)
        *real_path = path_join(arena, *real_path, path_get_basename(path));
    return error;
}

static bool is_link(FileProvider *provider, Arena *arena, Str path)
{
    return provider_is_link(((Overlay *)provider)->base, arena, path);
}

Overlay *overlay_create(Arena *arena, FileProvider *base)
{
    Overlay *overlay = NEW(arena, Overlay);
    Map empty = {.arena = arena, .is_case_sensitive = true};
    *overlay = (Overlay){
        {read_file, list_directory, get_status, resolve_links, is_link}, base, empty, empty};
    return overlay;
}

void overlay_set_file(Overlay *overlay, Str path, Str text, const struct stat *status)
{
    Arena *arena = overlay->files_by_path.arena;
    MapEntry *entry =
        map_ensure_entry(&overlay->files_by_identity, arena_copy(arena, IDENTITY_KEY(status)));
    FileContent *file = entry->value = entry->value ? entry->value : NEW(arena, FileContent);
    *file = (FileContent){.text = arena_copy_terminated(arena, text), .status = *status};
    map_put(&overlay->files_by_path, arena_copy(arena, path), file);
}

void overlay_set_text(Overlay *overlay, Str path, Str text)
{
    struct stat status;
    if (get_status(&overlay->provider, overlay->files_by_path.arena, path, &status))
        status = (struct stat){.st_mode = S_IFREG | 0644,
                               .st_uid = geteuid(),
                               .st_gid = getegid(),
                               .st_dev = OVERLAY_DEVICE,
                               .st_ino = overlay->files_by_identity.count + 1};
    overlay_set_file(overlay, path, text, &status);
}
