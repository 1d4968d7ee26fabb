/* Read, list and run each source once, for all threads. */
#include "source/source_manager_state.h"

#include "base/file.h"
#include "base/limits.h"
#include "source/command_line.h"
#include "source/embedded_file.h"
#include "source/template_lowering.h"

#include <errno.h>

/* The arguments and the result of one operation that runs under the lock of `manager`. */
typedef struct {
    SourceManager *manager;
    ResolvedPath location;
    Str name, text;
    void *result;
    int error;
} SourceRequest;

static void run_locked_request(SourceRequest *request, Arena *caller,
                               void (*handler)(void *request))
{
    pthread_mutex_lock(&request->manager->lock);
    bool has_memory = arena_try(&request->manager->arena, handler, request);
    pthread_mutex_unlock(&request->manager->lock);
    if (!has_memory)
        arena_raise_oom(caller);
}

static void free_manager(void *manager)
{
    arena_free(&((SourceManager *)manager)->arena);
}

SourceManager *source_manager_create(Arena *arena, const SourceOptions *options)
{
    SourceManager *manager = NEW(arena, SourceManager);
    source_manager_normalize_paths(manager, arena, options);
    pthread_mutex_init(&manager->lock, nullptr);
    manager->files = manager->directories = manager->commands = manager->texts =
        manager->directory_statuses = (Map){.arena = &manager->arena, .is_case_sensitive = true};
    manager->last_missing.arena = &manager->arena;
    arena_defer(arena, free_manager, manager);
    return manager;
}

SourceManager *source_manager_create_public(Arena *arena, SourceManager *complete_manager)
{
    SourceOptions options = {.working_directory = complete_manager->options.working_directory};
    SourceManager *manager = source_manager_create(arena, &options);
    manager->options = complete_manager->options;
    manager->options.allows_commands = false;
    manager->allowed_directories = complete_manager->allowed_directories;
    manager->complete_manager = complete_manager;
    return manager;
}

static bool is_own_output(SourceManager *manager, Str path, const FileContent *content)
{
    struct stat output;
    if (!manager->options.output.len || !str_has_prefix(content->text, STR(FLAT_SIGNATURE)))
        return false;
    return path_is_within(path, manager->options.output) ||
           (!provider_get_status(manager->options.provider, &manager->arena,
                                 manager->options.output, &output) &&
            output.st_dev == content->status.st_dev && output.st_ino == content->status.st_ino);
}

static int load_file(SourceManager *manager, ResolvedPath location, FileContent *content)
{
    Arena *arena = &manager->arena;
    if (str_equal(location.path, manager->options.overridden_path)) {
        manager->has_used_override = true;
        location = source_manager_resolve_input(manager, arena, manager->options.override_file);
    }
    int error = source_manager_check_links(manager, arena, location);
    if (!error)
        error = provider_read_file(manager->options.provider, arena, location.path,
                                   location.is_from_command_line, content);
    if (!error && !location.is_from_command_line && is_own_output(manager, location.path, content))
        return SOURCE_ERROR_OWN_OUTPUT;
    return error;
}

/* Returns the path that the provider reads for `path`, which differs only under --as. */
static Str get_read_path(SourceManager *manager, Str path)
{
    return str_equal(path, manager->options.overridden_path)
               ? source_manager_resolve_input(manager, &manager->arena,
                                              manager->options.override_file)
                     .path
               : path;
}

/* Only an input may be YAML: HTCondor reads any other file as configuration. */
static void parse_file(SourceManager *manager, ConfigFile *file, bool is_input)
{
    if (is_input)
        embedded_parse_file(&manager->arena, file, manager->options.native);
    TemplateLanguage language =
        file->is_yaml ? LANGUAGE_NONE
                      : template_detect_language(file->source.name, file->source.text);
    template_parse_file(&manager->arena, file, language, manager->options.native);
}

static void handle_read_request(void *context)
{
    SourceRequest *request = context;
    SourceManager *manager = request->manager;
    FileContent content = {};
    if ((request->result = map_get(&manager->files, request->location.path)))
        return;
    request->error = ENOENT;
    if (str_equal(request->location.path, buf_get_str(&manager->last_missing)))
        return;
    if ((request->error = load_file(manager, request->location, &content))) {
        manager->last_missing.len = 0;
        buf_add(&manager->last_missing,
                request->error == ENOENT ? request->location.path : STR(""));
        return;
    }
    Str path = arena_copy_terminated(&manager->arena, request->location.path);
    bool is_file = S_ISREG(content.status.st_mode);
    bool is_named =
        !str_equal(path, STR("-")) && !str_equal(path, manager->options.overridden_path);
    ConfigFile *file = NEW(&manager->arena, ConfigFile);
    file->source = (Source){
        .kind = is_file && is_named ? SOURCE_FILE : SOURCE_STREAM,
        .name = str_equal(path, STR("-")) ? STR("<stdin>")
                                          : source_manager_get_display_name(manager, path),
        .text = content.text,
        .mode = is_file ? content.status.st_mode & 0777 : 0644,
        .owner = content.status.st_uid,
        .group = content.status.st_gid,
        .device = content.status.st_dev,
        .inode = content.status.st_ino,
    };
    if (is_file)
        source_manager_apply_directory_modes(manager, get_read_path(manager, path),
                                             !content.is_not_link, &file->source);
    parse_file(manager, file, request->location.is_from_command_line);
    if (!file->is_yaml || file->source.is_container)
        VEC_PUSH(&manager->arena, &manager->sources, source_get_original(&file->source));
    map_put(&manager->files, path, file);
    request->result = file;
}

static void find_cached_file(void *context)
{
    SourceRequest *request = context;
    request->result = map_get(&request->manager->files, request->location.path);
}

int source_manager_read_file(SourceManager *manager, Arena *arena, ResolvedPath location,
                             const ConfigFile **file)
{
    SourceRequest request = {
        .manager = manager->complete_manager, .location = location, .error = location.error};
    if (!request.error && manager->complete_manager)
        run_locked_request(&request, arena, find_cached_file);
    request.manager = manager;
    if (!request.error && !request.result)
        run_locked_request(&request, arena, handle_read_request);
    *file = request.result;
    if (manager->complete_manager && *file && source_is_private(&(*file)->source))
        *file = source_manager_add_text(manager, arena, (*file)->source.name, STR(""));
    return request.error;
}

/* Adds the overridden file, which may not exist yet, to the `names` of `directory`, and removes the
 * override file: Puppet creates it in the same directory. Returns false for any other directory. */
static bool add_override_file(SourceManager *manager, Str directory, StrVec *names)
{
    Str name = path_get_basename(manager->options.overridden_path);
    if (!name.len ||
        !str_equal(path_get_directory(&manager->arena, manager->options.overridden_path),
                   directory))
        return false;
    Str override_path =
        source_manager_make_absolute(manager, &manager->arena, manager->options.override_file);
    size_t retained_count = 0;
    VEC_EACH (entry, names)
        if (!str_equal(path_join(&manager->arena, directory, *entry), override_path))
            names->items[retained_count++] = *entry;
    names->count = retained_count;
    names_insert_sorted(&manager->arena, names, name);
    return true;
}

static void handle_list_request(void *context)
{
    SourceRequest *request = context;
    SourceManager *manager = request->manager;
    Str path = request->location.path;
    if ((request->result = map_get(&manager->directories, path)))
        return;
    StrVec names = {};
    request->error = source_manager_check_links(manager, &manager->arena, request->location);
    if (!request->error)
        request->error = provider_list_directory(manager->options.provider, &manager->arena, path,
                                                 LIST_FILES, &names);
    if ((!request->error || request->error == ENOENT) && add_override_file(manager, path, &names))
        request->error = 0;
    if (request->error)
        return;
    request->result = memcpy(NEW(&manager->arena, StrVec), &names, sizeof names);
    map_put(&manager->directories, arena_copy(&manager->arena, path), request->result);
}

int source_manager_list_directory(SourceManager *manager, Arena *arena, ResolvedPath directory,
                                  StrVec *names)
{
    SourceRequest request = {.manager = manager, .location = directory, .error = directory.error};
    if (!request.error)
        run_locked_request(&request, arena, handle_list_request);
    *names = request.result ? *(StrVec *)request.result : (StrVec){};
    names->capacity = names->count; /* so that appending reallocates */
    return request.error;
}

static const ConfigFile *find_template_in_directory(SourceManager *manager, Arena *arena,
                                                    ResolvedPath directory, Str name)
{
    StrVec files;
    const ConfigFile *file = nullptr;
    if (source_manager_list_directory(manager, arena, directory, &files))
        return nullptr;
    VEC_EACH (entry, &files) {
        Str stem = str_slice(*entry, 0, entry->len - strlen(".conf"));
        if (file || !str_has_suffix(*entry, STR(".conf")) ||
            (name.len && !str_equal_nocase(stem, name)))
            continue;
        ResolvedPath location =
            source_manager_resolve_input(manager, arena, path_join(arena, directory.path, *entry));
        int error = source_manager_read_file(manager, arena, location, &file);
        if (error) {
            ConfigFile *unread = NEW(arena, ConfigFile);
            unread->source = (Source){
                .name = source_manager_get_display_name(manager, location.path), .text = STR("")};
            unread->error = error;
            file = unread;
        }
    }
    return file;
}

const ConfigFile *source_manager_find_template(SourceManager *manager, Arena *arena, Str category,
                                               Str name)
{
    VEC_EACH (root, &manager->options.template_directories) {
        StrVec directories = {};
        provider_list_directory(manager->options.provider, arena,
                                source_manager_make_absolute(manager, arena, *root),
                                LIST_SUBDIRECTORIES, &directories);
        VEC_EACH (directory, &directories) {
            if (!str_equal_nocase(*directory, category))
                continue;
            ResolvedPath location =
                source_manager_resolve_input(manager, arena, path_join(arena, *root, *directory));
            const ConfigFile *file = find_template_in_directory(manager, arena, location, name);
            if (file)
                return file;
        }
    }
    return nullptr;
}

static ConfigFile *parse_text(SourceManager *manager, Str name, Str text)
{
    ConfigFile *file = NEW(&manager->arena, ConfigFile);
    file->source = (Source){.kind = SOURCE_STREAM, .name = name, .text = text, .mode = 0644};
    config_file_parse(&manager->arena, file, manager->options.native);
    return file;
}

static void handle_run_request(void *context)
{
    SourceRequest *request = context;
    SourceManager *manager = request->manager;
    if ((request->result = map_get(&manager->commands, request->text)))
        return;
    Str line = arena_copy(&manager->arena, request->text);
    CommandResult *result = NEW(&manager->arena, CommandResult);
    Command command = {.memory_limit = LIMIT_RUN_BYTES};
    if (!command_line_split(&manager->arena, line, &command.argv)) {
        result->error = SOURCE_ERROR_BAD_COMMAND;
    } else if (!manager->options.allows_commands) {
        result->error = SOURCE_ERROR_NOT_ALLOWED;
    } else {
        result->process = process_run(&manager->arena, &command);
        Str name = str_printf(&manager->arena, "<output of %.*s>", STR_ARG(line));
        bool is_complete = result->process.termination == PROCESS_EXITED ||
                           result->process.termination == PROCESS_SIGNALLED;
        result->output = parse_text(manager, name, is_complete ? result->process.out : STR(""));
    }
    map_put(&manager->commands, line, result);
    request->result = result;
}

const CommandResult *source_manager_run_command(SourceManager *manager, Arena *arena,
                                                Str command_line)
{
    SourceRequest request = {.manager = manager, .text = command_line};
    run_locked_request(&request, arena, handle_run_request);
    return request.result;
}

static void handle_text_request(void *context)
{
    SourceRequest *request = context;
    SourceManager *manager = request->manager;
    if ((request->result = map_get(&manager->texts, request->text)))
        return;
    Str key = arena_copy(&manager->arena, request->text);
    request->result = parse_text(manager, str_slice(key, 0, request->name.len),
                                 str_skip(key, request->name.len + 1));
    map_put(&manager->texts, key, request->result);
}

const ConfigFile *source_manager_add_text(SourceManager *manager, Arena *arena, Str name, Str text)
{
    SourceRequest request = {
        .manager = manager, .name = name, .text = STR_JOIN(arena, name, STR("\0"), text)};
    run_locked_request(&request, arena, handle_text_request);
    return request.result;
}

/* Replaces the cached file of `entry` by a new parse of the provider's current text. */
static int reload_file(SourceManager *manager, MapEntry *entry, Str read_path)
{
    FileContent content = {};
    int error =
        provider_read_file(manager->options.provider, &manager->arena, read_path, false, &content);
    if (error)
        return error;
    ConfigFile *file = NEW(&manager->arena, ConfigFile);
    file->source = *source_get_original(&((const ConfigFile *)entry->value)->source);
    file->source.text = content.text;
    parse_file(manager, file, ((const ConfigFile *)entry->value)->is_yaml);
    entry->value = file;
    return 0;
}

static void handle_overlay_request(void *context)
{
    SourceRequest *request = context;
    SourceManager *manager = request->manager;
    const Source *edited = request->result;
    if (!manager->overlay) {
        manager->overlay = overlay_create(&manager->arena, manager->options.provider);
        manager->options.provider = &manager->overlay->provider;
    }
    struct stat status = {.st_mode = S_IFREG | edited->mode,
                          .st_uid = edited->owner,
                          .st_gid = edited->group,
                          .st_dev = edited->device,
                          .st_ino = edited->inode};
    for (size_t i = 0; i < manager->files.count && !request->error; i++) {
        MapEntry *entry = &manager->files.entries[i];
        const Source *cached = &((const ConfigFile *)entry->value)->source;
        if (cached->device != edited->device || cached->inode != edited->inode)
            continue;
        Str read_path = get_read_path(manager, entry->key);
        overlay_set_file(manager->overlay, read_path, request->text, &status);
        request->error = reload_file(manager, entry, read_path);
    }
}

void source_manager_set_overlay(SourceManager *manager, Arena *arena, const Source *source,
                                Str text)
{
    run_locked_request(&(SourceRequest){.manager = manager, .text = text, .result = (void *)source},
                       arena, handle_overlay_request);
}

bool source_manager_has_used_override(const SourceManager *manager)
{
    return manager->has_used_override;
}

EmbeddedTrees source_manager_list_embedded_trees(const SourceManager *manager, Arena *arena)
{
    EmbeddedTrees trees = {};
    for (size_t i = 0; i < manager->files.count; i++) {
        const ConfigFile *file = manager->files.entries[i].value;
        for (size_t j = 0; j < file->embedded_trees.count && j < LIMIT_EMBEDDED_TREES; j++)
            VEC_PUSH(arena, &trees, file->embedded_trees.items[j]);
    }
    return trees;
}

size_t source_manager_count_files(const SourceManager *manager)
{
    return manager->sources.count;
}

const Source *source_manager_get_file(const SourceManager *manager, size_t index)
{
    return manager->sources.items[index];
}
