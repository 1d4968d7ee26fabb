/* Partitions the accepted files into trees. A root file takes the sources that it names. Other
 * files share a tree only if their directory is evidently read as a whole. */
#include "source/discovery_state.h"

#include "base/file.h"

typedef struct {
    DiscoverySearch *search;
    TreeDrafts drafts;
} TreeBuilder;

static const Statement *find_assignment(const Candidate *file, Str name)
{
    VEC_EACH (statement, &file->statements)
        if (statement->kind == STATEMENT_ASSIGN && str_equal_nocase(statement->name, name))
            return statement;
    return nullptr;
}

static bool names_sources(const Candidate *file)
{
    VEC_EACH (statement, &file->statements)
        if (statement->kind == STATEMENT_INCLUDE)
            return true;
    return find_assignment(file, STR("LOCAL_CONFIG_DIR")) ||
           find_assignment(file, STR("LOCAL_CONFIG_FILE"));
}

static bool is_root(const Candidate *file)
{
    Str name = path_get_basename(file->path);
    if (discovery_is_drop_in_directory(discovery_get_parent(file->path)) ||
        str_find(name, STR("local")) != STR_NONE)
        return false;
    return str_equal(name, STR("condor_config")) ||
           (find_assignment(file, STR("RELEASE_DIR")) &&
            (names_sources(file) || find_assignment(file, STR("LOG"))));
}

static bool replaces_daemon_list(const Candidate *file)
{
    const Statement *statement = find_assignment(file, STR("DAEMON_LIST"));
    return statement && str_find_nocase(statement->value, STR("$(DAEMON_LIST")) == STR_NONE;
}

static bool selects_daemons(const Candidate *file)
{
    VEC_EACH (statement, &file->statements)
        if (statement->kind == STATEMENT_USE &&
            str_equal_nocase(statement_get_qualifier(statement), STR("ROLE")))
            return true;
    return find_assignment(file, STR("DAEMON_LIST"));
}

static void add_tree(TreeBuilder *builder, const Candidates *members, Str naming_path,
                     bool has_root)
{
    VEC_PUSH(
        builder->search->arena, &builder->drafts,
        (TreeDraft){discovery_follow_references(builder->search, members, has_root), naming_path});
}

static void add_single_file_tree(TreeBuilder *builder, Candidate *file, bool has_root)
{
    if (!file->is_in_tree)
        add_tree(builder, &(Candidates){&file, 1, 1}, file->path, has_root);
}

/* Adds the tree of `members`, which are in one directory. The condor_config.local beside a
 * config.d is read after it, as in HTCondor's packages. */
static void add_directory_tree(TreeBuilder *builder, Candidates members, Str naming_path)
{
    Arena *arena = builder->search->arena;
    Str directory = discovery_get_parent(members.items[0]->path);
    Candidate *local_file =
        map_get(&builder->search->candidates_by_path,
                path_join(arena, discovery_get_parent(directory), STR("condor_config.local")));
    if (str_equal(path_get_basename(directory), STR("config.d")) && local_file &&
        local_file->is_accepted && !local_file->is_in_tree)
        VEC_PUSH(arena, &members, local_file);
    add_tree(builder, &members, naming_path, false);
}

/* Returns whether `directory` is a config.d in a copy of a host's file system. */
static bool is_installed_directory(Str directory)
{
    return str_equal(path_get_basename(directory), STR("config.d")) &&
           str_equal(path_get_basename(discovery_get_parent(discovery_get_parent(directory))),
                     STR("etc"));
}

/* Returns whether the paths `a` and `b` differ only in one number, as wn01.conf and wn02.conf do.
 */
static bool differ_in_number(Str a, Str b)
{
    size_t offset = 0;
    while (offset < a.len && offset < b.len && a.ptr[offset] == b.ptr[offset])
        offset++;
    return str_equal(str_skip(a, str_skip_digits(a, offset)),
                     str_skip(b, str_skip_digits(b, offset)));
}

/* Returns whether `a` and `b`, two files of one directory, are for different hosts. */
static bool are_alternatives(const Candidate *a, const Candidate *b)
{
    Str directory = discovery_get_parent(a->path);
    bool are_templates = a->kind == DISCOVERED_TEMPLATE || b->kind == DISCOVERED_TEMPLATE;
    if (is_installed_directory(directory) && !are_templates)
        return false;
    const char *a_kind = discovery_find_host_kind(a->path);
    const char *b_kind = discovery_find_host_kind(b->path);
    bool is_drop_in = discovery_is_drop_in_directory(directory);
    if (a_kind && b_kind && a_kind != b_kind)
        return !is_drop_in || are_templates || (selects_daemons(a) && selects_daemons(b));
    bool have_same_order =
        str_equal(discovery_get_order_prefix(a->path), discovery_get_order_prefix(b->path));
    if (a_kind && have_same_order && differ_in_number(a->path, b->path))
        return true;
    return (!is_drop_in || have_same_order) && replaces_daemon_list(a) && replaces_daemon_list(b);
}

/* Moves each of `common` that has an alternative to the result. */
static Candidates extract_alternatives(Arena *arena, Candidates *common)
{
    Candidates suspects = {}, alternatives = {}, remaining = {};
    VEC_EACH (file, common)
        if (discovery_find_host_kind((*file)->path) || replaces_daemon_list(*file))
            VEC_PUSH(arena, &suspects, *file);
    size_t suspect_index = 0;
    VEC_EACH (file, common) {
        bool is_suspect = suspect_index < suspects.count && suspects.items[suspect_index] == *file;
        bool has_alternative = false;
        suspect_index += is_suspect;
        for (size_t i = 0; is_suspect && !has_alternative && i < suspects.count; i++)
            has_alternative =
                suspects.items[i] != *file && are_alternatives(*file, suspects.items[i]);
        VEC_PUSH(arena, has_alternative ? &alternatives : &remaining, *file);
    }
    *common = remaining;
    return alternatives;
}

static int compare_paths(const void *a, const void *b)
{
    return str_compare((*(Candidate *const *)a)->path, (*(Candidate *const *)b)->path);
}

bool discovery_has_alternatives(Arena *arena, Candidates files)
{
    return extract_alternatives(arena, &files).count;
}

/* Returns whether numbered files outside a config.d evidently are one sequence. A repeated number
 * suggests a collection from which a package selects, and a deployment tool selects templates. The
 * exception is `alternatives` that share one number, such as 01-submit and 01-execute. */
static bool is_one_sequence(Arena *arena, const Candidates *common, const Candidates *alternatives)
{
    Map numbers = {.arena = arena};
    VEC_EACH (file, alternatives)
        map_add(&numbers, discovery_get_order_prefix((*file)->path));
    if (numbers.count > 1)
        return false;
    VEC_EACH (file, common)
        if (!map_add(&numbers, discovery_get_order_prefix((*file)->path)) ||
            (!alternatives->count && (*file)->kind == DISCOVERED_TEMPLATE))
            return false;
    return true;
}

/* Adds trees for `files`, which are in `directory`, if they are evidently read together. */
static void group_files(TreeBuilder *builder, Str directory, Candidates files)
{
    Arena *arena = builder->search->arena;
    Candidates alternatives = extract_alternatives(arena, &files);
    if (!discovery_is_drop_in_directory(directory) &&
        !is_one_sequence(arena, &files, &alternatives))
        return;
    if (!alternatives.count)
        add_directory_tree(builder, files, directory);
    VEC_EACH (alternative, &alternatives) {
        Candidates members = {};
        VEC_PUSH(arena, &members, *alternative);
        VEC_EACH (file, &files)
            VEC_PUSH(arena, &members, *file);
        VEC_SORT(&members, compare_paths);
        add_directory_tree(builder, members, (*alternative)->path);
    }
}

/* Returns whether `file` may share a tree with other files of its directory. */
static bool can_group(const DiscoverySearch *search, const Candidate *file)
{
    /* A template is an alternative of its rendered copy, and an example of the real file. */
    Str rendered_path = discovery_strip_template_extension(file->path);
    const Candidate *rendered = map_get(&search->candidates_by_path, rendered_path);
    return file->is_accepted && !file->is_in_tree && file->kind != DISCOVERED_EMBEDDED &&
           rendered == file && !discovery_is_example(file->path) &&
           (discovery_is_drop_in_directory(discovery_get_parent(file->path)) ||
            discovery_get_order_prefix(file->path).len);
}

static void group_directories(TreeBuilder *builder)
{
    const Candidates *candidates = &builder->search->candidates;
    for (size_t i = 0; i < candidates->count;) {
        Str directory = discovery_get_parent(candidates->items[i]->path);
        Candidates files = {};
        for (; i < candidates->count &&
               str_equal(discovery_get_parent(candidates->items[i]->path), directory);
             i++)
            if (can_group(builder->search, candidates->items[i]))
                VEC_PUSH(builder->search->arena, &files, candidates->items[i]);
        if (files.count)
            group_files(builder, directory, files);
    }
}

static int compare_drafts(const void *a, const void *b)
{
    const TreeDraft *first = a, *second = b;
    int order = str_compare(first->tree.files.items[0].path, second->tree.files.items[0].path);
    return order ? order : str_compare(first->naming_path, second->naming_path);
}

TreeDrafts discovery_build_trees(DiscoverySearch *search)
{
    TreeBuilder builder = {.search = search};
    VEC_EACH (file, &search->candidates)
        if ((*file)->is_accepted && is_root(*file))
            add_single_file_tree(&builder, *file, true);
    /* A fragment that names other sources comes first, so that those do not become trees. */
    VEC_EACH (file, &search->candidates)
        if ((*file)->is_accepted && names_sources(*file) && !can_group(search, *file))
            add_single_file_tree(&builder, *file, false);
    group_directories(&builder);
    VEC_EACH (file, &search->candidates)
        if ((*file)->is_accepted)
            add_single_file_tree(&builder, *file, false);
    VEC_SORT(&builder.drafts, compare_drafts);
    return builder.drafts;
}
