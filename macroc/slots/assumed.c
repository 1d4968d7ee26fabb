#include "slots/assumed.h"

static const AssumedAttribute assumed_attributes[] = {
    {"LoadAvg", "0.0"},
    {"CondorLoadAvg", "0.0"},
    {"TotalLoadAvg", "0.0"},
    {"TotalCondorLoadAvg", "0.0"},
    {"KeyboardIdle", "86400"},
    {"ConsoleIdle", "86400"},
    {"CpuIsBusy", "false"},
    {"CpuBusyTime", "0"},
    {"EnteredCurrentState", "0"},
    {"EnteredCurrentActivity", "0"},
    {"ClockDay", "3"},
    {"ClockMin", "720"},
    {"CurrentRank", "0.0"},
    {"HasFileTransfer", "true"},
    {"WithinResourceLimits", "true"}, /* requests are checked in any case */
};

const AssumedAttribute *get_assumed_attribute(size_t index)
{
    return index < COUNT(assumed_attributes) ? &assumed_attributes[index] : nullptr;
}

bool is_assumed_attribute(Str name)
{
    for (size_t i = 0; i < COUNT(assumed_attributes); i++)
        if (str_equal_nocase(name, str_from_c(assumed_attributes[i].name)))
            return true;
    return false;
}
