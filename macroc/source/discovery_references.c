/* Infers the path maps of a tree. Each source that a file names by LOCAL_CONFIG_DIR,
 * LOCAL_CONFIG_FILE or `include` is searched beside the tree's first file. Conditions are not
 * evaluated, so the result covers every branch. */
#include "source/discovery_state.h"

#include "base/file_provider.h"
#include "syntax/reference.h"

#include <limits.h>

/* The value of CONFIG_ROOT during inference. No path of a target starts with it. */
#define ROOT_PLACEHOLDER "/\x01"

static constexpr int MAX_SUBSTITUTIONS = 64; /* for one value */

typedef struct {
    DiscoverySearch *search;
    DiscoveredTree tree;
    Str directory; /* of the root, or the parent of config.d */
    Candidates files;
    Map covered_paths; /* a set of files and directories */
    Map targets;       /* a set */
    Map values;        /* from a name to the Statement that last assigned it */
    bool has_unresolved_source;
} ReferenceFollower;

static void add_file(ReferenceFollower *follower, Candidate *file)
{
    if (!map_add(&follower->covered_paths, file->path))
        return;
    file->is_in_tree = true;
    VEC_PUSH(follower->search->arena, &follower->files, file);
}

/* Returns `value` with the tree's own macros substituted. Other references remain. */
static Str substitute_macros(const ReferenceFollower *follower, Str value)
{
    Str rest = value;
    Reference reference;
    for (int count = 0; count < MAX_SUBSTITUTIONS && value.len < PATH_MAX &&
                        reference_find_next(&rest, &reference);
         count++) {
        const Statement *statement = map_get(&follower->values, reference.name);
        bool is_root = str_equal_nocase(reference.name, STR("CONFIG_ROOT"));
        bool is_source_list = str_has_prefix_nocase(reference.name, STR("LOCAL_CONFIG_"));
        if (reference.kind != REFERENCE_MACRO || !(statement || is_root || is_source_list))
            continue;
        /* The earlier items of a list that is appended to are followed from their own statement. */
        Str replacement = is_root          ? STR(ROOT_PLACEHOLDER)
                          : is_source_list ? STR("")
                                           : statement->value;
        size_t offset = (size_t)(reference.text.ptr - value.ptr);
        value = STR_JOIN(follower->search->arena, str_slice(value, 0, offset), replacement, rest);
        rest = str_skip(value, offset);
    }
    return value;
}

/* Adds the source at `*path`, if it exists and is not yet in the tree. Sets `*path` to the path of
 * a template that replaces it. */
static bool add_source(ReferenceFollower *follower, Str *path, bool is_directory)
{
    DiscoverySearch *search = follower->search;
    if (!is_directory) {
        Candidate *file = discovery_find_source(search, *path);
        if (!file || map_get(&follower->covered_paths, file->path))
            return false;
        *path = file->path;
        add_file(follower, file);
        return true;
    }
    StrVec names = {};
    if (map_get(&follower->covered_paths, *path) || !discovery_is_confined(search, *path) ||
        directory_list_files(search->arena, discovery_get_local_path(search, *path).ptr, &names))
        return false;
    Candidates files = {};
    VEC_EACH (name, &names) {
        Candidate *file = discovery_find_source(search, path_join(search->arena, *path, *name));
        if (file)
            VEC_PUSH(search->arena, &files, file);
    }
    if (!files.count || discovery_has_alternatives(search->arena, files))
        return false;
    map_add(&follower->covered_paths, *path);
    VEC_EACH (file, &files)
        add_file(follower, *file);
    return true;
}

static bool map_source(ReferenceFollower *follower, Str target, Str path, bool is_directory)
{
    Arena *arena = follower->search->arena;
    if (!add_source(follower, &path, is_directory))
        return false;
    VEC_PUSH(arena, &follower->tree.maps,
             STR_JOIN(arena, target, STR("="), discovery_get_local_path(follower->search, path)));
    return true;
}

/* Searches the absolute `target` in the file system overlay that contains the tree, and then each
 * suffix of it, longest first, in the tree's directory. */
static bool map_absolute_source(ReferenceFollower *follower, Str target, bool is_directory)
{
    Arena *arena = follower->search->arena;
    for (Str parent = follower->directory; parent.len; parent = discovery_get_parent(parent))
        if (str_equal(path_get_basename(parent), STR("etc")) &&
            map_source(follower, target,
                       path_join(arena, discovery_get_parent(parent), str_skip(target, 1)),
                       is_directory))
            return true;
    /* The config.d under /usr/share belongs to the package. */
    if (str_has_prefix(target, STR("/usr/share/")))
        return false;
    for (Str suffix = target, skipped; str_split_first(&suffix, '/', &skipped);)
        if (map_source(follower, target, path_join(arena, follower->directory, suffix),
                       is_directory))
            return true;
    return false;
}

static bool follow_source(ReferenceFollower *follower, const Candidate *file, Str target,
                          bool is_directory)
{
    Arena *arena = follower->search->arena;
    if (!map_add(&follower->targets, target))
        return true;
    if (str_has_char(target, '$') || str_has_char(target, '=') || str_has_char(target, '|'))
        return false;
    bool is_under_root = str_has_prefix(target, STR(ROOT_PLACEHOLDER));
    if (!is_under_root && str_has_prefix(target, STR("/")))
        return map_absolute_source(follower, path_make_absolute(arena, STR("/"), target),
                                   is_directory);
    Str base = discovery_get_parent(is_under_root ? follower->files.items[0]->path : file->path);
    Str relative = is_under_root
                       ? STR_JOIN(arena, STR("."), str_skip(target, strlen(ROOT_PLACEHOLDER)))
                       : target;
    Str path = str_skip(path_make_absolute(arena, base, relative), 1);
    return add_source(follower, &path, is_directory);
}

static bool is_local_file_optional(const ReferenceFollower *follower)
{
    const Statement *statement = map_get(&follower->values, STR("REQUIRE_LOCAL_CONFIG_FILE"));
    return statement && str_has_prefix_nocase(statement->value, STR("f"));
}

/* Follows the statements of `file` that have `kind` and, if they are assignments, `name`. */
static void follow_statements(ReferenceFollower *follower, const Candidate *file,
                              StatementKind kind, Str name)
{
    bool is_directory = str_has_suffix(name, STR("_DIR"));
    bool is_optional =
        kind == STATEMENT_ASSIGN && !is_directory && is_local_file_optional(follower);
    VEC_EACH (statement, &file->statements) {
        if (statement->kind != kind || (name.len && !str_equal_nocase(statement->name, name)))
            continue;
        Str list = substitute_macros(follower, statement->value);
        for (Str target; str_next_item(&list, &target);)
            if (!follow_source(follower, file, target, is_directory) && !is_optional)
                follower->has_unresolved_source = true;
    }
}

static void follow_file(ReferenceFollower *follower, const Candidate *file)
{
    VEC_EACH (statement, &file->statements)
        if (statement->kind == STATEMENT_ASSIGN)
            map_put(&follower->values, statement->name, statement);
    follow_statements(follower, file, STATEMENT_INCLUDE, STR(""));
    follow_statements(follower, file, STATEMENT_ASSIGN, STR("LOCAL_CONFIG_DIR"));
    follow_statements(follower, file, STATEMENT_ASSIGN, STR("LOCAL_CONFIG_FILE"));
}

/* Replaces the maps of a complete tree by one for the tree's directory, if that is equivalent:
 * /etc/condor=manager for /etc/condor/config.d=manager/config.d. */
static void merge_maps(ReferenceFollower *follower)
{
    Arena *arena = follower->search->arena;
    StrVec *maps = &follower->tree.maps;
    Str common_target = {};
    VEC_EACH (map, maps) {
        Str local = *map, target;
        str_split_first(&local, '=', &target);
        Str expected = discovery_get_local_path(
            follower->search, path_join(arena, follower->directory, path_get_basename(target)));
        target = discovery_get_parent(target);
        if (!str_equal(local, expected) || (common_target.ptr && !str_equal(target, common_target)))
            return;
        common_target = target;
    }
    if (!common_target.len)
        return;
    maps->count = 1;
    maps->items[0] = STR_JOIN(arena, common_target, STR("="),
                              discovery_get_local_path(follower->search, follower->directory));
}

/* Returns whether `members` are exactly the files of `directory`, so that it can be the input. */
static bool is_whole_directory(const DiscoverySearch *search, const Candidates *members,
                               Str directory, size_t *file_count)
{
    StrVec names = {};
    if (!discovery_is_drop_in_directory(directory) ||
        directory_list_files(search->arena, discovery_get_local_path(search, directory).ptr,
                             &names))
        return false;
    *file_count = 0;
    VEC_EACH (name, &names) {
        if (str_has_prefix(*name, STR(".")))
            continue;
        if (*file_count == members->count || str_equal(*name, STR("condor_config")) ||
            !str_equal(members->items[*file_count]->path,
                       path_join(search->arena, directory, *name)))
            return false;
        ++*file_count;
    }
    return true;
}

DiscoveredTree discovery_follow_references(DiscoverySearch *search, const Candidates *members,
                                           bool has_root)
{
    Arena *arena = search->arena;
    Str directory = discovery_get_parent(members->items[0]->path);
    bool is_drop_in = discovery_is_drop_in_directory(directory);
    ReferenceFollower follower = {
        search,
        .directory = is_drop_in ? discovery_get_parent(directory) : directory,
        .covered_paths = {.arena = arena, .is_case_sensitive = true},
        .targets = {.arena = arena, .is_case_sensitive = true},
        .values = {.arena = arena},
    };
    DiscoveredTree *tree = &follower.tree;
    map_add(&follower.covered_paths, directory);
    VEC_EACH (member, members)
        add_file(&follower, *member);
    for (size_t i = 0; i < follower.files.count; i++)
        follow_file(&follower, follower.files.items[i]);
    size_t directory_file_count = 0;
    if (members->count > 1 && is_whole_directory(search, members, directory, &directory_file_count))
        VEC_PUSH(arena, &tree->inputs, discovery_get_local_path(search, directory));
    else
        directory_file_count = 0;
    for (size_t i = directory_file_count; i < members->count; i++)
        VEC_PUSH(arena, &tree->inputs, discovery_get_local_path(search, members->items[i]->path));
    VEC_EACH (file, &follower.files)
        VEC_PUSH(arena, &tree->files,
                 (DiscoveredFile){discovery_get_local_path(search, (*file)->path), (*file)->kind});
    tree->is_fragment = !has_root || follower.has_unresolved_source;
    if (!tree->is_fragment)
        merge_maps(&follower);
    return *tree;
}
