/* fuzz_run.h - one input, given to one fuzz target, in this process.
 *
 * An input is a bundle of files. A line "--- NAME" starts a file, and what precedes the first such
 * line is the target's main file. They are unpacked in the working directory, which is emptied
 * afterwards. A file named `options` turns on those of a fixed set of options that it mentions. */
#ifndef MACROC_TESTS_FUZZ_RUN_H
#define MACROC_TESTS_FUZZ_RUN_H

#include "driver/command.h"

typedef struct {
    Arena *arena;
    Str input, options;
    const char *failure; /* the first property that did not hold */
} FuzzRun;

typedef struct {
    const char *name;
    const char *main_file; /* NULL if the input is not a bundle */
    void (*run)(FuzzRun *fuzz_run);
} FuzzTarget;

void fuzz_classad(FuzzRun *fuzz_run);
void fuzz_config(FuzzRun *fuzz_run);
void fuzz_discovery(FuzzRun *fuzz_run);
void fuzz_embedded(FuzzRun *fuzz_run);
void fuzz_fix(FuzzRun *fuzz_run);
void fuzz_hosts(FuzzRun *fuzz_run);
void fuzz_slots(FuzzRun *fuzz_run);
void fuzz_template(FuzzRun *fuzz_run);

/* Returns the target called `name`, or NULL. */
const FuzzTarget *fuzz_find_target(Str name);

/* The working directory must be an empty scratch directory. Returns the failure, or NULL. */
const char *fuzz_run_input(Arena *arena, const FuzzTarget *target, Str input);

void fuzz_record_failure(FuzzRun *fuzz_run, const char *format, ...) PRINTF_LIKE(2);

/* A file that the bundle may have replaced by a directory is skipped. */
void fuzz_write_file(FuzzRun *fuzz_run, Str name, Str text);

/* Parses `line`, adding the bundle's options that the command accepts. Arguments have one space
 * between them. */
Invocation *fuzz_parse_command(FuzzRun *fuzz_run, const char *line);

/* Runs `invocation`, and checks and renders its findings. Returns false if it failed. */
bool fuzz_invoke_command(FuzzRun *fuzz_run, Invocation *invocation);

/* Parses and runs `line`. Returns NULL if it failed. */
Invocation *fuzz_run_command(FuzzRun *fuzz_run, const char *line);

#endif
