/* compilation.h - checks a Config with the lint rules, and writes the text of its flat file. */
#ifndef MACROC_DRIVER_COMPILATION_H
#define MACROC_DRIVER_COMPILATION_H

#include "driver/target.h"
#include "flat/flat.h"
#include "flat/output.h"
#include "lint/check.h"

/* Threads may share a Compilation. */
typedef struct {
    FlatOptions flat;
    Checker *checker; /* NULL with --no-lint */
} Compilation;

/* Initializes `compilation` from `options`. Returns false after adding errors to the findings
 * of `invocation`. */
[[nodiscard]] bool compilation_open(Invocation *invocation, const Options *options,
                                    Compilation *compilation);

/* Appends the flat file for the current host of `cached->config` to `text`. Returns false, and
 * `text` is invalid, if `findings` then has an error. `cached->user_data` must be NULL, or as the
 * previous call left it. */
[[nodiscard]] bool compile_host(const Compilation *compilation, CachedConfig *cached, Buf *text,
                                Findings *findings);

/* Loads the single host of `target` into `cached`, and calls compile_host(). Returns false after
 * adding errors to the invocation's findings. */
[[nodiscard]] bool compile_target(const Compilation *compilation, Target *target,
                                  CachedConfig *cached, Buf *text);

/* Returns who may read the sources of the text that compile_host() last wrote for `cached`. */
SourcePermissions compilation_get_source_permissions(const CachedConfig *cached);

#endif
