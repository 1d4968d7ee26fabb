/* process.h - run a program without a shell, with limits on time, memory and output. */
#ifndef MACROC_BASE_PROCESS_H
#define MACROC_BASE_PROCESS_H

#include "base/vec.h"

typedef struct {
    StrVec argv;              /* the program, searched for in PATH, and its arguments */
    char *const *environment; /* NULL: that of this process */
    const char *directory;    /* NULL: the working directory */
    Str input;                /* its standard input */
    int timeout_ms;           /* 0: LIMIT_RUN_SECONDS */
    size_t output_limit;      /* for each stream; 0: LIMIT_SOURCE_BYTES */
    size_t memory_limit;      /* of its writable memory; 0: none */
} Command;

typedef enum {
    PROCESS_EXITED,                /* `code` is the exit status */
    PROCESS_SIGNALLED,             /* `code` is the signal */
    PROCESS_NOT_STARTED,           /* `code` is an errno value */
    PROCESS_STATUS_LOST,           /* the program that embeds macroc reaps all children */
    PROCESS_TIMED_OUT,             /* `code` is the limit in milliseconds */
    PROCESS_OUTPUT_LIMIT_EXCEEDED, /* `code` is the limit in MiB */
} ProcessTermination;

typedef struct {
    ProcessTermination termination;
    int code;
    Str out, err; /* both NUL-terminated */
} ProcessResult;

/* Runs `command` and waits for it. If it exceeds a limit, its process group is killed. */
[[nodiscard]] ProcessResult process_run(Arena *arena, const Command *command);

static inline bool process_has_succeeded(const ProcessResult *result)
{
    return result->termination == PROCESS_EXITED && result->code == 0;
}

/* Returns a phrase to follow the program's name, such as "exited with status 3". */
Str process_describe_termination(Arena *arena, const ProcessResult *result);

#endif
