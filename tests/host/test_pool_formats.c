/* Each format of --pool, as its programs, Windows and spreadsheets save it. */
#include "host/host_selector.h"
#include "host/host_test.h"

#define REPORT(name) "{\"ansible_hostname\": \"" name "\", \"ansible_memtotal_mb\": 9}"
#define CSV_HOSTS "a:DETECTED_CPUS=4 b:DETECTED_CPUS=8"

/* Opens the files or directories `pool`, `pool2` and `pool3`, as far as they exist. */
static const Pool *open_pools(Fixture *fixture, const char *const *files, Findings *findings)
{
    write_files(fixture, files);
    *findings = (Findings){.arena = fixture->arena};
    PoolOptions options = {.command_policy = COMMANDS_DISABLED};
    for (Str names = STR("pool pool2 pool3"), name; str_next_item(&names, &name);) {
        Str path = str_from_c(get_scratch_path(fixture, arena_copy_c_string(fixture->arena, name)));
        if (provider_has_path(nullptr, fixture->arena, path))
            VEC_PUSH(fixture->arena, &options.paths, path);
    }
    return pool_open_sources(fixture->arena, &options, findings);
}

/* Returns "host:FACT=value:FACT=value host", without the hosts' names among the facts. */
static const char *format_pool(Fixture *fixture, const Pool *pool, Findings *findings)
{
    assert_string_equal(format_findings(findings), "");
    Buf text = {.arena = fixture->arena};
    for (size_t i = 0, found; i < pool_count_hosts(pool); i++) {
        Str name = pool_get_host_name(pool, i, fixture->arena);
        assert_true(pool_find_host(pool, name, &found));
        assert_int_equal(found, i);
        buf_printf(&text, "%s%s", i ? " " : "", name.ptr);
        Facts *facts = pool_load_host_facts(pool, i, fixture->arena, findings);
        assert_non_null(facts);
        for (size_t j = 0; j < facts_count_explicit(facts); j++) {
            const Fact *fact = facts_get_explicit(facts, j);
            if (!str_has_suffix(fact->name, STR("HOSTNAME")))
                buf_printf(&text, ":%.*s=%.*s", STR_ARG(fact->name), STR_ARG(fact->value));
        }
    }
    return buf_get_c_string(&text);
}

static const struct FormatRow {
    const char *name;
    Files files;
    const char *expected;
} valid_rows[] =
    {
        {"names", {"pool", "# nodes\na\n\n b # x, y=1\nn[1,3]\nA\nhost\n"}, "a b n1 n3 host"},
        {"names from a spreadsheet", {"pool", "\xef\xbb\xbfHostname;\r\n\"a\";\r\n;\r\nb;"}, "a b"},
        {"a name that starts with a range", {"pool", "[1-2].x\n"}, "1.x 2.x"},
        {"CSV", {"pool", "name,DETECTED_CPUS\na,4\nb,8\n"}, CSV_HOSTS},
        {"CSV with semicolons",
         {"pool", "\xef\xbb\xbf"
                  "sep=;\r\nDetected CPUs;Host\r\n4;a\r\n;\r\n8;b\r\n"},
         CSV_HOSTS},
        {"CSV with tabs and CR", {"pool", "NAME\tdetected_cpus\t\ra\t4\t\rb\t 8 \r"}, CSV_HOSTS},
        {"CSV with a title and an index",
         {"pool", "Exported: today\n\n,name,DETECTED_CPUS\n0,a,4\n,name,DETECTED_CPUS\n1,b,8"},
         CSV_HOSTS},
        {"CSV with decimals and sums",
         {"pool", "name,DETECTED_CPUS\na,4.0\nb,8.00\nTotal,12\n"},
         CSV_HOSTS},
        {"long ads with CR", {"pool", "Machine = \"a\"\r\rMachine = \"b\"\r"}, "a b"},
        {"CSV quoting",
         {"pool", "name,env,B\n \"a\" ,\"x, \"\"y\"\"\nz\",\nb,,k=v"},
         "a:ENV=x, \"y\"\nz b:B=k=v"},
        {"CSV with an override",
         {"pool", "name,A,B\nn2,,3\nn[1,2],1,2\n"},
         "n2:A=1:B=3 n1:A=1:B=2"},
        {"a list of hosts",
         {"pool", "hosts:\n- a\n- n[1-2]: {A: 1}\n- {A: 2, name: c, B: 3}\n"},
         "a n1:A=1 n2:A=1 c:A=2:B=3"},
        {"a JSON list", {"pool", "[\"a\", {\"name\": \"b\", \"A\": 1}]"}, "a b:A=1"},
        {"an override",
         {"pool", "hosts:\n  n[1-3]: {A: 1, B: 1}\n  n2: {A: 2}\n"},
         "n1:A=1:B=1 n2:A=2:B=1 n3:A=1:B=1"},
        {"an override before its range",
         {"pool", "hosts:\n  n2: {A: 2}\n  n[1-3]: {A: 1}\n"},
         "n2:A=2 n1:A=1 n3:A=1"},
        {"merged sources",
         {"pool", "name,A,B\na,1,1\nb,1,1\n", "pool2",
          "defaults: {A: 0, C: 0}\nhosts: {B: {B: 2}, c: }", "pool3/b.yaml", "C: 3"},
         "a:A=1:B=1 b:A=1:C=3:B=2 c:A=0:C=0"},
        {"ads in JSON",
         {"pool", "[{\"machine\":\"a\",\"X\":[{\"Arch\":\"\\\"}\"}],\"Arch\":\"\\/Expr(x)\\/\"}]\n"
                  "[{\"Machine\":\"A\",\"OpSysLongName\":\"x\\/"
                  "y\"},{\"MyType\":\"Accounting\",\"Name\":\"u@d\"}]"},
         "a:OPSYSLONGNAME=x/y"},
        {"long ads",
         {"pool", "\xef\xbb\xbf# x\r\nName = \"slot1@a\"\r\nDetectedCpus=4\r\n\r\n\r\nMACHINE = "
                  "\"b\"\r\n# y\r\nArch = undefined"},
         "a:DETECTED_CORES=4 b"},
        {"nested groups",
         {"pool", "{\"a-1\": {\"children\": [\"b\"]}, \"b\": [{\"__ansible_unsafe\": \"h\"}], "
                  "\"c\": {\"hosts\": [\"g\"]}}"},
         "h:IN_GROUP_all=true:IN_GROUP_a_1=true:IN_GROUP_b=true "
         "g:IN_GROUP_all=true:IN_GROUP_c=true"},
        {"detected facts among variables",
         {"pool", "{\"_meta\": {\"hostvars\": {\"h\": {\"detected_cpus\": 4, \"arch\": \"amd64\", "
                  "\"OPSYS\": \"LINUX\", \"x\": 1}}}}"},
         "h:detected_cpus=4:OPSYS=LINUX:IN_GROUP_all=true"},
        {"a cache prefix",
         {"pool/site_n1.x", REPORT("n1"), "pool/site_n2.x", REPORT("n2")},
         "n1.x:DETECTED_MEMORY=9 n2.x:DETECTED_MEMORY=9"},
        {"a cache prefix with no separator",
         {"pool/ansible_factsn1", REPORT("n1")},
         "n1:DETECTED_MEMORY=9"},
        {"a cache prefix of ansible-core 2.19",
         {"pool/site_s1_n1", REPORT("n1"), "pool/site_s1_n2", REPORT("n2")},
         "n1:DETECTED_MEMORY=9 n2:DETECTED_MEMORY=9"},
        {"a cache prefix before aliases",
         {"pool/ansible_facts_a", REPORT("n1"), "pool/ansible_facts_b", REPORT("n2")},
         "a:DETECTED_MEMORY=9 b:DETECTED_MEMORY=9"},
        {"a common start of names",
         {"pool/wn-1", REPORT("wn-1"), "pool/wn-2", REPORT("wn-2")},
         "wn-1:DETECTED_MEMORY=9 wn-2:DETECTED_MEMORY=9"},
        {"long ads in a directory",
         {"pool/a", "Machine = \"a\"\nDetectedCpus = 4\n"},
         "a:DETECTED_CORES=4"},
},
  invalid_rows[] = {
      {"an empty file", {"pool", "\n"}, "has no hosts"},
      {"CSV with no header", {"pool", "a,4\n"}, "1:3: expected one host name on each line"},
      {"too many cells", {"pool", "name,A\na,1,2\n"}, "2:5: this row has 3 cells"},
      {"no name", {"pool", "A,name\n1\n"}, "2:2: `` is not a valid host name"},
      {"an unclosed quote", {"pool", "name,A\na,\"1\n"}, "2:3: expected a closing quote"},
      {"a duplicate column", {"pool", "name,A,a\n"}, "1:8: duplicate column `A`"},
      {"a misspelled column", {"pool", "name,DETECTED_MEM\n"}, "did you mean `DETECTED_MEMORY`"},
      {"a thousands separator",
       {"pool", "name;DETECTED_MEMORY\na;64.000\n"},
       "2:3: DETECTED_MEMORY must be"},
      {"Latin-1", {"pool", "name,A\na,\xe9\n"}, "2:3: this is not UTF-8"},
      {"a duplicate row", {"pool", "name,A\na,1\nA,2\n"}, "3:1: duplicate host `A`"},
      {"two overrides", {"pool", "hosts: [n1, 'n[1-2]', N1]"}, "duplicate host `N1`"},
      {"too many hosts in all", {"pool", "n[1-1000000]", "pool2", "a"}, "limit of 1,000,000"},
      {"a truncated array",
       {"pool", "[{\"Machine\": \"a\"},\n"},
       "2:1: malformed JSON: expected an ad"},
      {"a truncated attribute",
       {"pool", "[{\"Machine\": \"a\"},{\"Machine\": \"b"},
       "attribute is incomplete"},
      {"a truncated ad", {"pool", "[{\"Machine\": \"a\"},{"}, "expected an attribute"},
      {"an ad with no host",
       {"pool", "Machine = \"a\"\n\nCpus = 1\n"},
       "3:1: this ad is missing the attribute Machine"},
      {"joined ads",
       {"pool", "Machine = \"a\"\n\nMachine = \"b\"\nMachine = \"c\"\n"},
       "4:11: duplicate attribute"},
      {"text between ads",
       {"pool", "Machine = \"a\"\n\nno ad\n"},
       "3:1: expected a line of the form"},
      {"a cycle of groups", {"pool", "{\"a\": {\"children\": [\"a\"]}}"}, "its own descendant"},
      {"a malformed group",
       {"pool", "{\"a\": {\"hosts\": [[]]}}"},
       "expected a single value, but found a list"},
      {"an INI inventory", {"pool", "a\n[workers]\r\nb\r\n"}, "ansible-inventory -i /"},
      {"an INI inventory with no group", {"pool", "a x=1\n"}, "--allow-commands runs it"},
      {"a YAML inventory", {"pool", "all:\n  hosts:\n    a:\n"}, "is an Ansible inventory"},
      {"a YAML inventory with a vault",
       {"pool", "all:\n  hosts:\n    a: {x: !vault y}\n"},
       "is an Ansible inventory"},
      {"an inventory script", {"pool", "#!/bin/sh\nexit\n"}, "is an Ansible inventory"},
      {"an inventory directory",
       {"pool/group_vars/all", "x: 1", "pool/main", "a"},
       "is an Ansible inventory"},
      {"group variables", {"pool/all.yml", "x: 1"}, "is not a pool"},
};

static void test_format_is_read(void **state)
{
    Fixture *fixture = *state;
    const struct FormatRow *row = fixture->row;
    Findings findings;
    const Pool *pool = open_pools(fixture, row->files, &findings);
    assert_string_equal(format_pool(fixture, pool, &findings), row->expected);
}

static void test_invalid_format_is_rejected(void **state)
{
    Fixture *fixture = *state;
    const struct FormatRow *row = fixture->row;
    Findings findings;
    assert_null(open_pools(fixture, row->files, &findings));
    assert_contains(format_findings(&findings), row->expected);
}

static const char *format_fixture(Fixture *fixture, const char *path)
{
    Findings findings;
    const Pool *pool =
        open_pools(fixture, (Files){"pool", read_project_file(fixture, path)}, &findings);
    return format_pool(fixture, pool, &findings);
}

/* The fixtures were recorded from HTCondor 25.14.1, with two slots on node1. */
static void test_recorded_ads_are_merged_by_machine(void **state)
{
#define FACTS                                                                                      \
    ":ARCH=X86_64:CONDOR_VERSION=25.14.1:DETECTED_CORES=2:DETECTED_MEMORY=24102:OPSYS=LINUX:"      \
    "OPSYSANDVER=Debian0"
    const char *expected = "node1.example.org" FACTS " node2.example.org" FACTS;
    assert_string_equal(format_fixture(*state, "tests/host/fixtures/condor-status.json"), expected);
    assert_string_equal(format_fixture(*state, "tests/host/fixtures/condor-status-long.txt"),
                        expected);
    const char *any = format_fixture(*state, "tests/host/fixtures/condor-status-any.json");
    assert_contains(any, " node2.example.org"
                         ":ARCH=X86_64");
    assert_not_contains(any, "slot");
}

static void test_utf16_is_read(void **state)
{
    Fixture *fixture = *state;
    const Str texts[] = {STR("\xff\xfem\0\r\0\n\0n\0"), STR("\xfe\xff\0m\0\n\0n")};
    for (size_t i = 0; i < COUNT(texts); i++) {
        Findings findings;
        write_bytes(fixture, "pool", texts[i]);
        assert_string_equal(
            format_pool(fixture, open_pools(fixture, (Files){}, &findings), &findings), "m n");
    }
}

static void test_subset_keeps_groups_and_overrides(void **state)
{
    Fixture *fixture = *state;
    Findings findings;
    const Pool *pool = open_pools(
        fixture, (Files){"pool", "n[1-4]", "pool2", "{\"g-1\": {\"hosts\": [\"n3\"]}, \"e\": {}}"},
        &findings);
    pool = pool_select_hosts(fixture->arena, pool, (size_t[]){1, 2}, 2);
    assert_string_equal(format_pool(fixture, pool, &findings),
                        "n2 n3:IN_GROUP_all=true:IN_GROUP_g_1=true");
    assert_true(pool_is_host_in_group(pool, 1, STR("G-1")));
    assert_true(pool_is_host_in_group(pool, 0, STR("all")));
    assert_false(pool_is_host_in_group(pool, 0, STR("g-1")));
    assert_true(pool_has_group(pool, STR("e")));
    assert_false(pool_has_group(pool, STR("g")));
}

static void test_random_cells_round_trip(void **state)
{
    Fixture *fixture = *state;
    uint64_t seed = 7;
    for (int round = 0; round < 100; round++) {
        char delimiter = ",;\t"[generate_random(&seed, 3)];
        Buf value = {.arena = fixture->arena}, quoted = value;
        for (uint32_t count = generate_random(&seed, 12); count--;) {
            char c = ",;\t\"\n#[]=: a"[generate_random(&seed, 12)];
            buf_add_char(&value, c);
            buf_add_repeated(&quoted, c, c == '"' ? 2 : 1);
        }
        Findings findings;
        Str text = str_printf(fixture->arena, "name%cA\r\nh%c\"<%s>\"\r\n", delimiter, delimiter,
                              buf_get_c_string(&quoted));
        const Pool *pool = open_pools(fixture, (Files){"pool", text.ptr}, &findings);
        assert_string_equal(format_pool(fixture, pool, &findings),
                            str_printf(fixture->arena, "h:A=<%s>", buf_get_c_string(&value)).ptr);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_recorded_ads_are_merged_by_machine), TEST(test_utf16_is_read),
        TEST(test_subset_keeps_groups_and_overrides), TEST(test_random_cells_round_trip)};
    return RUN_ROWS(valid_rows, test_format_is_read) +
           RUN_ROWS(invalid_rows, test_invalid_format_is_rejected) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
