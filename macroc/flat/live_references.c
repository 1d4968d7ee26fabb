#include "flat/live_references.h"

#include "resolve/reachability.h"

enum : uint8_t { USED_AS_INTEGER = 1, USED_AS_TEXT = 2 };

static void record_name_use(void *context, NameUse use)
{
    LiveReferences *references = context;
    if (use.is_prefix) {
        VEC_EACH (name_prefix, &references->name_prefixes)
            if (str_has_prefix_nocase(use.name, *name_prefix))
                return;
        /* After 64 prefixes, add the empty prefix, which matches every name and bounds the
         * search. */
        VEC_PUSH(references->arena, &references->name_prefixes,
                 references->name_prefixes.count < 64 ? arena_copy(references->arena, use.name)
                                                      : STR(""));
        return;
    }
    const Symbol *symbol = config_intern_symbol_copy(references->config, use.name);
    while (references->uses.count <= symbol->id)
        VEC_PUSH(references->arena, &references->uses, 0);
    references->uses.items[symbol->id] |=
        use.kind == REFERENCE_INT ? USED_AS_INTEGER : USED_AS_TEXT;
}

void live_references_add_text(LiveReferences *references, Str text)
{
    reference_visit_name_uses(text, record_name_use, references);
}

typedef struct {
    LiveReferences *references;
    const Symbol *ignored;
} NameUseFilter;

static void record_filtered_use(void *context, NameUse use)
{
    const NameUseFilter *filter = context;
    if (!filter->ignored || use.is_prefix || !str_equal_nocase(use.name, filter->ignored->name))
        record_name_use(filter->references, use);
}

static void add_assignment(LiveReferences *references, const AssignmentTable *table,
                           const Assignment *assignment)
{
    /* A self-reference before the inputs is already resolved, and appending to a list is safe. */
    bool ignores_self = knob_get_type(assignment->symbol->knob) == KNOB_LIST ||
                        assignment->index < table->inputs_end;
    NameUseFilter filter = {references, ignores_self ? assignment->symbol : nullptr};
    reference_visit_name_uses(assignment->statement->value, record_filtered_use, &filter);
    if (!ignores_self && assignment->statement->flags & STATEMENT_HAS_PLUS)
        record_name_use(references, (NameUse){.name = assignment->symbol->name});
    live_references_add_text(references, assignment->statement->name);
}

void live_references_add_unemitted(LiveReferences *references)
{
    VEC_EACH (entry, &references->config->tables) {
        const AssignmentTable *table = *entry;
        VEC_EACH (origin, &table->origins)
            if (!(*origin)->root->is_emitted && (*origin)->parent &&
                (*origin)->assignment_index >= table->inputs_end)
                live_references_add_text(references, (*origin)->statement->value);
        /* In a whole file, every unemitted assignment follows the inputs. */
        size_t start = references->config->is_drop_in ? 0 : table->inputs_end;
        for (size_t i = start; i < table->assignments.count; i++) {
            const Assignment *assignment = table->assignments.items[i];
            if (assignment->statement && !assignment_is_emitted(assignment))
                add_assignment(references, table, assignment);
        }
        for (size_t i = 0; references->config->is_drop_in && i < table->skipped.count; i++)
            if (!table->skipped.items[i].branch->root->is_emitted)
                live_references_add_text(references, table->skipped.items[i].statement->value);
    }
}

static unsigned get_use_flags(const LiveReferences *references, const Symbol *symbol)
{
    const Symbol *base_symbol = config_get_base_symbol(references->config, symbol);
    if (resolve_is_reached_by_jobs(references->config, symbol))
        return USED_AS_TEXT;
    VEC_EACH (name_prefix, &references->name_prefixes)
        if (str_has_prefix_nocase(base_symbol->name, *name_prefix) ||
            str_has_prefix_nocase(symbol->name, *name_prefix))
            return USED_AS_TEXT;
    return (symbol->id < references->uses.count ? references->uses.items[symbol->id] : 0U) |
           (base_symbol->id < references->uses.count ? references->uses.items[base_symbol->id]
                                                     : 0U);
}

bool live_references_has_symbol(const LiveReferences *references, const Symbol *symbol)
{
    return get_use_flags(references, symbol) != 0;
}

static bool is_integer(KnobType type)
{
    return type == KNOB_INT || type == KNOB_LONG;
}

static bool is_overridden_by_sources(const Config *config, const Symbol *symbol)
{
    const Assignment *assignment = assignment_table_get_latest(config->tables.items[0], symbol);
    return assignment && assignment->statement && assignment_is_emitted(assignment) &&
           !(symbol->flags & SYMBOL_HISTORY_DIFFERS);
}

/* A default that is exactly $(KNOB) and has the same type is unaffected by normalization. */
static bool can_normalize_in_default(const LiveReferences *references, const Symbol *referrer,
                                     const Symbol *symbol)
{
    if (!referrer->builtin || is_overridden_by_sources(references->config, referrer))
        return true;
    KnobType type = knob_get_type(symbol->knob);
    KnobType referrer_type = knob_get_type(referrer->knob);
    Str text = referrer->builtin->text;
    bool is_alias = text.len == symbol->name.len + strlen("$()") && str_has_prefix(text, STR("$("));
    bool has_same_type = type == referrer_type || (is_integer(type) && is_integer(referrer_type));
    return is_alias && has_same_type && referrer != symbol &&
           live_references_can_normalize(references, referrer);
}

bool live_references_can_normalize(const LiveReferences *references, const Symbol *symbol)
{
    Config *config = references->config;
    unsigned uses = get_use_flags(references, symbol);
    if (uses & USED_AS_TEXT || (uses && !is_integer(knob_get_type(symbol->knob))))
        return false;
    const Symbol *base_symbol = config_get_base_symbol(config, symbol);
    BuiltinDefault builtin;
    if (!release_find_builtin(&config->options.release, base_symbol->name, base_symbol->hash,
                              &builtin))
        return true;
    for (Str name; str_next_item(&builtin.referrers, &name);)
        if (!can_normalize_in_default(references, config_intern_symbol(config, name), base_symbol))
            return false;
    return true;
}
