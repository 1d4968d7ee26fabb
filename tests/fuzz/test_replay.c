/* Each input in tests/fuzz/inputs/TARGET goes through that fuzz target. */
#include "base/file.h"
#include "base/limits.h"
#include "fuzz/fuzz_run.h"
#include "support/harness.h"

#include <glob.h>
#include <unistd.h>

typedef struct {
    const char *path;
} Row;

static void test_corpus_input_passes(void **state)
{
    Fixture *fixture = *state;
    const char *path = ((const Row *)fixture->row)->path;
    const char *root = get_project_path(fixture, ".");
    const FuzzTarget *target =
        fuzz_find_target(path_get_basename(path_get_directory(fixture->arena, str_from_c(path))));
    FileContent input;
    assert_non_null(target);
    assert_int_equal(file_read(fixture->arena, path, LIMIT_SOURCE_BYTES, &input), 0);
    assert_int_equal(chdir(fixture->directory), 0);
    const char *failure = fuzz_run_input(fixture->arena, target, input.text);
    assert_int_equal(chdir(root), 0);
    if (failure)
        fail_msg("%s", failure);
}

int main(void)
{
    glob_t paths;
    if (glob("tests/fuzz/inputs/*/*", 0, nullptr, &paths))
        return 1;
    int failed =
        run_rows("inputs", paths.gl_pathv, paths.gl_pathc, sizeof(Row), test_corpus_input_passes);
    globfree(&paths);
    return failed;
}
