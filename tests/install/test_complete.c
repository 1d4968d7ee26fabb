/* What `macroc --complete` offers. tests/install/completion tries it in the real shells. */
#include "driver/option_table.h"
#include "lint/rule.h"
#include "support/script.h"

#define COMPLETE(words) "macroc --complete " words " | cut -f 1 | xargs"

static const ScriptCase scripts[] = {
    {"a command", COMPLETE("com"), 0, "words compile\n", ""},
    {"after help", COMPLETE("help sl"), 0, "words slots\n", ""},
    {"before a command", COMPLETE("--v"), 0, "words --version\n", ""},
    {"an unknown command", COMPLETE("frobnicate ''"), 0, "words\n", ""},
    {"an option", COMPLETE("compile --fo"), 0, "words --force --format\n", ""},
    {"only the command's options", COMPLETE("get --fo"), 0, "words --format\n", ""},
    {"with its description", "macroc --complete lint --stri", 0,
     "words\n--strict\tfail on warnings too\n", ""},
    {"the command's formats", COMPLETE("compile --format ''"), 0, "words config json yaml\n", ""},
    {"a value after =", COMPLETE("lint --format=git"), 0, "words --format=github --format=gitlab\n",
     ""},
    {"a flag takes none", COMPLETE("lint --strict=x"), 0, "words\n", ""},
    {"colours", COMPLETE("get --color ''"), 0, "words auto always never\n", ""},
    {"a knob", COMPLETE("get MAX_JOBS_RUNN"), 0, "files MAX_JOBS_RUNNING\n", ""},
    {"in any case, with a prefix", COMPLETE("explain schedd.max_jobs_runn"), 0,
     "files schedd.MAX_JOBS_RUNNING\n", ""},
    {"a knob to keep", COMPLETE("compile --keep=MAX_JOBS_RUNN"), 0,
     "words --keep=MAX_JOBS_RUNNING\n", ""},
    {"no family of knobs", "macroc --complete get '' | grep -c '<'", 1, "0\n", ""},
    {"a subsystem", COMPLETE("get --subsystem sched"), 0, "words SCHEDD\n", ""},
    {"a rule", COMPLETE("rules undefined-mac"), 0, "words undefined-macro\n", ""},
    {"a rule to give a level", COMPLETE("lint --severity undefined-mac"), 0,
     "words undefined-macro=\n", ""},
    {"its level", COMPLETE("lint --severity=syntax=w"), 0, "words --severity=syntax=warning\n", ""},
    {"or none", COMPLETE("lint --severity syntax=o"), 0, "words syntax=off\n", ""},
    {"a fact", COMPLETE("facts --fact DETECTED_MEM"), 0, "words DETECTED_MEMORY=\n", ""},
    {"a release, or a file", COMPLETE("get --release 10"), 0, "files 10.1.0\n", ""},
    {"a probe, or a file", COMPLETE("facts --probe gp"), 0, "files gpu\n", ""},
    {"an input", COMPLETE("compile --force ''"), 0, "files\n", ""},
    {"a short option's value", COMPLETE("get -c MAX_JOBS_RUNN"), 0, "files\n", ""},
    {"a value that looks like an option", COMPLETE("get --match -c MAX_JOBS_RUNN"), 0,
     "files MAX_JOBS_RUNNING\n", ""},
    {"after --", COMPLETE("compile -- --fo"), 0, "files\n", ""},
    {"a subcommand", COMPLETE("release ''"), 0, "words list import\n", ""},
    {"whatever macroc.yaml contains", "echo '[' >macroc.yaml; " COMPLETE("li"), 0, "words lint\n",
     ""},
};

static void test_completion_output_matches(void **state)
{
    check_script(*state);
}

static void test_all_rules_and_options_complete(void **state)
{
    Fixture *fixture = *state;
    const char *rules = MACROC(fixture, "--complete", "lint", "--ignore", "").out;
    for (size_t i = 0; i < rule_get_count(); i++)
        assert_contains(rules, str_printf(fixture->arena, "\n%s\t", rule_get_by_index(i).id).ptr);
    const char *options =
        run_shell(fixture, "for command in $(macroc --complete '' | cut -sf 1); do "
                           "macroc --complete $command -; done")
            .out;
    for (size_t i = 0; i < option_row_count; i++)
        assert_contains(options, str_printf(fixture->arena, "\n--%s\t", option_rows[i].name).ptr);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_all_rules_and_options_complete)};
    return RUN_ROWS(scripts, test_completion_output_matches) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
