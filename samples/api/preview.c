/* Shows VM_MEMORY and the flat file of a tree, on a host with the given memory.
 *
 *     cc -o preview preview.c $(pkg-config --cflags --libs macroc)
 *     ./preview ../vm-memory 8192
 */
#include <macroc.h>

#include <stdio.h>
#include <stdlib.h>

static void print_findings(const macroc *handle)
{
    const macroc_finding *finding;
    for (size_t i = 0; (finding = macroc_finding_at(handle, i)); i++) {
        if (finding->file)
            fprintf(stderr, "%s, line %u: ", finding->file, finding->line);
        fprintf(stderr, "%s (%s)\n", finding->message, finding->rule);
    }
}

static macroc_status preview(macroc *handle, const char *tree, const char *megabytes)
{
    macroc_status status;
    char *text;
    if ((status = macroc_set_option(handle, "any-host", NULL)) ||
        (status = macroc_set_fact(handle, "DETECTED_MEMORY", megabytes)) ||
        (status = macroc_load(handle, &tree, 1)))
        return status;

    status = macroc_get(handle, "VM_MEMORY", "STARTD", NULL, &text);
    if (status != MACROC_OK && status != MACROC_UNDEFINED)
        return status;
    printf("# The startd's VM_MEMORY is %s.\n", text ? text : "not set");
    free(text);

    status = macroc_compile(handle, &text);
    if (status == MACROC_OK)
        fputs(text, stdout);
    free(text);
    return status;
}

int main(int count, char **words)
{
    if (count != 3) {
        fputs("usage: preview TREE MEGABYTES\n", stderr);
        return EXIT_FAILURE;
    }
    macroc *handle = macroc_new();
    macroc_status status = handle ? preview(handle, words[1], words[2]) : MACROC_NO_MEMORY;
    if (status == MACROC_NO_MEMORY)
        fputs("out of memory\n", stderr);
    else
        print_findings(handle);
    macroc_free(handle);
    return status == MACROC_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
