/* Which releases have a knob or an attribute: the columns `since` and `until`. */
#include "release/catalog_tables.h"

/* Before FIRST_EXACT_MAJOR, only the last patch release of these series was examined. The first
 * entry also represents all earlier releases. */
constexpr int FIRST_EXACT_MAJOR = 10;
static const Version sampled_series[] = {{7, 8, 0}, {8, 0, 0}, {8, 4, 0},
                                         {8, 8, 0}, {9, 0, 0}, {10, 0, 0}};

static Version unpack_version(PackedVersion packed)
{
    return (Version){packed.major, packed.minor, packed.patch};
}

static int compare_series(Version a, Version b)
{
    return version_compare((Version){a.major, a.minor, 0}, (Version){b.major, b.minor, 0});
}

/* Returns the number of sampled series before that of `release`, which is counted too if
 * `is_inclusive`. */
static size_t count_sampled_series(Version release, bool is_inclusive)
{
    size_t count = 0;
    while (count < COUNT(sampled_series) &&
           compare_series(sampled_series[count], release) < is_inclusive)
        count++;
    return count;
}

/* Returns the availability in a `release` before FIRST_EXACT_MAJOR, given the first `range`. */
static Availability get_sampled_availability(const ReleaseRange *range, Version release)
{
    Version since = unpack_version(range->since), until = unpack_version(range->until);
    if (until.major && compare_series(release, until) > 0) {
        bool is_removed = count_sampled_series(release, true) > count_sampled_series(until, true);
        return (Availability){is_removed ? KNOB_NO_LONGER_READ : KNOB_MAY_BE_READ, until};
    }
    if (compare_series(since, sampled_series[0]) <= 0 || compare_series(release, since) > 0)
        return (Availability){.presence = KNOB_IS_READ};
    bool is_later =
        since.patch || count_sampled_series(release, false) < count_sampled_series(since, false);
    return (Availability){is_later ? KNOB_NOT_YET_READ : KNOB_MAY_BE_READ, since};
}

static bool is_after_range(const ReleaseRange *range, Version release)
{
    Version until = unpack_version(range->until);
    return until.major &&
           (until.patch == END_OF_SERIES ? compare_series : version_compare)(release, until) > 0;
}

static Availability get_availability(size_t range_index, Version release)
{
    const ReleaseRange *first = &catalog_release_ranges[range_index], *range = first;
    if (release.major < FIRST_EXACT_MAJOR)
        return get_sampled_availability(range, release);
    for (; is_after_range(range, release); range++)
        if (range->is_last)
            return (Availability){KNOB_NO_LONGER_READ, unpack_version(range->until)};
    if (version_compare(release, unpack_version(range->since)) >= 0)
        return (Availability){.presence = KNOB_IS_READ};
    /* A gap follows either a removal within a series, or a backport to an older series. */
    if (range > first && range[-1].until.patch != END_OF_SERIES)
        return (Availability){KNOB_NO_LONGER_READ, unpack_version(range[-1].until)};
    return (Availability){KNOB_NOT_YET_READ, unpack_version(range->since)};
}

Availability knob_get_availability(const Knob *knob, Version release)
{
    return get_availability(knob->releases, release);
}

Availability attribute_get_availability(Str name, Version release)
{
    const AttributeRow *row = find_attribute_row(name);
    return row ? get_availability(row->releases, release)
               : (Availability){.presence = KNOB_MAY_BE_READ};
}

KnobPresence knob_get_presence(const Knob *knob, Version release)
{
    return knob->notes & NOTE_MACRO ? KNOB_IS_READ : knob_get_availability(knob, release).presence;
}

bool knob_get_last_series(const Knob *knob, Version *last)
{
    const ReleaseRange *range = &catalog_release_ranges[knob->releases];
    while (!range->is_last)
        range++;
    *last = unpack_version(range->until);
    return last->major;
}

Str format_release_boundary(Arena *arena, Version boundary)
{
    return boundary.patch == END_OF_SERIES || boundary.major < FIRST_EXACT_MAJOR
               ? str_printf(arena, "%d.%d", boundary.major, boundary.minor)
               : str_printf(arena, "%d.%d.%d", VERSION_ARG(boundary));
}
