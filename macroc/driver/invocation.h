/* invocation.h - one request, from the command line or through libmacroc, and its result. */
#ifndef MACROC_DRIVER_INVOCATION_H
#define MACROC_DRIVER_INVOCATION_H

#include "driver/options.h"
#include "report/terminal_writer.h"

typedef enum {
    EXIT_OK = 0,
    EXIT_BAD_CONFIG = 1,
    EXIT_USAGE_OR_IO = 2, /* invalid usage, or a failed read or write */
    EXIT_DIFFERENT = 3,
} ExitStatus;

typedef struct {
    size_t width; /* in columns */
    bool color;
    size_t terminal_width; /* unclamped; 0 if the output is not a terminal */
} OutputStyle;

/* The callbacks through which the driver reaches its caller's display. */
typedef struct {
    /* Returns the style of Invocation.out. Called only by commands that format text. */
    OutputStyle (*get_output_style)(const Options *options);
    /* Called periodically during a long pool walk, on the thread that runs the command. The last
     * call has `done_count` equal to `host_count`. */
    void (*show_progress)(size_t done_count, size_t host_count);
} Frontend;

typedef struct {
    Arena *arena;
    Options options;
    Buf out;                  /* the result, for standard output */
    Findings findings;        /* for standard error; see invocation_get_status() */
    Buf summary;              /* for standard error, after the findings */
    const Frontend *frontend; /* NULL for the default width, no colour and no progress */
    const Source *pool_input; /* the text of `--pool -` once it has been read, or NULL */
} Invocation;

#define RULE_USAGE "usage"

/* Adds an error of RULE_USAGE to the findings of `invocation`. Returns EXIT_USAGE_OR_IO. */
int report_usage_error(Invocation *invocation, const char *format, ...) PRINTF_LIKE(2);

/* Returns the index of --format in the NULL-terminated `names`, 0 if the option is absent, or -1
 * after a usage error. */
[[nodiscard]] int choose_format(Invocation *invocation, const char *const *names);

/* Returns `status`, raised to EXIT_BAD_CONFIG if the findings include an error, or to
 * EXIT_USAGE_OR_IO if they include RULE_IO or RULE_USAGE. */
[[nodiscard]] int invocation_get_status(const Invocation *invocation, int status);

/* Returns the width and colour setting of `invocation->out`. */
OutputStyle invocation_get_output_style(const Invocation *invocation);

/* Returns a writer that appends to `invocation->out` in that style. */
TerminalWriter invocation_open_writer(Invocation *invocation);

#endif
