/* file.h - reading files and directories, and path manipulation. Functions that return an int
 * return 0 on success, or an errno value. */
#ifndef MACROC_BASE_FILE_H
#define MACROC_BASE_FILE_H

#include "base/vec.h"

#include <sys/stat.h>

typedef struct {
    Str text; /* NUL-terminated */
    struct stat status;
    bool is_not_link; /* the last component of the path is known not to be a symbolic link */
} FileContent;

/* Reads a regular file, or /dev/null, into `*content`. Returns EFBIG if it exceeds `limit` bytes,
 * EISDIR for a directory, and ENODEV for a FIFO, socket or other device, which could block
 * indefinitely. */
[[nodiscard]] int file_read(Arena *arena, const char *path, size_t limit, FileContent *content);

/* Like file_read(), with `path` relative to the descriptor `directory`. */
[[nodiscard]] int file_read_at(Arena *arena, int directory, const char *path, size_t limit,
                               FileContent *content);

/* Like file_read(), for a command-line argument: `path` may also be a pipe, or "-" for standard
 * input. */
[[nodiscard]] int file_read_argument(Arena *arena, const char *path, size_t limit,
                                     FileContent *content);

/* Returns the message for an `error` that a function of this module returned. */
const char *file_describe_error(int error);

/* Fills `names` with the entries of `path`, except directories and dangling links. The names are
 * NUL-terminated and sorted bytewise. */
int directory_list_files(Arena *arena, const char *path, StrVec *names);

/* Like directory_list_files(), but lists the subdirectories, including "." and "..". */
int directory_list_subdirectories(Arena *arena, const char *path, StrVec *names);

/* Inserts `name` into the bytewise sorted `names`, unless it is already present. */
void names_insert_sorted(Arena *arena, StrVec *names, Str name);

bool is_directory(const char *path);

/* Writes all of `text` to `descriptor`, retrying after short writes. */
[[nodiscard]] int descriptor_write(int descriptor, Str text);

/* The next three functions return NUL-terminated paths. */
Str path_join(Arena *arena, Str directory, Str name);
Str path_get_directory(Arena *arena, Str path);

/* Returns `path` resolved against the directory `base`, without "." and ".." components. Symbolic
 * links are not followed. */
Str path_make_absolute(Arena *arena, Str base, Str path);

Str path_get_basename(Str path);

/* Returns whether the absolute `path` equals `directory` or is below it. */
bool path_is_within(Str path, Str directory);

#endif
