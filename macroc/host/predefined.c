#include "host/predefined.h"

#include "host/facts.h"

#define PREDEFINED_ROW(name, type, detection_source)                                               \
    {#name, sizeof #name - 1, type, detection_source},
const PredefinedFact predefined_facts[ID_NONE] = {PREDEFINED_FACTS(PREDEFINED_ROW)};

FactId predefined_find_id(Str name)
{
    if (!name.len || name.len >= sizeof predefined_facts[0].name)
        return ID_NONE;
    char first = uppercase_char(name.ptr[0]);
    for (FactId id = 0; id < ID_NONE && predefined_facts[id].name[0] <= first; id++)
        if (predefined_facts[id].name[0] == first &&
            str_equal_nocase(predefined_get_name(id), name))
            return id;
    return ID_NONE;
}

bool fact_is_predefined(Str name)
{
    return predefined_find_id(name) != ID_NONE;
}
