#include "host/derive.h"

#include "base/buf.h"

#include <limits.h>

#define NO_VALUE ((Str){})

/* The first row whose words all occur in a description names the distribution. */
static const struct {
    char word[14], other_word[6], name[12];
} distributions[] = {
    {"red", "hat", "RedHat"},
    {"fedora", "", "Fedora"},
    {"ubuntu", "", "Ubuntu"},
    {"debian", "", "Debian"},
    {"scientific", "cern", "SLCern"},
    {"scientific", "slf", "SLFermi"},
    {"scientific", "", "SL"},
    {"centos", "", "CentOS"},
    {"rocky", "", "Rocky"},
    {"almalinux", "", "AlmaLinux"},
    {"amazon linux", "", "AmazonLinux"},
    {"opensuse", "", "openSUSE"},
    {"suse", "", "SUSE"},
};

static bool has_keyword(Str description, const char *word)
{
    return !*word || str_find_nocase(description, str_from_c(word)) != STR_NONE;
}

Str identify_distribution(Str description)
{
    for (size_t i = 0; i < COUNT(distributions); i++)
        if (has_keyword(description, distributions[i].word) &&
            has_keyword(description, distributions[i].other_word))
            return str_from_c(distributions[i].name);
    return STR("LINUX");
}

/* The derivations are valid only for the names of Linux distributions. */
static bool is_linux_name(Str name)
{
    for (size_t i = 0; i < COUNT(distributions); i++)
        if (str_equal(name, str_from_c(distributions[i].name)))
            return true;
    return str_equal(name, STR("LINUX"));
}

Str format_integer(Arena *arena, int64_t number)
{
    Buf text = {.arena = arena};
    buf_add_int(&text, number);
    return buf_finish(&text);
}

static size_t count_leading_chars(Str text, bool digits)
{
    size_t count = 0;
    while (count < text.len && is_digit(text.ptr[count]) == digits)
        count++;
    return count;
}

/* Returns 100 times the integer part of the first number, plus up to two digits after its dot. */
static int64_t parse_version_number(Str description)
{
    Str rest = str_skip(description, count_leading_chars(description, false));
    size_t length = count_leading_chars(rest, true);
    int64_t major, minor = 0;
    if (!str_parse_int(str_slice(rest, 0, length), &major) || major >= INT_MAX / 100)
        return 0;
    Str fraction = str_slice(rest, length + 1, length + 3);
    if (fraction.len && rest.ptr[length] == '.' &&
        !str_parse_int(str_slice(fraction, 0, count_leading_chars(fraction, true)), &minor))
        minor = 0;
    return major * 100 + minor;
}

static Str copy_input(const DerivationInputs *inputs)
{
    return inputs->first;
}

static Str derive_short_hostname(const DerivationInputs *inputs)
{
    Str label = str_slice(inputs->first, 0, str_find_char(inputs->first, '.'));
    return label.len ? label : (Str){};
}

static Str derive_architecture(const DerivationInputs *inputs)
{
    if (!inputs->first.len)
        return (Str){};
    static const char renamed[][2][7] = {
        {"x86_64", "X86_64"}, {"amd64", "X86_64"}, {"i386", "INTEL"}, {"i486", "INTEL"},
        {"i586", "INTEL"},    {"i686", "INTEL"},   {"ia64", "IA64"},  {"ppc", "PPC"},
        {"ppc32", "PPC"},     {"ppc64", "PPC64"},
    };
    for (size_t i = 0; i < COUNT(renamed); i++)
        if (str_equal(inputs->first, str_from_c(renamed[i][0])))
            return str_from_c(renamed[i][1]);
    return inputs->first;
}

static Str derive_linux_opsys(const DerivationInputs *inputs)
{
    return str_equal_nocase(inputs->first, STR("linux")) ? STR("LINUX") : NO_VALUE;
}

static Str copy_linux_name(const DerivationInputs *inputs)
{
    return is_linux_name(inputs->first) ? inputs->first : NO_VALUE;
}

static Str derive_name_from_description(const DerivationInputs *inputs)
{
    return str_equal(inputs->second, STR("LINUX")) ? identify_distribution(inputs->first)
                                                   : NO_VALUE;
}

static Str derive_name_before_version(const DerivationInputs *inputs)
{
    Str name = str_slice(inputs->first, 0, count_leading_chars(inputs->first, false));
    return is_linux_name(name) ? name : NO_VALUE;
}

static Str format_positive_number(Arena *arena, int64_t number)
{
    return number > 0 ? format_integer(arena, number) : NO_VALUE;
}

static Str derive_version_from_description(const DerivationInputs *inputs)
{
    return is_linux_name(inputs->second)
               ? format_positive_number(inputs->arena, parse_version_number(inputs->first))
               : NO_VALUE;
}

static Str derive_major_from_description(const DerivationInputs *inputs)
{
    return is_linux_name(inputs->second)
               ? format_positive_number(inputs->arena, parse_version_number(inputs->first) / 100)
               : NO_VALUE;
}

static Str derive_major_from_version(const DerivationInputs *inputs)
{
    int64_t version;
    return is_linux_name(inputs->second) && str_parse_int(inputs->first, &version)
               ? format_positive_number(inputs->arena, version / 100)
               : NO_VALUE;
}

static Str join_name_and_major(const DerivationInputs *inputs)
{
    return is_linux_name(inputs->first) ? STR_JOIN(inputs->arena, inputs->first, inputs->second)
                                        : NO_VALUE;
}

static Str derive_unversioned_name(const DerivationInputs *inputs)
{
    return parse_version_number(inputs->second) < 100
               ? join_name_and_major(&(DerivationInputs){inputs->arena, inputs->first, STR("0")})
               : NO_VALUE;
}

static Str derive_ipv6_flag(const DerivationInputs *inputs)
{
    return str_has_char(inputs->first, ':') ? STR("true") : STR("false");
}

const Derivation derivations[] = {
    {ID_HOSTNAME, ID_FULL_HOSTNAME, ID_NONE, derive_short_hostname},
    {ID_DETECTED_CORES, ID_DETECTED_CPUS, ID_NONE, copy_input},
    {ID_DETECTED_CPUS, ID_DETECTED_CORES, ID_NONE, copy_input},
    {ID_UNAME_ARCH, ID_UTSNAME_MACHINE, ID_NONE, copy_input},
    {ID_UTSNAME_MACHINE, ID_UNAME_ARCH, ID_NONE, copy_input},
    {ID_ARCH, ID_UNAME_ARCH, ID_NONE, derive_architecture},
    {ID_UNAME_OPSYS, ID_UTSNAME_SYSNAME, ID_NONE, copy_input},
    {ID_UTSNAME_SYSNAME, ID_UNAME_OPSYS, ID_NONE, copy_input},
    {ID_OPSYS, ID_UNAME_OPSYS, ID_NONE, derive_linux_opsys},
    {ID_OPSYSLEGACY, ID_OPSYS, ID_NONE, derive_linux_opsys},
    {ID_OPSYSNAME, ID_OPSYSSHORTNAME, ID_NONE, copy_linux_name},
    {ID_OPSYSNAME, ID_OPSYSANDVER, ID_NONE, derive_name_before_version},
    {ID_OPSYSNAME, ID_OPSYSLONGNAME, ID_OPSYS, derive_name_from_description},
    {ID_OPSYSSHORTNAME, ID_OPSYSNAME, ID_NONE, copy_linux_name},
    {ID_OPSYSVER, ID_OPSYSLONGNAME, ID_OPSYSNAME, derive_version_from_description},
    {ID_OPSYSMAJORVER, ID_OPSYSANDVER, ID_OPSYSNAME, derive_major_from_description},
    {ID_OPSYSMAJORVER, ID_OPSYSVER, ID_OPSYSNAME, derive_major_from_version},
    {ID_OPSYSANDVER, ID_OPSYSSHORTNAME, ID_OPSYSMAJORVER, join_name_and_major},
    {ID_OPSYSANDVER, ID_OPSYSSHORTNAME, ID_OPSYSLONGNAME, derive_unversioned_name},
    {ID_IP_ADDRESS_IS_IPV6, ID_IP_ADDRESS, ID_NONE, derive_ipv6_flag},
    {ID_NONE, ID_NONE, ID_NONE, nullptr},
};
