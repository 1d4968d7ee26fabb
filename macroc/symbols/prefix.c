#include "symbols/prefix.h"

#include "release/subsystem.h"
#include "symbols/config.h"

Prefix *config_intern_prefix(Config *config, Str name)
{
    Prefix *prefix = map_get(&config->prefixes, name);
    if (prefix)
        return prefix;
    prefix = NEW(config->arena, Prefix);
    SubsystemId id = subsystem_find_id(name);
    prefix->is_subsystem = id < SUBSYSTEM_ID_COUNT && subsystem_table[id].flags & IS_KNOB_PREFIX;
    prefix->name = prefix->is_subsystem ? subsystem_get_name(&subsystem_table[id])
                                        : arena_copy(config->arena, name);
    size_t bit_index = config->prefixes.count % COUNT(config->locals_by_bit);
    prefix->bit = (PrefixMask)1 << bit_index;
    VEC_PUSH(config->arena,
             prefix->is_subsystem ? &config->subsystems : &config->locals_by_bit[bit_index],
             prefix);
    map_put(&config->prefixes, prefix->name, prefix);
    return prefix;
}

void config_add_all_subsystems(Config *config)
{
    constexpr size_t prefix_count = 0
#define SUBSYSTEM(name, parents, flags) +((flags) & IS_KNOB_PREFIX)
#include "release/subsystems.def"
#undef SUBSYSTEM
        ;
    for (size_t id = 0; config->subsystems.count < prefix_count; id++)
        if (subsystem_table[id].flags & IS_KNOB_PREFIX)
            config_intern_prefix(config, subsystem_get_name(&subsystem_table[id]));
}

bool name_split_prefix(Str name, Str *prefix, Str *rest)
{
    size_t dot = str_find_char(name, '.');
    if (dot == STR_NONE || !dot || str_has_prefix_nocase(name, STR("GROUP_")))
        return false;
    *prefix = str_slice(name, 0, dot);
    *rest = str_skip(name, dot + 1);
    return true;
}
