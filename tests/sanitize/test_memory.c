/* Under increasing limits on its address space, each command ends in its usual result or in one
 * clean error, and leaves no file behind. */
#include "sanitize/site.h"

#define HOST " --facts host.yaml"

enum { MAX_MEMORY_LIMIT = 2 << 20, KNOBS = 4000 };

static const struct ChangeRow {
    const char *name, *command;
} rows[] = {
    {"get", "get -c c --match ^A" HOST},
    {"explain", "explain A0 -c c" HOST},
    {"lint with site rules", "lint c --rules rules" HOST},
    {"lint as SARIF", "lint c --format sarif" HOST},
    {"lint of a pool", "lint c --rules rules --pool pool.yaml"},
    {"--fix", "lint c --fix --diff" HOST},
    {"slots", "slots c --job job.sub --format json" HOST},
    {"slots of a pool", "slots c --job job.sub --pool pool.yaml"},
    {"diff", "diff old c" HOST},
    {"diff of a pool", "diff old c --no-lint --pool pool.yaml --format json"},
    {"facts with a probe", "facts --probe ./hungry.lua"},
    {"facts from YAML", "facts --facts large.yaml"},
    {"a pool from YAML", "facts --pool large-pool.yaml --host n7"},
};

static void write_repeated_lines(Fixture *fixture, const char *name, const char *head,
                                 const char *before, const char *after)
{
    Buf text = {.arena = fixture->arena};
    buf_add_c(&text, head);
    for (int i = 0; i < 5 * KNOBS; i++)
        buf_printf(&text, "%s%d%s\n", before, i, after);
    write_file(fixture, name, buf_get_c_string(&text));
}

static void write_large_site(Fixture *fixture)
{
    write_site(fixture);
    Buf text = {.arena = fixture->arena};
    for (int i = 0; i < KNOBS; i++)
        buf_printf(&text, "A%d = $(A%d:x)\nSTARTD.UPDATE_INTERVAL = %d \\ \n\n", i, 2 * i + 1,
                   i + 1);
    write_file(fixture, "d/20-many", buf_get_c_string(&text));
    write_file(fixture, "pool.yaml",
               "hosts: {'a[1-18]': {DETECTED_CPUS: 4, DETECTED_MEMORY: 4000, RACK: 1}}\n");
    write_file(fixture, "host.yaml",
               "{HOSTNAME: h, DETECTED_CPUS: 64, DETECTED_MEMORY: 4000, RACK: 1}\n");
    write_file(fixture, "job.sub", "request_memory = $(Process) + 1\nqueue 2000\n");
    write_file(fixture, "rules/hungry.lua",
               "return {severity = 'note', summary = 'x', check = function(config)\n"
               "config.report('B', 'size ' .. #('x'):rep(2000000):upper()) end}\n");
    write_file(fixture, "hungry.lua",
               "local all = {} for i = 1, 20000 do all['F' .. i] = ('x'):rep(99) .. i end\n"
               "return all\n");
    write_repeated_lines(fixture, "large.yaml", "", "F", ": 'some text'");
    write_repeated_lines(fixture, "large-pool.yaml", "hosts:\n", "  n", ": {A: 1, B: x}");
}

static RunResult run_with_memory_limit(Fixture *fixture, const char *command, unsigned kib)
{
    return run_shell(fixture,
                     str_printf(fixture->arena, "ulimit -v %u; exec macroc %s", kib, command).ptr);
}

/* With less, the system cannot load the program. */
static unsigned find_min_startup_memory(Fixture *fixture)
{
    unsigned kib = 2000;
    while (kib < MAX_MEMORY_LIMIT && run_with_memory_limit(fixture, "--version", kib).status)
        kib += kib / 16;
    return kib;
}

static void test_out_of_memory_is_handled(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    if (!*CAP_MEMORY(1))
        skip();
    write_large_site(fixture);
    const char *files = run_shell(fixture, "ls -AR").out;
    RunResult reference = run_with_memory_limit(fixture, row->command, MAX_MEMORY_LIMIT);
    assert_status(reference, 0);
    size_t failures = 0;
    for (unsigned kib = find_min_startup_memory(fixture); kib < MAX_MEMORY_LIMIT; kib += kib / 16) {
        RunResult run = run_with_memory_limit(fixture, row->command, kib);
        if (!run.status && !strcmp(run.out, reference.out) && !strcmp(run.err, reference.err))
            break;
        if (run.status != 2 || *run.out || strcmp(run.err, "macroc: error: out of memory\n") != 0)
            fail_msg("under %u KiB, status %d:\n%.300s%.500s", kib, run.status, run.out, run.err);
        failures++;
    }
    assert_in_range(failures, 3, 100);
    assert_string_equal(run_shell(fixture, "ls -AR").out, files);
}

int main(void)
{
    return RUN_ROWS(rows, test_out_of_memory_is_handled);
}
