#include "release/release.h"
#include "support/harness.h"

static bool find_builtin(const Release *release, const char *name, BuiltinDefault *builtin)
{
    return release_find_builtin(release, str_from_c(name), str_hash_nocase(str_from_c(name)),
                                builtin);
}

static Release select_release(const char *number)
{
    Version version;
    assert_true(version_parse(str_from_c(number), &version));
    return release_get_by_version(version);
}

static const char *format_test_version(Fixture *fixture, Version version)
{
    return str_printf(fixture->arena, "%d.%d.%d", VERSION_ARG(version)).ptr;
}

static const struct TableRow {
    const char *requested, *version, *table;
} tables[] = {
    {"25.7.2", "25.7.2", "25.7.2"},    {"25.7", "25.7.2", "25.7.2"},
    {"25.14", "25.14.1", "25.14.1"},   {"99.0", "99.0.0", "25.14.1"},
    {"25.6.9", "25.6.9", "25.6.1"},    {"25.9", "25.9.0", "25.8.2"},
    {"24.12", "24.12.23", "24.12.23"}, {"24.2.1", "24.2.1", "24.2.1"},
    {"24.0", "24.0.23", "24.0.23"},    {"24.0.0", "24.0.0", "24.0.1"},
    {"23.10.5", "23.10.5", "23.10.2"}, {"23.0.0", "23.0.0", "23.0.0"},
    {"10.9", "10.9.0", "10.1.0"},      {"8.8.17", "8.8.17", "10.1.0"},
};

static void test_table_is_selected_by_version(void **state)
{
    Fixture *fixture = *state;
    const struct TableRow *row = fixture->row;
    Findings findings = {.arena = fixture->arena};
    Release release;
    assert_true(release_select(fixture->arena, str_from_c(row->requested), &findings, &release));
    assert_string_equal(format_test_version(fixture, release_get_table_version(&release)),
                        row->table);
    assert_string_equal(format_test_version(fixture, release.version), row->version);
    assert_int_equal(release_has_exact_table(&release), !strcmp(row->version, row->table));
}

static void test_invalid_versions_are_rejected(void **state)
{
    (void)state;
    const char *texts[] = {"",        "25",    "25.",   ".7",    "25..2",
                           "1.2.3.4", "v25.7", "25.-1", "25.7 ", "99999999999.0"};
    Version version;
    for (size_t i = 0; i < COUNT(texts); i++)
        assert_false(version_parse(str_from_c(texts[i]), &version));
}

static const struct DefaultRow {
    const char *label, *release, *name, *text; /* NULL: no default */
} defaults[] = {
    {"raw", "25.7.2", "spool", "$(LOCAL_DIR)/spool"},
    {"space at the end", "25.7.2", "STARTER_DEBUG", "D_PID "},
    {"empty", "25.7.2", "ADSTASH_SE_PASSWORD_FILE", ""},
    {"listed without a default", "25.7.2", "ACCOUNTANT_HOST", nullptr},
    {"prefixed", "25.7.2", "master.pid_snapshot_interval", "60"},
    {"daemon macro", "10.1.0", "SCHEDD.IsSchedd", "true"},
    {"made from a fact", "25.7.2", "DETECTED_CPUS_LIMIT", "$(DETECTED_CPUS)"},
    {"a fact", "25.7.2", "DETECTED_CPUS", nullptr},
    {"changed", "24.12.4", "JOB_DEFAULT_REQUESTDISK", "DiskUsage"},
    {"change handed down", "10.1.0", "ETC", "$(RELEASE_DIR)/etc"},
    {"only in older releases", "24.0.10", "CREDD_PORT", "9620"},
    {"no longer there", "24.12.4", "CREDD_PORT", nullptr},
    {"before a backport", "23.0.21", "SEC_ENABLE_TOKEN_FETCH", nullptr},
    {"backported", "23.0.22", "SEC_ENABLE_TOKEN_FETCH", "true"},
    {"higher release without the backport", "24.0.5", "SEC_ENABLE_TOKEN_FETCH", nullptr},
    {"unreachable prefix", "25.13.2", "AP_SOUTHEAST_1.ANNEX_DEFAULT_ODI_IMAGE_ID", nullptr},
    {"refers to a multi-line default", "25.14.1", "MODIFY_REQUEST_EXPR_REQUESTDISK",
     "quantize(RequestDisk - $(CATALOG_SPACE),{Target.DiskQuantum?:1024})"},
    {"not yet there", "24.12.4", "AUTO_USE_FEATURE_PelicanRetryPolicy", nullptr},
};

static void test_default_has_expected_text(void **state)
{
    Fixture *fixture = *state;
    const struct DefaultRow *row = fixture->row;
    Release release = select_release(row->release);
    BuiltinDefault builtin;
    assert_int_equal(find_builtin(&release, row->name, &builtin) && builtin.has_default,
                     row->text != nullptr);
    if (row->text)
        assert_str(fixture, builtin.text, row->text);
}

static void test_default_referrers_are_listed(void **state)
{
    Fixture *fixture = *state;
    Release release = release_get_newest(), older = select_release("24.12");
    BuiltinDefault builtin;
    assert_true(find_builtin(&release, "ENABLE_CLASSAD_CACHING", &builtin));
    assert_str(fixture, builtin.prefixes, "MASTER SHADOW STARTER");
    assert_true(find_builtin(&release, "TILDE", &builtin));
    assert_false(builtin.has_default);
    assert_str(fixture, builtin.referrers, "LOCAL_DIR");
    assert_true(find_builtin(&release, "SEC_DEFAULT_AUTHENTICATION_METHODS", &builtin));
    assert_true(builtin.has_default && builtin.from_build && !builtin.text.len);
    assert_str(fixture, release_get_auto_uses(&release), "AUTO_USE_FEATURE_PelicanRetryPolicy");
    assert_str(fixture, release_get_auto_uses(&older), "");
}

static void test_listed_entries_are_found(void **state)
{
    (void)state;
    for (size_t number = 0; number < release_count_known(); number++) {
        Release release = release_get_known(number);
        BuiltinDefault builtin = {};
        for (size_t i = 0; i < release_count_builtins(&release); i++) {
            BuiltinDefault listed = release_get_builtin(&release, i), found = listed;
            assert_true(str_compare_nocase(builtin.name, listed.name) < 0);
            assert_int_equal(
                release_find_builtin(&release, listed.name, str_hash_nocase(listed.name), &found),
                listed.has_default || listed.prefixes.len || listed.referrers.len ||
                    listed.varies_by_release);
            assert_ptr_equal(found.text.ptr, listed.text.ptr);
            builtin = listed;
        }
        for (size_t i = 0; i < release_count_templates(&release); i++) {
            Template listed = release_get_template(&release, i), found;
            assert_true(release_find_template(&release, listed.category, listed.name, &found));
            assert_ptr_equal(found.text.ptr, listed.text.ptr);
            assert_true(str_has_suffix(found.text, STR("\n")));
        }
    }
}

/* Recomputes varies_by_release from the defaults of every release. */
static void test_varying_defaults_match_tables(void **state)
{
    (void)state;
    Release newest = release_get_newest();
    size_t varying_count = 0;
    for (size_t i = 0; i < release_count_builtins(&newest); i++) {
        BuiltinDefault current = release_get_builtin(&newest, i);
        bool differs = false;
        for (size_t number = 0; number < release_count_known(); number++) {
            Release release = release_get_known(number);
            BuiltinDefault other = release_get_builtin(&release, i);
            assert_int_equal(other.varies_by_release, current.varies_by_release);
            differs |= release.version.major >= 23 && (other.has_default != current.has_default ||
                                                       !str_equal(other.text, current.text));
        }
        if (differs || !current.prefixes.len)
            assert_int_equal(current.varies_by_release, differs);
        varying_count += differs;
    }
    assert_true(varying_count > 100);
}

/* A template that several releases share must use only templates that all of them have. */
static void test_nested_templates_exist(void **state)
{
    (void)state;
    size_t use_count = 0;
    for (size_t number = 0; number < release_count_known(); number++) {
        Release release = release_get_known(number);
        /* Templates guard what 10.1.0 lacks with `if version`. */
        for (size_t i = 0; release.version.major >= 23 && i < release_count_templates(&release);
             i++) {
            Template outer = release_get_template(&release, i), inner;
            for (Str rest = outer.text, line; str_next_token(&rest, "\n", &line);) {
                Str keyword, category, name;
                if (!str_next_token(&line, " ", &keyword) || !str_equal(keyword, STR("use")))
                    continue;
                assert_true(str_next_token(&line, " :", &category));
                assert_true(str_next_token(&line, " :(,", &name));
                if (!release_find_template(&release, category, name, &inner))
                    fail_msg("%d.%d.%d: %.*s uses the missing %.*s", VERSION_ARG(release.version),
                             STR_ARG(outer.name), STR_ARG(name));
                use_count++;
            }
        }
    }
    assert_true(use_count > 1000);
}

static void test_templates_depend_on_release(void **state)
{
    Fixture *fixture = *state;
    Release newest = release_get_newest(), oldest = select_release("10.1");
    Template found;
    assert_true(release_find_template(&newest, STR("feature"), STR("STATICSLOTS"), &found));
    assert_str(fixture, found.category, "FEATURE");
    assert_str(fixture, found.name, "StaticSlots");
    assert_false(release_find_template(&oldest, STR("FEATURE"), STR("StaticSlots"), &found));
    assert_false(release_find_template(&newest, STR("ROLE"), STR("StaticSlots"), &found));
    assert_false(release_find_template(&newest, STR("FEATURE"), STR("AssignAnnex"), &found));
    assert_true(release_find_template(&oldest, STR("FEATURE"), STR("AssignAnnex"), &found));
    assert_true(release_find_template(&oldest, STR("SECURITY"), STR("USER_BASED"), &found));
    assert_contains(arena_copy_c_string(fixture->arena, found.text), "WITH_AUTHENTICATION");
}

static const struct InstalledRow {
    const char *label, *prefix;
    size_t padding;
    const char *content, *version;
} installations[] = {
    {"package", "usr", 14000, "libcondor_utils_23_9_6.so", "23.9.6"},
    {"tarball", "opt/condor", 0, "libcondor_utils_25_10_1.so", "25.10.1"},
    {"across two reads", "usr/local", (20 << 10) - 18, "libcondor_utils_24_0_10.so", "24.0.10"},
    {"after other mentions", "usr", 0, "libcondor_utils_x.so libcondor_utils_9_0_1.so", "9.0.1"},
    {"a wrapper script", "usr", 0, "#!/bin/sh\n# libcondor_utils_", nullptr},
    {"too far in", "usr", 2 << 20, "libcondor_utils_23_9_6.so", nullptr},
    {"elsewhere", "home/me", 0, "libcondor_utils_23_9_6.so", nullptr},
};

static void test_installed_version_is_detected(void **state)
{
    Fixture *fixture = *state;
    const struct InstalledRow *row = fixture->row;
    Buf program = {.arena = fixture->arena};
    buf_add_repeated(&program, '\0', row->padding);
    buf_add_c(&program, row->content);
    write_bytes(fixture, str_printf(fixture->arena, "%s/bin/condor_config_val", row->prefix).ptr,
                buf_get_str(&program));
    Version version;
    assert_int_equal(
        release_find_installed_under(fixture->arena, str_from_c(fixture->directory), &version),
        row->version != nullptr);
    if (row->version)
        assert_string_equal(format_test_version(fixture, version), row->version);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_invalid_versions_are_rejected), TEST(test_default_referrers_are_listed),
        TEST(test_listed_entries_are_found),      TEST(test_varying_defaults_match_tables),
        TEST(test_nested_templates_exist),        TEST(test_templates_depend_on_release),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr) +
           RUN_ROWS(tables, test_table_is_selected_by_version) +
           RUN_ROWS(defaults, test_default_has_expected_text) +
           RUN_ROWS(installations, test_installed_version_is_detected);
}
