#include "flat/host_identity_check.h"

#include "expand/host_identity.h"

/* Returns an identity macro that `value` uses at any depth, or NULL. */
static const Symbol *find_identity_reference(Config *config, const Value *value)
{
    for (FactId id = 0; value->substitution_count && id < ID_NONE; id++) {
        const Symbol *macro =
            is_identity_macro(id) ? config_find_symbol(config, predefined_get_name(id)) : nullptr;
        if (macro && value_has_dependency(config->host_arena, value, macro))
            return macro;
    }
    return nullptr;
}

/* Returns the assignment of FULL_HOSTNAME in HTCondor's first or last pass over the knobs. */
static const Assignment *find_pass(Config *config, bool is_first)
{
    const Assignment *pass = nullptr;
    const Symbol *symbol = config_find_symbol(config, predefined_get_name(ID_FULL_HOSTNAME));
    for (const Assignment *assignment =
             assignment_table_get_latest(config->default_view->table, symbol);
         assignment && (is_first || !pass); assignment = assignment->previous)
        pass = assignment->statement ? pass : assignment;
    return pass;
}

/* `value` is the final value of `knob`, which is what the flat file assigns. */
static bool is_preserved(Config *config, Symbol *knob, const Value *value)
{
    if (value->flags & VALUE_UNKNOWN) {
        /* In a root file these two are empty in the first pass, which is the same as unset. */
        bool is_alias = list_has_item(STR("$(HOSTNAME) $(FULL_HOSTNAME)"), str_trim(value->text)) &&
                        str_equal_nocase(knob->name, STR("NETWORK_HOSTNAME"));
        return is_alias || value->assignment->index < find_pass(config, true)->index;
    }
    SnapshotView snapshot;
    View *view = view_open_snapshot(&snapshot, config->default_view,
                                    find_pass(config, false)->origin->assignment_index);
    bool is_equal = str_equal(view_get_value(view, knob)->text, value->text);
    view_close_snapshot(&snapshot);
    return is_equal;
}

void flat_check_host_identity(Config *config, Findings *findings)
{
    Str names = STR("NETWORK_HOSTNAME NETWORK_INTERFACE DEFAULT_DOMAIN_NAME");
    for (Str name; !config->is_drop_in && str_next_item(&names, &name);) {
        Symbol *knob = config_find_symbol(config, name);
        if (!knob || !(knob->flags & SYMBOL_IS_SET))
            continue;
        const Value *value = view_get_value(config->default_view, knob);
        if (!value->assignment || !value->assignment->statement || value->flags & VALUE_FAILED)
            continue;
        const Symbol *macro = find_identity_reference(config, value);
        if (!macro || is_preserved(config, knob, value))
            continue;
        finding_add_help(
            findings_add(findings, SEVERITY_ERROR, "not-flat", value->assignment->statement->span,
                         "%.*s depends on $(%.*s) and also changes it, so one file would "
                         "give the host another name or address",
                         STR_ARG(name), STR_ARG(macro->name)),
            "set it from a site fact, or compile a drop-in with --base");
    }
}
