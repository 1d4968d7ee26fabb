#include "slots/resource.h"

Str resource_get_label(const Resources *resources, size_t index)
{
    static const char labels[RESOURCE_FIRST_CUSTOM][8] = {"CPUs", "memory", "disk", "swap"};
    return index < RESOURCE_FIRST_CUSTOM ? str_from_c(labels[index]) : resources->items[index].tag;
}

void resource_print_amount(Buf *out, const Resources *resources, size_t index, double amount)
{
    if (amount > -1e15 && amount < 1e15 && amount == (double)(int64_t)amount)
        buf_add_int(out, (int64_t)amount);
    else
        buf_printf(out, "%.6g", amount);
    buf_add_char(out, ' ');
    if (index == RESOURCE_CPUS)
        buf_add_c(out, amount == 1 ? "CPU" : "CPUs");
    else if (index < RESOURCE_FIRST_CUSTOM)
        buf_add_c(out, index == RESOURCE_MEMORY ? "MiB" : "KiB");
    else if (amount == 1 && str_equal(resources->items[index].tag, STR("GPUs")))
        buf_add_c(out, "GPU");
    else
        buf_add(out, resources->items[index].tag);
}

int resource_find_by_tag(const Resources *resources, Str tag)
{
    for (size_t i = 0; i < resources->count; i++)
        if (str_equal_nocase(tag, resources->items[i].tag))
            return (int)i;
    return -1;
}
