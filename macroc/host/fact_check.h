/* fact_check.h - validation of facts from any origin, and of macroc's own mapping format. */
#ifndef MACROC_HOST_FACT_CHECK_H
#define MACROC_HOST_FACT_CHECK_H

#include "host/document.h"
#include "host/facts.h"

/* Reading stops once it has found this many errors. */
constexpr int MAX_FACT_ERRORS = 50;

typedef struct {
    Findings *findings;
    const char *rule;
    const Source *source; /* of the nodes that are checked */
    size_t error_count;
} FactValidator;

Finding *validator_report_error(FactValidator *validator, Span span, const char *format, ...)
    PRINTF_LIKE(3);

/* Returns whether `text` is an unsigned decimal from `min` to `max`, with no leading zero, which
 * ClassAds would read as octal. */
bool is_decimal_in_range(Str text, int64_t min, int64_t max);

/* Returns false, after an error at `span`, for an invalid name or a near miss (fact_spelling.h). */
bool check_fact_name(FactValidator *validator, Str name, Span span);
bool check_fact_value(FactValidator *validator, Str name, Str value, Span span);

/* Reports an error unless `node`, the value of FORMAT_KEY, is a supported version. */
void check_format_version(FactValidator *validator, const YamlNode *node);

/* Validates `node` as a mapping of facts with optional `env` and `commands`; a null node is empty.
 * A type error is reported at `owner`. */
void check_fact_mapping(FactValidator *validator, const YamlNode *node, const YamlNode *owner);

/* Sets the facts of the validated mapping `node`, which may be NULL. A JSON null unsets a fact. */
void facts_set_mapping(Facts *facts, const Source *source, const YamlNode *node);

/* The key under which facts files and pools may state their format. */
#define FORMAT_KEY "macroc-format"
constexpr int FORMAT_VERSION = 1;

#endif
