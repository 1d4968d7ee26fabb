/* replace_directory.h - locking between processes that write to one directory. Both kinds of lock
 * are on the directory itself, so they leave no lock file and are released when the process
 * exits. */
#ifndef MACROC_BASE_REPLACE_DIRECTORY_H
#define MACROC_BASE_REPLACE_DIRECTORY_H

#include "base/str.h"

typedef struct {
    char text[48];
} TemporaryName;

/* Returns an id that distinguishes this run's temporary files from those of other runs. */
uint32_t generate_run_id(void);

/* Returns a file name that HTCondor ignores: it starts with a dot and ends with a tilde. */
TemporaryName format_temporary_name(uint32_t run_id, size_t serial);

/* Sleeps briefly and increments `*retry_count`, which starts at 0. Returns false once the retries
 * total a few seconds. */
[[nodiscard]] bool sleep_before_retry(unsigned *retry_count);

/* Locks the open `directory` exclusively. Returns false on timeout, which is needed because anyone
 * who can read a directory can lock it. */
[[nodiscard]] bool directory_acquire_lock(int directory);

/* Marks `run_id` as live until `directory` is closed, and removes the temporary files of terminated
 * runs. */
void directory_remove_stale_files(int directory, uint32_t run_id);

#endif
