/* Indexes the entries of all sources by host name, and merges the facts of each host. */
#include "host/pool.h"

#include "base/limits.h"
#include "host/address.h"
#include "host/ansible_inventory.h"
#include "host/ansible_variables.h"
#include "host/host_pattern.h"
#include "host/host_selector.h"
#include "host/host_source.h"
#include "host/machine_ad.h"

/* An index slot contains the top bits of a name's hash, then the host's index plus 1. */
constexpr int HOST_BITS = 20;
constexpr int HOST_MASK = (1 << HOST_BITS) - 1;
static_assert(LIMIT_HOSTS <= HOST_MASK, "a host's number must fit in a slot");

/* Consecutive hosts of the pool that first occur in one entry. */
typedef struct {
    const HostEntry *entry;
    uint32_t first_index;  /* in the pool */
    uint32_t first_member; /* in the entry */
} HostRun;

typedef VEC(const HostEntry *) HostEntries;

struct Pool {
    VEC(HostRun) runs;
    size_t host_count, capacity;
    uint32_t *slots;
    size_t slot_mask;
    /* For each host with several entries, all of them in ascending precedence. NULL if no host has
     * several. */
    HostEntries **merged_entries;
    Inventories inventories;
};

static const HostRun *find_run(const Pool *pool, size_t index)
{
    if (pool->runs.count == pool->host_count)
        return &pool->runs.items[index];
    size_t low = 0, high = pool->runs.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(pool->runs.items[middle].first_index <= index ? &low : &high) = middle;
    }
    return &pool->runs.items[low];
}

static Str get_host_name(const Pool *pool, size_t index, HostName *storage)
{
    const HostRun *run = find_run(pool, index);
    return host_pattern_get_name(run->entry->pattern, run->entry->host_count,
                                 index - run->first_index + run->first_member, storage);
}

/* Returns the entries of the host at `index`, in ascending precedence. They are borrowed. */
static HostEntries get_entries(const Pool *pool, size_t index)
{
    if (pool->merged_entries && pool->merged_entries[index])
        return *pool->merged_entries[index];
    return (HostEntries){(const HostEntry **)&find_run(pool, index)->entry, 1, 1};
}

/* Returns the slot that contains the name, or the free slot for inserting it. */
static uint32_t *find_slot(const Pool *pool, Str name, uint32_t hash)
{
    for (size_t i = hash & pool->slot_mask;; i = (i + 1) & pool->slot_mask) {
        uint32_t slot = pool->slots[i];
        size_t index = (size_t)(slot & HOST_MASK) - 1;
        HostName storage;
        if (!slot || ((slot ^ hash) >> HOST_BITS == 0 &&
                      str_equal_nocase(get_host_name(pool, index, &storage), name)))
            return &pool->slots[i];
    }
}

static void allocate_slots(Arena *arena, Pool *pool)
{
    size_t slot_count = 8;
    while (slot_count < pool->capacity * 2)
        slot_count *= 2;
    pool->slots = NEW_ARRAY(arena, uint32_t, slot_count);
    pool->slot_mask = slot_count - 1;
}

/* Adds a host to the last run of `pool`, and stores it in the free `slot`. */
static void append_host(Pool *pool, uint32_t *slot, uint32_t hash)
{
    *slot = (hash & ~(uint32_t)HOST_MASK) | (uint32_t)++pool->host_count;
}

static void report_duplicate(HostSource *source, Str name, const HostEntry *entry,
                             const HostEntry *earlier)
{
    Finding *finding = validator_report_error(&source->validator, entry->span,
                                              "duplicate host `%.*s`", STR_ARG(name));
    if (entry->kind == ENTRY_FILE)
        finding_add_note(finding, (Span){}, "%s has both %s and %s", source->path.ptr,
                         earlier->file_name, entry->file_name);
    else
        finding_add_note(finding, earlier->span, "it is also listed here");
}

/* Adds `entry` to the host at `index`, which is called `name`. One source may list a host once in a
 * range and once by itself, which has precedence. Returns false after an error. */
static bool merge_entry(Pool *pool, HostSource *source, size_t index, Str name,
                        const HostEntry *entry)
{
    HostEntries entries = get_entries(pool, index);
    VEC_EACH (earlier, &entries) {
        if ((*earlier)->source != source || (*earlier)->is_range != entry->is_range)
            continue;
        if (!source->allows_duplicates)
            report_duplicate(source, name, entry, *earlier);
        return source->allows_duplicates;
    }
    if (!pool->merged_entries)
        pool->merged_entries = NEW_ARRAY(source->arena, HostEntries *, pool->capacity);
    if (!pool->merged_entries[index]) {
        pool->merged_entries[index] = NEW(source->arena, HostEntries);
        VEC_RESERVE(source->arena, &entries, 2);
    }
    const HostEntry *last = VEC_LAST(&entries);
    bool precedes_last = entry->is_range && last->source == source;
    VEC_LAST(&entries) = precedes_last ? entry : last;
    VEC_PUSH(source->arena, &entries, precedes_last ? last : entry);
    *pool->merged_entries[index] = entries;
    return true;
}

/* Returns false if indexing must stop. */
static bool index_entry(Pool *pool, HostSource *source, const HostEntry *entry)
{
    bool is_in_run = false;
    for (uint32_t member = 0; member < entry->host_count; member++) {
        HostName storage;
        Str name = host_pattern_get_name(entry->pattern, entry->host_count, member, &storage);
        uint32_t hash = str_hash_nocase(name), *slot = find_slot(pool, name, hash);
        if (*slot) {
            is_in_run = false;
            if (!merge_entry(pool, source, (*slot & HOST_MASK) - 1, name, entry))
                break;
            continue;
        }
        if (pool->host_count == LIMIT_HOSTS) {
            host_source_report_limit(source, entry->span);
            return false;
        }
        if (!is_in_run)
            VEC_PUSH(source->arena, &pool->runs,
                     (HostRun){entry, (uint32_t)pool->host_count, member});
        is_in_run = true;
        append_host(pool, slot, hash);
    }
    return source->validator.error_count < MAX_FACT_ERRORS;
}

/* Returns false if a source has errors. */
static bool index_sources(Arena *arena, Pool *pool, HostSource *sources, size_t source_count)
{
    size_t error_count = 0;
    allocate_slots(arena, pool);
    for (HostSource *source = sources; source < sources + source_count; source++) {
        VEC_EACH (entry, &source->entries)
            if (source->validator.error_count >= MAX_FACT_ERRORS ||
                !index_entry(pool, source, entry))
                break;
        error_count += source->validator.error_count;
    }
    return !error_count;
}

const Pool *pool_open_sources(Arena *arena, const PoolOptions *options, Findings *findings)
{
    Pool *pool = NEW(arena, Pool);
    HostSource *sources = NEW_ARRAY(arena, HostSource, options->paths.count);
    for (size_t i = 0; i < options->paths.count; i++) {
        HostSource *source = &sources[i];
        *source = (HostSource){arena, options, options->provider,
                               arena_copy_terminated(arena, options->paths.items[i]),
                               .validator = {findings, .rule = RULE_FACTS}};
        host_source_read(source);
        source->options = nullptr;
        pool->capacity += source->host_count;
        if (source->inventory)
            VEC_PUSH(arena, &pool->inventories, source->inventory);
    }
    pool->capacity = pool->capacity < LIMIT_HOSTS ? pool->capacity : LIMIT_HOSTS;
    return index_sources(arena, pool, sources, options->paths.count) ? pool : nullptr;
}

const Pool *pool_open(Arena *arena, Str path, Findings *findings)
{
    return pool_open_sources(arena, &(PoolOptions){.paths = {&path, 1, 1}}, findings);
}

const Pool *pool_select_hosts(Arena *arena, const Pool *pool, const size_t *indexes, size_t count)
{
    Pool *subset = NEW(arena, Pool);
    *subset = (Pool){.capacity = count, .inventories = pool->inventories};
    subset->merged_entries =
        pool->merged_entries ? NEW_ARRAY(arena, HostEntries *, count) : nullptr;
    allocate_slots(arena, subset);
    for (size_t i = 0; i < count; i++) {
        HostName storage;
        Str name = get_host_name(pool, indexes[i], &storage);
        const HostRun *run = find_run(pool, indexes[i]);
        uint32_t hash = str_hash_nocase(name), *slot = find_slot(subset, name, hash);
        uint32_t member = (uint32_t)indexes[i] - run->first_index + run->first_member;
        VEC_PUSH(arena, &subset->runs, (HostRun){run->entry, (uint32_t)i, member});
        append_host(subset, slot, hash);
        if (subset->merged_entries && pool->merged_entries)
            subset->merged_entries[i] = pool->merged_entries[indexes[i]];
    }
    return subset;
}

size_t pool_count_hosts(const Pool *pool)
{
    return pool->host_count;
}

Str pool_get_host_name(const Pool *pool, size_t index, Arena *arena)
{
    HostName storage;
    Str name = get_host_name(pool, index, &storage);
    return arena_copy_terminated(arena, name);
}

bool pool_find_host(const Pool *pool, Str name, size_t *index)
{
    uint32_t slot = *find_slot(pool, name, str_hash_nocase(name));
    *index = (size_t)(slot & HOST_MASK) - 1;
    return slot != 0;
}

/* Sets the facts of `entry`. Returns false after adding errors. */
static bool load_entry(const HostEntry *entry, Facts *facts, Findings *findings)
{
    FactValidator validator = {findings, RULE_FACTS, entry->span.source, 0};
    switch (entry->kind) {
    case ENTRY_FACTS:
        facts_set_mapping(facts, entry->span.source, entry->mapping);
        break;
    case ENTRY_FILE:
        return host_source_load_file(entry, facts, findings);
    case ENTRY_AD:
        machine_ad_load(&validator, facts, entry->mapping);
        break;
    case ENTRY_INVENTORY:
        inventory_host_load_facts(entry->inventory_host, facts, &validator);
        break;
    }
    return !validator.error_count;
}

Facts *pool_load_host_facts(const Pool *pool, size_t index, Arena *arena, Findings *findings)
{
    HostEntries entries = get_entries(pool, index);
    Facts *facts = facts_create_remote(arena);
    Str name = pool_get_host_name(pool, index, arena);
    facts_get_inventories(facts)->all = pool->inventories;
    if (!is_digit(name.ptr[name.len - 1]) || !is_ip_address(name))
        facts_set(facts,
                  (Fact){STR("FULL_HOSTNAME"), name, true, FACT_FILE, entries.items[0]->span});
    VEC_EACH (entry, &entries)
        facts_set_mapping(facts, (*entry)->span.source, (*entry)->source->defaults);
    VEC_EACH (entry, &entries)
        if (!load_entry(*entry, facts, findings))
            return nullptr;
    return facts;
}

bool pool_has_group(const Pool *pool, Str group)
{
    VEC_EACH (inventory, &pool->inventories)
        for (size_t i = 0; i < (*inventory)->groups_by_fact_name.count; i++)
            if (is_fact_of_group((*inventory)->groups_by_fact_name.entries[i].key, group))
                return true;
    return str_equal_nocase(group, STR("all"));
}

bool pool_is_host_in_group(const Pool *pool, size_t index, Str group)
{
    HostEntries entries = get_entries(pool, index);
    VEC_EACH (entry, &entries)
        if ((*entry)->kind == ENTRY_INVENTORY)
            VEC_EACH (membership, &(*entry)->inventory_host->groups)
                if (is_fact_of_group((*membership)->fact_name, group))
                    return true;
    return str_equal_nocase(group, STR("all"));
}
