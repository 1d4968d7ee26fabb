#include "resolve/daemons.h"

static MasterKnob read_master_knob(void *context, Str name)
{
    View *master = context;
    const Value *value = view_get_value_by_name(master, name);
    return (MasterKnob){value_get_text(master->config, value), value->assignment != nullptr,
                        value->flags & VALUE_UNKNOWN, value->flags & VALUE_FAILED};
}

HostDaemons daemons_find(Config *config)
{
    return daemon_list_evaluate(read_master_knob,
                                config_get_view_by_name(config, STR("MASTER"), STR("")));
}

bool daemons_may_include(const HostDaemons *daemons, Str subsystem)
{
    return !daemons->is_known || daemons->possible >> subsystem_find_id(subsystem) & 1 ||
           list_has_item(daemons->entries, subsystem);
}

bool daemons_may_read(const HostDaemons *daemons, const Knob *knob)
{
    Str readers = knob_get_daemons(knob);
    if (!readers.len || str_has_char(readers, '*'))
        return true;
    bool has_several = str_has_char(readers, ',');
    for (Str reader; str_next_item(&readers, &reader);)
        if (daemons_may_include(daemons, reader) &&
            !(has_several && str_equal(reader, STR("TOOL"))))
            return true;
    return false;
}
