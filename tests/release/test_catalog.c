#include "release/catalog.h"
#include "release/pattern.h"
#include "support/harness.h"

#include <math.h>

static const Knob *find_knob(const char *name)
{
    return catalog_find_knob(str_from_c(name), str_hash_nocase(str_from_c(name)));
}

static Str get_name_or_empty(const Knob *knob)
{
    return knob ? knob_get_name(knob) : STR("");
}

static const struct FindRow {
    const char *name, *row;
} lookups[] = {
    {"num_cpus", "NUM_CPUS"},
    {"STARTD.NUM_CPUS", "NUM_CPUS"},
    {"STARTD.second.NUM_CPUS", "NUM_CPUS"},
    {"TEAM17_HOURS", ""},
    {"X", ""},
    {"STARTD.", ""},
    {"JOB_TRANSFORM_NAMES", "JOB_TRANSFORM_NAMES"},
    {"SCHEDD.job_transform_x", "JOB_TRANSFORM_<NAME>"},
    {"JOB_TRANSFORM_", ""},
    {"SLOT_TYPE_12", "SLOT_TYPE_<N>"},
    {"SLOT_TYPE_x", ""},
    {"SLOT_TYPE_1_PARTITIONABLE", "SLOT_TYPE_<N>_PARTITIONABLE"},
    {"SLOT_TYPE_1_Colour", "SLOT_TYPE_<N>_<NAME>"},
    {"MAX_NUM_SHARED_PORT_LOG", "MAX_NUM_<SUBSYS>_LOG"},
    {"STARTD_SECURITY_LOG", "<SUBSYS>_<LEVEL>_LOG"},
    {"TEAM_LOG", ""},
    {"SEC_ADVERTISE_STARTD_ENCRYPTION_MASTER", "SEC_<PERM>_ENCRYPTION"},
    {"GROUP_QUOTA_DYNAMIC_physics.START", "GROUP_QUOTA_DYNAMIC_<NAME>"},
    {"NEGOTIATOR.GROUP_QUOTA_a.b.c", "GROUP_QUOTA_<NAME>"},
    {"GROUP_ONE.NUM_CPUS", "NUM_CPUS"},
    {"MATLAB_LIMIT", ""},
};

static void test_lookup_finds_knob(void **state)
{
    Fixture *fixture = *state;
    const struct FindRow *row = fixture->row;
    assert_str(fixture, get_name_or_empty(find_knob(row->name)), row->row);
}

static void test_other_families_are_found(void **state)
{
    Fixture *fixture = *state;
    assert_str(fixture, get_name_or_empty(catalog_find_open_family(STR("NEGOTIATOR.MATLAB_LIMIT"))),
               "<NAME>_LIMIT");
    assert_null(catalog_find_open_family(STR("JOB_TRANSFORM_x")));
    assert_str(fixture,
               get_name_or_empty(catalog_find_daemon_family(STR("MINE_ARGS"), STR("mine"))),
               "<SUBSYS>_ARGS");
    assert_null(catalog_find_daemon_family(STR("JOB_TRANSFORM_mine"), STR("mine")));
    assert_null(catalog_find_daemon_family(STR("SCHEDD_ARGS"), STR("schedd")));
    assert_null(catalog_find_daemon_family(STR("YOUR_ARGS"), STR("mine")));
    assert_true(catalog_is_subsystem(STR("schedd")));
    assert_false(catalog_is_subsystem(STR("SCHED")));
}

static Str instantiate_pattern(Arena *arena, Str pattern, uint64_t *seed)
{
    Buf name = {.arena = arena};
    while (pattern.len) {
        PatternPart part = pattern_consume_part(&pattern);
        Str words = part.kind == PART_ALTERNATIVES ? part.alternatives
                    : part.kind == PART_DIGITS     ? STR("0 19 2345")
                                                   : STR("z a1 Long_name");
        Str chosen = {};
        uint32_t count = 0;
        for (Str word; str_next_item(&words, &word);)
            chosen = generate_random(seed, ++count) ? chosen : word;
        buf_add(&name, chosen);
    }
    return buf_finish(&name);
}

/* So the sets that rule families out never drop one that fits. */
static void test_every_row_is_found(void **state)
{
    Fixture *fixture = *state;
    uint64_t seed = 1;
    for (size_t i = 0; i < catalog_count_knobs(); i++) {
        const Knob *knob = catalog_get_knob(i);
        for (int round = 0; round < (knob_is_family(knob) ? 40 : 1); round++) {
            Str name = instantiate_pattern(fixture->arena, knob_get_name(knob), &seed);
            const Knob *found = knob_get_notes(knob) & NOTE_OPEN
                                    ? catalog_find_open_family(name)
                                    : catalog_find_knob(name, str_hash_nocase(name));
            assert_non_null(found);
            assert_true(pattern_match_name(knob_get_name(found), name, get_subsystem_names()));
            assert_true(knob_is_family(knob) || found == knob);
        }
    }
}

static void test_columns_have_expected_values(void **state)
{
    Fixture *fixture = *state;
    assert_string_equal(knob_get_type_name(knob_get_type(find_knob("START"))), "expr");
    assert_int_equal(knob_get_type(nullptr), KNOB_ANY);
    assert_true(knob_get_range(find_knob("BENCHMARKS_KFLOPS_JOB_LOAD")).min == 0 &&
                knob_get_range(find_knob("BENCHMARKS_KFLOPS_JOB_LOAD")).max == 100);
    assert_true(knob_get_range(find_knob("START")).min == -INFINITY);
    assert_true(knob_has_choice(find_knob("SEC_READ_ENCRYPTION"), STR("required")));
    assert_false(knob_has_choice(find_knob("SEC_READ_ENCRYPTION"), STR("requ")));
    assert_true(knob_can_be_read_by(find_knob("SLOT_TYPE_1"), STR("startd")));
    assert_false(knob_can_be_read_by(find_knob("SLOT_TYPE_1"), STR("SCHEDD")));
    assert_true(knob_can_be_read_by(find_knob("ALLOW_WRITE"), STR("SCHEDD")));
    assert_true(knob_is_restart_required(find_knob("ADVERTISE_IPV4_FIRST")));
    assert_false(knob_is_restart_required(find_knob("START")));
    assert_str(fixture, knob_get_replacement(find_knob("HOSTALLOW_WRITE")), "ALLOW_<PERM>");
    assert_int_equal(knob_get_notes(find_knob("MAX_SCHEDD_LOG")), NOTE_LOG);
    Version series;
    assert_true(knob_get_last_series(find_knob("COLLECTOR_REPEAT_STARTD_ADS"), &series) &&
                series.minor == 10);
    assert_int_equal(knob_get_loss_condition(find_knob("GLEXEC_JOB")), LOST_IF_TRUE);
    assert_int_equal(knob_get_loss_condition(find_knob("CKPT_SERVER_HOST")), LOST_NEVER);
    assert_false(knob_get_last_series(find_knob("START"), &series));
}

static const struct PresenceRow {
    const char *label, *name;
    Version release;
    KnobPresence presence;
} presences[] = {
    {"always", "START", {7, 0, 0}, KNOB_IS_READ},
    {"before it was added", "SYSTEM_PERIODIC_VACATE", {23, 1, 0}, KNOB_NOT_YET_READ},
    {"in its first release", "SYSTEM_PERIODIC_VACATE", {23, 2, 0}, KNOB_IS_READ},
    {"a family before it was added", "SYSTEM_PERIODIC_VACATE_X", {23, 0, 28}, KNOB_NOT_YET_READ},
    {"before a backport", "FS_ROOT_TO_CONDOR", {24, 0, 20}, KNOB_NOT_YET_READ},
    {"in a backport", "FS_ROOT_TO_CONDOR", {24, 0, 21}, KNOB_IS_READ},
    {"after a backport, in its series", "FS_ROOT_TO_CONDOR", {24, 0, 999}, KNOB_IS_READ},
    {"between backports", "FS_ROOT_TO_CONDOR", {24, 12, 20}, KNOB_NOT_YET_READ},
    {"in a series without the backport", "FS_ROOT_TO_CONDOR", {25, 7, 2}, KNOB_NOT_YET_READ},
    {"in the last range", "FS_ROOT_TO_CONDOR", {25, 11, 0}, KNOB_IS_READ},
    {"in its last release", "NAMED_CHROOT", {25, 4, 0}, KNOB_IS_READ},
    {"after its removal", "NAMED_CHROOT", {25, 5, 1}, KNOB_NO_LONGER_READ},
    {"removed within a series", "SEC_CREDENTIAL_MONITOR_LOG", {23, 0, 2}, KNOB_NO_LONGER_READ},
    {"kept in the next series", "SEC_CREDENTIAL_MONITOR_LOG", {23, 1, 0}, KNOB_IS_READ},
    {"new in the newest release", "METRICD_INTERVAL", {25, 14, 1}, KNOB_IS_READ},
    {"absent from the release before", "METRICD_INTERVAL", {25, 13, 2}, KNOB_NOT_YET_READ},
    {"read through a computed name", "JOB_ROUTER_SCHEDD2_SPOOL", {25, 14, 1}, KNOB_IS_READ},
    {"in its last sampled series", "HOSTALLOW_READ", {8, 8, 17}, KNOB_IS_READ},
    {"removed between sampled series", "HOSTALLOW_READ", {8, 9, 5}, KNOB_MAY_BE_READ},
    {"removed before a sampled series", "HOSTALLOW_READ", {9, 0, 0}, KNOB_NO_LONGER_READ},
    {"added after a sampled series", "CREDMON_KRB", {8, 8, 17}, KNOB_NOT_YET_READ},
    {"added between sampled series", "CREDMON_KRB", {8, 9, 5}, KNOB_MAY_BE_READ},
    {"added in a patch release of 10.0", "SEC_SCITOKENS_CACHE", {9, 12, 0}, KNOB_NOT_YET_READ},
    {"a macro", "MINUTE", {99, 0, 0}, KNOB_IS_READ},
};

static void test_presence_depends_on_release(void **state)
{
    const struct PresenceRow *row = ((Fixture *)*state)->row;
    assert_int_equal(knob_get_presence(find_knob(row->name), row->release), row->presence);
}

static void test_replacements_are_current(void **state)
{
    (void)state;
    for (size_t i = 0; i < catalog_count_knobs(); i++) {
        Str replacement = knob_get_replacement(catalog_get_knob(i));
        if (!replacement.len)
            continue;
        size_t index = 0;
        while (index < catalog_count_knobs() &&
               !str_equal(knob_get_name(catalog_get_knob(index)), replacement))
            index++;
        const Knob *successor = index < catalog_count_knobs()
                                    ? catalog_get_knob(index)
                                    : catalog_find_knob(replacement, str_hash_nocase(replacement));
        if (successor ? knob_get_last_series(successor, &(Version){}) ||
                            knob_get_replacement(successor).len
                      : !str_has_char(replacement, '<'))
            fail_msg("replacement %.*s is unknown, removed or deprecated", STR_ARG(replacement));
    }
}

static void test_attributes_are_found(void **state)
{
    (void)state;
    assert_int_equal(attribute_get_availability(STR("NumVacates"), (Version){24, 10, 3}).presence,
                     KNOB_NOT_YET_READ);
    assert_int_equal(attribute_get_availability(STR("numvacates"), (Version){24, 11, 2}).presence,
                     KNOB_IS_READ);
    assert_int_equal(attribute_get_availability(STR("Colour"), (Version){25, 0, 1}).presence,
                     KNOB_MAY_BE_READ);
    assert_int_equal(attribute_get_ad_kinds(STR("totalslotcpus")), AD_MACHINE);
    assert_true(attribute_get_ad_kinds(STR("Requirements")) & AD_JOB);
    assert_int_equal(attribute_get_ad_kinds(STR("AssignedFPGAs")), 0);
    assert_int_equal(attribute_match_ad_kinds(STR("AssignedFPGAs")), AD_MACHINE);
    assert_int_equal(attribute_match_ad_kinds(STR("MachineAttrCpus0")), AD_JOB);
    assert_int_equal(attribute_match_ad_kinds(STR("Colour")), 0);
}

static const struct SimilarNameRow {
    const char *name, *nearest;
    SimilarityKind similarity;
} similar_names[] = {
    {"NUM_CPSU", "NUM_CPUS", SIMILAR_ONE_EDIT},
    {"strat", "START", SIMILAR_ONE_EDIT},
    {"DEAMON_LSIT", "DAEMON_LIST", SIMILAR_TWO_EDITS},
    {"CGROUP_MEMORY_LIMIT", "CGROUP_MEMORY_LIMIT_POLICY", SIMILAR_LAST_WORD},
    {"JOB_ROUTER_PRE_ROUTE_TRANSFORMS", "JOB_ROUTER_PRE_ROUTE_TRANSFORM_NAMES", SIMILAR_PLURAL},
    {"TEAM17_HOURS", nullptr, 0},
    {"DAEMON_LIST", nullptr, 0},
    {"Q", nullptr, 0},
};

static void test_nearest_name_is_found(void **state)
{
    Fixture *fixture = *state;
    const struct SimilarNameRow *row = fixture->row;
    SimilarKnob found;
    assert_int_equal(catalog_find_similar_knobs(str_from_c(row->name), &found, 1),
                     row->nearest != nullptr);
    if (row->nearest) {
        assert_str(fixture, knob_get_name(found.knob), row->nearest);
        assert_int_equal(found.similarity, row->similarity);
    }
}

static Str apply_random_edit(Arena *arena, Str name, uint64_t *seed)
{
    size_t at = generate_random(seed, (uint32_t)name.len);
    Str letter = str_slice(STR("ES_7x"), generate_random(seed, 5), STR_NONE);
    uint32_t kind = generate_random(seed, 4); /* insert, replace, delete, swap */
    Buf out = {.arena = arena};
    buf_add(&out, str_slice(name, 0, at));
    if (kind < 2)
        buf_add_char(&out, letter.ptr[0]);
    if (kind == 3) {
        buf_add(&out, str_slice(name, at + 1, at + 2));
        buf_add_char(&out, name.ptr[at++]);
    }
    buf_add(&out, str_skip(name, at + (kind > 0)));
    return buf_finish(&out);
}

static void test_nearest_agrees_with_a_full_search(void **state)
{
    Fixture *fixture = *state;
    uint64_t seed = 3;
    for (size_t i = 0; i < catalog_count_knobs() && !knob_is_family(catalog_get_knob(i)); i++) {
        Str name = apply_random_edit(fixture->arena, knob_get_name(catalog_get_knob(i)), &seed);
        name = apply_random_edit(fixture->arena, name, &seed);
        SimilarKnob found[128];
        size_t count = catalog_find_similar_knobs(name, found, COUNT(found)), next = 0;
        for (size_t k = 1; k < count; k++)
            assert_true(found[k - 1].similarity <= found[k].similarity);
        for (size_t k = 0; k < catalog_count_knobs(); k++) {
            const Knob *knob = catalog_get_knob(k);
            unsigned most = name.len < 8 ? 1 : 2;
            unsigned edits = str_compute_edit_distance(name, knob_get_name(knob), most);
            if (!name.len || !edits || edits > most || knob_is_family(knob))
                continue;
            for (next = 0; next < count && found[next].knob != knob;)
                next++;
            assert_true(next < count);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_other_families_are_found),     TEST(test_every_row_is_found),
        TEST(test_columns_have_expected_values), TEST(test_attributes_are_found),
        TEST(test_replacements_are_current),     TEST(test_nearest_agrees_with_a_full_search),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr) +
           RUN_ROWS(lookups, test_lookup_finds_knob) +
           RUN_ROWS(presences, test_presence_depends_on_release) +
           RUN_ROWS(similar_names, test_nearest_name_is_found);
}
