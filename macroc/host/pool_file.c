/* macroc's own pool format: a YAML or JSON mapping with `defaults` and `hosts`. */
#include "host/host_source.h"

static void check_defaults(FactValidator *validator, YamlPair section)
{
    check_fact_mapping(validator, section.value, section.key);
    for (size_t i = 0; section.value->kind == YAML_IS_MAPPING && i < section.value->count; i++) {
        const YamlNode *key = section.value->pairs[i].key;
        FactId id = predefined_find_id(key->text);
        if (id == ID_HOSTNAME || id == ID_FULL_HOSTNAME)
            validator_report_error(validator, node_get_span(validator->source, key),
                                   "%.*s cannot have a default: each host's name gives it",
                                   STR_ARG(key->text));
    }
}

/* `facts` may be NULL. Returns false if reading must stop. */
static bool add_host(HostSource *source, const YamlNode *name, const YamlNode *facts)
{
    if (facts)
        check_fact_mapping(&source->validator, facts, name);
    return host_source_add_entry(source, (HostEntry){name->text,
                                                     node_get_span(source->validator.source, name),
                                                     ENTRY_FACTS, .mapping = facts});
}

static bool add_hosts_of_mapping(HostSource *source, const YamlNode *hosts)
{
    for (size_t i = 0; i < hosts->count; i++)
        if (!add_host(source, hosts->pairs[i].key, hosts->pairs[i].value))
            return false;
    return true;
}

/* An item is `NAME`, `NAME: FACTS`, or a mapping of facts that has a key such as `name`. */
static bool add_list_item(HostSource *source, const YamlNode *item)
{
    if (item->kind != YAML_IS_MAPPING)
        return add_host(source, item, nullptr);
    for (size_t i = 0; i < item->count; i++) {
        YamlPair pair = item->pairs[i];
        if (pair.value->kind != YAML_IS_SCALAR || !is_host_name_key(pair.key->text))
            continue;
        YamlPair *pairs = NEW_ARRAY(source->arena, YamlPair, item->count);
        memcpy(mempcpy(pairs, item->pairs, i * sizeof pair), item->pairs + i + 1,
               (item->count - i - 1) * sizeof pair);
        YamlNode *facts = NEW(source->arena, YamlNode);
        *facts = (YamlNode){YAML_IS_MAPPING, .count = item->count - 1, .pairs = pairs};
        return add_host(source, pair.value, facts);
    }
    return add_hosts_of_mapping(source, item);
}

static bool read_hosts(HostSource *source, const YamlNode *hosts)
{
    if (hosts->kind == YAML_IS_SCALAR) {
        finding_add_help(validator_report_error(&source->validator,
                                                node_get_span(source->validator.source, hosts),
                                                "`hosts` is a single value, but must be a list of "
                                                "names or a mapping of names to facts"),
                         "write each host as `node1.example.org: {DETECTED_CPUS: 16}`");
        return false;
    }
    for (size_t i = 0; hosts->kind == YAML_IS_LIST && i < hosts->count; i++)
        if (!add_list_item(source, hosts->items[i]))
            return false;
    return hosts->kind != YAML_IS_MAPPING || add_hosts_of_mapping(source, hosts);
}

static bool read_section(HostSource *source, YamlPair section)
{
    FactValidator *validator = &source->validator;
    Str key = section.key->text;
    if (str_equal(key, STR("hosts")))
        return read_hosts(source, section.value);
    if (str_equal(key, STR("defaults"))) {
        source->defaults = section.value;
        check_defaults(validator, section);
    } else if (str_equal(key, STR(FORMAT_KEY))) {
        check_format_version(validator, section.value);
    } else if (!str_has_prefix(key, STR("x-")) && !str_has_prefix(key, STR("."))) {
        Str truncated = format_excerpt(validator->findings->arena, key);
        finding_add_help(validator_report_error(validator,
                                                node_get_span(validator->source, section.key),
                                                "a pool has `defaults` and `hosts`, but no `%.*s`",
                                                STR_ARG(truncated)),
                         "start a key with `x-` if it only contains anchors");
    }
    return validator->error_count < MAX_FACT_ERRORS;
}

void host_source_read_pool_file(HostSource *source, const YamlNode *root)
{
    bool can_continue = root->kind == YAML_IS_MAPPING || read_hosts(source, root);
    for (size_t i = 0; can_continue && root->kind == YAML_IS_MAPPING && i < root->count; i++)
        can_continue = read_section(source, root->pairs[i]);
    if (!source->host_count && !source->validator.error_count)
        validator_report_error(&source->validator, (Span){source->validator.source, 0, 0},
                               "the pool %s has no hosts under `hosts:`", source->path.ptr);
}
