/* Facts that must not be misread: near misses of names, machine ads, JSON's null, host names from
 * reports and from file names, and overrides of a stored file. */
#include "base/map.h"
#include "host/fact_spelling.h"
#include "support/script.h"

#define VM_MEMORY "echo 'VM_MEMORY = $(MEMORY) * 0.9' >site.conf; "
#define DOMAIN "echo 'UID_DOMAIN = $(FULL_HOSTNAME)' >site.conf; "
#define COMPILE_FILE(text) "echo '" text "' >host.json; macroc compile site.conf --facts host.json"
#define PRINT_FACTS(text) "echo '" text "' >host.json; macroc facts --facts host.json"
#define WITHOUT_HEADER " | grep -v -e '^#' -e '^$'"
#define SLOT_AD(machine)                                                                           \
    "{\"MyType\": \"Machine\", \"Machine\": \"" machine "\", \"DetectedMemory\": 15568, "          \
    "\"Memory\": 973, \"Start\": true, \"ChildCpus\": [1]}"
#define PRINT_ANSIBLE_NAMES(fqdn, node)                                                            \
    PRINT_FACTS("{ansible_fqdn: " fqdn ", ansible_hostname: n1, ansible_nodename: " node "}")
#define COMPILE_POOL_FILE(name, text)                                                              \
    DOMAIN "mkdir pool; echo '" text "' >pool/" name "; "                                          \
           "macroc compile site.conf --pool pool -o out >log && cat out/*" WITHOUT_HEADER

static const ScriptCase rows[] = {
    {"a misspelled --fact", VM_MEMORY "macroc compile site.conf --fact DETECTED_MEM=16000", 2, "",
     "`DETECTED_MEM` is not a detected fact; did you mean `DETECTED_MEMORY`?"},
    {"a misspelled fact in a file", VM_MEMORY COMPILE_FILE("A: 1\nDetectedMemory: 5"), 1, "",
     "host.json:2:1"},
    {"a misspelled override of a pool's default",
     VM_MEMORY "echo '{defaults: {DETECTED_MEMORY: 5}, hosts: {a: {DETECTED_MEMROY: 9}}}' >pool; "
               "macroc compile site.conf --pool pool --host a",
     1, "", "did you mean `DETECTED_MEMORY`?"},
    {"a misspelled fact in the project file",
     VM_MEMORY "echo 'fact: {DETECTED_CPU: 4}' >macroc.yaml; macroc compile site.conf", 2, "",
     "did you mean `DETECTED_CPUS`?"},
    {"a near miss beside the fact is a site fact", PRINT_FACTS("{HOST_NAME: x, hostname: n1}"), 0,
     "HOST_NAME: x\nhostname: n1\n", ""},
    {"a slot ad", VM_MEMORY COMPILE_FILE(SLOT_AD("n1.example.org")) WITHOUT_HEADER, 0,
     "VM_MEMORY = 14011\n", ""},
    {"the ads of one host", PRINT_FACTS("[" SLOT_AD("n1.x") "," SLOT_AD("n1.x") "]"), 0,
     "DETECTED_MEMORY: 15568\nFULL_HOSTNAME: n1.x\nHOSTNAME: n1\n", ""},
    {"the ads of two hosts", PRINT_FACTS("[" SLOT_AD("n1.x") ",\n" SLOT_AD("n2.x") "]"), 1, "",
     "host.json:2:1"},
    {"selected attributes of an ad",
     PRINT_FACTS("{\"Name\": \"slot1@n1\", \"Memory\": 973, \"DetectedCpus\": 4, "
                 "\"CondorVersion\": \"$CondorVersion: 24.0.10 2025-07-28 BuildID: 1 $\"}"),
     0, "CONDOR_VERSION: \"24.0.10\"\nDETECTED_CORES: 4\nDETECTED_CPUS: 4\n", ""},
    {"an ad with nothing detected", PRINT_FACTS("{\"MyType\": \"Job\", \"Rank\": 0}"), 1, "",
     "has no detected attribute"},
    {"an ad in a pool file",
     "echo '{\"hosts\": {\"a\": " SLOT_AD("a") "}}' >pool; macroc facts --pool pool --host a", 1,
     "", "found a machine ad"},
    {"site facts with the names of attributes", PRINT_FACTS("{NAME: x, MEMORY: 9, MyType: big}"), 0,
     "MEMORY: 9\nMyType: big\nNAME: x\n", ""},
    {"null in JSON is unset",
     "printf 'A = 1\\nif defined HAS_SCRATCH\\nA = 2\\nendif\\n' >site.conf; " COMPILE_FILE(
         "{\"HAS_SCRATCH\": null, \"DETECTED_CPUS\": null}") " --no-lint" WITHOUT_HEADER,
     0, "A = 1\n", ""},
    {"null in YAML is text", PRINT_FACTS("A: null"), 0, "A: \"null\"\n", ""},
    {"null in YAML unsets a detected fact", PRINT_FACTS("{FULL_HOSTNAME: null, OPSYS: ~}"), 0,
     "{}\n", ""},
    {"an empty host name", "macroc facts --fact FULL_HOSTNAME=", 2, "", "must be non-empty text"},
    {"null unsets a pool's default",
     "echo '{\"defaults\": {\"A\": 1, \"B\": 2, \"env\": {\"V\": 1}, \"commands\": {\"c\": 1}}, "
     "\"hosts\": {\"n\": {\"a\": null, \"env\": {\"V\": null}, \"commands\": {\"c\": null}}}}' "
     ">pool; macroc facts --pool pool --host n",
     0, "B: 2\nFULL_HOSTNAME: \"n\"\nHOSTNAME: \"n\"\n", ""},
    {"an FQDN of localhost", PRINT_ANSIBLE_NAMES("localhost", "n1"), 0, "UTSNAME_NODENAME: n1\n",
     ""},
    {"an FQDN from another PTR record", PRINT_ANSIBLE_NAMES("vm-7.cloud.example", "n1"), 0,
     "UTSNAME_NODENAME: n1\n", ""},
    {"an FQDN in another domain", PRINT_ANSIBLE_NAMES("n1.a.example", "n1.b.example"), 0,
     "UTSNAME_NODENAME: n1.b.example\n", ""},
    {"placeholder names from facter",
     "for name in LOCALHOST.localdomain localhost6.localdomain6 ip6-localhost 10.0.0.5 "
     "1.0.0.127.in-addr.arpa 1.0.ip6.arpa; do "
     "echo \"networking: {fqdn: $name}\" | macroc facts --facts -; done | uniq",
     0, "{}\n", ""},
    {"a pool's full name replaces localhost",
     COMPILE_POOL_FILE("n1.example.org", "{ansible_fqdn: localhost, ansible_hostname: n1}"), 0,
     "UID_DOMAIN = n1.example.org\n", ""},
    {"an inventory alias does not replace localhost",
     COMPILE_POOL_FILE("web", "{ansible_fqdn: localhost, ansible_hostname: n1}"), 0,
     "UID_DOMAIN = $(FULL_HOSTNAME)\n", ""},
    {"an address is not a host name", COMPILE_POOL_FILE("10.0.0.5", "{}"), 0,
     "UID_DOMAIN = $(FULL_HOSTNAME)\n", ""},
    {"a .txt file", COMPILE_POOL_FILE("n1.example.org.txt", "DETECTED_CPUS: 4"), 0,
     "UID_DOMAIN = n1.example.org\n", ""},
    {"two extensions", COMPILE_POOL_FILE("n1.example.org.facts.JSON", "{}"), 0,
     "UID_DOMAIN = n1.example.org\n", ""},
    {"an unknown extension", COMPILE_POOL_FILE("n1.yaml.2026", "{}"), 1, "",
     "unknown file extension"},
    {"macroc.yml is read",
     "echo 'release: 23.0.3' >macroc.yml; macroc get -c /dev/null CONDOR_VERSION --any-host", 0,
     "23.0.3\n", ""},
    {"two project files", "touch macroc.yml macroc.yaml; macroc facts", 2, "",
     "both macroc.yaml and macroc.yml exist"},
    {"--fact replaces what follows from it",
     PRINT_FACTS(
         "{FULL_HOSTNAME: a.x, HOSTNAME: a, DETECTED_CPUS: 4, DETECTED_CORES: 4}") " --fact "
                                                                                   "FULL_HOSTNAME="
                                                                                   "b.x --fact "
                                                                                   "DETECTED_CPUS="
                                                                                   "8",
     0, "DETECTED_CORES: 8\nDETECTED_CPUS: 8\nFULL_HOSTNAME: b.x\nHOSTNAME: b\n", ""},
};

static void test_script_output_matches(void **state)
{
    check_script(*state);
}

static void test_near_miss_is_rejected(void **state)
{
    Str pairs = STR("DETECTED_MEM DETECTED_MEMORY  detected_ram DETECTED_MEMORY "
                    "DETECTED_MEMORY_MB DETECTED_MEMORY  DETECED_MEMORY DETECTED_MEMORY "
                    "EDTECTED_CPUS DETECTED_CPUS  DETECTED_CPU DETECTED_CPUS "
                    "DETECTED_CUPS DETECTED_CPUS  DETECTED_CORE DETECTED_CORES "
                    "DETECTED_PHYSICAL_CPU DETECTED_PHYSICAL_CPUS  FULLHOSTNAME FULL_HOSTNAME "
                    "FULL_HOST_NAME FULL_HOSTNAME  FULL_HOST FULL_HOSTNAME  HOSTNMAE HOSTNAME "
                    "IP_ADDR IP_ADDRESS  IP_ADRESS IP_ADDRESS  IPV6_ADDR IPV6_ADDRESS "
                    "IP6_ADDRESS IPV6_ADDRESS  OP_SYS OPSYS  OPSYS_MAJOR_VER OPSYSMAJORVER "
                    "OPSYS_VER OPSYSVER  CONDOR_VER CONDOR_VERSION");
    for (Str name, expected; str_next_item(&pairs, &name) && str_next_item(&pairs, &expected);) {
        FactId id = find_misspelled_fact(name);
        assert_str((Fixture *)*state, id == ID_NONE ? name : predefined_get_name(id),
                   arena_copy_c_string(((Fixture *)*state)->arena, expected));
    }
}

static void test_site_facts_are_not_near_misses(void **)
{
    Str names = STR("DETECTED_GPUS DETECTED_TPUS DETECTED_DISK DETECTED_GPU_MEMORY DETECTED "
                    "DETECTED_MEMORY_GB IB_ADDRESS VIP_ADDRESS IPMI_ADDRESS IP_ADDRESS2 HOSTNAME2 "
                    "HOSTNAMES CM_HOSTNAME HOST FQDN OPSYSMINORVER MARCH ARCHS USER_NAME UID PID2 "
                    "MEMORY NUM_CPUS CPUS RACK TITLE _ FULL CONDOR_HOST detected_cpus "
                    "A_SITE_FACT_WITH_A_NAME_THAT_IS_VERY_LONG");
    for (Str name; str_next_item(&names, &name);)
        if (find_misspelled_fact(name) != ID_NONE)
            fail_msg("%.*s is rejected", STR_ARG(name));
}

static void test_map_remove_agrees_with_array(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    Map map = {.arena = arena};
    bool is_present[24] = {};
    Str keys[COUNT(is_present)];
    for (size_t i = 0; i < COUNT(keys); i++)
        keys[i] = str_printf(arena, "key%zu", i);
    uint64_t seed = 5;
    for (int round = 0; round < 2000; round++) {
        size_t index = generate_random(&seed, COUNT(keys)), expected_count = 0;
        is_present[index] = generate_random(&seed, 3);
        if (is_present[index])
            map_put(&map, keys[index], &keys[index]);
        else
            map_remove(&map, keys[index]);
        for (size_t i = 0; i < COUNT(keys); i++) {
            assert_ptr_equal(map_get(&map, keys[i]), is_present[i] ? &keys[i] : nullptr);
            expected_count += is_present[i];
        }
        assert_int_equal(map.count, expected_count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_near_miss_is_rejected),
                                       TEST(test_site_facts_are_not_near_misses),
                                       TEST(test_map_remove_agrees_with_array)};
    return RUN_ROWS(rows, test_script_output_matches) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
