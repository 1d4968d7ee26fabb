/* Detection on recorded trees. tests/conformance/detection runs the same queries with HTCondor. */
#include "host/facts_file.h"
#include "host/host_test.h"

#include <sys/utsname.h>
#include <unistd.h>

#define LINUX "proc/sys/kernel/ostype", "Linux\n"
#define NODE "proc/sys/kernel/hostname", "n1\n"
#define ONLY_FILES "etc/nsswitch.conf", "# hosts: dns\nhosts: files\npasswd: files sss\n"
#define RAM "proc/meminfo", "MemFree: 5 kB\nMemTotal:       16777215 kB\n"
#define IN_GROUP RAM, "proc/self/cgroup", "0::/a/b\n"
#define GROUP "sys/fs/cgroup/a/"
#define CPU(package, core)                                                                         \
    "processor\t: 0\nphysical id\t: " #package "\ncore id\t\t: " #core "\nflags\t\t: fpu ht\n\n"
#define PASSWD                                                                                     \
    "etc/passwd",                                                                                  \
        "root:x:0:0::/root:/bin/sh\ncondor2:x:4:4::/no:\ncondor:x:5:5:HTCondor:/var/lib/condor:\n"

static const struct ChangeRow {
    const char *name, *expected;
    Files files;
    const char *option;
} rows[] = {
    {"an empty tree tells nothing",
     "DETECTED_MEMORY=?|DETECTED_CPUS=?|ARCH=?|HOSTNAME=?|TILDE=?|OPSYS=?",
     {nullptr},
     nullptr},
    {"memory is rounded down", "DETECTED_MEMORY=16383", {RAM}, nullptr},
    {"memory.max",
     "DETECTED_MEMORY=2048",
     {IN_GROUP, GROUP "b/memory.high", "max\n", GROUP "b/memory.max", "2147483648\n"},
     nullptr},
    {"memory.high wins though it is higher",
     "DETECTED_MEMORY=3072",
     {IN_GROUP, GROUP "b/memory.high", "3221225472\n", GROUP "b/memory.max", "2147483648\n"},
     nullptr},
    {"the parent's limit",
     "DETECTED_MEMORY=2048",
     {IN_GROUP, GROUP "b/memory.max", "max\n", GROUP "memory.max", "2147483648\n"},
     nullptr},
    {"24.0 ignores the parent",
     "DETECTED_MEMORY=16383",
     {IN_GROUP, GROUP "b/memory.max", "max\n", GROUP "memory.max", "2147483648\n"},
     "CONDOR_VERSION=24.0.10"},
    {"23.0 ignores cgroups",
     "DETECTED_MEMORY=16383",
     {IN_GROUP, GROUP "b/memory.max", "2147483648\n"},
     "CONDOR_VERSION=23.0.3"},
    {"a limit above the RAM",
     "DETECTED_MEMORY=16383",
     {IN_GROUP, GROUP "b/memory.max", "99000000000\n"},
     nullptr},
    {"cgroup v1",
     "DETECTED_MEMORY=1024",
     {RAM, "proc/self/cgroup", "junk\n5:pids:/\n4:memory:/a:b\n0::/\n",
      "sys/fs/cgroup/memory/a:b/memory.limit_in_bytes", "1073741824\n"},
     nullptr},
    {"the cgroup of the daemons' service",
     "DETECTED_MEMORY=2048",
     {RAM, "proc/self/cgroup", "0::/system.slice/puppet.service\n",
      "usr/lib/systemd/system/condor.service", "[Unit]\n",
      "sys/fs/cgroup/system.slice/puppet.service/memory.max", "1073741824\n",
      "sys/fs/cgroup/system.slice/condor.service/memory.max", "2147483648\n"},
     nullptr},
    {"a login session without the service",
     "DETECTED_MEMORY=1024",
     {RAM, "proc/self/cgroup", "0::/user.slice/a\n", "sys/fs/cgroup/user.slice/a/memory.max",
      "1073741824\n"},
     nullptr},
    {"online CPUs",
     "DETECTED_CPUS=13|detected_cores=13",
     {"sys/devices/system/cpu/online", "0-7,9,12-15\n"},
     nullptr},
    {"threads share cores",
     "DETECTED_CPUS=5|DETECTED_PHYSICAL_CPUS=3",
     {"proc/cpuinfo", CPU(0, 0) CPU(0, 1) CPU(1, 0) CPU(0, 0) CPU(1, 0)},
     nullptr},
    {"no ht flag, no threads",
     "DETECTED_PHYSICAL_CPUS=2",
     {"proc/cpuinfo", "processor: 0\ncore id: 0\nflags: htt\n\nprocessor: 1\ncore id: 0\n"},
     nullptr},
    {"siblings without ids",
     "DETECTED_PHYSICAL_CPUS=2",
     {"proc/cpuinfo", "processor: 0\nsiblings: 2\nflags: ht\n\nprocessor: 1\n\nprocessor: 2\n"},
     nullptr},
    {"an option moves both CPU counts",
     "DETECTED_CPUS=16|DETECTED_CORES=16",
     {"sys/devices/system/cpu/online", "0-1\n"},
     "detected_cpus=16"},
    {"kernel",
     "OPSYS=LINUX|OPSYSLEGACY=LINUX|UNAME_OPSYS=Linux|ARCH=X86_64|UNAME_ARCH=x86_64",
     {LINUX, "proc/sys/kernel/arch", "x86_64\n"},
     nullptr},
    {"ARM keeps its name", "ARCH=aarch64", {"proc/sys/kernel/arch", "aarch64\n"}, nullptr},
    {"Ubuntu",
     "OPSYSLONGNAME=Ubuntu 22.04.3 "
     "LTS|OPSYSNAME=Ubuntu|OPSYSSHORTNAME=Ubuntu|OPSYSVER=2204|OPSYSMAJORVER=22|OPSYSANDVER="
     "Ubuntu22",
     {LINUX, "etc/issue", "Ubuntu 22.04.3 LTS \\n \\l\n\n"},
     nullptr},
    {"a banner that names nothing is skipped",
     "OPSYSANDVER=Rocky8|OPSYSVER=810",
     {LINUX, "etc/issue", "\\S\n", "etc/redhat-release",
      "Rocky Linux release 8.10 (Green Obsidian)\n"},
     nullptr},
    {"Scientific Linux at CERN",
     "OPSYSANDVER=SLCern6",
     {LINUX, "etc/issue", "Scientific Linux CERN SLC release 6.10\n"},
     nullptr},
    {"no version",
     "OPSYSANDVER=Debian0|OPSYSVER=?|OPSYSMAJORVER=?",
     {LINUX, "etc/issue", "Debian GNU/Linux trixie/sid \\n \\l\n"},
     nullptr},
    {"os-release is the last resort",
     "OPSYSLONGNAME=Foo 3.1|OPSYSANDVER=LINUX3|OPSYSVER=301",
     {LINUX, "etc/os-release", "ID=foo\nPRETTY_NAME=\"Foo 3.1\"\n"},
     nullptr},
    {"10.1 knows no AlmaLinux",
     "OPSYSLONGNAME=Unknown|OPSYSANDVER=LINUX0",
     {LINUX, "etc/issue", "AlmaLinux 9.4\n", "etc/os-release", "PRETTY_NAME=\"AlmaLinux 9.4\"\n"},
     "CONDOR_VERSION=10.1"},
    {"a given version joins a detected name",
     "OPSYSANDVER=Debian13",
     {LINUX, "etc/issue", "Debian 12\n"},
     "OPSYSMAJORVER=13"},
    {"the canonical name",
     "FULL_HOSTNAME=other.example.org|HOSTNAME=other",
     {NODE, "etc/hosts",
      "127.0.0.1 localhost # n1\n10.0.0.1\tother.example.org N1\n10.0.0.2 n1.example.org n1\n"},
     nullptr},
    {"an alias with a domain is not taken",
     "FULL_HOSTNAME=n1",
     {NODE, "etc/hosts", "10.0.0.1 n1 n1.example.org\n"},
     nullptr},
    {"a host that nothing lists", "FULL_HOSTNAME=n1", {NODE, ONLY_FILES}, nullptr},
    {"DNS would decide",
     "FULL_HOSTNAME=?|HOSTNAME=?",
     {NODE, "etc/nsswitch.conf", "hosts: dns files\n", "etc/hosts", "10.0.0.1 n1\n"},
     nullptr},
    {"a given full name moves the short one",
     "HOSTNAME=far",
     {NODE, ONLY_FILES},
     "FULL_HOSTNAME=far.example.org"},
    {"the home of condor", "TILDE=/var/lib/condor", {PASSWD, ONLY_FILES}, nullptr},
    {"a directory would decide",
     "TILDE=?",
     {PASSWD, "etc/nsswitch.conf", "passwd: ldap files\n"},
     nullptr},
    {"no user condor",
     "TILDE=?|USERNAME=?|PID=?|IP_ADDRESS=?",
     {"etc/passwd", "root:x:0:0::/root:/bin/sh\n"},
     nullptr},
};

static void test_facts_are_detected(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    Facts *facts = create_mock_machine(fixture, row->files);
    facts_list_known(facts); /* an option must also replace what was found before it */
    Findings findings = {.arena = fixture->arena};
    Fact fact;
    if (row->option) {
        assert_true(fact_parse_option(str_from_c(row->option), &findings, &fact));
        facts_set(facts, fact);
    }
    assert_facts(fixture, facts, row->expected);
}

static void test_detection_matches_libc(void **state)
{
    Fixture *fixture = *state;
    struct utsname names;
    assert_int_equal(uname(&names), 0);
    Facts *facts = facts_create_local(fixture->arena);
    facts_set_detection_release(facts, (Version){23, 0, 3}); /* which no cgroup limit reaches */
    assert_facts(fixture, facts,
                 str_printf(fixture->arena,
                            "DETECTED_CPUS=%ld|UTSNAME_RELEASE=%s|DETECTED_MEMORY=%ld",
                            sysconf(_SC_NPROCESSORS_ONLN), names.release,
                            sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20)
                     .ptr);
    assert_true(facts_is_local_host(facts));
    assert_int_equal(facts_count_explicit(facts), 0);
    assert_int_equal(facts_get(facts, STR("ARCH"))->origin, FACT_DETECTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_detection_matches_libc)};
    return RUN_ROWS(rows, test_facts_are_detected) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
