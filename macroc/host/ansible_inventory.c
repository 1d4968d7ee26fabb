#include "host/ansible_inventory.h"

#include "host/host_source.h"

/* Bounds the sum over all hosts of their groups, and of the edges between those. */
constexpr size_t MAX_MEMBERSHIPS = 16 << 20;

typedef struct {
    HostSource *source;
    Arena *arena;
    const Source *original;
    Inventory *inventory;
    Map groups, hosts; /* by case-sensitive name */
    InventoryGroup *all;
    size_t membership_count;
} InventoryReader;

static char normalize_group_char(char c)
{
    return is_word_char(c) ? c : '_';
}

bool is_fact_of_group(Str fact_name, Str group_name)
{
    Str suffix = str_skip(fact_name, strlen(GROUP_FACT_PREFIX));
    bool is_equal = suffix.len == group_name.len;
    for (size_t i = 0; is_equal && i < suffix.len; i++)
        is_equal = lowercase_char(suffix.ptr[i]) ==
                   lowercase_char(normalize_group_char(group_name.ptr[i]));
    return is_equal;
}

/* Copies the text of `node` into the redacted source, and returns its span there. */
static Span restore_text(const InventoryReader *reader, const YamlNode *node)
{
    Span span = node_get_span(reader->inventory->source, node);
    memcpy((char *)span.source->text.ptr + span.start, reader->original->text.ptr + span.start,
           span.end - span.start);
    return span;
}

static InventoryGroup *intern_group(InventoryReader *reader, const YamlNode *key)
{
    MapEntry *entry = map_ensure_entry(&reader->groups, key->text);
    if (entry->value)
        return entry->value;
    Buf fact_name = {.arena = reader->arena};
    buf_add(&fact_name, STR(GROUP_FACT_PREFIX));
    for (size_t i = 0; i < key->text.len; i++)
        buf_add_char(&fact_name, normalize_group_char(key->text.ptr[i]));
    InventoryGroup fields = {key->text, buf_finish(&fact_name), restore_text(reader, key),
                             .priority = 1};
    InventoryGroup *group = entry->value = NEW(reader->arena, InventoryGroup);
    *group = fields;
    map_put(&reader->inventory->groups_by_fact_name, group->fact_name, group);
    return group;
}

static InventoryHost *intern_host(InventoryReader *reader, const YamlNode *key)
{
    MapEntry *entry = map_ensure_entry(&reader->hosts, key->text);
    if (!entry->value) {
        InventoryHost *host = entry->value = NEW(reader->arena, InventoryHost);
        *host = (InventoryHost){reader->inventory, .key = key};
    }
    return entry->value;
}

/* Returns `node` if it is of `kind`. Otherwise returns NULL, after an error unless it is absent. */
static const YamlNode *require_kind(InventoryReader *reader, const YamlNode *node, YamlKind kind)
{
    FactValidator *validator = &reader->source->validator;
    if (!node || node->kind == kind)
        return node;
    if (node->kind != YAML_IS_NULL && validator->error_count < MAX_FACT_ERRORS)
        validator_report_error(validator, (Span){validator->source, node->start, node->start},
                               "invalid Ansible inventory: expected %s, but found %s",
                               yaml_get_kind_name(kind), yaml_get_kind_name(node->kind));
    return nullptr;
}

/* Returns the name in the item `node`, or NULL. Ansible wraps text that came from a plugin. */
static const YamlNode *read_name(InventoryReader *reader, const YamlNode *node)
{
    const YamlNode *wrapped = yaml_get_member(node, "__ansible_unsafe");
    return require_kind(reader, wrapped ? wrapped : node, YAML_IS_SCALAR);
}

static void read_group(InventoryReader *reader, YamlPair pair)
{
    InventoryGroup *group = intern_group(reader, pair.key);
    /* A script may write a group as the list of its hosts. */
    const YamlNode *hosts =
        pair.value->kind == YAML_IS_LIST
            ? pair.value
            : require_kind(
                  reader,
                  yaml_get_member(require_kind(reader, pair.value, YAML_IS_MAPPING), "hosts"),
                  YAML_IS_LIST);
    const YamlNode *children =
        require_kind(reader, yaml_get_member(pair.value, "children"), YAML_IS_LIST);
    group->variables = require_kind(reader, yaml_get_member(pair.value, "vars"), YAML_IS_MAPPING);
    const YamlNode *priority = yaml_get_member(group->variables, "ansible_group_priority"), *name;
    if (priority && !str_parse_int(priority->text, &group->priority))
        group->priority = 1;
    for (size_t i = 0; hosts && i < hosts->count; i++) {
        InventoryHost *host =
            (name = read_name(reader, hosts->items[i])) ? intern_host(reader, name) : nullptr;
        if (host)
            VEC_PUSH(reader->arena, &host->groups, group);
    }
    for (size_t i = 0; children && i < children->count; i++) {
        InventoryGroup *child =
            (name = read_name(reader, children->items[i])) ? intern_group(reader, name) : nullptr;
        if (child)
            VEC_PUSH(reader->arena, &child->parents, group);
    }
}

/* Sets the depth of each group, in topological order (Kahn's algorithm). Reports a cycle. */
static void compute_depths(InventoryReader *reader)
{
    const Map *groups = &reader->groups;
    InventoryGroups sorted = {}; /* children first */
    for (size_t i = 0; i < groups->count; i++) {
        InventoryGroup *group = groups->entries[i].value;
        if (!group->parents.count && group != reader->all)
            VEC_PUSH(reader->arena, &group->parents, reader->all);
        VEC_EACH (parent, &group->parents)
            (*parent)->child_count++;
    }
    for (size_t i = 0; i < groups->count; i++)
        if (!((InventoryGroup *)groups->entries[i].value)->child_count)
            VEC_PUSH(reader->arena, &sorted, groups->entries[i].value);
    for (size_t i = 0; i < sorted.count; i++)
        VEC_EACH (parent, &sorted.items[i]->parents)
            if (!--(*parent)->child_count)
                VEC_PUSH(reader->arena, &sorted, *parent);
    if (sorted.count < groups->count)
        validator_report_error(&reader->source->validator, (Span){reader->inventory->source, 0, 0},
                               "invalid Ansible inventory: a group is its own descendant");
    for (size_t i = sorted.count; i--;)
        VEC_EACH (parent, &sorted.items[i]->parents)
            if ((*parent)->depth >= sorted.items[i]->depth)
                sorted.items[i]->depth = (*parent)->depth + 1;
}

static int compare_precedence(const void *left, const void *right)
{
    const InventoryGroup *a = *(InventoryGroup *const *)left, *b = *(InventoryGroup *const *)right;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    if (a->priority != b->priority)
        return a->priority < b->priority ? -1 : 1;
    return str_compare(a->name, b->name);
}

static void add_memberships(InventoryReader *reader, InventoryHost *host, InventoryGroups groups)
{
    reader->membership_count += groups.count;
    VEC_EACH (group, &groups) {
        if ((*group)->mark != host)
            VEC_PUSH(reader->arena, &host->groups, *group);
        (*group)->mark = host;
    }
}

/* Replaces the groups of `host` with their transitive closure, by a breadth-first search. */
static void add_ancestors(InventoryReader *reader, InventoryHost *host)
{
    InventoryGroups direct = host->groups;
    host->groups = (InventoryGroups){};
    add_memberships(reader, host, direct.count ? direct : (InventoryGroups){&reader->all, 1, 1});
    for (size_t i = 0; i < host->groups.count; i++)
        add_memberships(reader, host, host->groups.items[i]->parents);
    VEC_SORT(&host->groups, compare_precedence);
}

/* Orders map entries by groups, then by name. Hosts with the same groups can share a loaded
 * configuration, and the cache of those is small. */
static int compare_hosts(const void *left, const void *right)
{
    const InventoryHost *a = ((const MapEntry *)left)->value, *b = ((const MapEntry *)right)->value;
    for (size_t i = 0; i < a->groups.count && i < b->groups.count; i++)
        if (a->groups.items[i] != b->groups.items[i])
            return str_compare(a->groups.items[i]->name, b->groups.items[i]->name);
    if (a->groups.count != b->groups.count)
        return a->groups.count < b->groups.count ? -1 : 1;
    return str_compare(a->key->text, b->key->text);
}

static void add_hosts(InventoryReader *reader)
{
    Map *hosts = &reader->hosts; /* sorting invalidates its index */
    for (size_t i = 0; i < hosts->count; i++) {
        add_ancestors(reader, hosts->entries[i].value);
        if (reader->membership_count > MAX_MEMBERSHIPS) {
            validator_report_error(
                &reader->source->validator, (Span){reader->inventory->source, 0, 0},
                "the inventory exceeds the limit of 16,777,216 group memberships");
            return;
        }
    }
    if (hosts->count)
        qsort(hosts->entries, hosts->count, sizeof *hosts->entries, compare_hosts);
    for (size_t i = 0; i < hosts->count; i++) {
        const InventoryHost *host = hosts->entries[i].value;
        HostEntry entry = {host->key->text, restore_text(reader, host->key), ENTRY_INVENTORY,
                           .inventory_host = host};
        if (!host_source_add_entry(reader->source, entry))
            return;
    }
}

void host_source_read_inventory(HostSource *source, const Source *original, const YamlNode *root,
                                bool has_private_variables)
{
    Arena *arena = source->arena;
    Map empty = {.arena = arena, .is_case_sensitive = true};
    InventoryReader reader = {source, arena,         original, NEW(arena, Inventory),
                              empty,  .hosts = empty};
    Source *variable_source = NEW(arena, Source);
    *variable_source = *source->validator.source;
    variable_source->mode &= has_private_variables ? 0600 : 07777;
    *reader.inventory = (Inventory){source->validator.source, variable_source, {.arena = arena}};
    source->inventory = reader.inventory;
    reader.all = intern_group(&reader, &(YamlNode){.text = STR("all")});
    for (size_t i = 0; root->kind == YAML_IS_MAPPING && i < root->count; i++)
        if (!str_equal(root->pairs[i].key->text, STR("_meta")))
            read_group(&reader, root->pairs[i]);
    const YamlNode *hosts = require_kind(
        &reader, yaml_get_member(yaml_get_member(root, "_meta"), "hostvars"), YAML_IS_MAPPING);
    for (size_t i = 0; hosts && i < hosts->count; i++)
        intern_host(&reader, hosts->pairs[i].key)->variables =
            require_kind(&reader, hosts->pairs[i].value, YAML_IS_MAPPING);
    compute_depths(&reader);
    if (!source->validator.error_count)
        add_hosts(&reader);
}
