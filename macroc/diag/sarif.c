/* SARIF 2.1.0. Section numbers are those of the OASIS standard. */
#include "diag/formats.h"

#include "base/json.h"
#include "base/utf8.h"
#include "diag/masking.h"

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

constexpr int MAX_DESCRIPTION_BYTES = 1024; /* the limit of GitHub */

/* Writes an object with one member. */
static void add_single_member_object(JsonWriter *json, const char *key, Str text)
{
    json_open(json, '{');
    json_write_string(json_write_key(json, key), text);
    json_close(json, '}');
}

static void close_containers(JsonWriter *json, const char *brackets)
{
    while (*brackets)
        json_close(json, *brackets++);
}

/* Braces would be placeholders (3.11.5), and square brackets could make a link (3.11.6). */
static void add_message(FindingReport *report, JsonWriter *json, Str text)
{
    bool could_link = str_find(text, STR("](")) != STR_NONE;
    Buf escaped = {.arena = report->arena};
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '{' || c == '}')
            buf_add_char(&escaped, c);
        if (could_link && (c == '[' || c == ']' || c == '\\'))
            buf_add_char(&escaped, '\\');
        buf_add_char(&escaped, c);
    }
    add_single_member_object(json, "text", buf_finish(&escaped));
}

static void add_artifact(FindingReport *report, JsonWriter *json, Str path)
{
    Buf uri = {.arena = report->arena};
    if (str_has_prefix(path, STR("/")))
        buf_add_c(&uri, "file://");
    for (size_t i = 0; i < path.len; i++) {
        char c = path.ptr[i];
        if (is_word_char(c) || str_has_char(STR("/.-~"), c))
            buf_add_char(&uri, c);
        else
            buf_printf(&uri, "%%%02X", (unsigned char)c);
    }
    add_single_member_object(json_write_key(json, "artifactLocation"), "uri", buf_finish(&uri));
}

static void add_region(JsonWriter *json, LineColumnRange range)
{
    json_open(json, '{');
    json_write_int(json_write_key(json, "startLine"), range.start.line);
    json_write_int(json_write_key(json, "startColumn"), range.start.utf16_column);
    json_write_int(json_write_key(json, "endLine"), range.end.line);
    json_write_int(json_write_key(json, "endColumn"), range.end.utf16_column);
    json_close(json, '}');
}

static void add_physical_location(FindingReport *report, JsonWriter *json, Span span)
{
    json_open(json_write_key(json, "physicalLocation"), '{');
    add_artifact(report, json, report_get_path(span));
    add_region(json_write_key(json, "region"), report_get_range(report, span));
    json_close(json, '}');
}

static void add_locations(FindingReport *report, JsonWriter *json, const Finding *finding)
{
    json_open(json_write_key(json, "locations"), '[');
    json_open(json, '{');
    add_physical_location(report, json, finding->span);
    json_close(json, '}');
    json_close(json, ']');
    json_open(json_write_key(json, "relatedLocations"), '[');
    VEC_EACH (note, &finding->notes) {
        if (!note->span.source)
            continue;
        json_open(json, '{');
        json_write_int(json_write_key(json, "id"), note - finding->notes.items);
        add_physical_location(report, json, note->span);
        add_message(report, json_write_key(json, "message"), note->text);
        json_close(json, '}');
    }
    json_close(json, ']');
}

/* A byte-order mark is in no line, so only bytes can name it; text cannot replace bytes (3.57.2).
 */
static void add_replacement(FindingReport *report, JsonWriter *json, const Edit *edit)
{
    LineColumnRange range = report_get_range(report, edit->span);
    json_open(json, '{');
    json_write_key(json, "deletedRegion");
    if (range.start.offset > edit->span.start && !edit->replacement.len) {
        json_open(json, '{');
        json_write_int(json_write_key(json, "byteOffset"), edit->span.start);
        json_write_int(json_write_key(json, "byteLength"), edit->span.end - edit->span.start);
        json_close(json, '}');
    } else {
        add_region(json, range);
        add_single_member_object(json_write_key(json, "insertedContent"), "text",
                                 edit->replacement);
    }
    json_close(json, '}');
}

static void add_fix(FindingReport *report, JsonWriter *json, const Finding *finding)
{
    json_open(json, '{');
    add_message(report, json_write_key(json, "description"),
                finding->edits_are_safe ? STR("A safe repair") : STR("A repair to review"));
    json_open(json_write_key(json, "artifactChanges"), '[');
    json_open(json, '{');
    add_artifact(report, json, report_get_path(finding->edits.items[0].span));
    json_open(json_write_key(json, "replacements"), '[');
    VEC_EACH (edit, &finding->edits)
        add_replacement(report, json, edit);
    close_containers(json, "]}]}");
}

static void add_result(FindingReport *report, JsonWriter *json, const Finding *finding)
{
    json_open(json, '{');
    json_write_string(json_write_key(json, "ruleId"), str_from_c(finding->rule));
    json_write_string(json_write_key(json, "level"),
                      str_from_c(severity_get_name(finding->severity)));
    add_message(report, json_write_key(json, "message"), report_format_message(report, finding));
    add_locations(report, json, finding);
    Fingerprint fingerprint = fingerprint_compute_unique(&report->fingerprinter, finding);
    add_single_member_object(json_write_key(json, "partialFingerprints"), "macroc/v1",
                             str_from_c(fingerprint.hex));
    if (finding->edits.count) {
        json_open(json_write_key(json, "fixes"), '[');
        add_fix(report, json, finding);
        json_close(json, ']');
    }
    json_close(json, '}');
}

static void add_rule(FindingReport *report, JsonWriter *json, const RuleDescriptor *rule)
{
    Str description = rule->description.len ? rule->description : rule->summary;
    json_open(json, '{');
    json_write_string(json_write_key(json, "id"), rule->id);
    add_message(report, json_write_key(json, "shortDescription"),
                utf8_abbreviate(report->arena, rule->summary, MAX_DESCRIPTION_BYTES));
    add_message(report, json_write_key(json, "fullDescription"),
                utf8_abbreviate(report->arena, description, MAX_DESCRIPTION_BYTES));
    add_message(report, json_write_key(json, "help"), description);
    add_single_member_object(json_write_key(json, "defaultConfiguration"), "level",
                             str_from_c(severity_get_name(rule->severity)));
    json_close(json, '}');
}

static void add_tool(FindingReport *report, JsonWriter *json)
{
    json_open(json, '{');
    json_open(json_write_key(json, "driver"), '{');
    json_write_string(json_write_key(json, "name"), STR("macroc"));
    json_write_string(json_write_key(json, "semanticVersion"), STR(MACROC_VERSION));
    json_open(json_write_key(json, "rules"), '[');
    VEC_EACH (rule, &report->rules)
        add_rule(report, json, rule);
    close_containers(json, "]}}");
}

void findings_render_sarif(FindingReport *report)
{
    Findings findings = findings_mask_private(report->arena, report->findings);
    JsonWriter json = {.out = report->out};
    json_open(&json, '{');
    json_write_string(json_write_key(&json, "$schema"), STR(SCHEMA));
    json_write_string(json_write_key(&json, "version"), STR("2.1.0"));
    json_open(json_write_key(&json, "runs"), '[');
    json_open(&json, '{');
    add_tool(report, json_write_key(&json, "tool"));
    json_write_string(json_write_key(&json, "columnKind"), STR("utf16CodeUnits"));
    json_open(json_write_key(&json, "results"), '[');
    VEC_EACH (finding, &findings.list)
        add_result(report, &json, *finding);
    close_containers(&json, "]}]}");
}
