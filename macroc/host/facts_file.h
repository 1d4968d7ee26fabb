/* facts_file.h - facts from a file or a command-line option. Each function that returns bool
 * returns false after adding RULE_FACTS or RULE_IO errors to `findings`. The input is stored in the
 * arena of `facts`, and findings point into it. */
#ifndef MACROC_HOST_FACTS_FILE_H
#define MACROC_HOST_FACTS_FILE_H

#include "host/facts.h"

/* Loads `path`, the argument of --facts, in macroc's, Ansible's or facter's format. "-" is standard
 * input. */
[[nodiscard]] bool facts_load_file(Facts *facts, Str path, Findings *findings);

[[nodiscard]] bool facts_load_source(Facts *facts, const Source *source, Findings *findings);

/* Parse the argument of --fact NAME=VALUE, or of --declare NAME, into `*fact`, which facts_set()
 * may set on any number of hosts. The strings are borrowed. */
[[nodiscard]] bool fact_parse_option(Str assignment, Findings *findings, Fact *fact);
[[nodiscard]] bool fact_parse_declaration(Str name, Findings *findings, Fact *fact);

/* Append all known facts to `out` as a facts file. */
void facts_write_yaml(Facts *facts, Buf *out);
void facts_write_json(Facts *facts, Buf *out);

#endif
