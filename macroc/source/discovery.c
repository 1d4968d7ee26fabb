/* Decides which of the filtered files are configuration, from their content and their paths. */
#include "source/discovery_state.h"

#include "base/file_provider.h"
#include "base/utf8.h"
#include "source/embedded.h"
#include "source/source_manager.h"
#include "source/template_language.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* So many statements that are specific to HTCondor need no support from the path. */
static constexpr size_t CONCLUSIVE_EVIDENCE = 3;
static constexpr size_t EVIDENCE_PER_FOREIGN_STATEMENT = 5;

static bool mentions_condor(Str text)
{
    return str_find_nocase(text, STR("condor")) != STR_NONE;
}

/* Returns whether `score` is that of a file that could be configuration, even a broken one. */
static bool is_plausible(const ContentScore *score)
{
    size_t valid_count = score->evidence_count + score->neutral_count;
    return !score->foreign_count && valid_count &&
           valid_count >= score->malformed_count + score->suspect_count;
}

/* A file with a mistake must still be found, so a few invalid statements are tolerated. */
static bool is_configuration(const Candidate *file, Str text)
{
    const ContentScore *score = &file->score;
    NameClass name_class = discovery_classify_name(file->path);
    size_t evidence = score->evidence_count;
    /* A hole may render to any format, so it does not count against the evidence. */
    size_t total = evidence + score->neutral_count - score->hole_count + score->malformed_count +
                   score->suspect_count;
    if (name_class == NAME_CONFIGURATION)
        return is_plausible(score) || evidence > 2 * score->foreign_count;
    size_t other_format_count = score->foreign_count + score->section_count;
    bool tolerates_other_format = name_class == NAME_IN_DROP_IN_DIRECTORY ||
                                  str_find(path_get_basename(file->path), STR(".conf")) != STR_NONE;
    if (other_format_count &&
        (!tolerates_other_format ||
         score->conventional_count < EVIDENCE_PER_FOREIGN_STATEMENT * other_format_count))
        return false;
    if (!evidence || evidence < score->malformed_count + CONCLUSIVE_EVIDENCE * score->suspect_count)
        return false;
    if (mentions_condor(file->path) || mentions_condor(text) ||
        str_equal(path_get_basename(discovery_get_parent(file->path)), STR("config.d")))
        return true;
    if (score->conventional_count)
        return evidence >= CONCLUSIVE_EVIDENCE || 3 * evidence >= total;
    return evidence >= CONCLUSIVE_EVIDENCE && 2 * evidence >= total;
}

/* Returns why the file at `path` cannot be classified, or NULL after setting `text`. */
static const char *read_text(const DiscoverySearch *search, Arena *arena, Str path, Str *text)
{
    FileContent content;
    if (!discovery_is_confined(search, path))
        return "it is a symbolic link whose target is missing or outside the searched directory";
    int error = file_read_at(arena, search->descriptor, path.ptr, MAX_DISCOVERED_BYTES, &content);
    if (error)
        return error == EFBIG ? "it exceeds the limit of 16 MiB for discovery"
                              : file_describe_error(error);
    *text = content.text;
    return str_has_char(*text, '\0') ? "it is a binary or UTF-16 file" : nullptr;
}

/* Returns whether the user should know that `path` could not be classified. */
static bool deserves_warning(const DiscoverySearch *search, Str path)
{
    struct stat status;
    /* Git also lists a tracked file that was deleted, or that a sparse checkout omits. */
    return discovery_classify_name(path) != NAME_IN_DROP_IN_DIRECTORY &&
           !fstatat(search->descriptor, path.ptr, &status, AT_SYMLINK_NOFOLLOW) &&
           !(discovery_is_confined(search, path) &&
             is_directory(discovery_get_local_path(search, path).ptr));
}

/* Returns the candidate for `path`, or NULL if it is certainly not configuration. */
static Candidate *classify_file(DiscoverySearch *search, Str path)
{
    Arena *arena = arena_create_child(search->arena);
    Candidate file = {.path = path};
    Str text = {};
    const char *failure = read_text(search, arena, path, &text);
    if (failure && deserves_warning(search, path))
        discovery_report_skipped(search, path, failure);
    text = str_skip(text, utf8_get_bom_length(text));
    /* The second header is that of `condor_config_val -dump`. */
    bool is_output = str_has_prefix(text, STR(FLAT_SIGNATURE)) ||
                     str_has_prefix(text, STR("# Configuration from machine:"));
    bool is_possible = !failure && !is_output;
    if (is_possible &&
        (discovery_classify_name(path) == NAME_YAML || embedded_is_yaml_file(path, text))) {
        file.kind = DISCOVERED_EMBEDDED;
        is_possible = file.is_accepted = embedded_find_regions(arena, text).count > 0;
    } else if (is_possible) {
        file.score = classify_score_content(arena, text, &file.statements);
        file.kind = template_detect_language(discovery_get_local_path(search, path), text)
                        ? DISCOVERED_TEMPLATE
                        : DISCOVERED_CONFIG;
        file.is_accepted = is_configuration(&file, text);
        is_possible = file.is_accepted || !file.score.foreign_count;
    }
    if (!is_possible) {
        arena_free(arena);
        return nullptr;
    }
    return memcpy(NEW(arena, Candidate), &file, sizeof file);
}

static bool is_unmatched_path(DiscoverySearch *search, Str path)
{
    StrVec *paths = &search->unmatched_paths;
    if (!search->are_paths_sorted)
        VEC_SORT(paths, str_compare_indirect);
    search->are_paths_sorted = true;
    return paths->count &&
           bsearch(&path, paths->items, paths->count, sizeof path, str_compare_indirect);
}

Candidate *discovery_find_source(DiscoverySearch *search, Str path)
{
    MapEntry *entry = map_ensure_entry(&search->candidates_by_path, path);
    /* A file that defines only the site's own names does not pass the filter. */
    if (!entry->value && discovery_classify_name(path) == NAME_NEUTRAL &&
        provider_has_path(nullptr, search->arena, discovery_get_local_path(search, path)) &&
        is_unmatched_path(search, path))
        entry->value = classify_file(search, path);
    Candidate *file = entry->value;
    return file && file->kind != DISCOVERED_EMBEDDED ? file : nullptr;
}

/* In a directory such as config.d, accepts the files that define only the site's own names, if at
 * least a third of the files are accepted by their content. */
static void accept_neighbors(const Candidates *candidates)
{
    for (size_t start = 0, end = 0; start < candidates->count; start = end) {
        Str directory = discovery_get_parent(candidates->items[start]->path);
        size_t accepted_count = 0;
        for (; end < candidates->count &&
               str_equal(discovery_get_parent(candidates->items[end]->path), directory);
             end++)
            accepted_count += candidates->items[end]->is_accepted;
        if (!discovery_is_drop_in_directory(directory) || 3 * accepted_count < end - start)
            continue;
        for (size_t i = start; i < end; i++) {
            Candidate *file = candidates->items[i];
            file->is_accepted |= is_plausible(&file->score) && !file->score.section_count;
        }
    }
}

static int compare_by_directory(const void *a, const void *b)
{
    Str first = *(const Str *)a, second = *(const Str *)b;
    int order = str_compare(discovery_get_parent(first), discovery_get_parent(second));
    return order ? order : str_compare(first, second);
}

static void classify_files(DiscoverySearch *search, StrVec paths)
{
    VEC_SORT(&paths, compare_by_directory);
    VEC_EACH (path, &paths) {
        /* Git lists a path once for each stage of a merge conflict. */
        bool is_repeated = path > paths.items && str_equal(path[-1], *path);
        Candidate *file = is_repeated ? nullptr : classify_file(search, *path);
        if (!file)
            continue;
        VEC_PUSH(search->arena, &search->candidates, file);
        map_put(&search->candidates_by_path, file->path, file);
        MapEntry *rendered = map_ensure_entry(&search->candidates_by_path,
                                              discovery_strip_template_extension(file->path));
        if (!rendered->value)
            rendered->value = file;
    }
    accept_neighbors(&search->candidates);
}

static void allow_directory(DiscoverySearch *search, Str directory)
{
    Str real_path;
    if (!provider_resolve_links(nullptr, search->arena, directory, &real_path))
        VEC_PUSH(search->arena, &search->allowed_directories, real_path);
}

static void close_search_directory(void *search)
{
    close(((DiscoverySearch *)search)->descriptor);
}

Discovery discovery_find_trees(Arena *arena, Str directory, Findings *findings)
{
    while (directory.len > 1 && str_has_suffix(directory, STR("/")))
        directory.len--;
    directory = arena_copy_terminated(arena, directory);
    Arena *descriptor_owner = arena_create_child(arena);
    DiscoverySearch *search = NEW(arena, DiscoverySearch);
    *search = (DiscoverySearch){
        arena,
        findings,
        str_equal(directory, STR(".")) ? STR("") : directory,
        open(directory.ptr, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
        .candidates_by_path = {.arena = arena, .is_case_sensitive = true},
    };
    if (search->descriptor < 0) {
        discovery_report_skipped(search, STR(""), strerror(errno));
        return (Discovery){};
    }
    arena_defer(descriptor_owner, close_search_directory, search);
    /* As in the source manager, the working directory is allowed unless it is `/`. */
    allow_directory(search, STR("."));
    if (search->allowed_directories.count && search->allowed_directories.items[0].len == 1)
        search->allowed_directories.count = 0;
    allow_directory(search, directory);

    StrVec paths = discovery_list_files(search);
    classify_files(search, discovery_filter_files(search, &paths));
    TreeDrafts drafts = discovery_build_trees(search);
    discovery_assign_roles(arena, &drafts);
    Discovery discovery = {.searched_file_count = paths.count};
    VEC_EACH (draft, &drafts)
        VEC_PUSH(arena, &discovery.trees, draft->tree);
    arena_free(descriptor_owner);
    return discovery;
}
