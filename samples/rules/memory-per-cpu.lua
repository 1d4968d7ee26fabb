-- Finds slots that have less memory for each CPU than the site promises its users.
-- It needs the machine's size: run it with --facts or --pool.

local PROMISED_MIB = 2000

return {
  severity = "warning",
  summary = "a slot has less memory for each CPU than the site promises",
  ---@param config table
  check = function(config)
    ---@type table<integer, boolean>
    local reported = {}
    for _, slot in ipairs(config.slots() or {}) do
      local cpus, memory = slot.resources.Cpus, slot.resources.Memory
      if cpus and memory and memory < PROMISED_MIB * cpus and not reported[slot.type] then
        reported[slot.type] = true
        local knob = slot.type > 0 and "SLOT_TYPE_" .. slot.type or "NUM_SLOTS"
        config.report(knob, ("slot %d has %d MiB for each CPU"):format(slot.id, memory // cpus), {
          note = ("jobs that count on %d MiB a CPU leave CPUs idle here"):format(PROMISED_MIB),
          help = "offer fewer CPUs with NUM_CPUS, or give the slot more memory",
        })
      end
    end
  end,
}
