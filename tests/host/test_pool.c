#include "host/host_test.h"
#include "host/pool.h"

static const Pool *open_pool(Fixture *fixture, const char *const *files, Findings *findings)
{
    write_files(fixture, files);
    *findings = (Findings){.arena = fixture->arena};
    return pool_open(fixture->arena, str_from_c(get_scratch_path(fixture, "pool")), findings);
}

static Facts *get_host_facts(Fixture *fixture, const Pool *pool, const char *name,
                             Findings *findings)
{
    size_t index;
    assert_non_null(pool);
    assert_true(pool_find_host(pool, str_from_c(name), &index));
    return pool_load_host_facts(pool, index, fixture->arena, findings);
}

#define HOSTS(text) {"pool", "hosts:\n  " text "\n"}
#define X50 "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"

static const struct ChangeRow {
    const char *name;
    Files files;
    const char *expected;
} valid_rows[] =
    {
        {"padded range", HOSTS("n[008-011].x:"), "n008.x n009.x n010.x n011.x"},
        {"Ansible's range", HOSTS("n[9:10]: {}\n  m: {}"), "n9 n10 m"},
        {"from zero", HOSTS("n[0-1]:\n  m[00:1]:"), "n0 n1 m00 m01"},
        {"a list of ranges", HOSTS("n[01-03,07, 9:13:4]x[a]:"),
         "n01xa n02xa n03xa n07xa n9xa n13xa"},
        {"a step", HOSTS("n[1:6:2]:"), "n1 n3 n5"},
        {"two ranges", HOSTS("r[a:b]-[1-2]:"), "ra-1 ra-2 rb-1 rb-2"},
        {"ranges of one", HOSTS("n[a:a]-[07-07][1-2]x[5:6:3]:"), "na-071x5 na-072x5"},
        {"the longest name", HOSTS(X50 X50 X50 X50 X50 ":"), X50 X50 X50 X50 X50},
        {"a directory",
         {"pool/b.example.org", "{}", "pool/a.YAML", "{}", "pool/c.json", "{}", "pool/.hidden", "",
          "pool/a.yml~", "", "pool/README.md", "", "pool/sub/x", ""},
         "a b.example.org c"},
        {"the cache of ansible-core 2.19", {"pool/s1_a", "{}", "pool/s1_b", "{}"}, "a b"},
        {"a cache that an earlier release also wrote",
         {"pool/s1_a", "{\"__payload__\": \"{}\"}", "pool/a", "{}", "pool/b", "{}"},
         "b a"},
        {"a host that only looks like it", {"pool/s1_a", "{}", "pool/s2_a", "{}"}, "s1_a s2_a"},
},
  bad[] = {
      {"no such file", {nullptr}, "cannot read"},
      {"no hosts", {"pool", "defaults: {}\nhosts:\n"}, "has no hosts under `hosts:`"},
      {"an empty list", {"pool", "[]\n"}, "has no hosts"},
      {"an empty directory", {"pool/.keep", ""}, "has no facts files"},
      {"malformed", HOSTS("a: {"), "malformed YAML"},
      {"a misspelt section",
       {"pool", "default: {}\nhosts: {a: }\n"},
       "1:1: a pool has `defaults` and `hosts`, but no `default`"},
      {"hosts as text", HOSTS("a"), "2:3: `hosts` is a single value"},
      {"a host that is a number", HOSTS("a: 4"), "2:3: expected a mapping of facts"},
      {"a bad fact", HOSTS("a:\n  b: {DETECTED_MEMORY: 16G}"), "3:24: DETECTED_MEMORY must be"},
      {"a bad default", {"pool", "defaults: {A: []}\nhosts: {a: }\n"}, "1:12: `A` is a list"},
      {"one name for all",
       {"pool", "defaults: {hostname: a}\nhosts: {a: }\n"},
       "cannot have a default"},
      {"a later format", {"pool", "macroc-format: 2\nhosts: {a: }\n"}, "reads format 1"},
      {"the same key", HOSTS("a:\n  a:"), "3:3: duplicate key `a`"},
      {"another letter case", HOSTS("a:\n  A:"), "3:3: duplicate host `A`"},
      {"ranges that overlap", HOSTS("n[01-20]:\n  n[20:30]:"),
       "3:3: duplicate host `n20`; it is also listed here"},
      {"a range that repeats itself", HOSTS("n[1-11][1-11]:"), "duplicate host `n111`"},
      {"two files for a host",
       {"pool/a.json", "{}", "pool/a.yaml", "{}"},
       "has both a.json and a.yaml"},
      {"the parent directory", HOSTS("..:"), "2:3: `..` is not a valid host name"},
      {"a path", HOSTS("a/../../b:"), "only ASCII letters"},
      {"an option", HOSTS("-rf:"), "starts with a letter"},
      {"no name", HOSTS("'':"), "starts with a letter"},
      {"a line break", HOSTS("\"a\\nb\":"), "only ASCII letters"},
      {"a long name", HOSTS(X50 X50 X50 X50 X50 "[1-2]:"), "limit of 250"},
      {"a file with a range", {"pool/n[1-2]", "{}"}, "a file describes one host"},
      {"a file with a space", {"pool/a copy.yaml", "{}"}, "it is the name of a file"},
      {"an open range", HOSTS("n[1-2:"), "has no `]`"},
      {"backwards", HOSTS("n[2-1]:"), "is descending"},
      {"no range", HOSTS("n[1,]:"), "a range looks like"},
      {"long lists", HOSTS("n[1-99999][1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19]:"),
       "its lists are too long"},
      {"letters of both cases", HOSTS("n[A:z]:"), "a range looks like"},
      {"no step", HOSTS("n[1:2:0]:"), "the step of a range"},
      {"padding at one end", HOSTS("n[1-010]:"), "leading zeros"},
      {"one host too many", HOSTS("a:\n  n[1-1000000]:"),
       "3:3: the pool exceeds the limit of 1,000,000 hosts"},
      {"a product that overflows", HOSTS("n[1-4294967296][1-4294967296][1-65536][1-65536]:"),
       "1,000,000 hosts"},
};

static void test_pool_lists_hosts(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    Findings findings;
    const Pool *pool = open_pool(fixture, row->files, &findings);
    assert_string_equal(format_findings(&findings), "");
    Buf names = {.arena = fixture->arena};
    for (size_t i = 0, found; i < pool_count_hosts(pool); i++) {
        Str name = pool_get_host_name(pool, i, fixture->arena);
        buf_printf(&names, "%s%s", i ? " " : "", name.ptr);
        assert_true(pool_find_host(pool, name, &found));
        assert_int_equal(found, i);
    }
    assert_string_equal(buf_get_c_string(&names), row->expected);
}

static void test_invalid_pool_is_rejected(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    Findings findings;
    assert_null(open_pool(fixture, row->files, &findings));
    assert_contains(format_findings(&findings), row->expected);
}

static void test_format_1_is_supported(void **state)
{
    Fixture *fixture = *state;
    Findings findings;
    const char *text = read_project_file(fixture, "tests/host/fixtures/format-1-pool.yaml");
    const Pool *pool = open_pool(fixture, (Files){"pool", text}, &findings);
    assert_facts(fixture, get_host_facts(fixture, pool, "NODE042.example.org", &findings),
                 "FULL_HOSTNAME=node042.example.org|HOSTNAME=node042|OPSYS=LINUX|DETECTED_MEMORY="
                 "15568|HAS_GPU=?");
    assert_facts(fixture, get_host_facts(fixture, pool, "head.example.org", &findings),
                 "OPSYS=LINUX|DETECTED_CPUS=?");
    Facts *gpu = get_host_facts(fixture, pool, "gpu2.example.org", &findings);
    assert_facts(fixture, gpu, "DETECTED_CPUS=16|DETECTED_MEMORY=64000|HAS_GPU=true");
    assert_int_equal(facts_count_variables(gpu), 2);
    assert_int_equal(pool_count_hosts(pool), 203);
    size_t index;
    assert_false(pool_find_host(pool, STR("node42.example.org"), &index));
}

static void test_host_facts_override_defaults(void **state)
{
    Fixture *fixture = *state;
    Findings findings;
    const Pool *pool = open_pool(
        fixture,
        (Files){
            "pool",
            "hosts:\n  a: {detected_cpus: 2, FULL_HOSTNAME: b.c}\ndefaults: {DETECTED_CPUS: 1}\n"},
        &findings);
    assert_facts(fixture, get_host_facts(fixture, pool, "a", &findings),
                 "DETECTED_CORES=2|HOSTNAME=b");
}

static void test_directory_is_read_per_host(void **state)
{
    Fixture *fixture = *state;
    Findings findings;
    const Pool *pool = open_pool(fixture,
                                 (Files){"pool/a.x.yaml", "A: 1\n", "pool/alias",
                                         "ansible_fqdn: real.x\n", "pool/bad", "\nA: []\n"},
                                 &findings);
    assert_facts(fixture, get_host_facts(fixture, pool, "a.x", &findings),
                 "A=1|FULL_HOSTNAME=a.x|HOSTNAME=a");
    assert_facts(fixture, get_host_facts(fixture, pool, "alias", &findings), "HOSTNAME=real");
    assert_int_equal(findings.list.count, 0);
    assert_null(get_host_facts(fixture, pool, "bad", &findings));
    assert_contains(format_findings(&findings), "2:1: `A` is a list");
}

static void test_maximum_size_pool_opens(void **state)
{
    Fixture *fixture = *state;
    Findings findings;
    const Pool *pool = open_pool(fixture, (Files)HOSTS("r[000-999]n[000-999]:"), &findings);
    size_t index;
    assert_int_equal(pool_count_hosts(pool), 1000000);
    assert_true(pool_find_host(pool, STR("r999n998"), &index));
    assert_int_equal(index, 999998);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_format_1_is_supported), TEST(test_host_facts_override_defaults),
        TEST(test_directory_is_read_per_host), TEST(test_maximum_size_pool_opens)};
    return RUN_ROWS(valid_rows, test_pool_lists_hosts) +
           RUN_ROWS(bad, test_invalid_pool_is_rejected) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
