/* Each HTCondor program names libcondor_utils_X_Y_Z.so within its first pages. Reading that takes
 * fewer system calls than listing a library directory, and works in every distribution's layout. */
#include "release/release.h"

#include <fcntl.h>
#include <unistd.h>

constexpr int CHUNK_BYTES = 20 << 10;
constexpr int OVERLAP_BYTES = 64;
constexpr int SEARCHED_BYTES = 1 << 20;

/* Packages first, then the directories where a tarball is usually unpacked. */
static const char *const prefixes[] = {"usr", "usr/local", "usr/local/condor", "opt/condor",
                                       "opt/htcondor"};

static bool find_version(Str bytes, Version *version)
{
    const Str stem = STR("libcondor_utils_");
    for (size_t offset; (offset = str_find(bytes, stem)) != STR_NONE;) {
        bytes = str_skip(bytes, offset + stem.len);
        char number[OVERLAP_BYTES / 2];
        size_t len = str_find(str_slice(bytes, 0, sizeof number), STR(".so"));
        if (len == STR_NONE)
            continue;
        for (size_t i = 0; i < len; i++)
            number[i] = (char)(bytes.ptr[i] == '_' ? '.' : bytes.ptr[i]);
        if (version_parse((Str){number, len}, version))
            return true;
    }
    return false;
}

static bool read_version(int program, Version *version)
{
    char chunk[CHUNK_BYTES];
    for (off_t offset = 0; offset < SEARCHED_BYTES; offset += CHUNK_BYTES - OVERLAP_BYTES) {
        ssize_t len = pread(program, chunk, sizeof chunk, offset);
        if (len <= 0)
            return false;
        if (find_version((Str){chunk, (size_t)len}, version))
            return true;
    }
    return false;
}

bool release_find_installed_under(Arena *arena, Str root, Version *version)
{
    for (size_t i = 0; i < COUNT(prefixes); i++) {
        Str path =
            STR_JOIN(arena, root, STR("/"), str_from_c(prefixes[i]), STR("/bin/condor_config_val"));
        int program = open(path.ptr, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (program < 0)
            continue;
        bool found = read_version(program, version);
        close(program);
        if (found)
            return true;
    }
    return false;
}

bool release_find_installed(Arena *arena, Version *version)
{
    return release_find_installed_under(arena, STR(""), version);
}
