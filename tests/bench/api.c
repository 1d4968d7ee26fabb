/* Loads a tree through the C API, compiles it, and gets a value, as a caller would. */
#include <macroc.h>

#include <stdlib.h>

int main(int argc, char **argv)
{
    macroc *handle = macroc_new();
    char *text = nullptr;
    char *value = nullptr;
    int failed = !handle || macroc_load(handle, (const char *const *)argv + 1, (size_t)argc - 1) ||
                 macroc_compile(handle, &text) ||
                 macroc_get(handle, "START", "STARTD", nullptr, &value);
    free(text);
    free(value);
    macroc_free(handle);
    return failed;
}
