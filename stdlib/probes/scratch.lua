-- The size of the local scratch disk: at the fact SCRATCH_PATH, or else the first of the usual
-- paths that exists. Free space is omitted, since it would change the output at every run.
-- Facts: SCRATCH_PATH SCRATCH_MB SCRATCH_FILESYSTEM

---@type string[]
local DEFAULT_PATHS = { "/scratch", "/local/scratch", "/localscratch", "/var/lib/condor/execute" }
local LOCAL_FS_TYPES = " ext2 ext3 ext4 xfs btrfs zfs f2fs bcachefs tmpfs overlay "
local MAX_LINKS = 40

---@param digits string
---@return string
local function decode_octal(digits)
  return string.char(tonumber(digits, 8))
end

---@type table<string, string> The fs_type of file system at each mount point; the last mount wins.
local mounts = {}
for directory, fs_type in (probe.read("/proc/self/mounts") or ""):gmatch("%S+ (%S+) (%S+)[^\n]*") do
  mounts[directory:gsub("\\([0-3][0-7][0-7])", decode_octal)] = fs_type
end

---@param path string absolute and without links; "" is the root
---@return string? fs_type nil unless the file system there is local
local function get_local_fs_type(path)
  while path ~= "" and not mounts[path] do
    path = path:match("^(.*)/")
  end
  local fs_type = mounts[path == "" and "/" or path]
  return fs_type and LOCAL_FS_TYPES:find(" " .. fs_type .. " ", 1, true) and fs_type or nil
end

-- Follows links one step at a time, and only on local disks, so that no server is contacted.
---@param path string
---@return string? path nil if the links form a cycle
local function resolve_links(path)
  local resolved, rest, links = "", path, 0
  while rest:find("[^/]") do
    local part
    part, rest = rest:match("([^/]+)(.*)")
    local step = part == ".." and (resolved:match("^(.*)/") or "")
      or part == "." and resolved or resolved .. "/" .. part
    local target = not mounts[step] and get_local_fs_type(step) and probe.link(step)
    if not target then
      resolved = step
    elseif links < MAX_LINKS then
      resolved, rest, links = target:match("^/") and "" or resolved, target .. rest, links + 1
    else
      return nil
    end
  end
  return resolved
end

for _, directory in ipairs(facts.SCRATCH_PATH and { facts.SCRATCH_PATH } or DEFAULT_PATHS) do
  local path = resolve_links(directory)
  local fs_type = path and get_local_fs_type(path)
  local disk = fs_type and probe.disk(path .. "/")
  if disk and disk.exists then
    return { SCRATCH_PATH = directory, SCRATCH_MB = disk.total_mb, SCRATCH_FILESYSTEM = fs_type }
  end
end
return { SCRATCH_PATH = facts.SCRATCH_PATH or "", SCRATCH_MB = 0, SCRATCH_FILESYSTEM = "" }
