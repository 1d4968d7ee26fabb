/* The command line, macroc.yaml and `get`. */
#include "driver/command.h"
#include "driver/option_table.h"
#include "support/script.h"

#define WITH_PROJECT(text) "printf '" text "' >macroc.yaml; "

static const ScriptCase rows[] = {
    {"the version", "macroc --version", 0, "macroc " MACROC_VERSION "\n", ""},
    {"no command", "macroc", 2, "", "Usage: macroc COMMAND"},
    {"a mistyped command", "macroc complie", 2, "", "did you mean `compile`?"},
    {"an unknown command", "macroc frobnicate", 2, "", "`macroc --help` lists them"},
    {"a mistyped option", "macroc compile --ouptut x", 2, "", "did you mean `--output`?"},
    {"an unknown option", "macroc compile --frobnicate", 2, "",
     "`macroc compile --help` lists them"},
    {"half an option", "macroc compile --annot c", 2, "", "unknown option `--annot`"},
    {"another command's option", "macroc get --job x A", 2, "", "`get` does not take --job"},
    {"a flag with a value", "macroc compile --force=yes c", 2, "", "with no value"},
    {"a missing value", "macroc compile c -o", 2, "", "`-o` needs a value"},
    {"an empty value", "macroc compile c -o ''", 2, "", "needs a value"},
    {"an unknown format", "macroc compile c --format xml", 2, "", "config, json or yaml"},
    {"an unknown colour", "macroc compile c --color red", 2, "", "auto, always or never"},
    {"colour on request", "macroc get -c c NOPE --color always", 1, "", "\033["},
    {"a bad mode", "macroc compile c -o flat --mode rw", 2, "", "octal"},
    {"a diff of nothing", "macroc compile c --diff", 2, "", "--diff needs `-o PATH`"},
    {"two hosts", "macroc compile c --any-host --facts f", 2, "", "choose one of"},
    {"a host with no pool", "macroc compile c --host h", 2, "", "--pool"},
    {"a probe of another host", "macroc compile c --any-host --probe gpu", 2, "", "not the target"},
    {"a bad fact", "macroc compile c --fact DETECTED_MEMORY=16G", 2, "", "16G"},
    {"a bad declaration", "macroc compile c --declare a-b", 2, "", "a-b"},
    {"a bad map", "macroc compile c --map etc", 2, "", "--map takes"},
    {"a map to nowhere", "macroc compile c --map /etc/condor=nope", 2, "", "No such file"},
    {"templates from nowhere", "macroc compile c --templates nope", 2, "", "no such directory"},
    {"a missing input", "macroc compile nope", 2, "", "cannot read nope"},
    {"an input after --", "cp c ./-x; macroc compile -- -x | tail -n 1", 0, "B = 1 2\n", ""},
    {"a full disk", "macroc compile c >/dev/full", 2, "", "cannot write to standard output"},
    {"a closed pipe", "mkfifo p; true <p & exec 3>p; wait; macroc compile c >&3", 2, "", ""},
    {"--check with no output only validates", "macroc compile c --check", 0, "", ""},

    {"get prints values", "macroc get -c c B a", 0, "1 2\n1\n", ""},
    {"get needs a knob", "macroc get -c c", 2, "", "name a knob"},
    {"get of an undefined knob", "macroc get -c c NOPE A", 1, "1\n", "NOPE is not defined"},
    {"get as JSON", "macroc get -c c --format json a NOPE a", 1,
     "{\n  \"a\": \"1\",\n  \"NOPE\": null\n}\n", ""},
    {"get folds",
     "echo 'VM_MEMORY = $(MEMORY)*0.9' | macroc get -c - VM_MEMORY --fact DETECTED_MEMORY=15568", 0,
     "14011\n", ""},
    {"get --native does not",
     "echo 'VM_MEMORY = $(MEMORY)*0.9' | macroc get -c - VM_MEMORY --native", 0, "*0.9\n", ""},
    {"get by pattern", "macroc get -c c --match '^(b|minute)$'", 0, "B = 1 2\nMINUTE = 60\n", ""},
    {"a pattern that matches nothing", "macroc get -c c --match '^zzz'", 1, "", ""},
    {"a bad pattern", "macroc get -c c --match '('", 2, "", "--match"},
    {"get draws",
     "echo 'A = $RANDOM_INTEGER(3,4) $RANDOM_CHOICE(x,y)' | macroc get -c - A | grep -c '^[34] "
     "[xy]$'",
     0, "1\n", ""},
    {"get of a pool", "echo 'hosts: {a: {}}' >p; macroc get -c c A --pool p", 0,
     "A = 1\n  on 1 host: a\n", ""},
    {"a host that is not in the pool",
     "echo 'hosts: {a: {}}' >p; macroc get -c c A --pool p --host b", 2, "",
     "no host or group `b`"},
    {"the release from a fact", "macroc get -c c CONDOR_VERSION --fact CONDOR_VERSION=24.0.3", 0,
     "24.0.3\n", ""},
    {"the release as given",
     "macroc get -c c CONDOR_VERSION --fact CONDOR_VERSION=24.0.3 --release 30.1", 0, "30.1.0\n",
     ""},
    {"CONDOR_CONFIG", "CONDOR_CONFIG=c macroc get A", 0, "1\n", ""},
    {"ONLY_ENV", "CONDOR_CONFIG=ONLY_ENV _CONDOR_A=e macroc get A --env", 0, "e\n", ""},
    {"a command for a root", "CONDOR_CONFIG='cat c |' macroc get A --allow-commands", 0, "1\n", ""},

    {"a project's inputs", WITH_PROJECT("inputs: [c]\\n") "macroc get A", 0, "1\n", ""},
    {"typed inputs win", WITH_PROJECT("inputs: nope\\n") "macroc get A -c c", 0, "1\n", ""},
    {"facts add up", WITH_PROJECT("fact: {X: 1, Y: 1}\\n") "macroc get -c c X Y --fact Y=2", 0,
     "1\n2\n", ""},
    {"a command's section",
     WITH_PROJECT(
         "format: text\\nget: {format: json}\\nlint: {format: sarif}\\n") "macroc get -c c A",
     0, "{\n  \"A\": \"1\"\n}\n", ""},
    {"a section turns a flag off",
     WITH_PROJECT("native: true\\nget: {native: no}\\n") "echo 'A=$(MEMORY)' | macroc get -c - A "
                                                         "--fact DETECTED_MEMORY=5",
     0, "5\n", ""},
    {"a typed host wins", WITH_PROJECT("pool: nope\\n") "macroc get -c c A --any-host", 0, "1\n",
     ""},
    {"an empty project", WITH_PROJECT("") "macroc get -c c A", 0, "1\n", ""},
    {"a project cannot run commands", WITH_PROJECT("allow-commands: true\\n") "macroc get -c c A",
     2, "", "macroc.yaml:1:1: error: --allow-commands can be given only"},
    {"nor probes", WITH_PROJECT("compile: {probe: x.lua}\\n") "macroc get -c c A", 2, "",
     "--probe can be given only"},
    {"nor take the environment", WITH_PROJECT("env: true\\n") "macroc get -c c A", 2, "",
     "--env can be given only"},
    {"a mistyped key", WITH_PROJECT("\\nrelaese: 24.0\\n") "macroc get -c c A", 2, "",
     "macroc.yaml:2:1: error: unknown option `relaese`; did you mean `release`?"},
    {"an unknown key", WITH_PROJECT("input: c\\n") "macroc get -c c A", 2, "", "`inputs`"},
    {"a flag that is not a boolean", WITH_PROJECT("native: maybe\\n") "macroc get -c c A", 2, "",
     "true or false"},
    {"a list for one value", WITH_PROJECT("base: [a]\\n") "macroc get -c c A", 2, "", "not a list"},
    {"a list in a mapping", WITH_PROJECT("fact: {A: [1]}\\n") "macroc get -c c A", 2, "",
     "must be one value"},
    {"a project that is a list", WITH_PROJECT("[a]\\n") "macroc get -c c A", 2, "",
     "must be a mapping"},
    {"a malformed project", WITH_PROJECT("a: [\\n") "macroc get -c c A", 2, "", "macroc.yaml:"},
    {"a later version", WITH_PROJECT("version: 2\\n") "macroc get -c c A", 2, "", "only version 1"},
};

static void test_usage_output_matches(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "A = 1\nB = $(A) 2\n");
    check_script(fixture);
}

static void assert_fits_terminal(const char *text, size_t max_line_count)
{
    Str rest = str_from_c(text);
    size_t lines = 0;
    for (Str line; str_split_first(&rest, '\n', &line); lines++)
        assert_in_range(line.len, 0, 80);
    assert_in_range(lines, 4, max_line_count);
}

static void test_help_fits_terminal(void **state)
{
    Fixture *fixture = *state;
    RunResult overview = MACROC(fixture, "--help");
    assert_fits_terminal(overview.out, 24);
    Str commands = STR("compile lint get explain slots diff facts rules release");
    for (Str name; str_next_item(&commands, &name);) {
        const char *command = arena_copy_c_string(fixture->arena, name);
        RunResult run = MACROC(fixture, command, "--help");
        assert_status(run, 0);
        assert_fits_terminal(run.out, 60);
        assert_contains(run.out, str_printf(fixture->arena, "Example: macroc %s ", command).ptr);
        assert_contains(overview.out, str_printf(fixture->arena, "  macroc %s ", command).ptr);
        assert_string_equal(MACROC(fixture, "help", command).out, run.out);
    }
}

static void test_help_describes_each_option(void **state)
{
    Fixture *fixture = *state;
    for (CommandId command = 0; command < COMMAND_COUNT; command++) {
        const char *script = str_printf(fixture->arena, "macroc %s --help | tr -s ' \\n' ' '",
                                        command_get_name(command))
                                 .ptr;
        const char *help = run_shell(fixture, script).out;
        for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++) {
            Str entry = str_printf(fixture->arena, " --%s %s%s%s ", row->name, row->placeholder,
                                   *row->placeholder ? " " : "", row->help);
            assert_true(*row->help);
            check_contains(help, entry.ptr, option_is_applicable(row, command), __FILE__, __LINE__);
        }
    }
}

static void test_version_1_project_file_loads(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "macroc.yaml",
               read_project_file(fixture, "tests/cli/fixtures/project-v1.yaml"));
    write_file(fixture, "condor/condor_config",
               "LOCAL_CONFIG_DIR = /etc/condor/config.d, /usr/share/condor/config.d\n");
    write_file(fixture, "condor/config.d/a",
               "A = $(RACK) $(BOOT_ID) $(LEVEL) $(HOSTNAME)\nLEVEL = 3\n");
    write_file(fixture, "pool.yaml", "hosts: {n1.example.org: {}}\n");
    assert_status(MACROC(fixture, "compile"), 0);
    const char *flat = read_file(fixture, "out/n1.example.org.conf");
    assert_contains(flat, "HTCondor 24.0.10");
    assert_contains(flat, "\nA = 7 $(BOOT_ID) $(LEVEL) n1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_help_fits_terminal),
                                       TEST(test_help_describes_each_option),
                                       TEST(test_version_1_project_file_loads)};
    return RUN_ROWS(rows, test_usage_output_matches) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
