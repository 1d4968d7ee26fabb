/* An INI, YAML, script or directory inventory, which only Ansible reads correctly. */
#include "base/limits.h"
#include "base/process.h"
#include "host/host_source.h"

#include <unistd.h>

constexpr int TIMEOUT_MILLISECONDS = 300'000; /* Ansible needs minutes for 10,000 hosts */
constexpr int MAX_VARIABLE_DIRECTORY_DEPTH = 4;

/* Returns `word` quoted for a POSIX shell. */
static Str quote_for_shell(Arena *arena, Str word)
{
    Buf quoted = {.arena = arena};
    bool needs_quotes = false;
    buf_add_char(&quoted, '\'');
    for (size_t i = 0; i < word.len; i++) {
        needs_quotes |= !is_word_char(word.ptr[i]) && !str_has_char(STR("./-"), word.ptr[i]);
        buf_add(&quoted, word.ptr[i] == '\'' ? STR("'\\''") : str_slice(word, i, i + 1));
    }
    buf_add_char(&quoted, '\'');
    return needs_quotes ? buf_finish(&quoted) : word;
}

/* Returns whether `path`, or a file below it, is not world-readable or is encrypted as a whole.
 * Ansible decrypts such a file, so its output does not show which values were secret. */
static bool has_private_file(Arena *arena, Str path, int depth)
{
    struct stat status;
    FileContent content;
    if (stat(path.ptr, &status))
        return false;
    if (!(status.st_mode & (S_ISDIR(status.st_mode) ? S_IXOTH : S_IROTH)) ||
        depth > MAX_VARIABLE_DIRECTORY_DEPTH)
        return true;
    ArenaMark mark = arena_get_mark(arena);
    bool is_private = !file_read(arena, path.ptr, LIMIT_SOURCE_BYTES, &content) &&
                      str_has_prefix(content.text, STR("$ANSIBLE_VAULT;"));
    for (ListingKind kind = LIST_FILES; S_ISDIR(status.st_mode) && kind <= LIST_SUBDIRECTORIES;
         kind++) {
        StrVec names = {};
        provider_list_directory(nullptr, arena, path, kind, &names);
        VEC_EACH (name, &names)
            is_private =
                is_private || (name->ptr[0] != '.' &&
                               has_private_file(arena, path_join(arena, path, *name), depth + 1));
    }
    arena_rewind(arena, mark);
    return is_private;
}

static bool has_private_variables(const HostSource *source)
{
    Arena *arena = source->arena;
    Str directory = path_get_directory(arena, source->path);
    return has_private_file(arena, source->path, 0) ||
           (!S_ISDIR(source->status.st_mode) &&
            (has_private_file(arena, path_join(arena, directory, STR("group_vars")), 1) ||
             has_private_file(arena, path_join(arena, directory, STR("host_vars")), 1)));
}

/* By default Ansible only warns about a malformed inventory, and lists the hosts before the error.
 */
static char *const *build_environment(Arena *arena)
{
    static const char strict[][48] = {"ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED=true",
                                      "ANSIBLE_INVENTORY_UNPARSED_FAILED=true"};
    VEC(char *) variables = {};
    for (char **variable = environ; *variable; variable++)
        VEC_PUSH(arena, &variables, *variable);
    for (size_t i = 0; i < COUNT(strict); i++) /* Python keeps the first of duplicates */
        VEC_PUSH(arena, &variables, arena_copy_c_string(arena, str_from_c(strict[i])));
    VEC_PUSH(arena, &variables, nullptr);
    return variables.items;
}

static void read_output(HostSource *source, Str text)
{
    Source output = {SOURCE_STREAM,
                     STR_JOIN(source->arena, STR("<ansible-inventory "), source->path, STR(">")),
                     text,
                     .mode = source->status.st_mode & S_IROTH ? 0644 : 0600,
                     .owner = source->status.st_uid,
                     .group = source->status.st_gid};
    YamlError error;
    const YamlNode *root = yaml_read_document(source->arena, text, 0, &error);
    source->validator.source = source_redact(source->arena, &output);
    if (root)
        host_source_read_inventory(source, &output, root, has_private_variables(source));
    else
        validator_report_error(&source->validator,
                               (Span){source->validator.source, error.start, error.end}, "%.*s",
                               STR_ARG(error.message));
}

void host_source_run_ansible(HostSource *source)
{
    Arena *arena = source->arena;
    bool is_stream = !S_ISREG(source->status.st_mode) && !S_ISDIR(source->status.st_mode);
    Str path = STR_JOIN(arena, source->path.ptr[0] == '-' ? STR("./") : STR(""), source->path);
    Str command_line =
        STR_JOIN(arena, STR("ansible-inventory -i "),
                 is_stream ? STR("FILE") : quote_for_shell(arena, path), STR(" --list"));
    CommandPolicy policy =
        is_stream || source->provider ? COMMANDS_UNAVAILABLE : source->options->command_policy;
    if (policy != COMMANDS_ALLOWED) {
        Finding *finding = validator_report_error(
            &source->validator, (Span){}, "%s is an Ansible inventory, which only Ansible can read",
            is_stream ? source->validator.source->name.ptr : source->path.ptr);
        finding_add_help(finding, "pipe `%s` to `--pool -`, or save its output as the pool%s",
                         command_line.ptr,
                         policy == COMMANDS_DISABLED ? "; --allow-commands runs it" : "");
        return;
    }
    Str argv[] = {STR("ansible-inventory"), STR("-i"), path, STR("--list")};
    ProcessResult result = process_run(arena, &(Command){{argv, COUNT(argv), COUNT(argv)},
                                                         build_environment(arena),
                                                         .timeout_ms = TIMEOUT_MILLISECONDS});
    if (process_has_succeeded(&result)) {
        read_output(source, result.out);
        return;
    }
    /* Ansible's messages quote the inventory, so they are not copied. */
    finding_add_help(validator_report_error(&source->validator, (Span){}, "ansible-inventory %.*s",
                                            STR_ARG(process_describe_termination(arena, &result))),
                     "run `%s` to see the cause", command_line.ptr);
}
