#include "base/overwrite.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static int write_content(int descriptor, Str text)
{
    int error = lseek(descriptor, 0, SEEK_SET) ? errno : descriptor_write(descriptor, text);
    if (!error && (ftruncate(descriptor, (off_t)text.len) || fsync(descriptor)))
        return errno;
    return error;
}

int file_overwrite(const char *path, Str old_text, Str new_text)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    sigset_t all_signals;
    sigset_t previous_mask;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_BLOCK, &all_signals, &previous_mask);
    int error = write_content(descriptor, new_text);
    /* If the file could not grow, the old text may be restored only by truncating it. */
    if (error && write_content(descriptor, old_text) && ftruncate(descriptor, (off_t)old_text.len))
        error = errno;
    close(descriptor);
    pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
    return error;
}
