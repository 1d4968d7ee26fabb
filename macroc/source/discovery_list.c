/* The files that discovery searches: those that git lists, or else those of a directory walk that
 * applies each .gitignore. */
#include "source/discovery_state.h"

#include "base/file_provider.h"
#include "git/git.h"
#include "source/ignore_rules.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

typedef struct {
    const DiscoverySearch *search;
    IgnoreRules rules; /* of the current directory and its parents */
    StrVec paths;
} FileLister;

Str discovery_get_local_path(const DiscoverySearch *search, Str path)
{
    if (!path.len)
        return search->directory.len ? search->directory : STR(".");
    bool resembles_option = !search->directory.len && str_has_prefix(path, STR("-"));
    return path_join(search->arena, resembles_option ? STR(".") : search->directory, path);
}

bool discovery_is_confined(const DiscoverySearch *search, Str path)
{
    Str real_path;
    if (provider_resolve_links(nullptr, search->arena, discovery_get_local_path(search, path),
                               &real_path))
        return false;
    VEC_EACH (directory, &search->allowed_directories)
        if (path_is_within(real_path, *directory))
            return true;
    return false;
}

void discovery_report_skipped(const DiscoverySearch *search, Str path, const char *reason)
{
    Str local_path = discovery_get_local_path(search, path);
    finding_set_subject(findings_add(search->findings, SEVERITY_WARNING, "skipped-file", (Span){},
                                     "%.*s was skipped: %s", STR_ARG(local_path), reason),
                        local_path);
}

static void close_directory_stream(void *stream)
{
    closedir(stream);
}

/* Adds the files of `directory` to the result, and returns its subdirectories. */
static StrVec read_entries(FileLister *lister, Str directory)
{
    const DiscoverySearch *search = lister->search;
    StrVec subdirectories = {};
    Arena *scratch = arena_create_child(search->arena);
    DIR *stream = opendir(discovery_get_local_path(search, directory).ptr);
    if (stream)
        arena_defer(scratch, close_directory_stream, stream);
    else if (str_find_nocase(directory, STR("condor")) != STR_NONE)
        discovery_report_skipped(search, directory, strerror(errno));
    for (const struct dirent *entry; stream && (entry = readdir(stream));) {
        Str name = str_from_c(entry->d_name);
        if (name.ptr[0] == '.' && list_has_item(STR(". .. .git .hg .svn"), name))
            continue;
        Str path = path_join(search->arena, directory, name);
        unsigned type = entry->d_type;
        struct stat status;
        if (type == DT_UNKNOWN &&
            !fstatat(search->descriptor, path.ptr, &status, AT_SYMLINK_NOFOLLOW))
            type = IFTODT(status.st_mode);
        if ((type == DT_DIR || type == DT_REG || type == DT_LNK) &&
            !ignore_rules_match_path(&lister->rules, path, type == DT_DIR))
            VEC_PUSH(search->arena, type == DT_DIR ? &subdirectories : &lister->paths, path);
    }
    arena_free(scratch);
    return subdirectories;
}

/* PATH_MAX bounds the depth of the recursion. */
static void walk_directory(FileLister *lister, Str directory)
{
    Arena *arena = lister->search->arena;
    size_t inherited_rule_count = lister->rules.count;
    Str ignore_path = path_join(arena, directory, STR(".gitignore"));
    struct stat status;
    FileContent content;
    if (!fstatat(lister->search->descriptor, ignore_path.ptr, &status, AT_SYMLINK_NOFOLLOW) &&
        S_ISREG(status.st_mode) &&
        !file_read_at(arena, lister->search->descriptor, ignore_path.ptr, MAX_DISCOVERED_BYTES,
                      &content))
        ignore_rules_parse(arena, &lister->rules, path_join(arena, directory, STR("")),
                           content.text);
    StrVec subdirectories = read_entries(lister, directory);
    VEC_EACH (subdirectory, &subdirectories)
        walk_directory(lister, *subdirectory);
    lister->rules.count = inherited_rule_count;
}

static void list_directory(FileLister *lister, Str directory)
{
    const DiscoverySearch *search = lister->search;
    Git git = git_open_submodule(search->arena, discovery_get_local_path(search, directory));
    StrVec files = {}, repositories = {};
    /* Git lists nothing in an ignored directory, which is searched if the user names it. */
    if (!git_list_worktree(&git, &files, &repositories) || !(files.count + repositories.count)) {
        walk_directory(lister, directory);
        return;
    }
    VEC_EACH (file, &files)
        VEC_PUSH(search->arena, &lister->paths,
                 directory.len ? path_join(search->arena, directory, *file) : *file);
    VEC_EACH (repository, &repositories) {
        Str path = path_join(search->arena, directory, *repository);
        /* A submodule that is not checked out has no .git. */
        if (!provider_is_link(nullptr, search->arena, discovery_get_local_path(search, path)) &&
            discovery_is_confined(search, path_join(search->arena, path, STR(".git"))))
            list_directory(lister, path);
    }
}

StrVec discovery_list_files(const DiscoverySearch *search)
{
    FileLister lister = {.search = search};
    list_directory(&lister, STR(""));
    return lister.paths;
}
