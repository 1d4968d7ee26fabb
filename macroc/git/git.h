/* git.h - queries to the `git` program. The repository is only read: no hook or filter runs, and
 * nothing is fetched. A function that returns false has set `git->error_message`. Paths are
 * relative to the root of the working tree. */
#ifndef MACROC_GIT_GIT_H
#define MACROC_GIT_GIT_H

#include "base/map.h"
#include "base/vec.h"

typedef struct {
    Arena *arena;
    Str worktree_root;
    char *const *environment;
    Map config_keys; /* a set; filled by git_load_config() */
    bool is_partial_clone;
    Str error_message;
} Git;

/* Opens the repository that contains `working_directory`, unless the absolute path `input` is in
 * another one. Results of later queries are allocated in `arena`. */
[[nodiscard]] bool git_open_repository(Git *git, Arena *arena, Str working_directory, Str input);

/* Returns the repository whose working tree is at the absolute path `worktree_root`. */
Git git_open_submodule(Arena *arena, Str worktree_root);

/* Sets `commit` to the object id that `name`, which may be any text, resolves to. If there is no
 * such commit, returns true with an empty `commit` and sets `git->error_message`. */
[[nodiscard]] bool git_find_commit(Git *git, Str name, Str *commit);

/* Reads the repository's configuration. Required before the functions below. */
[[nodiscard]] bool git_load_config(Git *git);

typedef enum : uint8_t { GIT_FILE, GIT_LINK, GIT_DIRECTORY, GIT_SUBMODULE } GitKind;

/* How a checkout converts an object to a file. Newline conversion changes no value and is ignored.
 */
typedef enum : uint8_t {
    GIT_AS_STORED,
    GIT_IDENT,    /* `$Id$` is expanded */
    GIT_ENCODED,  /* to its `working-tree-encoding` */
    GIT_FILTERED, /* by a filter program */
    GIT_NOT_FETCHED,
} GitConversion;

typedef struct {
    GitKind kind;
    GitConversion conversion; /* set by git_describe_blobs() */
    int64_t size;             /* set by git_describe_blobs() */
    Str path, object;         /* NUL-terminated */
    Str text;                 /* set by git_read_blobs(); `text.ptr` is NULL before that */
} GitEntry;

typedef VEC(GitEntry *) GitEntries;

/* Sets `entries` to the direct entries of `directory`, whose object is a tree or a commit. */
[[nodiscard]] bool git_list_tree(Git *git, const GitEntry *directory, GitEntries *entries);

/* Sets the `conversion` and `size` of `blobs`, which are files and links in `directory`. */
[[nodiscard]] bool git_describe_blobs(Git *git, const GitEntry *directory, const GitEntries *blobs);

/* Sets the `text` of `blobs`, which are described and fetched, to what a checkout would write. */
[[nodiscard]] bool git_read_blobs(Git *git, const GitEntries *blobs);

/* Sets `ignored` to the untracked files at or below `paths` that git ignores. */
[[nodiscard]] bool git_list_ignored(Git *git, const StrVec *paths, StrVec *ignored);

/* Partitions the tracked files at or below `paths` into `skipped`, which a sparse checkout omits,
 * and `present`. */
[[nodiscard]] bool git_list_tracked(Git *git, const StrVec *paths, StrVec *skipped,
                                    StrVec *present);

/* Lists the working tree below `git->worktree_root`, which may be any directory in it. Sets `files`
 * to the tracked files and the untracked ones that are not ignored, and `repositories` to the
 * submodules and nested repositories. Paths are NUL-terminated and relative to that directory. */
[[nodiscard]] bool git_list_worktree(Git *git, StrVec *files, StrVec *repositories);

#endif
