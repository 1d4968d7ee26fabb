/* The FileProvider operations over a RevisionTree, serialized by one lock. */
#include "base/limits.h"
#include "git/revision_tree.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

/* /dev/null is not a directory, so no path on the disk starts with this. */
#define MOUNT_ROOT "/dev/null/revision"

/* The device number of all nodes. A node's address is its inode number. */
static constexpr dev_t REVISION_DEVICE = (dev_t)-1;

typedef struct {
    FileProvider provider;
    Revision revision;
    pthread_mutex_t lock;
    Arena arena; /* `lock` protects this member and `tree` */
    RevisionTree tree;
} RevisionProvider;

typedef enum : uint8_t { LOAD_STATUS, LOAD_LINK, LOAD_CONTENT, LOAD_LISTING } LoadKind;

typedef struct {
    RevisionTree *tree;
    Str path;
    LoadKind kind;
    ListingKind listing_kind;
    /* Results. A loaded blob and the path of a node never change, so they need no lock. */
    NodeLookup lookup;
    GitKind node_kind;
    bool is_link;
    StrVec names;
} TreeRequest;

static void handle_request(void *context)
{
    TreeRequest *request = context;
    request->lookup =
        revision_tree_resolve_path(request->tree, request->path, request->kind != LOAD_LINK);
    RevisionNode *node = request->lookup.node;
    if (!node)
        return;
    request->node_kind = node->entry.kind;
    request->is_link = node->entry.kind == GIT_LINK || node->state == NODE_IGNORED;
    if (request->kind == LOAD_CONTENT && node->entry.kind == GIT_FILE)
        revision_tree_load_blob(request->tree, node);
    if (request->kind == LOAD_LISTING && node->entry.kind != GIT_FILE)
        request->names = revision_tree_list_directory(request->tree, node, request->listing_kind);
}

/* Runs `callback` under the lock of `provider`. An out-of-memory condition is raised in `caller`.
 */
static void run_locked(RevisionProvider *provider, Arena *caller, void (*callback)(void *),
                       void *context)
{
    pthread_mutex_lock(&provider->lock);
    bool has_memory = arena_try(&provider->arena, callback, context);
    pthread_mutex_unlock(&provider->lock);
    if (!has_memory)
        arena_raise_oom(caller);
}

static TreeRequest query_tree(FileProvider *provider, Arena *arena, TreeRequest request)
{
    request.tree = &((RevisionProvider *)provider)->tree;
    run_locked((RevisionProvider *)provider, arena, handle_request, &request);
    return request;
}

static Str get_worktree_path(Arena *arena, const TreeRequest *request)
{
    return path_join(arena, request->tree->revision->worktree_root, request->lookup.node->path);
}

/* Git records no permissions, so other users get the access that they have in the working tree. */
static struct stat build_status(Arena *arena, const TreeRequest *request)
{
    struct stat current;
    bool exists = !stat(get_worktree_path(arena, request).ptr, &current);
    mode_t mode =
        request->node_kind == GIT_FILE
            ? S_IFREG | 0600 | (exists ? current.st_mode & 0044 : 0044)
            : S_IFDIR | 0700 | (exists && S_ISDIR(current.st_mode) ? current.st_mode & 0055 : 0055);
    return (struct stat){.st_mode = mode,
                         .st_uid = geteuid(),
                         .st_gid = getegid(),
                         .st_dev = REVISION_DEVICE,
                         .st_ino = (uintptr_t)request->lookup.node};
}

static int read_file(FileProvider *provider, Arena *arena, Str path, bool is_argument,
                     FileContent *content)
{
    TreeRequest request = query_tree(provider, arena, (TreeRequest){.path = path, LOAD_CONTENT});
    if (request.lookup.error)
        return request.lookup.error;
    if (!request.lookup.node)
        return provider_read_file(nullptr, arena, request.lookup.disk_path, is_argument, content);
    if (request.node_kind != GIT_FILE)
        return EISDIR;
    const GitEntry *entry = &request.lookup.node->entry;
    if (entry->conversion == GIT_FILTERED) {
        int error =
            provider_read_file(nullptr, arena, get_worktree_path(arena, &request), false, content);
        if (error != ENOENT)
            return error;
    } else if (entry->size > LIMIT_SOURCE_BYTES) {
        return EFBIG;
    }
    *content = (FileContent){.text = arena_copy_terminated(arena, entry->text),
                             .status = build_status(arena, &request)};
    return 0;
}

static int list_directory(FileProvider *provider, Arena *arena, Str path, ListingKind kind,
                          StrVec *names)
{
    TreeRequest request =
        query_tree(provider, arena, (TreeRequest){.path = path, LOAD_LISTING, kind});
    if (request.lookup.error)
        return request.lookup.error;
    if (!request.lookup.node)
        return provider_list_directory(nullptr, arena, request.lookup.disk_path, kind, names);
    VEC_EACH (name, &request.names)
        VEC_PUSH(arena, names, arena_copy_terminated(arena, *name));
    return request.node_kind == GIT_FILE ? ENOTDIR : 0;
}

static int get_status(FileProvider *provider, Arena *arena, Str path, struct stat *status)
{
    TreeRequest request = query_tree(provider, arena, (TreeRequest){.path = path, LOAD_STATUS});
    if (request.lookup.error)
        return request.lookup.error;
    if (!request.lookup.node)
        return provider_get_status(nullptr, arena, request.lookup.disk_path, status);
    *status = build_status(arena, &request);
    return 0;
}

static int resolve_links(FileProvider *provider, Arena *arena, Str path, Str *real_path)
{
    TreeRequest request = query_tree(provider, arena, (TreeRequest){.path = path, LOAD_STATUS});
    if (request.lookup.error)
        return request.lookup.error;
    if (!request.lookup.node)
        return provider_resolve_links(
            nullptr, arena, arena_copy_terminated(arena, request.lookup.disk_path), real_path);
    *real_path = path_make_absolute(arena, STR(MOUNT_ROOT), request.lookup.node->path);
    return 0;
}

static bool is_link(FileProvider *provider, Arena *arena, Str path)
{
    TreeRequest request = query_tree(provider, arena, (TreeRequest){.path = path, LOAD_LINK});
    if (request.lookup.error || request.lookup.node)
        return request.is_link;
    return provider_is_link(nullptr, arena, request.lookup.disk_path);
}

typedef struct {
    RevisionProvider *provider;
    Str input;
    bool is_open;
} OpenRequest;

static void open_commit(void *context)
{
    OpenRequest *request = context;
    RevisionTree *tree = &request->provider->tree;
    Revision *revision = &request->provider->revision;
    Git *git = NEW(tree->arena, Git);
    Str commit;
    bool git_succeeded =
        git_open_repository(git, tree->arena, revision->working_directory, request->input) &&
        git_find_commit(git, revision->name, &commit) && git_load_config(git);
    if (!git_succeeded || !commit.len) {
        revision_add_finding(revision, &tree->findings, SEVERITY_ERROR,
                             git_succeeded ? "usage" : RULE_IO, git->error_message);
        return;
    }
    revision->worktree_root = git->worktree_root;
    request->is_open = revision_tree_open(tree, git, commit);
}

static void free_provider(void *provider)
{
    arena_free(&((RevisionProvider *)provider)->arena);
}

const Revision *revision_open(Arena *arena, Str name, Str working_directory, Str input,
                              Findings *findings)
{
    RevisionProvider *provider = NEW(arena, RevisionProvider);
    provider->provider =
        (FileProvider){read_file, list_directory, get_status, resolve_links, is_link};
    provider->revision = (Revision){.name = name,
                                    .mount_root = STR(MOUNT_ROOT),
                                    .working_directory = working_directory,
                                    .provider = &provider->provider};
    provider->tree = (RevisionTree){&provider->revision, &provider->arena,
                                    .findings = {.arena = &provider->arena}};
    pthread_mutex_init(&provider->lock, nullptr);
    arena_defer(arena, free_provider, provider);
    OpenRequest request = {provider, .input = path_make_absolute(arena, working_directory, input)};
    run_locked(provider, arena, open_commit, &request);
    revision_report_read_errors(&provider->revision, findings);
    return request.is_open ? &provider->revision : nullptr;
}

void revision_report_read_errors(const Revision *revision, Findings *findings)
{
    Findings *pending = &((RevisionProvider *)revision->provider)->tree.findings;
    VEC_EACH (finding, &pending->list)
        findings_add_copy(findings, *finding);
    pending->list.count = 0;
}

void revision_report_unavailable(const Revision *revision, Str path, Findings *findings)
{
    TreeRequest request =
        query_tree(revision->provider, findings->arena, (TreeRequest){.path = path, LOAD_CONTENT});
    const RevisionNode *node = request.lookup.node;
    if (node && node->entry.conversion == GIT_NOT_FETCHED)
        revision_report_not_fetched(revision, findings, node->path);
    else if (node && node->entry.conversion == GIT_FILTERED)
        revision_add_finding(
            revision, findings, SEVERITY_WARNING, "unmapped-path",
            str_printf(findings->arena,
                       "git stores %s through a filter, so a change in it is not seen",
                       node->path.ptr));
}
