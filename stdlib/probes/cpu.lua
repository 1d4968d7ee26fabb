-- The x86-64 level that every processor supports, from 1 to 4; 0 on other architectures.
-- Facts: CPU_LEVEL CPU_LEVEL_NAME CPU_MODEL

---@type string[] What each level adds, by the kernel's names.
local LEVELS = {
  "lm cmov cx8 fpu fxsr mmx syscall sse sse2",
  "cx16 lahf_lm popcnt pni sse4_1 sse4_2 ssse3",
  "avx avx2 bmi1 bmi2 f16c fma abm movbe xsave",
  "avx512f avx512bw avx512cd avx512dq avx512vl",
}

---@param flags string
---@return integer
local function compute_level(flags)
  for level, required_flags in ipairs(LEVELS) do
    for flag in required_flags:gmatch("%S+") do
      if not (flags .. " "):find(" " .. flag .. " ", 1, true) then
        return level - 1
      end
    end
  end
  return #LEVELS
end

local info = probe.read("/proc/cpuinfo") or ""
---@type integer?
local level
for flags in info:gmatch("\nflags%s*:([^\n]*)") do
  level = math.min(level or #LEVELS, compute_level(flags))
end
level = level or 0

return {
  CPU_LEVEL = level,
  CPU_LEVEL_NAME = level > 1 and "x86-64-v" .. level or level == 1 and "x86-64" or "",
  CPU_MODEL = info:match("\nmodel name%s*:[ \t]*([^\n]*%S)") or "",
}
