std = "lua54"
files["stdlib/probes"] = { read_globals = { "probe", "facts" } }
