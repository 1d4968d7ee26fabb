/* A pool from the output of condor_status: the ads of one Machine are merged into one host. */
#include "host/ad_reader.h"
#include "host/host_source.h"

typedef struct {
    YamlNode ad;
    VEC(YamlPair) pairs;
} MergedAd;

/* Returns the node that names the host of `ad`, or NULL. The Name of another kind of ad, such as
 * a submitter's, has a domain after the `@`. */
static const YamlNode *find_host_node(const YamlNode *ad)
{
    const YamlNode *machine = yaml_get_member(ad, "Machine"), *type = yaml_get_member(ad, "MyType");
    if (machine || (type && !list_has_item(STR("Machine Slot StartD DaemonMaster"), type->text)))
        return machine;
    return yaml_get_member(ad, "Name");
}

/* Copies the attributes of `ad` that `merged` does not have. */
static void merge_ad(Arena *arena, MergedAd *merged, const YamlNode *ad)
{
    for (size_t i = 0; i < ad->count; i++) {
        bool is_present = false;
        VEC_EACH (pair, &merged->pairs)
            is_present |= pair->key == ad->pairs[i].key;
        if (is_present)
            continue;
        YamlNode *value = NEW(arena, YamlNode);
        *value = *ad->pairs[i].value;
        value->text = arena_copy(arena, value->text);
        VEC_PUSH(arena, &merged->pairs, (YamlPair){ad->pairs[i].key, value});
    }
    merged->ad = (YamlNode){YAML_IS_MAPPING, .count = (uint32_t)merged->pairs.count,
                            .pairs = merged->pairs.items};
}

/* Returns false if reading must stop. */
static bool add_ad(HostSource *source, Map *hosts, const YamlNode *ad)
{
    const Source *file = source->validator.source;
    const YamlNode *node = find_host_node(ad);
    if (!node && yaml_get_member(ad, "MyType") && yaml_get_member(ad, "Name"))
        return true;
    if (!node) {
        validator_report_error(&source->validator, node_get_span(file, ad),
                               "this ad is missing the attribute Machine");
        return false;
    }
    Str name = str_skip(node->text, str_find_last_char(node->text, '@') + 1);
    MergedAd *merged = map_get(hosts, name);
    if (!merged) {
        merged = NEW(source->arena, MergedAd);
        VEC_RESERVE(source->arena, &merged->pairs, ad->count);
        name = arena_copy(source->arena, name);
        map_put(hosts, name, merged);
        if (!host_source_add_entry(source, (HostEntry){name, node_get_span(file, node), ENTRY_AD,
                                                       .mapping = &merged->ad}))
            return false;
    }
    merge_ad(source->arena, merged, ad);
    return true;
}

void host_source_read_ads(HostSource *source)
{
    const Source *file = source->validator.source;
    AdReader reader = ad_reader_open(source->arena, file->text);
    Arena *scratch = arena_create_child(source->arena);
    Map hosts = {.arena = source->arena};
    arena_alloc_bytes(scratch, 1); /* retains the first block */
    ArenaMark mark = arena_get_mark(scratch);
    for (const YamlNode *ad;
         (ad = ad_reader_read_next(&reader, scratch)) && add_ad(source, &hosts, ad);)
        arena_rewind(scratch, mark);
    if (reader.error.message.len)
        validator_report_error(&source->validator,
                               (Span){file, reader.error.start, reader.error.end}, "%.*s",
                               STR_ARG(reader.error.message));
    arena_free(scratch);
}
