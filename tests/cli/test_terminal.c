/* What the program shows on a terminal: the progress of a pool, and colour.
 *
 * One host takes longer than the progress delay, and one core takes the hosts in order, so
 * the first progress line is the same however fast the machine is. */
#include "support/harness.h"

#include <fcntl.h>
#include <sched.h>
#include <termios.h>
#include <unistd.h>

#define COMPILE "macroc compile c --pool pool.yaml --allow-commands -o out"
#define PROGRESS "\r16 of 20 hosts\r\033[K"
#define CHANGED "changed: 20 of 20 files in out\n"
#define WRAPPED_FINDING                                                                            \
    "c:1:10: warning: `NOPE` is not defined, so it expands to nothing [undefined-macro]\n"         \
    "  1 | LOG = /$(NOPE)\n    |          ^^^^\nnote: LOG becomes `/`\n"                           \
    "help: set it, or write `$(NOPE:DEFAULT)`\n      if it may be missing\n"

static const struct ChangeRow {
    const char *name, *script; /* $TTY is the terminal */
    int status;
    const char *terminal_output,
        *out; /* a prefix of the terminal output, unless empty; all of stdout */
} rows[] = {
    {"progress is erased before the result", COMPILE " >$TTY 2>&1", 0, PROGRESS CHANGED, ""},
    {"progress stays out of the result", COMPILE " 2>$TTY", 0, PROGRESS, CHANGED},
    {"progress is erased before an error",
     "echo 'error : no' >>c; NO_COLOR=1 " COMPILE " >$TTY 2>&1", 1, PROGRESS "c:4:1: error: ", ""},
    {"no progress in a pipe", COMPILE " 2>&1 >$TTY", 0, CHANGED, ""},
    {"no progress on a dumb terminal", "TERM=dumb " COMPILE " 2>$TTY", 0, "", CHANGED},
    {"lint's notes wrap at the terminal's width",
     "echo 'LOG = /$(NOPE)' >c; stty cols 40 <$TTY; NO_COLOR=1 macroc lint c >$TTY", 0,
     WRAPPED_FINDING, ""},
    {"so do those on standard error",
     "echo 'LOG = /$(NOPE)' >c; stty cols 40 <$TTY; NO_COLOR=1 macroc compile c --check 2>$TTY", 0,
     WRAPPED_FINDING, ""},
    {"a pipe is not wrapped",
     "echo 'LOG = /$(NOPE)' >c; stty cols 40 <$TTY; macroc lint c 2>$TTY | grep -c 'set "
     "it.*missing'",
     0, "checked", "1\n"},
    {"colour", "macroc get -c c NOPE 2>$TTY", 1, "\033[", ""},
    {"no colour on a dumb terminal", "TERM=dumb macroc get -c c NOPE 2>$TTY", 1, "macroc: ", ""},
};

/* Returns the master side of the pseudoterminal. */
static int open_terminal(Fixture *fixture)
{
    int screen = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_true(screen >= 0);
    struct termios settings;
    assert_int_equal(grantpt(screen) || unlockpt(screen) || tcgetattr(screen, &settings), 0);
    cfmakeraw(&settings);
    assert_int_equal(tcsetattr(screen, TCSANOW, &settings), 0);
    VEC_PUSH(fixture->arena, &fixture->environment,
             str_printf(fixture->arena, "TTY=%s", ptsname(screen)));
    return screen;
}

static void test_terminal_output_matches(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    write_file(fixture, "c", "if $(IS_SLOW:false)\n  include command : sleep 0.6\nendif\n");
    write_file(fixture, "pool.yaml", "hosts:\n  a: {IS_SLOW: true}\n  b[01-19]:\n");
    int screen = open_terminal(fixture);
    RunResult run = run_shell(fixture, row->script);
    Buf terminal_output = {.arena = fixture->arena};
    char bytes[256];
    for (ssize_t count; (count = read(screen, bytes, sizeof bytes)) > 0;)
        buf_add(&terminal_output, (Str){bytes, (size_t)count});
    close(screen);

    assert_status(run, row->status);
    assert_string_equal(run.out, row->out);
    if (*row->terminal_output && terminal_output.len > strlen(row->terminal_output))
        terminal_output.len = strlen(row->terminal_output);
    assert_str(fixture, buf_get_str(&terminal_output), row->terminal_output);
}

int main(void)
{
    cpu_set_t one_core;
    CPU_ZERO(&one_core);
    CPU_SET((size_t)sched_getcpu(), &one_core);
    return sched_setaffinity(0, sizeof one_core, &one_core) ||
           RUN_ROWS(rows, test_terminal_output_matches);
}
