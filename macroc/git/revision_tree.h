/* revision_tree.h - the lazily loaded directory tree of a commit, as a checkout would have it: with
 * checked-out submodules and the working tree's ignored files, and without the files that a sparse
 * checkout omits. It is not thread-safe. Failures of git are added to `findings`, and the directory
 * or file concerned is then empty. */
#ifndef MACROC_GIT_REVISION_TREE_H
#define MACROC_GIT_REVISION_TREE_H

#include "git/git.h"
#include "git/revision.h"

typedef enum : uint8_t {
    NODE_UNCHECKED, /* in the commit, but not yet compared with the sparse checkout */
    NODE_PRESENT,
    NODE_ABSENT,
    NODE_IGNORED, /* only in the working tree, so both sides read the same file */
} NodeState;

typedef struct RevisionNode {
    GitEntry entry; /* `entry.path` is relative to the root of `git` */
    Git *git;       /* the top-level repository or a submodule */
    Str path;       /* relative to the top-level working tree */
    struct RevisionNode *parent;
    Map children; /* from a name to its node */
    NodeState state;
    bool is_expanded, is_described;
} RevisionNode;

typedef struct {
    const Revision *revision;
    Arena *arena;
    RevisionNode *root;
    Findings findings;
} RevisionTree;

/* The result of path resolution: an error, a node, or else a path on the disk. */
typedef struct {
    int error;
    RevisionNode *node;
    Str disk_path;
} NodeLookup;

/* Loads the root directory of `commit` in `git`. Returns false after adding an error. */
[[nodiscard]] bool revision_tree_open(RevisionTree *tree, Git *git, Str commit);

/* Resolves `path`, which is under the mount root. A symbolic link in the last component is followed
 * only if `follows_last_link`. */
NodeLookup revision_tree_resolve_path(RevisionTree *tree, Str path, bool follows_last_link);

/* Returns the sorted names of the entries of `kind` in `directory`. Prefetches small files. */
StrVec revision_tree_list_directory(RevisionTree *tree, RevisionNode *directory, ListingKind kind);

/* Loads the `conversion`, `size` and `text` of the file or link `node`. The text stays empty if it
 * is filtered, not fetched or larger than LIMIT_SOURCE_BYTES. */
void revision_tree_load_blob(RevisionTree *tree, RevisionNode *node);

/* Returns the absolute path of `node` in the working tree. */
Str revision_tree_get_worktree_path(const RevisionTree *tree, const RevisionNode *node);

/* Adds and returns a finding whose message is `text` after a prefix that names `revision`. */
Finding *revision_add_finding(const Revision *revision, Findings *findings, Severity severity,
                              const char *rule, Str text);

/* Adds the error that a partial clone is missing the content of `path`. */
void revision_report_not_fetched(const Revision *revision, Findings *findings, Str path);

#endif
