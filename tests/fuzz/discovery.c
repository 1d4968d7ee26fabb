/* A bundle as a repository, whose `options` file is its .gitignore. Roles are unique, and a tree
 * has at least one input and no file twice. */
#include "source/discovery.h"
#include "base/map.h"
#include "fuzz/fuzz_run.h"

void fuzz_discovery(FuzzRun *fuzz_run)
{
    Arena *arena = fuzz_run->arena;
    fuzz_write_file(fuzz_run, STR(".gitignore"), fuzz_run->options);
    Discovery discovery = discovery_find_trees(arena, STR("."), &(Findings){.arena = arena});
    Map roles = {.arena = arena};
    VEC_EACH (tree, &discovery.trees) {
        if (!tree->role.len || !map_add(&roles, tree->role))
            fuzz_record_failure(fuzz_run, "the role `%s` is empty or repeated", tree->role.ptr);
        if (!tree->inputs.count)
            fuzz_record_failure(fuzz_run, "the role `%s` has no input", tree->role.ptr);
        Map paths = {.arena = arena, .is_case_sensitive = true};
        VEC_EACH (file, &tree->files)
            if (!map_add(&paths, file->path))
                fuzz_record_failure(fuzz_run, "%s is twice in one tree", file->path.ptr);
    }
}
