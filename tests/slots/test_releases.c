/* `macroc slots` on both sides of the releases that changed the startd or condor_submit. */
#include "slots/slots_test.h"

#define TYPE(text) "SLOT_TYPE_1 = " text "\nNUM_SLOTS_TYPE_1 = 1\n"
#define IDS "MACHINE_RESOURCE_Fpga = b a b\n"
#define INVENTORY(lines) "MACHINE_RESOURCE_Fpga @=end\n" lines "\n@end\n"
#define CLAUSE(list, text) list "_REQUIREMENTS_CLAUSES = Unset, START, Big\nBig = " text "\n"
#define NEWEST "25.14.1 "
#define JOB "--job request_memory=1024,count=1"
#define JSON " --format json"

static const struct ReleaseRow {
    const char *name, *config, *release_and_options;
    int status;
    const char *expected[2];
} rows[] = {
    {"a unit is ignored", TYPE("memory=2G"), "25.3.1", 0, {"without its unit"}},
    {"a unit counts", TYPE("memory=2G"), "25.4.0", 0, {"static 4 2048"}},
    {"an absolute disk is invalid", TYPE("disk=5000"), "24.12.4", 0, {"only a share of disk"}},
    {"ids keep their order", IDS, "23.7.2" JSON, 0, {"\"b,a,b\""}},
    {"ids are a set", IDS, "23.10.29" JSON, 0, {"\"a,b\""}},
    {"ids keep their order again", IDS, "24.0.1" JSON, 0, {"\"b,a,b\""}},
    {"an empty START is fatal", "START =\n", "24.6.1", 1, {"START is empty"}},
    {"an empty START is true", "START =\n", "24.7.3 " JOB, 0, {"1 of 1"}},
    {"an invalid START is fatal", "START = 1 +\n", "25.8.2", 1, {"not a valid expression"}},
    {"an invalid START is logged", "START = 1 +\n", "25.10.1", 0, {"partitionable"}},
    {"an invalid vacate time stays fatal",
     "MachineMaxVacateTime = 1 +\n",
     NEWEST,
     1,
     {"not a valid expression"}},
    {"an inventory ad lists ids",
     INVENTORY("DetectedFpga = \"a, b, c\"\nOfflineFpga = \"b\""),
     NEWEST JSON,
     0,
     {"\"a,c\""}},
    {"an inventory ad counts",
     INVENTORY("Racks = 2\nDetectedFpga = Racks * 3"),
     NEWEST JSON,
     0,
     {"\"Fpga\": 6"}},
    {"an invalid inventory ad has nothing", INVENTORY("a\nb"), NEWEST JSON, 0, {"\"Fpga\": 0"}},
    {"lines are ids before that", INVENTORY("a\nb"), "25.11.1" JSON, 0, {"\"a,b\""}},
    {"a clause rejects",
     CLAUSE("SLOT", "TARGET.RequestMemory > 2000"),
     NEWEST JOB,
     0,
     {"0 of 1", "Requirements fails: `TARGET.RequestMemory > 2000`"}},
    {"a clause accepts", CLAUSE("SLOT", "TARGET.RequestMemory > 1000"), NEWEST JOB, 0, {"1 of 1"}},
    {"an older release has no clauses", CLAUSE("SLOT", "false"), "25.8.2 " JOB, 0, {"1 of 1"}},
    {"a partitionable slot's clause", CLAUSE("PSLOT", "Memory > 2000"), NEWEST JOB, 0, {"1 of 1"}},
    {"a dynamic slot's clause",
     CLAUSE("DSLOT", "Memory > 2000"),
     NEWEST JOB,
     0,
     {"0 of 1", "in the dynamic slot"}},
    {"an invalid clause rejects", CLAUSE("PSLOT", "1 +"), NEWEST JOB, 0, {"0 of 1"}},
    {"but not in a dynamic slot", CLAUSE("DSLOT", "1 +"), NEWEST JOB, 0, {"1 of 1"}},
    {"healthy", "STARTD_HEALTH_EXPRS = TotalCpus > 2, NoSuchProbe\n", NEWEST JOB, 0, {"1 of 1"}},
    {"unhealthy", "STARTD_HEALTH_EXPRS = true, TotalCpus > 8\n", NEWEST JOB, 0, {"0 of 1"}},
    {"invalid health checks are dropped",
     "STARTD_HEALTH_EXPRS = false, 1 +\n",
     NEWEST JOB,
     0,
     {"1 of 1"}},
    {"a submit file appends", "", NEWEST "--job append.sub", 0, {"2 of 4"}},
    {"or replaces", "", "25.10.1 --job append.sub", 0, {"4 of 4", "appends nothing"}},
    {"a plus attribute cannot append", "", NEWEST "--job plus.sub", 2, {"with `MY.`"}},
};

static void test_release(void **state)
{
    Fixture *fixture = *state;
    const struct ReleaseRow *row = fixture->row;
    write_file(fixture, "append.sub", "request_memory +*= 1024\nrequest_memory +*= 4\nqueue 4\n");
    write_file(fixture, "plus.sub", "+Tier += 1\nqueue\n");
    RunResult run =
        run_slots(fixture, row->config,
                  str_printf(fixture->arena, "--release %s", row->release_and_options).ptr);
    assert_status(run, row->status);
    assert_output_contains(fixture, run, row->expected, COUNT(row->expected));
}

int main(void)
{
    return RUN_ROWS(rows, test_release);
}
