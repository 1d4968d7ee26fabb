/* A run fails if it read no source, and lint reports which sources it read. */
#include "support/script.h"

#define NO_SOURCE "no configuration file was found in empty"
#define POOL "echo 'hosts: {a: , b: }' >pool.yaml; "
#define UNMAPPED_ROOT "echo 'LOCAL_CONFIG_DIR = /etc/condor/config.d' >tree/condor_config; "

static const ScriptCase scripts[] = {
    {"lint", "macroc lint empty", 2, "", NO_SOURCE},
    {"lint writes no report", "macroc lint empty --format json", 2, "", NO_SOURCE},
    {"lint of a pool", POOL "macroc lint empty --pool pool.yaml", 2, "", NO_SOURCE},
    {"get", "macroc get -c empty START --any-host", 2, "", NO_SOURCE},
    {"explain", "macroc explain -c empty START --any-host", 2, "", NO_SOURCE},
    {"slots", "macroc slots empty --fact DETECTED_CPUS=1 --fact DETECTED_MEMORY=999", 2, "",
     NO_SOURCE},
    {"diff from nothing", "macroc diff empty site --any-host", 2, "", NO_SOURCE},
    {"diff to nothing", "macroc diff site empty --any-host", 2, "", NO_SOURCE},
    {"compile preserves its output",
     "macroc compile site --any-host -o flat >/dev/null; macroc compile empty --any-host -o flat; "
     "echo $?; grep ALLOW flat",
     0, "2\nALLOW_WRITE = a.example.org\n", NO_SOURCE},
    {"compile --no-lint", "macroc compile empty --any-host --no-lint", 2, "", NO_SOURCE},
    {"a base tree does not count", "macroc compile empty --base site/10.conf --any-host", 2, "",
     NO_SOURCE},
    {"only excluded files", "touch empty/.gitkeep empty/a~; macroc lint empty", 2, "", NO_SOURCE},
    {"only subdirectories", "cp -r site empty; mkdir empty/config.d; macroc lint empty", 2, "",
     NO_SOURCE},
    {"ONLY_ENV without --env", "CONDOR_CONFIG=ONLY_ENV macroc lint", 2, "", "names no source"},
    {"empty standard input", "false | macroc compile - --any-host", 2, "", "was found in -"},
    {"/dev/null", "macroc lint /dev/null", 0, "", "checked 1 file"},
    {"one of two inputs is empty", "macroc lint site empty", 0, "",
     "checked 1 file: no findings\n"},

    {"only config.d", "macroc get -c tree A --any-host", 0, "a\n", ""},
    {"lint reads config.d", "echo 'START = ((' >tree/config.d/20; macroc lint tree >/dev/null", 1,
     "", "checked 2 files: 1 error"},
    {"diff reads config.d",
     "cp -r tree new; echo 'START = false' >new/config.d/20; "
     "macroc diff tree new --any-host --exit-code >/dev/null",
     3, "", ""},
    {"config.d is read once", "macroc get -c tree -c tree/config.d A --any-host", 0, "a\n", ""},
    {"config.d beside files", "cp site/10.conf tree; macroc lint tree", 2, "",
     "tree/config.d was not read"},
    {"config.d beside a file that names it",
     "echo \"LOCAL_CONFIG_DIR = $PWD/tree/config.d\" >tree/root; macroc get -c tree A --any-host",
     0, "a\n", ""},

    {"an unmapped LOCAL_CONFIG_DIR", UNMAPPED_ROOT "macroc lint tree >/dev/null", 1, "",
     "checked 1 file, but not every source: 1 error\n"},
    {"an ignored unmapped path", UNMAPPED_ROOT "macroc lint tree --ignore unmapped-path", 0, "",
     "checked 1 file, but not every source: no findings\n"},
    {"a mapped LOCAL_CONFIG_DIR",
     UNMAPPED_ROOT "macroc lint tree --map /etc/condor=tree >/dev/null", 0, "", "checked 2 files:"},
    {"JSON lists the sources in name order",
     "macroc lint tree site --format json --ignore unused-macro | tr -d ' \\n'", 0,
     "{\"findings\":[],\"sources\":[{\"file\":\"site/10.conf\",\"kind\":\"config\"},"
     "{\"file\":\"tree/config.d/10.conf\",\"kind\":\"config\"}]}",
     "checked 2 files: no findings\n"},
};

static void test_script_output_matches(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "site/10.conf", "ALLOW_WRITE = a.example.org\n");
    write_file(fixture, "tree/config.d/10.conf", "A = $(A:)a\n");
    assert_status(run_shell(fixture, "mkdir empty"), 0);
    check_script(fixture);
}

int main(void)
{
    return RUN_ROWS(scripts, test_script_output_matches);
}
