/* tools/update-catalog-ranges, on a small repository with release tags. */
#include "support/harness.h"

#define KNOB_HEADER "name\tsince\tuntil\tnote\n"

static const struct {
    const char *tag, *source;
} releases[] = {
    {"V10_0_0", "param(\"OLD\"); param(\"REMOVED\");"},
    {"v23.0.0", "param(\"OLD\"); param(\"REMOVED\"); /* \"BACKPORTED\" */"},
    {"v23.0.1", "param(\"OLD\"); param(\"Backported\"); // \"REMOVED\""},
    {"v23.1.0", "param(\"OLD\");\n#if 0\n#ifdef X\n#endif\nparam(\"BACKPORTED\");\n#endif\n"},
    {"v23.2.0", "#if 0\n#else\nparam(\"BACKPORTED\");\n#endif\nformat(\"%s_URL\", \"Memory\");"},
};

static void test_ranges_follow_the_tags(void **state)
{
    Fixture *fixture = *state;
    if (run_shell(fixture, "command -v git && command -v python3").status)
        skip();
    for (size_t i = 0; i < COUNT(releases); i++) {
        write_file(fixture, "src/daemon.cpp", releases[i].source);
        Str command = str_printf(fixture->arena,
                                 "git init -q && git add src && git -c user.name=test "
                                 "-c user.email=test@example.org commit -qm release && git tag %s",
                                 releases[i].tag);
        assert_status(run_shell(fixture, command.ptr), 0);
    }
    write_file(fixture, "knobs.tsv",
               KNOB_HEADER "<NAME>_URL\t\t\t\nBACKPORTED\t\t\t\nOLD\t7.8\t\t\n"
                           "REMOVED\t8.4\t\t\nUNSEEN\t8.0\t\t\n");
    write_file(fixture, "attributes.tsv", "name\tsince\tuntil\nMemory\t\t\n");
    write_file(fixture, "literals.tsv", "name\tliteral\n<NAME>_URL\t%s_URL\n");
    Str command = str_printf(fixture->arena, "python3 '%s' --stdlib . .",
                             get_project_path(fixture, "tools/update-catalog-ranges"));
    for (int pass = 0; pass < 2; pass++) {
        assert_status(run_shell(fixture, command.ptr), 0);
        assert_string_equal(read_file(fixture, "knobs.tsv"),
                            KNOB_HEADER "<NAME>_URL\t23.2.0\t\t\n"
                                        "BACKPORTED\t23.0.1,23.2.0\t23.0\t\nOLD\t7.8\t23.1\t\n"
                                        "REMOVED\t8.4\t23.0.0\t\nUNSEEN\t8.0\t\t\n");
        assert_string_equal(read_file(fixture, "attributes.tsv"),
                            "name\tsince\tuntil\nMemory\t23.2.0\t\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_ranges_follow_the_tags)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
