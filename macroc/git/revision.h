/* revision.h - a git revision as a file provider. The commit is mounted at a virtual directory,
 * `mount_root`, and its objects are read on demand. All other paths are read from the disk, so a
 * symbolic link may leave the repository. Threads may share a revision. */
#ifndef MACROC_GIT_REVISION_H
#define MACROC_GIT_REVISION_H

#include "base/file_provider.h"
#include "diag/finding.h"

typedef struct {
    Str name; /* as typed */
    Str worktree_root;
    Str mount_root;        /* corresponds to `worktree_root`; cannot exist on the disk */
    Str working_directory; /* of this process */
    FileProvider *provider;
} Revision;

/* Opens the commit `name` of the repository that contains `working_directory`, unless `input` is in
 * another one. The result is freed with `arena`. Returns NULL after adding an I/O or usage error to
 * `findings`. */
const Revision *revision_open(Arena *arena, Str name, Str working_directory, Str input,
                              Findings *findings);

/* Call this for each file that was read. Adds an error if a partial clone is missing the content of
 * `path`, and a warning if it is stored through a filter, so that the working tree's file was read.
 */
void revision_report_unavailable(const Revision *revision, Str path, Findings *findings);

/* Moves the diagnostics of on-demand reads, such as a missing submodule commit or a failure of git,
 * to `findings`. Call this after the last read. Not thread-safe. */
void revision_report_read_errors(const Revision *revision, Findings *findings);

/* Returns the absolute form of the local `path`: under `mount_root` if it is in the working tree or
 * resolves to a path in it. */
Str revision_map_path(const Revision *revision, Arena *arena, Str path);

/* Returns REV:path, the syntax of `git show`, if the source `name` is under `mount_root`, and
 * otherwise `name`. */
Str revision_get_source_name(const Revision *revision, Arena *arena, Str name);

/* Rewrites all paths under `mount_root` in the spans and texts of `finding` as REV:path, and
 * removes its edits. */
void revision_rename_finding(const Revision *revision, Finding *finding);

#endif
