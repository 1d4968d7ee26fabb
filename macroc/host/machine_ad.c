#include "host/machine_ad.h"

#include "base/utf8.h"
#include "host/predefined.h"

static const struct {
    char attribute[16];
    FactId id;
} detected_attributes[] = {
    {"Arch", ID_ARCH},
    {"CondorVersion", ID_CONDOR_VERSION},
    {"DetectedCpus", ID_DETECTED_CORES},
    {"DetectedMemory", ID_DETECTED_MEMORY},
    {"Machine", ID_FULL_HOSTNAME},
    {"OpSys", ID_OPSYS},
    {"OpSysAndVer", ID_OPSYSANDVER},
    {"OpSysLegacy", ID_OPSYSLEGACY},
    {"OpSysLongName", ID_OPSYSLONGNAME},
    {"OpSysMajorVer", ID_OPSYSMAJORVER},
    {"OpSysName", ID_OPSYSNAME},
    {"OpSysShortName", ID_OPSYSSHORTNAME},
    {"OpSysVer", ID_OPSYSVER},
    {"UtsnameMachine", ID_UTSNAME_MACHINE},
    {"UtsnameNodename", ID_UTSNAME_NODENAME},
    {"UtsnameRelease", ID_UTSNAME_RELEASE},
    {"UtsnameSysname", ID_UTSNAME_SYSNAME},
    {"UtsnameVersion", ID_UTSNAME_VERSION},
};

static const char typical_attributes[][16] = {"Cpus",   "DetectedCpus", "DetectedMemory",
                                              "Memory", "MyAddress",    "SlotID",
                                              "Start",  "TotalCpus",    "TotalMemory"};

Str machine_ad_get_attribute_name(size_t index)
{
    if (index < COUNT(detected_attributes))
        return str_from_c(detected_attributes[index].attribute);
    index -= COUNT(detected_attributes);
    if (index < COUNT(typical_attributes))
        return str_from_c(typical_attributes[index]);
    index -= COUNT(typical_attributes);
    return index > 1 ? STR("") : index ? STR("Name") : STR("MyType");
}

bool is_machine_ad(const YamlNode *node)
{
    const YamlNode *type = yaml_get_member(node, "MyType");
    if (type)
        return list_has_item(STR("Machine Slot StartD StartDaemon DaemonMaster Scheduler Collector "
                                 "Negotiator Submitter Job"),
                             type->text);
    /* The output of -attributes may have no MyType. Letter case distinguishes attributes from
     * facts. */
    if (!yaml_get_member(node, "Machine") && !yaml_get_member(node, "Name"))
        return false;
    for (size_t i = 0; i < COUNT(typical_attributes); i++)
        if (yaml_get_member(node, typical_attributes[i]))
            return true;
    return false;
}

/* Returns the number in "$CondorVersion: 25.7.2 2026-01-01 $", or `text` if it has no such prefix.
 */
static Str extract_version(Str text)
{
    Str rest = text, word;
    return str_next_item(&rest, &word) && str_equal(word, STR("$CondorVersion:")) &&
                   str_next_item(&rest, &word)
               ? word
               : text;
}

/* Reports an error and returns false if the value of `fact` is not UTF-8, which a facts file could
 * not represent. */
static bool check_encoding(FactValidator *validator, const Fact *fact)
{
    for (Str rest = fact->value; rest.len;) {
        uint32_t code;
        size_t length = utf8_decode(rest, &code);
        if (!length) {
            validator_report_error(validator, fact->span, "the value of %.*s is not UTF-8 text",
                                   STR_ARG(fact->name));
            return false;
        }
        rest = str_skip(rest, length);
    }
    return true;
}

size_t machine_ad_load(FactValidator *validator, Facts *facts, const YamlNode *ad)
{
    size_t fact_count = 0;
    for (size_t i = 0; i < COUNT(detected_attributes); i++) {
        const YamlNode *value = yaml_get_member(ad, detected_attributes[i].attribute);
        if (!value || value->kind != YAML_IS_SCALAR)
            continue;
        FactId id = detected_attributes[i].id;
        Fact fact = {predefined_get_name(id),
                     id == ID_CONDOR_VERSION ? extract_version(value->text) : value->text, true,
                     FACT_FILE, node_get_span(validator->source, value)};
        if (check_encoding(validator, &fact) &&
            check_fact_value(validator, fact.name, fact.value, fact.span))
            facts_set(facts, fact);
        fact_count++;
    }
    return fact_count;
}

/* Returns the ad's Machine, or else the host in its Name; empty if it has neither. */
static Str get_host_name(const YamlNode *ad)
{
    const YamlNode *name = yaml_get_member(ad, "Machine");
    name = name ? name : yaml_get_member(ad, "Name");
    return name ? str_skip(name->text, str_find_last_char(name->text, '@') + 1) : STR("");
}

bool machine_ads_load(FactValidator *validator, Facts *facts, const YamlNode *root)
{
    bool is_list = root->kind == YAML_IS_LIST;
    const YamlNode *const *ads = is_list ? root->items : &root;
    size_t ad_count = is_list ? root->count : 1, fact_count = 0;
    if (!ad_count || !is_machine_ad(ads[0]))
        return false;
    for (size_t i = 0; i < ad_count && !validator->error_count; i++) {
        if (str_equal_nocase(get_host_name(ads[i]), get_host_name(ads[0])))
            fact_count += machine_ad_load(validator, facts, ads[i]);
        else
            finding_add_help(validator_report_error(
                                 validator, node_get_span(validator->source, ads[i]),
                                 "a facts file describes one host, and this ad is of another"),
                             "select one host with `condor_status -json HOST`");
    }
    if (!fact_count && !validator->error_count)
        validator_report_error(
            validator, node_get_span(validator->source, root),
            "this ClassAd has no detected attribute, such as Machine or DetectedMemory");
    return true;
}
