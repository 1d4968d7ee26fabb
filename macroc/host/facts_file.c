#include "host/facts_file.h"

#include "host/ad_reader.h"
#include "host/fact_check.h"
#include "host/inventory.h"
#include "host/machine_ad.h"

/* Sets `facts` from the output of `condor_status -long`. Returns false for any other text. */
static bool load_long_ads(FactValidator *validator, Facts *facts)
{
    Arena *arena = facts_get_arena(facts);
    Str text = validator->source->text;
    if (str_has_prefix(text, STR("{")) || str_find(text, STR(" = ")) == STR_NONE)
        return false;
    AdReader reader = ad_reader_open(arena, text);
    VEC(const YamlNode *) ads = {};
    for (const YamlNode *ad; !reader.is_json && (ad = ad_reader_read_next(&reader, arena));)
        VEC_PUSH(arena, &ads, ad);
    return !reader.error.message.len &&
           machine_ads_load(
               validator, facts,
               &(YamlNode){YAML_IS_LIST, .count = (uint32_t)ads.count, .items = ads.items});
}

/* Reports an error if `root` is the output of ansible-inventory, without quoting its variables. */
static bool reject_ansible_inventory(FactValidator *validator, const YamlNode *root)
{
    if (!yaml_get_member(yaml_get_member(root, "_meta"), "hostvars"))
        return false;
    finding_add_help(
        validator_report_error(validator, (Span){},
                               "%.*s is an Ansible inventory, not the facts of one host",
                               STR_ARG(validator->source->name)),
        "give it with --pool, and choose its host with --host");
    return true;
}

bool facts_load_source(Facts *facts, const Source *source, Findings *findings)
{
    FactValidator validator = {findings, RULE_FACTS, source, 0};
    if (load_long_ads(&validator, facts))
        return !validator.error_count;
    size_t start = inventory_skip_preamble(&validator);
    Document document;
    if (validator.error_count ||
        !document_parse(facts_get_arena(facts), source, start, RULE_FACTS, findings, &document))
        return false;
    if (reject_ansible_inventory(&validator, document.root) ||
        inventory_load(&validator, facts, document.root))
        return !validator.error_count;
    /* A failed `macroc facts > FILE` leaves such a file, which must not be accepted as a host. */
    if (!str_trim(source->text).len)
        validator_report_error(&validator, (Span){source, 0, 0},
                               "the facts file is empty; write {} for none");
    check_fact_mapping(&validator, document.root, document.root);
    if (!validator.error_count)
        facts_set_mapping(facts, source, document.root);
    return !validator.error_count;
}

bool facts_load_file(Facts *facts, Str path, Findings *findings)
{
    const Source *source = source_read(facts_get_arena(facts), path, true, findings);
    return source && facts_load_source(facts, source, findings);
}

bool fact_parse_declaration(Str name, Findings *findings, Fact *fact)
{
    FactValidator validator = {.findings = findings, .rule = RULE_FACTS};
    *fact = (Fact){name, STR(""), false, FACT_OPTION, {}};
    return check_fact_name(&validator, name, (Span){});
}

bool fact_parse_option(Str assignment, Findings *findings, Fact *fact)
{
    FactValidator validator = {.findings = findings, .rule = RULE_FACTS};
    Str name, value = assignment;
    if (!str_split_first(&value, '=', &name)) {
        Str truncated = format_excerpt(findings->arena, assignment);
        validator_report_error(&validator, (Span){}, "--fact takes NAME=VALUE, not `%.*s`",
                               STR_ARG(truncated));
        return false;
    }
    /* `NAME = VALUE` is how HTCondor spells it; otherwise the value stays as typed. */
    if (str_trim(name).len != name.len)
        value = str_trim(value);
    *fact = (Fact){str_trim(name), value, true, FACT_OPTION, {}};
    return check_fact_name(&validator, fact->name, (Span){}) &&
           check_fact_value(&validator, fact->name, value, (Span){});
}
