#include "report/releases.h"

#include "release/release.h"
#include "report/terminal_writer.h"

constexpr int LABEL_WIDTH = 7;

void releases_write_text(Buf *out)
{
    TerminalWriter writer = terminal_writer_new(out, TERMINAL_DEFAULT_WIDTH - 1, false);
    for (size_t i = 0; i < release_count_known(); i++) {
        Version version = release_get_known(i).version;
        if (!i || !version_has_same_series(version, release_get_known(i - 1).version)) {
            Str label = str_printf(writer.arena, "%d.%d:", version.major, version.minor);
            terminal_begin_indented(&writer, 0, LABEL_WIDTH + 1);
            terminal_printf(&writer, STYLE_PLAIN, "%-*s", LABEL_WIDTH, label.ptr);
        }
        terminal_printf(&writer, STYLE_PLAIN, " %d.%d.%d", VERSION_ARG(version));
    }
    terminal_end_line(&writer);
}
