/* The columns of a catalogue row. */
#include "release/catalog_tables.h"
#include "release/pattern.h"

Str knob_get_name(const Knob *knob)
{
    return text_pool_get(catalog_pool, knob->name);
}

KnobType knob_get_type(const Knob *knob)
{
    return knob ? (KnobType)knob->type : KNOB_ANY;
}

const char *knob_get_type_name(KnobType type)
{
    static const char names[][12] = {KNOB_TYPE_NAMES};
    return names[type];
}

bool knob_is_family(const Knob *knob)
{
    return str_has_char(knob_get_name(knob), '<');
}

uint32_t knob_get_notes(const Knob *knob)
{
    return knob ? knob->notes : 0;
}

KnobRange knob_get_range(const Knob *knob)
{
    return catalog_ranges[knob->range];
}

Str knob_get_choices(const Knob *knob)
{
    return text_pool_get(catalog_pool, knob->choices);
}

Str knob_get_daemons(const Knob *knob)
{
    return text_pool_get(catalog_pool, knob->daemons);
}

bool knob_has_choice(const Knob *knob, Str word)
{
    return list_has_item(knob_get_choices(knob), word);
}

bool knob_can_be_read_by(const Knob *knob, Str subsystem)
{
    Str daemons = knob_get_daemons(knob);
    return !daemons.len || str_has_char(daemons, '*') || list_has_item(daemons, subsystem);
}

bool knob_is_restart_required(const Knob *knob)
{
    return knob->needs_restart;
}

Str knob_get_replacement(const Knob *knob)
{
    return text_pool_get(catalog_pool, knob->replacement);
}

LossCondition knob_get_loss_condition(const Knob *knob)
{
    return (LossCondition)knob->loss_condition;
}

Str knob_get_loss(const Knob *knob)
{
    return text_pool_get(catalog_pool, knob->loss);
}
