/* Submit files. */
#include "slots/slots_test.h"

static const struct ChangeRow {
    const char *name, *text;
    int status;
    const char *expected_output[3];
} rows[] = {
    {"each queue is a job",
     "executable = x\nrequest_memory = 1G\nqueue 2\nRequestMemory = 2G\nQueue\n",
     0,
     {"Job 1: job.sub:3 2 of 2 run",
      "Job 2: job.sub:5 1 of 1 run: 1 in slot1_3, with 1 CPU, 2048"}},
    {"mark, line ends and continuations",
     "\xEF\xBB\xBF# c\r\nrequest_memory = 256 + \\\r\n# c\r\n  256\r\n\r\nqueue",
     0,
     {"1 CPU, 512 MiB"}},
    {"macros are late",
     "request_memory = $(m)\nm = $(k:256)\nn = 1\nqueue $(n)+1",
     0,
     {"2 of 2", "256 MiB"}},
    {"but not their own",
     "+A = 1\nm = $(m:1)\nm = $(m)28\nrequest_memory = $(m)\nqueue",
     0,
     {"128 MiB"}},
    {"an undefined one",
     "request_cpus = $(cores)\nqueue",
     0,
     {"job.sub:1:1: warning: `cores`", "1 CPU"}},
    {"an unread one", "output = $(nope)\nqueue", 0, {"!warning"}},
    {"the number of the job",
     "m = 512 * ($(Process) + 1)\nrequest_memory = $INT(m)\nqueue 3",
     0,
     {"slot1_1, with 1 CPU, 512 MiB", "slot1_3, with 1 CPU, 1536 MiB"}},
    {"in arguments",
     "arguments = $(Cluster).$(Step) $(Row) $(DOLLAR)x $ENV(A) $$(Cpus)\nqueue 2",
     0,
     {"arguments of the first: 1.0 0 $x $ENV(A) 1", "`$ENV(A)` is not known"}},
    /* The results of the next six rows are those of condor_submit -dry-run 25.14.1. */
    {"computed name",
     "N = 2\nM_2 = 512\nrequest_memory = $(M_$(N))\nqueue",
     0,
     {"512 MiB", "!warning"}},
    {"choice by job index",
     "L = 256, 768\nrequest_memory = $CHOICE(Process,L)\nqueue 2",
     0,
     {"slot1_1, with 1 CPU, 256 MiB", "slot1_2, with 1 CPU, 768 MiB"}},
    {"functions",
     "X = 3*4\nP = /x/y/z.tar.gz\n"
     "arguments = $INT(X,%04d) $REAL(X) $EVAL(X) $STRING(X) $Fnx(P) $Fp(P) $SUBSTR(P,1,3)\nqueue",
     0,
     {"0012 12 12 3*4 z.tar.gz /x/y/ x/y"}},
    {"defaults",
     "E =\nN = 2\narguments = $(E:def) $(U:$(N)) $(DOLLAR)(N)\nqueue",
     0,
     {"def 2 $(N)", "!warning"}},
    {"self-references",
     "Q = /a/b.c\nQ = $Fn(Q)\nZ =\nZ = $(Z:zz)y\narguments = <$(Q) $(Z)>\nqueue",
     0,
     {"<b zzy>"}},
    {"predefined macros",
     "Step = 77\n+Bar = 6\narguments = $(Step) $(JobId) $(MY.Bar) $(SUBMIT_FILE) [$(MEMORY)] "
     "[$(RELEASE_DIR)]\nqueue",
     0,
     {"77 1.0 6 job.sub [] []"}},
    {"a command that varies from the second job on",
     "k = 1\nrequest_cpus = $(k)\nm0 = 256\nm1 = $INT(k)024\nrequest_memory = "
     "$(m$(Process))\nqueue 2",
     0,
     {"slot1_1, with 1 CPU, 256 MiB", "slot1_2, with 1 CPU, 1024 MiB"}},
    {"random value",
     "request_memory = $RANDOM_INTEGER(400,500)\nqueue 2",
     0,
     {"2 of 2", "this value is random"}},
    {"choice out of range",
     "rank = $CHOICE(Process,1,2)\nqueue 3",
     2,
     {"job.sub:1:1: error:", "entry 2 of 2"}},
    {"cycle through a computed name",
     "a = $(b_$(d))\nd = $(a)\nrank = $(c_$(a))\nqueue",
     2,
     {"refer to each other"}},
    {"a list", "request_memory = $(Item)\nqueue in (256, 1G)", 0, {"256 MiB", "1024 MiB"}},
    {"with a count", "queue 2 request_cpus in 1 2", 0, {"3 of 4 run", "with 2 CPUs"}},
    {"lines",
     "arguments = $(a)\nqueue request_memory, a from (\n 256, x y\n 512\n)\n",
     0,
     {"256 MiB arguments: x y", "512 MiB"}},
    {"a file", "request_cpus = $(c)\nqueue c from rows", 0, {"2 of 2 run", "with 3 CPUs"}},
    {"attributes", "MY.A = 2\nrequirements = A == Cpus\nrequest_cpus = A\nqueue", 0, {"0 of 1"}},
    {"GPU properties", "require_gpus = Capability > 7\nqueue", 0, {"is not checked"}},
    {"no queue", "request_cpus = 1\n", 2, {"has no `queue`"}},
    {"carriage returns alone", "# a job\rqueue\r", 2, {"a carriage return alone"}},
    {"no statement", "what is this\nqueue", 2, {"job.sub:1:1: error: expected `key = value`"}},
    {"a condition", "if true\nendif\nqueue", 2, {"`if` in a submit file"}},
    {"matching", "queue matching *.in", 2, {"not supported"}},
    {"no count", "queue many", 2, {"invalid queue count `many`"}},
    {"open list", "queue in (a\nb\n", 2, {"missing its closing `)`"}},
    {"no such file", "queue from nowhere", 2, {"cannot read nowhere"}},
    {"no integer", "request_cpus = $INT(x)\nqueue", 2, {"`x` is neither a macro nor a number"}},
    {"a loop",
     "a = $(b)\nb = $(a)\nrank = $(a)\nqueue",
     2,
     {"job.sub:3:1: error: these macros refer to each other", "a -> b"}},
    {"too many", "arguments = $(Process)\nqueue 99999999999", 2, {"limit of 1000000"}},
};

static void test_submit_file_output_matches(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    write_file(fixture, "job.sub", row->text);
    write_file(fixture, "rows", "1\r\n# c\n3\n");
    RunResult run = run_slots(fixture, "", "--job job.sub");
    assert_status(run, row->status);
    assert_output_contains(fixture, run, row->expected_output, COUNT(row->expected_output));
}

static void test_macro_growth_is_limited(void **state)
{
    Fixture *fixture = *state;
    for (int by_itself = 0; by_itself < 2; by_itself++) {
        Buf text = {.arena = fixture->arena};
        buf_add_c(&text, "m0 = xx\n");
        for (int i = 0; i < 60; i++)
            buf_printf(&text, "m%d = $(m%d)$(m%d)\n", by_itself ? 0 : i + 1, by_itself ? 0 : i,
                       by_itself ? 0 : i);
        buf_add_c(&text, "arguments = $(m60)\nqueue\n");
        write_file(fixture, "job.sub", buf_get_c_string(&text));
        RunResult run = run_slots(fixture, "", "--job job.sub");
        assert_status(run, 2);
        assert_contains(run.err, "exceeds the limit");
    }
}

static void test_queue_expansion_is_limited(void **state)
{
    Fixture *fixture = *state;
    Buf text = {.arena = fixture->arena};
    buf_add_c(&text, "queue 0");
    for (int i = 0; i < 50000; i++)
        buf_printf(&text, " a_name_that_is_long_enough_to_meet_the_limit_soon_%d", i);
    buf_add_c(&text, " in");
    for (int i = 0; i < 50000; i++)
        buf_add_c(&text, " x");
    write_file(fixture, "job.sub", buf_get_c_string(&text));
    RunResult run = run_slots(fixture, "", "--job job.sub");
    assert_status(run, 2);
    assert_contains(run.err, "exceeds the limit of 256 MiB");
}

static void test_submit_host_supplies_knobs(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "job.sub", "arguments = <$(SPOOL) $(OTHER)>\nqueue");
    RunResult run = run_slots(fixture, "SPOOL = /spool\nOTHER = x\n", "--job job.sub");
    assert_contains(run.out, "</spool >");
}

static void test_reference_depth_is_limited(void **state)
{
    Fixture *fixture = *state;
    Buf text = {.arena = fixture->arena};
    for (int i = 0; i < 25000; i++)
        buf_printf(&text, "m%d = $(m%d)\n", i, i + 1);
    buf_add_c(&text, "arguments = $(m0)\nqueue\n");
    write_file(fixture, "job.sub", buf_get_c_string(&text));
    RunResult run = run_slots(fixture, "", "--job job.sub");
    assert_status(run, 2);
    assert_contains(run.err, "10,000 references deep");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_macro_growth_is_limited), TEST(test_submit_host_supplies_knobs),
        TEST(test_reference_depth_is_limited), TEST(test_queue_expansion_is_limited)};
    return RUN_ROWS(rows, test_submit_file_output_matches) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
