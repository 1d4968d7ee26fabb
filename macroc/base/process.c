#include "base/process.h"

#include "base/buf.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PIPE_STDOUT, PIPE_STDERR, PIPE_EXEC_ERROR, PIPE_COUNT };

typedef struct {
    const Command *command;
    pid_t pid;
    int input;
    int pipes[PIPE_COUNT][2];
    Buf received[PIPE_COUNT];
    int timeout_ms;
    int64_t deadline;
    size_t output_limit;
    ProcessResult result;
} ChildProcess;

static void close_descriptor(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* If a standard stream of this process is closed, `from` may equal `to`, and dup2() is then a
 * no-op. */
static bool redirect_descriptor(int from, int to)
{
    return dup2(from, to) >= 0 && fcntl(to, F_SETFD, 0) == 0;
}

[[noreturn]] static void exec_child(const ChildProcess *child, char *const *argv)
{
    const Command *command = child->command;
    struct rlimit memory = {command->memory_limit, command->memory_limit};
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* its own process group does not receive Ctrl-C */
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    sigset_t no_signals;
    sigemptyset(&no_signals);
    sigprocmask(SIG_SETMASK, &no_signals, nullptr);
    if (command->memory_limit)
        setrlimit(RLIMIT_DATA, &memory);
    if (redirect_descriptor(child->input, STDIN_FILENO) &&
        redirect_descriptor(child->pipes[PIPE_STDOUT][1], STDOUT_FILENO) &&
        redirect_descriptor(child->pipes[PIPE_STDERR][1], STDERR_FILENO) &&
        (!command->directory || chdir(command->directory) == 0))
        execvpe(argv[0], argv, command->environment ? command->environment : environ);
    int error = errno;
    (void)descriptor_write(child->pipes[PIPE_EXEC_ERROR][1],
                           (Str){(const char *)&error, sizeof error});
    _exit(127);
}

static int spawn_child(ChildProcess *child, char *const *argv)
{
    child->input = memfd_create("input", MFD_CLOEXEC);
    if (child->input < 0 || descriptor_write(child->input, child->command->input) ||
        lseek(child->input, 0, SEEK_SET) < 0)
        return errno;
    for (int i = 0; i < PIPE_COUNT; i++)
        if (pipe2(child->pipes[i], O_CLOEXEC))
            return errno;
    child->pid = fork();
    if (child->pid < 0)
        return errno;
    if (!child->pid)
        exec_child(child, argv);
    setpgid(child->pid, child->pid);
    for (int i = 0; i < PIPE_COUNT; i++)
        close_descriptor(&child->pipes[i][1]);
    return 0;
}

/* Returns PROCESS_EXITED once every pipe is closed. */
static ProcessTermination collect_output(ChildProcess *child)
{
    for (int open_count = PIPE_COUNT; open_count;) {
        struct pollfd poll_fds[PIPE_COUNT];
        for (int i = 0; i < PIPE_COUNT; i++)
            poll_fds[i] = (struct pollfd){.fd = child->pipes[i][0], .events = POLLIN};
        int64_t remaining_ms = child->deadline - clock_get_milliseconds();
        if (remaining_ms <= 0)
            return PROCESS_TIMED_OUT;
        poll(poll_fds, PIPE_COUNT, (int)remaining_ms);
        for (int i = 0; i < PIPE_COUNT; i++) {
            if (!poll_fds[i].revents)
                continue;
            Buf *text = &child->received[i];
            char *end = buf_reserve(text, 4096);
            ssize_t bytes_read = read(poll_fds[i].fd, end, text->capacity - text->len);
            text->len += bytes_read > 0 ? (size_t)bytes_read : 0;
            if (i != PIPE_EXEC_ERROR && text->len > child->output_limit)
                return PROCESS_OUTPUT_LIMIT_EXCEEDED;
            if (bytes_read == 0 || (bytes_read < 0 && errno != EINTR)) {
                close_descriptor(&child->pipes[i][0]);
                open_count--;
            }
        }
    }
    return PROCESS_EXITED;
}

static void wait_for_exit(ChildProcess *child)
{
    int status = 0;
    pid_t waited_pid;
    /* A program may close its streams and keep running, so the deadline still applies. */
    for (useconds_t delay_us = 50; !(waited_pid = waitpid(child->pid, &status, WNOHANG));
         delay_us += delay_us / 4) {
        if (clock_get_milliseconds() >= child->deadline) {
            child->result.termination = PROCESS_TIMED_OUT;
            return;
        }
        delay_us = delay_us < 20000 ? delay_us : 20000;
        usleep(delay_us);
    }
    child->pid = 0;
    if (waited_pid < 0) {
        child->result.termination = PROCESS_STATUS_LOST;
        return;
    }
    child->result.termination = WIFEXITED(status) ? PROCESS_EXITED : PROCESS_SIGNALLED;
    child->result.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
}

static void supervise_child(void *context)
{
    ChildProcess *child = context;
    child->result.termination = collect_output(child);
    if (child->result.termination == PROCESS_EXITED)
        wait_for_exit(child);
    if (child->result.termination == PROCESS_TIMED_OUT)
        child->result.code = child->timeout_ms;
    if (child->result.termination == PROCESS_OUTPUT_LIMIT_EXCEEDED)
        child->result.code = (int)(child->output_limit >> 20);
    if (child->received[PIPE_EXEC_ERROR].len == sizeof child->result.code) {
        child->result.termination = PROCESS_NOT_STARTED;
        memcpy(&child->result.code, child->received[PIPE_EXEC_ERROR].ptr,
               sizeof child->result.code);
    }
    child->result.out =
        (Str){buf_get_c_string(&child->received[PIPE_STDOUT]), child->received[PIPE_STDOUT].len};
    child->result.err =
        (Str){buf_get_c_string(&child->received[PIPE_STDERR]), child->received[PIPE_STDERR].len};
}

ProcessResult process_run(Arena *arena, const Command *command)
{
    char **argv = NEW_ARRAY(arena, char *, command->argv.count + 1);
    for (size_t i = 0; i < command->argv.count; i++)
        argv[i] = arena_copy_c_string(arena, command->argv.items[i]);
    ChildProcess child = {.command = command, .input = -1};
    child.timeout_ms = command->timeout_ms ? command->timeout_ms : LIMIT_RUN_SECONDS * 1000;
    child.deadline = clock_get_milliseconds() + child.timeout_ms;
    child.output_limit = command->output_limit ? command->output_limit : LIMIT_SOURCE_BYTES;
    for (int i = 0; i < PIPE_COUNT; i++) {
        child.pipes[i][0] = child.pipes[i][1] = -1;
        child.received[i].arena = arena;
    }
    int error = argv[0] ? spawn_child(&child, argv) : ENOENT;
    child.result = (ProcessResult){PROCESS_NOT_STARTED, error, STR(""), STR("")};
    bool has_memory = error || arena_try(arena, supervise_child, &child);
    if (child.pid > 0) {
        kill(-child.pid, SIGKILL);
        waitpid(child.pid, nullptr, 0);
    }
    close_descriptor(&child.input);
    for (int i = 0; i < PIPE_COUNT; i++) {
        close_descriptor(&child.pipes[i][0]);
        close_descriptor(&child.pipes[i][1]);
    }
    if (!has_memory)
        arena_raise_oom(arena);
    return child.result;
}

Str process_describe_termination(Arena *arena, const ProcessResult *result)
{
    switch (result->termination) {
    case PROCESS_EXITED:
        return str_printf(arena, "exited with status %d", result->code);
    case PROCESS_SIGNALLED:
        return str_printf(arena, "was terminated by signal %d", result->code);
    case PROCESS_NOT_STARTED:
        return str_printf(arena, "could not be started: %s", strerror(result->code));
    case PROCESS_STATUS_LOST:
        return STR("left no exit status, as this process ignores or handles SIGCHLD");
    case PROCESS_TIMED_OUT:
        return str_printf(arena, "exceeded the time limit of %g s", result->code / 1000.0);
    default:
        return str_printf(arena, "exceeded the output limit of %d MiB", result->code);
    }
}
