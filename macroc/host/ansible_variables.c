#include "host/ansible_variables.h"

#include "base/limits.h"
#include "host/ansible_inventory.h"
#include "release/catalog.h"

/* Returns the literal text of `node`, or a NULL ptr for a template, a vault value or a collection.
 */
static Str get_literal_text(const YamlNode *node)
{
    const YamlNode *unsafe = yaml_get_member(node, "__ansible_unsafe"); /* is never rendered */
    node = unsafe ? unsafe : node;
    Str text = node->text;
    bool is_template = str_find(text, STR("{{")) != STR_NONE ||
                       str_find(text, STR("{%")) != STR_NONE ||
                       str_find(text, STR("{#")) != STR_NONE;
    bool is_literal = node->kind == YAML_IS_SCALAR && (unsafe || !is_template) &&
                      !str_has_prefix(str_trim_left(text), STR("$ANSIBLE_VAULT;")) &&
                      !str_has_char(text, '\0');
    return is_literal ? (Str){text.len ? text.ptr : "", text.len} : (Str){};
}

/* Returns the items of `list` as an HTCondor list, or a NULL ptr if one is not a literal. */
static Str join_items(Arena *arena, const YamlNode *list)
{
    Buf joined = {.arena = arena};
    for (size_t i = 0; i < list->count; i++) {
        Str item = get_literal_text(list->items[i]);
        if (!item.ptr)
            return item;
        buf_add(&joined, i ? STR(", ") : STR(""));
        buf_add(&joined, item);
    }
    return buf_get_str(&joined);
}

static Fact convert_variable(Arena *arena, const InventoryHost *host, YamlPair pair)
{
    Str text = pair.value->kind == YAML_IS_LIST ? join_items(arena, pair.value)
                                                : get_literal_text(pair.value);
    bool is_known = text.ptr && text.len <= LIMIT_VALUE_BYTES;
    return (Fact){pair.key->text, is_known ? text : STR(""), is_known, FACT_FILE,
                  node_get_span(host->inventory->variable_source, pair.key)};
}

typedef bool VariableFilter(const void *context, Str name);

/* Returns a case-sensitive map from the name of each variable of `host` that passes `filter` to
 * its YamlPair of the highest precedence. */
static Map collect_variables(Arena *arena, const InventoryHost *host, VariableFilter *filter,
                             const void *context)
{
    Map variables = {.arena = arena, .is_case_sensitive = true};
    for (size_t level = 0; level <= host->groups.count; level++) {
        const YamlNode *mapping =
            level < host->groups.count ? host->groups.items[level]->variables : host->variables;
        for (size_t i = 0; mapping && i < mapping->count; i++) {
            const YamlPair *pair = &mapping->pairs[i];
            if (!filter(context, pair->key->text))
                continue;
            if (pair->value->kind == YAML_IS_NULL)
                map_remove(&variables, pair->key->text);
            else
                map_put(&variables, pair->key->text, (void *)pair);
        }
    }
    return variables;
}

/* Names such as `arch`, `username` and `condor_version` have other meanings in playbooks, so only
 * HTCondor's own spelling, or a name such as `detected_cpus`, sets a detected fact. */
static bool is_detected_variable(const void *, Str name)
{
    if (name.len && name.ptr[0] >= 'a' && !str_has_prefix(name, STR("detected_")))
        return false;
    FactId id = predefined_find_id(name);
    return id != ID_NONE && (str_has_prefix_nocase(name, STR("DETECTED_")) ||
                             str_equal(name, predefined_get_name(id)));
}

void inventory_host_load_facts(const InventoryHost *host, Facts *facts, FactValidator *validator)
{
    Arena *arena = facts_get_arena(facts);
    Map variables = collect_variables(arena, host, is_detected_variable, nullptr);
    for (size_t i = 0; i < variables.count; i++) {
        Fact fact = convert_variable(arena, host, *(const YamlPair *)variables.entries[i].value);
        if (!fact.is_known || check_fact_value(validator, fact.name, fact.value, fact.span))
            facts_set(facts, fact);
    }
    VEC_EACH (group, &host->groups)
        facts_set(facts, (Fact){(*group)->fact_name, STR("true"), true, FACT_FILE, (*group)->span});
    InventoryLayer layer = {.host = host};
    for (size_t i = 0; i < facts_count_explicit(facts); i++)
        if (!str_has_prefix_nocase(facts_get_explicit(facts, i)->name, STR(GROUP_FACT_PREFIX)))
            VEC_PUSH(arena, &layer.earlier_facts, facts_get_explicit(facts, i));
    VEC_PUSH(arena, &facts_get_inventories(facts)->layers, layer);
}

static bool is_selected_variable(const void *context, Str name)
{
    const ReferencedNames *referenced = context;
    return (referenced ? map_get(&referenced->names, name) != nullptr
                       : name.len && str_skip_class(name, 0, CHAR_WORD) == name.len &&
                             !catalog_find_knob(name, str_hash_nocase(name))) &&
           !fact_is_predefined(name);
}

/* Returns whether a variable of `layer` has precedence over `fact`, which may be NULL. */
static bool can_replace(const InventoryLayer *layer, const Fact *fact)
{
    VEC_EACH (earlier, &layer->earlier_facts)
        if (*earlier == fact)
            return true;
    return !fact || (fact->origin == FACT_OPTION && !fact->is_known);
}

static void apply_layer(Facts *selected, Facts *facts, const InventoryLayer *layer,
                        const ReferencedNames *referenced)
{
    Arena *arena = facts_get_arena(selected);
    Map variables = collect_variables(arena, layer->host, is_selected_variable, referenced);
    Map seen = {.arena = arena};
    for (size_t i = 0; i < variables.count; i++) {
        Fact fact =
            convert_variable(arena, layer->host, *(const YamlPair *)variables.entries[i].value);
        if (!can_replace(layer, facts_get(facts, fact.name)))
            continue;
        /* Two variables whose names differ only in letter case make the fact ambiguous. */
        if (variables.count > 1 && !map_add(&seen, fact.name) &&
            !str_equal(facts_get(selected, fact.name)->value, fact.value))
            fact = (Fact){fact.name, STR(""), false, FACT_FILE, fact.span};
        facts_set(selected, fact);
    }
}

static void set_false_groups(Facts *selected, const Inventory *inventory,
                             const ReferencedNames *referenced)
{
    for (size_t i = 0; referenced && i < referenced->group_names.count; i++) {
        Str name = referenced->group_names.items[i];
        const InventoryGroup *group = map_get(&inventory->groups_by_fact_name, name);
        if (group && !facts_get(selected, name) && !map_get(&referenced->optional_names, name))
            facts_set(selected,
                      (Fact){group->fact_name, STR("false"), true, FACT_FILE, group->span});
    }
}

void referenced_names_add(ReferencedNames *referenced, Str name, bool is_optional)
{
    Arena *arena = referenced->names.arena;
    if (is_optional && !map_get(&referenced->optional_names, name))
        map_put(&referenced->optional_names, arena_copy(arena, name), referenced);
    if (map_get(&referenced->names, name))
        return;
    name = arena_copy(arena, name);
    map_put(&referenced->names, name, referenced);
    if (str_has_prefix_nocase(name, STR(GROUP_FACT_PREFIX)))
        VEC_PUSH(arena, &referenced->group_names, name);
}

ReferencedNames *referenced_names_create(Arena *arena)
{
    ReferencedNames *referenced = NEW(arena, ReferencedNames);
    referenced->names.arena = referenced->optional_names.arena = arena;
    return referenced;
}

Facts *facts_select_variables(Facts *facts, const ReferencedNames *referenced, Arena *arena)
{
    Facts *selected = facts_clone_remote(facts, arena);
    *facts_get_inventories(selected) = (HostInventories){};
    const HostInventories *inventories = facts_get_inventories(facts);
    VEC_EACH (layer, &inventories->layers)
        apply_layer(selected, facts, layer, referenced);
    VEC_EACH (inventory, &inventories->all)
        set_false_groups(selected, *inventory, referenced);
    return selected;
}
