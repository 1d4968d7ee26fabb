-- GPUs on the PCI bus. No driver or vendor tool is needed to count them.
-- Facts: HAS_GPU GPU_COUNT GPU_MODELS GPU_NVIDIA_DRIVER
-- Facts: GPU_NVIDIA_COUNT GPU_AMD_COUNT GPU_INTEL_COUNT

---@type table<string, string> Other vendors make only the console chips of servers.
local VENDORS = { ["0x10de"] = "NVIDIA", ["0x1002"] = "AMD", ["0x8086"] = "INTEL" }

---@param device string its directory
---@return string? vendor nil if the device is not a GPU
local function get_gpu_vendor(device)
  local vendor = VENDORS[(probe.read(device .. "/vendor") or ""):match("%S*")]
  local class = (probe.read(device .. "/class") or ""):sub(1, 6)
  if vendor == "INTEL" and device:match(":00:02%.%d$") then
    return nil -- the graphics built into the processor
  end
  -- AMD's Instinct cards call themselves processing accelerators.
  return (class:match("^0x03") or (vendor == "AMD" and class == "0x1200")) and vendor or nil
end

---@type table<string, string|integer|boolean>
local result = { GPU_COUNT = 0, GPU_NVIDIA_COUNT = 0, GPU_AMD_COUNT = 0, GPU_INTEL_COUNT = 0 }
---@type string[], table<string, boolean>
local models, seen = {}, {}

for _, device in ipairs(probe.glob("/sys/bus/pci/devices/*")) do
  local vendor = get_gpu_vendor(device)
  if vendor then
    local name = "GPU_" .. vendor .. "_COUNT"
    result[name] = result[name] + 1
    result.GPU_COUNT = result.GPU_COUNT + 1
    local information =
      probe.read("/proc/driver/nvidia/gpus/" .. device:match("[^/]*$") .. "/information")
    local model = (information or ""):match("Model:%s*([^\n]*%S)")
      or (probe.read(device .. "/product_name") or ""):match("[^\n]*%S")
    if model and not seen[model] then
      seen[model] = true
      models[#models + 1] = model
    end
  end
end

result.HAS_GPU = result.GPU_COUNT > 0
result.GPU_MODELS = table.concat(models, ", ")
result.GPU_NVIDIA_DRIVER =
  (probe.read("/proc/driver/nvidia/version") or ""):match("^[^\n]-%s(%d+%.[%d.]+)") or ""
return result
