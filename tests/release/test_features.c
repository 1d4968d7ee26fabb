/* The boundaries of the feature table: the releases on both sides of each kind of range. */
#include "release/features.h"
#include "support/harness.h"

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that rows read best */
static const struct FeatureRow {
    const char *name;
    Feature feature;
    const char *with, *without; /* lists of versions */
    Version boundary;
} features[] = {
    {"since",
     FEATURE_CGROUP_MEMORY_LIMIT,
     "23.6.1 23.10.1 24.0.1 99.0",
     "23.0.28 23.5.2",
     {23, 6, 1}},
    {"parent cgroup",
     FEATURE_PARENT_CGROUP_MEMORY_LIMIT,
     "24.8.1 25.0.1",
     "24.0.23 24.7.3",
     {24, 8, 1}},
    {"backport",
     FEATURE_EMPTY_BLOCK,
     "23.0.6 23.0.999999 23.5.2",
     "10.9.0 23.0.4 23.1.0 23.4.0",
     {23, 5, 2}},
    {"before", FEATURE_BRACKETED_TRANSFORMS, "0.0 25.0.13 25.7.2", "25.8.2 25.14.1", {25, 8, 2}},
    {"between",
     FEATURE_CHOICE_SKIPS_EMPTY_ARGUMENTS,
     "23.9.6 25.12.2",
     "23.8.1 25.13.2",
     {25, 13, 2}},
};

static void assert_versions(const char *versions, Feature feature, bool expected)
{
    Str rest = str_from_c(versions);
    for (Str number; str_next_item(&rest, &number);) {
        Version version;
        assert_true(version_parse(number, &version));
        assert_int_equal(version_has_feature(version, feature), expected);
    }
}

static void test_feature_ranges_match(void **state)
{
    const struct FeatureRow *row = ((Fixture *)*state)->row;
    assert_versions(row->with, row->feature, true);
    assert_versions(row->without, row->feature, false);
    assert_int_equal(version_compare(feature_get_boundary(row->feature), row->boundary), 0);
}

static void test_dialect_lists_missing_features(void **state)
{
    (void)state;
    assert_int_equal(release_get_dialect(&(Release){.version = {25, 14, 1}}), 0);
    AdDialect backported = release_get_dialect(&(Release){.version = {10, 0, 9}});
    AdDialect branched_earlier = release_get_dialect(&(Release){.version = {10, 1, 0}});
    assert_int_equal(branched_earlier & ~backported,
                     AD_FEATURE_SUBSET_MATCH | AD_FEATURE_LISTS_SKIP_UNDEFINED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_dialect_lists_missing_features)};
    return cmocka_run_group_tests(tests, nullptr, nullptr) +
           RUN_ROWS(features, test_feature_ranges_match);
}
