/* The libFuzzer entry point. $FUZZ_TARGET names the target, and $FUZZ_DIRECTORY a directory to
 * make. That becomes the working directory, so give libFuzzer absolute paths. */
#include "base/file.h"
#include "fuzz/fuzz_run.h"

#include <stdio.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const FuzzTarget *initialize_target(void)
{
    const FuzzTarget *target = fuzz_find_target(str_from_c(getenv("FUZZ_TARGET")));
    const char *directory = getenv("FUZZ_DIRECTORY");
    /* Each run empties the directory, so it must be a new one. */
    if (!target || !directory || mkdir(directory, 0700) || chdir(directory)) {
        fputs("set FUZZ_TARGET to a target, and FUZZ_DIRECTORY to a directory to make\n", stderr);
        exit(2);
    }
    return target;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const FuzzTarget *target;
    target = target ? target : initialize_target();
    Arena arena = {};
    const char *failure = fuzz_run_input(&arena, target, (Str){(const char *)data, size});
    if (failure) {
        fprintf(stderr, "PROPERTY: %s\n", failure);
        abort();
    }
    arena_free(&arena);
    return 0;
}
