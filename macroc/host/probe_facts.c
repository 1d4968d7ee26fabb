#include "host/probe_facts.h"

#include "host/probe_library.h"

#include <fnmatch.h>

#define FACTS_COMMENT STR("-- Facts:")

static bool has_matching_glob(Arena *arena, Str globs, const char *name)
{
    for (Str glob; str_next_item(&globs, &glob);)
        if (fnmatch(arena_copy_c_string(arena, glob), name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

const char *probe_find_by_fact(Arena *arena, Str name)
{
    Arena *scratch = arena_create_child(arena);
    const char *terminated_name = arena_copy_c_string(scratch, name), *probe_name = nullptr;
    for (const BuiltinProbe *probe = builtin_probes; probe->name.len && !probe_name; probe++) {
        Str rest = probe->text;
        for (Str line; str_split_first(&rest, '\n', &line) && str_has_prefix(line, STR("--"));)
            if (str_has_prefix(line, FACTS_COMMENT) &&
                has_matching_glob(scratch, str_skip(line, FACTS_COMMENT.len), terminated_name))
                probe_name = probe->name.ptr;
    }
    arena_free(scratch);
    return probe_name;
}
