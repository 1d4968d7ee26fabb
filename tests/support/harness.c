#include "support/harness.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/utf8.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

enum { RUN_TIMEOUT_MILLISECONDS = 300000 };

int fixture_set_up(void **state)
{
    Arena *arena = calloc(1, sizeof *arena);
    if (!arena)
        return -1;
    Fixture *fixture = NEW(arena, Fixture);
    fixture->arena = arena;
    fixture->row = *state;
    fixture->directory = mkdtemp(arena_copy_c_string(arena, STR("/tmp/macroc-test-XXXXXX")));
    *state = fixture;
    /* As an input, a directory of mode 0700 would make every source private. */
    return fixture->directory ? chmod(fixture->directory, 0755) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

int fixture_tear_down(void **state)
{
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    int result = nftw(fixture->directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    arena_free(arena);
    free(arena);
    return result;
}

int run_rows(const char *group, const void *rows, size_t count, size_t size,
             CMUnitTestFunction test)
{
    Arena arena = {};
    struct CMUnitTest *tests = NEW_ARRAY(&arena, struct CMUnitTest, count);
    for (size_t i = 0; i < count; i++) {
        const void *row = (const char *)rows + i * size;
        tests[i] = (struct CMUnitTest){*(const char *const *)row, test, fixture_set_up,
                                       fixture_tear_down, (void *)row};
    }
    int failed = count ? _cmocka_run_group_tests(group, tests, count, nullptr, nullptr) : 1;
    arena_free(&arena);
    return failed;
}

const char *get_scratch_path(Fixture *fixture, const char *name)
{
    return path_make_absolute(fixture->arena, str_from_c(fixture->directory), str_from_c(name)).ptr;
}

void write_bytes(Fixture *fixture, const char *name, Str bytes)
{
    char *path = arena_copy_c_string(fixture->arena, str_from_c(get_scratch_path(fixture, name)));
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0755);
        *slash = '/';
    }
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    assert_int_equal(descriptor_write(descriptor, bytes), 0);
    assert_true(descriptor >= 0 && close(descriptor) == 0);
}

void write_file(Fixture *fixture, const char *name, const char *text)
{
    write_bytes(fixture, name, str_from_c(text));
}

const char *read_file(Fixture *fixture, const char *name)
{
    FileContent content;
    int error = file_read(fixture->arena, get_scratch_path(fixture, name), LIMIT_ALL_VALUES_BYTES,
                          &content);
    return error ? nullptr : content.text.ptr;
}

const char *get_project_path(Fixture *fixture, const char *name)
{
    char root[4096];
    assert_non_null(getcwd(root, sizeof root));
    return path_make_absolute(fixture->arena, str_from_c(root), str_from_c(name)).ptr;
}

const char *read_project_file(Fixture *fixture, const char *name)
{
    const char *text = read_file(fixture, get_project_path(fixture, name));
    if (!text)
        fail_msg("cannot read %s", name);
    return text;
}

void copy_project_directory(Fixture *fixture, const char *name)
{
    const char *const copy[] = {"sh", "-c", "cp -R \"$0\"/. . && chmod -R a+rX,u+w .",
                                get_project_path(fixture, name), nullptr};
    assert_status(run_program(fixture, copy), 0);
}

static const char *get_program_path(Fixture *fixture)
{
    const char *path = getenv("MACROC");
    return get_project_path(fixture, path ? path : "build/macroc");
}

static char **build_environment(Fixture *fixture)
{
    static const char *const inherited_names[] = {"ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"};
    Arena *arena = fixture->arena;
    char **variables =
        NEW_ARRAY(arena, char *, fixture->environment.count + COUNT(inherited_names) + 2);
    size_t count = 0;
    VEC_EACH (variable, &fixture->environment)
        variables[count++] = arena_copy_c_string(arena, *variable);
    Str directory = path_get_directory(arena, str_from_c(get_program_path(fixture)));
    variables[count++] = (char *)str_printf(arena, "PATH=%s:%s", directory.ptr, getenv("PATH")).ptr;
    for (size_t i = 0; i < COUNT(inherited_names); i++)
        if (getenv(inherited_names[i]))
            variables[count++] =
                (char *)str_printf(arena, "%s=%s", inherited_names[i], getenv(inherited_names[i]))
                    .ptr;
    return variables;
}

static RunResult run_argv(Fixture *fixture, const char *program, const char *const *argv)
{
    Command command = {.environment = build_environment(fixture),
                       .directory = fixture->directory,
                       .input = fixture->input,
                       .timeout_ms = RUN_TIMEOUT_MILLISECONDS,
                       .output_limit = LIMIT_ALL_VALUES_BYTES};
    VEC_PUSH(fixture->arena, &command.argv, str_from_c(program));
    for (; *argv; argv++)
        VEC_PUSH(fixture->arena, &command.argv, str_from_c(*argv));
    ProcessResult result = process_run(fixture->arena, &command);
    if (result.termination != PROCESS_EXITED && result.termination != PROCESS_SIGNALLED)
        fail_msg("%s %s", program, process_describe_termination(fixture->arena, &result).ptr);
    int status = result.termination == PROCESS_EXITED ? result.code : 128 + result.code;
    return (RunResult){status, result.out.ptr, result.err.ptr};
}

RunResult run_program(Fixture *fixture, const char *const *argv)
{
    return run_argv(fixture, argv[0], argv + 1);
}

RunResult run_macroc(Fixture *fixture, const char *const *argv)
{
    return run_argv(fixture, get_program_path(fixture), argv);
}

RunResult run_shell(Fixture *fixture, const char *script)
{
    return run_argv(fixture, "sh", (const char *const[]){"-c", script, nullptr});
}

uint32_t generate_random(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % bound;
}

void check_status(RunResult run, int expected, const char *file, int line)
{
    if (run.status == expected)
        return;
    print_error("exit status %d, not %d\n%.400s%.500s\n", run.status, expected, run.out, run.err);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, bool should_contain, const char *file,
                    int line)
{
    if (text && (strstr(text, part) != nullptr) == should_contain)
        return;
    print_error("%s: %s\n", should_contain ? "missing" : "unexpected", part);
    print_error("in: %s\n", text ? text : "(nothing)");
    _fail(file, line);
}

Position compute_position(Span span)
{
    Str before = str_slice(span.source->text, utf8_get_bom_length(span.source->text), span.start);
    Position position = {1, 1};
    Str line;
    while (str_split_first(&before, '\n', &line))
        position.line++;
    position.column += (uint32_t)utf8_count_characters(line);
    return position;
}
