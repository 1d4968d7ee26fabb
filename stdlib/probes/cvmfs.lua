-- The CVMFS repositories that are mounted now. Only the mount table is read, since a look inside
-- /cvmfs would make autofs fetch a repository.
-- Facts: HAS_CVMFS CVMFS_REPOSITORIES CVMFS_COUNT

---@type string[], table<string, boolean>
local names, seen = {}, {}
local has_automount = false

for mount_point, fs_type in
  (probe.read("/proc/self/mounts") or ""):gmatch("%S+ (%S+) (%S+)[^\n]*") do
  local name = mount_point:match("^/cvmfs/([^/]+)$")
  has_automount = has_automount or (mount_point == "/cvmfs" and fs_type == "autofs")
  if name and fs_type ~= "autofs" and not seen[name] then
    seen[name] = true
    names[#names + 1] = name
  end
end
table.sort(names)

return {
  HAS_CVMFS = #names > 0 or has_automount,
  CVMFS_COUNT = #names,
  CVMFS_REPOSITORIES = table.concat(names, ", "),
}
