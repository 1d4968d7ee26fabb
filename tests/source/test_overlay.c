#include "source/overlay.h"
#include "source/source_manager.h"
#include "support/harness.h"

#include <errno.h>
#include <unistd.h>

static Str get_path(Fixture *fixture, const char *name)
{
    return str_from_c(get_scratch_path(fixture, name));
}

static const char *read_text(Fixture *fixture, FileProvider *provider, const char *name)
{
    FileContent content;
    assert_int_equal(
        provider_read_file(provider, fixture->arena, get_path(fixture, name), false, &content), 0);
    return content.text.ptr;
}

static void test_replaced_file_is_read_through_any_link(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "a", "A = 1\n");
    write_file(fixture, "b", "B = 1\n");
    assert_int_equal(symlink("a", get_scratch_path(fixture, "link")), 0);
    Overlay *overlay = overlay_create(fixture->arena, nullptr);
    overlay_set_text(overlay, get_path(fixture, "a"), STR("A = 2\n"));
    assert_string_equal(read_text(fixture, &overlay->provider, "link"), "A = 2\n");
    overlay_set_text(overlay, get_path(fixture, "link"), STR("A = 3\n"));
    assert_string_equal(read_text(fixture, &overlay->provider, "a"), "A = 3\n");
    assert_string_equal(read_text(fixture, &overlay->provider, "b"), "B = 1\n");
    assert_string_equal(read_text(fixture, nullptr, "a"), "A = 1\n");
    assert_true(provider_is_link(&overlay->provider, fixture->arena, get_path(fixture, "link")));
}

static void test_added_file_has_parent_directories(void **state)
{
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    Overlay *overlay = overlay_create(arena, nullptr);
    FileProvider *provider = &overlay->provider;
    overlay_set_text(overlay, get_path(fixture, "new/nested/a"), STR("A = 1\n"));
    StrVec files = {}, subdirectories = {};
    Str directory = get_path(fixture, "new");
    FileContent content;
    assert_true(provider_is_directory(provider, arena, directory));
    assert_int_equal(provider_read_file(provider, arena, directory, false, &content), EISDIR);
    assert_int_equal(provider_list_directory(provider, arena, directory, LIST_FILES, &files), 0);
    assert_int_equal(files.count, 0);
    assert_int_equal(
        provider_list_directory(provider, arena, directory, LIST_SUBDIRECTORIES, &subdirectories),
        0);
    assert_int_equal(subdirectories.count, 1);
    assert_string_equal(subdirectories.items[0].ptr, "nested");
    assert_int_equal(
        provider_list_directory(provider, arena, get_path(fixture, "ne"), LIST_FILES, &files),
        ENOENT);
}

static void test_confined_manager_reads_added_file(void **state)
{
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    write_file(fixture, "d/b", "B = 1\n");
    Overlay *overlay = overlay_create(arena, nullptr);
    overlay_set_text(overlay, get_path(fixture, "d/a"), STR("A = 1\n"));
    SourceManager *manager = source_manager_create(
        arena, &(SourceOptions){.working_directory = str_from_c(fixture->directory),
                                .provider = &overlay->provider,
                                .is_confined = true});
    ResolvedPath directory = source_manager_resolve_path(manager, arena, STR("d"));
    StrVec names;
    const ConfigFile *file;
    assert_int_equal(source_manager_list_directory(manager, arena, directory, &names), 0);
    assert_int_equal(names.count, 2);
    assert_int_equal(source_manager_read_file(manager, arena,
                                              resolve_child_path(arena, directory, names.items[0]),
                                              &file),
                     0);
    assert_string_equal(file->source.text.ptr, "A = 1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_replaced_file_is_read_through_any_link),
        TEST(test_added_file_has_parent_directories),
        TEST(test_confined_manager_reads_added_file),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
