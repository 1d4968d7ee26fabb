#include "release/features.h"

/* A version as one integer that sorts as versions do. */
typedef uint64_t VersionKey;
constexpr int PART_BITS = 20;
constexpr int MAX_PART = (1 << PART_BITS) - 1;
#define KEY(major, minor, patch)                                                                   \
    ((VersionKey)(major) << 2 * PART_BITS | (VersionKey)(minor) << PART_BITS | (VersionKey)(patch))

/* Half-open. An unused range is all zero, and so empty. */
typedef struct {
    VersionKey start, end;
} VersionRange;

#define NO_END UINT64_MAX
#define SINCE(x, y, z) {KEY(x, y, z), NO_END}
#define BEFORE(x, y, z) {0, KEY(x, y, z)}
#define BETWEEN(x, y, z, x2, y2, z2) {KEY(x, y, z), KEY(x2, y2, z2)}
#define BACKPORT(x, y, z) BETWEEN(x, y, z, x, (y) + 1, 0)

constexpr int MAX_RANGES = 2;

static const VersionRange feature_ranges[][MAX_RANGES] = {
#define FEATURE(name, ...) {__VA_ARGS__},
#define CLASSAD_FEATURE FEATURE
#include "release/features.def"
#undef CLASSAD_FEATURE
#undef FEATURE
};

static VersionKey encode_version(Version version)
{
    return KEY(version.major, version.minor, version.patch < MAX_PART ? version.patch : MAX_PART);
}

/* Inlined so that the ranges of a constant `feature` fold into comparisons. */
[[gnu::always_inline]] static inline bool is_in_ranges(VersionKey key, Feature feature)
{
    for (size_t i = 0; i < MAX_RANGES; i++)
        if (key >= feature_ranges[feature][i].start && key < feature_ranges[feature][i].end)
            return true;
    return false;
}

bool version_has_feature(Version version, Feature feature)
{
    return is_in_ranges(encode_version(version), feature);
}

Version feature_get_boundary(Feature feature)
{
    const VersionRange *last = &feature_ranges[feature][MAX_RANGES - 1];
    while (!last->end)
        last--;
    VersionKey key = last->end == NO_END ? last->start : last->end;
    return (Version){(int)(key >> 2 * PART_BITS), (int)(key >> PART_BITS & MAX_PART),
                     (int)(key & MAX_PART)};
}

AdDialect release_get_dialect(const Release *release)
{
    VersionKey key = encode_version(release->version);
    AdDialect missing = 0;
#define FEATURE(name, ...)
#define CLASSAD_FEATURE(name, ...)                                                                 \
    missing |= is_in_ranges(key, FEATURE_##name) ? 0 : AD_FEATURE_##name;
#include "release/features.def"
#undef CLASSAD_FEATURE
#undef FEATURE
    return missing;
}
