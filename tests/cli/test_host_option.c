/* --host takes a name, a short name, a pattern, a group, or a list of them. */
#include "support/script.h"

#define GET "macroc get c A --pool p --host "
#define GET_GROUP "macroc get c A --pool inventory.json --host "
#define COMPILE "macroc compile c --pool p -o out "

static const ScriptCase rows[] = {
    {"a full name, in any case", GET "CM.a.org", 0, "cm\n", ""},
    {"a short name", GET "Node02", 0, "node02\n", ""},
    {"a full name takes precedence over a short one",
     "printf 'hosts:\\n  n: {FULL_HOSTNAME: m}\\n  n.x:\\n' >p; " GET "n", 0, "m\n", ""},
    {"an ambiguous short name", GET "gpu", 2, "",
     "--host gpu is ambiguous: it is the short name of gpu.a.org, gpu.b.org\n"
     "help: for one host, pass its full name: `--host gpu.a.org`"},
    {"a misspelled name", GET "nod02", 2, "", "similar names: node02.a.org\n"},
    {"an unknown name", GET "storage", 2, "",
     "no host or group `storage`\nhelp: the pool has: cm.a.org, gpu.a.org, gpu.b.org, "
     "node[01-03].a.org\n"},
    {"a glob", GET "'*.b.org' --match ^b$ | tail -n 1", 0, "  on 1 host: gpu.b.org\n", ""},
    {"a glob with no match", GET "'x*'", 2, "", "no host or group `x*`"},
    {"ranges, as get prints them", "echo 'A = 1' >c; " GET "'cm.a.org, node[01,03].a.org,node01'",
     0, "A = 1\n  on all 3 hosts\n", ""},
    {"each selector of a list must match", GET "cm,nope", 2, "", "no host or group `nope`"},
    {"an empty selector", GET ",cm", 2, "", "no host or group ``"},
    {"the group of all hosts", "echo 'A = 1' >c; " GET "all", 0, "A = 1\n  on all 6 hosts\n", ""},

    {"a group with a child", GET_GROUP "workers", 0,
     "A = n2\n  on 1 host: n2.x\nA = gpu\n  on 1 host: gpu.x\nA = n1\n  on 1 host: n1.x\n", ""},
    {"a group whose only host has its name", GET_GROUP "cm", 0, "cm\n", ""},
    {"a group and a short name", GET_GROUP "gpu", 2, "", "for the group, pass `--host @gpu`"},
    {"a group by its prefix", GET_GROUP "@gpu | grep -c ^A", 0, "2\n", ""},
    {"an empty group", GET_GROUP "spare", 2, "", "the group `spare` has no hosts"},

    {"explain takes a short name", "macroc explain c A --pool p --host node03 | sed 1q", 0,
     "A = node03\n", ""},
    {"explain takes a glob with one match", "macroc explain c A --pool p --host 'c*' | sed 1q", 0,
     "A = cm\n", ""},
    {"explain lists several matches", "macroc explain c A --pool p --host 'n*'", 2, "",
     "--host selects 3: node[01-03].a.org\nhelp: select one, as with `--host node01.a.org`"},
    {"facts", "macroc facts --pool p --host cm | grep ^FULL", 0, "FULL_HOSTNAME: cm.a.org\n", ""},
    {"facts lists several matches", "macroc facts --pool p --host 'gpu.*'", 2, "",
     "--host selects 2"},
    {"lint checks only the selected hosts",
     "printf 'if $(BAD:false)\\nerror : no\\nendif\\n' >c; macroc lint c --pool p --host 'n*' &&\n"
     "macroc lint c --pool p --host 'g*' | grep -o 'on gpu.*'",
     0, "on gpu.b.org\n", "no findings"},
    {"slots",
     "macroc slots c --pool p --host 'node*' --format json | grep -c '\\.b\\.org\\|cm\\.a'", 1,
     "0\n", ""},
    {"diff",
     "echo 'A = 1' >old; echo 'A = 2' >new; macroc diff old new --pool p --host 'node*' | tail -n "
     "1",
     0, "1 knob changes on 3 of 3 hosts.\n", ""},
    {"compile writes the selected hosts, and keeps the others",
     COMPILE ">log; echo 'NUM_CPUS = 1' >>c; " COMPILE
             "--host 'n*' 2>log; ! grep stale log; ls out | wc -l",
     0, "changed: 3 of 3 files in out\n6\n", ""},
    {"a selection of several roles",
     "echo 'A = m' >m; echo 'A = w' >w\n"
     "echo '{pool: p, roles: {m: {inputs: m, hosts: cm}, w: {inputs: w, hosts: [node*, gpu.*]}}}' "
     ">macroc.yaml; macroc get A --host 'cm,node0[1-2]'; macroc get A --role w --host '*.b.org'",
     0,
     "A = w\n  on 2 hosts: node[01-02].a.org\nA = m\n  on 1 host: cm.a.org\nA = w\n  on 1 host: "
     "gpu.b.org\n",
     ""},
    {"--prune needs every host", COMPILE "--host 'n*' --prune", 2, "",
     "--prune needs a whole pool"},
    {"a short name's file has the full name", "mkdir out; " COMPILE "--host cm", 0,
     "changed: out/cm.a.org.conf\n", ""},
};

static void test_hosts_are_selected(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "A = $(HOSTNAME)\n");
    write_file(fixture, "p",
               "defaults: {DETECTED_CPUS: 2, DETECTED_MEMORY: 4096}\nhosts:\n  cm.a.org:\n"
               "  node[01-03].a.org:\n  gpu.a.org:\n  gpu.b.org: {BAD: true}\n");
    write_file(fixture, "inventory.json",
               "{\"_meta\": {\"hostvars\": {}},\n"
               " \"all\": {\"children\": [\"cm\", \"workers\", \"spare\"]},\n"
               " \"cm\": {\"hosts\": [\"cm.x\"]}, \"gpu\": {\"hosts\": [\"gpu.x\", \"n1.x\"]},\n"
               " \"workers\": {\"hosts\": [\"n2.x\"], \"children\": [\"gpu\"]}}\n");
    check_script(fixture);
}

int main(void)
{
    return RUN_ROWS(rows, test_hosts_are_selected);
}
