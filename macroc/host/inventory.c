#include "host/inventory.h"

#include "host/address.h"
#include "host/derive.h"
#include "host/machine_ad.h"

#include <limits.h>
#include <sys/socket.h>

typedef struct {
    FactValidator *validator;
    Facts *facts;
    const YamlNode *root;
    Str prefix; /* of the root's keys */
    const YamlNode
        *payload_node;  /* for all findings, if the report is a string within the source */
    size_t *fact_count; /* the number of facts set */
} InventoryReport;

static Span get_node_span(const InventoryReport *report, const YamlNode *node)
{
    return node_get_span(report->validator->source,
                         report->payload_node ? report->payload_node : node);
}

/* Returns the node at a path such as "os.release.full", or NULL. When facter is queried for single
 * facts, its keys are those paths, or prefixes such as "os.release". */
static const YamlNode *find_descendant(const YamlNode *node, Str prefix, Str path)
{
    char key[48];
    for (size_t end = 1; node && end <= path.len; end++) {
        if (end < path.len && path.ptr[end] != '.')
            continue;
        *(char *)mempcpy(mempcpy(key, prefix.ptr, prefix.len), path.ptr, end) = '\0';
        const YamlNode *found = yaml_get_member(node, key);
        if (end < path.len)
            found = find_descendant(found, STR(""), str_skip(path, end + 1));
        if (found && found->kind != YAML_IS_NULL)
            return found;
    }
    return nullptr;
}

static const YamlNode *find_node(const InventoryReport *report, const char *path)
{
    return find_descendant(report->root, report->prefix, str_from_c(path));
}

static const YamlNode *find_scalar(const InventoryReport *report, const char *path)
{
    const YamlNode *node = find_node(report, path);
    if (!node || node->kind == YAML_IS_SCALAR)
        return node && node->text.len ? node : nullptr;
    validator_report_error(report->validator, get_node_span(report, node),
                           "`%s%s` is %s, but must be a single value", report->prefix.ptr, path,
                           yaml_get_kind_name(node->kind));
    return nullptr;
}

static void set_fact(const InventoryReport *report, FactId id, Str value, const YamlNode *node)
{
    Fact fact = {predefined_get_name(id), value, true, FACT_FILE, get_node_span(report, node)};
    if (check_fact_value(report->validator, fact.name, value, fact.span))
        facts_set(report->facts, fact);
    ++*report->fact_count;
}

static void set_number_fact(const InventoryReport *report, FactId id, int64_t value,
                            const YamlNode *node)
{
    set_fact(report, id, format_integer(facts_get_arena(report->facts), value), node);
}

static void copy_fact(const InventoryReport *report, FactId id, const char *path)
{
    const YamlNode *node = find_scalar(report, path);
    if (node)
        set_fact(report, id, node->text, node);
}

static Str get_first_label(Str name)
{
    return str_slice(name, 0, str_find_char(name, '.'));
}

/* Returns whether `name` is one that resolvers return for a loopback address or a missing PTR
 * record. */
static bool is_placeholder_name(Str name)
{
    return list_has_item(STR("localhost localhost4 localhost6 ip6-localhost ip6-loopback loopback"),
                         get_first_label(name)) ||
           str_has_suffix_nocase(name, STR(".in-addr.arpa")) ||
           str_has_suffix_nocase(name, STR(".ip6.arpa")) || is_ip_address(name);
}

/* Returns whether `fqdn` is `node_name`, or a short `node_name` with a domain. */
static bool matches_node_name(Str fqdn, Str node_name)
{
    return str_equal_nocase(str_has_char(node_name, '.') ? fqdn : get_first_label(fqdn), node_name);
}

/* Ansible finds the FQDN by a reverse lookup, and HTCondor by a forward lookup of the node name.
 * Where the result is not the node name, the two can differ, so neither name is known. A name that
 * a pool gave the host is kept if it is fully qualified and matches the node name. */
static void set_host_names(const InventoryReport *report, const YamlNode *fqdn,
                           const YamlNode *hostname, const YamlNode *node_name)
{
    node_name = node_name ? node_name : hostname;
    if (fqdn && !is_placeholder_name(fqdn->text) &&
        (!node_name || matches_node_name(fqdn->text, node_name->text))) {
        set_fact(report, ID_FULL_HOSTNAME, fqdn->text, fqdn);
        return;
    }
    if (!fqdn && !hostname)
        return;
    ++*report->fact_count;
    const Fact *pool_name = facts_get(report->facts, predefined_get_name(ID_FULL_HOSTNAME));
    if (pool_name &&
        (!str_has_char(pool_name->value, '.') || is_placeholder_name(pool_name->value) ||
         (node_name && !matches_node_name(pool_name->value, node_name->text))))
        facts_unset(report->facts, pool_name->name);
    if (!fqdn && !is_placeholder_name(hostname->text))
        set_fact(report, ID_HOSTNAME, hostname->text, hostname);
}

/* Returns 0 if the number is absent. */
static int64_t read_number(const InventoryReport *report, const char *path, int64_t max)
{
    const YamlNode *node = find_scalar(report, path);
    int64_t number = 0;
    if (!node || (str_parse_int(node->text, &number) && number >= 0 && number <= max))
        return number;
    Str truncated = format_excerpt(report->validator->findings->arena, node->text);
    validator_report_error(report->validator, get_node_span(report, node),
                           "`%s%s` must be a whole number, not `%.*s`", report->prefix.ptr, path,
                           STR_ARG(truncated));
    return 0;
}

/* HTCondor distinguishes threads from cores only on x86. */
static void set_cpu_facts(const InventoryReport *report, int64_t logical, int64_t cores,
                          const YamlNode *node)
{
    if (!logical)
        return;
    set_number_fact(report, ID_DETECTED_CPUS, logical, node);
    const Fact *arch = facts_get(report->facts, STR("ARCH"));
    if (arch && !str_equal(arch->value, STR("X86_64")) && !str_equal(arch->value, STR("INTEL")))
        cores = logical;
    if (cores > 0 && cores <= logical)
        set_number_fact(report, ID_DETECTED_PHYSICAL_CPUS, cores, node);
}

/* Returns whether the line from which HTCondor detects the distribution includes its minor
 * version. */
typedef enum {
    MINOR_NEVER,
    MINOR_ALWAYS,
    MINOR_IF_REPORTED,
    MINOR_NOT_REPORTED
} MinorVersionPolicy;

static const struct {
    char reported[16], name[12];
    MinorVersionPolicy minor;
} distributions[] = {
    {"AlmaLinux", "AlmaLinux", MINOR_ALWAYS},
    {"Amazon", "AmazonLinux", MINOR_NOT_REPORTED},
    {"CentOS", "CentOS", MINOR_IF_REPORTED},
    {"Debian", "Debian", MINOR_NEVER},
    {"Fedora", "Fedora", MINOR_NEVER},
    {"openSUSE", "openSUSE", MINOR_ALWAYS},
    {"openSUSE Leap", "openSUSE", MINOR_ALWAYS},
    {"RedHat", "RedHat", MINOR_ALWAYS},
    {"Rocky", "Rocky", MINOR_ALWAYS},
    {"Scientific", "SL", MINOR_ALWAYS},
    {"SLES", "SUSE", MINOR_NEVER},
    {"Ubuntu", "Ubuntu", MINOR_ALWAYS},
};

static void set_version_facts(const InventoryReport *report, const YamlNode *node,
                              MinorVersionPolicy kind)
{
    Str rest = node->text, part;
    int64_t major, minor;
    str_split_first(&rest, '.', &part);
    if (!str_parse_int(part, &major) || major < 1 || major > 9999)
        return;
    set_number_fact(report, ID_OPSYSMAJORVER, major, node);
    str_split_first(&rest, '.', &part);
    bool has_minor = str_parse_int(part, &minor) && minor >= 0 && minor < 100;
    if (kind == MINOR_NEVER || (kind == MINOR_IF_REPORTED && !has_minor))
        set_number_fact(report, ID_OPSYSVER, major * 100, node);
    else if (kind != MINOR_NOT_REPORTED && has_minor)
        set_number_fact(report, ID_OPSYSVER, major * 100 + minor, node);
}

static void set_distribution_facts(const InventoryReport *report, const YamlNode *name,
                                   const YamlNode *version, const YamlNode *major)
{
    for (size_t i = 0; name && i < COUNT(distributions); i++) {
        if (!str_equal_nocase(name->text, str_from_c(distributions[i].reported)))
            continue;
        set_fact(report, ID_OPSYSNAME, str_from_c(distributions[i].name), name);
        if (version || major)
            set_version_facts(report, version ? version : major,
                              version ? distributions[i].minor : MINOR_NOT_REPORTED);
    }
}

static void set_address_facts(const InventoryReport *report, AddressChoice ipv4, AddressChoice ipv6)
{
    if (ipv4.best && !ipv4.is_tied)
        set_fact(report, ID_IPV4_ADDRESS, ipv4.best->text, ipv4.best);
    if (ipv6.best && !ipv6.is_tied)
        set_fact(report, ID_IPV6_ADDRESS, ipv6.best->text, ipv6.best);
    AddressChoice primary = ipv4.best ? ipv4 : ipv6;
    if (primary.best && !primary.is_tied)
        set_fact(report, ID_IP_ADDRESS, primary.best->text, primary.best);
}

static size_t count_items(const YamlNode *node)
{
    return node && node->kind == YAML_IS_LIST ? node->count : 0;
}

static AddressChoice choose_ansible_address(const InventoryReport *report, int family,
                                            const char *default_path, const char *all)
{
    AddressChoice choice = {};
    address_add_candidate(&choice, family, find_scalar(report, default_path));
    const YamlNode *list = find_node(report, all);
    for (size_t i = 0; i < count_items(list); i++)
        address_add_candidate(&choice, family, list->items[i]);
    return choice;
}

/* Ansible's product of sockets, cores and threads is too low where only some cores have threads.
 * Its list of processors has the number of each. */
static int64_t count_ansible_cpus(const InventoryReport *report)
{
    const YamlNode *list = find_node(report, "processor");
    int64_t listed = 0, number, product = read_number(report, "processor_vcpus", INT_MAX);
    for (size_t i = 0; i < count_items(list); i++)
        listed += str_parse_int(list->items[i]->text, &number);
    return product && listed > product ? listed : product;
}

static void load_ansible_facts(const InventoryReport *report)
{
    set_host_names(report, find_scalar(report, "fqdn"), find_scalar(report, "hostname"),
                   find_node(report, "nodename"));
    copy_fact(report, ID_UTSNAME_NODENAME, "nodename");
    copy_fact(report, ID_UTSNAME_SYSNAME, "system");
    copy_fact(report, ID_UTSNAME_RELEASE, "kernel");
    copy_fact(report, ID_UTSNAME_VERSION, "kernel_version");
    copy_fact(report, ID_UTSNAME_MACHINE,
              find_node(report, "machine") ? "machine" : "architecture");
    copy_fact(report, ID_DETECTED_MEMORY, "memtotal_mb");
    set_cpu_facts(report, count_ansible_cpus(report),
                  read_number(report, "processor_count", INT_MAX) *
                      read_number(report, "processor_cores", INT_MAX),
                  find_node(report, "processor_vcpus"));
    set_distribution_facts(report, find_scalar(report, "distribution"),
                           find_scalar(report, "distribution_version"),
                           find_scalar(report, "distribution_major_version"));
    set_address_facts(
        report,
        choose_ansible_address(report, AF_INET, "default_ipv4.address", "all_ipv4_addresses"),
        choose_ansible_address(report, AF_INET6, "default_ipv6.address", "all_ipv6_addresses"));
}

static AddressChoice choose_facter_address(const InventoryReport *report, int family,
                                           const char *default_path, const char *bindings)
{
    AddressChoice choice = {};
    address_add_candidate(&choice, family, find_scalar(report, default_path));
    const YamlNode *all = find_node(report, "networking.interfaces");
    for (size_t i = 0; all && all->kind == YAML_IS_MAPPING && i < all->count; i++) {
        const YamlNode *list = yaml_get_member(all->pairs[i].value, bindings);
        for (size_t index = 0; index < count_items(list); index++)
            address_add_candidate(&choice, family, yaml_get_member(list->items[index], "address"));
    }
    return choice;
}

static void load_facter_facts(const InventoryReport *report)
{
    set_host_names(report, find_scalar(report, "networking.fqdn"),
                   find_scalar(report, "networking.hostname"), nullptr);
    copy_fact(report, ID_UTSNAME_SYSNAME, "kernel");
    copy_fact(report, ID_UTSNAME_RELEASE, "kernelrelease");
    copy_fact(report, ID_UTSNAME_MACHINE, "os.hardware");
    int64_t bytes = read_number(report, "memory.system.total_bytes", INT64_MAX);
    if (bytes)
        set_number_fact(report, ID_DETECTED_MEMORY, bytes >> 20,
                        find_node(report, "memory.system.total_bytes"));
    set_cpu_facts(report, read_number(report, "processors.count", INT_MAX),
                  read_number(report, "processors.physicalcount", INT_MAX) *
                      read_number(report, "processors.cores", INT_MAX),
                  find_node(report, "processors.count"));
    set_distribution_facts(report, find_scalar(report, "os.name"),
                           find_scalar(report, "os.release.full"),
                           find_scalar(report, "os.release.major"));
    set_address_facts(report, choose_facter_address(report, AF_INET, "networking.ip", "bindings"),
                      choose_facter_address(report, AF_INET6, "networking.ip6", "bindings6"));
}

static bool has_mapping(const YamlNode *node, const char *key)
{
    const YamlNode *member = yaml_get_member(node, key);
    return member && member->kind == YAML_IS_MAPPING;
}

static bool has_key_with_prefix(const YamlNode *node, Str start)
{
    for (size_t i = 0; node->kind == YAML_IS_MAPPING && i < node->count; i++)
        if (str_has_prefix(node->pairs[i].key->text, start))
            return true;
    return false;
}

static bool is_facter(const YamlNode *root)
{
    static const char paths[][24] = {"os.name",       "os.release",  "os.hardware",
                                     "memory.system", "processors.", "networking."};
    for (size_t i = 0; i < COUNT(paths); i++)
        if (has_key_with_prefix(root, str_from_c(paths[i])))
            return true;
    return yaml_get_member(root, "facterversion") || has_mapping(root, "os") ||
           has_mapping(root, "memory") || has_mapping(root, "processors") ||
           has_mapping(root, "networking");
}

/* Ansible writes the reason for a failure to the file that would contain the facts. */
static bool report_failure(const InventoryReport *report)
{
    const YamlNode *message = yaml_get_member(report->root, "msg");
    if (!message ||
        !(yaml_get_member(report->root, "changed") || yaml_get_member(report->root, "failed") ||
          yaml_get_member(report->root, "unreachable")))
        return false;
    Str truncated = format_excerpt(report->validator->findings->arena, message->text);
    validator_report_error(report->validator, get_node_span(report, message),
                           "Ansible gathered no facts: %.*s", STR_ARG(truncated));
    return true;
}

/* From ansible-core 2.19 on, a cache file stores its JSON as one string. */
static void unwrap_payload(InventoryReport *report)
{
    const YamlNode *payload = yaml_get_member(report->root, ANSIBLE_PAYLOAD_KEY);
    if (!payload)
        return;
    YamlError error;
    report->payload_node = payload;
    report->root = yaml_read_document(facts_get_arena(report->facts), payload->text, 0, &error);
    if (!report->root)
        validator_report_error(report->validator, get_node_span(report, payload),
                               "in Ansible's cache entry: %.*s", STR_ARG(error.message));
}

bool inventory_load(FactValidator *validator, Facts *facts, const YamlNode *root)
{
    if (machine_ads_load(validator, facts, root))
        return true;
    size_t fact_count = 0;
    InventoryReport report = {validator, facts, root, STR(""), nullptr, &fact_count};
    unwrap_payload(&report);
    if (!report.root || report_failure(&report))
        return true;
    bool is_wrapped = has_mapping(report.root, "ansible_facts");
    if (is_wrapped)
        report.root = yaml_get_member(report.root, "ansible_facts");
    /* The variable `ansible_facts`, written to a file, has the same keys without their prefix. */
    bool is_bare = yaml_get_member(report.root, "memtotal_mb") &&
                   yaml_get_member(report.root, "processor_vcpus");
    if (is_bare || is_wrapped || report.payload_node ||
        has_key_with_prefix(report.root, STR("ansible_"))) {
        report.prefix = is_bare ? STR("") : STR("ansible_");
        load_ansible_facts(&report);
    } else if (is_facter(report.root)) {
        load_facter_facts(&report);
    } else {
        return false;
    }
    if (!fact_count && !validator->error_count)
        validator_report_error(
            validator, get_node_span(&report, root),
            "this looks like a report of Ansible or facter, but it has no memory, CPUs, "
            "names, OS or addresses");
    return true;
}

/* Returns the length of `host | STATUS =>` if JSON follows on its line, or YAML below; otherwise
 * 0. */
static size_t measure_preamble(Str line)
{
    size_t space = str_find_char(line, ' ');
    if (!space || space == STR_NONE || line.ptr[0] == '#' || line.ptr[space - 1] == ':' ||
        !str_has_prefix(str_skip(line, space), STR(" | ")))
        return 0;
    if (str_has_suffix(str_trim_right(line), STR(" =>")))
        return line.len;
    size_t arrow = str_find(line, STR(" => {"));
    return arrow == STR_NONE ? 0 : arrow + 4;
}

size_t inventory_skip_preamble(FactValidator *validator)
{
    Str text = validator->source->text, line;
    if (str_has_prefix(str_trim_left(text), STR("{")))
        return 0;
    size_t start = 0;
    for (Str rest = text; rest.len;) {
        str_split_first(&rest, '\n', &line);
        size_t preamble_length = measure_preamble(line);
        if (preamble_length && start) {
            finding_add_help(
                validator_report_error(validator, source_get_slice_span(validator->source, line),
                                       "a facts file describes one host, and a second starts here"),
                "write a file for each with `ansible --tree DIR`, and give --pool DIR");
            break;
        }
        start = preamble_length ? (size_t)(line.ptr - text.ptr) + preamble_length : start;
    }
    return start;
}
