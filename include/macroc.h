/* macroc.h - read, check and compile HTCondor configuration. libmacroc(3) is the manual.
 *
 * Only one thread may use a handle at a time; handles share no state.
 * No call prints or exits. */
#ifndef MACROC_H
#define MACROC_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct macroc macroc;

typedef enum {
    MACROC_OK = 0,         /* there may be warnings */
    MACROC_BAD_CONFIG = 1, /* the configuration or the facts have errors */
    MACROC_TROUBLE = 2,    /* invalid usage, or an input could not be read */
    MACROC_UNDEFINED = 3,  /* the knob is not defined, or is empty */
    MACROC_NO_MEMORY = 4   /* there are no findings, and the call may be retried */
} macroc_status;

typedef enum { MACROC_NOTE, MACROC_WARNING, MACROC_ERROR } macroc_severity;

/* Later releases may add members at the end. */
typedef struct {
    macroc_severity severity;
    const char *rule, *message;
    const char *help; /* the suggested fix, or NULL */
    const char *file; /* NULL if it has no location; line and column are then 0 */
    unsigned line, column;
} macroc_finding;

/* Returns the version of the library, a static string. */
const char *macroc_version(void);

/* Returns a new handle, or NULL if out of memory. */
macroc *macroc_new(void);

/* Frees `handle` and its findings. `handle` may be NULL. */
void macroc_free(macroc *handle);

/* Sets the long option `name` of `macroc compile`, without its dashes. `value` is NULL for a flag.
 */
macroc_status macroc_set_option(macroc *handle, const char *name, const char *value);

/* Sets the host fact `name`. A NULL `value` declares that it exists, with an unknown value. */
macroc_status macroc_set_fact(macroc *handle, const char *name, const char *value);

/* Loads the `count` paths in `inputs`: the root file or directory, then further ones. If `count` is
 * 0, loads the local machine's configuration. */
macroc_status macroc_load(macroc *handle, const char *const *inputs, size_t count);

/* Sets `*value` to the value of `knob` for the daemon `subsystem` and `local_name`, which may be
 * NULL. The caller frees it with free(3). It is NULL unless the result is MACROC_OK. */
macroc_status macroc_get(macroc *handle, const char *knob, const char *subsystem,
                         const char *local_name, char **value);

/* Sets `*text` to the flat file. The caller frees it with free(3). It is NULL unless the result is
 * MACROC_OK. */
macroc_status macroc_compile(macroc *handle, char **text);

/* Returns the finding at `index` of the last call that returned a macroc_status, or NULL if `index`
 * is out of range. It is valid until the next such call. */
const macroc_finding *macroc_finding_at(const macroc *handle, size_t index);

/* Returns all of those findings as the command line prints them, valid for the same time. */
const char *macroc_report(const macroc *handle);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
