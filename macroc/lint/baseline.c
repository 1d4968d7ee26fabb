#include "lint/baseline.h"

#include "base/file.h"
#include "base/json.h"
#include "base/yaml.h"
#include "diag/masking.h"
#include "host/document.h"

constexpr int BASELINE_VERSION = 2;

typedef struct {
    Severity severity;
    bool covers_all_hosts;
    Map hosts; /* a set */
} BaselineEntry;

typedef VEC(BaselineEntry) BaselineEntries;

struct Baseline {
    bool is_version_1;
    Map entries; /* from a match key to BaselineEntries */
};

/* The distinct findings of one host that have the same match key. */
typedef struct {
    const BaselineEntries *entries;
    size_t finding_counts[SEVERITY_ERROR + 1]; /* with at least this severity */
} MatchGroup;

static Str get_member_text(const YamlNode *node, const char *key)
{
    const YamlNode *member = yaml_get_member(node, key);
    return member && member->kind == YAML_IS_SCALAR ? member->text : STR("");
}

static bool parse_hosts(const YamlNode *list, Map *hosts)
{
    if (list->kind != YAML_IS_LIST)
        return false;
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->items[i]->kind != YAML_IS_SCALAR)
            return false;
        map_add(hosts, list->items[i]->text);
    }
    return true;
}

static bool add_entry(Baseline *baseline, const YamlNode *node)
{
    Arena *arena = baseline->entries.arena;
    Str fingerprint = get_member_text(node, "fingerprint");
    const YamlNode *hosts = yaml_get_member(node, "hosts");
    BaselineEntry entry = {.covers_all_hosts = !hosts, .hosts = {.arena = arena}};
    if (fingerprint.len != FINGERPRINT_DIGITS ||
        !severity_parse(get_member_text(node, "severity"), &entry.severity) ||
        (hosts && !parse_hosts(hosts, &entry.hosts)))
        return false;
    /* Version 1 hashed the message of a finding that has no file. */
    Str key =
        baseline->is_version_1 && !yaml_get_member(node, "file") && yaml_get_member(node, "rule")
            ? get_member_text(node, "rule")
            : STR_JOIN(arena, fingerprint, get_member_text(node, "subject"));
    MapEntry *slot = map_ensure_entry(&baseline->entries, key);
    BaselineEntries *entries = slot->value =
        slot->value ? slot->value : NEW(arena, BaselineEntries);
    VEC_PUSH(arena, entries, entry);
    return true;
}

static const Baseline *report_invalid_baseline(Findings *findings, Span span, const char *message)
{
    finding_add_help(findings_add(findings, SEVERITY_ERROR, RULE_IO, span, "%s", message),
                     "remove the file, and record the current findings with `macroc lint "
                     "--baseline FILE --write-baseline`");
    return nullptr;
}

static bool has_baseline_shape(const YamlNode *root)
{
    const YamlNode *list = yaml_get_member(root, "findings");
    return list && list->kind == YAML_IS_LIST && get_member_text(root, "version").len;
}

const Baseline *baseline_read_file(Arena *arena, Str path, Findings *findings)
{
    const Source *source = source_read(arena, path, true, findings);
    if (!source)
        return nullptr;
    YamlError error;
    const YamlNode *root = yaml_read_document(arena, source->text, 0, &error);
    if (!root)
        return report_invalid_baseline(
            findings, (Span){source, error.start, error.end},
            str_printf(arena, "cannot read the baseline: %.*s", STR_ARG(error.message)).ptr);
    if (!has_baseline_shape(root))
        return report_invalid_baseline(
            findings, (Span){source, 0, 0},
            "this is not a valid baseline: expected a `version` and a list of `findings`");
    int64_t version;
    if (!str_parse_int(get_member_text(root, "version"), &version) || version < 1 ||
        version > BASELINE_VERSION)
        return report_invalid_baseline(
            findings, node_get_span(source, yaml_get_member(root, "version")),
            "this macroc reads only versions 1 and 2 of the baseline format");
    Baseline *baseline = NEW(arena, Baseline);
    *baseline = (Baseline){.is_version_1 = version == 1, .entries = {.arena = arena}};
    const YamlNode *list = yaml_get_member(root, "findings");
    for (uint32_t i = 0; i < list->count; i++)
        if (!add_entry(baseline, list->items[i]))
            return report_invalid_baseline(
                findings, node_get_span(source, list->items[i]),
                "a baseline's finding needs a `fingerprint` and a `severity`, and its "
                "`hosts` must be a list of names");
    return baseline;
}

bool baseline_is_version_1(const Baseline *baseline)
{
    return baseline->is_version_1;
}

Str baseline_get_host_name(Facts *facts)
{
    const Fact *name = facts ? facts_get(facts, STR("FULL_HOSTNAME")) : nullptr;
    return name && name->is_known ? name->value : STR("");
}

static Str build_match_key(const Baseline *baseline, Fingerprinter *fingerprinter, Arena *arena,
                           const Finding *finding)
{
    if (baseline->is_version_1 && !finding->span.source)
        return str_from_c(finding->rule);
    Fingerprint fingerprint = fingerprint_compute(fingerprinter, finding);
    Fingerprint subject = finding->subject.len && !baseline->is_version_1
                              ? fingerprint_hash_subject(finding)
                              : (Fingerprint){};
    return STR_JOIN(arena, str_from_c(fingerprint.hex), str_from_c(subject.hex));
}

/* Returns the entries that match `finding`, or NULL, and stores their match key in `key`. The
 * entries of masked findings are tried whatever the modes are now, which a checkout changes. */
static const BaselineEntries *find_entries(const Baseline *baseline, Fingerprinter *fingerprinter,
                                           Arena *arena, const Finding *finding, Str *key)
{
    *key = build_match_key(baseline, fingerprinter, arena, finding);
    const BaselineEntries *entries = map_get(&baseline->entries, *key);
    if (entries)
        return entries;
    Fingerprint fingerprints[] = {fingerprint_compute(fingerprinter, finding),
                                  fingerprint_compute_for_line(fingerprinter, finding)};
    for (size_t i = 0; i < COUNT(fingerprints) && !entries; i++) {
        *key = STR_JOIN(arena, str_from_c(fingerprints[i].hex), STR(PRIVATE_TEXT));
        entries = map_get(&baseline->entries, *key);
    }
    return entries;
}

/* Returns whether `group` has an entry on this host for each finding of at least `severity`. */
static bool is_group_covered(const MatchGroup *group, Severity severity, Facts *facts)
{
    size_t entry_count = 0;
    VEC_EACH (entry, group->entries)
        entry_count +=
            entry->severity >= severity &&
            (entry->covers_all_hosts || map_get(&entry->hosts, baseline_get_host_name(facts)));
    return entry_count >= group->finding_counts[severity];
}

const bool *baseline_match_findings(const Baseline *baseline, Fingerprinter *fingerprinter,
                                    Facts *facts, const Findings *findings)
{
    Arena *arena = findings->arena;
    size_t count = findings->list.count;
    const MatchGroup **finding_groups = NEW_ARRAY(arena, const MatchGroup *, count);
    Map groups = {.arena = arena};
    Map distinct_findings = {.arena = arena, .is_case_sensitive = true};
    for (size_t i = 0; i < count; i++) {
        const Finding *finding = findings->list.items[i];
        /* The source of a host's facts may be gone by the next host, so it is not fingerprinted. */
        if (finding->span.source && strcmp(finding->rule, RULE_FACTS) == 0)
            continue;
        Str key;
        const BaselineEntries *entries =
            find_entries(baseline, fingerprinter, arena, finding, &key);
        if (!entries)
            continue;
        MapEntry *slot = map_ensure_entry(&groups, key);
        MatchGroup *group = slot->value = slot->value ? slot->value : NEW(arena, MatchGroup);
        group->entries = entries;
        finding_groups[i] = group;
        Str severity = str_from_c(severity_get_name(finding->severity));
        if (map_add(&distinct_findings, STR_JOIN(arena, key, severity, finding->message)))
            for (Severity level = SEVERITY_NOTE; level <= finding->severity; level++)
                group->finding_counts[level]++;
    }
    bool *is_covered = NEW_ARRAY(arena, bool, count);
    for (size_t i = 0; i < count; i++)
        is_covered[i] =
            finding_groups[i] &&
            is_group_covered(finding_groups[i], findings->list.items[i]->severity, facts);
    return is_covered;
}

static void write_entry(JsonWriter *json, Fingerprinter *fingerprinter, const Finding *finding)
{
    const Source *source = finding->span.source;
    Fingerprint fingerprint = (!source && finding->is_private) || source_is_private(source)
                                  ? fingerprint_compute_for_line(fingerprinter, finding)
                                  : fingerprint_compute(fingerprinter, finding);
    json_open(json, '{');
    json_write_string(json_write_key(json, "rule"), str_from_c(finding->rule));
    json_write_string(json_write_key(json, "severity"),
                      str_from_c(severity_get_name(finding->severity)));
    if (source)
        json_write_string(json_write_key(json, "file"), source->name);
    if (!finding->is_private)
        json_write_string(json_write_key(json, "message"), finding->message);
    json_write_string(json_write_key(json, "fingerprint"), str_from_c(fingerprint.hex));
    if (finding->is_private) {
        json_write_string(json_write_key(json, "subject"), STR(PRIVATE_TEXT));
    } else if (finding->subject.len) {
        Fingerprint subject = fingerprint_hash_subject(finding);
        json_write_string(json_write_key(json, "subject"), str_from_c(subject.hex));
    }
    if (finding->hosts.count) {
        json_open(json_write_key(json, "hosts"), '[');
        VEC_EACH (host, &finding->hosts)
            json_write_string(json, *host);
        json_close(json, ']');
    }
    json_close(json, '}');
}

void baseline_write_json(Buf *out, const Findings *findings)
{
    Arena *arena = arena_create_child(out->arena);
    Fingerprinter fingerprinter = fingerprinter_create(arena);
    Findings masked = findings_mask_private(arena, findings);
    JsonWriter json = {.out = out};
    json_open(&json, '{');
    json_write_int(json_write_key(&json, "version"), BASELINE_VERSION);
    json_open(json_write_key(&json, "findings"), '[');
    VEC_EACH (finding, &masked.list)
        write_entry(&json, &fingerprinter, *finding);
    json_close(&json, ']');
    json_close(&json, '}');
}

bool is_baseline_text(Arena *arena, Str text)
{
    YamlError error;
    return has_baseline_shape(yaml_read_document(arena, text, 0, &error));
}
