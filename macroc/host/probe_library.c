#include "host/probe_library.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/process.h"
#include "base/regex.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <sys/statvfs.h>
#include <unistd.h>

constexpr int MAX_ARGUMENTS = 10000;
constexpr int MAX_PATHS = 1000000;

static Probe *begin_call(lua_State *lua)
{
    Probe *probe = sandbox_get_context(lua);
    arena_rewind(probe->scratch, (ArenaMark){});
    return probe;
}

static Str check_c_text(lua_State *lua, int index)
{
    Str text = sandbox_check_text(lua, index);
    luaL_argcheck(lua, !str_has_char(text, '\0'), index, "it contains a NUL byte");
    return text;
}

/* Returns the path below the machine's root directory. */
static const char *resolve_path(const Probe *probe, Str path)
{
    Str root = str_has_prefix(path, STR("/")) ? facts_get_machine_root(probe->facts) : STR("");
    return STR_JOIN(probe->scratch, root, path).ptr;
}

static int push_failure(lua_State *lua, const char *subject, const char *reason)
{
    lua_pushnil(lua);
    lua_pushfstring(lua, "%s: %s", subject, reason);
    return 2;
}

static int probe_read_file(lua_State *lua)
{
    Probe *probe = begin_call(lua);
    Str path = check_c_text(lua, 1);
    FileContent content;
    int error = file_read(probe->scratch, resolve_path(probe, path), LIMIT_SOURCE_BYTES, &content);
    if (error == EFBIG)
        return luaL_error(lua, "cannot read %s: %s", path.ptr, file_describe_error(error));
    if (error)
        return push_failure(lua, path.ptr, file_describe_error(error));
    sandbox_push_text(lua, content.text);
    return 1;
}

static int probe_read_link(lua_State *lua)
{
    Probe *probe = begin_call(lua);
    Str path = check_c_text(lua, 1);
    char target[PATH_MAX];
    ssize_t length = readlink(resolve_path(probe, path), target, sizeof target);
    if (length < 0)
        return push_failure(lua, path.ptr, strerror(errno));
    sandbox_push_text(lua, (Str){target, (size_t)length});
    return 1;
}

static void close_directory(void *directory)
{
    closedir(directory);
}

/* Adds each entry of `directory` that the pattern `part` matches. */
static void add_matches(Probe *probe, Str directory, const char *part, StrVec *paths)
{
    Arena *scratch = arena_create_child(probe->scratch);
    DIR *stream = opendir(directory.len ? resolve_path(probe, directory) : ".");
    if (!stream && errno == ENOMEM)
        arena_raise_oom(scratch);
    if (!stream)
        return;
    arena_defer(scratch, close_directory, stream);
    for (const struct dirent *entry; paths->count <= MAX_PATHS && (entry = readdir(stream));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            fnmatch(part, entry->d_name, FNM_PERIOD) == 0)
            VEC_PUSH(probe->scratch, paths,
                     path_join(probe->scratch, directory, str_from_c(entry->d_name)));
    arena_free(scratch);
}

static void add_existing_path(Probe *probe, Str path, StrVec *paths)
{
    struct stat status;
    if (lstat(resolve_path(probe, path), &status) == 0)
        VEC_PUSH(probe->scratch, paths, path);
}

static StrVec filter_directories(Probe *probe, StrVec paths)
{
    StrVec directories = {};
    VEC_EACH (path, &paths)
        if (is_directory(resolve_path(probe, *path)))
            VEC_PUSH(probe->scratch, &directories, path_join(probe->scratch, *path, STR("")));
    return directories;
}

/* glob(3) looks users up for `~`, which a static program cannot do. */
static int probe_expand_glob(lua_State *lua)
{
    Probe *probe = begin_call(lua);
    Str pattern = check_c_text(lua, 1);
    luaL_argcheck(lua, pattern.len && pattern.len < PATH_MAX, 1, "it is empty or too long");
    bool directories_only = str_has_suffix(pattern, STR("/"));
    StrVec paths = {};
    VEC_PUSH(probe->scratch, &paths, str_slice(pattern, 0, pattern.ptr[0] == '/'));
    for (Str part; str_next_token(&pattern, "/", &part);) {
        const char *component_pattern = arena_copy_c_string(probe->scratch, part);
        StrVec next_paths = {};
        VEC_EACH (path, &paths) {
            sandbox_get_remaining_ms(lua);
            if (strpbrk(component_pattern, "*?[\\"))
                add_matches(probe, *path, component_pattern, &next_paths);
            else
                add_existing_path(probe, path_join(probe->scratch, *path, part), &next_paths);
            if (next_paths.count > MAX_PATHS)
                sandbox_stop(lua, "the pattern matches more than the limit of 1,000,000 paths");
        }
        paths = next_paths;
    }
    if (directories_only)
        paths = filter_directories(probe, paths);
    VEC_SORT(&paths, str_compare_indirect);
    lua_createtable(lua, (int)paths.count, 0);
    for (size_t i = 0; i < paths.count; i++) {
        sandbox_push_text(lua, paths.items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static void set_integer(lua_State *lua, const char *key, int64_t value)
{
    lua_pushinteger(lua, value);
    lua_setfield(lua, -2, key);
}

static int probe_measure_disk(lua_State *lua)
{
    Probe *probe = begin_call(lua);
    Str path = check_c_text(lua, 1);
    struct statvfs disk = {};
    bool exists = statvfs(resolve_path(probe, path), &disk) == 0;
    if (!exists && errno != ENOENT && errno != ENOTDIR)
        return luaL_error(lua, "cannot measure %s: %s", path.ptr, strerror(errno));
    lua_createtable(lua, 0, 3);
    set_integer(lua, "total_mb", (int64_t)((uint64_t)disk.f_blocks * disk.f_frsize >> 20));
    set_integer(lua, "free_mb", (int64_t)((uint64_t)disk.f_bavail * disk.f_frsize >> 20));
    lua_pushboolean(lua, exists);
    lua_setfield(lua, -2, "exists");
    return 1;
}

static int probe_match_regex(lua_State *lua)
{
    Probe *probe = begin_call(lua);
    Str text = sandbox_check_text(lua, 1), error_message;
    Regex *regex = regex_compile(probe->scratch, sandbox_check_text(lua, 2), 0, &error_message);
    if (!regex)
        return luaL_argerror(lua, 2, arena_copy_c_string(probe->scratch, error_message));
    RegexResult result = regex_match(regex, text, 0);
    Str failure = regex_get_error(regex);
    if (failure.ptr)
        return luaL_error(lua, "the regular expression cannot be matched: %s", failure.ptr);
    if (result == REGEX_ABORTED)
        sandbox_stop(lua, "the regular expression exceeds the backtracking limit");
    if (result == REGEX_NO_MATCH) {
        lua_pushnil(lua);
        return 1;
    }
    size_t count = regex_get_group_count(regex), first = count > 1;
    luaL_checkstack(lua, (int)count, "too many groups");
    for (size_t i = first; i < count; i++) {
        Str group = regex_get_group(regex, i);
        if (group.ptr)
            sandbox_push_text(lua, group);
        else
            lua_pushnil(lua);
    }
    return (int)(count - first);
}

/* argv consists of the Lua arguments, or of the items of a single table argument. */
static StrVec check_argv(lua_State *lua, Arena *arena)
{
    if (lua_istable(lua, 1) && lua_gettop(lua) == 1) {
        lua_Unsigned count = lua_rawlen(lua, 1);
        luaL_argcheck(lua, count <= MAX_ARGUMENTS, 1, "too many arguments");
        luaL_checkstack(lua, (int)count, "too many arguments");
        for (lua_Unsigned i = 1; i <= count; i++)
            lua_rawgeti(lua, 1, (lua_Integer)i);
        lua_remove(lua, 1);
    }
    StrVec argv = {};
    size_t size = 0;
    for (int i = 1; i == 1 || i <= lua_gettop(lua); i++) {
        VEC_PUSH(arena, &argv, check_c_text(lua, i));
        size += VEC_LAST(&argv).len;
        luaL_argcheck(lua, size <= LIMIT_VALUE_BYTES, i, "the command line is too long");
    }
    return argv;
}

static int probe_run_command(lua_State *lua)
{
    Probe *probe = begin_call(lua);
    Command command = {.argv = check_argv(lua, probe->scratch),
                       .timeout_ms = sandbox_get_remaining_ms(lua),
                       .memory_limit = LIMIT_RUN_BYTES};
    const char *program = lua_tostring(lua, 1);
    ProcessResult result = process_run(probe->scratch, &command);
    if (result.termination == PROCESS_NOT_STARTED)
        return push_failure(lua, program, strerror(result.code));
    if (result.termination == PROCESS_STATUS_LOST)
        return push_failure(lua, program,
                            process_describe_termination(probe->scratch, &result).ptr);
    if (result.termination == PROCESS_TIMED_OUT)
        sandbox_stop(lua, nullptr);
    if (result.termination == PROCESS_OUTPUT_LIMIT_EXCEEDED)
        sandbox_stop(lua, str_printf(probe->scratch, "%s %s", program,
                                     process_describe_termination(probe->scratch, &result).ptr)
                              .ptr);
    lua_createtable(lua, 0, 3);
    set_integer(lua, "status", result.code + (result.termination == PROCESS_SIGNALLED ? 128 : 0));
    sandbox_push_text(lua, result.out);
    lua_setfield(lua, -2, "stdout");
    sandbox_push_text(lua, result.err);
    lua_setfield(lua, -2, "stderr");
    return 1;
}

void probe_push_library(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"disk", probe_measure_disk}, {"glob", probe_expand_glob}, {"link", probe_read_link},
        {"match", probe_match_regex}, {"read", probe_read_file},   {"run", probe_run_command},
    };
    sandbox_push_library(lua, functions, COUNT(functions));
}
