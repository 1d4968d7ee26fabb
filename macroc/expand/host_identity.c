#include "expand/host_identity.h"

#include "expand/detection_inputs.h"
#include "host/address.h"

#include <sys/socket.h>

constexpr int MAX_ADDRESS_NAME_LENGTH = 63; /* HTCondor fails to make a longer name under NO_DNS */

/* One application of the network knobs. */
typedef struct {
    Expansion *expansion;
    uint32_t order; /* assignments with a lower index count */
} Pass;

bool is_identity_macro(FactId id)
{
    return id == ID_HOSTNAME || id == ID_FULL_HOSTNAME || id == ID_IP_ADDRESS ||
           id == ID_IP_ADDRESS_IS_IPV6 || id == ID_IPV4_ADDRESS || id == ID_IPV6_ADDRESS;
}

bool table_has_network_knob(const Config *config, const AssignmentTable *table)
{
    for (Str names = STR(NETWORK_KNOBS), name; str_next_item(&names, &name);) {
        const Symbol *knob = config_find_symbol(config, name);
        if (knob && (knob->prefix_dependencies || assignment_table_get_latest(table, knob)))
            return true;
    }
    return false;
}

static IdentityValue make_known(Str text)
{
    return (IdentityValue){IDENTITY_KNOWN, text};
}

static IdentityValue make_unknown(Str missing)
{
    return (IdentityValue){IDENTITY_UNKNOWN, missing};
}

static IdentityValue read_fact(Pass pass, FactId id)
{
    Str value = expansion_read_fact(pass.expansion, predefined_get_name(id));
    return value.ptr ? make_known(value) : make_unknown(predefined_get_name(id));
}

static Str read_setting(Pass pass, Str name, Str default_text)
{
    return expansion_read_setting(pass.expansion, pass.order, name, default_text);
}

static Str read_interface(Pass pass)
{
    return read_setting(pass, STR("NETWORK_INTERFACE"), STR("*"));
}

static BooleanSetting read_protocol_setting(Pass pass, int family)
{
    return expansion_read_boolean(pass.expansion, pass.order,
                                  family == AF_INET ? STR("ENABLE_IPV4") : STR("ENABLE_IPV6"));
}

/* Returns the pass that follows the root file, which first assigns FULL_HOSTNAME. */
static Pass get_root_pass(Expansion *expansion)
{
    const Symbol *symbol =
        config_find_symbol(expansion->config, predefined_get_name(ID_FULL_HOSTNAME));
    Pass pass = {expansion, 0};
    for (const Assignment *assignment = assignment_table_get_latest(expansion->view->table, symbol);
         assignment; assignment = assignment->previous)
        if (!assignment->statement)
            pass.order = assignment->origin->assignment_index;
    return pass;
}

static int get_family(Str address)
{
    return str_has_char(address, ':') ? AF_INET6 : AF_INET;
}

/* Returns the address that `interface` is, in its normal form, or a NULL ptr for a pattern. */
static Str parse_literal_address(Pass pass, Str interface)
{
    if (str_has_prefix(interface, STR("[")) && str_has_char(interface, ']'))
        interface = str_slice(interface, 1, str_find_char(interface, ']'));
    return address_normalize(pass.expansion->config->scratch, get_family(interface), interface);
}

/* Returns true if an item of `patterns` is `address`, or a prefix of it followed by an asterisk. */
static bool matches_address(Str patterns, Str address)
{
    for (Str item; str_next_token(&patterns, ",", &item);) {
        item = str_trim(item);
        if (str_has_suffix(item, STR("*"))
                ? str_has_prefix_nocase(address, str_slice(item, 0, item.len - 1))
                : str_equal_nocase(address, item))
            return true;
    }
    return false;
}

/* Returns true if every item of `patterns` starts like `10.`, and so matches no IPv6 address. */
static bool has_only_ipv4_patterns(Str patterns)
{
    for (Str item; str_next_item(&patterns, &item);)
        if (!is_digit(item.ptr[0]) ||
            !str_has_prefix(str_skip(item, str_skip_digits(item, 0)), STR(".")))
            return false;
    return true;
}

/* Returns the fact for the default address of `family`: `preferred` if it is of that family. */
static IdentityValue read_address_fact(Pass pass, int family, FactId preferred)
{
    const Fact *fact = facts_get(pass.expansion->config->facts, predefined_get_name(preferred));
    if (fact && fact->is_known && get_family(fact->value) == family)
        return read_fact(pass, preferred);
    return read_fact(pass, family == AF_INET ? ID_IPV4_ADDRESS : ID_IPV6_ADDRESS);
}

/* Returns the address of `family` that the pass selects. The best of all addresses is also the best
 * of any subset that contains it, so a pattern that matches the fact selects the fact. */
static IdentityValue select_address(Pass pass, int family, FactId preferred)
{
    const IdentityValue absent = {.status = IDENTITY_ABSENT};
    const IdentityValue unknown = make_unknown(STR("the address that NETWORK_INTERFACE selects"));
    Str interface = read_interface(pass);
    if (!interface.len)
        return unknown;
    Str literal = parse_literal_address(pass, interface);
    if (literal.ptr)
        return get_family(literal) == family ? make_known(literal) : absent;
    BooleanSetting enabled = read_protocol_setting(pass, family);
    if (enabled == SETTING_FALSE || (family == AF_INET6 && has_only_ipv4_patterns(interface)))
        return absent;
    if (enabled == SETTING_UNKNOWN)
        return unknown;
    IdentityValue fact = read_address_fact(pass, family, preferred);
    bool is_known = fact.status == IDENTITY_KNOWN;
    return matches_address(interface, is_known ? fact.text : STR("")) ? fact : unknown;
}

/* Returns true if the facts say that the host has no usable IPv4 address, and the pass takes none.
 */
static bool is_ipv6_only_host(Pass pass)
{
    const Fact *fact = facts_get(pass.expansion->config->facts, predefined_get_name(ID_IP_ADDRESS));
    return fact && get_family(fact->value) == AF_INET6 &&
           read_protocol_setting(pass, AF_INET) == SETTING_OTHER;
}

/* IP_ADDRESS is the IPv4 address if there is one, even one that only the first pass selected. */
static IdentityValue select_main_address(Pass pass)
{
    IdentityValue ipv4 = select_address(pass, AF_INET, ID_IP_ADDRESS);
    if (ipv4.status == IDENTITY_ABSENT) {
        IdentityValue earlier =
            select_address(get_root_pass(pass.expansion), AF_INET, ID_IP_ADDRESS);
        /* Releases differ in whether ENABLE_IPV4 = false discards the earlier address. */
        if (earlier.status != IDENTITY_ABSENT)
            ipv4 = parse_literal_address(pass, read_interface(pass)).ptr
                       ? earlier
                       : make_unknown(STR("ENABLE_IPV4 as the root file sets it"));
    }
    if (ipv4.status == IDENTITY_KNOWN)
        return ipv4;
    if (ipv4.status == IDENTITY_ABSENT || is_ipv6_only_host(pass)) {
        IdentityValue ipv6 = select_address(pass, AF_INET6, ID_IP_ADDRESS);
        if (ipv6.status != IDENTITY_ABSENT)
            return ipv6;
    }
    bool is_fact_missing = !ipv4.text.len || predefined_find_id(ipv4.text) != ID_NONE;
    return is_fact_missing ? make_unknown(predefined_get_name(ID_IP_ADDRESS)) : ipv4;
}

/* Returns the highest rank that `address` may have. */
static int get_max_rank(IdentityValue address)
{
    if (address.status == IDENTITY_KNOWN)
        return (int)address_get_rank(get_family(address.text), address.text);
    return address.status == IDENTITY_ABSENT ? -1 : ADDRESS_PUBLIC;
}

/* Returns the address of the highest rank, and among equals the IPv4 one; a NULL ptr if unknown. */
static Str select_best_address(Pass pass)
{
    IdentityValue ipv4 = select_address(pass, AF_INET, ID_IP_ADDRESS);
    IdentityValue ipv6 = select_address(pass, AF_INET6, ID_IP_ADDRESS);
    IdentityValue best = get_max_rank(ipv4) >= get_max_rank(ipv6) ? ipv4 : ipv6;
    return best.status == IDENTITY_KNOWN ? best.text : (Str){};
}

static Str replace_characters(Arena *arena, Str text, Str characters, char replacement)
{
    char *copy = arena_copy_c_string(arena, text);
    for (size_t i = 0; i < text.len; i++)
        copy[i] = str_has_char(characters, copy[i]) ? replacement : copy[i];
    return (Str){copy, text.len};
}

/* Returns a given HOSTNAME that is an address with hyphens, such as 10-0-0-5, or a NULL ptr. */
static Str read_given_address_label(Pass pass)
{
    Config *config = pass.expansion->config;
    pass.expansion->value.flags |= VALUE_FROM_FACTS;
    const Fact *fact = facts_get(config->facts, predefined_get_name(ID_HOSTNAME));
    bool is_address =
        fact && fact->origin != FACT_DETECTED &&
        (is_ip_address(replace_characters(config->scratch, fact->value, STR("-"), '.')) ||
         is_ip_address(replace_characters(config->scratch, fact->value, STR("-"), ':')));
    return is_address ? read_fact(pass, ID_HOSTNAME).text : (Str){};
}

/* Under NO_DNS, the name is the best address with hyphens, in DEFAULT_DOMAIN_NAME. */
static IdentityValue compute_address_name(Pass pass)
{
    Arena *arena = pass.expansion->config->scratch;
    const IdentityValue unknown =
        make_unknown(STR("the name that NO_DNS makes from the host's address"));
    Str domain = read_setting(pass, STR("DEFAULT_DOMAIN_NAME"), STR(""));
    Str address = select_best_address(pass);
    Str label = address.len ? replace_characters(arena, address, STR(".:"), '-')
                            : read_given_address_label(pass);
    if (!domain.len)
        pass.expansion->value.flags |= VALUE_MAY_BE_EMPTY;
    if (!domain.len || !label.len)
        return unknown;
    Str name = STR_JOIN(arena, label.ptr[0] == '-' ? STR("0") : STR(""), label, STR("."), domain);
    return name.len <= MAX_ADDRESS_NAME_LENGTH ? make_known(name) : unknown;
}

/* With a protocol disabled, HTCondor resolves the node name in the other protocol only. */
static IdentityValue compute_resolved_name(Pass pass, FactId id)
{
    BooleanSetting ipv4 = read_protocol_setting(pass, AF_INET);
    BooleanSetting ipv6 = read_protocol_setting(pass, AF_INET6);
    IdentityValue name = read_fact(pass, id);
    const IdentityValue unknown =
        make_unknown(STR("the name that the host has with IPv4 or IPv6 disabled"));
    const int families[] = {AF_INET, AF_INET6};
    const BooleanSetting other_protocol[] = {ipv6, ipv6 == SETTING_FALSE ? SETTING_OTHER : ipv4};
    for (size_t i = 0; name.status == IDENTITY_KNOWN && i < COUNT(families); i++) {
        if (other_protocol[i] != SETTING_FALSE && other_protocol[i] != SETTING_UNKNOWN)
            continue;
        Str resolved = facts_resolve_name(pass.expansion->config->facts, id, families[i]);
        if (!resolved.ptr ||
            (other_protocol[i] == SETTING_UNKNOWN && !str_equal(resolved, name.text)))
            return unknown;
        name.text = resolved;
    }
    return name;
}

/* Returns the name before it is shortened or given the default domain. */
static IdentityValue compute_base_name(Pass pass, FactId id)
{
    Str name = read_setting(pass, STR("NETWORK_HOSTNAME"), STR(""));
    if (name.len)
        return make_known(name);
    BooleanSetting no_dns = expansion_read_boolean(pass.expansion, pass.order, STR("NO_DNS"));
    if (!name.ptr || no_dns == SETTING_UNKNOWN)
        return make_unknown(predefined_get_name(id));
    return no_dns == SETTING_TRUE ? compute_address_name(pass) : compute_resolved_name(pass, id);
}

static IdentityValue compute_host_name(Pass pass, FactId id)
{
    IdentityValue name = compute_base_name(pass, id);
    if (name.status != IDENTITY_KNOWN)
        return name;
    size_t dot = str_find_char(name.text, '.');
    if (id == ID_HOSTNAME || dot != STR_NONE)
        return id == ID_HOSTNAME ? make_known(str_slice(name.text, 0, dot)) : name;
    Str domain = read_setting(pass, STR("DEFAULT_DOMAIN_NAME"), STR(""));
    if (!domain.ptr)
        return make_unknown(predefined_get_name(id));
    Str separator = !domain.len || domain.ptr[0] == '.' ? STR("") : STR(".");
    return make_known(STR_JOIN(pass.expansion->config->scratch, name.text, separator, domain));
}

IdentityValue compute_identity_macro(Expansion *expansion, const Assignment *assignment, FactId id)
{
    Pass pass = assignment->origin->uses_root_settings
                    ? get_root_pass(expansion)
                    : (Pass){expansion, assignment->origin->assignment_index};
    if (id == ID_HOSTNAME || id == ID_FULL_HOSTNAME)
        return compute_host_name(pass, id);
    if (!table_has_network_knob(expansion->config, expansion->view->table))
        return read_fact(pass, id);
    expansion->value.flags |= VALUE_FROM_FACTS;
    if (id == ID_IPV4_ADDRESS || id == ID_IPV6_ADDRESS)
        return select_address(pass, id == ID_IPV4_ADDRESS ? AF_INET : AF_INET6, id);
    IdentityValue address = select_main_address(pass);
    if (id == ID_IP_ADDRESS || address.status != IDENTITY_KNOWN)
        return address;
    return make_known(get_family(address.text) == AF_INET6 ? STR("true") : STR("false"));
}
