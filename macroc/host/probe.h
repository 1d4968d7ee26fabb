/* probe.h - Lua scripts that inspect this machine and return facts. See macroc-lua(7). */
#ifndef MACROC_HOST_PROBE_H
#define MACROC_HOST_PROBE_H

#include "host/facts.h"

#define RULE_PROBE "probe"

/* Runs the probes that `argument` of --probe names: a built-in probe, a file, or a directory's
 * *.lua files in name order. Set the facts of options first: probes can read them, and do not
 * replace them. `timeout_ms` limits each probe; 0 means LIMIT_RUN_SECONDS. Returns false after
 * adding an error. */
[[nodiscard]] bool probes_run(Facts *facts, Str argument, int timeout_ms, Findings *findings);

#endif
