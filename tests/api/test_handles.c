/* The lifecycle of a handle: call order, misuse, findings, threads and the caller's locale. */
#include "api/api_test.h"
#include "base/limits.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>

enum { THREAD_COUNT = 8, ROUNDS = 25, STACK_BYTES = 8 << 20 /* what libmacroc(3) asks for */ };

static macroc *create_loaded_handle(Fixture *fixture, const char *config)
{
    write_file(fixture, "site.conf", config);
    macroc *handle = new_handle(fixture);
    assert_int_equal(load_single_input(handle, get_scratch_path(fixture, "site.conf")), MACROC_OK);
    return handle;
}

static void test_facts_may_change_after_loading(void **state)
{
    Fixture *fixture = *state;
    macroc *handle = create_loaded_handle(fixture, "VM_MEMORY = $(MEMORY) * 0.9\n");
    char name[] = "DETECTED_MEMORY", value[] = "8192";
    assert_int_equal(macroc_set_fact(handle, name, value), MACROC_OK);
    name[0] = value[0] = '7';
    const char *first = get_knob_value(fixture, handle, "VM_MEMORY");
    assert_int_equal(macroc_set_fact(handle, "detected_memory", "1000"), MACROC_OK);
    assert_string_equal(get_knob_value(fixture, handle, "vm_memory"), "900");
    assert_string_equal(first, "7372");
    char *text;
    assert_int_equal(macroc_set_fact(handle, "DETECTED_MEMORY", nullptr), MACROC_OK);
    assert_int_equal(macroc_compile(handle, &text), MACROC_OK);
    assert_contains(defer_free_string(fixture, text), "$(DETECTED_MEMORY)");
}

static void test_files_are_read_once_for_each_load(void **state)
{
    Fixture *fixture = *state;
    macroc *handle = create_loaded_handle(fixture, "A = old\n");
    write_file(fixture, "site.conf", "A = new\n");
    write_file(fixture, "more.conf", "A = $(A) more\n");
    assert_string_equal(get_knob_value(fixture, handle, "A"), "old");
    const char *inputs[] = {get_scratch_path(fixture, "site.conf"),
                            get_scratch_path(fixture, "more.conf")};
    assert_int_equal(macroc_load(handle, inputs, COUNT(inputs)), MACROC_OK);
    assert_string_equal(get_knob_value(fixture, handle, "A"), "new more");
}

static void test_no_input_loads_local_config(void **state)
{
    Fixture *fixture = *state;
    macroc *handle = new_handle(fixture);
    write_file(fixture, "root", "A = found\n");
    setenv("CONDOR_CONFIG", get_scratch_path(fixture, "root"), 1);
    macroc_status status = macroc_load(handle, nullptr, 0);
    unsetenv("CONDOR_CONFIG");
    assert_int_equal(status, MACROC_OK);
    assert_string_equal(get_knob_value(fixture, handle, "A"), "found");
}

static void test_undefined_knob_status(void **state)
{
    macroc *handle = create_loaded_handle(*state, "EMPTY =\n");
    char *value;
    assert_int_equal(macroc_get(handle, "EMPTY", nullptr, nullptr, &value), MACROC_UNDEFINED);
    assert_int_equal(macroc_get(handle, "NOWHERE", nullptr, nullptr, &value), MACROC_UNDEFINED);
    assert_null(value);
    assert_null(macroc_finding_at(handle, 0));
    assert_string_equal(macroc_report(handle), "");
}

static void test_no_source_is_an_error(void **state)
{
    Fixture *fixture = *state;
    macroc *handle = new_handle(fixture);
    char *text;
    assert_int_equal(load_single_input(handle, fixture->directory), MACROC_TROUBLE);
    assert_contains(macroc_report(handle), "no configuration file was found");
    assert_int_equal(macroc_get(handle, "START", nullptr, nullptr, &text), MACROC_TROUBLE);
    assert_int_equal(macroc_compile(handle, &text), MACROC_TROUBLE);
    assert_null(text);
}

static void test_findings_are_returned(void **state)
{
    Fixture *fixture = *state;
    macroc *handle = create_loaded_handle(fixture, "  MAX_JOBS_RUNING = 5\r\nSTART = (\r\n");
    char *text;
    assert_int_equal(macroc_compile(handle, &text), MACROC_BAD_CONFIG);
    assert_null(text);
    const macroc_finding *typo = macroc_finding_at(handle, 0),
                         *error = macroc_finding_at(handle, 1);
    assert_non_null(error);
    assert_null(macroc_finding_at(handle, 2));
    assert_int_equal(typo->severity, MACROC_WARNING);
    assert_string_equal(typo->file, get_scratch_path(fixture, "site.conf"));
    assert_int_equal(typo->line, 1);
    assert_int_equal(typo->column, 3);
    assert_contains(typo->message, "MAX_JOBS_RUNING");
    assert_contains(typo->help, "MAX_JOBS_RUNNING");
    assert_int_equal(error->severity, MACROC_ERROR);
    assert_int_equal(error->line, 2);
    assert_contains(macroc_report(handle), str_printf(fixture->arena, "[%s]\n", error->rule).ptr);

    assert_int_equal(load_single_input(handle, get_scratch_path(fixture, "missing")),
                     MACROC_TROUBLE);
    assert_string_equal(macroc_finding_at(handle, 0)->rule, "io");
    assert_null(macroc_finding_at(handle, 0)->file);
    assert_null(macroc_finding_at(handle, 1));
}

static void assert_rejected(const macroc *handle, macroc_status status,
                            const char *expected_message)
{
    assert_int_equal(status, MACROC_TROUBLE);
    assert_contains(macroc_report(handle), expected_message);
}

static void test_invalid_call_preserves_handle(void **state)
{
    Fixture *fixture = *state;
    macroc *handle = new_handle(fixture);
    char *text;
    assert_rejected(handle, macroc_compile(handle, &text), "`macroc_load` must come first");
    assert_rejected(handle, macroc_get(handle, "A", nullptr, nullptr, &text), "must come first");
    handle = create_loaded_handle(fixture, "A = 1\n");
    assert_rejected(handle, macroc_set_option(handle, "nonsense", "1"),
                    "is not a libmacroc option");
    assert_rejected(handle, macroc_set_option(handle, nullptr, nullptr),
                    "is not a libmacroc option");
    assert_rejected(handle, macroc_set_option(handle, "force", nullptr),
                    "is not a libmacroc option");
    assert_rejected(handle, macroc_set_option(handle, "fix", nullptr), "is not a libmacroc option");
    assert_rejected(handle, macroc_set_option(handle, "native", "false"), "takes no value");
    assert_rejected(handle, macroc_set_option(handle, "release", nullptr), "needs a value");
    assert_rejected(handle, macroc_set_fact(handle, "DETECTED_MEMORY", "16G"), "16G");
    assert_rejected(handle, macroc_set_fact(handle, "A=B", "1"), "A=B");
    assert_rejected(handle, macroc_set_fact(handle, nullptr, "1"), "error");
    assert_rejected(handle, macroc_get(handle, nullptr, nullptr, nullptr, &text), "name of a knob");
    assert_string_equal(get_knob_value(fixture, handle, "A"), "1");
    macroc_free(nullptr);
    assert_string_equal(macroc_version(), MACROC_VERSION);
}

typedef struct {
    const char *input, *probe;
    int number;
    int successful_rounds; /* cmocka's assertions are for one thread */
} CompileTask;

static void run_jobs(void *(*work)(void *), CompileTask *jobs, size_t count)
{
    pthread_t threads[THREAD_COUNT];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], &attributes, work, &jobs[i]), 0);
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], nullptr);
    pthread_attr_destroy(&attributes);
}

static void *compile_repeatedly(void *context)
{
    CompileTask *job = context;
    macroc *handle = macroc_new();
    macroc_set_option(handle, "probe", job->probe);
    load_single_input(handle, job->input);
    for (int round = 1; round <= ROUNDS; round++) {
        char memory[16], expected[32], *text;
        int half = job->number * 1000 + round;
        snprintf(memory, sizeof memory, "%d", 2 * half);
        snprintf(expected, sizeof expected, "VM_MEMORY = %d\n", half);
        macroc_set_fact(handle, "DETECTED_MEMORY", memory);
        job->successful_rounds +=
            macroc_compile(handle, &text) == MACROC_OK && strstr(text, expected);
        free(text);
    }
    macroc_free(handle);
    return nullptr;
}

static void test_handles_work_concurrently(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "site.conf",
               "use POLICY : Desktop\nVM_MEMORY = $(MEMORY) * $(SHARE_OF_VM)\n");
    write_file(fixture, "probe.lua", "return { SHARE_OF_VM = 0.5 }\n");
    CompileTask jobs[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++)
        jobs[i] = (CompileTask){get_scratch_path(fixture, "site.conf"),
                                get_scratch_path(fixture, "probe.lua"), i + 1, 0};
    run_jobs(compile_repeatedly, jobs, THREAD_COUNT);
    for (int i = 0; i < THREAD_COUNT; i++)
        assert_int_equal(jobs[i].successful_rounds, ROUNDS);
}

static void *compile_once(void *context)
{
    CompileTask *job = context;
    macroc *handle = macroc_new();
    char *text;
    /* The last release without a limit of 400 on the depth of operators. */
    macroc_set_option(handle, "release", "25.12.2");
    load_single_input(handle, job->input);
    job->successful_rounds =
        macroc_compile(handle, &text) == MACROC_OK && strstr(text, "VM_MEMORY = 64\n");
    free(text);
    macroc_free(handle);
    return nullptr;
}

static void test_deep_input_fits_the_stack(void **state)
{
    Fixture *fixture = *state;
    Buf config = {.arena = fixture->arena};
    int depth = LIMIT_DEPTH - 10;
    buf_add_c(&config, "VM_MEMORY = $(A0)\n");
    for (int i = 0; i < depth; i++)
        buf_printf(&config, "A%d = $(A%d)\n", i, i + 1);
    buf_printf(&config, "A%d = 64\nSTART = ", depth);
    buf_add_repeated(&config, '(', (size_t)depth);
    buf_add_c(&config, "Cpus > 1");
    buf_add_repeated(&config, ')', (size_t)depth);
    write_bytes(fixture, "site.conf", buf_get_str(&config));
    CompileTask job = {.input = get_scratch_path(fixture, "site.conf")};
    run_jobs(compile_once, &job, 1);
    assert_int_equal(job.successful_rounds, 1);
}

/* Few machines have a locale with a decimal comma, so this makes one. */
static bool use_decimal_comma(Fixture *fixture)
{
    Buf characters = {.arena = fixture->arena};
    buf_add_c(&characters, "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n");
    for (int c = 0; c < 128; c++)
        buf_printf(&characters, "<U%04X> /x%02x\n", c, c);
    buf_add_c(&characters, "END CHARMAP\n");
    write_bytes(fixture, "characters", buf_get_str(&characters));
    write_file(
        fixture, "numbers",
        "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    run_shell(fixture, "localedef -c -f ./characters -i ./numbers ./comma");
    setenv("LOCPATH", fixture->directory, 1);
    bool is_set = setlocale(LC_NUMERIC, "comma") != nullptr;
    unsetenv("LOCPATH");
    return is_set;
}

static void restore_locale(void *unused)
{
    (void)unused;
    setlocale(LC_NUMERIC, "C");
}

static void test_numbers_ignore_caller_locale(void **state)
{
    Fixture *fixture = *state;
    if (!use_decimal_comma(fixture))
        skip();
    arena_defer(fixture->arena, restore_locale, nullptr);
    write_file(fixture, "probe.lua", "return { PART = tonumber('0.5') / 2 }\n");
    macroc *handle =
        create_loaded_handle(fixture, "VM_MEMORY = 8192 * 0.9\nA = $REAL(PART,%.3f)\n");
    macroc_set_option(handle, "probe", get_scratch_path(fixture, "probe.lua"));
    assert_string_equal(get_knob_value(fixture, handle, "VM_MEMORY"), "7372");
    assert_string_equal(get_knob_value(fixture, handle, "A"), "0.250");
    assert_string_equal(str_printf(fixture->arena, "%.1f", 0.5).ptr, "0,5");
}

static void test_private_source_is_reported(void **state)
{
    Fixture *fixture = *state;
    enter_scratch_directory(fixture);
    write_file(fixture, "c", "TOKEN = x\n");
    assert_status(run_shell(fixture, "chmod 600 c"), 0);
    macroc *handle = new_handle(fixture);
    assert_int_equal(load_single_input(handle, "c"), MACROC_OK);
    char *text;
    assert_int_equal(macroc_compile(handle, &text), MACROC_OK);
    assert_contains(defer_free_string(fixture, text), "TOKEN = x");
    assert_contains(macroc_report(handle), "[private-source]");
}

static void test_role_reads_project_file(void **state)
{
    Fixture *fixture = *state;
    enter_scratch_directory(fixture);
    write_file(fixture, "macroc.yaml",
               "output: out\nroles: {a: {inputs: c, fact: {N: 1}}, b: {inputs: c, fact: {N: 2}}}");
    write_file(fixture, "c", "NUM_CPUS = $(N)\n");
    macroc *handle = new_handle(fixture);
    assert_int_equal(macroc_set_option(handle, "role", "a"), MACROC_OK);
    assert_int_equal(macroc_load(handle, nullptr, 0), MACROC_OK);
    assert_string_equal(get_knob_value(fixture, handle, "NUM_CPUS"), "1");
    assert_int_equal(macroc_set_option(handle, "role", "b"), MACROC_OK);
    assert_string_equal(get_knob_value(fixture, handle, "NUM_CPUS"), "2");
    assert_int_equal(macroc_set_fact(handle, "N", "3"), MACROC_OK);
    char *text;
    assert_int_equal(macroc_compile(handle, &text), MACROC_OK);
    assert_contains(defer_free_string(fixture, text), "NUM_CPUS = 3");
    assert_int_equal(macroc_set_option(handle, "role", "c"), MACROC_OK);
    assert_int_equal(macroc_compile(handle, &text), MACROC_TROUBLE);
    assert_contains(macroc_report(handle), "the roles are a, b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_facts_may_change_after_loading), TEST(test_files_are_read_once_for_each_load),
        TEST(test_no_input_loads_local_config),    TEST(test_undefined_knob_status),
        TEST(test_no_source_is_an_error),          TEST(test_findings_are_returned),
        TEST(test_private_source_is_reported),     TEST(test_invalid_call_preserves_handle),
        TEST(test_handles_work_concurrently),      TEST(test_deep_input_fits_the_stack),
        TEST(test_numbers_ignore_caller_locale),   TEST(test_role_reads_project_file),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
