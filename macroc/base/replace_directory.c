#include "base/replace_directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#define PREFIX ".macroc-"

constexpr int RETRY_DELAY_NANOSECONDS = 2000000;
constexpr int MAX_RETRIES = 1500;

uint32_t generate_run_id(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return ((uint32_t)getpid() * 2654435761U ^ (uint32_t)now.tv_nsec) & INT32_MAX;
}

TemporaryName format_temporary_name(uint32_t run_id, size_t serial)
{
    TemporaryName name;
    snprintf(name.text, sizeof name.text, PREFIX "%08x-%zu~", run_id, serial);
    return name;
}

/* Returns false for a name that format_temporary_name() did not generate. */
static bool parse_run_id(const char *name, uint32_t *run_id)
{
    if (!str_has_prefix(str_from_c(name), STR(PREFIX)))
        return false;
    char *end;
    *run_id = (uint32_t)strtoul(name + strlen(PREFIX), &end, 16);
    return *end == '-' &&
           strcmp(name, format_temporary_name(*run_id, strtoul(end + 1, nullptr, 10)).text) == 0;
}

bool sleep_before_retry(unsigned *retry_count)
{
    return ++*retry_count <= MAX_RETRIES &&
           (nanosleep(&(struct timespec){0, RETRY_DELAY_NANOSECONDS}, nullptr) == 0 ||
            errno == EINTR);
}

bool directory_acquire_lock(int directory)
{
    unsigned retry_count = 0;
    while (flock(directory, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
        if (!sleep_before_retry(&retry_count))
            return false;
    return true;
}

/* A live run has a read lock on the directory's byte whose offset is its id. Unlike a process id,
 * that is valid across containers and is never reused by an unrelated process. */
static struct flock make_liveness_lock(uint32_t run_id, short type)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = run_id, .l_len = 1};
}

static bool has_run_exited(int directory, uint32_t run_id)
{
    struct flock lock = make_liveness_lock(run_id, F_WRLCK);
    return fcntl(directory, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
}

void directory_remove_stale_files(int directory, uint32_t run_id)
{
    struct flock lock = make_liveness_lock(run_id, F_RDLCK);
    fcntl(directory, F_OFD_SETLK, &lock);
    alignas(struct dirent64) char entries[16 << 10];
    for (ssize_t size; (size = getdents64(directory, entries, sizeof entries)) > 0;) {
        for (const char *next = entries; next < entries + size;) {
            const struct dirent64 *entry = (const void *)next;
            uint32_t owner;
            if (parse_run_id(entry->d_name, &owner) && has_run_exited(directory, owner))
                unlinkat(directory, entry->d_name, 0);
            next += entry->d_reclen;
        }
    }
}
