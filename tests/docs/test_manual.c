/* The manual names every option, and only files and targets that exist. The examples of
 * --help work, and the samples are clean. */
#include "driver/option_table.h"
#include "support/script.h"

#define IN_PROJECT "cd \"$PROJECT\"; pages=$(echo README.md docs/*.md stdlib/README.md)\n"

/* Each script prints its failures, and then `checked` if its input was not empty. */
static const ScriptCase rows[] = {
    {"links lead to a file and a heading",
     IN_PROJECT
     "grep -o '](\\([^):]*\\))' $pages | tr -d '])' | { while IFS='(#' read page to part; do\n"
     "  page=${page%:}; file=${to:+$(dirname $page)/$to}; seen=checked\n"
     "  [ -e ${file:=$page} ] || echo $page: $to\n"
     "  [ -z \"$part\" ] || grep -qix \"#* $(echo $part | tr - .)\" $file || echo $page: $part\n"
     "done; echo $seen; }",
     0, "checked\n", ""},
    {"paths of the project exist",
     IN_PROJECT
     "directories=$(ls -d macroc/*/ */ | sed 's|macroc/\\(.\\)|\\1|' | grep -v '^build' | xargs | "
     "tr ' ' '|')\n"
     "for path in $(grep -ohE \"\\`(\\.ci/|$directories)[a-z_./-]*\\`\" $pages | tr -d '`'); do\n"
     "  seen=checked; [ -e $path ] || [ -e macroc/$path ] || echo $path\n"
     "done; echo $seen",
     0, "checked\n", ""},
    {"targets of make exist",
     IN_PROJECT
     "targets=$(make -qp print-language 2>/dev/null | grep '^.PHONY:')\n"
     "for target in $(grep -oh '`make [a-z][a-z-]*' $pages | cut -d ' ' -f 2); do\n"
     "  seen=checked; case \"$targets \" in *\" $target \"*) ;; *) echo $target ;; esac\n"
     "done; echo $seen",
     0, "checked\n", ""},
    {"the examples of --help",
     "cp -R \"$PROJECT\"/samples/ansible/site \"$PROJECT\"/samples/pool/pool.yaml .\n"
     "echo 'VM_MEMORY = 512' >site/vm.conf; echo 'inputs: site' >macroc.yaml\n"
     "git init -q; git add .; git -c user.name=a -c user.email=a@example.org commit -qm first\n"
     /* tests/release tests the import with a mock tool. */
     "macroc --help | grep '^  *macroc ' | grep -v 'release import' | { while read example; do\n"
     "  [ \"$example\" != 'macroc init' ] || rm macroc.yaml\n"
     "  seen=checked; sh -c \"$example\" >log || echo $example\n"
     "done; echo $seen; }",
     0, "checked\n", ""},
    {"the samples are clean",
     "cd \"$PROJECT\"/samples && macroc lint --strict vm-memory && cd pool && macroc lint --strict",
     0, "", ""},
};

static void test_manual_check_passes(void **state)
{
    Fixture *fixture = *state;
    VEC_PUSH(fixture->arena, &fixture->environment,
             str_printf(fixture->arena, "PROJECT=%s", get_project_path(fixture, ".")));
    check_script(fixture);
}

static void test_every_option_is_described(void **state)
{
    Fixture *fixture = *state;
    const char *page = read_project_file(fixture, "man/macroc.1");
    for (size_t i = 0; i < option_row_count; i++) {
        const char *name = option_rows[i].name;
        if (!strstr(page, str_printf(fixture->arena, "Fl -%s ", name).ptr))
            assert_contains(page, str_printf(fixture->arena, "Fl -%s\n", name).ptr);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_every_option_is_described)};
    return RUN_ROWS(rows, test_manual_check_passes) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
