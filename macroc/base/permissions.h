/* permissions.h - the owner, mode and ACL of the files that macroc writes. */
#ifndef MACROC_BASE_PERMISSIONS_H
#define MACROC_BASE_PERMISSIONS_H

#include "base/arena.h"

#include <sys/stat.h>

/* A file that is replaced keeps its owner, group, mode and extended attributes (its ACL and SELinux
 * label among them), unless `overrides_mode` sets another mode, which also drops its ACL. */
typedef struct {
    mode_t mode; /* of a new file; the caller applies the umask */
    bool overrides_mode;
    bool has_group; /* a new file must have `group` */
    gid_t group;
} Permissions;

/* Returns the umask. Must not be called while other threads create files. */
mode_t permissions_get_umask(void);

/* Returns whether files created in the open `directory` inherit an ACL. */
bool directory_has_default_acl(int directory);

/* The remaining functions take the descriptor `file` of a file that only its owner can read. Each
 * returns NULL on success; otherwise it sets errno and returns a description of the failed
 * operation. */
[[nodiscard]] const char *permissions_set(int file, Permissions permissions);
[[nodiscard]] const char *permissions_copy_from_file(int file, const char *old_path,
                                                     const struct stat *old_status,
                                                     Permissions permissions);

/* Removes the ACL that `file` inherited. */
[[nodiscard]] const char *permissions_drop_acl(int file);

#endif
