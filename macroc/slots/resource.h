/* resource.h - a machine's resources: CPUs, memory in MiB, disk and swap in KiB, and then the
 * custom resources, GPUs first. Every array of amounts is in this order. */
#ifndef MACROC_SLOTS_RESOURCE_H
#define MACROC_SLOTS_RESOURCE_H

#include "expand/view.h"

enum { RESOURCE_CPUS, RESOURCE_MEMORY, RESOURCE_DISK, RESOURCE_SWAP, RESOURCE_FIRST_CUSTOM };

typedef struct {
    Str tag;            /* its attribute: Cpus, Memory, Disk, VirtualMemory, GPUs, ... */
    bool is_known;      /* otherwise `total` is 0, and only shares can be checked */
    bool is_configured; /* by a knob of the sources */
    int64_t total;
    StrVec ids;          /* of a custom resource that is a list */
    const Value *source; /* of the knob that sets the total, or NULL */
} Resource;

typedef VEC(Resource) Resources;

constexpr int LIMIT_RESOURCES = 256;

/* Returns the index of the resource named `tag`, in any letter case, or -1. */
[[nodiscard]] int resource_find_by_tag(const Resources *resources, Str tag);

/* Returns "CPUs", "memory", "disk", "swap" or the custom tag of resource `index`. */
Str resource_get_label(const Resources *resources, size_t index);

/* Appends `amount` of resource `index` to `out` with its unit: "2 CPUs", "1024 MiB", "3 GPUs". */
void resource_print_amount(Buf *out, const Resources *resources, size_t index, double amount);

#endif
