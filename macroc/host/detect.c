#include "host/detect.h"

#include "base/file.h"
#include "base/limits.h"
#include "host/derive.h"

#include <sys/socket.h>
#include <sys/utsname.h>

static const char *get_machine_path(Machine *machine, const char *path)
{
    return machine->root.len ? path_join(machine->arena, machine->root, str_from_c(path + 1)).ptr
                             : path;
}

bool machine_has_feature(const Machine *machine, Feature feature)
{
    Version version = machine->release.major ? machine->release : release_get_newest().version;
    return version_has_feature(version, feature);
}

Str machine_read_file(Machine *machine, const char *path)
{
    FileContent content;
    int error =
        file_read(machine->arena, get_machine_path(machine, path), LIMIT_SOURCE_BYTES, &content);
    return error ? (Str){} : content.text;
}

static void detect_kernel(Machine *machine)
{
    struct utsname *names = NEW(machine->arena, struct utsname);
    const struct {
        FactId id;
        const char *live, *recorded;
    } fields[] = {
        {ID_UTSNAME_SYSNAME, names->sysname, "/proc/sys/kernel/ostype"},
        {ID_UTSNAME_NODENAME, names->nodename, "/proc/sys/kernel/hostname"},
        {ID_UTSNAME_RELEASE, names->release, "/proc/sys/kernel/osrelease"},
        {ID_UTSNAME_VERSION, names->version, "/proc/sys/kernel/version"},
        {ID_UTSNAME_MACHINE, names->machine, "/proc/sys/kernel/arch"},
    };
    bool is_live = !machine->root.len && uname(names) == 0;
    for (size_t i = 0; i < COUNT(fields); i++)
        machine->values[fields[i].id] =
            is_live ? str_from_c(fields[i].live)
                    : str_trim_right(machine_read_file(machine, fields[i].recorded));
}

static void set_count(Machine *machine, FactId id, int64_t count)
{
    machine->values[id] = count > 0 ? format_integer(machine->arena, count) : (Str){};
}

static void run_detection(Machine *machine, DetectionSource source)
{
    switch (source) {
    case DETECT_MEMORY:
        set_count(machine, ID_DETECTED_MEMORY, detect_memory(machine));
        break;
    case DETECT_LOGICAL_CPUS:
        set_count(machine, ID_DETECTED_CPUS, detect_logical_cpus(machine));
        break;
    case DETECT_PHYSICAL_CPUS:
        set_count(machine, ID_DETECTED_PHYSICAL_CPUS, detect_physical_cpus(machine));
        break;
    case DETECT_KERNEL:
        detect_kernel(machine);
        break;
    case DETECT_DISTRIBUTION:
        machine->values[ID_OPSYSLONGNAME] = detect_distribution(machine);
        break;
    case DETECT_HOST_NAME:
        machine->values[ID_FULL_HOSTNAME] = detect_full_host_name(
            machine, machine_detect_fact(machine, ID_UTSNAME_NODENAME), AF_UNSPEC);
        break;
    case DETECT_CONDOR_USER:
        machine->values[ID_TILDE] = detect_condor_home(machine);
        break;
    case DETECT_NEVER:
        break;
    }
}

Str machine_resolve_node_name(Machine *machine, int family)
{
    auto result = &machine->names_by_family[family == AF_INET6];
    if (!result->is_resolved)
        result->name = detect_full_host_name(
            machine, machine_detect_fact(machine, ID_UTSNAME_NODENAME), family);
    result->is_resolved = true;
    return result->name;
}

Str machine_detect_fact(Machine *machine, FactId id)
{
    DetectionSource source = predefined_facts[id].detection_source;
    if (!(machine->completed_detections & 1U << source))
        run_detection(machine, source);
    machine->completed_detections |= 1U << source;
    return machine->values[id];
}
