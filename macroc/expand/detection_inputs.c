#include "expand/detection_inputs.h"

#include "expand/number.h"

Str expansion_read_fact(Expansion *expansion, Str name)
{
    Config *config = expansion->config;
    const Fact *fact = facts_get(config->facts, name);
    expansion->value.flags |= VALUE_FROM_FACTS;
    if (!fact || !fact->is_known)
        return (Str){};
    /* A fact that HTCondor detects is public, but a custom fact may be private. */
    if (fact->origin == FACT_FILE && source_is_private(fact->span.source) &&
        !fact_is_predefined(name))
        expansion->value.flags |= VALUE_IS_PRIVATE;
    config_record_fact(config, fact);
    return fact->value.len ? fact->value : STR("");
}

Str expansion_read_setting(Expansion *expansion, uint32_t order, Str name, Str default_text)
{
    Config *config = expansion->config;
    Symbol *symbol = config_find_symbol(config, name);
    if (!symbol || !(symbol->flags & SYMBOL_IS_SET || symbol->prefix_dependencies ||
                     assignment_table_get_latest(expansion->view->table, symbol)))
        return default_text;
    SnapshotView past;
    const Value *value = view_get_value(view_open_snapshot(&past, expansion->view, order), symbol);
    bool is_known = expansion_merge_temporary_dependencies(expansion, value) &&
                    !(value->flags & (VALUE_UNKNOWN | VALUE_HAS_UNEXPANDED));
    Str text = is_known ? arena_copy_terminated(config->scratch, str_trim(value->text)) : (Str){};
    view_close_snapshot(&past);
    return text;
}

BooleanSetting expansion_read_boolean(Expansion *expansion, uint32_t order, Str name)
{
    Config *config = expansion->config;
    Str text = expansion_read_setting(expansion, order, name, STR(""));
    if (!text.len)
        return text.ptr ? SETTING_OTHER : SETTING_UNKNOWN;
    NumberResult number = number_read(config->scratch, &config->options.release, text, AD_BOOL);
    if (number.is_impure)
        return SETTING_UNKNOWN;
    if (!number_is_valid(&number))
        return SETTING_OTHER;
    return number.value.boolean ? SETTING_TRUE : SETTING_FALSE;
}
