/* macroc facts, through the command line. */
#include "host/host_test.h"

static const struct ChangeRow {
    const char *name, *script;
    int status;
    const char *out, *err; /* all of stdout; a substring of stderr */
} rows[] = {
    {"nothing is known of any host", "macroc facts --any-host", 0, "{}\n", ""},
    {"YAML", "macroc facts --any-host --fact DETECTED_CPUS=4 --fact A=no --fact B=010 --declare C",
     0, "A: \"no\"\nB: \"010\"\nDETECTED_CORES: 4\nDETECTED_CPUS: 4\n", ""},
    {"JSON", "macroc facts --any-host --format json --fact A=1.10 --fact B=true --fact C=3", 0,
     "{\n  \"A\": \"1.10\",\n  \"B\": true,\n  \"C\": 3\n}\n", ""},
    {"this machine round-trips",
     "macroc facts --probe cpu >a && macroc facts --probe cpu --format json >j && grep -q "
     "^DETECTED_MEMORY: a &&"
     "macroc facts --facts a | cmp - a && macroc facts --facts - <j | cmp - a",
     0, "", ""},
    {"an option beats the file", "macroc facts --facts facts.yaml --fact a=2", 0,
     "a: 2\nenv:\n  V: x\n", ""},
    {"the release is recorded", "macroc facts --any-host --release 24.0", 0,
     "CONDOR_VERSION: \"24.0.23\"\n", ""},
    {"a host of a pool", "macroc facts --pool pool.yaml --host n02.x", 0,
     "A: 1\nFULL_HOSTNAME: n02.x\nHOSTNAME: n02\n", ""},
    {"a probe sees options", "macroc facts --probe p.lua --fact DETECTED_CPUS=21 | grep ^TWICE", 0,
     "TWICE: 42\n", ""},
    {"the environment stays out", "SECRET=1 macroc facts | grep -c SECRET", 1, "0\n", ""},
    {"unless it is asked for", "SECRET=1 macroc facts --env | grep SECRET", 0, "  SECRET: 1\n", ""},
    {"a whole pool", "macroc facts --pool pool.yaml", 2, "", "`--host n01.x`"},
    {"a bad file", "macroc facts --facts bad.yaml", 1, "",
     "bad.yaml:2:18: error: DETECTED_MEMORY must be"},
    {"a bad probe", "macroc facts --probe bad.lua", 1, "", "bad.lua:2:1: error: no disk [probe]"},
    {"no such file", "macroc facts --facts absent", 2, "", "cannot read absent"},
    {"no such format", "macroc facts --format xml", 2, "", "xml"},
    {"no such release", "macroc facts --release soon", 2, "", "soon"},
};

static void test_facts_command_output(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    write_files(fixture, (Files){"facts.yaml", "A: 1\nenv: {V: x}\n", "pool.yaml",
                                 "hosts:\n  n[01-03].x: {A: 1}\n", "bad.yaml",
                                 "A: 1\nDETECTED_MEMORY: 16G\n", "p.lua",
                                 "return {TWICE = facts.DETECTED_CPUS * 2}", "bad.lua",
                                 "\nerror('no disk')"});
    RunResult run = run_shell(fixture, row->script);
    assert_status(run, row->status);
    assert_string_equal(run.out, row->out);
    assert_contains(run.err, row->err);
}

int main(void)
{
    return RUN_ROWS(rows, test_facts_command_output);
}
