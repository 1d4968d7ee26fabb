/* `roles` in macroc.yaml, for every command. */
#include "support/script.h"

#define ROLES                                                                                      \
    "roles:\n"                                                                                     \
    "  manager: {inputs: manager, map: {/etc/condor: manager}, hosts: [cm.example.org]}\n"         \
    "  execute:\n"                                                                                 \
    "    inputs: execute\n"                                                                        \
    "    map: {/etc/condor: execute}\n"                                                            \
    "    groups: workers\n"                                                                        \
    "    hosts: ['gpu[1-2]*']\n"
#define NO_POOL "sed -i 's/^pool.*/any-host: true/' macroc.yaml; "
#define ADD_KEY(line) "echo '    " line "' >>macroc.yaml; "
#define COMMIT                                                                                     \
    "git init -q; git add .; git -c user.name=t -c user.email=t@example.org commit -qm first; "
#define INVENTORY                                                                                  \
    "echo '{\"_meta\": {\"hostvars\": {}}, \"all\": {\"children\": [\"workers\", \"cms\"]}, "      \
    "\"workers\": {\"children\": [\"big-mem\"]}, \"big-mem\": {\"hosts\": [\"b1\"]}, "             \
    "\"cms\": {\"hosts\": [\"cm.example.org\"]}}' | "
#define TYPO "echo 'NUM_CPSU = 4' >>common; "
#define COUNT_TYPOS " 2>/dev/null | grep -c 'NUM_CPSU.*\\]$'"

static const ScriptCase rows[] = {
    {"--host selects the role by name", "macroc get KIND --host cm.example.org", 0, "cm\n", ""},
    {"by group", "macroc get KIND --host n2.example.org", 0, "ep\n", ""},
    {"by range and glob", "macroc get KIND --host gpu1.example.org", 0, "ep\n", ""},
    {"by an inventory's parent group", INVENTORY "macroc get KIND --pool - --host b1", 0, "ep\n",
     ""},
    {"with the host's variables",
     "echo 'R = $(rack)' >>common; echo '{\"_meta\": {\"hostvars\": {\"gpu1\": {\"rack\": "
     "\"r4\"}}}, "
     "\"ungrouped\": {\"hosts\": [\"gpu1\"]}}' | macroc get R --pool - --host gpu1",
     0, "r4\n", ""},
    {"for a whole inventory",
     INVENTORY "macroc compile --pool - -o out >/dev/null; grep -h ^KIND out/*", 0,
     "KIND = ep\nKIND = cm\n", ""},
    {"--host may span roles", "macroc compile --host 'cm,n1' -o out/; grep -h ^KIND out/*", 0,
     "changed: 2 of 2 files in out/\nKIND = cm\nKIND = ep\n", ""},
    {"a role's invalid option is located", ADD_KEY("release: x") "macroc compile -o out || ls out",
     2, "", "macroc.yaml:5:3: error: cannot read the release file"},
    {"--role without a pool", "macroc get KIND --role manager --any-host", 0, "cm\n", ""},
    {"a role's inputs select it", "macroc get KIND -c ./execute/ --any-host", 0, "ep\n", ""},
    {"other inputs have no role", "echo KIND=x >f; macroc get KIND -c f --any-host", 0, "x\n", ""},
    {"get needs one role", "macroc get KIND --any-host", 2, "",
     "add --role NAME, one of manager, execute"},
    {"explain needs one role", "macroc explain KIND --any-host", 2, "", "add --role NAME"},
    {"standard output needs one role", "macroc compile --any-host", 2, "", "add --role NAME"},
    {"--as needs one role", "macroc lint --as /etc/condor/config.d/10-kind common", 2, "",
     "add --role NAME"},
    {"explain uses the host's role",
     "macroc explain KIND --host n1.example.org | grep -om1 'execute/config.d/10-kind'", 0,
     "execute/config.d/10-kind\n", ""},
    {"get groups the hosts of all roles",
     "macroc get KIND --format json | grep -o '\"\\(cm\\|ep\\)\"' | sort", 0, "\"cm\"\n\"ep\"\n",
     ""},
    {"an unknown role", "macroc lint --role submit", 2, "",
     "unknown role `submit`; the roles are manager, execute"},
    {"--role without roles", "rm macroc.yaml; macroc get A -c common --role a", 2, "",
     "no macroc.yaml with `roles`"},
    {"--host contradicts --role", "macroc get KIND --host cm.example.org --role execute", 2, "",
     "cm.example.org has the role `manager`, not `execute`"},
    {"hosts with no role", "echo '  ap[1-3]: {}' >>pool.yaml; macroc compile -o out || ls out", 2,
     "", "no role selects ap[1-3]"},
    {"a host with two roles",
     "sed -i 's/cm.example.org: {/&IN_GROUP_workers: true, /' pool.yaml; macroc lint", 2, "",
     "macroc.yaml:5:3: error: the roles `manager` and `execute` both select cm.example.org"},
    {"a false group fact", "sed -i 's/workers: true/workers: false/' pool.yaml; macroc lint", 2, "",
     "no role selects n[1-2].example.org"},
    {"a role with no host", "sed -i /cm.example/d pool.yaml; macroc slots --role manager", 2, "",
     "no selected host of the pool has the role `manager`"},
    {"lint checks a role with no host", "sed -i /cm.example/d pool.yaml; macroc lint >/dev/null", 0,
     "", "role manager: 3 files in ./; 0 hosts\n"},

    {"a pool compiles each host with its role", "macroc compile -o out; cd out; grep ^KIND *", 0,
     "changed: 4 of 4 files in out\ncm.example.org.conf:KIND = cm\ngpu1.example.org.conf:KIND = "
     "ep\n"
     "n1.example.org.conf:KIND = ep\nn2.example.org.conf:KIND = ep\n",
     ""},
    {"an error in the last role writes nothing",
     "echo 'START = (' >>execute/config.d/10-kind; macroc compile -o out; echo $?; test ! -e out",
     0, "1\n", "execute/config.d/10-kind"},
    {"--prune sees the hosts of all roles",
     "macroc compile -o out >/dev/null; sed -i /gpu1/d pool.yaml; "
     "macroc compile -o out --prune --role manager; ls out",
     0,
     "removed: out/gpu1.example.org.conf\nunchanged: 1 files in out\n"
     "cm.example.org.conf\nn1.example.org.conf\nn2.example.org.conf\n",
     ""},
    {"without a pool each role gets a file",
     NO_POOL "echo 'output: out' >>macroc.yaml; macroc compile --role execute; macroc compile; "
             "grep ^KIND out/*",
     0,
     "changed: out/execute.conf\nchanged: out/manager.conf\nunchanged: out/execute.conf\n"
     "out/execute.conf:KIND = ep\nout/manager.conf:KIND = cm\n",
     ""},
    {"also all or nothing",
     NO_POOL "echo 'START = (' >>execute/config.d/10-kind; macroc compile -o out/; echo $?; "
             "test ! -e out",
     0, "1\n", ""},
    {"--check validates all roles",
     NO_POOL "macroc compile --check && echo 'START = (' >>execute/config.d/10-kind && "
             "macroc compile --check",
     1, "", "execute/config.d/10-kind"},
    {"--role does not replace another role's host files",
     "printf 'pool: pool.yaml\\noutput: out\\nroles: {a: {inputs: common}, b: {inputs: common}}' "
     ">macroc.yaml; macroc compile --role a",
     2, "", "--role on the command line changes its content"},

    {"a role's facts and release",
     ADD_KEY("fact: {RACK: r7}") ADD_KEY("release: 24.0.10") "macroc facts --host n1.example.org | "
                                                             "grep -c 'RACK\\|24.0.10'; "
                                                             "macroc facts --host cm.example.org | "
                                                             "grep -c 'RACK\\|24.0.10'",
     1, "2\n0\n", ""},
    {"the command line overrides them",
     ADD_KEY("fact: {RACK: r7}") "macroc get RACK --host n1.example.org --fact RACK=r8", 0, "r8\n",
     ""},
    {"they apply to its hosts in a pool",
     ADD_KEY(
         "fact: {RACK: r7}") "echo 'R = $(RACK:none)' >>common; macroc compile -o out --no-lint "
                             ">/dev/null; grep -h '^R =' out/cm* out/n1*",
     0, "R = none\nR = r7\n", ""},
    {"a role's facts file",
     "sed -i /^pool/d macroc.yaml; echo 'RACK: r9' >ep.yaml; " ADD_KEY(
         "facts: ep.yaml") "macroc get RACK --role execute",
     0, "r9\n", ""},
    {"slots covers all roles",
     "echo 'NUM_CPUS = 5' >>execute/config.d/10-kind; macroc slots --job request_cpus=5,count=9 "
     "--format json | grep -o '\"host\": .*org' | cut -d '\"' -f 4 | sort",
     0, "gpu1.example.org\nn1.example.org\nn2.example.org\n", ""},

    {"a shared file's finding is reported once", TYPO "macroc lint" COUNT_TYPOS, 0, "1\n", ""},
    {"with the hosts of all roles",
     TYPO "macroc lint --format json | grep -o '[a-z0-9]*.example.org'", 0,
     "n1.example.org\nn2.example.org\ncm.example.org\ngpu1.example.org\n", ""},
    {"compile also merges it", TYPO "macroc compile --check 2>&1 | grep -c 'NUM_CPSU.*\\]$'", 0,
     "1\n", ""},
    {"a role's ignore is its own",
     TYPO ADD_KEY("ignore: misspelled-knob") "macroc lint --format json | "
                                             "grep -o '[a-z0-9]*.example.org'",
     0, "cm.example.org\n", ""},
    {"lint . means all roles", "macroc lint .", 0, "",
     "role manager: 3 files in ./; 1 host\nrole execute: 3 files in ./; 3 hosts\n"
     "checked 5 files: no findings\n"},
    {"one baseline, which covers a new host",
     TYPO "macroc lint --baseline b.json --write-baseline; echo '  gpu2: {}' >>pool.yaml; "
          "macroc lint --baseline b.json; grep -c fingerprint b.json",
     0, "1\n", "no findings"},
    {"a baseline of one role would lose entries",
     "macroc lint --baseline b.json --write-baseline --role manager", 2, "", "records all roles"},
    {"a suppression that one role uses",
     "printf '# macroc: ignore undefined-macro\\nLOG = $(EP_ROOT)/log\\n' >>common; "
     "echo 'EP_ROOT = /ep' >>execute/config.d/10-kind; macroc lint && macroc lint --role execute",
     0, "", "no findings"},
    {"a suppression that no role uses",
     "printf '# macroc: ignore undefined-macro\\nLOG = /log\\n' >>common; "
     "macroc lint | grep -c 'unused-suppression'",
     0, "1\n", ""},
    {"--fix edits a shared file once",
     "echo 'WANT_SUSPEND = false # why' >>common; macroc lint --fix; grep -c why common", 0, "1\n",
     "fixed 1 finding in 1 file"},
    {"a missing tree does not stop the others",
     TYPO
     "rm -r manager; macroc lint >report; echo $?; grep -c 'NUM_CPSU.*\\]$\\|not checked' report",
     0, "2\n2\n", "but not every source"},
    {"nor does a missing input",
     TYPO "sed -i 's/inputs: manager/inputs: gone/' macroc.yaml; macroc lint >report; echo $?; "
          "grep -c 'NUM_CPSU.*\\]$\\|cannot read gone' report",
     0, "2\n2\n", ""},
    {"no tree can be opened", "rm -r manager execute; macroc lint", 2, "", "was not checked"},

    {"diff --git covers all roles in one report",
     COMMIT "echo 'MAX_JOBS_RUNNING = 7' >>execute/config.d/10-kind; macroc diff --git HEAD | "
            "grep -o 'on 3 of 4 hosts'",
     0, "on 3 of 4 hosts\n", ""},
    {"a host that changes its role",
     "sed -i 's/hosts: .cm.example.org./groups: cms/' macroc.yaml; "
     "sed -i 's/cm.example.org: {/&IN_GROUP_cms: true, /' pool.yaml; " COMMIT
     "sed -i 's/IN_GROUP_cms/IN_GROUP_workers/' pool.yaml; "
     "for only in '' '--host cm' '--role execute'; do macroc diff --git HEAD $only | grep -om1 "
     "KIND; done; "
     "echo '  cm2: {IN_GROUP_cms: true}' >>pool.yaml; macroc diff --git HEAD | grep -om1 KIND",
     0, "KIND\nKIND\nKIND\nKIND\n", ""},
    {"other roles' hosts are not removed",
     COMMIT
     "sed -i /gpu1/d pool.yaml; macroc diff --git HEAD --role manager --exit-code >/dev/null",
     0, "", ""},
    {"without a pool, a report for each role",
     NO_POOL COMMIT "echo 'MAX_JOBS_RUNNING = 7' >>manager/config.d/10-kind; "
                    "macroc diff --git HEAD --exit-code >report; echo $?; "
                    "grep -o '^role.*\\|MAX_JOBS_RUNNING' report | uniq",
     0, "3\nrole manager:\nMAX_JOBS_RUNNING\nrole execute:\n", ""},
    {"in one JSON document",
     NO_POOL COMMIT "macroc diff --git HEAD --format json | "
                    "python3 -c 'import json, sys; print(*json.load(sys.stdin)[\"roles\"])'",
     0, "manager execute\n", ""},

    {"completion", "macroc --complete lint --role ''", 0, "words\nmanager\nexecute\n", ""},
    {"roles is a mapping", "echo 'roles: [a]' >macroc.yaml; macroc lint", 2, "",
     "macroc.yaml:1:8: error: `roles` must map"},
    {"a role is a mapping", "echo 'roles: {a: b}' >macroc.yaml; macroc lint", 2, "",
     "the role `a` must be a mapping"},
    {"a role has inputs", "echo 'roles: {a: {hosts: b}}' >macroc.yaml; macroc lint", 2, "",
     "the role `a` has no `inputs`"},
    {"a role's name is a file name",
     "echo 'roles: {../a: {inputs: common}}' >macroc.yaml; macroc compile -o out/", 2, "",
     "not a valid role name"},
    {"a role cannot run commands", ADD_KEY("allow-commands: true") "macroc compile --check", 2, "",
     "a role cannot have the key `allow-commands`"},
    {"an invalid range", "sed -i 's/1-2]/1-/' macroc.yaml; macroc lint", 2, "",
     "not a valid host pattern"},
    {"hosts are names", "sed -i 's/groups: workers/groups: {a: b}/' macroc.yaml; macroc lint", 2,
     "", "`groups` takes names, not a mapping"},
};

static void test_roles_apply(void **state)
{
    Fixture *fixture = *state;
    const char *root = "include : /etc/common\nLOCAL_CONFIG_DIR = /etc/condor/config.d\n";
    write_file(fixture, "macroc.yaml", "pool: pool.yaml\nmap: {/etc/common: common}\n" ROLES);
    write_file(fixture, "pool.yaml",
               "defaults: {DETECTED_CPUS: 4, DETECTED_MEMORY: 8192}\nhosts:\n"
               "  n[1-2].example.org: {IN_GROUP_workers: true}\n"
               "  cm.example.org: {DETECTED_CPUS: 2}\n"
               "  gpu1.example.org: {}\n");
    write_file(fixture, "common", "CONDOR_HOST = cm.example.org\nCOLLECTOR_NAME = $(KIND)\n");
    write_file(fixture, "manager/condor_config", root);
    write_file(fixture, "manager/config.d/10-kind",
               "KIND = cm\nDAEMON_LIST = MASTER COLLECTOR NEGOTIATOR\n");
    write_file(fixture, "execute/condor_config", root);
    write_file(fixture, "execute/config.d/10-kind", "KIND = ep\nDAEMON_LIST = MASTER STARTD\n");
    check_script(fixture);
}

int main(void)
{
    return RUN_ROWS(rows, test_roles_apply);
}
