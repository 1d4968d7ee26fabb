-- Enforces a pool's security policy. A daemon's own setting (SCHEDD.SEC_...) and that of one
-- access level (SEC_WRITE_...) both override the default, so every combination is checked.

local DAEMONS = { "MASTER", "COLLECTOR", "NEGOTIATOR", "SCHEDD", "STARTD" }
local LEVELS = { "WRITE", "DAEMON", "ADMINISTRATOR" }
local FEATURES = { "AUTHENTICATION", "INTEGRITY" }

---@param config table
---@param daemon string
---@param level string
---@param feature string
local function check_setting(config, daemon, level, feature)
  local knob = ("SEC_%s_%s"):format(level, feature)
  local value, unknown = config.get(knob, daemon)
  if not value and not unknown then
    knob = "SEC_DEFAULT_" .. feature
    value, unknown = config.get(knob, daemon)
  end
  if not unknown and (value or ""):upper() ~= "REQUIRED" then
    config.report(knob, ("%s is %s, and this site requires it"):format(knob, value or "not set"), {
      subsystem = daemon,
      help = ("set %s = REQUIRED"):format(knob),
    })
  end
end

return {
  severity = "error",
  summary = "a daemon accepts changes without authentication or integrity checks",
  ---@param config table
  check = function(config)
    for _, daemon in ipairs(DAEMONS) do
      for _, level in ipairs(LEVELS) do
        for _, feature in ipairs(FEATURES) do
          check_setting(config, daemon, level, feature)
        end
      end
    end
  end,
}
