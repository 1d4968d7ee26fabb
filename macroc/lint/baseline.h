/* baseline.h - the findings that a site has accepted, so that only new ones are reported. The file
 * is JSON: {"version": 2, "findings": [{"rule", "severity", "file", "message", "fingerprint",
 * "subject", "hosts"}]}. It contains no line numbers, so that it changes only when findings do.
 *
 * An entry covers one finding with its fingerprint and subject, on each of its hosts; without
 * "hosts", on any host. "message" is for readers and is never compared. Version 1 has neither
 * subjects nor hosts. */
#ifndef MACROC_LINT_BASELINE_H
#define MACROC_LINT_BASELINE_H

#include "diag/fingerprint.h"
#include "host/facts.h"

typedef struct Baseline Baseline;

/* Returns the baseline in the file `path`, or NULL after adding a RULE_IO error to `findings`. */
[[nodiscard]] const Baseline *baseline_read_file(Arena *arena, Str path, Findings *findings);

/* Returns whether `baseline` has format version 1. */
bool baseline_is_version_1(const Baseline *baseline);

/* Returns the name under which a baseline records the host with these `facts`: its FULL_HOSTNAME,
 * or the empty string if that is unknown or `facts` is NULL. */
Str baseline_get_host_name(Facts *facts);

/* Returns an array in `findings->arena` that says, for each of `findings`, whether `baseline`
 * covers it on the host with these `facts` (NULL for no particular host). If more findings than
 * entries share a fingerprint and subject, none of them is covered. A finding that is more severe
 * than its entry is not covered. */
const bool *baseline_match_findings(const Baseline *baseline, Fingerprinter *fingerprinter,
                                    Facts *facts, const Findings *findings);

/* Appends a baseline of `findings` to `out`. The `hosts` of a finding must be names from
 * baseline_get_host_name(); if there are none, its entry covers every host. */
void baseline_write_json(Buf *out, const Findings *findings);

/* Returns whether `text` is a baseline of any format version. */
bool is_baseline_text(Arena *arena, Str text);

#endif
