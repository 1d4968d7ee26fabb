-- The NUMA nodes, with the CPUs and memory of each.
-- Facts: NUMA_NODES NUMA_NODE[0-9]*_CPUS NUMA_NODE[0-9]*_CPU_LIST NUMA_NODE[0-9]*_MEMORY_MB

---@type table<string, string|integer>
local result = { NUMA_NODES = 0 }

for _, directory in ipairs(probe.glob("/sys/devices/system/node/node[0-9]*")) do
  local prefix = "NUMA_NODE" .. directory:match("%d+$")
  local list = (probe.read(directory .. "/cpulist") or ""):match("%S*")
  local kibibytes = (probe.read(directory .. "/meminfo") or ""):match("MemTotal:%s*(%d+)") or "0"
  local cpu_count = 0
  for first, last in list:gmatch("(%d+)%-(%d+)") do
    cpu_count = cpu_count + tonumber(last) - tonumber(first)
  end
  result.NUMA_NODES = result.NUMA_NODES + 1
  result[prefix .. "_CPU_LIST"] = list
  result[prefix .. "_CPUS"] = cpu_count + select(2, list:gsub("[^,]+", ""))
  result[prefix .. "_MEMORY_MB"] = tonumber(kibibytes) // 1024
end

return result
