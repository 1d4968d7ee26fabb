#include "driver/unknown_releases.h"

#include <pthread.h>

/* A fixed capacity, so that no allocation can fail while `mutex` is locked. */
constexpr size_t MAX_RELEASES = 16;

struct UnknownReleases {
    pthread_mutex_t mutex;
    Version versions[MAX_RELEASES + 1]; /* the lowest ones, in ascending order */
    size_t count;
    bool is_truncated;
};

UnknownReleases *unknown_releases_new(Arena *arena)
{
    UnknownReleases *set = NEW(arena, UnknownReleases);
    *set = (UnknownReleases){.mutex = PTHREAD_MUTEX_INITIALIZER};
    return set;
}

void unknown_releases_record(UnknownReleases *set, const Release *release)
{
    if (release_has_exact_table(release))
        return;
    pthread_mutex_lock(&set->mutex);
    size_t index = 0;
    while (index < set->count && version_compare(set->versions[index], release->version) < 0)
        index++;
    if (index == set->count || version_compare(set->versions[index], release->version) != 0) {
        memmove(&set->versions[index + 1], &set->versions[index],
                (set->count - index) * sizeof(Version));
        set->versions[index] = release->version;
        if (set->count < MAX_RELEASES)
            set->count++;
        else
            set->is_truncated = true;
    }
    pthread_mutex_unlock(&set->mutex);
}

void unknown_releases_describe(UnknownReleases *set, Buf *out)
{
    for (size_t i = 0; i < set->count; i++) {
        Release release = release_get_by_version(set->versions[i]);
        buf_printf(out,
                   "no table for HTCondor %d.%d.%d: used that of %d.%d.%d (see `macroc release "
                   "import`)\n",
                   VERSION_ARG(release.version), VERSION_ARG(release_get_table_version(&release)));
    }
    if (set->is_truncated)
        buf_add_c(out, "further releases have no table either\n");
}
