/* Each command prints the same output for a pool on several threads as on one. */
#include "pool/pool_walk.h"
#include "sanitize/site.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MAX_WAITS = 30000 };

static const struct ChangeRow {
    const char *name, *command, *part;
} rows[] = {
    {"compile", "rm -rf out; macroc compile c --pool pool.yaml --rules rules -o out && cat out/*",
     "450 of 450 files"},
    {"compile --diff", "macroc compile c --pool pool.yaml -o out --check --diff", "out/c150.conf"},
    {"lint", "macroc lint c --pool pool.yaml --rules rules", "[small]"},
    {"slots", "macroc slots c --pool pool.yaml --job request_memory=3GB,count=900", "a[1-"},
    {"slots as JSON", "macroc slots c --pool pool.yaml --format json", "\"c150\""},
    {"diff", "macroc diff old c --pool pool.yaml --rules rules", "VM_MEMORY"},
    {"a directory of hosts",
     "mkdir -p hosts; for i in $(seq 99); do echo \"RACK: $i\" >hosts/a$i.yaml; done; "
     "macroc lint c --pool hosts",
     "99 hosts"},
};

static cpu_set_t get_multicore_cpu_set(void)
{
    cpu_set_t cores;
    assert_int_equal(sched_getaffinity(0, sizeof cores, &cores), 0);
    if (CPU_COUNT(&cores) < 2)
        skip();
    return cores;
}

/* Programs inherit the cores of the test. */
static void test_parallel_matches_serial(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    cpu_set_t all = get_multicore_cpu_set(), one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    write_site(fixture);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    RunResult serial = run_shell(fixture, row->command);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    RunResult parallel = run_shell(fixture, row->command);
    assert_contains(serial.out, row->part);
    assert_status(parallel, serial.status);
    assert_string_equal(parallel.out, serial.out);
    assert_string_equal(parallel.err, serial.err);
}

typedef struct {
    atomic_int active_count, wait_count;
    atomic_bool has_overlapped;
} Rendezvous;

static void wait_for_other_thread(void *context, HostVisit *host)
{
    Rendezvous *rendezvous = context;
    (void)host;
    if (++rendezvous->active_count > 1)
        rendezvous->has_overlapped = true;
    while (!rendezvous->has_overlapped && rendezvous->wait_count++ < MAX_WAITS)
        usleep(1000);
    rendezvous->active_count--;
}

static void *create_empty_worker(void *context, Arena *arena)
{
    (void)arena;
    return context;
}

static void test_hosts_are_visited_concurrently(void **state)
{
    Fixture *fixture = *state;
    get_multicore_cpu_set();
    write_site(fixture);
    Findings findings = {.arena = fixture->arena};
    PoolSource source = {.pool = pool_open(fixture->arena,
                                           str_from_c(get_scratch_path(fixture, "pool.yaml")),
                                           &findings)};
    Rendezvous rendezvous = {};
    pool_visit_hosts(fixture->arena, &source,
                     &(PoolJob){&rendezvous, create_empty_worker, wait_for_other_thread},
                     &findings);
    assert_true(rendezvous.has_overlapped);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_hosts_are_visited_concurrently)};
    return RUN_ROWS(rows, test_parallel_matches_serial) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
