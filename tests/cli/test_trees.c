/* Relocated trees: --map, --base, --as, directories, standard input and site templates.
 */
#include "support/script.h"

#define BODY " | grep -v '^#'"
#define DROP_IN "macroc compile site --base etc/condor_config --no-lint "

static const ScriptCase rows[] = {
    {"one line of set-up", "cd repo; macroc get A --any-host --map /etc/condor=.", 0, "root a\n",
     ""},
    {"another host never gets this machine's files", "cd repo; macroc compile . --any-host", 1, "",
     "--map /etc/condor/config.d=PATH"},
    {"nor through the default root", "macroc compile --any-host", 2, "", "--map /etc/condor=DIR"},
    {"nor through ifexist", "echo 'include ifexist : /etc/passwd' | macroc compile - --any-host", 1,
     "", "[unmapped-path]"},
    {"nor through ..",
     "cd repo; echo 'include : ../etc/condor_config' | macroc compile - --any-host", 1, "",
     "[unmapped-path]"},
    {"nor through a link",
     "cd repo; ln -s ../etc/condor_config l; echo 'include : l' | macroc compile - --any-host", 1,
     "", "[unmapped-path]"},
    {"nor from the root directory",
     "here=$PWD; cd /; echo \"include : $here/etc/condor_config\" | macroc compile - --any-host", 1,
     "", "[unmapped-path]"},
    {"a path that is missing on the target",
     "cd repo; macroc get -c . A --any-host --map /etc/condor=", 0, "root\n", ""},
    {"the longest map wins",
     "macroc get -c repo A --any-host --map /etc/condor/config.d=site --map /etc=", 0,
     "root site\n", ""},
    {"/dev/null is everywhere",
     "echo 'include : /dev/null' | macroc compile - --any-host" BODY " | wc -l", 0, "0\n", ""},
    {"CONFIG_ROOT locates for any host",
     "echo 'include : $(CONFIG_ROOT)/config.d/10-a' >repo/condor_config; macroc get -c repo A "
     "--any-host",
     0, " a\n", ""},
    {"in a release without it, only by a fact",
     "echo 'A = <$(CONFIG_ROOT)>' >c; macroc get -c c A --release 10.1; macroc get -c c A "
     "--release 10.1 --fact CONFIG_ROOT=/r",
     0, "<>\n</r>\n", ""},
    {"this machine follows links before ..",
     "mkdir -p x/y; ln -s x/y l; echo A=x >x/f; echo 'include : l/../f' | macroc get -c - A", 0,
     "x\n", ""},
    {"a directory is read like config.d",
     "echo A=no >site/x.rpmsave; echo 'B=$(HOSTNAME)' >site/20; macroc get -c site A B --fact "
     "HOSTNAME=h",
     0, " site\nh\n", ""},
    {"further inputs come last", "macroc get -c etc/condor_config -c site A", 0,
     "base early late site\n", ""},
    {"and may name more",
     "echo LOCAL_CONFIG_DIR=site >more; echo A=1 >root; macroc get -c root -c more A", 0,
     "1 site\n", ""},
    {"an input may be a pipe", "mkfifo p; echo A=piped >p & macroc get -c p A", 0, "piped\n", ""},

    {"a drop-in contains only the inputs",
     DROP_IN "-o etc/d/50-macroc.conf >/dev/null; cat etc/d/50-macroc.conf" BODY, 0,
     "A = $(A) site\nNUM_CPUS = 8\n", ""},
    {"the tree then reads as if they were there",
     DROP_IN "-o etc/d/50-macroc.conf >/dev/null; macroc get -c etc A", 0, "base early site late\n",
     ""},
    {"it is not read back", DROP_IN "-o etc/d/50-macroc.conf; " DROP_IN "-o etc/d/50-macroc.conf",
     0, "changed: etc/d/50-macroc.conf\nunchanged: etc/d/50-macroc.conf\n", ""},
    {"nor in a preview",
     DROP_IN "-o etc/d/50-macroc.conf >/dev/null; " DROP_IN "| cmp - etc/d/50-macroc.conf", 0, "",
     ""},
    {"nor by get", DROP_IN "-o etc/d/50-macroc.conf >/dev/null; macroc get -c site --base etc A", 0,
     "base early site late\n", ""},
    {"with no location it comes last", "macroc get -c site --base etc A", 0,
     "base early late site\n", ""},
    {"a base that refers to a knob keeps it unfolded",
     "echo 'T = $(NUM_CPUS)*2' >etc/d/95; " DROP_IN BODY " | tail -n 1", 0, "NUM_CPUS = 4+4\n", ""},
    {"an unknown default is appended to once",
     "k=SEC_DEFAULT_AUTHENTICATION_METHODS; echo \"$k = \\$($k), A\" >etc/d/20; echo \"$k = "
     "\\$($k), B\" >site/20; " DROP_IN "| grep -c '), B$'",
     0, "1\n", ""},
    {"a mapped base",
     "macroc get -c site --base /etc/condor/condor_config --map /etc/condor=etc --any-host A", 0,
     "base early late site\n", ""},
    {"a base with no root", "macroc compile site --base site", 2, "", "has no condor_config"},
    {"a whole flat file among its own sources",
     "macroc compile etc -o etc/d/50 >/dev/null; macroc compile etc -o etc/d/50", 0,
     "unchanged: etc/d/50\n", ""},

    {"an override file replaces a file",
     "echo 'A = $(A) new' >tmp; macroc get -c etc -c tmp --as etc/d/10-early A", 0,
     "base new late\n", ""},
    {"or is a new one", "echo 'A = $(A) new' | macroc get -c etc -c - --as etc/d/50-new A", 0,
     "base early new late\n", ""},
    {"and is read once when it lies beside that file",
     "echo 'A = $(A) new' >etc/d/50-new.1; macroc get -c etc -c etc/d/50-new.1 --as etc/d/50-new A",
     0, "base early new late\n", ""},
    {"under a map",
     "cd repo; echo A=new >../tmp; macroc get -c ../tmp --as /etc/condor/config.d/10-a --map "
     "/etc/condor=. --any-host A",
     0, "new\n", ""},
    {"its errors carry the real name", "echo oops >tmp; macroc compile etc tmp --as etc/d/10-early",
     1, "", "etc/d/10-early:1:1: error"},
    {"one that is never read checks nothing",
     "echo oops >tmp; macroc compile etc tmp --as etc/d/x.rpmsave", 2, "", "never reads"},
    {"an override file needs an input", "macroc compile --as x", 2, "", "--as needs an input"},

    {"a site's template",
     "mkdir -p t/Site; echo 'K_$(N) = $(1:d)' >t/Site/Big.conf; printf 'N=1\\nif defined use "
     "site\\nuse SITE : big(7)\\nendif\\n' | macroc get -c - K_1 --templates t",
     0, "7\n", ""},
    {"its errors are in its file",
     "mkdir -p t/S; echo oops >t/S/B.conf; echo 'use S:B' | macroc get -c - A --templates t", 1, "",
     "t/S/B.conf:1:1: error"},
    {"one that cannot be read does not give way to macroc's",
     "mkdir -p t/MACROC; truncate -s 65M t/MACROC/VMMemory.conf; echo 'use MACROC:VMMemory' | "
     "macroc get -c - VM_MEMORY --templates t",
     2, "", "<stdin>:1:1: error: cannot read t/MACROC/VMMemory.conf"},
    {"one that uses itself",
     "mkdir -p t/S; echo 'use S:B B' >t/S/B.conf; echo 'use S:B' | macroc get -c - A --templates t",
     1, "", "[limit]"},
    {"--native has none",
     "mkdir -p t/S; echo A=1 >t/S/B.conf; echo 'use S:B' | macroc get -c - A --templates t "
     "--native",
     1, "", "[unknown-template]"},

    {"a recorded command",
     "printf 'commands: {\"probe -x\": \"A = 5\"}\\n' >f.yaml; echo 'include : probe -x |' | "
     "macroc get -c - A --facts f.yaml",
     0, "5\n", ""},
    {"a command that fails", "echo 'include : ls nope |' | macroc get -c - A --allow-commands", 1,
     "", "exited with status 2"},
    {"unless it is optional",
     "printf 'include ifexist : false |\\nA=1\\n' | macroc get -c - A --allow-commands", 0, "1\n",
     ""},
    {"a command runs once for all daemons",
     "printf 'echo >>log; echo A=1\\n' >s; printf 'if $(IsStartd)\\nendif\\ninclude : sh s |\\n' | "
     "macroc compile - --allow-commands >/dev/null; wc -l <log",
     0, "1\n", ""},
    {"quotes that do not pair up",
     "echo \"include command : \\\"echo 'a\\\"\" | macroc get -c - A --allow-commands", 1, "",
     "unbalanced quotes"},
    {"doubled quotes",
     "echo \"include command : \\\"echo A = 'it''s' \\\"\\\"q\\\"\\\"\\\"\" | macroc get -c - A "
     "--allow-commands",
     0, "it's \"q\"\n", ""},
    {"a file for each daemon that runs",
     "printf 'DAEMON_LIST = MASTER, X\\nX_ARGS = -local-name L\\ninclude : for.$(LOCALNAME)\\n' "
     ">c; touch for.MASTER for.TOOL for.X; macroc compile --no-lint c",
     1, "", "for.L"},
    {"but none for those that do not",
     "echo 'include : for.$(SUBSYSTEM)' >c; touch for.MASTER for.TOOL; macroc compile --no-lint c "
     "--check",
     0, "", ""},
};

static void test_input_tree_is_resolved(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "repo/condor_config",
               "A = root\nLOCAL_CONFIG_DIR = /etc/condor/config.d\n");
    write_file(fixture, "repo/config.d/10-a", "A = $(A) a\n");
    write_file(fixture, "etc/condor_config",
               "A = base\nN = 4\nLOCAL_CONFIG_DIR = $(CONFIG_ROOT)/d\n");
    write_file(fixture, "etc/d/10-early", "A = $(A) early\n");
    write_file(fixture, "etc/d/90-late", "A = $(A) late\n");
    write_file(fixture, "site/10-site", "A = $(A) site\nNUM_CPUS = $(N:1)+$(N:1)\n");
    check_script(fixture);
}

int main(void)
{
    return RUN_ROWS(rows, test_input_tree_is_resolved);
}
