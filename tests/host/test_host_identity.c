/* The knobs that change the host's names and addresses. The expected values are HTCondor's; where
 * the facts do not determine one, the reference stays. */
#include "host/host_test.h"

#include <sys/socket.h>

#define DUAL_STACK                                                                                 \
    "{FULL_HOSTNAME: n1.example.org, IP_ADDRESS: 192.0.2.5, IPV4_ADDRESS: 192.0.2.5, "             \
    "IPV6_ADDRESS: '2001:db8::5'}"
#define PRIVATE_IPV4 "{FULL_HOSTNAME: n1.example.org, IP_ADDRESS: 10.0.0.5}"
#define NO_DNS "NO_DNS = true\nDEFAULT_DOMAIN_NAME = example.org\n"
#define ADDRESSES "A = $(IP_ADDRESS) <$(IPV4_ADDRESS)> <$(IPV6_ADDRESS)> $(IP_ADDRESS_IS_IPV6)\n"
#define NAMES "A = $(HOSTNAME) $(FULL_HOSTNAME)\n"
#define UNKNOWN_NAMES "$(HOSTNAME) $(FULL_HOSTNAME)"

/* `expected` is the compiled value of A, or NULL if the tree has no flat file. */
static const struct ChangeRow {
    const char *name, *facts, *root, *local, *expected;
} rows[] = {
    {"NO_DNS without addresses", "FULL_HOSTNAME: n1.example.org", NO_DNS NAMES, "", UNKNOWN_NAMES},
    {"NO_DNS with a public address", DUAL_STACK, NAMES, NO_DNS, "192-0-2-5 192-0-2-5.example.org"},
    {"NO_DNS with a private address and unknown IPv6", PRIVATE_IPV4, NO_DNS NAMES, "",
     UNKNOWN_NAMES},
    {"NO_DNS without IPv6", PRIVATE_IPV4, NO_DNS NAMES "ENABLE_IPV6 = false", "",
     "10-0-0-5 10-0-0-5.example.org"},
    {"NO_DNS with an IPv4 pattern", PRIVATE_IPV4, NO_DNS NAMES "NETWORK_INTERFACE = 10.*", "",
     "10-0-0-5 10-0-0-5.example.org"},
    {"NO_DNS with a better IPv6 address", "{IP_ADDRESS: 10.0.0.5, IPV6_ADDRESS: '2001:db8::5'}",
     NO_DNS NAMES, "", "2001-db8--5 2001-db8--5.example.org"},
    {"NO_DNS with a literal address", "{}", NO_DNS NAMES "NETWORK_INTERFACE = ::1", "",
     "0--1 0--1.example.org"},
    {"NO_DNS with a given name", "HOSTNAME: 10-1-0-5", NO_DNS NAMES "NETWORK_INTERFACE = ib0", "",
     "10-1-0-5 10-1-0-5.example.org"},
    {"NO_DNS without a domain", DUAL_STACK, NAMES "NO_DNS = true", "", UNKNOWN_NAMES},
    {"NO_DNS under NETWORK_HOSTNAME", "{}", NO_DNS NAMES "NETWORK_HOSTNAME = m", "",
     "m m.example.org"},
    {"NO_DNS set to false", DUAL_STACK, NAMES "NO_DNS = 1 == 0", "", "n1 n1.example.org"},
    {"NO_DNS of unknown value", DUAL_STACK, NAMES "NO_DNS = $ENV(X)", "", UNKNOWN_NAMES},
    {"a literal interface", DUAL_STACK, ADDRESSES "NETWORK_INTERFACE = 10.0.0.5", "",
     "10.0.0.5 <10.0.0.5> <> false"},
    {"a literal interface in a local file", DUAL_STACK, ADDRESSES, "NETWORK_INTERFACE = 10.0.0.5",
     "10.0.0.5 <10.0.0.5> <2001:db8::5> false"},
    {"a literal IPv6 interface", DUAL_STACK, ADDRESSES "NETWORK_INTERFACE = [FD00:0::1]", "",
     "fd00::1 <> <fd00::1> true"},
    {"a literal IPv6 interface in a local file", DUAL_STACK, ADDRESSES,
     "NETWORK_INTERFACE = fd00::1", "192.0.2.5 <192.0.2.5> <fd00::1> false"},
    {"a pattern that matches the fact", DUAL_STACK, ADDRESSES "NETWORK_INTERFACE = 10.*, 192.0.*",
     "", "192.0.2.5 <192.0.2.5> <> false"},
    {"a pattern that does not", DUAL_STACK, "A = $(IP_ADDRESS)", "NETWORK_INTERFACE = 10.*",
     "$(IP_ADDRESS)"},
    {"an interface name", DUAL_STACK, ADDRESSES, "NETWORK_INTERFACE = ib0",
     "$(IP_ADDRESS) <$(IPV4_ADDRESS)> <$(IPV6_ADDRESS)> $(IP_ADDRESS_IS_IPV6)"},
    {"an interface that refers to the address", DUAL_STACK, "A = $(IP_ADDRESS)",
     "NETWORK_INTERFACE = $(IP_ADDRESS)", "192.0.2.5"},
    {"an interface that refers to an unknown address", "{}", "A = 1",
     "NETWORK_INTERFACE = $(IP_ADDRESS)", nullptr},
    {"IPv4 disabled", DUAL_STACK, ADDRESSES "ENABLE_IPV4 = false", "",
     "2001:db8::5 <> <2001:db8::5> true"},
    {"IPv4 disabled in a local file", DUAL_STACK, "A = $(IP_ADDRESS)", "ENABLE_IPV4 = false",
     "$(IP_ADDRESS)"},
    {"IPv6 disabled", DUAL_STACK, ADDRESSES "ENABLE_IPV6 = false", "",
     "192.0.2.5 <192.0.2.5> <> false"},
    {"a host with only IPv6", "IP_ADDRESS: fd00::5", "A = $(IP_ADDRESS)\nENABLE_IPV6 = true", "",
     "fd00::5"},
    {"IPv4 forced on such a host", "IP_ADDRESS: fd00::5", "A = $(IP_ADDRESS)\nENABLE_IPV4 = true",
     "", "$(IP_ADDRESS)"},
    {"a reported name with IPv4 disabled", "{ansible_fqdn: n1.example.org, ansible_nodename: n1}",
     NAMES "ENABLE_IPV4 = false", "", "n1 $(FULL_HOSTNAME)"},
    {"PREFER_IPV4 changes nothing", DUAL_STACK, "A = $(IP_ADDRESS)\nPREFER_IPV4 = false", "",
     "192.0.2.5"},
    {"a name that extends itself", DUAL_STACK, NAMES, "NETWORK_HOSTNAME = $(HOSTNAME)-ib", nullptr},
    {"a name in another domain", DUAL_STACK, NAMES, "NETWORK_HOSTNAME = $(HOSTNAME).ib",
     "n1 n1.ib"},
    {"an unknown name in another domain", "{}", NAMES, "NETWORK_HOSTNAME = $(HOSTNAME).ib",
     nullptr},
    {"an unknown name that is itself", "{}", NAMES, "NETWORK_HOSTNAME = $(FULL_HOSTNAME)",
     UNKNOWN_NAMES},
};

static void test_identity_is_resolved(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    write_files(fixture,
                (Files){"facts", row->facts, "site/local", row->local, "site/condor_config",
                        str_printf(fixture->arena, "LOCAL_CONFIG_FILE = $(CONFIG_ROOT)/local\n%s\n",
                                   row->root)
                            .ptr});
    RunResult run = run_shell(fixture, "macroc compile site --facts facts --no-lint");
    assert_status(run, row->expected ? 0 : 1);
    if (row->expected)
        assert_contains(run.out, str_printf(fixture->arena, "\nA = %s\n", row->expected).ptr);
    else
        assert_contains(run.err, "one file would give the host another name or address");
}

static void test_diff_follows_the_interface(void **state)
{
    Fixture *fixture = *state;
    write_files(fixture, (Files){"facts", DUAL_STACK, "old", "ALLOW_READ = $(IP_ADDRESS)\n", "new",
                                 "ALLOW_READ = $(IP_ADDRESS)\nNETWORK_INTERFACE = 10.0.0.5\n"});
    RunResult run = run_shell(fixture, "macroc diff old new --facts facts");
    assert_contains(run.out, "ALLOW_READ");
    assert_contains(run.out, "192.0.2.5");
}

static void test_name_lookup_in_one_family(void **state)
{
    Fixture *fixture = *state;
    Facts *facts = create_mock_machine(
        fixture,
        (Files){"proc/sys/kernel/hostname", "n1\n", "etc/nsswitch.conf", "hosts: files\n",
                "etc/hosts", "fd00::1 six.example.org n1\n10.0.0.1 four.example.org n1\n"});
    assert_facts(fixture, facts, "FULL_HOSTNAME=six.example.org");
    assert_str(fixture, facts_resolve_name(facts, ID_FULL_HOSTNAME, AF_INET), "four.example.org");
    assert_str(fixture, facts_resolve_name(facts, ID_HOSTNAME, AF_INET6), "six");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_name_lookup_in_one_family),
                                       TEST(test_diff_follows_the_interface)};
    return RUN_ROWS(rows, test_identity_is_resolved) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
