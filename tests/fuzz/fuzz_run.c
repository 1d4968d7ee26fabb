#include "fuzz/fuzz_run.h"

#include "base/file.h"
#include "cli/commands.h"
#include "diag/text.h"
#include "driver/option_table.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#define FILE_SEPARATOR "\n--- "

enum { MAX_FILES = 12, MAX_NAME_LENGTH = 60 };

static const FuzzTarget targets[] = {
    {"classad", nullptr, fuzz_classad},           {"config", "condor_config", fuzz_config},
    {"fix", "condor_config", fuzz_fix},           {"hosts", "hosts.yaml", fuzz_hosts},
    {"slots", "condor_config", fuzz_slots},       {"embedded", "input.yaml", fuzz_embedded},
    {"template", "condor_config", fuzz_template}, {"discovery", "condor_config", fuzz_discovery},
};

/* None of these writes a file, runs a program or leaves the directory. */
static const char *const safe_options[][2] = {
    {"native", ""},
    {"annotate", ""},
    {"strict", ""},
    {"release", "10.1.0"},
    {"release", "23.0.3"},
    {"release", "24.0.10"},
    {"keep", "A"},
    {"declare", "B"},
    {"base", "base"},
    {"map", "/etc/condor=."},
    {"templates", "templates"},
    {"baseline", "baseline"},
    {"subsystem", "STARTD"},
    {"local-name", "two"},
    {"color", "always"},
    {"format", "json"},
    {"format", "yaml"},
    {"format", "sarif"},
    {"format", "github"},
    {"format", "gitlab"},
    {"format", "markdown"},
};

const FuzzTarget *fuzz_find_target(Str name)
{
    for (size_t i = 0; i < COUNT(targets); i++)
        if (str_equal(name, str_from_c(targets[i].name)))
            return &targets[i];
    return nullptr;
}

void fuzz_record_failure(FuzzRun *fuzz_run, const char *format, ...)
{
    static char message[8192];
    if (fuzz_run->failure)
        return;
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    fuzz_run->failure = message;
}

void fuzz_write_file(FuzzRun *fuzz_run, Str name, Str text)
{
    char *path = arena_copy_c_string(fuzz_run->arena, name);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0755);
        *slash = '/';
    }
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    if (file < 0)
        return;
    if (descriptor_write(file, text))
        fuzz_record_failure(fuzz_run, "cannot write %s", path);
    close(file);
}

static bool is_safe_relative_path(Str name)
{
    for (size_t i = 0; i < name.len; i++) {
        bool starts_component = !i || name.ptr[i - 1] == '/';
        if (!is_word_char(name.ptr[i]) &&
            (starts_component || !str_has_char(STR("./-~"), name.ptr[i])))
            return false;
    }
    return name.len && name.len <= MAX_NAME_LENGTH;
}

static void unpack_bundle(FuzzRun *fuzz_run, Str name)
{
    Str rest = fuzz_run->input;
    for (size_t count = 0; count < MAX_FILES; count++) {
        size_t end = str_find(rest, STR(FILE_SEPARATOR));
        Str text = end == STR_NONE ? rest : str_slice(rest, 0, end);
        if (str_equal(name, STR("options")))
            fuzz_run->options = text;
        else if (is_safe_relative_path(name))
            fuzz_write_file(fuzz_run, name, text);
        if (end == STR_NONE)
            return;
        rest = str_skip(rest, end + strlen(FILE_SEPARATOR));
        if (!str_split_first(&rest, '\n', &name))
            return;
    }
}

static int remove_child_entry(const char *path, const struct stat *status, int kind,
                              struct FTW *walk)
{
    (void)status;
    (void)kind;
    return walk->level ? remove(path) : 0;
}

const char *fuzz_run_input(Arena *arena, const FuzzTarget *target, Str input)
{
    FuzzRun fuzz_run = {.arena = arena_create_child(arena), .input = input, .options = STR("")};
    if (target->main_file)
        unpack_bundle(&fuzz_run, str_from_c(target->main_file));
    target->run(&fuzz_run);
    arena_free(fuzz_run.arena);
    if (target->main_file && nftw(".", remove_child_entry, 16, FTW_DEPTH | FTW_PHYS))
        fuzz_record_failure(&fuzz_run, "cannot empty the scratch directory");
    return fuzz_run.failure;
}

static void add_safe_options(FuzzRun *fuzz_run, Options *options)
{
    for (size_t i = 0; fuzz_run->options.len && i < COUNT(safe_options); i++) {
        const OptionRow *row = option_find(str_from_c(safe_options[i][0]));
        Str value = str_from_c(safe_options[i][1]);
        if (str_find(fuzz_run->options, value.len ? value : str_from_c(row->name)) != STR_NONE &&
            option_is_applicable(row, options->command) && !option_is_set(options, row))
            option_set(fuzz_run->arena, options, row, value);
    }
}

Invocation *fuzz_parse_command(FuzzRun *fuzz_run, const char *line)
{
    Arena *arena = fuzz_run->arena;
    VEC(char *) argv = {};
    for (Str word, rest = str_printf(arena, "macroc %s", line); str_next_token(&rest, " ", &word);)
        VEC_PUSH(arena, &argv, arena_copy_c_string(arena, word));
    Invocation *invocation = NEW(arena, Invocation);
    *invocation = (Invocation){arena, .out = {.arena = arena}, .findings = {.arena = arena},
                               .summary = {.arena = arena}};
    optind = 0; /* resets getopt */
    if (!arguments_parse(invocation, (int)argv.count, argv.items))
        abort();
    add_safe_options(fuzz_run, &invocation->options);
    return invocation;
}

bool fuzz_invoke_command(FuzzRun *fuzz_run, Invocation *invocation)
{
    const char *command_name = command_get_name(invocation->options.command);
    int status = command_run(invocation);
    Findings *findings = &invocation->findings;
    VEC_EACH (finding, &findings->list) {
        Span span = (*finding)->span;
        if (span.source && (span.start > span.end || span.end > span.source->text.len))
            fuzz_record_failure(fuzz_run, "%s: a finding of %s lies outside its file", command_name,
                                (*finding)->rule);
    }
    findings_sort(findings);
    if (findings->list.count)
        findings_render_text(&(Buf){.arena = fuzz_run->arena}, findings, false);
    if (status != EXIT_OK && !findings->list.count && !invocation->out.len &&
        !invocation->options.diff)
        fuzz_record_failure(fuzz_run, "%s: it fails without a word", command_name);
    return status == EXIT_OK && !findings_count(findings, SEVERITY_ERROR);
}

Invocation *fuzz_run_command(FuzzRun *fuzz_run, const char *line)
{
    Invocation *invocation = fuzz_parse_command(fuzz_run, line);
    return fuzz_invoke_command(fuzz_run, invocation) ? invocation : nullptr;
}
