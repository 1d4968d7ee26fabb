#include "base/file.h"

#include "base/buf.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/sysmacros.h>
#include <unistd.h>

constexpr int INITIAL_READ_BYTES = 512; /* where the size is not known, as in /proc */

typedef struct {
    Buf text;
    int descriptor;
    size_t expected_size, limit;
    bool may_block;
    int error;
} ReadState;

/* Returns whether to retry a failed call. Another process may have left a shared standard stream
 * non-blocking. */
static bool can_retry(int descriptor, short event)
{
    if (errno == EAGAIN && poll(&(struct pollfd){descriptor, event, 0}, 1, -1) > 0)
        return true;
    return errno == EINTR;
}

static void read_to_end(void *context)
{
    ReadState *state = context;
    Buf *text = &state->text;
    buf_reserve(text, state->expected_size ? state->expected_size + 1 : INITIAL_READ_BYTES);
    while (text->len <= state->limit) {
        char *end = buf_reserve(text, 1);
        ssize_t bytes_read = read(state->descriptor, end, text->capacity - text->len);
        if (bytes_read < 0 &&
            (state->may_block ? can_retry(state->descriptor, POLLIN) : errno == EINTR))
            continue;
        if (bytes_read < 0)
            state->error = errno;
        text->len += bytes_read > 0 ? (size_t)bytes_read : 0;
        /* A read that reaches the size from fstat() saves the read that would confirm end of
         * file. */
        if (bytes_read <= 0 || text->len == state->expected_size) {
            buf_add_char(text, '\0');
            buf_finish(text);
            text->len--;
            return;
        }
    }
    state->error = EFBIG;
}

static int check_file_type(const struct stat *status, size_t limit, bool allow_any_type)
{
    if (S_ISDIR(status->st_mode))
        return EISDIR;
    if (S_ISREG(status->st_mode))
        return (size_t)status->st_size > limit ? EFBIG : 0;
    bool is_null = S_ISCHR(status->st_mode) && status->st_rdev == makedev(1, 3);
    return allow_any_type || is_null ? 0 : ENODEV;
}

static int read_and_close(Arena *arena, int descriptor, size_t limit, bool allow_any_type,
                          FileContent *content)
{
    if (descriptor < 0)
        return errno;
    ReadState state = {.text = {.arena = arena},
                       .descriptor = descriptor,
                       .limit = limit,
                       .may_block = allow_any_type};
    state.error = fstat(descriptor, &content->status)
                      ? errno
                      : check_file_type(&content->status, limit, allow_any_type);
    bool has_memory = true;
    if (!state.error) {
        state.expected_size =
            S_ISREG(content->status.st_mode) ? (size_t)content->status.st_size : 0;
        has_memory = arena_try(arena, read_to_end, &state);
    }
    close(descriptor);
    if (!has_memory)
        arena_raise_oom(arena);
    content->text = buf_get_str(&state.text);
    return state.error;
}

int file_read_at(Arena *arena, int directory, const char *path, size_t limit, FileContent *content)
{
    constexpr int FLAGS = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
    int descriptor = openat(directory, path, FLAGS | O_NOFOLLOW);
    content->is_not_link = descriptor >= 0;
    if (descriptor < 0 && errno == ELOOP)
        descriptor = openat(directory, path, FLAGS);
    return read_and_close(arena, descriptor, limit, false, content);
}

int file_read(Arena *arena, const char *path, size_t limit, FileContent *content)
{
    return file_read_at(arena, AT_FDCWD, path, limit, content);
}

int file_read_argument(Arena *arena, const char *path, size_t limit, FileContent *content)
{
    int descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    content->is_not_link = false;
    return read_and_close(arena, descriptor, limit, true, content);
}

const char *file_describe_error(int error)
{
    if (error == ENODEV)
        return "it is a device, socket or FIFO, not a file";
    return error == EFBIG ? "it exceeds the limit of 64 MiB for a source" : strerror(error);
}

static void close_directory(void *directory)
{
    closedir(directory);
}

static bool is_listed(DIR *directory, const struct dirent *entry, bool select_directories)
{
    if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN)
        return (entry->d_type == DT_DIR) == select_directories;
    struct stat status;
    int descriptor = dirfd(directory);
    return descriptor >= 0 && fstatat(descriptor, entry->d_name, &status, 0) == 0 &&
           S_ISDIR(status.st_mode) == select_directories;
}

static int list_entries(Arena *arena, const char *path, bool select_directories, StrVec *names)
{
    Arena *scratch = arena_create_child(arena);
    DIR *directory = opendir(path);
    if (!directory && errno == ENOMEM) /* must not be mistaken for a missing directory */
        arena_raise_oom(arena);
    if (!directory)
        return errno;
    arena_defer(scratch, close_directory, directory);
    const struct dirent *entry;
    while (errno = 0, (entry = readdir(directory))) {
        Str name = str_from_c(entry->d_name);
        if (is_listed(directory, entry, select_directories))
            VEC_PUSH(arena, names, arena_copy_terminated(arena, name));
    }
    int error = errno;
    arena_free(scratch);
    VEC_SORT(names, str_compare_indirect);
    return error;
}

int directory_list_files(Arena *arena, const char *path, StrVec *names)
{
    return list_entries(arena, path, false, names);
}

int directory_list_subdirectories(Arena *arena, const char *path, StrVec *names)
{
    return list_entries(arena, path, true, names);
}

void names_insert_sorted(Arena *arena, StrVec *names, Str name)
{
    VEC_EACH (existing, names)
        if (str_equal(*existing, name))
            return;
    VEC_PUSH(arena, names, name);
    VEC_SORT(names, str_compare_indirect);
}

bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

int descriptor_write(int descriptor, Str text)
{
    while (text.len) {
        ssize_t written = write(descriptor, text.ptr, text.len);
        if (written < 0 && !can_retry(descriptor, POLLOUT))
            return errno;
        text = str_skip(text, written > 0 ? (size_t)written : 0);
    }
    return 0;
}

Str path_join(Arena *arena, Str directory, Str name)
{
    bool needs_slash = directory.len && !str_has_suffix(directory, STR("/"));
    return STR_JOIN(arena, directory, needs_slash ? STR("/") : STR(""), name);
}

Str path_get_directory(Arena *arena, Str path)
{
    size_t slash = str_find_last_char(path, '/');
    if (slash == STR_NONE)
        return STR(".");
    Str directory = str_slice(path, 0, slash ? slash : 1);
    return arena_copy_terminated(arena, directory);
}

static void add_path_components(Buf *path, Str components)
{
    for (Str component; str_next_token(&components, "/", &component);) {
        if (str_equal(component, STR(".."))) {
            path->len = path->len ? str_find_last_char(buf_get_str(path), '/') : 0;
        } else if (!str_equal(component, STR("."))) {
            buf_add_char(path, '/');
            buf_add(path, component);
        }
    }
}

Str path_make_absolute(Arena *arena, Str base, Str path)
{
    Buf absolute = {.arena = arena};
    if (!str_has_prefix(path, STR("/")))
        add_path_components(&absolute, base);
    add_path_components(&absolute, path);
    if (!absolute.len)
        buf_add_char(&absolute, '/');
    buf_get_c_string(&absolute);
    return buf_get_str(&absolute);
}

Str path_get_basename(Str path)
{
    return str_skip(path, str_find_last_char(path, '/') + 1);
}

bool path_is_within(Str path, Str directory)
{
    return str_has_prefix(path, directory) &&
           (path.len == directory.len || path.ptr[directory.len] == '/' ||
            str_has_suffix(directory, STR("/")));
}
