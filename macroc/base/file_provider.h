/* file_provider.h - the interface through which sources, facts and pools are read. It has three
 * implementations: the disk (here), an in-memory overlay (source/overlay.h) and a git revision
 * (git/revision.h).
 *
 * A null `provider` is the disk. Paths are NUL-terminated. Functions that return an int return 0 or
 * an errno value. Results are allocated in `arena`, which also receives an out-of-memory condition.
 * Threads may share a provider. */
#ifndef MACROC_BASE_FILE_PROVIDER_H
#define MACROC_BASE_FILE_PROVIDER_H

#include "base/file.h"

typedef enum : uint8_t { LIST_FILES, LIST_SUBDIRECTORIES } ListingKind;

/* An implementation has this as its first member. Each operation has the contract of the function
 * below with the same name. */
typedef struct FileProvider FileProvider;
struct FileProvider {
    int (*read_file)(FileProvider *provider, Arena *arena, Str path, bool is_argument,
                     FileContent *content);
    int (*list_directory)(FileProvider *provider, Arena *arena, Str path, ListingKind kind,
                          StrVec *names);
    int (*get_status)(FileProvider *provider, Arena *arena, Str path, struct stat *status);
    int (*resolve_links)(FileProvider *provider, Arena *arena, Str path, Str *real_path);
    bool (*is_link)(FileProvider *provider, Arena *arena, Str path);
};

/* Reads at most LIMIT_SOURCE_BYTES, with the errors of file_read(). If `is_argument`, the user
 * typed `path`, so it may be a pipe or "-". */
[[nodiscard]] int provider_read_file(FileProvider *provider, Arena *arena, Str path,
                                     bool is_argument, FileContent *content);

/* Fills the empty `names` with the entries of `kind`, in byte order, each NUL-terminated. Symbolic
 * links are followed. The subdirectories may include "." and "..". */
int provider_list_directory(FileProvider *provider, Arena *arena, Str path, ListingKind kind,
                            StrVec *names);

/* Follows symbolic links and sets at least the mode, owner, group, device and inode of `status`. */
[[nodiscard]] int provider_get_status(FileProvider *provider, Arena *arena, Str path,
                                      struct stat *status);

/* Sets `real_path` to the canonical form of `path`, as realpath(3) does. */
[[nodiscard]] int provider_resolve_links(FileProvider *provider, Arena *arena, Str path,
                                         Str *real_path);

/* Returns whether the last component of `path` is a symbolic link. */
bool provider_is_link(FileProvider *provider, Arena *arena, Str path);

/* Returns whether `path` resolves to an existing file or directory. */
bool provider_has_path(FileProvider *provider, Arena *arena, Str path);

/* Returns whether `path` resolves to a directory. */
bool provider_is_directory(FileProvider *provider, Arena *arena, Str path);

#endif
