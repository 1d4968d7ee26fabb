/* Runs one command, prints its output and findings, and computes the exit status. */
#include "base/file.h"
#include "cli/commands.h"
#include "cli/complete.h"
#include "cli/terminal.h"
#include "diag/text.h"
#include "driver/project.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

typedef struct {
    Invocation invocation;
    int argc;
    char **argv;
    int status;
} Program;

static int dispatch_command(Program *program)
{
    Invocation *invocation = &program->invocation;
    const Options *options = &invocation->options;
    if (program->argc > 1 && strcmp(program->argv[1], "--complete") == 0) {
        complete_write_candidates(&invocation->out, (size_t)program->argc - 2, program->argv + 2);
        return EXIT_OK;
    }
    if (!arguments_parse(invocation, program->argc, program->argv))
        return EXIT_USAGE_OR_IO;
    if (options->version) {
        buf_add_c(&invocation->out, "macroc " MACROC_VERSION "\n");
        return EXIT_OK;
    }
    if (options->help || options->command == COMMAND_COUNT) {
        help_write_text(options->help ? &invocation->out : &invocation->summary, options->command);
        return options->help ? EXIT_OK : EXIT_USAGE_OR_IO;
    }
    if (!project_apply_options(invocation))
        return EXIT_USAGE_OR_IO;
    Str color = options->color;
    if (color.len && !str_equal(color, STR("auto")) && !str_equal(color, STR("always")) &&
        !str_equal(color, STR("never")))
        return report_usage_error(invocation, "--color is auto, always or never, not `%s`",
                                  color.ptr);
    return command_run(invocation);
}

static void run_invocation(void *context)
{
    Program *program = context;
    Invocation *invocation = &program->invocation;
    Findings *findings = &invocation->findings;
    program->status = dispatch_command(program);
    int error = descriptor_write(STDOUT_FILENO, buf_get_str(&invocation->out));
    if (error == EPIPE) /* as under `| head`, which needs no message */
        program->status = EXIT_USAGE_OR_IO;
    else if (error)
        findings_add(findings, SEVERITY_ERROR, RULE_IO, (Span){},
                     "cannot write to standard output: %s", strerror(error));

    program->status = invocation_get_status(invocation, program->status);
    Buf report = {.arena = invocation->arena};
    findings_sort(findings);
    if (findings->list.count)
        findings_render_wrapped(&report, findings,
                                is_color_enabled(&invocation->options, STDERR_FILENO),
                                get_terminal_width(STDERR_FILENO));
    buf_add(&report, buf_get_str(&invocation->summary));
    (void)descriptor_write(STDERR_FILENO, buf_get_str(&report));
}

int main(int argc, char **argv)
{
    Arena arena = {};
    Program program = {{&arena, .out = {.arena = &arena}, .findings = {.arena = &arena},
                        .summary = {.arena = &arena}, .frontend = &terminal_frontend},
                       argc,
                       argv,
                       EXIT_OK};
    /* A closed pipe or a limit on file size is then an error like any other, and is cleaned up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* if the caller ignored it, exit statuses would be lost */
    if (!arena_try(&arena, run_invocation, &program)) {
        arena_free(&arena); /* which removes temporary files */
        (void)descriptor_write(STDERR_FILENO, STR("macroc: error: out of memory\n"));
        program.status = EXIT_USAGE_OR_IO;
    }
    exit(program.status); /* the system frees the arena faster than we could */
}
