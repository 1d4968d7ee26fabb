/* Lazy loading: one `git ls-tree` for each directory that a path passes through, and one batch of
 * queries for the files of a listed directory. */
#include "git/revision_tree.h"

#include "base/limits.h"

#include <errno.h>
#include <unistd.h>

static constexpr size_t BATCH_SIZE = 256;
static constexpr int64_t MAX_PREFETCH_BYTES = 512 << 10; /* for one file */
static constexpr int MAX_LINK_DEPTH = 40;                /* as in Linux */

Finding *revision_add_finding(const Revision *revision, Findings *findings, Severity severity,
                              const char *rule, Str text)
{
    return findings_add(findings, severity, rule, (Span){}, "--git %.*s: %.*s",
                        STR_ARG(revision->name), STR_ARG(text));
}

void revision_report_not_fetched(const Revision *revision, Findings *findings, Str path)
{
    finding_add_help(revision_add_finding(
                         revision, findings, SEVERITY_ERROR, RULE_IO,
                         str_printf(findings->arena, "this clone has not fetched %s", path.ptr)),
                     "macroc fetches nothing; in a partial clone, `git diff %.*s` does",
                     STR_ARG(revision->name));
}

static void report_error(RevisionTree *tree, Str message)
{
    revision_add_finding(tree->revision, &tree->findings, SEVERITY_ERROR, RULE_IO, message);
}

Str revision_tree_get_worktree_path(const RevisionTree *tree, const RevisionNode *node)
{
    return path_join(tree->arena, tree->revision->worktree_root, node->path);
}

static RevisionNode *add_child(RevisionTree *tree, RevisionNode *directory, GitEntry entry,
                               NodeState state)
{
    Str name = path_get_basename(entry.path);
    RevisionNode *node = NEW(tree->arena, RevisionNode);
    *node = (RevisionNode){entry, directory->git, path_join(tree->arena, directory->path, name),
                           directory, .state = state};
    map_put(&directory->children, name, node);
    return node;
}

/* Makes `node` the root directory of the submodule's repository. Returns false if the submodule is
 * not checked out, and so is empty as in the working tree, or after adding an error. */
static bool open_submodule(RevisionTree *tree, RevisionNode *node)
{
    Arena *arena = tree->arena;
    Str worktree_root = revision_tree_get_worktree_path(tree, node), commit;
    if (!provider_is_directory(nullptr, arena, worktree_root))
        revision_add_finding(tree->revision, &tree->findings, SEVERITY_WARNING, "unmapped-path",
                             str_printf(arena,
                                        "the submodule %s is missing from the working tree, so its "
                                        "files are missing on the old side",
                                        node->path.ptr));
    if (access(path_join(arena, worktree_root, STR(".git")).ptr, F_OK))
        return false;
    Git *git = NEW(arena, Git);
    *git = git_open_submodule(arena, worktree_root);
    if (!git_find_commit(git, node->entry.object, &commit) || !commit.len ||
        !git_load_config(git)) {
        report_error(tree, str_printf(arena, "the submodule %s was at %s, but %.*s", node->path.ptr,
                                      node->entry.object.ptr, STR_ARG(git->error_message)));
        return false;
    }
    node->git = git;
    node->entry = (GitEntry){GIT_DIRECTORY, .path = STR(""), .object = commit};
    return true;
}

/* Adds the commit's entries to `directory`, once. */
static void expand_directory(RevisionTree *tree, RevisionNode *directory)
{
    if (directory->is_expanded)
        return;
    directory->is_expanded = true;
    directory->children = (Map){.arena = tree->arena, .is_case_sensitive = true};
    if (!directory->entry.object.len ||
        (directory->entry.kind == GIT_SUBMODULE && !open_submodule(tree, directory)))
        return;
    GitEntries entries;
    if (!git_list_tree(directory->git, &directory->entry, &entries)) {
        report_error(tree, directory->git->error_message);
        return;
    }
    VEC_EACH (entry, &entries)
        add_child(tree, directory, **entry, NODE_UNCHECKED);
}

bool revision_tree_open(RevisionTree *tree, Git *git, Str commit)
{
    tree->root = NEW(tree->arena, RevisionNode);
    *tree->root = (RevisionNode){
        {GIT_DIRECTORY, .path = STR(""), .object = commit}, git, STR(""), .state = NODE_PRESENT};
    expand_directory(tree, tree->root);
    return !tree->findings.list.count;
}

/* Sets the state of each child of `directory` that is or contains one of `paths`. NODE_IGNORED
 * applies only to the path itself: a child that contains it becomes a directory. */
static void set_child_states(RevisionNode *directory, const StrVec *paths, NodeState state)
{
    VEC_EACH (path, paths) {
        Str rest = str_skip(*path, directory->entry.path.len), name;
        RevisionNode *child =
            str_next_token(&rest, "/", &name) ? map_get(&directory->children, name) : nullptr;
        if (child)
            child->state = state == NODE_IGNORED && rest.len > 1 ? NODE_PRESENT : state;
    }
}

/* Ensures that each of the `count` `names` has a child of `directory` with a final state. Git is
 * queried only for names that are in just one of the commit and the working tree. */
static void check_children(RevisionTree *tree, RevisionNode *directory, const Str *names,
                           size_t count)
{
    StrVec commit_only = {}, worktree_only = {};
    for (size_t i = 0; i < count; i++) {
        RevisionNode *child = map_get(&directory->children, names[i]);
        if (child && child->state != NODE_UNCHECKED)
            continue;
        bool is_in_commit = child != nullptr;
        if (is_in_commit)
            child->state = NODE_PRESENT;
        else
            child = add_child(
                tree, directory,
                (GitEntry){GIT_DIRECTORY,
                           .path = path_join(tree->arena, directory->entry.path, names[i])},
                NODE_ABSENT);
        struct stat status;
        bool is_in_worktree = !lstat(revision_tree_get_worktree_path(tree, child).ptr, &status);
        StrVec *list = is_in_commit ? &commit_only : &worktree_only;
        if (is_in_commit != is_in_worktree)
            VEC_PUSH(tree->arena, list, child->entry.path);
    }
    StrVec skipped = {}, present = {}, ignored = {};
    if ((commit_only.count &&
         !git_list_tracked(directory->git, &commit_only, &skipped, &present)) ||
        (worktree_only.count && !git_list_ignored(directory->git, &worktree_only, &ignored)))
        report_error(tree, directory->git->error_message);
    set_child_states(directory, &skipped, NODE_ABSENT);
    set_child_states(directory, &present, NODE_PRESENT);
    set_child_states(directory, &ignored, NODE_IGNORED);
}

/* Describes those of the `count` sibling `nodes` that are blobs, and reads those of at most
 * `max_bytes`. Returns false if git fails. */
static bool load_blobs(RevisionTree *tree, RevisionNode *const *nodes, size_t count,
                       int64_t max_bytes)
{
    GitEntries undescribed = {}, unread = {};
    const RevisionNode *directory = nodes[0]->parent;
    for (size_t i = 0; i < count; i++)
        if (!nodes[i]->is_described)
            VEC_PUSH(tree->arena, &undescribed, &nodes[i]->entry);
    if (undescribed.count && !git_describe_blobs(directory->git, &directory->entry, &undescribed))
        return false;
    for (size_t i = 0; i < count; i++) {
        GitEntry *entry = &nodes[i]->entry;
        nodes[i]->is_described = true;
        if (!entry->text.ptr && entry->size <= max_bytes && entry->conversion != GIT_FILTERED &&
            entry->conversion != GIT_NOT_FETCHED)
            VEC_PUSH(tree->arena, &unread, entry);
    }
    return !unread.count || git_read_blobs(directory->git, &unread);
}

void revision_tree_load_blob(RevisionTree *tree, RevisionNode *node)
{
    if (node->entry.text.ptr)
        return;
    if (!load_blobs(tree, &node, 1, LIMIT_SOURCE_BYTES))
        report_error(tree, node->git->error_message);
    else if (node->entry.kind == GIT_LINK && node->entry.conversion == GIT_NOT_FETCHED)
        revision_report_not_fetched(tree->revision, &tree->findings, node->path);
    if (!node->entry.text.ptr)
        node->entry.text = STR("");
}

/* Returns the absolute target of `link`, or an empty string if it is unavailable. A target outside
 * the working tree is on the disk; an absolute target inside it stays in the revision. */
static Str get_link_target(RevisionTree *tree, RevisionNode *link)
{
    Arena *arena = tree->arena;
    const Revision *revision = tree->revision;
    revision_tree_load_blob(tree, link);
    Str target = link->entry.text;
    if (!target.len)
        return target;
    Str directory = path_join(arena, revision->mount_root, link->parent->path);
    if (target.ptr[0] != '/' &&
        path_is_within(path_make_absolute(arena, directory, target), revision->mount_root))
        return path_join(arena, directory, target);
    directory = revision_tree_get_worktree_path(tree, link->parent);
    return revision_map_path(revision, arena, path_make_absolute(arena, directory, target));
}

static bool is_directory_node(const RevisionNode *node)
{
    return node->entry.kind == GIT_DIRECTORY || node->entry.kind == GIT_SUBMODULE;
}

/* Returns the entry `name` of `directory`, or NULL if there is none. */
static RevisionNode *find_child(RevisionTree *tree, RevisionNode *directory, Str name)
{
    if (str_equal(name, STR(".")))
        return directory;
    if (str_equal(name, STR("..")))
        return directory->parent;
    expand_directory(tree, directory);
    check_children(tree, directory, &name, 1);
    RevisionNode *child = map_get(&directory->children, name);
    return child->state == NODE_ABSENT ? nullptr : child;
}

static NodeLookup walk_path(RevisionTree *tree, Str path, bool follows_last_link, int link_depth)
{
    if (!path_is_within(path, tree->revision->mount_root))
        return (NodeLookup){.disk_path = path};
    RevisionNode *node = tree->root;
    for (Str rest = str_skip(path, tree->revision->mount_root.len), name;
         str_next_token(&rest, "/", &name);) {
        if (!is_directory_node(node))
            return (NodeLookup){.error = ENOTDIR};
        if (!(node = find_child(tree, node, name)))
            return (NodeLookup){.error = ENOENT};
        if ((node->state != NODE_IGNORED && node->entry.kind != GIT_LINK) ||
            (!rest.len && !follows_last_link))
            continue;
        Str target = node->state == NODE_IGNORED ? revision_tree_get_worktree_path(tree, node)
                                                 : get_link_target(tree, node);
        if (!target.len || link_depth == MAX_LINK_DEPTH)
            return (NodeLookup){.error = target.len ? ELOOP : ENOENT};
        rest = str_skip(rest, str_has_prefix(rest, STR("/")));
        return walk_path(tree, rest.len ? path_join(tree->arena, target, rest) : target,
                         follows_last_link, link_depth + 1);
    }
    return (NodeLookup){.node = node};
}

NodeLookup revision_tree_resolve_path(RevisionTree *tree, Str path, bool follows_last_link)
{
    return walk_path(tree, path, follows_last_link, 0);
}

/* Loads the small blobs among the `count` `names` in one batch. */
static void prefetch_blobs(RevisionTree *tree, RevisionNode *directory, const Str *names,
                           size_t count)
{
    VEC(RevisionNode *) blobs = {};
    for (size_t i = 0; i < count; i++) {
        RevisionNode *child = map_get(&directory->children, names[i]);
        if (child->state == NODE_PRESENT && !is_directory_node(child))
            VEC_PUSH(tree->arena, &blobs, child);
    }
    /* A failure is reported when the blob is requested. */
    if (blobs.count)
        load_blobs(tree, blobs.items, blobs.count, MAX_PREFETCH_BYTES);
}

/* Returns whether the entry `name` of `directory` resolves to something of `kind`. */
static bool has_kind(RevisionTree *tree, const RevisionNode *directory, Str name, ListingKind kind)
{
    Str path = path_join(tree->arena,
                         path_join(tree->arena, tree->revision->mount_root, directory->path), name);
    NodeLookup lookup = revision_tree_resolve_path(tree, path, true);
    struct stat status = {};
    if (lookup.error ||
        (!lookup.node && provider_get_status(nullptr, tree->arena, lookup.disk_path, &status)))
        return false;
    return (lookup.node ? is_directory_node(lookup.node) : S_ISDIR(status.st_mode)) ==
           (kind == LIST_SUBDIRECTORIES);
}

StrVec revision_tree_list_directory(RevisionTree *tree, RevisionNode *directory, ListingKind kind)
{
    StrVec worktree_names = {}, candidates = {}, names = {};
    expand_directory(tree, directory);
    provider_list_directory(nullptr, tree->arena, revision_tree_get_worktree_path(tree, directory),
                            kind, &worktree_names);
    VEC_EACH (name, &worktree_names)
        if (!map_get(&directory->children, *name) && !str_equal(*name, STR(".")) &&
            !str_equal(*name, STR("..")))
            VEC_PUSH(tree->arena, &candidates, *name);
    for (size_t i = 0; i < directory->children.count; i++)
        VEC_PUSH(tree->arena, &candidates, directory->children.entries[i].key);
    for (size_t start = 0; start < candidates.count; start += BATCH_SIZE) {
        size_t count =
            candidates.count - start < BATCH_SIZE ? candidates.count - start : BATCH_SIZE;
        check_children(tree, directory, candidates.items + start, count);
        if (kind == LIST_FILES)
            prefetch_blobs(tree, directory, candidates.items + start, count);
    }
    VEC_EACH (name, &candidates)
        if (has_kind(tree, directory, *name, kind))
            VEC_PUSH(tree->arena, &names, *name);
    VEC_SORT(&names, str_compare_indirect);
    return names;
}
