/* Every command takes inputs as operands, and with -c. */
#include "support/script.h"

#define COMMIT                                                                                     \
    "git init -q; git add .; git -c user.name=a -c user.email=a@example.org commit -qm a; "

static const ScriptCase rows[] = {
    {"each command reads an operand as it reads -c",
     COMMIT "echo 'A = 5' >>site/condor_config\n"
            "for command in compile lint 'get A' 'explain A' 'diff --git HEAD' "
            "'diff --from-release 24.0' 'slots --fact DETECTED_CPUS=2 --fact DETECTED_MEMORY=999'; "
            "do\n"
            "  macroc $command site >operand 2>&1 && macroc $command -c site >option 2>&1 &&\n"
            "  cmp operand option || echo $command\n"
            "done",
     0, "", ""},
    {"an input before the knobs", "macroc get site A B", 0, "1\nb\n", ""},
    {"an input after the knobs", "macroc get a site/", 0, "1\n", ""},
    {"inputs keep their order", "macroc get site/ A -c more.conf; macroc get -c more.conf A site/",
     0, "2\n1\n", ""},
    {"several bare names", "macroc get site more.conf A", 0, "2\n", ""},
    {"standard input", "echo 'A = 3' | macroc get - A", 0, "3\n", ""},
    {"the working directory", "cd site; macroc get . A", 0, "1\n", ""},
    {"the root's usual name", "cd site; macroc get condor_config A", 0, "1\n", ""},
    {"a name that is not a valid knob", "cp more.conf 10-a; macroc get 10-a A", 0, "2\n", ""},
    {"--match needs no knob", "macroc get site --match '^a$'", 0, "A = 1\n", ""},
    {"a missing path", "macroc get ./nope A", 2, "", "cannot read ./nope"},
    {"an operand replaces the project's inputs",
     "echo 'inputs: site' >macroc.yaml; macroc get more.conf A", 0, "2\n", ""},
    {"the only operand is a knob", "touch b; CONDOR_CONFIG=site/condor_config macroc get b", 0,
     "b\n", ""},
    {"with -c a bare name is a knob", "touch b; macroc get -c site b a", 0, "b\n1\n", ""},
    {"an upper-case name is a knob", "touch B; macroc get site B A", 0, "b\n1\n", ""},
    {"so is a knob of HTCondor's", "mkdir execute; macroc get site/ execute A", 0, "/x\n1\n",
     "for the input, write `./execute`"},
    {"diff --git takes several inputs",
     COMMIT "echo 'A = 7' >more.conf; macroc diff --git HEAD site more.conf --exit-code >report", 3,
     "", ""},
    {"two operands of diff are OLD and NEW", "macroc diff site more.conf --exit-code >report", 3,
     "", ""},
    {"OLD and NEW exclude the project's revision",
     "echo 'diff: {git: HEAD}' >macroc.yaml; macroc diff site more.conf", 2, "",
     "--git replaces OLD and NEW"},
};

static void test_operands_are_assigned(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "site/condor_config", "A = 1\nB = b\nEXECUTE = /x\nLOCAL_CONFIG_DIR =\n");
    write_file(fixture, "more.conf", "A = 2\n");
    check_script(fixture);
}

int main(void)
{
    return RUN_ROWS(rows, test_operands_are_assigned);
}
