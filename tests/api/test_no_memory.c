/* Each allocation of a run fails in turn, those of libc, libyaml and Lua included. A call must
 * then report the failure or succeed without it, and a retry must return the correct result. */
#include "api/api_test.h"

#include <errno.h>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define SANITIZED
#endif
#endif
#if defined(SANITIZED) || defined(__SANITIZE_ADDRESS__)
#define NEXT(name) __asm__("__interceptor_" name)
enum { COUNTS_BLOCKS = false }; /* the sanitizer finds leaks */
#else
#define NEXT(name) __asm__("__libc_" name)
enum { COUNTS_BLOCKS = true };
#endif
/* These run before a sanitizer is ready. */
#define UNCHECKED __attribute__((no_sanitize_address))
#define INTERPOSED __attribute__((visibility("default"))) UNCHECKED

void *next_malloc(size_t size) NEXT("malloc");
void *next_calloc(size_t count, size_t size) NEXT("calloc");
void *next_realloc(void *block, size_t size) NEXT("realloc");
void *next_memalign(size_t alignment, size_t size) NEXT("memalign");
void next_free(void *block) NEXT("free");

/* Volatile, as the compiler assumes that malloc reads no variable of the program. */
static volatile long allocations_until_failure = -1, live_blocks;

UNCHECKED static bool should_fail_allocation(void)
{
    if (allocations_until_failure < 0 || allocations_until_failure-- > 0)
        return false;
    errno = ENOMEM;
    return true;
}

INTERPOSED void *malloc(size_t size)
{
    return should_fail_allocation() ? nullptr : (live_blocks++, next_malloc(size));
}

INTERPOSED void *aligned_alloc(size_t alignment, size_t size)
{
    return should_fail_allocation() ? nullptr : (live_blocks++, next_memalign(alignment, size));
}

INTERPOSED void *calloc(size_t nmemb, size_t size)
{
    return should_fail_allocation() ? nullptr : (live_blocks++, next_calloc(nmemb, size));
}

INTERPOSED void *realloc(void *ptr, size_t size)
{
    return should_fail_allocation() ? nullptr : (live_blocks += !ptr, next_realloc(ptr, size));
}

INTERPOSED void free(void *ptr)
{
    live_blocks -= ptr != nullptr;
    next_free(ptr);
}

static const struct Case {
    const char *name, *option, *value;
    int knob_count; /* arenas grow in steps, so each size fails at different allocations */
} cases[] = {
    {"a facts file", "facts", "host.yaml", 0},
    {"a facts file in JSON", "facts", "host.json", 0},
    {"a facts file, more knobs", "facts", "host.yaml", 150},
    {"a facts file, many knobs", "facts", "host.yaml", 1000},
    {"a probe", "probe", "probe.lua", 10},
    {"a site's rule", "rules", "rules", 40},
    {"a site's template", "templates", "templates", 70},
};

typedef struct {
    char *value, *text;
    size_t finding_count;
    int failure_count;
} CallResults;

/* Returns true if the call must be retried. */
static bool record_allocation_failure(const macroc *handle, CallResults *results,
                                      macroc_status status)
{
    if (status == MACROC_OK)
        return false;
    assert_string_equal(macroc_report(handle), "");
    assert_int_equal(status, MACROC_NO_MEMORY);
    assert_int_equal(++results->failure_count, 1);
    return true;
}

static CallResults run_calls(const struct Case *row)
{
    CallResults results = {};
    macroc *handle;
    while (!(handle = macroc_new()))
        assert_int_equal(++results.failure_count, 1);
    while (record_allocation_failure(handle, &results,
                                     macroc_set_option(handle, row->option, row->value)))
        continue;
    while (record_allocation_failure(handle, &results,
                                     macroc_set_fact(handle, "DETECTED_MEMORY", "8192")))
        continue;
    while (record_allocation_failure(handle, &results, load_single_input(handle, "condor_config")))
        continue;
    while (record_allocation_failure(
        handle, &results, macroc_get(handle, "VM_MEMORY", "STARTD", nullptr, &results.value)))
        assert_null(results.value);
    while (record_allocation_failure(handle, &results, macroc_compile(handle, &results.text)))
        assert_null(results.text);
    while (macroc_finding_at(handle, results.finding_count))
        results.finding_count++;
    macroc_free(handle);
    return results;
}

static void write_site(Fixture *fixture, const struct Case *row)
{
    Buf knobs = {.arena = fixture->arena};
    buf_add_c(&knobs, "VM_MEMORY = $(MEMORY) * 0.9\nMAX_JOBS_RUNING = 1\nPLACE = $(RACK:none)\n");
    if (strcmp(row->option, "templates") == 0)
        buf_add_c(&knobs, "use SITE : Small\n");
    for (int i = 0; i < row->knob_count; i++)
        buf_printf(&knobs, "ITEM_%d = $INT(VM_MEMORY) $(ITEM_%d:0)\n", i * 2, i * 2 + 1);
    write_bytes(fixture, "d/10-site", buf_get_str(&knobs));
    write_file(fixture, "condor_config", "LOCAL_CONFIG_DIR = d\nuse POLICY : Desktop\n");
    write_file(fixture, "host.json",
               "{\"RACK\": \"r\\u0037\", \"DETECTED_CPUS\": 12, \"env\": {\"A\": \"b\"}}");
    write_file(fixture, "host.yaml", "RACK: r7\nDETECTED_CPUS: 12\nenv: {A: b}\n");
    write_file(fixture, "probe.lua", "return { RACK = 'r' .. #probe.glob('d/*') }\n");
    write_file(fixture, "templates/SITE/Small.conf", "NUM_CPUS = 1\n");
    write_file(fixture, "rules/memory-per-cpu.lua",
               read_project_file(fixture, "samples/rules/memory-per-cpu.lua"));
}

static void test_each_allocation_fails(void **state)
{
    Fixture *fixture = *state;
    write_site(fixture, fixture->row);
    enter_scratch_directory(fixture);
    CallResults expected = run_calls(fixture->row);
    defer_free_string(fixture, expected.text);
    assert_string_equal(defer_free_string(fixture, expected.value), "7372");
    assert_true(expected.finding_count > 0);
    int refusals = 0;
    for (long allowed = 0, has_failed = true; has_failed; allowed++) {
        long blocks = live_blocks;
        allocations_until_failure = allowed;
        CallResults actual = run_calls(fixture->row);
        has_failed = allocations_until_failure < 0;
        allocations_until_failure = -1;
        assert_string_equal(actual.value, expected.value);
        assert_string_equal(actual.text, expected.text);
        assert_int_equal(actual.finding_count, expected.finding_count);
        free(actual.value);
        free(actual.text);
        if (COUNTS_BLOCKS)
            assert_int_equal(live_blocks, blocks);
        refusals += actual.failure_count;
    }
    assert_true(refusals >= 10);
}

int main(void)
{
    return RUN_ROWS(cases, test_each_allocation_fails);
}
