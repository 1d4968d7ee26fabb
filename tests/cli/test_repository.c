/* `macroc lint` on discovered trees, and `macroc init`. */
#include "support/script.h"

#define SOURCES " --format json | sed -n '/\"sources\"/,$s/.*\"file\": \"\\(.*\\)\",/\\1/p'"
#define ALL_SOURCES "cm/condor_config\ncm/config.d/10-cm.conf\nimages/ep/50-ep.conf\n"
#define BREAK_BOTH "echo 'START = (true' | tee -a cm/config.d/10-cm.conf >>images/ep/50-ep.conf; "

static const ScriptCase rows[] = {
    {"no input", "macroc lint" SOURCES, 0, ALL_SOURCES, "checked 3 files"},
    {"a repository's root", "macroc lint ." SOURCES, 0, ALL_SOURCES, ""},
    {"a directory with no configuration of its own", "macroc lint images" SOURCES, 0,
     "images/ep/50-ep.conf\n", "; fragment\n"},
    {"a directory with its own is read as before",
     "echo 'A = 1' >images/ep/60-weak; macroc lint images/ep 2>&1 >/dev/null | cut -d: -f1", 0,
     "checked 2 files\n", ""},
    {"the summary names each role", "macroc lint >/dev/null", 0, "", "role cm: 2 files in cm/\n"},
    {"--role selects a discovered tree", "macroc lint --role cm" SOURCES, 0,
     "cm/condor_config\ncm/config.d/10-cm.conf\n", ""},
    {"trees are not concatenated", "macroc lint --strict", 0, "", "no findings"},
    {"CONDOR_CONFIG wins", "CONDOR_CONFIG=images/ep/50-ep.conf macroc lint" SOURCES, 0,
     "images/ep/50-ep.conf\n", ""},
    {"the project's inputs win", "echo 'inputs: images/ep' >macroc.yaml; macroc lint" SOURCES, 0,
     "images/ep/50-ep.conf\n", ""},
    {"a map of the default root wins", "macroc lint --map /etc/condor=cm" SOURCES, 0,
     "cm/condor_config\ncm/config.d/10-cm.conf\n", ""},
    {"the project's other options apply",
     "echo 'NUM_CPSU = 1' >>images/ep/50-ep.conf; echo 'strict: true' >macroc.yaml; "
     "macroc lint >/dev/null",
     1, "", "1 error"},
    {"a home directory is not searched",
     "rm -r .git; HOME=$PWD macroc lint --any-host --map /etc/condor=", 2, "", "name an input"},
    {"the default remains if nothing is found",
     "rm -r cm images; macroc lint --any-host --map /etc/condor=", 2, "", "name an input"},
    {"a README is not a tree", "rm -r cm images; macroc lint .", 2, "",
     "no configuration file was found in ."},
    {"one report in every format",
     BREAK_BOTH "for format in json sarif gitlab; do macroc lint --format $format | python3 -c "
                "'import json, sys; text = json.dumps(json.load(sys.stdin)); "
                "print(\"10-cm.conf\" in text, \"50-ep.conf\" in text)'; done; "
                "macroc lint --format github | grep -c ^::error",
     0, "True True\nTrue True\nTrue True\n2\n", ""},
    {"one baseline",
     BREAK_BOTH "macroc lint --baseline b.json --write-baseline; macroc lint --baseline b.json", 0,
     "", "recorded 2 findings"},
    {"--fix in every tree",
     "echo 'WANT_SUSPEND = false # why' | tee -a cm/config.d/10-cm.conf >>images/ep/50-ep.conf; "
     "macroc lint --fix",
     0, "", "fixed 2 findings in 2 files"},
    {"facts from a pipe serve every tree",
     "echo 'DETECTED_CPUS: 4' | macroc lint --facts -" SOURCES, 0, ALL_SOURCES, ""},
    {"a pool without selectors applies to every tree",
     "echo 'hosts: {a: {}, b: {}}' | macroc lint --pool - >/dev/null", 0, "", "cm/; 2 hosts\n"},

    {"init keeps the findings",
     BREAK_BOTH "mkdir 'a: #b'; cp images/ep/50-ep.conf 'a: #b'; "
                "echo 'include : /etc/condor/absent' >>cm/condor_config; "
                "macroc lint --format json >../before 2>&1; macroc init; "
                "macroc lint --format json 2>&1 | cmp - ../before",
     0, "", "wrote 3 roles to macroc.yaml"},
    {"init enables the other commands", "macroc init; macroc get DAEMON_LIST --role cm --any-host",
     0, "MASTER COLLECTOR NEGOTIATOR\n", ""},
    {"init does not overwrite", "echo '[' >macroc.yaml; macroc init; echo $?; cat macroc.yaml", 0,
     "2\n[\n", "--force replaces it"},
    {"--force replaces the file under either name",
     "echo '[' >macroc.yml; macroc init --force && macroc lint && ls macroc.*", 0, "macroc.yml\n",
     ""},
    {"init can print",
     "macroc init -o - | grep -c 'schema=/.*/macroc.schema.json$'; ls macroc.yaml", 2, "1\n", ""},
    {"init needs configuration", "rm -r cm images; macroc init", 2, "", "no configuration file"},
    {"init takes no argument", "macroc init cm", 2, "", "takes no argument"},
    {"the schema is not a project file", "macroc init --schema -o macroc.yaml", 2, "",
     "standard output"},
};

static void test_repository_is_linted(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "repo/README.md", "# Our pool\n\nSet CONDOR_HOST first.\n");
    write_file(fixture, "repo/cm/condor_config",
               "CONDOR_HOST = cm.example.org\nLOCAL_CONFIG_DIR = /etc/condor/config.d\n");
    write_file(fixture, "repo/cm/config.d/10-cm.conf",
               "DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR\nNEGOTIATOR_INTERVAL = 30\n");
    write_file(fixture, "repo/images/ep/50-ep.conf", "DAEMON_LIST = MASTER STARTD\nNUM_CPUS = 4\n");
    ScriptCase row = *(const ScriptCase *)fixture->row;
    row.script = str_printf(fixture->arena, "cd repo; git init -q; %s", row.script).ptr;
    fixture->row = &row;
    check_script(fixture);
}

int main(void)
{
    return RUN_ROWS(rows, test_repository_is_linted);
}
