/* handle.h - the state of a `macroc *`, and the wrapper of every libmacroc call. */
#ifndef MACROC_API_HANDLE_H
#define MACROC_API_HANDLE_H

#include "driver/target.h"

#include <locale.h>
#include <macroc.h>

/* The target, opened with the current options. */
typedef struct {
    Arena *arena;
    bool is_open;
    Target target;
    Findings findings; /* from target_open(); each later call repeats them */
} OpenedTarget;

/* The cached configuration of the daemon that macroc_get() last queried. */
typedef struct {
    Arena *arena;
    Config *config;
    Str subsystem, local_name;
} DaemonConfig;

struct macroc {
    Arena arena; /* owns the options and all other arenas */
    locale_t locale;
    Invocation invocation;
    Arena *inputs_arena;
    bool has_inputs;
    OpenedTarget opened;
    DaemonConfig daemon;

    Arena *call_arena; /* this and the following members are reset by the next call */
    VEC(macroc_finding) findings;
    const char *report;
};

typedef macroc_status HandleCallback(macroc *handle, void *arguments);

/* Runs `callback(handle, arguments)` in the C locale, and publishes the invocation's findings.
 * Returns its status as raised by invocation_get_status(), or MACROC_NO_MEMORY. */
[[nodiscard]] macroc_status handle_run_call(macroc *handle, HandleCallback *callback,
                                            void *arguments);

/* Frees the target and the cached configuration, so that the next call reads the sources again. */
void handle_close_target(macroc *handle);

#endif
