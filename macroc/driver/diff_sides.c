#include "driver/diff_sides.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/str_replace.h"

#include <unistd.h>

bool diff_check_usage(Invocation *invocation)
{
    const Options *options = &invocation->options;
    size_t count = options->arguments.count;
    if (count && options->git.len)
        return !report_usage_error(invocation,
                                   "--git replaces OLD and NEW; name the input with -c");
    bool has_old_side = options->git.len || options->from_release.len || options->from_facts.len;
    if (count > 2 || (count < 2 && !has_old_side))
        return !report_usage_error(invocation, "give OLD and NEW, --git REV, --from-release X.Y or "
                                               "--from-facts FILE");
    if (count == 2 && str_equal(options->arguments.items[OLD_SIDE], STR("-")) &&
        str_equal(options->arguments.items[NEW_SIDE], STR("-")))
        return !report_usage_error(invocation, "only one side can be standard input");
    return true;
}

/* Returns the directory that contains the tree of `side`, or "" for a standalone file, which may
 * share its directory with the other side. */
static Str find_tree_directory(Arena *arena, Str working_directory, const Str inputs[2], int side)
{
    Str path = path_make_absolute(arena, working_directory, inputs[side]);
    if (is_directory(path.ptr))
        return path;
    bool is_root =
        str_equal(path_get_basename(inputs[OLD_SIDE]), path_get_basename(inputs[NEW_SIDE])) ||
        is_directory(inputs[!side].ptr);
    return is_root && access(path.ptr, F_OK) == 0 ? path_get_directory(arena, path) : STR("");
}

static Str rebase_path(Arena *arena, Str path, Str from, Str to)
{
    if (!path.len || !path_is_within(path, from))
        return path;
    return STR_JOIN(arena, to, str_skip(path, from.len));
}

/* Returns the entries of `directory` to remap, or "." if `is_whole`. A root file may have been
 * copied with only part of its tree. */
static StrVec list_side_entries(Arena *arena, Str directory, bool is_whole)
{
    StrVec names = {}, directories = {};
    if (is_whole) {
        VEC_PUSH(arena, &names, STR("."));
        return names;
    }
    directory_list_files(arena, directory.ptr, &names);
    directory_list_subdirectories(arena, directory.ptr, &directories);
    VEC_EACH (name, &directories)
        if (!str_equal(*name, STR(".")) && !str_equal(*name, STR("..")))
            VEC_PUSH(arena, &names, *name);
    return names;
}

/* Maps paths under the directory `other` to `own`, since one tree is often a copy of the other
 * whose paths still name the original. */
static void remap_to_own_directory(Target *target, Str own, Str other, bool is_whole)
{
    Arena *arena = target->invocation->arena;
    const SourceOptions *given = source_manager_get_options(target->config.source_manager);
    SourceOptions tree = *given;
    tree.template_directories = (StrVec){};
    memset(&tree.maps, 0, sizeof tree.maps);
    StrVec parts = list_side_entries(arena, own, is_whole);
    VEC_EACH (part, &parts) {
        Str path = path_make_absolute(arena, own, *part);
        VEC_PUSH(arena, &tree.maps, (PathMap){path_make_absolute(arena, other, *part), path, true});
        VEC_PUSH(arena, &tree.maps, (PathMap){path, path, false}); /* which keeps its name */
    }
    VEC_EACH (map, &given->maps)
        VEC_PUSH(arena, &tree.maps,
                 (PathMap){map->target, rebase_path(arena, map->local, other, own), false});
    VEC_EACH (directory, &given->template_directories)
        VEC_PUSH(arena, &tree.template_directories,
                 rebase_path(arena, path_make_absolute(arena, tree.working_directory, *directory),
                             other, own));
    target->config.source_manager = source_manager_create(arena, &tree);
}

static void separate_directories(DiffSides *sides, const Str inputs[2])
{
    Arena *arena = sides->targets[NEW_SIDE].invocation->arena;
    Str working_directory =
        source_manager_get_options(sides->targets[NEW_SIDE].config.source_manager)
            ->working_directory;
    DirectoryPair whole = {{find_tree_directory(arena, working_directory, inputs, OLD_SIDE),
                            find_tree_directory(arena, working_directory, inputs, NEW_SIDE)}};
    const Str *paths = whole.paths;
    if (!paths[OLD_SIDE].len || !paths[NEW_SIDE].len ||
        path_is_within(paths[OLD_SIDE], paths[NEW_SIDE]) ||
        path_is_within(paths[NEW_SIDE], paths[OLD_SIDE]))
        return;
    for (int side = OLD_SIDE; side <= NEW_SIDE; side++)
        remap_to_own_directory(&sides->targets[side], paths[side], paths[!side],
                               is_directory(inputs[side].ptr));
    VEC_PUSH(arena, &sides->compare.directory_pairs, whole);
    if (path_is_within(paths[OLD_SIDE], working_directory) &&
        path_is_within(paths[NEW_SIDE], working_directory))
        VEC_PUSH(arena, &sides->compare.directory_pairs,
                 (DirectoryPair){{str_skip(paths[OLD_SIDE], working_directory.len + 1),
                                  str_skip(paths[NEW_SIDE], working_directory.len + 1)}});
}

/* Makes `input` the only input of `options`; with --as, appends it as the override file. */
static void set_input(Arena *arena, Options *options, Str input)
{
    StrVec inputs = {};
    for (size_t i = 0; options->as.len && i < options->inputs.count; i++)
        VEC_PUSH(arena, &inputs, options->inputs.items[i]);
    VEC_PUSH(arena, &inputs, input);
    options->inputs = inputs;
}

static void open_old_input(DiffSides *sides, const Str inputs[2])
{
    Target *old = &sides->targets[OLD_SIDE];
    Arena *arena = old->invocation->arena;
    SourceOptions tree = *source_manager_get_options(old->config.source_manager);
    if (tree.overridden_path.len)
        tree.override_file = inputs[OLD_SIDE];
    else
        tree.inputs = sides->options[OLD_SIDE].inputs;
    old->config.source_manager = source_manager_create(arena, &tree);
    if (!tree.overridden_path.len)
        separate_directories(sides, inputs);
}

typedef struct {
    const Revision *revision;
    Arena *arena;
    bool has_remapped; /* some path led into the repository */
} PathRemapper;

static Str map_to_revision(PathRemapper *remapper, Str path)
{
    if (!path.len)
        return path;
    Str mounted = revision_map_path(remapper->revision, remapper->arena, path);
    remapper->has_remapped |= path_is_within(mounted, remapper->revision->mount_root);
    return mounted;
}

static bool is_missing_at_revision(const PathRemapper *remapper, Str mounted)
{
    return path_is_within(mounted, remapper->revision->mount_root) &&
           !provider_has_path(remapper->revision->provider, remapper->arena, mounted);
}

/* A link from outside may lead into the repository, and the sources may name its directory. */
static void map_linked_directory(PathRemapper *remapper, SourceOptions *tree, Str input)
{
    Str path = path_make_absolute(remapper->arena, remapper->revision->working_directory, input);
    Str directory = is_directory(path.ptr) ? path : path_get_directory(remapper->arena, path);
    Str mounted = map_to_revision(remapper, directory);
    if (!path_is_within(directory, remapper->revision->worktree_root) &&
        !str_equal(mounted, directory))
        VEC_PUSH(remapper->arena, &tree->maps, (PathMap){directory, mounted, true});
}

static SourceOptions remap_source_options(PathRemapper *remapper, const SourceOptions *given)
{
    Arena *arena = remapper->arena;
    const Revision *revision = remapper->revision;
    SourceOptions tree = *given;
    tree.provider = revision->provider;
    tree.inputs = tree.template_directories = (StrVec){};
    memset(&tree.maps, 0, sizeof tree.maps);
    /* The later map wins; the first only opens the working tree to the links of ignored files. */
    VEC_PUSH(arena, &tree.maps, (PathMap){revision->worktree_root, revision->worktree_root, false});
    VEC_PUSH(arena, &tree.maps, (PathMap){revision->worktree_root, revision->mount_root, true});
    VEC_EACH (input, &given->inputs) {
        Str mounted = map_to_revision(remapper, *input);
        map_linked_directory(remapper, &tree, *input);
        if (!is_missing_at_revision(remapper, mounted))
            VEC_PUSH(arena, &tree.inputs, mounted);
    }
    VEC_EACH (map, &given->maps)
        VEC_PUSH(arena, &tree.maps,
                 (PathMap){map->target, map_to_revision(remapper, map->local), false});
    VEC_EACH (directory, &given->template_directories)
        VEC_PUSH(arena, &tree.template_directories, map_to_revision(remapper, *directory));
    tree.base = map_to_revision(remapper, given->base);
    tree.overridden_path = map_to_revision(remapper, given->overridden_path);
    tree.override_file = map_to_revision(remapper, given->override_file);
    if (tree.override_file.len && is_missing_at_revision(remapper, tree.override_file))
        tree.override_file = STR("/dev/null");
    return tree;
}

/* A checkout may have added carriage returns. */
static Str normalize_newlines(Arena *arena, Str text)
{
    return replace_text(arena, text, STR("\r\n"), STR("\n"));
}

/* Returns whether `path` differs at the revision: false if it is absent there, and true for a
 * directory. */
static bool has_changed_since_revision(PathRemapper *remapper, Str path)
{
    Str mounted = revision_map_path(remapper->revision, remapper->arena, path);
    FileContent old_content, new_content;
    if (!path.len || !path_is_within(mounted, remapper->revision->mount_root) ||
        !provider_has_path(remapper->revision->provider, remapper->arena, mounted))
        return false;
    return provider_read_file(remapper->revision->provider, remapper->arena, mounted, false,
                              &old_content) ||
           file_read(remapper->arena, path.ptr, LIMIT_SOURCE_BYTES, &new_content) ||
           !str_equal(normalize_newlines(remapper->arena, old_content.text),
                      normalize_newlines(remapper->arena, new_content.text));
}

static void copy_host_settings(Target *old, const Target *host)
{
    old->facts = host->facts;
    old->pool = host->pool;
    old->config.release = host->config.release;
}

/* `path` is a file, or a directory of them. */
static void report_unavailable_files(const PathRemapper *remapper, Str path, Findings *findings)
{
    StrVec names = {};
    revision_report_unavailable(remapper->revision, path, findings);
    if (path_is_within(path, remapper->revision->mount_root))
        provider_list_directory(remapper->revision->provider, remapper->arena, path, LIST_FILES,
                                &names);
    VEC_EACH (name, &names)
        revision_report_unavailable(remapper->revision, path_join(remapper->arena, path, *name),
                                    findings);
}

/* Facts that are kept in the repository are part of what a commit changes. */
static void open_hosts_at_revision(DiffSides *sides, PathRemapper *remapper)
{
    Options *options = &sides->options[OLD_SIDE];
    Invocation *invocation = sides->targets[NEW_SIDE].invocation;
    if (options->from_facts.len || (!options->pools.count && !options->facts_file.len))
        return;
    if (options->pools.count) /* the new side shares the items */
        VEC_RESERVE(remapper->arena, &options->pools, options->pools.count);
    StrVec paths = options->pools.count ? options->pools : (StrVec){&options->facts_file, 1, 1};
    Str given_path = {};
    VEC_EACH (path, &paths) {
        report_unavailable_files(remapper,
                                 revision_map_path(remapper->revision, remapper->arena, *path),
                                 &invocation->findings);
        if (findings_has_rule(&invocation->findings, RULE_IO))
            return;
        if (has_changed_since_revision(remapper, *path)) {
            given_path = *path;
            *path = map_to_revision(remapper, *path);
        }
    }
    if (!given_path.len)
        return;
    options->host_provider = remapper->revision->provider;
    Invocation quiet = {.arena = invocation->arena,
                        .findings = {.arena = invocation->arena},
                        .pool_input = invocation->pool_input};
    Target host;
    if (target_open_host(&quiet, options, &host))
        copy_host_settings(&sides->targets[OLD_SIDE], &host);
    else
        findings_add(&invocation->findings, SEVERITY_WARNING, RULE_FACTS, (Span){},
                     "%s does not describe the target at %s, so both sides have the current facts",
                     given_path.ptr, options->git.ptr);
}

static bool open_revision(DiffSides *sides, Arena *temporary)
{
    Target *old = &sides->targets[OLD_SIDE];
    Invocation *invocation = old->invocation;
    const SourceOptions *given = source_manager_get_options(old->config.source_manager);
    Str name = old->options->git;
    bool is_piped = given->root_is_command || str_equal(given->override_file, STR("-"));
    VEC_EACH (input, &given->inputs)
        is_piped |= str_equal(*input, STR("-"));
    if (is_piped)
        return !report_usage_error(invocation,
                                   "--git needs files, not standard input or a command");
    Str first = given->override_file.len ? given->override_file
                : given->inputs.count    ? given->inputs.items[0]
                                         : given->base;
    PathRemapper remapper = {
        revision_open(temporary, name, given->working_directory, first, &invocation->findings),
        invocation->arena, false};
    if (!remapper.revision)
        return false;
    sides->compare.revision = remapper.revision;
    SourceOptions tree = remap_source_options(&remapper, given);
    old->config.source_manager = source_manager_create(invocation->arena, &tree);
    open_hosts_at_revision(sides, &remapper);
    Str project_file = access(PROJECT_FILE_YML, F_OK) ? STR(PROJECT_FILE) : STR(PROJECT_FILE_YML);
    if (has_changed_since_revision(&remapper, project_file))
        findings_add(&invocation->findings, SEVERITY_WARNING, "changed-options", (Span){},
                     "%s is different at %s, but both sides have the current options",
                     project_file.ptr, name.ptr);
    return remapper.has_remapped ||
           !report_usage_error(invocation, "--git %s: no input is in the repository in %s",
                               name.ptr, remapper.revision->worktree_root.ptr);
}

static bool open_old_host(DiffSides *sides)
{
    Options *options = &sides->options[OLD_SIDE];
    options->facts_file = options->from_facts;
    options->pools = (StrVec){};
    options->host = (Str){};
    options->any_host = false;
    options->probes.count = 0;
    Target host;
    if (!target_open_host(sides->targets[NEW_SIDE].invocation, options, &host))
        return false;
    Target *old = &sides->targets[OLD_SIDE];
    Release release = old->config.release;
    copy_host_settings(old, &host);
    /* A host without CONDOR_VERSION is assumed to have the release of the other side. */
    if (!facts_get(old->facts, STR("CONDOR_VERSION")))
        old->config.release = release;
    return true;
}

static bool open_old_release(DiffSides *sides)
{
    Target *old = &sides->targets[OLD_SIDE];
    Options *options = &sides->options[OLD_SIDE];
    const Facts *facts = sides->targets[NEW_SIDE].facts;
    options->release = options->from_release;
    old->release_follows_host = false;
    if (old->facts || !facts || !facts_is_local_host(facts))
        return release_select(old->invocation->arena, options->release, &old->invocation->findings,
                              &old->config.release);
    /* Hardware detection also depends on the release. */
    Target host;
    if (!target_open_host(old->invocation, options, &host))
        return false;
    copy_host_settings(old, &host);
    return true;
}

/* Returns false, after a usage error, if the release of `target` has no table of its own: a
 * comparison with a substitute table would miss changes. */
static bool require_exact_table(const Target *target)
{
    const Release *release = &target->config.release;
    if (release_has_exact_table(release))
        return true;
    finding_add_help(
        findings_add(&target->invocation->findings, SEVERITY_ERROR, RULE_USAGE, (Span){},
                     "cannot compare releases: macroc has no table for HTCondor %d.%d.%d",
                     VERSION_ARG(release->version)),
        RELEASE_IMPORT_HELP);
    return false;
}

/* Returns false, after a finding, if the sides differ in their release and one has no table. */
static bool check_releases(const DiffSides *sides)
{
    const Target *old = &sides->targets[OLD_SIDE], *current = &sides->targets[NEW_SIDE];
    bool compares_releases =
        current->options->from_release.len ||
        version_compare(old->config.release.version, current->config.release.version) != 0;
    return !compares_releases || (require_exact_table(old) && require_exact_table(current));
}

bool diff_open_sides(const Target *hosts, Arena *temporary, DiffSides *sides)
{
    Invocation *invocation = hosts->invocation;
    const Options *options = hosts->options;
    Target *old = &sides->targets[OLD_SIDE];
    *sides = (DiffSides){.options = {*options, *options}, .targets[NEW_SIDE] = *hosts};
    sides->targets[NEW_SIDE].options = &sides->options[NEW_SIDE];
    /* A single operand is the input of both sides. */
    for (size_t side = OLD_SIDE; side <= NEW_SIDE && options->arguments.count; side++)
        set_input(invocation->arena, &sides->options[side],
                  options->arguments.items[side % options->arguments.count]);
    /* Opened once, so that probes run once and both sides have the same facts. */
    if (!target_open_sources(&sides->targets[NEW_SIDE]))
        return false;
    *old = sides->targets[NEW_SIDE];
    old->options = &sides->options[OLD_SIDE];
    old->facts = nullptr;
    old->pool = nullptr;
    if (options->arguments.count == 2)
        open_old_input(sides, options->arguments.items);
    return (!options->git.len || open_revision(sides, temporary)) &&
           (!options->from_facts.len || open_old_host(sides)) &&
           (!options->from_release.len || open_old_release(sides)) && check_releases(sides);
}

void diff_finish_sides(DiffSides *sides)
{
    const Revision *revision = sides->compare.revision;
    const SourceManager *tree = sides->targets[OLD_SIDE].config.source_manager;
    Invocation *invocation = sides->targets[NEW_SIDE].invocation;
    target_check_override_used(&sides->targets[NEW_SIDE]);
    if (revision)
        revision_report_read_errors(revision, &invocation->findings);
    for (size_t i = 0; revision && i < source_manager_count_files(tree); i++) {
        const Source *source = source_manager_get_file(tree, i);
        if (source->kind != SOURCE_FILE)
            continue;
        Str path = path_make_absolute(invocation->arena, revision->working_directory, source->name);
        revision_report_unavailable(revision, path, &invocation->findings);
        if (str_equal(path, revision_map_path(revision, invocation->arena, path)) ||
            path_is_within(path, revision->mount_root))
            continue;
        finding_add_help(
            findings_add(&invocation->findings, SEVERITY_WARNING, "unmapped-path", (Span){},
                         "%s leads into the working tree, so both sides read the current file",
                         path.ptr),
            "map the link that leads there with `--map /THE/LINK=PATH`, and include it by its "
            "absolute path");
    }
}
