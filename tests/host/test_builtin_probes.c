/* The probes of stdlib/probes, on trees in the kernel's formats. */
#include "host/host_test.h"
#include "host/probe.h"
#include "host/probe_facts.h"

#include <sys/statvfs.h>
#include <unistd.h>

#define CGROUP "sys/fs/cgroup/"
#define NODE "sys/devices/system/node/node"
#define PCI(address, vendor, class)                                                                \
    "sys/bus/pci/devices/0000:" address "/vendor", vendor "\n",                                    \
        "sys/bus/pci/devices/0000:" address "/class", class "\n"
#define V1 "fpu cx8 cmov mmx fxsr sse sse2 syscall lm"
#define V2 V1 " pni ssse3 cx16 sse4_1 sse4_2 popcnt lahf_lm"
#define V3 V2 " fma movbe xsave avx f16c abm bmi1 avx2 bmi2"
#define V4 V3 " avx512f avx512dq avx512cd avx512bw avx512vl"
#define CPU(flags)                                                                                 \
    "processor\t: 0\nmodel name\t: Example CPU @ 2GHz\nflags\t\t: " flags "\nvmx flags\t: ept\n\n"
#define ROOT_MOUNT "/dev/sda1 / ext4 rw 0 0\n"

static const struct ChangeRow {
    const char *name, *probe, *expected;
    Files files;
} rows[] = {
    {"no cgroups",
     "cgroup",
     "CGROUP_VERSION=0|CGROUP_MEMORY_MB=0|CGROUP_CPUS=0|CGROUP_CPUSET_CPUS=0|CGROUP_PIDS=0",
     {nullptr}},
    {"cgroup v2, tightest of all ancestors",
     "cgroup",
     "CGROUP_VERSION=2|CGROUP_MEMORY_MB=2048|CGROUP_CPUS=2|CGROUP_CPUSET_CPUS=5|CGROUP_PIDS=512",
     {"proc/self/cgroup", "0::/a/b/c\n", CGROUP "a/b/c/memory.max", "max\n",
      CGROUP "a/b/memory.max", "4294967296\n", CGROUP "a/memory.high", "2147483648\n",
      CGROUP "a/b/c/cpu.max", "max 100000\n", CGROUP "a/cpu.max", "250000 100000\n",
      CGROUP "a/b/c/cpuset.cpus.effective", "0-3,8\n", CGROUP "a/b/pids.max", "512\n"}},
    {"cgroup v2 in a container",
     "cgroup",
     "CGROUP_MEMORY_MB=512|CGROUP_CPUS=1",
     {"proc/self/cgroup", "0::/\n", CGROUP "memory.max", "536870912\n", CGROUP "cpu.max",
      "50000 100000\n"}},
    {"cgroup v1 beside v2",
     "cgroup",
     "CGROUP_VERSION=1|CGROUP_MEMORY_MB=1024|CGROUP_CPUS=4|CGROUP_CPUSET_CPUS=8",
     {"proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/job\n3:memory:/docker/abc\n0::/x\n",
      CGROUP "memory/memory.limit_in_bytes", "1073741824\n", CGROUP "cpu/job/cpu.cfs_quota_us",
      "400000\n", CGROUP "cpu/job/cpu.cfs_period_us", "100000\n",
      CGROUP "cpuset/cpuset.effective_cpus", "0-7\n"}},
    {"cgroup v1 without limits",
     "cgroup",
     "CGROUP_MEMORY_MB=0|CGROUP_CPUS=0",
     {"proc/self/cgroup", "4:cpu:/\n3:memory:/\n", CGROUP "memory/memory.limit_in_bytes",
      "9223372036854771712\n", CGROUP "cpu/cpu.cfs_quota_us", "-1\n",
      CGROUP "cpu/cpu.cfs_period_us", "100000\n"}},
    {"no NUMA", "numa", "NUMA_NODES=0|NUMA_NODE0_CPUS=?", {nullptr}},
    {"NUMA with a node of memory alone",
     "numa",
     "NUMA_NODES=2|NUMA_NODE0_CPUS=17|NUMA_NODE0_CPU_LIST=0-7,16-23,40|NUMA_NODE0_MEMORY_MB=64235|"
     "NUMA_NODE10_CPUS=0|NUMA_NODE10_MEMORY_MB=1",
     {NODE "0/cpulist", "0-7,16-23,40\n", NODE "0/meminfo",
      "Node 0 MemTotal:       65777000 kB\nNode 0 MemFree: 1 kB\n", NODE "10/cpulist", "\n",
      NODE "10/meminfo", "Node 10 MemTotal: 1024 kB\n"}},
    {"no GPU",
     "gpu",
     "HAS_GPU=false|GPU_COUNT=0|GPU_MODELS=|GPU_NVIDIA_DRIVER=",
     {PCI("03:00.0", "0x1a03", "0x030000"), PCI("00:02.0", "0x8086", "0x030000")}},
    {"NVIDIA, without its audio device and its switch",
     "gpu",
     "HAS_GPU=true|GPU_COUNT=2|GPU_NVIDIA_COUNT=2|GPU_AMD_COUNT=0|GPU_MODELS=NVIDIA A100 80GB "
     "PCIe|GPU_NVIDIA_DRIVER=550.54.15",
     {PCI("17:00.0", "0x10de", "0x030200"), PCI("17:00.1", "0x10de", "0x040300"),
      PCI("65:00.0", "0x10de", "0x030200"), PCI("66:00.0", "0x10de", "0x068000"),
      "proc/driver/nvidia/gpus/0000:17:00.0/information",
      "Model: \t\t NVIDIA A100 80GB PCIe\nIRQ: 1\n",
      "proc/driver/nvidia/gpus/0000:65:00.0/information", "Model: \t\t NVIDIA A100 80GB PCIe\n",
      "proc/driver/nvidia/version",
      "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54.15  Tue Mar  5 2024\nGCC version: "
      "11.4.1\n"}},
    {"AMD and Intel",
     "gpu",
     "GPU_COUNT=2|GPU_AMD_COUNT=1|GPU_INTEL_COUNT=1|GPU_MODELS=Instinct",
     {PCI("05:00.0", "0x1002", "0x120000"), PCI("29:00.0", "0x8086", "0x038000"),
      "sys/bus/pci/devices/0000:05:00.0/product_name", "Instinct\n"}},
    {"ARM",
     "cpu",
     "CPU_LEVEL=0|CPU_LEVEL_NAME=|CPU_MODEL=",
     {"proc/cpuinfo", "processor\t: 0\nFeatures\t: fp asimd\n"}},
    {"level 1", "cpu", "CPU_LEVEL=1|CPU_LEVEL_NAME=x86-64", {"proc/cpuinfo", CPU(V1 " avx2")}},
    {"level 2", "cpu", "CPU_LEVEL=2|CPU_LEVEL_NAME=x86-64-v2", {"proc/cpuinfo", CPU(V2 " avx")}},
    {"the weakest processor counts",
     "cpu",
     "CPU_LEVEL=3",
     {"proc/cpuinfo", CPU(V4) CPU(V3 " avx512f")}},
    {"level 4", "cpu", "CPU_LEVEL=4|CPU_MODEL=Example CPU @ 2GHz", {"proc/cpuinfo", CPU(V4)}},
    {"no CVMFS",
     "cvmfs",
     "HAS_CVMFS=false|CVMFS_COUNT=0|CVMFS_REPOSITORIES=",
     {"proc/self/mounts", ROOT_MOUNT}},
    {"CVMFS with nothing mounted yet",
     "cvmfs",
     "HAS_CVMFS=true|CVMFS_COUNT=0",
     {"proc/self/mounts", "/etc/auto.cvmfs /cvmfs autofs rw 0 0\n"}},
    {"CVMFS",
     "cvmfs",
     "CVMFS_COUNT=2|CVMFS_REPOSITORIES=a.example.org, b.example.org",
     {"proc/self/mounts", ROOT_MOUNT
      "cvmfs2 /cvmfs/b.example.org fuse ro 0 0\ncvmfs2 /cvmfs/a.example.org fuse ro 0 0\ncvmfs2 "
      "/cvmfs/a.example.org fuse ro 0 0\nsystemd-1 /cvmfs/c.example.org autofs rw 0 0\n"}},
    {"no scratch", "scratch", "SCRATCH_MB=0|SCRATCH_PATH=", {"proc/self/mounts", ROOT_MOUNT}},
    {"scratch on a server is skipped",
     "scratch",
     "SCRATCH_PATH=/localscratch|SCRATCH_FILESYSTEM=xfs",
     {"proc/self/mounts",
      ROOT_MOUNT "s:/x /scratch nfs4 rw 0 0\nauto.local /local autofs rw 0 0\n/dev/sdb "
                 "/localscratch xfs rw 0 0\n",
      "scratch/x", "", "local/scratch/x", "", "localscratch/x", ""}},
};

static Facts *run_probe(Fixture *fixture, const char *probe, Facts *facts)
{
    Findings findings = {.arena = fixture->arena};
    bool has_run = probes_run(facts, str_from_c(probe), 0, &findings);
    assert_string_equal(format_findings(&findings), "");
    return has_run ? facts : nullptr;
}

static void test_probe_reports_facts(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    Facts *facts = create_mock_machine(fixture, row->files);
    assert_facts(fixture, run_probe(fixture, row->probe, facts), row->expected);
    for (size_t i = 0; i < facts_count_explicit(facts);
         i++) { /* its `Facts:` comment is complete */
        const char *probe = probe_find_by_fact(fixture->arena, facts_get_explicit(facts, i)->name);
        assert_string_equal(probe ? probe : "", row->probe);
    }
}

static void test_scratch_probe_follows_symlinks(void **state)
{
    Fixture *fixture = *state;
    Facts *facts = create_mock_machine(
        fixture, (Files){"proc/self/mounts",
                         ROOT_MOUNT "s:/x /net nfs rw 0 0\n/dev/sdb /big\\040disk xfs rw 0 0\n",
                         "net/x", "", "big disk/x", "", "local/x", ""});
    assert_int_equal(symlink("/net", get_scratch_path(fixture, "scratch")), 0);
    assert_int_equal(symlink("scratch", get_scratch_path(fixture, "local/scratch")), 0);
    assert_int_equal(symlink("local/../big disk", get_scratch_path(fixture, "localscratch")), 0);
    struct statvfs disk;
    assert_int_equal(statvfs(fixture->directory, &disk), 0);
    assert_facts(fixture, run_probe(fixture, "scratch", facts),
                 str_printf(fixture->arena,
                            "SCRATCH_PATH=/localscratch|SCRATCH_FILESYSTEM=xfs|SCRATCH_MB=%llu",
                            (unsigned long long)disk.f_blocks * disk.f_frsize >> 20)
                     .ptr);
    facts_set(facts, (Fact){STR("SCRATCH_PATH"), STR("/local"), true, FACT_OPTION, {}});
    assert_facts(fixture, run_probe(fixture, "scratch", facts),
                 "SCRATCH_PATH=/local|SCRATCH_FILESYSTEM=ext4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_scratch_probe_follows_symlinks)};
    return RUN_ROWS(rows, test_probe_reports_facts) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
