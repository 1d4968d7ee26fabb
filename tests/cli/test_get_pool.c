/* `get` over a pool. */
#include "support/script.h"

#define GET "macroc get -c c --pool p "
#define CPU_GROUPS                                                                                 \
    "NUM_CPUS = 8\n  on 39 hosts: n[01-06,08-40].x\nNUM_CPUS = 64\n  on 2 hosts: big[1-2].x\n"     \
    "NUM_CPUS = 4\n  on 1 host: n07.x\n"

static const ScriptCase rows[] = {
    {"hosts are grouped by value, the largest group first", GET "NUM_CPUS", 0, CPU_GROUPS, ""},
    {"several knobs, each once", GET "SAME NUM_CPUS SAME", 0,
     "SAME = 1\n  on all 42 hosts\n" CPU_GROUPS, ""},
    {"a knob that some hosts define", GET "GPU_SLOTS", 0,
     "GPU_SLOTS is not defined\n  on 40 hosts: n[01-40].x\nGPU_SLOTS = 2\n  on 2 hosts: "
     "big[1-2].x\n",
     ""},
    {"a knob that no host defines", GET "NOPE", 1, "NOPE is not defined\n  on all 42 hosts\n", ""},
    {"a name in lower case", GET "same", 0, "same = 1\n  on all 42 hosts\n", ""},
    {"a knob that only hosts with an error define",
     "printf 'if defined GPUS\\nerror : no\\nendif\\n' >>c; " GET "GPU_SLOTS", 1,
     "GPU_SLOTS is not defined\n  on 40 hosts: n[01-40].x\n", "error: "},
    {"a cycle is reported for every host", "printf 'X = $(Y)\\nY = $(X)\\n' >>c; " GET "X", 1, "",
     "on 42 hosts"},
    {"values are folded", "echo 'VM_MEMORY = $(DETECTED_CPUS) * 0' >>c; " GET "VM_MEMORY", 0,
     "VM_MEMORY = 0\n  on all 42 hosts\n", ""},
    {"--subsystem", "echo 'STARTD.SAME = 2' >>c; " GET "SAME --subsystem STARTD", 0,
     "SAME = 2\n  on all 42 hosts\n", ""},
    {"--fact", GET "NUM_CPUS --fact DETECTED_CPUS=3", 0, "NUM_CPUS = 3\n  on all 42 hosts\n", ""},
    {"a random value stays a reference", "echo 'R = $RANDOM_INTEGER(1,9)' >>c; " GET "R", 0,
     "R = $RANDOM_INTEGER(1,9)\n  on all 42 hosts\n", ""},
    {"a value of several lines is escaped", "printf 'M @=e\\na\\n::b::c\\n@e\\n' >>c; " GET "M", 0,
     "M = a\\n::b::c\n  on all 42 hosts\n", ""},
    {"--match", GET "--match '^(same|gpu_slots)$' SAME", 0,
     "SAME = 1\n  on all 42 hosts\nGPU_SLOTS is not defined\n  on 40 hosts: n[01-40].x\n"
     "GPU_SLOTS = 2\n  on 2 hosts: big[1-2].x\n",
     ""},
    {"--match with no match", GET "--match ^zzz", 1, "", ""},
    {"an invalid pattern", GET "--match '('", 2, "", "--match: "},
    {"a missing input", "macroc get -c nope --pool p A", 2, "", "cannot read nope"},
    {"a host with an error is in no group",
     "printf 'if defined GPUS\\nerror : no\\nendif\\n' >>c; " GET "SAME", 1,
     "SAME = 1\n  on 40 hosts: n[01-40].x\n", "on 2 hosts: big[1-2].x"},
    {"an inventory's variables count only if the sources refer to them",
     "echo 'R = <$(rack:none)>' >c\n"
     "echo '{\"_meta\": {\"hostvars\": {\"a\": {}, \"b\": {\"rack\": 2, \"token\": \"s3cret\"}}},"
     " \"all\": {\"hosts\": [\"a\", \"b\", \"c\"]}}' >p\n" GET "R; " GET
     "token --match . | grep -c s3cret",
     1, "R = <none>\n  on 2 hosts: a, c\nR = <2>\n  on 1 host: b\n0\n", ""},
    {"JSON",
     "printf 'hosts:\\n  a[1-2]:\\n  b: {GPUS: 1}\\n' >p; " GET
     "GPU_SLOTS --format json | tr -d ' \\n'",
     0,
     "{\"GPU_SLOTS\":[{\"value\":null,\"ranges\":\"a[1-2]\",\"hosts\":[\"a1\",\"a2\"]},"
     "{\"value\":\"1\",\"ranges\":\"b\",\"hosts\":[\"b\"]}]}",
     ""},
    {"every value agrees with that of --host",
     GET "--match . --format json >all; for host in n01.x n07.x n40.x big2.x; do\n" GET
         "--match . --format json --host $host | python3 -c '\n"
         "import json, sys\n"
         "actual = {name: group[\"value\"] for name, groups in json.load(open(\"all\")).items()\n"
         "          for group in groups if sys.argv[1] in group[\"hosts\"] and group[\"value\"]}\n"
         "expected = json.load(sys.stdin)\n"
         "print(len(expected) > 500, [name for name in actual | expected\n"
         "  if actual.get(name) != expected.get(name) and \"$\" not in actual.get(name, \"\")])\n"
         "' $host; done",
     0, "True []\nTrue []\nTrue []\nTrue []\n", ""},
};

static void test_pool_values_match(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "SAME = 1\nif defined GPUS\n  GPU_SLOTS = $(GPUS)\nendif\n");
    write_file(fixture, "p",
               "defaults: {DETECTED_CPUS: 8}\nhosts:\n  n[01-06].x:\n  n07.x: {DETECTED_CPUS: 4}\n"
               "  n[08-40].x:\n  big[1-2].x: {DETECTED_CPUS: 64, GPUS: 2}\n");
    check_script(fixture);
}

int main(void)
{
    return RUN_ROWS(rows, test_pool_values_match);
}
