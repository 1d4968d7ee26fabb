/* Structural equality of two values, independent of one host's facts. */
#include "diff/side.h"

typedef bool ValuePairPredicate(Comparison *comparison, ViewPair pair, const Value *old_value,
                                const Value *new_value);

/* Values form a DAG, so the result of `predicate` is memoized for each pair. */
static bool evaluate_memoized(Map *cache, ValuePairPredicate *predicate, Comparison *comparison,
                              ViewPair pair, const Value *old_value, const Value *new_value)
{
    bool *result = map_get_by_pair(cache, old_value, new_value);
    if (!result) {
        result = NEW(comparison->arena, bool);
        map_put_by_pair(cache, old_value, new_value, result);
        *result = predicate(comparison, pair, old_value, new_value);
    }
    return *result;
}

/* Returns whether `substitution` could refer to other names under another host's facts. */
static bool can_vary_by_host(const Substitution *substitution, const Config *config)
{
    if (substitution->is_indirect)
        return substitution->symbol != config->detected_memory_symbol ||
               substitution->kind != REFERENCE_MACRO || config->native ||
               assignment_table_get_latest(config->default_view->table, config->memory_symbol) ||
               substitution->raw_end - substitution->raw_start != strlen("$(MEMORY)");
    if (!substitution->value)
        return true;
    if (!(substitution->value->flags & VALUE_FROM_FACTS))
        return substitution->kind != REFERENCE_MACRO &&
               substitution->outcome == SUBSTITUTION_UNEXPANDED;
    return substitution->kind == REFERENCE_MACRO
               ? substitution->has_default
               : substitution->kind != REFERENCE_INT && substitution->kind != REFERENCE_REAL;
}

static bool has_fact_self_substitution(Comparison *comparison, View *view, const Value *value)
{
    return value->detail && value->detail->self_substitution_count &&
           view_bind_entry(view, comparison->arena, lookup_result_create(value->assignment))
                   ->flags &
               VALUE_FROM_FACTS;
}

static bool has_same_detection(Comparison *comparison, ViewPair pair)
{
    for (Str names = STR(DETECTION_OVERRIDE_KNOBS), name; str_next_item(&names, &name);) {
        for (int side = OLD_SIDE; side <= NEW_SIDE; side++) {
            const Symbol *symbol = config_find_symbol(pair.views[side]->config, name);
            if (symbol && (symbol->flags & SYMBOL_IS_SET || symbol->prefix_dependencies))
                return false;
        }
    }
    return comparison->same_facts;
}

static bool is_fact(const Value *value)
{
    return value->assignment && !value->assignment->statement && !value->substitution_count;
}

static bool has_same_structure(Comparison *comparison, ViewPair pair, const Value *old_value,
                               const Value *new_value)
{
    if (is_fact(old_value) || is_fact(new_value))
        return is_fact(old_value) && is_fact(new_value) &&
               old_value->assignment->override_depth == new_value->assignment->override_depth &&
               has_same_detection(comparison, pair);
    if (old_value->substitution_count != new_value->substitution_count ||
        new_value->flags & (VALUE_FAILED | VALUE_NEEDS_RESCAN) ||
        has_fact_self_substitution(comparison, pair.views[OLD_SIDE], old_value) ||
        has_fact_self_substitution(comparison, pair.views[NEW_SIDE], new_value))
        return false;
    for (size_t i = 0; i < new_value->substitution_count; i++) {
        const Substitution *before = &old_value->substitutions[i],
                           *substitution = &new_value->substitutions[i];
        if (can_vary_by_host(before, pair.views[OLD_SIDE]->config) ||
            can_vary_by_host(substitution, pair.views[NEW_SIDE]->config) || !before->value ||
            !substitution->value ||
            (substitution->kind != REFERENCE_MACRO && !comparison->same_release) ||
            !is_equal_on_all_hosts(comparison, pair, before->value, substitution->value))
            return false;
    }
    return true;
}

bool is_equal_on_all_hosts(Comparison *comparison, ViewPair pair, const Value *old_value,
                           const Value *new_value)
{
    const unsigned significant_flags =
        VALUE_EXISTS | VALUE_FAILED | VALUE_UNKNOWN | VALUE_FROM_FACTS;
    if ((old_value->flags ^ new_value->flags) & significant_flags ||
        !str_equal(old_value->raw, new_value->raw) || !str_equal(old_value->text, new_value->text))
        return false;
    if (!(new_value->flags & (VALUE_FROM_FACTS | VALUE_UNKNOWN | VALUE_USES_UNDEFINED)))
        return true;
    return evaluate_memoized(&comparison->equivalence_cache, has_same_structure, comparison, pair,
                             old_value, new_value);
}

static bool has_changed_deferred_input(Comparison *comparison, ViewPair pair,
                                       const Value *old_value, const Value *new_value)
{
    (void)old_value;
    for (size_t i = 0; i < new_value->substitution_count; i++) {
        const Substitution *substitution = &new_value->substitutions[i];
        if (!substitution->value)
            continue;
        Str name =
            config_get_base_symbol(pair.views[NEW_SIDE]->config, substitution->value->symbol)->name;
        const Value *before = view_get_value_by_name(pair.views[OLD_SIDE], name);
        if (str_equal(before->text, substitution->value->text)
                ? has_deferred_difference(comparison, pair, before, substitution->value)
                : substitution->outcome == SUBSTITUTION_UNEXPANDED)
            return true;
    }
    return false;
}

bool has_deferred_difference(Comparison *comparison, ViewPair pair, const Value *old_value,
                             const Value *new_value)
{
    return old_value->flags & new_value->flags & VALUE_UNKNOWN &&
           evaluate_memoized(&comparison->deferred_differences, has_changed_deferred_input,
                             comparison, pair, old_value, new_value);
}
