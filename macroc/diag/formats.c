#include "diag/formats.h"

#include "base/json.h"
#include "diag/masking.h"
#include "diag/terminal_escape.h"
#include "diag/text.h"

LineColumnRange report_get_range(FindingReport *report, Span span)
{
    static const LineColumn file_start = {.line = 1, .column = 1, .utf16_column = 1};
    if (!span.source)
        return (LineColumnRange){file_start, file_start};
    Locator *locator = &report->fingerprinter.locator;
    return (LineColumnRange){
        locator_get_position(locator, span.source, span.start),
        locator_get_position(locator, span.source, span.end > span.start ? span.end : span.start)};
}

Str report_get_path(Span span)
{
    Str path = span.source ? span.source->name : STR(".");
    while (str_has_prefix(path, STR("./")))
        for (path = str_skip(path, 1); str_has_prefix(path, STR("/"));)
            path = str_skip(path, 1);
    return path;
}

Str report_format_message(FindingReport *report, const Finding *finding)
{
    Buf message = {.arena = report->arena};
    terminal_escape_text(&message, finding->message);
    if (finding->hosts.count) {
        buf_add_c(&message, "\nnote: ");
        hosts_render_text(&message, report->arena, &finding->hosts);
    }
    VEC_EACH (note, &finding->notes) {
        buf_add_c(&message, note->is_help ? "\nhelp: " : "\nnote: ");
        terminal_escape_text(&message, note->text);
        if (!note->span.source)
            continue;
        buf_add_c(&message, " (");
        terminal_escape_text(&message, note->span.source->name);
        buf_printf(&message, ":%u)", report_get_range(report, note->span).start.line);
    }
    return buf_finish(&message);
}

static void add_json_location(FindingReport *report, JsonWriter *json, Span span)
{
    static const char *const keys[] = {"line", "column", "end_line", "end_column"};
    if (!span.source) {
        json_write_null(json_write_key(json, "file"));
        for (size_t i = 0; i < COUNT(keys); i++)
            json_write_null(json_write_key(json, keys[i]));
        return;
    }
    LineColumnRange range = report_get_range(report, span);
    uint32_t numbers[] = {range.start.line, range.start.column, range.end.line, range.end.column};
    json_write_string(json_write_key(json, "file"), span.source->name);
    for (size_t i = 0; i < COUNT(keys); i++)
        json_write_int(json_write_key(json, keys[i]), numbers[i]);
}

static void add_json_notes(FindingReport *report, JsonWriter *json, const Finding *finding)
{
    json_open(json, '[');
    VEC_EACH (note, &finding->notes) {
        json_open(json, '{');
        json_write_string(json_write_key(json, "kind"), note->is_help ? STR("help") : STR("note"));
        json_write_string(json_write_key(json, "message"), note->text);
        if (note->span.source)
            add_json_location(report, json, note->span);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void add_json_fix(FindingReport *report, JsonWriter *json, const Finding *finding)
{
    json_open(json, '{');
    json_write_bool(json_write_key(json, "safe"), finding->edits_are_safe);
    json_open(json_write_key(json, "edits"), '[');
    VEC_EACH (edit, &finding->edits) {
        json_open(json, '{');
        add_json_location(report, json, edit->span);
        json_write_int(json_write_key(json, "offset"), edit->span.start);
        json_write_int(json_write_key(json, "length"), edit->span.end - edit->span.start);
        json_write_string(json_write_key(json, "replacement"), edit->replacement);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void add_fingerprint(FindingReport *report, JsonWriter *json, const Finding *finding)
{
    Fingerprint fingerprint = fingerprint_compute_unique(&report->fingerprinter, finding);
    json_write_string(json_write_key(json, "fingerprint"), str_from_c(fingerprint.hex));
}

static void add_json_finding(FindingReport *report, JsonWriter *json, const Finding *finding)
{
    json_open(json, '{');
    json_write_string(json_write_key(json, "rule"), str_from_c(finding->rule));
    json_write_string(json_write_key(json, "severity"),
                      str_from_c(severity_get_name(finding->severity)));
    add_json_location(report, json, finding->span);
    json_write_string(json_write_key(json, "message"), finding->message);
    add_fingerprint(report, json, finding);
    if (finding->is_private)
        json_write_bool(json_write_key(json, "private"), true);
    add_json_notes(report, json_write_key(json, "remarks"), finding);
    if (finding->edits.count)
        add_json_fix(report, json_write_key(json, "fix"), finding);
    if (finding->hosts.count) {
        json_open(json_write_key(json, "hosts"), '[');
        VEC_EACH (host, &finding->hosts)
            json_write_string(json, *host);
        json_close(json, ']');
    }
    json_close(json, '}');
}

void findings_render_json(FindingReport *report)
{
    Findings findings = findings_mask_private(report->arena, report->findings);
    JsonWriter json = {.out = report->out};
    json_open(&json, '{');
    json_open(json_write_key(&json, "findings"), '[');
    VEC_EACH (finding, &findings.list)
        add_json_finding(report, &json, *finding);
    json_close(&json, ']');
    json_open(json_write_key(&json, "sources"), '[');
    static const char kind_names[REPORTED_KIND_COUNT][9] = {"config", "template", "embedded"};
    VEC_EACH (source, &report->sources) {
        json_open(&json, '{');
        json_write_string(json_write_key(&json, "file"), source->name);
        json_write_string(json_write_key(&json, "kind"), str_from_c(kind_names[source->kind]));
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
}

/* The runner decodes only these, and the last two only in a property. */
static void add_github_text(Buf *out, Str text, bool is_property)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '%' || c == '\r' || c == '\n' || (is_property && (c == ':' || c == ',')))
            buf_printf(out, "%%%02X", (unsigned)c);
        else
            buf_add_char(out, c);
    }
}

/* GitHub accepts columns only within one line, and the end column is inclusive. */
static void add_github_location(FindingReport *report, Span span)
{
    Buf *out = report->out;
    LineColumnRange range = report_get_range(report, span);
    buf_add_c(out, "file=");
    add_github_text(out, report_get_path(span), true);
    buf_printf(out, ",line=%u,endLine=%u,", range.start.line,
               range.end.line - (range.end.line > range.start.line && range.end.column == 1));
    if (range.end.line == range.start.line)
        buf_printf(out, "col=%u,endColumn=%u,", range.start.column,
                   range.end.column - (range.end.column > range.start.column));
}

void findings_render_github(FindingReport *report)
{
    Findings findings = findings_mask_private(report->arena, report->findings);
    static const char *const commands[] = {"notice", "warning", "error"};
    VEC_EACH (entry, &findings.list) {
        const Finding *finding = *entry;
        buf_printf(report->out, "::%s ", commands[finding->severity]);
        if (finding->span.source)
            add_github_location(report, finding->span);
        buf_printf(report->out, "title=%s::", finding->rule);
        add_github_text(report->out, report_format_message(report, finding), false);
        buf_add_char(report->out, '\n');
    }
}

static void add_gitlab_location(FindingReport *report, JsonWriter *json, Span span)
{
    json_open(json, '{');
    json_write_string(json_write_key(json, "path"), report_get_path(span));
    json_open(json_write_key(json, "lines"), '{');
    json_write_int(json_write_key(json, "begin"), report_get_range(report, span).start.line);
    json_close(json, '}');
    json_close(json, '}');
}

void findings_render_gitlab(FindingReport *report)
{
    Findings findings = findings_mask_private(report->arena, report->findings);
    static const char *const levels[] = {"info", "minor", "critical"};
    JsonWriter json = {.out = report->out};
    json_open(&json, '[');
    VEC_EACH (entry, &findings.list) {
        const Finding *finding = *entry;
        json_open(&json, '{');
        json_write_string(json_write_key(&json, "description"),
                          report_format_message(report, finding));
        json_write_string(json_write_key(&json, "check_name"), str_from_c(finding->rule));
        add_fingerprint(report, &json, finding);
        json_write_string(json_write_key(&json, "severity"), str_from_c(levels[finding->severity]));
        add_gitlab_location(report, json_write_key(&json, "location"), finding->span);
        json_close(&json, '}');
    }
    json_close(&json, ']');
}
