#include "git/git.h"

#include "base/buf.h"
#include "base/file_provider.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/process.h"

#include <stdlib.h>
#include <unistd.h>

#define ARGV(...) ((const char *const[]){__VA_ARGS__, nullptr})

/* Git before 2.45 may ignore GIT_NO_LAZY_FETCH; the empty GIT_ALLOW_PROTOCOL prevents its fetches.
 */
#define OWN_VARIABLES "GIT_OPTIONAL_LOCKS=0 GIT_NO_LAZY_FETCH=1 GIT_ALLOW_PROTOCOL="

/* The variables with which a hook or a user selects the paths of one repository. */
#define PATH_VARIABLES                                                                             \
    "GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_GRAFT_FILE "     \
    "GIT_SHALLOW_FILE"
#define OTHER_LOCAL_VARIABLES "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_IMPLICIT_WORK_TREE GIT_PREFIX"

static bool is_own_variable(Str name)
{
    for (Str rest = STR(OWN_VARIABLES), own; str_next_item(&rest, &own);)
        if (str_equal(name, str_slice(own, 0, str_find_char(own, '='))))
            return true;
    return false;
}

/* Returns the environment for git. With a `working_directory`, PATH_VARIABLES are made absolute
 * against it. Without one they are removed, so that git discovers the repository itself. */
static char *const *build_environment(Arena *arena, Str working_directory)
{
    VEC(char *) variables = {};
    for (Str rest = STR(OWN_VARIABLES), own; str_next_item(&rest, &own);)
        VEC_PUSH(arena, &variables, arena_copy_c_string(arena, own));
    for (char **variable = environ; *variable; variable++) {
        Str value = str_from_c(*variable), name;
        str_split_first(&value, '=', &name);
        bool is_path = list_has_item(STR(PATH_VARIABLES), name);
        if (is_own_variable(name) || (!working_directory.len &&
                                      (is_path || list_has_item(STR(OTHER_LOCAL_VARIABLES), name))))
            continue;
        Str setting =
            is_path && !str_has_prefix(value, STR("/"))
                ? str_printf(arena, "%.*s=%s/%s", STR_ARG(name), working_directory.ptr, value.ptr)
                : str_from_c(*variable);
        VEC_PUSH(arena, &variables, arena_copy_c_string(arena, setting));
    }
    VEC_PUSH(arena, &variables, nullptr);
    return variables.items;
}

/* Returns the first `fatal:` line, which warnings may precede, or else the first line. */
static Str extract_error_line(Str error_output)
{
    size_t fatal = str_has_prefix(error_output, STR("fatal: "))
                       ? STR_NONE
                       : str_find(error_output, STR("\nfatal: "));
    error_output = str_skip(error_output, fatal == STR_NONE ? 0 : fatal + 1);
    return str_slice(error_output, 0, str_find_char(error_output, '\n'));
}

/* Runs git with `argv` and then the literal `pathspecs`. A revision name goes only into `input`,
 * where it cannot be parsed as an option. */
static bool run_git_on_paths(Git *git, Arena *arena, const char *const *argv,
                             const StrVec *pathspecs, Str input, Str *output)
{
    Command command = {.environment = git->environment,
                       .directory = git->worktree_root.ptr,
                       .input = input,
                       .output_limit = 4 * (size_t)LIMIT_SOURCE_BYTES};
    /* Up to 2.35.1, `false` would be the name of a hook. */
    for (Str rest = STR("git -c core.fsmonitor="), argument; str_next_item(&rest, &argument);)
        VEC_PUSH(arena, &command.argv, argument);
    for (; *argv; argv++)
        VEC_PUSH(arena, &command.argv, str_from_c(*argv));
    VEC_EACH (pathspec, pathspecs)
        VEC_PUSH(arena, &command.argv, *pathspec);
    ProcessResult result = process_run(arena, &command);
    *output = result.out;
    if (process_has_succeeded(&result))
        return true;
    Str error_output = extract_error_line(result.err);
    git->error_message = str_printf(git->arena, "git %.*s%s%.*s",
                                    STR_ARG(process_describe_termination(arena, &result)),
                                    error_output.len ? ": " : "", STR_ARG(error_output));
    return false;
}

static bool run_git(Git *git, Arena *arena, const char *const *argv, Str input, Str *output)
{
    return run_git_on_paths(git, arena, argv, &(StrVec){}, input, output);
}

static bool find_worktree_root(Git *git, Arena *arena, Str directory, bool is_named)
{
    *git = (Git){arena, directory,
                 .environment = build_environment(arena, is_named ? directory : STR(""))};
    Str output;
    if (!run_git(git, arena, ARGV("rev-parse", "--show-toplevel"), STR(""), &output))
        return false;
    git->worktree_root = arena_copy_terminated(arena, str_slice(output, 0, output.len - 1));
    if (!git->worktree_root.len) /* older git exits with 0 in this case */
        git->error_message = STR("the repository has no working tree");
    return git->worktree_root.len > 0;
}

/* With only GIT_DIR set, as in a hook, git treats any working directory as the root of the working
 * tree. So GIT_DIR is used only if discovery finds no repository. */
bool git_open_repository(Git *git, Arena *arena, Str working_directory, Str input)
{
    bool is_found =
        find_worktree_root(git, arena, working_directory, getenv("GIT_WORK_TREE") != nullptr);
    if (is_found && path_is_within(input, git->worktree_root))
        return true;
    Git other;
    if (find_worktree_root(
            &other, arena,
            provider_is_directory(nullptr, arena, input) ? input : path_get_directory(arena, input),
            false)) {
        *git = other;
        return true;
    }
    return is_found ||
           (getenv("GIT_DIR") && find_worktree_root(git, arena, working_directory, true));
}

Git git_open_submodule(Arena *arena, Str worktree_root)
{
    return (Git){arena, worktree_root, .environment = build_environment(arena, STR(""))};
}

static bool is_shallow(Git *git)
{
    Str output;
    return run_git(git, git->arena, ARGV("rev-parse", "--is-shallow-repository"), STR(""),
                   &output) &&
           str_equal(output, STR("true\n"));
}

/* Sets `output` to "OBJECT TYPE", or to `name` and a status such as "missing". */
static bool lookup_object(Git *git, Str name, const char *suffix, Str *output)
{
    return run_git(git, git->arena, ARGV("cat-file", "--batch-check=%(objectname) %(objecttype)"),
                   str_printf(git->arena, "%.*s%s\n", STR_ARG(name), suffix), output);
}

bool git_find_commit(Git *git, Str name, Str *commit)
{
    Str output = STR("");
    *commit = STR("");
    if (!str_has_char(name, '\n') && !lookup_object(git, name, "", &output))
        return false;
    /* Tags are peeled separately, since in `:/text` the suffix `^{}` would be part of the text. */
    if (str_has_suffix(output, STR(" tag\n")) &&
        !lookup_object(git, str_slice(output, 0, str_find_char(output, ' ')), "^{}", &output))
        return false;
    if (str_has_suffix(output, STR(" commit\n")))
        *commit =
            arena_copy_terminated(git->arena, str_slice(output, 0, str_find_char(output, ' ')));
    else if (str_has_suffix(output, STR(" ambiguous\n")))
        git->error_message =
            str_printf(git->arena, "the repository in %s has several objects of that name",
                       git->worktree_root.ptr);
    else
        git->error_message =
            str_printf(git->arena, "the repository in %s has no such commit%s",
                       git->worktree_root.ptr, is_shallow(git) ? "; it is a shallow clone" : "");
    return true;
}

/* Sets `set` to the output records that start with `prefix`, without that prefix. */
static bool collect_prefixed_records(Git *git, const char *const *argv, char separator, Str prefix,
                                     Map *set)
{
    Str output;
    *set = (Map){.arena = git->arena, .is_case_sensitive = true};
    if (!run_git(git, git->arena, argv, STR(""), &output))
        return false;
    for (Str record; str_split_first(&output, separator, &record);)
        if (str_has_prefix(record, prefix))
            map_add(set, str_skip(record, prefix.len));
    return true;
}

bool git_load_config(Git *git)
{
    if (!collect_prefixed_records(git, ARGV("config", "--list", "--name-only", "-z"), '\0', STR(""),
                                  &git->config_keys))
        return false;
    for (size_t i = 0; i < git->config_keys.count; i++) {
        Str key = git->config_keys.entries[i].key;
        git->is_partial_clone |= str_equal(key, STR("extensions.partialclone")) ||
                                 str_has_suffix(key, STR(".promisor")) ||
                                 str_has_suffix(key, STR(".partialclonefilter"));
    }
    return true;
}

bool git_list_tree(Git *git, const GitEntry *directory, GitEntries *entries)
{
    Str output;
    *entries = (GitEntries){};
    if (!run_git(git, git->arena, ARGV("ls-tree", "-z", "--full-tree", directory->object.ptr),
                 STR(""), &output)) {
        if (git->is_partial_clone)
            git->error_message =
                STR("this partial clone has not fetched the directories of that commit");
        return false;
    }
    for (Str name, mode, type, object; str_split_first(&output, '\0', &name);) {
        str_split_first(&name, ' ', &mode);
        str_split_first(&name, ' ', &type);
        str_split_first(&name, '\t', &object);
        GitEntry *entry = NEW(git->arena, GitEntry);
        entry->path = path_join(git->arena, directory->path, name);
        entry->object = arena_copy_terminated(git->arena, object);
        entry->kind = str_equal(type, STR("commit"))   ? GIT_SUBMODULE
                      : str_equal(type, STR("tree"))   ? GIT_DIRECTORY
                      : str_equal(mode, STR("120000")) ? GIT_LINK
                                                       : GIT_FILE;
        if (str_has_char(name, '/') || str_equal(name, STR(".")) || str_equal(name, STR(".."))) {
            git->error_message =
                str_printf(git->arena, "the commit contains the invalid path %s", entry->path.ptr);
            return false;
        }
        VEC_PUSH(git->arena, entries, entry);
    }
    return true;
}

static bool find_missing_blobs(Git *git, const GitEntry *directory, const GitEntries *blobs)
{
    Map missing = {.is_case_sensitive = true};
    if (git->is_partial_clone &&
        !collect_prefixed_records(git,
                                  ARGV("rev-list", "--objects", "--no-walk", "--missing=print",
                                       "--filter=tree:2", directory->object.ptr, "--"),
                                  '\n', STR("?"), &missing))
        return false;
    VEC_EACH (blob, blobs)
        (*blob)->conversion = map_get(&missing, (*blob)->object) ? GIT_NOT_FETCHED : GIT_AS_STORED;
    return true;
}

static bool query_objects(Git *git, Arena *arena, const char *option, const GitEntries *blobs,
                          Str *output)
{
    Buf objects = {.arena = arena};
    VEC_EACH (blob, blobs)
        buf_printf(&objects, "%s\n", (*blob)->object.ptr);
    return run_git(git, arena, ARGV("cat-file", option), buf_get_str(&objects), output);
}

/* For an unreadable object, git prints a status instead of the size and still exits with 0. */
static bool parse_object_size(Git *git, const GitEntry *entry, Str *output, int64_t *size)
{
    Str line;
    if (str_split_first(output, '\n', &line) && str_parse_int(line, size))
        return true;
    git->error_message =
        str_printf(git->arena, "git cannot read the object of %s", entry->path.ptr);
    return false;
}

static bool find_sizes(Git *git, const GitEntries *blobs)
{
    Str output;
    bool succeeded = query_objects(git, git->arena, "--batch-check=%(objectsize)", blobs, &output);
    VEC_EACH (blob, blobs)
        succeeded = succeeded && parse_object_size(git, *blob, &output, &(*blob)->size);
    return succeeded;
}

/* Consumes one attribute. Returns its value, which is empty if it is unset or unspecified. */
static Str parse_attribute(Str *output)
{
    Str field;
    for (int i = 0; i < 3; i++) /* the path, the attribute's name, and its value */
        str_split_first(output, '\0', &field);
    return str_equal(field, STR("unset")) || str_equal(field, STR("unspecified")) ? STR("") : field;
}

/* A filter with no driver does not change the file. */
static bool has_driver(Git *git, Str filter)
{
    return map_get(&git->config_keys,
                   str_printf(git->arena, "filter.%.*s.smudge", STR_ARG(filter))) ||
           map_get(&git->config_keys,
                   str_printf(git->arena, "filter.%.*s.process", STR_ARG(filter)));
}

/* Uses the attributes of the working tree, with which the new side was checked out. */
static bool find_conversions(Git *git, const GitEntries *blobs)
{
    Buf paths = {.arena = git->arena};
    VEC_EACH (blob, blobs)
        buf_add(&paths, (Str){(*blob)->path.ptr, (*blob)->path.len + 1});
    Str output;
    if (!run_git(git, git->arena,
                 ARGV("check-attr", "--stdin", "-z", "filter", "working-tree-encoding", "ident"),
                 buf_get_str(&paths), &output))
        return false;
    VEC_EACH (blob, blobs) {
        Str filter = parse_attribute(&output);
        Str encoding = parse_attribute(&output);
        Str ident = parse_attribute(&output);
        if ((*blob)->kind == GIT_FILE)
            (*blob)->conversion = filter.len && has_driver(git, filter) ? GIT_FILTERED
                                  : encoding.len                        ? GIT_ENCODED
                                  : ident.len                           ? GIT_IDENT
                                                                        : GIT_AS_STORED;
    }
    return true;
}

bool git_describe_blobs(Git *git, const GitEntry *directory, const GitEntries *blobs)
{
    if (!find_missing_blobs(git, directory, blobs))
        return false;
    GitEntries fetched = {};
    VEC_EACH (blob, blobs)
        if ((*blob)->conversion != GIT_NOT_FETCHED)
            VEC_PUSH(git->arena, &fetched, *blob);
    return !fetched.count || (find_sizes(git, &fetched) && find_conversions(git, &fetched));
}

/* Consumes one object from `output` and stores its converted text in `blob`. */
static bool parse_blob(Git *git, Arena *scratch, GitEntry *blob, Str *output)
{
    int64_t size;
    if (!parse_object_size(git, blob, output, &size))
        return false;
    Str text = str_slice(*output, 0, (size_t)size);
    *output = str_skip(*output, (size_t)size + 1);
    bool needs_conversion =
        blob->conversion == GIT_ENCODED ||
        (blob->conversion == GIT_IDENT && str_find(text, STR("$Id")) != STR_NONE);
    if (needs_conversion &&
        !run_git(git, scratch,
                 ARGV("cat-file", "--filters", str_printf(scratch, "--path=%s", blob->path.ptr).ptr,
                      blob->object.ptr),
                 STR(""), &text))
        return false;
    blob->text = arena_copy_terminated(git->arena, text);
    return true;
}

bool git_read_blobs(Git *git, const GitEntries *blobs)
{
    Arena *scratch = arena_create_child(git->arena);
    Str output;
    bool succeeded = query_objects(git, scratch, "--batch=%(objectsize)", blobs, &output);
    VEC_EACH (blob, blobs)
        succeeded = succeeded && parse_blob(git, scratch, *blob, &output);
    arena_free(scratch);
    return succeeded;
}

bool git_list_ignored(Git *git, const StrVec *paths, StrVec *ignored)
{
    Str output;
    if (!run_git_on_paths(git, git->arena,
                          ARGV("--literal-pathspecs", "ls-files", "-z", "--others", "--ignored",
                               "--exclude-standard", "--"),
                          paths, STR(""), &output))
        return false;
    for (Str path; str_split_first(&output, '\0', &path);)
        VEC_PUSH(git->arena, ignored, path);
    return true;
}

bool git_list_tracked(Git *git, const StrVec *paths, StrVec *skipped, StrVec *present)
{
    Str output;
    if (!run_git_on_paths(git, git->arena,
                          ARGV("--literal-pathspecs", "ls-files", "-z", "-t", "--"), paths, STR(""),
                          &output))
        return false;
    for (Str record; str_split_first(&output, '\0', &record);) {
        StrVec *list = str_has_prefix(record, STR("S ")) ? skipped : present;
        VEC_PUSH(git->arena, list, str_skip(record, 2));
    }
    return true;
}

bool git_list_worktree(Git *git, StrVec *files, StrVec *repositories)
{
    Str output;
    if (!run_git(git, git->arena,
                 ARGV("ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard"), STR(""),
                 &output))
        return false;
    /* A record is "? PATH" if it is untracked, and otherwise "TAG MODE OBJECT STAGE\tPATH". */
    for (Str record; str_split_first(&output, '\0', &record);) {
        bool is_tracked = !str_has_prefix(record, STR("? "));
        Str path = str_skip(record, is_tracked ? str_find_char(record, '\t') + 1 : 2);
        if (str_has_suffix(path, STR("/")))
            VEC_PUSH(git->arena, repositories,
                     arena_copy_terminated(git->arena, str_slice(path, 0, path.len - 1)));
        else if (is_tracked && str_has_prefix(str_skip(record, 2), STR("160000 ")))
            VEC_PUSH(git->arena, repositories, path);
        else
            VEC_PUSH(git->arena, files, path);
    }
    return true;
}
