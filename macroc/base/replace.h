/* replace.h - replace files atomically, even across an error, a kill or a power failure.
 *
 * For each file: replacer_inspect_path(), decide, and replacer_stage_file() if it is to change.
 * Then replacer_commit_files() once. What is staged and not committed is removed with the batch's
 * arena. Threads may inspect and stage at once, each with an arena of its own; the batch keeps only
 * names.
 *
 * Functions that return a string return NULL on success, or a message that names the file and the
 * cause. */
#ifndef MACROC_BASE_REPLACE_H
#define MACROC_BASE_REPLACE_H

#include "base/file.h"
#include "base/permissions.h"

typedef struct Replacer Replacer;

typedef enum {
    EXISTING_NONE,
    EXISTING_FILE,
    EXISTING_STREAM, /* a device, a FIFO or /dev/stdout: written to at the commit, never replaced */
} ExistingFileKind;

/* The current state of a path. Symbolic links are followed and preserved. */
typedef struct {
    ExistingFileKind kind;
    FileContent content; /* a stream has only the status */
    Str path;            /* as passed by the caller */
    Str real_path;       /* with symbolic links resolved */
    struct ReplaceDirectory *directory;
} ExistingFile;

/* Returns a new batch. With `will_write`, it locks each directory against other processes from the
 * first inspection of a file there, and defers termination signals until `arena` is freed: create
 * it before any thread, and free `arena` on the same thread. Without `will_write`, it may only
 * inspect, and has no side effects. */
Replacer *replacer_create(Arena *arena, bool will_write);

/* Creates the directory `path`, which is NUL-terminated, unless it exists. A batch that is not
 * committed removes it again. Returns 0 or an errno value. Call it at most once. */
[[nodiscard]] int replacer_create_directory(Replacer *replacer, Str path);

/* Returns whether a deferred signal will terminate the process; replacer_commit_files() then fails.
 */
bool replacer_is_interrupted(const Replacer *replacer);

/* Returns whether another process held a directory's lock until the timeout. Each file is then
 * still replaced atomically, but a set of files could be mixed with that process's. */
bool replacer_has_lock_timeout(const Replacer *replacer);

/* Fills `*existing` for the NUL-terminated `path`. If the parent directory is missing, the kind is
 * EXISTING_NONE and staging fails. */
[[nodiscard]] const char *replacer_inspect_path(Replacer *replacer, Arena *arena, Str path,
                                                ExistingFile *existing);

static inline bool existing_file_has_content(const ExistingFile *existing, Str text)
{
    return existing->kind == EXISTING_FILE && str_equal(existing->content.text, text);
}

/* Writes `text` to a temporary file in the directory of `existing`, under a name that HTCondor
 * ignores. */
[[nodiscard]] const char *replacer_stage_file(Replacer *replacer, Arena *arena,
                                              const ExistingFile *existing, Str text,
                                              Permissions permissions);

/* Schedules the regular file `existing` for removal at the commit. */
void replacer_stage_removal(Replacer *replacer, Arena *arena, const ExistingFile *existing);

/* Syncs the staged files, renames them to their destinations, and syncs the directories. */
[[nodiscard]] const char *replacer_commit_files(Replacer *replacer, Arena *arena);

#endif
