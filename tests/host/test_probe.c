#include "host/host_test.h"
#include "host/probe.h"
#include "script/sandbox.h"

#include <pthread.h>

enum { SHORT_TIMEOUT_MILLISECONDS = 150 };

static Facts *run_probe(Fixture *fixture, const char *script, int milliseconds, Findings *findings)
{
    Facts *facts = create_mock_machine(
        fixture, (Files){"p.lua", script, "d/b1/f", "one\n", "d/a2/f", "two\n", "d/c3/g", "",
                         "d/.h/f", "", "sys/devices/system/cpu/online", "0-7\n"});
    facts_set(facts, (Fact){STR("GIVEN"), STR("010"), true, FACT_OPTION, {}});
    facts_set(facts, (Fact){STR("LATER"), STR(""), false, FACT_OPTION, {}});
    *findings = (Findings){.arena = fixture->arena};
    Str path = str_from_c(get_scratch_path(fixture, "p.lua"));
    return probes_run(facts, path, milliseconds, findings) ? facts : nullptr;
}

#define MEBIBYTES(count) "local t = {} for i = 1, " #count " do t[i] = ('x'):rep(1 << 20) end "

static const struct ChangeRow {
    const char *name, *script, *expected;
} valid_rows[] =
    {
        {"kinds of value", "return {S = 'x', I = 3, W = 8 / 2, R = 0.1, B = false, N = nil}",
         "S=x|I=3|W=4|R=0.1|B=false|N=?"},
        {"facts so far",
         "return {A = facts.detected_cpus > 4, B = facts.GIVEN, C = facts.LATER == nil, D = "
         "facts.NOPE == nil}",
         "A=true|B=010|C=true|D=true"},
        {"all facts",
         "local t = {} for k, v in pairs(facts) do t[#t + 1] = k .. ':' .. v end return {A = "
         "table.concat(t, ' ')}",
         "A=DETECTED_CORES:8 DETECTED_CPUS:8 GIVEN:010 OPSYSLONGNAME:Unknown"},
        {"options win, detection loses", "return {GIVEN = 1, DETECTED_CPUS = 2}",
         "GIVEN=010|DETECTED_CPUS=2|DETECTED_CORES=2"},
        {"BOM, interpreter line and CRLF", "\xef\xbb\xbf#!/bin/lua\r\nreturn {A = 1}\r\n", "A=1"},
        {"read", "return {A = probe.read('/d/b1/f'), B = select(2, probe.read('/none'))}",
         "A=one\n|B=/none: No such file or directory"},
        {"glob",
         "return {A = table.concat(probe.glob('/d/*/f'), ' '), B = #probe.glob('/none/*'), C = "
         "probe.glob('/d/[c]?')[1]}",
         "A=/d/a2/f /d/b1/f|B=0|C=/d/c3"},
        {"a glob that ends in a slash",
         "return {A = probe.glob('/d/a*/')[1], B = #probe.glob('/d/*/f/')}", "A=/d/a2/|B=0"},
        {"disk",
         "local d, n = probe.disk('/d'), probe.disk('/none') return {A = d.exists and d.total_mb "
         ">= d.free_mb, B = n.total_mb, C = n.exists}",
         "A=true|B=0|C=false"},
        {"match",
         "local a, b, c = probe.match('cpu=12', [[(\\w+)=(x)?(\\d+)]]) return {A = a, B = b, C = "
         "c, D = probe.match('ab', 'b$'), E = probe.match('a', 'b')}",
         "A=cpu|B=?|C=12|D=b|E=?"},
        {"run has no shell", "return {A = probe.run('echo', '$HOME;', 3).stdout}", "A=$HOME; 3\n"},
        {"run with a list",
         "local r = probe.run{'sh', '-c', 'echo e >&2; exit 3'} return {A = r.status, B = "
         "r.stderr}",
         "A=3|B=e\n"},
        {"an absent program", "return {A = select(2, probe.run('/no/such'))}",
         "A=/no/such: No such file or directory"},
        {"no way out",
         "return {A = not (io or os or package or require or debug or load or loadfile or dofile "
         "or string.dump or math.random)}",
         "A=true"},
        {"errors can be caught",
         "return {A = pcall(probe.read), B = coroutine.wrap(function() coroutine.yield(5) end)()}",
         "A=false|B=5"},
        {"metatables", "return {A = setmetatable({}, {__index = {x = 1}}).x}", "A=1"},
        {"pairs has an order",
         "local t, s = {e = 1, d = 1, c = 1, b = 1, a = 1, [10] = 1, [2.5] = 1, [true] = 1, "
         "[false] = 1}, '' "
         "for k in pairs(t) do s = s .. tostring(k) .. ' ' t.c = nil end return {A = s}",
         "A=false true 2.5 10 a b d e "},
        {"__pairs",
         "for k, v in pairs(setmetatable({}, {__pairs = function() return ipairs{'x'} end})) do "
         "return {A = k .. v} end",
         "A=1x"},
        {"closing coroutines",
         "for i = 1, 9 do pcall(coroutine.close, coroutine.running()) end "
         "return {A = coroutine.close(coroutine.create(print))}",
         "A=true"},
        {"memory just below the limit", MEBIBYTES(250) "return {A = #t}", "A=250"},
        {"the longest value", "return {A = ('x'):rep(16 << 20), B = 1}", "B=1"},
        {"garbage leaves room for buffers",
         MEBIBYTES(150) "for i = 1, 12 do local a = t[1] .. i .. t[2] for j = 1, 8 do local _ = a "
                        ".. j end "
                        "local _ = table.concat(t, '', 1, 17) end return {A = #t}",
         "A=150"},
        {"a program has the same limit", "return {A = probe.run('sh', '-c', 'ulimit -d').stdout}",
         "A=262144\n"},
        {"garbage does not count",
         "local keep = ('x'):rep(100 << 20) for i = 1, 12 do local _ = keep:sub(i, 60 << 20) end "
         "return {A = #keep}",
         "A=104857600"},
},
  bad[] =
      {
          {"syntax", "local a = 1\nreturn {", "2:1: unexpected symbol near <eof>"},
          {"error", "local a\n\n  error('no disk')\nreturn {}", "3:3: no disk"},
          {"the line of the caller", "local function f()\nreturn nil\nend\nreturn f() + 1",
           "4:1: attempt to perform arithmetic"},
          {"an odd error",
           "\nerror(setmetatable({}, {__tostring = function() while true do end end}))",
           "2:1: the script raised an error that is not a string"},
          {"a bad argument", "\nprobe.read({})",
           "2:1: bad argument #1 to 'read' (string expected, got table)"},
          {"a NUL in a path", "probe.read('/d\\0')", "NUL byte"},
          {"a bad pattern", "probe.match('a', '(')", "missing closing parenthesis"},
          {"text that the pattern cannot read", "probe.match('a\\xff', '(*UTF)a')",
           "cannot be matched: UTF-8 error"},
          {"a pattern that backtracks", "pcall(probe.match, ('a'):rep(50) .. '!', '^(a+)+$')",
           "exceeds the backtracking limit"},
          {"no program", "probe.run{}", "bad argument #1 to 'run'"},
          {"changing facts", "facts.A = 1", "read-only"},
          {"no result", "local a = 1", "1:1: a probe must return a table of facts, not nil"},
          {"an empty file", "", "must return a table"},
          {"a list", "return {1}", "keys of a probe's table must be names"},
          {"a nested table", "\nreturn {A = {}}",
           "2:1: `A` must be a string, a finite number or a boolean"},
          {"not a number", "return {A = 0 / 0}", "`A` must be"},
          {"a function", "return {A = print}", "`A` must be"},
          {"a bad name", "return {['a b'] = 1}", "is not a valid fact name"},
          {"two spellings", "return {a = 1, A = 2}", "duplicate fact `a`"},
          {"a fraction of a CPU", "return {DETECTED_CPUS = 1.5}", "not `1.5`"},
          {"a huge value", "return {A = ('x'):rep((16 << 20) + 1)}", "limit of 16 MiB"},
          {"one value many times",
           "local s, t = ('x'):rep(1 << 20), {} for i = 1, 300 do t['A' .. i] = s end return t",
           "exceed the limit of 256 MiB"},
          {"bytecode", "\x1bLuaT", "binary chunk"},
          {"UTF-16", "\xff\xfer", "UTF-16"},
          {"a finalizer", "setmetatable({}, {__gc = function() while true do end end})",
           "__gc is not available"},
          {"endless recursion", "local function f() return 1 + f() end\nf()",
           "1:1: stack overflow"},
          {"eating memory", "local t = {}\nfor i = 1, 1e9 do t[i] = ('x'):rep(1 << 20) end",
           "2:1: the script exceeds the memory limit of 256 MiB"},
          {"memory just above the limit", MEBIBYTES(256) "return {}", "limit of 256 MiB"},
          {"coroutines that close each other",
           "local last for i = 1, 30000 do local earlier = last last = coroutine.create(function() "
           "local _ <close> = setmetatable({}, {__close = function() "
           "assert(coroutine.close(earlier)) "
           "end}) coroutine.yield() end) coroutine.resume(last) end assert(coroutine.close(last))",
           "coroutine.close exceeds the nesting limit of 4"},
          {"recursion through the library", "local function f() ('a'):gsub('a', f) end f()",
           "stack overflow"},
          {"a long error is cut between characters", "error(('x'):rep(1996) .. '\xc3\xa9 more')",
           "xx...\n"},
          {"catching the memory limit", "pcall(string.rep, 'x', 1 << 30) return {}",
           "limit of 256 MiB"},
          {"a child that never stops printing", "pcall(probe.run, 'yes') return {}",
           "yes exceeded the output limit"},
},
  slow[] = {
      {"a loop", "\nwhile true do end", "2:1"},
      {"pcall", "\nwhile true do pcall(function() while true do end end) end", "2:1"},
      {"xpcall", "local function f() while true do end end\nxpcall(f, f)", "1:1"},
      {"a coroutine",
       "while true do coroutine.resume(coroutine.create(function()\nwhile true do end end)) end",
       "2:1"},
      {"__close",
       "local _ <close> = setmetatable({}, {__close = function() while true do end end})", "1:1"},
      {"a pattern match", "pcall(probe.read)\nlocal _ = ('a'):rep(99):find(('a*'):rep(30) .. 'b')",
       "2:1"},
      {"a loop in the library", "\n\ntable.move({}, 1, 1 << 60, 2)", "3:1"},
      {"allocating", "while true do local _ = {('x'):rep(99)} end", "1:1"},
      {"calling the library", "while true do probe.glob('/d/*') end", "1:1"},
      {"a child that never ends", "\npcall(probe.run, 'sleep', '100')\nreturn {}", "2:1"},
};

static void test_probe_returns_facts(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    Findings findings;
    Facts *facts = run_probe(fixture, row->script, 0, &findings);
    assert_string_equal(format_findings(&findings), "");
    assert_facts(fixture, facts, row->expected);
}

static void test_probe_error_is_reported(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    Findings findings;
    assert_null(run_probe(fixture, row->script, 0, &findings));
    assert_contains(format_findings(&findings), row->expected);
    assert_true(findings_has_rule(&findings, RULE_PROBE));
}

static void test_probe_is_stopped_at_limit(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    Findings findings;
    assert_null(run_probe(fixture, row->script, SHORT_TIMEOUT_MILLISECONDS, &findings));
    assert_string_equal(format_findings(&findings),
                        str_printf(fixture->arena,
                                   "%s: the script exceeded the time limit of 0.15 s\n",
                                   row->expected)
                            .ptr);
}

static void test_print_adds_notes(void **state)
{
    Findings findings;
    assert_non_null(
        run_probe(*state, "\nfor i = 1, 500 do print('at', i, nil) end\nreturn {}", 0, &findings));
    assert_contains(format_findings(&findings), "2:1: at 1 nil\n");
    assert_int_equal(findings_count(&findings, SEVERITY_NOTE), 100);
}

static void test_warn_adds_notes(void **state)
{
    Findings findings;
    assert_non_null(
        run_probe(*state, "warn('@on')\nwarn('no ', 2, ' disks')\nreturn {}", 0, &findings));
    assert_string_equal(format_findings(&findings), "2:1: no 2 disks\n");
}

static void test_directory_runs_in_order(void **state)
{
    Fixture *fixture = *state;
    Facts *facts =
        create_mock_machine(fixture, (Files){"p/2.lua", "return {B = facts.A + 1, C = leak}",
                                             "p/1.lua", "leak = 1\nreturn {A = 1}", "p/notes", "?",
                                             "q/notes", "", "r/bad.lua", "?"});
    Findings findings = {.arena = fixture->arena};
    assert_true(probes_run(facts, str_from_c(get_scratch_path(fixture, "p")), 0, &findings));
    assert_facts(fixture, facts, "A=1|B=2|C=?");
    assert_int_equal(compute_position(facts_get(facts, STR("A"))->span).line, 2);
    assert_false(probes_run(facts, str_from_c(get_scratch_path(fixture, "q")), 0, &findings));
    assert_false(probes_run(facts, str_from_c(get_scratch_path(fixture, "r")), 0, &findings));
    assert_false(probes_run(facts, STR("gpus"), 0, &findings));
    assert_false(probes_run(facts, STR("absent.lua"), 0, &findings));
    assert_contains(format_findings(&findings), "it has no .lua file");
    assert_contains(format_findings(&findings), "the built-in probes are cgroup, cpu, cvmfs, gpu");
    assert_contains(format_findings(&findings), "cannot read absent.lua");
}

static void count_runs(lua_State *lua, void *count)
{
    sandbox_run_script(lua);
    *(lua_Integer *)count = lua_tointeger(lua, -1);
}

static void test_sandbox_is_reused_until_limit(void **state)
{
    Fixture *fixture = *state;
    Source script = {
        .text =
            STR("n = (n or 0) + 1\nassert(n ~= 2 and not probe)\nwhile n == 4 do end\nreturn n")};
    Sandbox *sandbox = sandbox_open(fixture->arena, &script, "site", SHORT_TIMEOUT_MILLISECONDS);
    Findings findings = {.arena = fixture->arena};
    lua_Integer count = 0;
    for (int round = 1; round <= 5; round++)
        assert_int_equal(sandbox_run(sandbox, count_runs, &count, &findings),
                         round == 1 || round == 3);
    assert_int_equal(count, 3);
    assert_string_equal(format_findings(&findings),
                        "2:1: assertion failed!\n3:1: the script exceeded the time limit of 0.15 "
                        "s\n3:1: the script exceeded the time limit of 0.15 s\n");
}

static void get_remaining_time(lua_State *lua, void *milliseconds)
{
    *(int *)milliseconds = sandbox_get_remaining_ms(lua);
}

static void test_default_timeout_is_30_seconds(void **state)
{
    Fixture *fixture = *state;
    Source script = {.text = STR("")};
    Findings findings = {.arena = fixture->arena};
    int remaining = 0;
    assert_true(sandbox_run(sandbox_open(fixture->arena, &script, "site", 0), get_remaining_time,
                            &remaining, &findings));
    assert_in_range(remaining, 20000, 30001);
}

static void *run_until_timeout(void *context)
{
    Findings *findings = context;
    static const Source script = {.text = STR_INIT("while true do end")};
    lua_Integer count;
    /* The main thread checks `findings`. */
    (void)sandbox_run(sandbox_open(findings->arena, &script, "site", SHORT_TIMEOUT_MILLISECONDS),
                      count_runs, &count, findings);
    return nullptr;
}

static void test_timeout_is_per_thread(void **state)
{
    enum { THREADS = 4 };
    Fixture *fixture = *state;
    pthread_t threads[THREADS];
    Findings findings[THREADS];
    for (int i = 0; i < THREADS; i++) {
        findings[i] = (Findings){.arena = arena_create_child(fixture->arena)};
        assert_int_equal(pthread_create(&threads[i], nullptr, run_until_timeout, &findings[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_join(threads[i], nullptr), 0);
    for (int i = 0; i < THREADS; i++)
        assert_contains(format_findings(&findings[i]), "exceeded the time limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_print_adds_notes),
                                       TEST(test_warn_adds_notes),
                                       TEST(test_default_timeout_is_30_seconds),
                                       TEST(test_directory_runs_in_order),
                                       TEST(test_sandbox_is_reused_until_limit),
                                       TEST(test_timeout_is_per_thread)};
    return RUN_ROWS(valid_rows, test_probe_returns_facts) +
           RUN_ROWS(bad, test_probe_error_is_reported) +
           RUN_ROWS(slow, test_probe_is_stopped_at_limit) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
