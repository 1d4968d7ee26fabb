/* features.h - the one table of behaviour that depends on the release; see features.def. Code
 * tests a feature, never a version number. */
#ifndef MACROC_RELEASE_FEATURES_H
#define MACROC_RELEASE_FEATURES_H

#include "classad/classad.h"
#include "release/release.h"

typedef enum {
#define FEATURE(name, ...) FEATURE_##name,
#define CLASSAD_FEATURE FEATURE
#include "release/features.def"
#undef CLASSAD_FEATURE
#undef FEATURE
} Feature;

bool version_has_feature(Version version, Feature feature);

static inline bool release_has_feature(const Release *release, Feature feature)
{
    return version_has_feature(release->version, feature);
}

/* Returns the release from which `feature` is present in all later ones or, for a feature that was
 * removed, the first release without it. */
Version feature_get_boundary(Feature feature);

/* Returns the flags that make classad/ behave as `release` does. */
AdDialect release_get_dialect(const Release *release);

#endif
