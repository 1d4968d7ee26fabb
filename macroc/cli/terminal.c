#include "cli/terminal.h"

#include "base/file.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

constexpr size_t MIN_WIDTH = 60;
constexpr size_t MAX_WIDTH = 120;

/* Returns whether `descriptor` is a terminal that supports escape sequences. */
static bool is_capable_terminal(int descriptor)
{
    return !str_equal(str_from_c(getenv("TERM")), STR("dumb")) && isatty(descriptor);
}

bool is_color_enabled(const Options *options, int descriptor)
{
    Str when = options->color;
    if (str_equal(when, STR("always")) || str_equal(when, STR("never")))
        return when.ptr[0] == 'a';
    return !str_from_c(getenv("NO_COLOR")).len && is_capable_terminal(descriptor);
}

size_t get_terminal_width(int descriptor)
{
    struct winsize size;
    if (ioctl(descriptor, TIOCGWINSZ, &size))
        return 0;
    return size.ws_col ? size.ws_col : TERMINAL_DEFAULT_WIDTH;
}

static OutputStyle detect_output_style(const Options *options)
{
    size_t terminal_width = get_terminal_width(STDOUT_FILENO);
    size_t width = terminal_width ? MAX(terminal_width, MIN_WIDTH) : TERMINAL_DEFAULT_WIDTH;
    return (OutputStyle){MIN(width, MAX_WIDTH), is_color_enabled(options, STDOUT_FILENO),
                         terminal_width};
}

static void show_progress(size_t done_count, size_t host_count)
{
    if (!is_capable_terminal(STDERR_FILENO))
        return;
    if (done_count == host_count)
        (void)descriptor_write(STDERR_FILENO, STR("\r\033[K"));
    else
        dprintf(STDERR_FILENO, "\r%zu of %zu hosts", done_count, host_count);
}

const Frontend terminal_frontend = {detect_output_style, show_progress};
