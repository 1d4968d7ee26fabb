/* rules.h - renders the descriptions of lint rules. */
#ifndef MACROC_REPORT_RULES_H
#define MACROC_REPORT_RULES_H

#include "lint/site_rules.h"

/* Appends one line for each of `rules` to `out`, under a heading for each family. */
void rules_write_list(Buf *out, const Rules *rules);

/* Appends the summary, description and examples of `rule` to `out`. */
void rules_write_description(Buf *out, const Rule *rule);

/* Appends `rules` to `out` as JSON. */
void rules_write_json(Buf *out, const Rules *rules);

#endif
