/* Pools: hosts by layout, and jobs across hosts. */
#include "slots/slots_test.h"

#define HOSTS                                                                                      \
    "hosts:\n"                                                                                     \
    "  a[1-3]: {DETECTED_CPUS: 4, DETECTED_MEMORY: 8192}\n"                                        \
    "  cm: {DETECTED_CPUS: 2, DETECTED_MEMORY: 1000, IS_CM: true}\n"                               \
    "  b[01-40]: {DETECTED_CPUS: 4, DETECTED_MEMORY: 8192}\n"

static const struct ChangeRow {
    const char *name, *config, *options;
    int status;
    const char *expected_output[3];
} rows[] = {
    {"grouped", "", "", 0, {"43 hosts: a[1-3], b[01-40]", "1 host: cm", "174 CPUs"}},
    {"best fit first", "", "--job count=3", 0, {"3 on a1, cm"}},
    {"capacity",
     "",
     "--job request_memory=3G,count=100",
     0,
     {"86 of 100", "44 slots: `TARGET.Memory"}},
    {"by name", "", "--job 'requirements=Machine==\"b07\",count=9'", 0, {"4 on b07"}},
    {"the negotiator's own ranks",
     "if defined IS_CM\nDAEMON_LIST = MASTER NEGOTIATOR\nNEGOTIATOR_PRE_JOB_RANK = Cpus\nendif",
     "--job count=3",
     0,
     {"3 on a[1-3]", "DAEMON_LIST has no STARTD"}},
    {"the schedd's own defaults",
     "if defined IS_CM\nDAEMON_LIST = MASTER SCHEDD\nJOB_DEFAULT_REQUESTCPUS = 3\nendif",
     "--job count=1",
     0,
     {"with 3 CPUs"}},
    {"one startd exits",
     "RESERVED_MEMORY = 1024",
     "--job count=1 --format json",
     1,
     {"\"hosts\": [ \"cm\" ], \"starts\": false", "\"host\": \"a1\", \"slot\": \"slot1_1\""}},
    {"a missing fact", "NUM_CPUS = $(X)", "--declare X", 1, {"depends on X", "!SLOTS"}},
    {"hosts that differ in their ids",
     "MACHINE_RESOURCE_GPUs = $(HOSTNAME)-0",
     "--job 'requirements=AssignedGPUs==\"b07-0\"'",
     0,
     {"43 hosts", "1 on b07"}},
    {"or in one slot's attribute",
     "STARTD_ATTRS = Z\nSLOT1_Z = \"$(HOSTNAME)\"",
     "--job 'requirements=Z==\"b09\"'",
     0,
     {"1 on b09"}},
    {"one host", "", "--host cm", 0, {"The startd has 2 CPUs"}},
    {"PackSmallJobs with static slots",
     "use FEATURE : StaticSlots\nuse MACROC : PackSmallJobs",
     "--job request_memory=2000,count=5",
     0,
     {"5 on a[1-2]"}},
    {"and without",
     "use FEATURE : StaticSlots",
     "--job request_memory=2000,count=5",
     0,
     {"5 on a[1-3], b[01-02]"}},
};

static RunResult run_pool(Fixture *fixture, const char *config, const char *hosts,
                          const char *options)
{
    write_file(fixture, "config", config);
    write_file(fixture, "pool.yaml", hosts);
    return run_shell(
        fixture,
        str_printf(fixture->arena, "macroc slots config --pool pool.yaml %s", options).ptr);
}

static void test_pool_output_matches(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    RunResult run = run_pool(fixture, row->config, HOSTS, row->options);
    assert_status(run, row->status);
    assert_output_contains(fixture, run, row->expected_output, COUNT(row->expected_output));
}

static void test_slots_and_diff_agree_on_daemons(void **state)
{
    static const struct {
        const char *config;
        bool has_startd;
    } cases[] = {
        {"DAEMON_LIST = MASTER\nMASTER.DAEMON_LIST = MASTER STARTD\n", true},
        {"DAEMON_LIST = MASTER STARTD\nMASTER.DAEMON_LIST = MASTER\n", false},
        {"DAEMON_LIST = MASTER WORKER\nWORKER = /usr/sbin/condor_startd\n", true},
    };
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        RunResult slots = run_pool(fixture, cases[i].config, HOSTS, "");
        assert_int_equal(!strstr(slots.out, "DAEMON_LIST has no STARTD"), cases[i].has_startd);
        write_file(fixture, "new",
                   str_printf(fixture->arena, "%sNUM_CPUS = 77\n", cases[i].config).ptr);
        RunResult diff = run_shell(fixture, "macroc diff config new --pool pool.yaml");
        assert_contains(diff.out, "NUM_CPUS");
        assert_int_equal(strstr(diff.out, "77 CPUs") != nullptr, cases[i].has_startd);
    }
}

static void test_rare_layouts_are_summarized(void **state)
{
    Fixture *fixture = *state;
    Buf hosts = {.arena = fixture->arena};
    buf_add_c(&hosts, "hosts:\n");
    for (int i = 0; i < 25; i++)
        buf_printf(&hosts, "  h%d: {DETECTED_CPUS: 1, DETECTED_MEMORY: %d}\n", i,
                   1000 + (i < 23 ? i : 23));
    RunResult run = run_pool(fixture, "", buf_get_c_string(&hosts), "");
    assert_true(str_has_prefix(str_from_c(run.out), STR("2 hosts: h[23-24]\n")));
    assert_contains(run.out, "Not shown: 4 more");
    assert_contains(run.out, "25 slots");
}

/* Each ranking of so many slots takes a third of the memory that is set aside for them. */
static void test_rankings_are_reused(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "job.sub", "queue request_memory in 1 2 3 4 1 2\n");
    RunResult run = run_pool(fixture, "use FEATURE : StaticSlots",
                             "hosts:\n  h[001-900]: {DETECTED_CPUS: 1000, DETECTED_MEMORY: 8000}\n",
                             "--job job.sub");
    assert_contains(run.out, "6 on h[001-006]");
}

static void test_slot_count_is_limited(void **state)
{
    Fixture *fixture = *state;
    const char *hosts = "hosts:\n  h[001-100]: {DETECTED_CPUS: 100000, DETECTED_MEMORY: 100000}\n";
    const char *config = "use FEATURE : StaticSlots", *job = "--job count=0";
    assert_contains(run_pool(fixture, config, hosts, job).out, "Left: 10000000 CPUs");
    hosts = str_printf(fixture->arena, "%s  x: {DETECTED_CPUS: 1, DETECTED_MEMORY: 1}", hosts).ptr;
    assert_contains(run_pool(fixture, config, hosts, job).err, "at most 10000000 slots");
}

/* A rank that names SlotID, to no effect, has each slot matched by itself. */
static void test_slot_classes_match_single_slots(void **state)
{
    static const char *const configs[] = {
        "use FEATURE : StaticSlots", "use FEATURE : StaticSlots\nuse MACROC : PackSmallJobs",
        "use MACROC : BigJobSlot",
        "use FEATURE : StaticSlots\nSTARTD_ATTRS = Z\nZ = 1\nSLOT3_Z = 0\nSTART = Z",
        /* NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one layout on two lines */
        "SLOT_TYPE_1 = cpus=1\nNUM_SLOTS_TYPE_1 = 1\nSLOT_TYPE_1_PARTITIONABLE = true\n"
        "NUM_SLOTS_TYPE_2 = $(NUM_CPUS) - 1\nSTART = TotalSlots < 5 || Cpus == RequestCpus"};
    Fixture *fixture = *state;
    const char *jobs = "--format json --job request_memory=3000,count=9 --job count=70 "
                       "--job request_cpus=2,count=40 --job request_memory=400,count=99";
    for (size_t i = 0; i < COUNT(configs); i++) {
        Str individual = str_printf(fixture->arena, "%s\nAPPEND_RANK = 0 * SlotID", configs[i]);
        RunResult run = run_pool(fixture, configs[i], HOSTS, jobs);
        assert_status(run, 0);
        assert_string_equal(run.out, run_pool(fixture, individual.ptr, HOSTS, jobs).out);
    }
}

enum { HOST_COUNT = 23, BATCHES = 8 };

typedef struct {
    int cpus, memory;
} Capacity;

/* The default ranks, spelled out: fewest CPUs and then least memory, or the reverse. */
static int choose_host(const Capacity *capacities, Capacity job, int sign)
{
    int best = -1;
    for (int i = 0; i < HOST_COUNT; i++)
        if (capacities[i].cpus >= job.cpus && capacities[i].memory >= job.memory &&
            (best < 0 || sign * (100000 * (capacities[i].cpus - capacities[best].cpus) +
                                 capacities[i].memory - capacities[best].memory) >
                             0))
            best = i;
    return best;
}

static void check_random_pool(Fixture *fixture, uint64_t seed)
{
    Buf hosts = {.arena = fixture->arena}, options = hosts;
    Capacity capacities[HOST_COUNT], jobs[BATCHES];
    buf_add_c(&hosts, "hosts:\n");
    for (int i = 0; i < HOST_COUNT; i++) {
        capacities[i] =
            (Capacity){4 << generate_random(&seed, 2), 4096 << generate_random(&seed, 2)};
        buf_printf(&hosts, "  h%d: {DETECTED_CPUS: %d, DETECTED_MEMORY: %d}\n", i,
                   capacities[i].cpus, capacities[i].memory);
    }
    buf_add_c(&options, "--format json");
    for (int i = 0; i < BATCHES; i++) {
        jobs[i] = (Capacity){1 + (int)generate_random(&seed, 2),
                             1024 * (1 + (int)generate_random(&seed, 2))};
        buf_printf(&options, " --job request_cpus=%d,request_memory=%d,count=%u", jobs[i].cpus,
                   jobs[i].memory, 1 + generate_random(&seed, 26));
    }
    int sign = generate_random(&seed, 2) ? 1 : -1;
    RunResult run =
        run_pool(fixture, sign < 0 ? "" : "NEGOTIATOR_PRE_JOB_RANK = 100000 * Cpus + Memory",
                 buf_get_c_string(&hosts), buf_get_c_string(&options));
    assert_status(run, 0);
    const Case *batches = case_get_member(parse_json(fixture, run.out), "jobs");
    for (int i = 0; i < BATCHES; i++) {
        const Case *batch = &batches->items[i];
        CASE_EACH(placement, case_get_member(batch, "placements"))
        {
            int host = choose_host(capacities, jobs[i], sign);
            assert_str(fixture, str_printf(fixture->arena, "h%d", host),
                       case_get_text(placement, "host"));
            capacities[host] = (Capacity){capacities[host].cpus - jobs[i].cpus,
                                          capacities[host].memory - jobs[i].memory};
        }
        if (strcmp(case_get_text(batch, "placed"), case_get_text(batch, "requested")) != 0)
            assert_int_equal(choose_host(capacities, jobs[i], sign), -1);
    }
}

static void test_shared_states_match_linear_search(void **state)
{
    for (uint64_t seed = 1; seed <= 40; seed++)
        check_random_pool(*state, seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_rankings_are_reused),
                                       TEST(test_slot_count_is_limited),
                                       TEST(test_slot_classes_match_single_slots),
                                       TEST(test_rare_layouts_are_summarized),
                                       TEST(test_slots_and_diff_agree_on_daemons),
                                       TEST(test_shared_states_match_linear_search)};
    return RUN_ROWS(rows, test_pool_output_matches) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
