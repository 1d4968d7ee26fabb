#include "host/facts_file.h"
#include "host/host_test.h"

static Facts *load_facts(Fixture *fixture, Str text, Findings *findings)
{
    write_bytes(fixture, "facts", text);
    *findings = (Findings){.arena = fixture->arena};
    Facts *facts = facts_create_remote(fixture->arena);
    return facts_load_file(facts, str_from_c(get_scratch_path(fixture, "facts")), findings)
               ? facts
               : nullptr;
}

#define ANSIBLE(members) "{\"ansible_facts\": {" members "}}"

static const struct ChangeRow {
    const char *name, *text, *expected;
} valid_rows[] =
    {
        {"scalars stay as typed", "A: no\nB: 010\nC: 1.10\nD:\nE: ~\nF: 0x1F\n",
         "A=no|B=010|C=1.10|D=|E=~|F=0x1F"},
        {"nothing is detected", "{}", "DETECTED_CPUS=?|OPSYS=?|HOSTNAME=?|TILDE=?"},
        {"only a comment", "# none\n", "A=?"},
        {"JSON with tabs", "{\n\t\"A\": \"x\\/y\",\n\t\"B\":true\n}", "A=x/y|B=true"},
        {"surrogate pairs", "{\"A\": \"\\ud83d\\ude00\\\"\\\\ud83d\", \"B\": \"\\udc80\"}",
         "A=\xf0\x9f\x98\x80\"\\ud83d|B=\xef\xbf\xbd"},
        {"JSON with tabs around it", "\t{\"A\": 1}\n\t\n", "A=1"},
        {"JSON with a colon on the next line", "{\"A\"\n: 1, \"B\" :2}", "A=1|B=2"},
        {"JSON with bare controls and line breaks, as Ansible writes them",
         "{\"A\": \"a\x7f \xc2\x85 \xe2\x80\xa8 \xef\xbf\xbf\", \"B\": [], \"ansible_hostname\": "
         "\"n\x7f \xc2\x85 \xe2\x80\xa8 m\"}",
         "HOSTNAME=n\x7f \xc2\x85 \xe2\x80\xa8 m"},
        {"what only looks like a surrogate", "{A: '\\ud83d\\ude00', B: \\ud83dx}",
         "A=\\ud83d\\ude00|B=\\ud83dx"},
        {"what only looks like a directive", "A: x %TAG y\n", "A=x %TAG y"},
        {"BOM and CRLF", "\xef\xbb\xbf---\r\nA: caf\xc3\xa9\r\nB: 2\r\n...\r\n",
         "A=caf\xc3\xa9|B=2"},
        {"a last empty document", "A: 1\n---\n", "A=1"},
        {"a fact is text", "A: \"x\\nB = $(C)\"\n", "A=x\nB = $(C)|B=?"},
        {"a value that looks like Ansible's lead", "A: x | SUCCESS => {\n", "DETECTED_CPUS=?"},
        {"merges, the first winning", "<<: [{A: 1, B: 1}, {B: 2, C: 2}]\nA: 0\n", "A=0|B=1|C=2"},
        {"names follow", "full_hostname: a.b.c\nDETECTED_CORES: 8\n",
         "HOSTNAME=a|DETECTED_CPUS=8|DETECTED_PHYSICAL_CPUS=?"},
        {"given beats derived", "DETECTED_CPUS: 4\nDETECTED_CORES: 8\n",
         "DETECTED_CPUS=4|DETECTED_CORES=8"},
        {"a short name tells no domain", "HOSTNAME: a\n", "FULL_HOSTNAME=?"},
        {"parts of OPSYSANDVER", "OPSYSANDVER: AlmaLinux9\n",
         "OPSYSNAME=AlmaLinux|OPSYSSHORTNAME=AlmaLinux|OPSYSMAJORVER=9|OPSYSVER=?"},
        {"OPSYSANDVER from its parts", "OPSYSNAME: Rocky\nOPSYSVER: 810\n", "OPSYSANDVER=Rocky8"},
        {"Windows follows other rules",
         "OPSYS: WINDOWS\nOPSYSNAME: Windows10\nOPSYSVER: 1000\nOPSYSLONGNAME: x\n",
         "OPSYSSHORTNAME=?|OPSYSANDVER=?|OPSYSLEGACY=?"},
        {"an IPv6 address", "IP_ADDRESS: 2001:db8::1\n", "IP_ADDRESS_IS_IPV6=true"},
        {"Ansible on Debian",
         ANSIBLE(
             "\"ansible_distribution\": \"Debian\", \"ansible_distribution_version\": \"12.11\""),
         "OPSYSVER=1200|OPSYSANDVER=Debian12|OPSYSLONGNAME=?"},
        {"Ansible on Debian testing",
         "ansible_distribution: Debian\nansible_distribution_version: n/a\n",
         "OPSYSNAME=Debian|OPSYSANDVER=?"},
        {"Ansible on Ubuntu", "ansible_distribution: Ubuntu\nansible_distribution_version: 24.04\n",
         "OPSYSVER=2404"},
        {"Ansible on CentOS Stream",
         "ansible_distribution: CentOS\nansible_distribution_version: 9\n", "OPSYSVER=900"},
        {"Ansible on Amazon Linux",
         "ansible_distribution: Amazon\nansible_distribution_version: 2023\n",
         "OPSYSANDVER=AmazonLinux2023|OPSYSVER=?"},
        {"Ansible with only a major version",
         "ansible_distribution: Rocky\nansible_distribution_major_version: 9\nansible_hostname: "
         "n\n",
         "OPSYSANDVER=Rocky9|OPSYSVER=?|HOSTNAME=n"},
        {"Ansible on another distribution", "ansible_distribution: Gentoo\nansible_system: Linux\n",
         "OPSYSNAME=?"},
        {"only some cores have threads",
         "{ansible_processor: [0, x, 1, x, 2, x], ansible_processor_vcpus: 2, "
         "ansible_processor_cores: 2, ansible_processor_count: 1}",
         "DETECTED_CPUS=3|DETECTED_PHYSICAL_CPUS=2"},
        {"no threads are seen on POWER",
         "{ansible_machine: ppc64le, ansible_processor_vcpus: 8, ansible_processor_cores: 1, "
         "ansible_processor_count: 1}",
         "DETECTED_PHYSICAL_CPUS=8"},
        {"two private addresses are a tie",
         "ansible_all_ipv4_addresses: [172.31.0.1, 192.168.0.1, 169.254.0.1, "
         "junk]\nansible_all_ipv6_addresses: ['fd00::1', '2001:db8::1']\n",
         "IP_ADDRESS=?|IPV4_ADDRESS=?|IPV6_ADDRESS=2001:db8::1"},
        {"IPv6 alone", "ansible_default_ipv6: {address: 'fd00::1'}\n", "IP_ADDRESS=fd00::1"},
        {"Ansible without prefixes",
         "{memtotal_mb: 900, processor_vcpus: 2, ansible_local: {}, env: {A: b}}",
         "DETECTED_MEMORY=900|memtotal_mb=?"},
        {"the cache of ansible-core 2.19",
         "{\"__payload__\": \"{\\\"ansible_memtotal_mb\\\": 900}\"}", "DETECTED_MEMORY=900"},
        {"warnings before Ansible's lead",
         "[WARNING]: x\nn1 | SUCCESS => " ANSIBLE("\"ansible_memtotal_mb\": 9"),
         "DETECTED_MEMORY=9"},
        {"Ansible's YAML results",
         "n1 | SUCCESS => \n    ansible_facts:\n        ansible_memtotal_mb: 9\n    changed: "
         "false\n",
         "DETECTED_MEMORY=9"},
        {"single facts from facter",
         "{\"memory.system.total_bytes\": 2097152, \"os.name\": \"Rocky\", \"os.release\": "
         "{\"full\": \"9.4\"}, \"processors.count\": 2, \"networking.fqdn\": null}",
         "DETECTED_MEMORY=2|DETECTED_CPUS=2|OPSYSVER=904|FULL_HOSTNAME=?|os.name=?"},
        {"part of facter's report", "{\"networking\": {\"hostname\": \"n\"}}",
         "HOSTNAME=n|DETECTED_MEMORY=?"},
},
  bad[] =
      {
          {"empty", " \n", "1:1: the facts file is empty"},
          {"malformed", "A: 1\nB: [x\nC: 2\n", "3:2: malformed YAML or JSON"},
          {"a fence", "```yaml\nA: 1\n```\n", "remove the Markdown fence"},
          {"a no-break space", "A:\xc2\xa0x\nB: 1\n", "followed by a no-break space"},
          {"tab", "env:\n\tA: 1\n", "indent with spaces, not tabs"},
          {"columns count characters",
           "\xef\xbb\xbf{R: \xc3\xa9\xc3\xa9,\r\n S: \xc3\xa9, DETECTED_CPUS: x}",
           "2:23: DETECTED_CPUS must be a whole number"},
          {"places survive surrogates", "{\"A\": \"\\ud83d\\ude00\", \"B\": []}",
           "1:23: `B` is a list"},
          {"columns after tabs and control characters", "\t{\"A\" : \"\x7f\x7f\", \"B\" : []}",
           "1:15: `B` is a list"},
          {"a bad escape", "{\"A\": \"\x7f\\q\",\n\"B\": 1}", "1:7: malformed JSON"},
          {"an open quote", "A: 1\nB: \"x\nC: 2\nD: 3\n", "2:4: malformed YAML or JSON"},
          {"a key with no colon", "A: 1\nB\n\n\nC: 2\n", "2:1: malformed YAML or JSON"},
          {"a terminal's colours", "\033[0;32mn1 | SUCCESS\033[0m\n",
           "1:1: malformed YAML or JSON: control characters are not allowed; save the output "
           "without"},
          {"a tag directive", "# x\n%TAG !a! b\n---\nA: 1\n",
           "2:1: macroc does not read YAML's %TAG"},
          {"Latin-1", "A: 1\nB: caf\xe9 x\n", "2:8: this is not UTF-8 text"},
          {"UTF-16",
           "\xff\xfe"
           "A",
           "UTF-16"},
          {"a list of facts", "- A\n", "1:1: expected a mapping of facts"},
          {"HTCondor's syntax", "A = 1\n", "but found a single value"},
          {"a fact that is a list", "A: 1\nB: [1, 2]\n",
           "2:1: `B` is a list, but must be a single value"},
          {"a pool", "hosts:\n  a: {}\n", "give a pool with --pool"},
          {"a unit", "DETECTED_MEMORY: 16G\n",
           "1:18: DETECTED_MEMORY must be a whole number of MiB, from 1 to 2147483647, not `16G`; "
           "16 GiB is written 16384"},
          {"no CPUs", "DETECTED_CPUS: 0\n", "not `0`"},
          {"octal", "DETECTED_CPUS: 010\n", "not `010`"},
          {"no value", "DETECTED_CPUS:\n", "not ``"},
          {"too large", "DETECTED_MEMORY: 17179869184\n", "number of MiB"},
          {"no boolean", "CondorIsAdmin: no\n", "must be true or false"},
          {"no release", "CONDOR_VERSION: latest\n", "a release number"},
          {"no number", "OPSYSVER: 9.4\n", "must be a whole number, not"},
          {"all errors in one run", "a b: 1\nC: []\n", "inner dots\n2:1: `C` is a list"},
          {"duplicate key", "A: 1\nB: 2\nA: 3\n", "3:1: duplicate key `A`"},
          {"duplicate in another case", "A: 1\na: 3\n", "2:1: duplicate fact `a`"},
          {"duplicate among many", "{a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,C}",
           "1:38: duplicate fact `C`"},
          {"duplicate key among many", "{a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,c}",
           "1:38: duplicate key `c`"},
          {"NUL", "A: \"x\\0\"\n", "`A` contains a NUL byte"},
          {"a key that is a list", "[a]: 1\n", "a key must be text"},
          {"unknown alias", "A: *b\n", "1:4: undefined alias"},
          {"a negation that is a tag", "A: !Busy\n", "1:4: unknown YAML tag"},
          {"a negation that is an empty tag", "A: ! Busy\n", "starts with `!` in quotes"},
          {"an encrypted value", "A: !vault |\n  6162\n", "unknown YAML tag"},
          {"an alias in itself", "A: &a [*a]\n", "inside its own anchor"},
          {"merge of a scalar", "<<: 1\n", "`<<` merges a mapping"},
          {"two documents", "A: 1\n---\nB: 2\n", "3:1: a second YAML document"},
          {"a later format", "macroc-format: 2\n", "reads format 1, not `2`"},
          {"env as a list", "env: [A=1]\n", "1:1: expected a mapping of variables"},
          {"a bad variable", "env: {A=1: x}\n", "not a valid variable name"},
          {"output as a list", "commands: {ls: [a]}\n", "`ls` is a list"},
          {"an unreachable host",
           "n1 | UNREACHABLE! => {\n\"msg\": \"no route\", \"unreachable\": true}",
           "2:8: Ansible gathered no facts: no route"},
          {"a failed module",
           "n1 | FAILED! => {\"ansible_facts\": {}, \"changed\": false, \"msg\": \"no python\"}",
           "gathered no facts: no python"},
          {"a report of other things", ANSIBLE("\"ansible_local\": {}"), "but it has no memory"},
          {"two hosts", "a | SUCCESS => {\n}\nb | SUCCESS => {\n}\n",
           "3:1: a facts file describes one host"},
          {"bad memory from Ansible", "ansible_memtotal_mb: lots\n",
           "1:22: DETECTED_MEMORY must be"},
          {"bad CPUs from Ansible", "ansible_processor_vcpus: many\n",
           "`ansible_processor_vcpus` must be a whole number"},
          {"a list from facter", "{facterversion: 4, kernel: []}", "`kernel` is a list"},
          {"a damaged cache entry", "{\"__payload__\": \"{\"}", "1:17: in Ansible's cache entry"},
},
  reports[] = {
      {"Ansible ad hoc", "ansible-adhoc.txt", "UTSNAME_NODENAME=node7"},
      {"Ansible --tree", "ansible-tree.json", "UTSNAME_NODENAME=node7"},
      {"Ansible's cache", "ansible-cache.json", "UTSNAME_VERSION=#1 SMP PREEMPT_DYNAMIC"},
      {"facter", "facter.json", "UTSNAME_NODENAME=?"},
};

static void test_valid_file_is_parsed(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    Findings findings;
    Facts *facts = load_facts(fixture, str_from_c(row->text), &findings);
    assert_string_equal(format_findings(&findings), "");
    assert_facts(fixture, facts, row->expected);
}

static void assert_rejected(Fixture *fixture, Str text, const char *expected)
{
    Findings findings;
    assert_null(load_facts(fixture, text, &findings));
    assert_contains(format_findings(&findings), expected);
    assert_true(findings_has_rule(&findings, RULE_FACTS));
}

static void test_invalid_file_is_rejected(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    assert_rejected(fixture, str_from_c(row->text), row->expected);
}

static Facts *load_fixture(Fixture *fixture, const char *name)
{
    Findings findings;
    const char *path = str_printf(fixture->arena, "tests/host/fixtures/%s", name).ptr;
    return load_facts(fixture, str_from_c(read_project_file(fixture, path)), &findings);
}

static void test_inventory_report_is_parsed(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    Facts *facts = load_fixture(fixture, row->text);
    assert_facts(fixture, facts, row->expected);
    assert_facts(fixture, facts,
                 "DETECTED_MEMORY=15568|DETECTED_CPUS=4|DETECTED_CORES=4|DETECTED_PHYSICAL_CPUS=2|"
                 "FULL_HOSTNAME=node7.example.org|HOSTNAME=node7|ARCH=X86_64|OPSYS=LINUX|"
                 "OPSYSANDVER=AlmaLinux9|OPSYSVER=904|IP_ADDRESS=192.0.2.7|IPV6_ADDRESS=?");
    for (size_t i = 0; i < facts_count_explicit(facts); i++)
        assert_true(fact_is_predefined(facts_get_explicit(facts, i)->name));
    assert_int_equal(facts_count_variables(facts), 0);
}

static void test_format_1_is_supported(void **state)
{
    Fixture *fixture = *state;
    Facts *facts = load_fixture(fixture, "format-1-facts.yaml");
    assert_facts(fixture, facts,
                 "CONDOR_VERSION=24.0.10|DETECTED_CPUS=16|HOSTNAME=node7|RACK=010|env=?");
    assert_int_equal(facts_count_explicit(facts), 6);
    assert_str(fixture, facts_find_command(facts, STR("/usr/bin/site-config --node "))->value,
               "START = true\n");
    assert_null(facts_find_command(facts, STR("/usr/bin/site-config")));
    assert_false(facts_has_full_environment(facts));
    char recorded[] = "OMP_THREAD_LIMIT=1", other[] = "B=x=y";
    facts_use_environment(facts, (char *[]){recorded, other, nullptr});
    assert_true(facts_has_full_environment(facts));
    assert_str(fixture, facts_find_variable(facts, STR("OMP_THREAD_LIMIT"))->value, "8");
    assert_str(fixture, facts_find_variable(facts, STR("B"))->value, "x=y");
    assert_null(facts_find_variable(facts, STR("b")));
}

static void test_errors_name_the_limit(void **state)
{
    Fixture *fixture = *state;
    Buf text = {.arena = fixture->arena};
    buf_add_repeated(&text, '[', 200000);
    assert_rejected(fixture, buf_get_str(&text), "1:41: nesting exceeds the limit of 40");
    Findings findings;
    text.len = 0;
    buf_add_c(&text, "{ansible_memtotal_mb: 9, deep: ");
    buf_add_repeated(&text, '[', 39);
    buf_add_repeated(&text, ']', 39);
    buf_add_char(&text, '}');
    assert_non_null(load_facts(fixture, buf_get_str(&text), &findings));
    assert_rejected(fixture, STR("A\0:\0"), "if this is UTF-16");
    text.len = 0;
    buf_add_c(&text, "a0: &a0 [x]\n");
    for (int i = 1; i < 40; i++)
        buf_printf(&text, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    assert_rejected(fixture, buf_get_str(&text), "with its aliases expanded");
    text.len = 0;
    buf_add_c(&text, "A: ");
    buf_add_repeated(&text, 'x', 16 << 20);
    assert_non_null(load_facts(fixture, buf_get_str(&text), &findings));
    buf_add_char(&text, 'x');
    assert_rejected(fixture, buf_get_str(&text), "the limit of 16 MiB");
}

/* Each `*b` expands to a million values. */
static void test_alias_expansion_is_limited(void **state)
{
    Fixture *fixture = *state;
    Buf text = {.arena = fixture->arena};
    buf_add_c(&text, "ansible_memtotal_mb: 9\na: &a [");
    for (int i = 0; i < 999; i++)
        buf_add_c(&text, "x,");
    buf_add_c(&text, "]\nb: &b [");
    for (int i = 0; i < 1000; i++)
        buf_add_c(&text, "*a,");
    buf_add_c(&text, "]\nc:\n");
    for (int i = 0; i < 30; i++)
        buf_add_c(&text, "- *b\n");
    Findings findings;
    assert_non_null(load_facts(fixture, buf_get_str(&text), &findings));
    buf_add_c(&text, "- *b\n");
    assert_rejected(fixture, buf_get_str(&text), "35:3: the document exceeds the limit");
}

static void test_options_are_validated(void **state)
{
    Fixture *fixture = *state;
    Findings findings = {.arena = fixture->arena};
    Facts *facts = facts_create_remote(fixture->arena);
    Fact fact;
    assert_true(fact_parse_option(STR("A= x=y"), &findings, &fact));
    facts_set(facts, fact);
    assert_true(fact_parse_option(STR("DETECTED_CPUS = 4"), &findings, &fact));
    facts_set(facts, fact);
    assert_true(fact_parse_declaration(STR("FULL_HOSTNAME"), &findings, &fact));
    facts_set(facts, fact);
    assert_facts(fixture, facts, "A= x=y|DETECTED_CORES=4|HOSTNAME=declared");
    assert_false(fact_parse_option(STR("A"), &findings, &fact));
    assert_false(fact_parse_option(STR("=1"), &findings, &fact));
    assert_false(fact_parse_option(STR("DETECTED_MEMORY=2 TB"), &findings, &fact));
    assert_false(fact_parse_declaration(STR("A=1"), &findings, &fact));
    assert_int_equal(findings.list.count, 4);
    assert_contains(format_findings(&findings), "2 TiB is written 2097152");
    assert_false(
        facts_load_file(facts, str_from_c(get_scratch_path(fixture, "absent")), &findings));
    assert_true(findings_has_rule(&findings, RULE_IO));
}

static Str generate_random_text(Arena *arena, uint64_t *seed)
{
    static const char *const pieces[] = {"no",
                                         "true",
                                         "0",
                                         "12",
                                         "-",
                                         ".",
                                         " ",
                                         "\n",
                                         "\t",
                                         "\"",
                                         "\\",
                                         "#",
                                         ": ",
                                         "~",
                                         "*",
                                         "<<",
                                         "\xc3\xa9",
                                         "\xc2\x85",
                                         "\xf0\x9f\x98\x80",
                                         "\\ud83d",
                                         "$(X)",
                                         "{",
                                         "\r",
                                         "null",
                                         "/"};
    Buf text = {.arena = arena};
    for (uint32_t left = generate_random(seed, 4); left--;)
        buf_add_c(&text, pieces[generate_random(seed, COUNT(pieces))]);
    return buf_get_str(&text);
}

static void test_facts_round_trip(void **state)
{
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    uint64_t seed = 7;
    for (int round = 0; round < 600; round++) {
        Facts *facts = facts_create_remote(arena);
        Str name = round % 3 ? STR("A") : round % 2 ? STR("env") : STR("NO");
        Str value = generate_random_text(arena, &seed), output = generate_random_text(arena, &seed);
        Str command = str_printf(arena, "x%*s%.*sx", round % 5 * 300, "", STR_ARG(value));
        facts_set(facts, (Fact){name, value, true, FACT_OPTION, {}});
        facts_set_variable(facts, (Variable){STR("V"), output, nullptr});
        facts_set_command(facts, (Variable){command, output, nullptr});
        Buf text = {.arena = arena};
        (round % 4 < 2 ? facts_write_json : facts_write_yaml)(facts, &text);
        Findings findings;
        Facts *again = load_facts(fixture, buf_get_str(&text), &findings);
        assert_string_equal(format_findings(&findings), "");
        assert_true(str_equal(facts_get(again, name)->value, value));
        assert_true(str_equal(facts_find_variable(again, STR("V"))->value, output));
        assert_true(str_equal(facts_find_command(again, command)->value, output));
    }
}

static void test_corrupt_files_are_handled(void **state)
{
    Fixture *fixture = *state;
    static const char *const names[] = {"format-1-facts.yaml", "ansible-adhoc.txt",
                                        "ansible-tree.json", "facter.json"};
    uint64_t seed = 11;
    for (int round = 0; round < 2000; round++) {
        const char *path =
            str_printf(fixture->arena, "tests/host/fixtures/%s", names[round % 4]).ptr;
        char *text = (char *)read_project_file(fixture, path);
        uint32_t length = (uint32_t)strlen(text);
        for (int i = 0; i < 2; i++)
            text[generate_random(&seed, length)] =
                "[]{}:,\"\\*&\n 0\xc3-~"[generate_random(&seed, 16)];
        Findings findings;
        Facts *facts = load_facts(fixture, (Str){text, length}, &findings);
        assert_int_equal(facts == nullptr, findings.list.count > 0);
        VEC_EACH (finding, &findings.list)
            assert_in_range((*finding)->span.end, (*finding)->span.start, length);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_format_1_is_supported),      TEST(test_errors_name_the_limit),
        TEST(test_alias_expansion_is_limited), TEST(test_options_are_validated),
        TEST(test_facts_round_trip),           TEST(test_corrupt_files_are_handled)};
    return RUN_ROWS(valid_rows, test_valid_file_is_parsed) +
           RUN_ROWS(bad, test_invalid_file_is_rejected) +
           RUN_ROWS(reports, test_inventory_report_is_parsed) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
