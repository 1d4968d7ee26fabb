/* harness.h - what tests share: an arena, a scratch directory, and runs of the built program.
 * Test programs start in the project's root; $MACROC names the program under test. */
#ifndef MACROC_TESTS_HARNESS_H
#define MACROC_TESTS_HARNESS_H

#include "base/buf.h"
#include "base/process.h"
#include "diag/source.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A test's state, given by TEST() and run_rows(). */
typedef struct {
    Arena *arena;
    const void *row;       /* in run_rows(), this test's row */
    const char *directory; /* an empty directory, removed after the test */
    StrVec environment;    /* NAME=VALUE, passed to programs beside PATH */
    Str input;             /* standard input of programs */
} Fixture;

typedef struct {
    int status; /* the exit status, or 128 plus the signal */
    const char *out, *err;
} RunResult;

int fixture_set_up(void **state);
int fixture_tear_down(void **state);

#define TEST(function) cmocka_unit_test_setup_teardown(function, fixture_set_up, fixture_tear_down)

/* Runs `test` once for each row, as a test named by the row's first member, a C string. */
int run_rows(const char *group, const void *rows, size_t count, size_t size,
             CMUnitTestFunction test);
#define RUN_ROWS(rows, test) run_rows(#rows, rows, COUNT(rows), sizeof((rows)[0]), test)

/* `name` is relative to the scratch directory. Writing creates missing parent directories. */
const char *get_scratch_path(Fixture *fixture, const char *name);
void write_file(Fixture *fixture, const char *name, const char *text);
void write_bytes(Fixture *fixture, const char *name, Str bytes);
const char *read_file(Fixture *fixture, const char *name); /* NULL if it does not exist */

/* Return the absolute path and the content of the project file `name`. */
const char *get_project_path(Fixture *fixture, const char *name);
const char *read_project_file(Fixture *fixture, const char *name);

/* Copies the contents of project directory `name` to the scratch directory, world-readable. */
void copy_project_directory(Fixture *fixture, const char *name);

/* Programs run in the scratch directory. `argv` ends with NULL. */
RunResult run_program(Fixture *fixture, const char *const *argv);
RunResult run_macroc(Fixture *fixture, const char *const *argv);
#define MACROC(fixture, ...) run_macroc(fixture, (const char *const[]){__VA_ARGS__, nullptr})

/* Runs `script` with sh, where `macroc` is the program under test. */
RunResult run_shell(Fixture *fixture, const char *script);

/* Starts a script that caps its address space, in KiB. A sanitizer needs all of it. */
#if defined(SANITIZES_ADDRESSES) || defined(SANITIZES_THREADS)
#define CAP_MEMORY(kib) ""
#else
#define CAP_MEMORY(kib) "ulimit -v " #kib ";"
#endif

/* Advances `*seed` and returns a pseudorandom number below `bound`. */
uint32_t generate_random(uint64_t *seed, uint32_t bound);

/* The start of a span, computed by a naive scan as a reference. */
typedef struct {
    uint32_t line, column;
} Position;
Position compute_position(Span span);

#define assert_status(run, expected) check_status(run, expected, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_not_contains(text, part) check_contains(text, part, false, __FILE__, __LINE__)
#define assert_str(fixture, actual, expected)                                                      \
    assert_string_equal(arena_copy_c_string((fixture)->arena, actual), expected)

void check_status(RunResult run, int expected, const char *file, int line);
void check_contains(const char *text, const char *part, bool should_contain, const char *file,
                    int line);

#endif
