/* A drop-in has the effect of its sources, in its base tree as that is when a daemon reads it. */
#include "support/script.h"

/* `compile NAME [OPTION...]` writes etc/d/NAME, `show` prints a drop-in without its header, and
 * `get` reads the deployed tree. `put FILE LINE...` writes a file. */
#define SHELL                                                                                      \
    "compile() { name=$1; shift; "                                                                 \
    "macroc compile --no-lint site --base etc/condor_config -o etc/d/$name \"$@\" >/dev/null; }; " \
    "show() { compile 50 \"$@\" && grep -v '^#' etc/d/50; }; "                                     \
    "get() { macroc get --native -c etc/condor_config \"$@\"; }; "                                 \
    "put() { file=$1; shift; printf '%s\\n' \"$@\" >$file; }; "
#define APPEND SHELL "put etc/d/10 'A = a'; put site/a 'A = $(A) b'; "
#define OLD_HEADER                                                                                 \
    "'# Compiled by macroc as a drop-in for HTCondor 25.7.2. Edit the sources, not this file.'"

static const ScriptCase values[] = {
    {"an append follows the base",
     SHELL "put etc/d/10 'ALLOW_WRITE = a, revoked'; put site/a 'ALLOW_WRITE = $(ALLOW_WRITE), b'; "
           "compile 99; put etc/d/10 'ALLOW_WRITE = a'; get ALLOW_WRITE",
     0, "a, b\n", ""},
    {"an append follows a knob that the base sets only later",
     SHELL "put site/a 'A = $(A:none) b' 'B = $(SPOOL)'; compile 99; "
           "put etc/d/10 'A = a' 'SPOOL = /s'; get A B",
     0, "a b\n/s\n", ""},
    {"only the sources' own macros are resolved",
     SHELL "put etc/d/10 'BASE = 1'; put site/a 'OWN = <$(BASE)>' 'A = $(OWN) $Fn(BASE)' "
           "'START = $(BASE)'; show",
     0, "OWN = <$(BASE)>\nA = <$(BASE)> $Fn(BASE)\nSTART = $(BASE)\n", ""},
    {"numbers and conditions are resolved",
     SHELL "put etc/d/10 'N = 4'; put site/a 'MAX_JOBS_RUNNING = $(N)*2' 'if $(N)' 'A = $INT(N)' "
           "endif 'VM_MEMORY = $(MEMORY)*0.9' 'SLOT_TYPE_1 = cpus=$(NUM_CPUS)/4' 'B = $(MEMORY)'; "
           "show --fact DETECTED_MEMORY=1000 --fact DETECTED_CPUS=8",
     0, "MAX_JOBS_RUNNING = 8\nA = 4\nVM_MEMORY = 900\nSLOT_TYPE_1 = cpus=2\nB = $(MEMORY:1000)\n",
     ""},
    {"a number that a later file changes stays",
     SHELL "put etc/d/90 'N = 4'; put site/a 'MAX_JOBS_RUNNING = $(N)*2' 'A = $INT(N)'; show", 0,
     "MAX_JOBS_RUNNING = $(N)*2\nA = $INT(N)\n", ""},
    {"a macro that a skipped branch overrides stays",
     SHELL "put etc/d/90 'if false' 'OWN = 2' endif; put site/a 'OWN = 1' 'A = $(OWN)'; show", 0,
     "OWN = 1\nA = $(OWN)\n", ""},
    {"a host name that the base sets stays",
     SHELL
     "put etc/d/10 'NETWORK_HOSTNAME = n1.example.org'; put site/a 'A = $(FULL_HOSTNAME)'; show",
     0, "A = $(FULL_HOSTNAME)\n", ""},
    {"a host name that changes after the last file stays",
     SHELL "put site/a 'NETWORK_HOSTNAME = n1.example.org' 'A = $(HOSTNAME)'; show", 0,
     "NETWORK_HOSTNAME = n1.example.org\nA = $(HOSTNAME)\n", ""},
    {"prefixed appends follow the base",
     SHELL "put site/a 'A = $(A) all' 'STARTD.A = $(A) startd' 'two.A = $(A) two'; compile 50; "
           "put etc/d/10 'A = new'; get A; get A --subsystem STARTD; "
           "get A --subsystem STARTD --local-name two",
     0, "new all\nnew all startd\nnew all startd two\n", ""},
    {"a knob that the base hides with a prefix is still written",
     SHELL "put etc/d/10 'STARTD.A = s'; put site/a 'if $(IsStartd)' 'A = 1' 'A = $(A) 2' endif; "
           "compile 50; rm etc/d/10; get A --subsystem STARTD",
     0, "1 2\n", ""},
    {"a base value that ends in a dollar sign keeps its neighbour",
     SHELL "put etc/d/10 'D = $'; put site/a 'N = 1' 'A = $(D)$(N)'; show", 0,
     "N = 1\nA = $(D)$(N)\n", ""},
    {"a prefixed knob builds on an append to the plain one",
     SHELL "put etc/d/10 'A = a'; put site/a 'A += b' 'MASTER.A = $(A) c'; "
           "compile 50 --release 25.14.1; get A --subsystem MASTER --release 25.14.1",
     0, "a b c\n", ""},
    {"a self-reference under another prefix is an error",
     SHELL "put site/a 'STARTD.A = $(STARTD.A) x' 'two.A = $(A) y'; compile 50", 1, "",
     "two.A builds on an earlier value of STARTD.A"},
};

static const ScriptCase later_files[] = {
    {"a later condition takes the same branch",
     SHELL "put etc/d/10 'HAS_GPU = true'; put site/a 'WANT_GPU = $(HAS_GPU)'; "
           "put etc/d/90 'if $(WANT_GPU)' 'A = 7' endif 'HAS_GPU = false'; compile 50; get A",
     0, "7\n", ""},
    {"a macro that expands to nothing stays defined",
     SHELL "put site/a 'E =' 'H = $(E)' 'G = $(G)$(E)'; "
           "put etc/d/90 'if defined H' 'if defined G' 'A = 7' endif endif; compile 50; get A",
     0, "7\n", ""},
    {"a knob of one daemon is undefined for the others",
     SHELL "put site/a 'if $(IsStartd)' 'H = 1' else 'G =' endif; put etc/d/10 'G = 1'; "
           "put etc/d/90 'A = $(G:none)' 'if defined H' 'A = $(A) f' endif; compile 50; "
           "get A --subsystem STARTD; get A --subsystem SCHEDD",
     0, "1 f\nnone\n", ""},
    {"a knob that is nonempty for all daemons has a helper macro",
     SHELL "put site/a 'A = 1' 'if $(IsStartd)' 'A = 2' endif; show", 0,
     "A = $(MACROC_A)\nMACROC_A = 1\nSTARTD.MACROC_A = 2\n", ""},
    {"a later prefixed append sees the drop-in",
     SHELL "put site/a 'if $(IsStartd)' 'A = 1' endif; put etc/d/90 'STARTD.A = $(A) 2'; "
           "compile 50; get A --subsystem STARTD",
     0, "1 2\n", ""},
    {"HTCondor's AUTO_USE_ template is left to the daemon",
     SHELL "put site/a 'AUTO_USE_ROLE_Submit = true' 'AUTO_USE_ROLE_Execute = $(EP:false)'; show",
     0, "AUTO_USE_ROLE_Submit = true\nAUTO_USE_ROLE_Execute = $(EP:false)\n", ""},
    {"a site's AUTO_USE_ template is written",
     SHELL "mkdir -p t/SITE; put t/SITE/T.conf 'A = 1'; put site/a 'AUTO_USE_SITE_T = true'; "
           "show --templates t",
     0, "AUTO_USE_SITE_T = false\nA = 1\n", ""},
    {"a site's AUTO_USE_ template cannot override a later file",
     SHELL "mkdir -p t/SITE; put t/SITE/T.conf 'A = 1'; put site/a 'AUTO_USE_SITE_T = true'; "
           "put etc/d/90 'A = 2'; show --templates t",
     1, "", "site/a:1:1: error: AUTO_USE_SITE_T applies its template after"},
    {"a site's AUTO_USE_ template cannot precede a later condition",
     SHELL "mkdir -p t/SITE; put t/SITE/T.conf 'A = 1'; put site/a 'AUTO_USE_SITE_T = true'; "
           "put etc/d/90 'if defined A' endif; show --templates t",
     1, "", "etc/d/90:1:1: note: this comes after the drop-in"},
    {"an earlier file does not see a custom fact",
     SHELL "put etc/d/10 'if defined RACK' 'N = 1' endif 'RACK = 1'; "
           "put site/a 'A = $(RACK)' 'if defined N' 'B = 1' endif; show --fact RACK=7",
     0, "RACK = 7\nA = 7\n", ""},
};

static const ScriptCase positions[] = {
    {"a new name is an error", APPEND "compile 50; compile 99 || get A", 0, "a b\n",
     "etc/d/50:1:1: error: this drop-in is an earlier compile"},
    {"a new name is an error after an edit", APPEND "compile 50; put site/a 'A = c'; compile 20", 1,
     "", "both set A"},
    {"a new name is an error after the sources moved",
     APPEND "compile 50; mv site new; macroc compile new --base etc -o etc/d/99", 1, "",
     "earlier compile"},
    {"a drop-in without a Sources line is recognised",
     APPEND "put etc/d/50 " OLD_HEADER " 'A = a b' 'B = 1'; compile 99 || compile 50; get A", 0,
     "a b\n", "earlier compile"},
    {"a drop-in is not replaced without --base",
     APPEND "compile 50; macroc compile site -o etc/d/50 || get A", 0, "a b\n", "it is a drop-in"},
    {"nor is one without a Sources line",
     APPEND "put etc/d/50 " OLD_HEADER "; macroc compile site -o etc/d/50", 2, "",
     "it is a drop-in"},
    {"a whole file is not replaced with --base",
     APPEND "macroc compile site -o whole; macroc compile site --base etc -o whole", 2,
     "changed: whole\n", "it is a whole file"},
    {"--force changes the kind of file",
     APPEND "compile 50; macroc compile site -o etc/d/50 --force; compile 50 --force; get A", 0,
     "changed: etc/d/50\na b\n", ""},
    {"a moved file is up to date",
     APPEND "compile 50; mv etc/d/50 etc/d/99; compile 99 --check; get A", 0, "a b\n", ""},
    {"drop-ins of two sites coexist",
     APPEND "mkdir other; put other/a 'A = $(A) c'; macroc compile other --base etc -o etc/d/30; "
            "compile 50; get A; macroc get -c site --base etc A; macroc get -c other --base etc A",
     0, "changed: etc/d/30\na c b\na c b\na c b\n", ""},
    {"the output's directory is found through a link",
     APPEND "compile 50; ln -s etc/d link; macroc compile site --base etc -o link/99", 1, "",
     "earlier compile"},
    {"the output is a LOCAL_CONFIG_FILE",
     APPEND "echo 'LOCAL_CONFIG_FILE = first out' >>etc/condor_config; put first 'H = 1'; "
            "put site/b 'if defined H' 'A = $(A) c' endif; macroc compile site --base etc -o out; "
            "get A; macroc get -c site --base etc A",
     0, "changed: out\na b c\na b c\n", ""},
    {"an input in the base tree is an error",
     APPEND "cp site/a etc/d/20; macroc compile etc/d/20 --base etc -o etc/d/99", 1, "",
     "etc/d/20:1:1: error: the base tree also reads this input"},
    {"an append to LOCAL_CONFIG_DIR is an error",
     APPEND
     "mkdir more; put site/b 'LOCAL_CONFIG_DIR = $(LOCAL_CONFIG_DIR) more' 'B = 1'; compile 50",
     1, "",
     "site/b:1:1: error: this changes LOCAL_CONFIG_DIR, so HTCondor would read `etc/d` twice"},
    {"a macro in LOCAL_CONFIG_DIR is an error",
     APPEND "mkdir more; echo 'LOCAL_CONFIG_DIR = etc/d $(MORE)' >etc/condor_config; "
            "put site/b 'MORE = more' 'B = 1'; compile 50",
     1, "", "site/b:1:1: error: this changes LOCAL_CONFIG_DIR"},
    {"a new LOCAL_CONFIG_DIR is read once",
     APPEND "mkdir more; put more/a 'A = $(A) c'; put site/b 'LOCAL_CONFIG_DIR = more'; "
            "compile 50; get A",
     0, "a b c\n", ""},
    {"a base that reads its directory twice applies the drop-in as it would the sources",
     SHELL "echo 'NUM_CPUS = 1' >>etc/condor_config; put etc/d/90 'LOCAL_CONFIG_DIR = etc/d,'; "
           "put site/a 'A = $(A)b' 'NUM_CPUS = $(NUM_CPUS)*2'; compile 50; get A NUM_CPUS",
     0, "bb\n1*2*2\n", ""},
    {"a second pass is checked for a daemon that is not in DAEMON_LIST",
     SHELL "put etc/d/90 'LOCAL_CONFIG_DIR = etc/d,'; put site/a 'if defined K_$(LOCALNAME)' endif "
           "'if $(IsStartd)' 'if !defined A' 'A = 1' endif endif; compile 50",
     1, "", "site/a:5:1: error: the base tree reads the drop-in more than once"},
    {"a second pass that takes another branch is an error",
     SHELL "put etc/d/90 'LOCAL_CONFIG_DIR = etc/d,'; put site/a 'if !defined A' 'A = 1' endif; "
           "compile 50",
     1, "", "site/a:2:1: error: the base tree reads the drop-in more than once"},
};

static void test_script_output_matches(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "etc/condor_config", "LOCAL_CONFIG_DIR = etc/d\n");
    write_file(fixture, "etc/d/00-empty", "");
    write_file(fixture, "site/00-empty", "");
    check_script(fixture);
}

int main(void)
{
    return RUN_ROWS(values, test_script_output_matches) |
           RUN_ROWS(later_files, test_script_output_matches) |
           RUN_ROWS(positions, test_script_output_matches);
}
