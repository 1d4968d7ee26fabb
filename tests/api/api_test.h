/* api_test.h - handles that work in the scratch directory, and end with the test. */
#ifndef MACROC_TESTS_API_TEST_H
#define MACROC_TESTS_API_TEST_H

#include "support/harness.h"

#include <macroc.h>
#include <unistd.h>

static inline void free_handle(void *handle)
{
    macroc_free(handle);
}

static inline void restore_working_directory(void *directory)
{
    assert_int_equal(chdir(directory), 0);
}

/* Changes directory until the test ends, and makes $MACROC absolute. */
static inline void enter_scratch_directory(Fixture *fixture)
{
    const char *program = getenv("MACROC");
    setenv("MACROC", get_project_path(fixture, program ? program : "build/macroc"), 1);
    arena_defer(fixture->arena, restore_working_directory, (void *)get_project_path(fixture, "."));
    assert_int_equal(chdir(fixture->directory), 0);
}

static inline macroc *new_handle(Fixture *fixture)
{
    macroc *handle = macroc_new();
    assert_non_null(handle);
    arena_defer(fixture->arena, free_handle, handle);
    return handle;
}

static inline macroc_status load_single_input(macroc *handle, const char *input)
{
    return macroc_load(handle, &input, 1);
}

/* Returns `text`, which is freed when the test ends. */
static inline const char *defer_free_string(Fixture *fixture, char *text)
{
    arena_defer(fixture->arena, free, text);
    return text;
}

static inline const char *get_knob_value(Fixture *fixture, macroc *handle, const char *knob)
{
    char *value;
    assert_int_equal(macroc_get(handle, knob, nullptr, nullptr, &value), MACROC_OK);
    return defer_free_string(fixture, value);
}

#endif
