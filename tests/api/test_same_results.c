/* The library and the command line give the same text, findings and status. */
#include "api/api_test.h"

static const struct Case {
    const char *name, *config, *options;
    int status; /* of compiling */
} cases[] = {
    {"this machine", "VM_MEMORY = $(MEMORY) * 0.9\nA = $(DETECTED_CPUS) $(FULL_HOSTNAME)\n", "", 0},
    {"a fact", "VM_MEMORY = $(MEMORY) * 0.9\nA = $(VM_MEMORY)\n", "fact=DETECTED_MEMORY=8192", 0},
    {"any host", "A = $(DETECTED_CPUS)\n", "any-host", 0},
    {"a facts file", "A = $(RACK) $(DETECTED_CPUS)\n", "facts=host.yaml", 0},
    {"a host of a pool", "A = $(HOSTNAME)\n", "pool=pool.yaml host=n2.example.org", 0},
    {"a whole pool", "A = 1\n", "pool=pool.yaml", 2},
    {"two kinds of host", "A = 1\n", "pool=pool.yaml any-host", 2},
    {"a broken facts file", "A = 1\n", "facts=base/condor_config", 1},
    {"prefixes", "A = 1\nSTARTD.A = 2\nEXTRA.A = 3\nB = $(A) $(SUBSYSTEM)\n", "", 0},
    {"a release", "if version >= 24.0\nA = new\nelse\nA = old\nendif\n", "release=23.0", 0},
    {"a bad release", "A = 1\n", "release=newest-of-all", 2},
    {"native", "A = x$(MEMORY)x\n", "native no-lint", 0},
    {"a base", "A = $(FROM_BASE) site\n", "base=base map=/etc/condor=base", 0},
    {"a probe", "A = $(ANSWER)\n", "probe=probe.lua", 0},
    {"a command", "include command : echo A = 5\n", "allow-commands", 0},
    {"a command, unasked", "include command : echo A = 5\n", "", 1},
    {"a syntax error", "A = 1\nif true\n", "", 1},
    {"a cycle", "A = $(B)\nB = $(A)\n", "", 1},
    {"an override file that is never read", "A = 1\n", "base=base as=elsewhere", 2},
    {"a warning", "A = 1\nMAX_JOBS_RUNING = 5\n", "", 0},
    {"strict", "A = 1\nMAX_JOBS_RUNING = 5\n", "strict", 1},
    {"a rule's error", "A = 1\nSTART = (\n", "", 1},
    {"without the rules", "A = 1\nSTART = (\n", "no-lint", 0},
    {"an unknown rule", "A = 1\n", "ignore=no-such-rule", 2},
    {"kept references", "B = 1\nA = $(B)\n", "keep=B annotate", 0},
    {"JSON", "A = 1\n", "format=json", 0},
    {"an unknown format", "A = 1\n", "format=xml", 2},
};

static const char *const only_for_compile = " strict no-lint ignore keep annotate format ";

/* Returns the same options as command-line arguments. */
static const char *set_options(Fixture *fixture, macroc *handle, bool for_compile)
{
    const struct Case *row = fixture->row;
    Buf argv = {.arena = fixture->arena};
    Str rest = str_from_c(row->options), name;
    for (Str option; str_next_token(&rest, " ", &option);) {
        Str value = option;
        bool has_value = str_split_first(&value, '=', &name);
        assert_int_equal(
            macroc_set_option(handle, arena_copy_c_string(fixture->arena, name),
                              has_value ? arena_copy_c_string(fixture->arena, value) : nullptr),
            MACROC_OK);
        if (for_compile ||
            !strstr(only_for_compile, str_printf(fixture->arena, " %.*s ", STR_ARG(name)).ptr))
            buf_printf(&argv, " --%.*s", STR_ARG(option));
    }
    return buf_get_c_string(&argv);
}

static macroc *prepare_handle(Fixture *fixture, bool for_compile, const char **argv)
{
    const struct Case *row = fixture->row;
    write_file(fixture, "site.conf", row->config);
    write_file(fixture, "host.yaml", "RACK: r7\nDETECTED_CPUS: 12\n");
    write_file(fixture, "pool.yaml", "hosts:\n  n[1-3].example.org: {}\n");
    write_file(fixture, "probe.lua", "return { ANSWER = 6.5 * 2 }\n");
    write_file(fixture, "base/condor_config", "FROM_BASE = base\n");
    enter_scratch_directory(fixture);
    macroc *handle = new_handle(fixture);
    *argv = set_options(fixture, handle, for_compile);
    load_single_input(handle, "site.conf");
    return handle;
}

static void test_compile_matches_cli(void **state)
{
    Fixture *fixture = *state;
    const struct Case *row = fixture->row;
    const char *argv;
    macroc *handle = prepare_handle(fixture, true, &argv);
    RunResult run =
        run_shell(fixture, str_printf(fixture->arena, "macroc compile site.conf%s", argv).ptr);
    assert_status(run, row->status);
    for (int round = 0; round < 2; round++) {
        char *text;
        assert_int_equal(macroc_compile(handle, &text), run.status);
        assert_string_equal(defer_free_string(fixture, text) ? text : "", run.out);
        /* Only the command line can take a whole pool, and so it words that differently. */
        if (strcmp(row->name, "a whole pool") != 0)
            assert_string_equal(macroc_report(handle), run.err);
        macroc_get(handle, "A", "STARTD", nullptr, &text); /* must have no side effect */
        free(text);
    }
}

static void test_get_matches_cli(void **state)
{
    static const struct {
        const char *subsystem, *local_name, *argv;
    } daemons[] = {{nullptr, nullptr, ""},
                   {"STARTD", nullptr, "--subsystem STARTD"},
                   {"STARTD", "EXTRA", "--subsystem STARTD --local-name EXTRA"}};
    Fixture *fixture = *state;
    const char *argv;
    macroc *handle = prepare_handle(fixture, false, &argv);
    if (strcmp(((const struct Case *)fixture->row)->name, "a whole pool") == 0) {
        /* Only the command line groups a pool's hosts; the API returns one value. */
        char *value;
        assert_int_equal(macroc_get(handle, "A", nullptr, nullptr, &value), 2);
        assert_contains(macroc_report(handle), "this needs one host");
        return;
    }
    for (size_t i = 0; i < COUNT(daemons); i++) {
        RunResult run =
            run_shell(fixture, str_printf(fixture->arena, "macroc get A -c site.conf %s%s",
                                          daemons[i].argv, argv)
                                   .ptr);
        char *value;
        if (!run.status && strstr(argv, "--pool") &&
            !strstr(argv, "--host")) { /* only the command line groups hosts */
            assert_int_equal(macroc_get(handle, "A", nullptr, nullptr, &value), MACROC_TROUBLE);
            continue;
        }
        assert_int_equal(
            macroc_get(handle, "A", daemons[i].subsystem, daemons[i].local_name, &value),
            run.status);
        assert_string_equal(
            defer_free_string(fixture, value) ? str_printf(fixture->arena, "%s\n", value).ptr : "",
            run.out);
        assert_string_equal(macroc_report(handle), run.err);
    }
}

int main(void)
{
    return RUN_ROWS(cases, test_compile_matches_cli) + RUN_ROWS(cases, test_get_matches_cli);
}
