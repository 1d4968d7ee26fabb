-- The limits that control groups put on this process. Each is the lowest from its own group up
-- to the root, and 0 where there is none.
-- Facts: CGROUP_VERSION CGROUP_MEMORY_MB CGROUP_CPUS CGROUP_CPUSET_CPUS CGROUP_PIDS

local MOUNT = "/sys/fs/cgroup"
local UNLIMITED = 1 << 60 -- version 1 spells "no limit" as a number near 2^63

---@type table<string, string> The group of each controller; the key of version 2 is "".
local groups = {}
for controllers, group in
  (probe.read("/proc/self/cgroup") or ""):gmatch("%d+:([^:\n]*):([^\n]*)") do
  for controller in (controllers .. ","):gmatch("([^,]*),") do
    groups[controller] = group
  end
end

---@param directory string
---@param name string
---@return number? number nil for "max", or if the file does not exist
local function read_number(directory, name)
  return tonumber(probe.read(directory .. "/" .. name) or "")
end

---@alias Reader fun(directory: string): number?

---@param controller string
---@param read_v1 Reader
---@param read_v2 Reader
---@return number
local function find_lowest_limit(controller, read_v1, read_v2)
  local group, mount, read = groups[controller], MOUNT .. "/" .. controller, read_v1
  if not group then
    group, mount, read = groups[""], MOUNT, read_v2
  end
  local lowest = UNLIMITED
  while group do
    local limit = read(mount .. group)
    if limit and limit > 0 then
      lowest = math.min(lowest, limit)
    end
    group = group:match("^(.*)/")
  end
  return lowest < UNLIMITED and lowest or 0
end

---@type Reader
local function read_memory_v1(directory)
  return read_number(directory, "memory.limit_in_bytes")
end

---@type Reader
local function read_memory_v2(directory)
  return math.min(read_number(directory, "memory.max") or UNLIMITED,
                  read_number(directory, "memory.high") or UNLIMITED)
end

---@type Reader
local function read_quota_v1(directory)
  local quota, period = read_number(directory, "cpu.cfs_quota_us"),
    read_number(directory, "cpu.cfs_period_us")
  return quota and period and quota / period
end

---@type Reader
local function read_quota_v2(directory)
  local quota, period = (probe.read(directory .. "/cpu.max") or ""):match("^(%d+) (%d+)")
  return quota and tonumber(quota) / tonumber(period)
end

---@param name string a file that lists CPUs, as in "0-3,8"
---@return Reader
local function create_cpu_counter(name)
  return function(directory)
    local count = 0
    for first, last in (probe.read(directory .. "/" .. name) or ""):gmatch("(%d+)%-?(%d*)") do
      count = count + (tonumber(last) or tonumber(first)) - tonumber(first) + 1
    end
    return count
  end
end

---@type Reader
local function read_pid_limit(directory)
  return read_number(directory, "pids.max")
end

local quota = find_lowest_limit("cpu", read_quota_v1, read_quota_v2)
return {
  CGROUP_VERSION = (groups.memory or groups.cpu) and 1 or groups[""] and 2 or 0,
  CGROUP_MEMORY_MB = find_lowest_limit("memory", read_memory_v1, read_memory_v2) // (1 << 20),
  CGROUP_CPUS = quota > 0 and math.max(1, math.floor(quota)) or 0,
  CGROUP_CPUSET_CPUS = find_lowest_limit("cpuset", create_cpu_counter("cpuset.effective_cpus"),
                                create_cpu_counter("cpuset.cpus.effective")),
  CGROUP_PIDS = find_lowest_limit("pids", read_pid_limit, read_pid_limit),
}
