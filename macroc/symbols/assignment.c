#include "symbols/assignment.h"

#include "host/predefined.h"
#include "symbols/config.h"

static void record_prefix(Config *config, Str prefix, Str rest)
{
    PrefixMask bit = config_intern_prefix(config, prefix)->bit;
    config_intern_symbol(config, rest)->prefix_dependencies |= bit;
}

/* Adds the prefixes of `name` to the prefix dependencies of its unprefixed symbol. */
static void record_prefixes(Config *config, Str name)
{
    Str prefix, rest;
    if (!name_split_prefix(name, &prefix, &rest))
        return;
    record_prefix(config, prefix, rest);
    /* A local name may contain dots, but SUBSYSTEM.LOCAL. is not a prefix. */
    size_t last = str_find_last_char(name, '.');
    if (last != prefix.len && !config_intern_prefix(config, prefix)->is_subsystem &&
        !str_has_prefix_nocase(rest, STR("GROUP_")))
        record_prefix(config, str_slice(name, 0, last), str_skip(name, last + 1));
}

/* Skew-binary jumps: any earlier assignment is then a logarithmic number of steps away. */
static const Assignment *choose_skip_link(const Assignment *parent)
{
    const Assignment *once = parent->skip;
    const Assignment *twice = once ? once->skip : nullptr;
    return twice && parent->override_depth - once->override_depth ==
                        once->override_depth - twice->override_depth
               ? twice
               : parent;
}

const Assignment *assignment_table_add(Config *config, AssignmentTable *table, Symbol *symbol,
                                       const Statement *statement, const Origin *origin)
{
    Assignment *assignment = arena_alloc_bytes(config->arena, sizeof *assignment);
    const Assignment *previous = assignment_table_get_latest(table, symbol);
    *assignment = (Assignment){statement, symbol, origin, previous,
                               .index = (uint32_t)table->assignments.count};
    if (previous) {
        assignment->skip = choose_skip_link(previous);
        assignment->override_depth = previous->override_depth + 1;
    } else if (symbol->flags & SYMBOL_HAS_PREFIX) {
        record_prefixes(config, symbol->name);
    }
    if (statement)
        symbol->flags |= SYMBOL_IS_SET | (origin->root->is_emitted ? SYMBOL_IS_EMITTED : 0);
    while (table->latest.count <= symbol->id)
        VEC_PUSH(config->arena, &table->latest, nullptr);
    table->latest.items[symbol->id] = assignment;
    VEC_PUSH(config->arena, &table->assignments, assignment);
    return assignment;
}

const Assignment *assignment_find_before(const Assignment *latest, uint32_t end_index)
{
    while (latest && latest->index >= end_index)
        latest = latest->skip && latest->skip->index >= end_index ? latest->skip : latest->previous;
    return latest;
}

Origin *assignment_table_add_origin(Config *config, AssignmentTable *table, Origin origin)
{
    Origin *added = memcpy(NEW(config->arena, Origin), &origin, sizeof origin);
    added->root = origin.parent ? origin.parent->root : added;
    added->assignment_index = (uint32_t)table->assignments.count;
    added->is_private |= origin.parent && origin.parent->is_private;
    added->is_uncertain |= origin.parent && origin.parent->is_uncertain;
    added->is_assumed |= origin.parent && origin.parent->is_assumed;
    VEC_PUSH(config->arena, &table->origins, added);
    return added;
}

void assignment_table_add_custom_facts(Config *config, AssignmentTable *table, bool is_known)
{
    const Origin *origin = assignment_table_add_origin(
        config, table, (Origin){.kind = ORIGIN_FACT, .is_emitted = is_known});
    for (size_t i = 0; i < facts_count_explicit(config->facts); i++) {
        const Fact *fact = facts_get_explicit(config->facts, i);
        if (fact->is_known == is_known && !fact_is_predefined(fact->name))
            assignment_table_add(config, table, config_intern_symbol_copy(config, fact->name),
                                 nullptr, origin);
    }
}
