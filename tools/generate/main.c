#include "base/file.h"
#include "base/limits.h"
#include "generate/generate.h"

void exit_with_error(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args); /* NOLINT(clang-analyzer-valist.Uninitialized): just started */
    va_end(args);
    fputc('\n', stderr);
    exit(1);
}

Str read_input(Arena *arena, const char *path)
{
    FileContent content;
    int error = file_read(arena, path, LIMIT_SOURCE_BYTES, &content);
    if (error)
        exit_with_error("%s: %s", path, file_describe_error(error));
    return content.text;
}

void emit_pool(const char *declaration, const TextPool *pool)
{
    printf("%s =\n\"", declaration);
    for (size_t i = 0; i < pool->bytes.len; i++) {
        char c = pool->bytes.ptr[i];
        if (c >= ' ' && c <= '~' && !strchr("\"\\?", c))
            putchar(c);
        else
            printf("\\%03o", (unsigned char)c);
        if (i % 80 == 79)
            printf("\"\n\"");
    }
    printf("\";\n");
}

void emit_slots(const char *name, NameIndex index)
{
    printf("static const uint32_t %s[] = {\n", name);
    for (size_t i = 0; i <= index.mask; i++)
        printf("%#x,%s", index.slots[i], i % 8 == 7 ? "\n" : "");
    printf("};\n");
}

int main(int argc, char **argv)
{
    if (argc != 3 || (strcmp(argv[1], "catalog") != 0 && strcmp(argv[1], "releases") != 0))
        exit_with_error("usage: generate catalog|releases STDLIB");
    Arena arena = {};
    printf("/* Generated from stdlib/ by tools/generate. */\n");
    if (strcmp(argv[1], "catalog") == 0)
        generate_catalog(&arena, argv[2]);
    else
        generate_releases(&arena, argv[2]);
    arena_free(&arena);
    if (fflush(stdout) != 0 || ferror(stdout))
        exit_with_error("generate: cannot write the tables");
    return 0;
}
