/* Memory and CPUs. Neither CPU affinity nor a CPU quota changes what HTCondor detects. */
#include "host/detect.h"

#include "base/buf.h"
#include "base/map.h"

#include <sys/sysinfo.h>

/* Returns 0 for non-numeric text, such as a cgroup's "max". */
static int64_t parse_number(Str text)
{
    int64_t number;
    return str_parse_int(str_trim(text), &number) ? number : 0;
}

/* Consumes the next "name : value" line of `rest`. */
static bool consume_field(Str *rest, Str *name, Str *value)
{
    if (!rest->len)
        return false;
    str_split_first(rest, '\n', value);
    str_split_first(value, ':', name);
    *name = str_trim(*name);
    *value = str_trim(*value);
    return true;
}

static int64_t read_installed_mebibytes(Machine *machine)
{
    struct sysinfo system;
    if (!machine->root.len && sysinfo(&system) == 0)
        return (int64_t)((uint64_t)system.totalram * system.mem_unit >> 20);
    Str text = machine_read_file(machine, "/proc/meminfo"), kibibytes;
    for (Str name, value; consume_field(&text, &name, &value);)
        if (str_equal(name, STR("MemTotal")) && str_next_item(&value, &kibibytes))
            return parse_number(kibibytes) >> 10;
    return 0;
}

static int64_t read_limit(Machine *machine, const char *mount, Str group, const char *file)
{
    Str path = STR_JOIN(machine->arena, str_from_c(mount), group, str_from_c(file));
    return parse_number(machine_read_file(machine, path.ptr));
}

/* The first limit that is set counts, even if a later one is lower. */
static int64_t read_unified_limit(Machine *machine, Str group)
{
    static const char files[][16] = {"/memory.high", "/memory.max", "/../memory.high",
                                     "/../memory.max"};
    size_t count =
        machine_has_feature(machine, FEATURE_PARENT_CGROUP_MEMORY_LIMIT) ? COUNT(files) : 2;
    int64_t limit = 0;
    for (size_t i = 0; i < count && !limit; i++)
        limit = read_limit(machine, "/sys/fs/cgroup", group, files[i]);
    return limit;
}

/* Returns the cgroup of the daemons. That is macroc's own `group`, unless systemd runs macroc in
 * a login session or another service, and HTCondor is installed as a service. */
static Str get_daemon_cgroup(Machine *machine, Str group)
{
    bool is_other_unit =
        str_has_prefix(group, STR("/user.slice/")) ||
        (str_has_prefix(group, STR("/system.slice/")) && str_has_suffix(group, STR(".service")));
    return is_other_unit &&
                   (machine_read_file(machine, "/usr/lib/systemd/system/condor.service").len ||
                    machine_read_file(machine, "/etc/systemd/system/condor.service").len)
               ? STR("/system.slice/condor.service")
               : group;
}

static int64_t read_cgroup_limit(Machine *machine)
{
    Str text = machine_read_file(machine, "/proc/self/cgroup");
    for (Str hierarchy, group, controllers; consume_field(&text, &hierarchy, &group);) {
        if (!str_split_first(&group, ':', &controllers))
            continue;
        if (!controllers.len)
            return read_unified_limit(machine, get_daemon_cgroup(machine, group));
        if (str_equal(controllers, STR("memory")))
            return read_limit(machine, "/sys/fs/cgroup/memory", get_daemon_cgroup(machine, group),
                              "/memory.limit_in_bytes");
    }
    return 0;
}

int64_t detect_memory(Machine *machine)
{
    int64_t installed = read_installed_mebibytes(machine);
    int64_t limit =
        machine_has_feature(machine, FEATURE_CGROUP_MEMORY_LIMIT) ? read_cgroup_limit(machine) : 0;
    return limit > 0 && limit >> 20 < installed ? limit >> 20 : installed;
}

typedef struct {
    int64_t processors, siblings;
    bool has_flags, has_threads; /* by the flags of the first processor */
    Str package, core;           /* of the processor being read */
    Map cores;
} CpuInfo;

static void finish_processor(CpuInfo *info)
{
    if (info->package.len || info->core.len)
        map_add(&info->cores, str_printf(info->cores.arena, "%.*s/%.*s", STR_ARG(info->package),
                                         STR_ARG(info->core)));
    info->package = info->core = (Str){};
}

static CpuInfo read_cpu_info(Machine *machine)
{
    CpuInfo info = {.cores = {.arena = machine->arena}};
    Str text = machine_read_file(machine, "/proc/cpuinfo");
    for (Str name, value; consume_field(&text, &name, &value);) {
        if (str_equal(name, STR("processor"))) {
            finish_processor(&info);
            info.processors++;
        } else if (str_equal(name, STR("physical id"))) {
            info.package = value;
        } else if (str_equal(name, STR("core id"))) {
            info.core = value;
        } else if (str_equal(name, STR("siblings"))) {
            info.siblings = parse_number(value);
        } else if (str_equal(name, STR("flags")) && !info.has_flags) {
            info.has_flags = true;
            for (Str flag; str_next_item(&value, &flag);)
                info.has_threads |= str_equal(flag, STR("ht"));
        }
    }
    finish_processor(&info);
    return info;
}

/* HTCondor counts the entries of /proc/cpuinfo. The kernel writes one for each online CPU, at a
 * cost that grows with their number, so the list of those CPUs is cheaper to read. */
int64_t detect_logical_cpus(Machine *machine)
{
    Str list = machine_read_file(machine, "/sys/devices/system/cpu/online");
    int64_t count = 0;
    for (Str last, first; str_next_item(&list, &last);)
        count +=
            str_split_first(&last, '-', &first) ? parse_number(last) - parse_number(first) + 1 : 1;
    return count ? count : read_cpu_info(machine).processors;
}

int64_t detect_physical_cpus(Machine *machine)
{
    CpuInfo info = read_cpu_info(machine);
    if (info.has_threads && info.cores.count)
        return (int64_t)info.cores.count;
    if (info.has_threads && info.siblings > 0)
        return (info.processors + info.siblings - 1) / info.siblings;
    return info.processors;
}
