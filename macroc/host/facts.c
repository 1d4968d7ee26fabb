#include "host/facts.h"

#include "base/map.h"
#include "host/ansible_variables.h"
#include "host/derive.h"
#include "host/detect.h"

#include <sys/socket.h>

static_assert(ID_NONE < 64, "sets of predefined facts are 64-bit masks");
#define LIST_IS_CACHED ((uint64_t)1 << ID_NONE)

struct Facts {
    Arena *arena;
    Machine *machine; /* NULL for another host */
    Map explicit_facts, variables, commands;
    FactOrigin strongest_origin; /* of the facts that were set */
    bool has_full_environment;
    uint64_t cached_mask; /* a bit for each valid cache entry */
    const Fact *cached_facts[ID_NONE];
    FactList known;
    HostInventories inventories;
};

static uint64_t get_fact_bit(FactId id)
{
    return (uint64_t)1 << id;
}

Facts *facts_create_remote(Arena *arena)
{
    Facts *facts = NEW(arena, Facts);
    facts->arena = facts->explicit_facts.arena = arena;
    facts->variables = facts->commands = (Map){.arena = arena, .is_case_sensitive = true};
    return facts;
}

static void copy_entries(Map *copy, const Map *map)
{
    for (size_t i = 0; i < map->count; i++)
        map_put(copy, map->entries[i].key, map->entries[i].value);
}

Facts *facts_clone_remote(const Facts *facts, Arena *arena)
{
    Facts *copy = facts_create_remote(arena);
    copy_entries(&copy->explicit_facts, &facts->explicit_facts);
    copy_entries(&copy->variables, &facts->variables);
    copy_entries(&copy->commands, &facts->commands);
    copy->inventories = facts->inventories;
    copy->strongest_origin = facts->strongest_origin;
    copy->has_full_environment = facts->has_full_environment;
    return copy;
}

HostInventories *facts_get_inventories(Facts *facts)
{
    return &facts->inventories;
}

Facts *facts_create_at_root(Arena *arena, Str root)
{
    Facts *facts = facts_create_remote(arena);
    facts->machine = NEW(arena, Machine);
    facts->machine->arena = arena;
    facts->machine->root = root;
    return facts;
}

Facts *facts_create_local(Arena *arena)
{
    return facts_create_at_root(arena, STR(""));
}

void facts_set_detection_release(Facts *facts, Version release)
{
    if (!facts->machine)
        return;
    facts->machine->release = release;
    facts->machine->completed_detections &= ~(1U << DETECT_MEMORY | 1U << DETECT_DISTRIBUTION);
    facts->cached_mask = 0;
}

bool facts_is_local_host(const Facts *facts)
{
    return facts->machine != nullptr;
}

Str facts_get_machine_root(const Facts *facts)
{
    return facts->machine ? facts->machine->root : STR("");
}

Arena *facts_get_arena(const Facts *facts)
{
    return facts->arena;
}

static Fact *clone_fact(Facts *facts, Fact fact)
{
    Fact *copy = arena_alloc_bytes(facts->arena, sizeof fact);
    *copy = fact;
    return copy;
}

void facts_set(Facts *facts, Fact fact)
{
    map_put(&facts->explicit_facts, fact.name, clone_fact(facts, fact));
    if (fact.origin > facts->strongest_origin)
        facts->strongest_origin = fact.origin;
    facts->cached_mask = 0;
    Version release;
    if (facts->machine && predefined_find_id(fact.name) == ID_CONDOR_VERSION &&
        version_parse(fact.value, &release))
        facts_set_detection_release(facts, release);
}

void facts_unset(Facts *facts, Str name)
{
    map_remove(&facts->explicit_facts, name);
    facts->cached_mask = 0;
}

void facts_unset_variable(Facts *facts, Str name)
{
    map_remove(&facts->variables, name);
}

void facts_unset_command(Facts *facts, Str command_line)
{
    map_remove(&facts->commands, str_trim(command_line));
}

static const Fact *find_fact(Facts *facts, FactId id, bool may_detect, uint64_t in_progress);

/* The result has the origin and span of the input that takes precedence. */
static const Fact *apply_derivation(Facts *facts, const Derivation *rule, bool may_detect,
                                    uint64_t in_progress)
{
    const Fact *first = find_fact(facts, rule->first_input, may_detect, in_progress);
    const Fact *second = first && rule->second_input != ID_NONE
                             ? find_fact(facts, rule->second_input, may_detect, in_progress)
                             : first;
    if (!second)
        return nullptr;
    Fact result = first->origin >= second->origin ? *first : *second;
    result.name = predefined_get_name(rule->result);
    result.is_known = first->is_known && second->is_known;
    result.value =
        result.is_known
            ? rule->derive(&(DerivationInputs){facts->arena, first->value, second->value})
            : STR("");
    return result.value.ptr ? clone_fact(facts, result) : nullptr;
}

static const Fact *derive_fact(Facts *facts, FactId id, bool may_detect, uint64_t in_progress)
{
    const Fact *fact = nullptr;
    for (const Derivation *rule = derivations; !fact && rule->result != ID_NONE; rule++)
        if (rule->result == id)
            fact = apply_derivation(facts, rule, may_detect, in_progress | get_fact_bit(id));
    return fact;
}

/* Returns `given`, or the value for `id` derived from one fact of a higher-precedence origin:
 * --fact FULL_HOSTNAME replaces the HOSTNAME of a facts file. */
static const Fact *apply_stronger_fact(Facts *facts, FactId id, const Fact *given,
                                       uint64_t in_progress)
{
    for (const Derivation *rule = derivations; rule->result != ID_NONE; rule++) {
        if (rule->result != id || rule->second_input != ID_NONE)
            continue;
        const Fact *derived = apply_derivation(facts, rule, false, in_progress | get_fact_bit(id));
        if (derived && derived->is_known && derived->origin > given->origin)
            return derived;
    }
    return given;
}

/* Derivations are cyclic, so a bit mask tracks the facts that are being derived. */
static const Fact *find_fact(Facts *facts, FactId id, bool may_detect, uint64_t in_progress)
{
    if (in_progress & get_fact_bit(id))
        return nullptr;
    const Fact *fact = map_get(&facts->explicit_facts, predefined_get_name(id));
    if (fact && fact->origin < facts->strongest_origin)
        return apply_stronger_fact(facts, id, fact, in_progress);
    if (!fact && facts->explicit_facts.count)
        fact = derive_fact(facts, id, false, in_progress);
    if (fact || !may_detect)
        return fact;
    Str value = machine_detect_fact(facts->machine, id);
    if (value.ptr)
        return clone_fact(facts, (Fact){predefined_get_name(id), value, true, FACT_DETECTED, {}});
    return derive_fact(facts, id, true, in_progress);
}

const Fact *facts_get(Facts *facts, Str name)
{
    FactId id = predefined_find_id(name);
    if (id == ID_NONE)
        return map_get(&facts->explicit_facts, name);
    if (!(facts->cached_mask & get_fact_bit(id)))
        facts->cached_facts[id] = find_fact(facts, id, facts->machine != nullptr, 0);
    facts->cached_mask |= get_fact_bit(id);
    return facts->cached_facts[id];
}

Str facts_resolve_name(Facts *facts, FactId id, int family)
{
    const Fact *fact = facts_get(facts, predefined_get_name(id));
    if (fact->origin == FACT_DETECTED) {
        Str name = machine_resolve_node_name(facts->machine, family);
        return id == ID_HOSTNAME ? str_slice(name, 0, str_find_char(name, '.')) : name;
    }
    if (family == AF_INET || fact->origin != FACT_FILE)
        return fact->value;
    /* Without an IPv6 address for the node name, the lookup fails and HTCondor keeps that name. */
    const Fact *node = facts_get(facts, predefined_get_name(ID_UTSNAME_NODENAME));
    size_t end = node && id == ID_HOSTNAME ? str_find_char(node->value, '.') : STR_NONE;
    return !node || str_equal(str_slice(node->value, 0, end), fact->value) ? fact->value : (Str){};
}

size_t facts_count_explicit(const Facts *facts)
{
    return facts->explicit_facts.count;
}

const Fact *facts_get_explicit(const Facts *facts, size_t index)
{
    return facts->explicit_facts.entries[index].value;
}

int fact_compare_names(const void *a, const void *b)
{
    return str_compare_nocase((*(const Fact *const *)a)->name, (*(const Fact *const *)b)->name);
}

FactList facts_list_known(Facts *facts)
{
    if (facts->cached_mask & LIST_IS_CACHED)
        return facts->known;
    FactList list = {};
    for (FactId id = 0; id < ID_NONE; id++) {
        const Fact *fact = facts_get(facts, predefined_get_name(id));
        if (fact && fact->is_known)
            VEC_PUSH(facts->arena, &list, fact);
    }
    for (size_t i = 0; i < facts->explicit_facts.count; i++) {
        const Fact *fact = facts_get_explicit(facts, i);
        if (fact->is_known && !fact_is_predefined(fact->name))
            VEC_PUSH(facts->arena, &list, fact);
    }
    VEC_SORT(&list, fact_compare_names);
    facts->cached_mask |= LIST_IS_CACHED;
    facts->known = list;
    return list;
}

static void put_variable(Map *map, Variable variable)
{
    Variable *copy = NEW(map->arena, Variable);
    *copy = variable;
    map_put(map, variable.name, copy);
}

void facts_set_variable(Facts *facts, Variable variable)
{
    put_variable(&facts->variables, variable);
}

void facts_use_environment(Facts *facts, char *const *variables)
{
    facts->has_full_environment = true;
    for (; *variables; variables++) {
        Str value = str_from_c(*variables), name;
        if (str_split_first(&value, '=', &name) && !facts_find_variable(facts, name))
            facts_set_variable(facts, (Variable){name, value, nullptr});
    }
}

bool facts_has_full_environment(const Facts *facts)
{
    return facts->has_full_environment;
}

const Variable *facts_find_variable(const Facts *facts, Str name)
{
    return map_get(&facts->variables, name);
}

size_t facts_count_variables(const Facts *facts)
{
    return facts->variables.count;
}

const Variable *facts_get_variable(const Facts *facts, size_t index)
{
    return facts->variables.entries[index].value;
}

void facts_set_command(Facts *facts, Variable command)
{
    put_variable(&facts->commands,
                 (Variable){str_trim(command.name), command.value, command.source});
}

const Variable *facts_find_command(const Facts *facts, Str command_line)
{
    return map_get(&facts->commands, str_trim(command_line));
}

size_t facts_count_commands(const Facts *facts)
{
    return facts->commands.count;
}

const Variable *facts_get_command(const Facts *facts, size_t index)
{
    return facts->commands.entries[index].value;
}
