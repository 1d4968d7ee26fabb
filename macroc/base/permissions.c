#include "base/permissions.h"

#include <errno.h>
#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL "system.posix_acl_access"

mode_t permissions_get_umask(void)
{
    mode_t mask = umask(0077);
    umask(mask);
    return mask;
}

bool directory_has_default_acl(int directory)
{
    return fgetxattr(directory, "system.posix_acl_default", nullptr, 0) > 0;
}

const char *permissions_drop_acl(int file)
{
    return fremovexattr(file, ACL) && errno != ENODATA ? "drop the inherited ACL of" : nullptr;
}

const char *permissions_set(int file, Permissions permissions)
{
    if (permissions.has_group && fchown(file, (uid_t)-1, permissions.group))
        return "set the group of";
    return fchmod(file, permissions.mode) ? "set the mode of" : nullptr;
}

static bool is_acl(const char *name)
{
    return strcmp(name, ACL) == 0 || strcmp(name, "system.nfs4_acl") == 0;
}

/* Returns true for an attribute that is valid only for the old content. */
static bool is_bound_to_content(const char *name)
{
    return strcmp(name, "security.ima") == 0 || strcmp(name, "security.evm") == 0 ||
           strcmp(name, "security.capability") == 0;
}

static bool copy_attribute(int file, const char *old_path, const char *name)
{
    char value[XATTR_SIZE_MAX];
    ssize_t size = lgetxattr(old_path, name, value, sizeof value);
    if (size < 0)
        return false;
    /* A security policy may forbid setting the same label that it assigned to the new file. */
    char current_value[256];
    if (fgetxattr(file, name, current_value, sizeof current_value) == size &&
        !memcmp(current_value, value, (size_t)size))
        return true;
    return fsetxattr(file, name, value, (size_t)size, 0) == 0;
}

static bool copy_attributes(int file, const char *old_path, bool with_acl)
{
    char names[XATTR_LIST_MAX];
    ssize_t size = llistxattr(old_path, names, sizeof names);
    if (size < 0)
        return errno == ENOTSUP || errno == ENOENT;
    for (const char *name = names; name < names + size; name += strlen(name) + 1) {
        if (is_bound_to_content(name) || (is_acl(name) && !with_acl))
            continue;
        bool controls_access = is_acl(name) || strcmp(name, "security.selinux") == 0;
        if (!copy_attribute(file, old_path, name) && controls_access)
            return false;
    }
    return true;
}

const char *permissions_copy_from_file(int file, const char *old_path,
                                       const struct stat *old_status, Permissions permissions)
{
    mode_t old_mode = old_status->st_mode & ALLPERMS;
    mode_t mode = permissions.overrides_mode ? permissions.mode : old_mode;
    if (fchown(file, old_status->st_uid, old_status->st_gid))
        return "keep the owner and group of";
    if (!copy_attributes(file, old_path, mode == old_mode))
        return "keep the ACL or security label of";
    return permissions_set(file, (Permissions){.mode = mode});
}
