#include "load/privacy.h"

/* A fact that HTCondor detects by itself is not a secret. */
static bool is_private_fact(const Fact *fact)
{
    return fact->origin == FACT_FILE && source_is_private(fact->span.source) &&
           !fact_is_predefined(fact->name);
}

static bool has_private_facts(const Facts *facts)
{
    bool has_private = false;
    for (size_t i = 0; i < facts_count_explicit(facts); i++)
        has_private |= is_private_fact(facts_get_explicit(facts, i));
    for (size_t i = 0; i < facts_count_variables(facts); i++)
        has_private |= source_is_private(facts_get_variable(facts, i)->source);
    for (size_t i = 0; i < facts_count_commands(facts); i++)
        has_private |= source_is_private(facts_get_command(facts, i)->source);
    return has_private;
}

bool config_has_private_input(const Config *config)
{
    VEC_EACH (reading, &config->tables)
        VEC_EACH (origin, &(*reading)->origins)
            if ((*origin)->file && source_is_private(&(*origin)->file->source))
                return true;
    return has_private_facts(config->facts);
}

Facts *config_get_public_facts(const Config *config, Arena *arena)
{
    Facts *facts = config->facts;
    if (!has_private_facts(facts))
        return facts;
    Facts *copy = facts_create_remote(arena);
    for (size_t i = 0; i < facts_count_explicit(facts); i++) {
        const Fact *fact = facts_get_explicit(facts, i);
        facts_set(copy, is_private_fact(fact)
                            ? (Fact){.name = fact->name, .value = STR(""), .origin = FACT_OPTION}
                            : *fact);
    }
    for (size_t i = 0; i < facts_count_variables(facts); i++)
        if (!source_is_private(facts_get_variable(facts, i)->source))
            facts_set_variable(copy, *facts_get_variable(facts, i));
    for (size_t i = 0; i < facts_count_commands(facts); i++)
        if (!source_is_private(facts_get_command(facts, i)->source))
            facts_set_command(copy, *facts_get_command(facts, i));
    return copy;
}

ConfigOptions config_get_public_options(const Config *config)
{
    ConfigOptions options = config->options;
    options.source_manager = source_manager_create_public(config->arena, options.source_manager);
    if (options.embedded_tree && source_is_private(&options.embedded_tree->items[0]->source))
        options.embedded_tree = NEW(config->arena, ConfigFiles);
    return options;
}
