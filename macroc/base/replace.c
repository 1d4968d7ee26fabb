#include "base/replace.h"

#include "base/buf.h"
#include "base/limits.h"
#include "base/replace_directory.h"
#include "base/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <unistd.h>

constexpr int MAX_LINKS = 40;
/* Above this count, the file system is synced instead of each file. */
constexpr int MAX_FSYNC_FILES = 8;

typedef struct ReplaceDirectory {
    struct ReplaceDirectory *next;
    int descriptor;
    dev_t device;
    ino_t inode;
    atomic_bool is_locked;
    bool is_used, has_default_acl;
    char path[];
} OpenDirectory;

typedef struct StagedFile {
    struct StagedFile *next;
    OpenDirectory *directory; /* NULL for a stream */
    size_t serial;
    int descriptor; /* open only among the first few */
    bool is_written, is_removal;
    Str text; /* of a stream */
    char path[];
} StagedFile;

struct Replacer {
    bool will_write;
    mode_t umask;
    uint32_t run_id;
    sigset_t previous_signal_mask;
    const char *created_directory; /* until the commit; may be NULL */
    atomic_bool has_lock_timeout;
    pthread_mutex_t mutex; /* protects the members below */
    Arena *arena;          /* use only arena_try_alloc_bytes(): no longjmp with the mutex locked */
    OpenDirectory *directories;
    StagedFile *staged, **end;
    size_t count;
};

static const char *format_failure(Arena *arena, const char *action, const char *path, int error)
{
    const char *cause = error == ENODEV ? "it is neither a file nor a stream" : strerror(error);
    return str_printf(arena, "cannot %s %s: %s", action, path, cause).ptr;
}

static const char *get_basename(const char *path)
{
    return path_get_basename(str_from_c(path)).ptr;
}

static void discard_staged_files(void *object)
{
    Replacer *replacer = object;
    for (StagedFile *file = replacer->staged; file; file = file->next) {
        if (file->descriptor >= 0)
            close(file->descriptor);
        if (file->directory)
            unlinkat(file->directory->descriptor,
                     format_temporary_name(replacer->run_id, file->serial).text, 0);
    }
    for (OpenDirectory *directory = replacer->directories; directory; directory = directory->next)
        close(directory->descriptor);
    if (replacer->created_directory)
        rmdir(replacer->created_directory);
    if (replacer->will_write)
        signals_restore_mask(&replacer->previous_signal_mask);
}

Replacer *replacer_create(Arena *arena, bool will_write)
{
    Replacer *replacer = NEW(arena, Replacer);
    *replacer = (Replacer){.will_write = will_write,
                           .umask = permissions_get_umask(),
                           .run_id = generate_run_id(),
                           .mutex = PTHREAD_MUTEX_INITIALIZER,
                           .arena = arena_create_child(arena),
                           .end = &replacer->staged};
    arena_defer(arena, discard_staged_files, replacer);
    if (will_write)
        replacer->previous_signal_mask = signals_block_termination();
    return replacer;
}

int replacer_create_directory(Replacer *replacer, Str path)
{
    if (mkdir(path.ptr, 0777)) {
        int error = errno;
        return error == EEXIST && is_directory(path.ptr) ? 0 : error;
    }
    replacer->created_directory = path.ptr;
    return 0;
}

bool replacer_is_interrupted(const Replacer *replacer)
{
    return replacer->will_write &&
           signals_have_pending_termination(&replacer->previous_signal_mask);
}

bool replacer_has_lock_timeout(const Replacer *replacer)
{
    return replacer->has_lock_timeout;
}

/* Several paths may name one directory; opening it twice would deadlock on its lock. */
static OpenDirectory *open_directory(Replacer *replacer, Str path)
{
    for (OpenDirectory *directory = replacer->directories; directory; directory = directory->next)
        if (strcmp(directory->path, path.ptr) == 0)
            return directory;
    struct stat status;
    if (stat(path.ptr, &status))
        return nullptr;
    for (OpenDirectory *directory = replacer->directories; directory; directory = directory->next)
        if (directory->device == status.st_dev && directory->inode == status.st_ino)
            return directory;
    OpenDirectory *directory =
        arena_try_alloc_bytes(replacer->arena, sizeof *directory + path.len + 1);
    int flags = O_DIRECTORY | O_CLOEXEC | (replacer->will_write ? O_RDONLY : O_PATH);
    int descriptor = directory ? open(path.ptr, flags) : -1;
    if (descriptor < 0)
        return nullptr;
    *directory = (OpenDirectory){replacer->directories, descriptor, status.st_dev, status.st_ino,
                                 !replacer->will_write, false,      false};
    memcpy(directory->path, path.ptr, path.len + 1);
    return replacer->directories = directory;
}

static int find_directory(Replacer *replacer, Arena *arena, ExistingFile *existing)
{
    Str path = path_get_directory(arena, existing->real_path);
    pthread_mutex_lock(&replacer->mutex);
    existing->directory = open_directory(replacer, path);
    int error = errno;
    pthread_mutex_unlock(&replacer->mutex);
    return error;
}

static void ensure_directory_locked(Replacer *replacer, OpenDirectory *directory)
{
    pthread_mutex_lock(&replacer->mutex);
    if (!directory->is_locked && !directory_acquire_lock(directory->descriptor))
        replacer->has_lock_timeout = true;
    directory->is_locked = true;
    pthread_mutex_unlock(&replacer->mutex);
}

/* Fills in the status of the last path, which may be a link. */
static int stat_real_path(Replacer *replacer, Arena *arena, ExistingFile *existing)
{
    int error = find_directory(replacer, arena, existing);
    OpenDirectory *directory = existing->directory;
    if (!directory)
        return error;
    const char *name = get_basename(existing->real_path.ptr);
    struct stat *status = &existing->content.status;
    for (;;) {
        bool was_locked = directory->is_locked;
        error = fstatat(directory->descriptor, *name ? name : ".", status, AT_SYMLINK_NOFOLLOW)
                    ? errno
                    : 0;
        if (was_locked || (error ? error != ENOENT : !S_ISREG(status->st_mode)))
            return error;
        ensure_directory_locked(replacer, directory);
    }
}

/* Advances to the link's target, or classifies it as a stream: /proc/self/fd/1 is one even if it
 * refers to a file. The kernel resolves it first, because it rejects another user's link in
 * /tmp. */
static int follow_link(Arena *arena, ExistingFile *existing)
{
    int directory = existing->directory->descriptor;
    const char *name = get_basename(existing->real_path.ptr);
    if (fstatat(directory, name, &existing->content.status, 0) && errno != ENOENT)
        return errno;
    struct statfs filesystem;
    if (fstatfs(directory, &filesystem) == 0 && filesystem.f_type == PROC_SUPER_MAGIC) {
        existing->kind = EXISTING_STREAM;
        return 0;
    }
    char bytes[PATH_MAX];
    ssize_t size = readlinkat(directory, name, bytes, sizeof bytes);
    if (size <= 0)
        return errno;
    Str from = bytes[0] == '/' ? STR("") : path_get_directory(arena, existing->real_path);
    existing->real_path = path_join(arena, from, (Str){bytes, (size_t)size});
    return 0;
}

static int read_existing_file(Arena *arena, ExistingFile *existing)
{
    mode_t mode = existing->content.status.st_mode;
    if (S_ISCHR(mode) || S_ISFIFO(mode)) {
        existing->kind = EXISTING_STREAM;
        return 0;
    }
    if (!S_ISREG(mode))
        return S_ISDIR(mode) ? EISDIR : ENODEV;
    existing->kind = EXISTING_FILE;
    return file_read_at(arena, existing->directory->descriptor,
                        get_basename(existing->real_path.ptr), LIMIT_ALL_VALUES_BYTES,
                        &existing->content);
}

static int inspect_path(Replacer *replacer, Arena *arena, ExistingFile *existing)
{
    for (int links = 0; links < MAX_LINKS; links++) {
        int error = stat_real_path(replacer, arena, existing);
        if (error || !existing->directory)
            return error;
        if (!S_ISLNK(existing->content.status.st_mode))
            return read_existing_file(arena, existing);
        error = follow_link(arena, existing);
        if (error || existing->kind == EXISTING_STREAM)
            return error;
    }
    return ELOOP;
}

const char *replacer_inspect_path(Replacer *replacer, Arena *arena, Str path,
                                  ExistingFile *existing)
{
    *existing = (ExistingFile){.path = path, .real_path = path, .content.text = STR("")};
    int error = inspect_path(replacer, arena, existing);
    if (error == ENOENT) {
        existing->kind = EXISTING_NONE;
        existing->content = (FileContent){.text = STR("")};
        return nullptr;
    }
    return error ? format_failure(arena, replacer->will_write ? "write" : "read", path.ptr, error)
                 : nullptr;
}

static StagedFile *register_staged_file(Replacer *replacer, Arena *arena, OpenDirectory *directory,
                                        Str path, Str text)
{
    pthread_mutex_lock(&replacer->mutex);
    if (directory && !directory->is_used) {
        directory->is_used = true;
        directory->has_default_acl = directory_has_default_acl(directory->descriptor);
        directory_remove_stale_files(directory->descriptor, replacer->run_id);
    }
    StagedFile *file =
        arena_try_alloc_bytes(replacer->arena, sizeof *file + path.len + 1 + text.len);
    if (file) {
        *file = (StagedFile){.directory = directory, .serial = replacer->count++, .descriptor = -1};
        *replacer->end = file;
        replacer->end = &file->next;
    }
    pthread_mutex_unlock(&replacer->mutex);
    if (!file)
        arena_raise_oom(arena);
    char *text_copy = mempcpy(file->path, path.ptr, path.len + 1);
    file->text = (Str){text.len ? memcpy(text_copy, text.ptr, text.len) : "", text.len};
    return file;
}

/* Creates and fills the temporary file. Returns NULL, or the failed operation with errno set. */
static const char *write_temporary_file(const Replacer *replacer, StagedFile *file,
                                        const ExistingFile *existing, Str text,
                                        Permissions permissions)
{
    const OpenDirectory *directory = file->directory;
    bool is_new = existing->kind == EXISTING_NONE;
    bool has_final_mode = is_new && !permissions.has_group && !directory->has_default_acl &&
                          !(permissions.mode & replacer->umask);
    file->descriptor =
        openat(directory->descriptor, format_temporary_name(replacer->run_id, file->serial).text,
               O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
               has_final_mode ? permissions.mode : S_IRUSR | S_IWUSR);
    if (file->descriptor < 0 || descriptor_write(file->descriptor, text))
        return "write";
    if (has_final_mode)
        return nullptr;
    /* An inherited ACL would grant access that neither the old file nor a private mode grants. */
    bool drops_acl = directory->has_default_acl && !(is_new && permissions.mode & S_IROTH);
    const char *failed_action = drops_acl ? permissions_drop_acl(file->descriptor) : nullptr;
    if (failed_action)
        return failed_action;
    return is_new ? permissions_set(file->descriptor, permissions)
                  : permissions_copy_from_file(file->descriptor, file->path,
                                               &existing->content.status, permissions);
}

static int close_staged_file(StagedFile *file)
{
    int descriptor = file->descriptor;
    file->descriptor = -1;
    return descriptor >= 0 && close(descriptor) ? errno : 0;
}

const char *replacer_stage_file(Replacer *replacer, Arena *arena, const ExistingFile *existing,
                                Str text, Permissions permissions)
{
    if (existing->kind == EXISTING_STREAM) {
        register_staged_file(replacer, arena, nullptr, existing->real_path, text)->is_written =
            true;
        return nullptr;
    }
    if (!existing->directory)
        return format_failure(arena, "write", existing->path.ptr, ENOENT);
    StagedFile *file =
        register_staged_file(replacer, arena, existing->directory, existing->real_path, STR(""));
    const char *failed_action = write_temporary_file(replacer, file, existing, text, permissions);
    int error = failed_action ? errno : 0;
    if (failed_action || file->serial >= MAX_FSYNC_FILES) {
        int closing_error = close_staged_file(file);
        error = error ? error : closing_error;
    }
    file->is_written = !error;
    return error ? format_failure(arena, failed_action ? failed_action : "write",
                                  existing->path.ptr, error)
                 : nullptr;
}

void replacer_stage_removal(Replacer *replacer, Arena *arena, const ExistingFile *existing)
{
    StagedFile *file =
        register_staged_file(replacer, arena, existing->directory, existing->real_path, STR(""));
    file->is_written = file->is_removal = true;
}

static const char *sync_directories(Replacer *replacer, Arena *arena, int (*sync)(int descriptor))
{
    /* EINVAL: the file system does not support syncing a directory. */
    for (OpenDirectory *directory = replacer->directories; directory; directory = directory->next)
        if (directory->is_used && sync(directory->descriptor) && errno != EINVAL)
            return format_failure(arena, "sync the directory", directory->path, errno);
    return nullptr;
}

static const char *sync_files(Replacer *replacer, Arena *arena)
{
    bool syncs_each_file = replacer->count <= MAX_FSYNC_FILES;
    for (StagedFile *file = replacer->staged; file; file = file->next) {
        if (!file->is_written)
            return format_failure(arena, "write", file->path, ECANCELED);
        int error = syncs_each_file && file->descriptor >= 0 && fsync(file->descriptor)
                        ? errno
                        : close_staged_file(file);
        if (error)
            return format_failure(arena, "write", file->path, error);
    }
    return syncs_each_file ? nullptr : sync_directories(replacer, arena, syncfs);
}

/* A descriptor of this process is reused: reopening would lose its offset, and fails for a socket.
 * Opening a FIFO waits a few seconds for a reader. */
static int open_stream(const char *path)
{
    int64_t own_descriptor;
    struct stat path_status;
    struct stat descriptor_status;
    if (str_parse_int(path_get_basename(str_from_c(path)), &own_descriptor) &&
        own_descriptor <= INT_MAX && !stat(path, &path_status) &&
        !fstat((int)own_descriptor, &descriptor_status) &&
        path_status.st_dev == descriptor_status.st_dev &&
        path_status.st_ino == descriptor_status.st_ino)
        return fcntl((int)own_descriptor, F_DUPFD_CLOEXEC, 0);
    int descriptor;
    unsigned retry_count = 0;
    do
        descriptor = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    while (descriptor < 0 && errno == ENXIO && sleep_before_retry(&retry_count));
    if (descriptor >= 0)
        fcntl(descriptor, F_SETFL, O_APPEND);
    return descriptor;
}

static int commit_file(const Replacer *replacer, StagedFile *file)
{
    if (!file->directory) {
        /* A write to a stream may block indefinitely, so it stays interruptible. */
        if (replacer->count == 1)
            signals_restore_mask(&replacer->previous_signal_mask);
        file->descriptor = open_stream(file->path);
        int error = file->descriptor < 0 ? errno : descriptor_write(file->descriptor, file->text);
        return error ? error : close_staged_file(file);
    }
    int directory = file->directory->descriptor;
    if (file->is_removal)
        return unlinkat(directory, get_basename(file->path), 0) && errno != ENOENT ? errno : 0;
    TemporaryName name = format_temporary_name(replacer->run_id, file->serial);
    return renameat(directory, name.text, directory, get_basename(file->path)) ? errno : 0;
}

const char *replacer_commit_files(Replacer *replacer, Arena *arena)
{
    const char *error_message = sync_files(replacer, arena);
    if (error_message)
        return error_message;
    if (replacer_is_interrupted(replacer))
        return "interrupted by a signal; no file was replaced";
    replacer->created_directory = nullptr;
    for (StagedFile *file; (file = replacer->staged); replacer->staged = file->next) {
        int error = commit_file(replacer, file);
        if (!error)
            continue;
        error_message = format_failure(arena,
                                       file->is_removal  ? "remove"
                                       : file->directory ? "replace"
                                                         : "write",
                                       file->path, error);
        if (!file->serial)
            return error_message;
        return str_printf(arena, "%s; %zu of %zu files were replaced before it", error_message,
                          file->serial, replacer->count)
            .ptr;
    }
    return sync_directories(replacer, arena, fsync);
}
