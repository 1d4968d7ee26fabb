/* formats.h - renders findings for programs and code hosts, in list order. These formats get
 * published, so each masks text that comes from a private source. */
#ifndef MACROC_DIAG_FORMATS_H
#define MACROC_DIAG_FORMATS_H

#include "diag/fingerprint.h"

typedef struct {
    Str id, summary, description; /* `description` may be empty */
    Severity severity;
} RuleDescriptor;

typedef VEC(RuleDescriptor) RuleDescriptors;

typedef enum : uint8_t {
    REPORTED_CONFIG,
    REPORTED_TEMPLATE, /* an unrendered template */
    REPORTED_EMBEDDED, /* YAML that contains configuration */
    REPORTED_KIND_COUNT,
} ReportedKind;

typedef struct {
    Str name;
    ReportedKind kind;
} ReportedSource;

typedef VEC(ReportedSource) ReportedSources;

typedef struct {
    Arena *arena;
    Buf *out;
    const Findings *findings;
    RuleDescriptors rules; /* the rules that could have been reported */
    Fingerprinter fingerprinter;
    ReportedSources sources; /* the files that were read as configuration */
} FindingReport;

/* These append `report->findings` to `report->out`. */
void findings_render_json(FindingReport *report);
void findings_render_sarif(FindingReport *report);  /* 2.1.0 */
void findings_render_github(FindingReport *report); /* workflow commands */
void findings_render_gitlab(FindingReport *report); /* Code Quality */

/* The rest is for the renderers. */

typedef struct {
    LineColumn start, end;
} LineColumnRange;

/* Returns the start and end of `span`; line 1 if it has no source, since code hosts require a
 * location. */
LineColumnRange report_get_range(FindingReport *report, Span span);

/* Returns the path of `span` without a leading "./", or "." if it has no source. */
Str report_get_path(Span span);

/* Returns the message of `finding`, then a line for its hosts and one for each note. Other control
 * characters are escaped. */
Str report_format_message(FindingReport *report, const Finding *finding);

#endif
