/* source_manager.h - all access to a site's files and commands. The manager maps target paths to
 * local paths, enforces confinement, and reads and parses each source once, through a FileProvider.
 * Threads may share a manager. An `arena` parameter is for temporary allocations and receives an
 * out-of-memory condition; returned files are owned by the manager. */
#ifndef MACROC_SOURCE_SOURCE_MANAGER_H
#define MACROC_SOURCE_SOURCE_MANAGER_H

#include "base/file_provider.h"
#include "base/process.h"
#include "syntax/statement.h"

/* The prefix of every flat file, and the longer prefix of a drop-in. */
#define FLAT_SIGNATURE "# Compiled by macroc"
#define DROP_IN_SIGNATURE FLAT_SIGNATURE " as a drop-in"

typedef struct {
    Str target;
    Str local;             /* empty if the path does not exist on the target */
    bool matches_relative; /* also applies to relative paths; false for --map */
} PathMap;

typedef struct {
    StrVec inputs; /* as typed; "-" is standard input */
    Str base;      /* the root of a configuration that is read but not written */
    Str override_file, overridden_path; /* --as: the first is read instead of the second */
    Str output; /* a file or directory whose compiled files are never read back */
    VEC(PathMap) maps;
    StrVec template_directories;
    Str working_directory;  /* absolute */
    FileProvider *provider; /* NULL for the disk; must outlive the manager */
    bool is_confined;     /* open only paths under the inputs, the working directory and the maps */
    bool root_is_command; /* the first input is a command line that ends in `|` */
    bool allows_commands;
    bool native;
} SourceOptions;

typedef struct SourceManager SourceManager;

/* Returns a manager that is freed with `arena`, but allocates from an arena of its own. */
SourceManager *source_manager_create(Arena *arena, const SourceOptions *options);

/* Returns the options of `manager`, with normalized paths. */
const SourceOptions *source_manager_get_options(const SourceManager *manager);

/* Returns a manager like `complete_manager` in which every private file is empty and no command
 * runs. It shares the files of `complete_manager`, which must outlive `arena`. */
SourceManager *source_manager_create_public(Arena *arena, SourceManager *complete_manager);

/* Error codes in addition to errno values. */
enum : int {
    SOURCE_ERROR_UNMAPPED = -1,
    SOURCE_ERROR_OWN_OUTPUT = -2,
    SOURCE_ERROR_NOT_ALLOWED = -3,
    SOURCE_ERROR_BAD_COMMAND = -4
};

/* A local path. */
typedef struct {
    Str path;                  /* absolute and NUL-terminated; "-" for standard input */
    int error;                 /* why it must not be opened, or 0 */
    bool is_from_command_line; /* the user named it, so it is trusted and may be a pipe */
} ResolvedPath;

/* Resolves `path`, which the user typed. Maps and confinement do not apply. */
ResolvedPath source_manager_resolve_input(const SourceManager *manager, Arena *arena, Str path);

/* Resolves `target_path`, which the configuration names, by the maps and under confinement. */
ResolvedPath source_manager_resolve_path(const SourceManager *manager, Arena *arena,
                                         Str target_path);

/* Returns the path of the entry `name` of `directory`, with the error of `directory`. */
ResolvedPath resolve_child_path(Arena *arena, ResolvedPath directory, Str name);

/* Returns the target's path for `local_path`, by applying the maps in reverse. */
Str source_manager_get_target_path(const SourceManager *manager, Arena *arena, Str local_path);

/* Sets `file` to the parsed file at `location`, or to NULL. Returns 0 or an error code. */
int source_manager_read_file(SourceManager *manager, Arena *arena, ResolvedPath location,
                             const ConfigFile **file);

/* Sets `names` to the files of `directory`, in byte order. Returns 0 or an error code. */
int source_manager_list_directory(SourceManager *manager, Arena *arena, ResolvedPath directory,
                                  StrVec *names);

/* Returns the site template DIRECTORY/`category`/`name`.conf, ignoring letter case, or NULL. An
 * empty `name` matches any template. For an unreadable file the result's `error` is set. */
const ConfigFile *source_manager_find_template(SourceManager *manager, Arena *arena, Str category,
                                               Str name);

typedef struct {
    int error; /* 0, SOURCE_ERROR_NOT_ALLOWED or SOURCE_ERROR_BAD_COMMAND */
    ProcessResult process;
    const ConfigFile *output;
} CommandResult;

/* Runs `command_line` without a shell, as HTCondor does. Returns the result, which is cached. */
const CommandResult *source_manager_run_command(SourceManager *manager, Arena *arena,
                                                Str command_line);

/* Returns `text` parsed as a source. `name` is for messages and is not a path. */
const ConfigFile *source_manager_add_text(SourceManager *manager, Arena *arena, Str name, Str text);

/* Puts `text` into the manager's overlay (overlay.h) as the content of the file that `source` was
 * read from, by any path. Existing Configs retain the old text. Not thread-safe. */
void source_manager_set_overlay(SourceManager *manager, Arena *arena, const Source *source,
                                Str text);

/* Returns whether `override_file` has been read. */
bool source_manager_has_used_override(const SourceManager *manager);

/* Returns the trees inside the YAML inputs read so far, allocated in `arena`. Not thread-safe. */
EmbeddedTrees source_manager_list_embedded_trees(const SourceManager *manager, Arena *arena);

/* Returns the number of files read so far. Not thread-safe. */
size_t source_manager_count_files(const SourceManager *manager);

/* Returns the file number `index`, in the order of reading. Not thread-safe. */
const Source *source_manager_get_file(const SourceManager *manager, size_t index);

#endif
