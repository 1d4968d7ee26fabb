/* Renders a DiffReport as JSON. docs/preview.md lists the keys. */
#include "diff/delta.h"
#include "report/diff.h"

typedef struct {
    JsonWriter json;
    const DiffReport *report;
    Arena *scratch;
    Str *group_hosts;
} JsonDiffWriter;

static void write_cause(JsonWriter *json, const Cause *cause)
{
    static const char kinds[][12] = {"set",  "removed",     "moved",  "condition",
                                     "fact", "environment", "release"};
    json_open(json, '{');
    json_write_string(json_write_key(json, "kind"), str_from_c(kinds[cause->kind]));
    json_write_text_or_null(json_write_key(json, "name"), cause->name);
    json_write_text_or_null(json_write_key(json, "text"), cause->text);
    file_line_write_json(json, cause->location);
    if (cause->condition.file.len) {
        json_open(json_write_key(json, "through"), '{');
        file_line_write_json(json, cause->condition);
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void write_texts(JsonWriter *json, ChangeKind kind, const Str texts[2])
{
    if (kind != CHANGE_FINDING)
        json_write_text_or_null(json_write_key(json, "old"), texts[OLD_SIDE]);
    json_write_text_or_null(json_write_key(json, kind == CHANGE_FINDING ? "message" : "new"),
                            texts[NEW_SIDE]);
}

static void write_knob(JsonDiffWriter *writer, const Change *change)
{
    JsonWriter *json = &writer->json;
    StrVec exclusive_items[2], daemons;
    if (!change->is_private && change_diff_list_items(writer->scratch, change, exclusive_items)) {
        json_write_strings(json_write_key(json, "removed"), &exclusive_items[OLD_SIDE]);
        json_write_strings(json_write_key(json, "added"), &exclusive_items[NEW_SIDE]);
    }
    bool is_listed = change_list_daemons(writer->scratch, change, &daemons);
    json_write_key(json, "daemons");
    is_listed ? json_write_strings(json, &daemons) : json_write_null(json);
    json_write_bool(json_write_key(json, "general"), change->is_general);
    json_write_strings(json_write_key(json, "except"),
                       change->is_general ? &change->daemons : &(StrVec){});
    json_write_bool(json_write_key(json, "restart"), change_is_restart_required(change));
    json_write_bool(json_write_key(json, "follows"), change->is_derived_default);
    json_write_bool(json_write_key(json, "late"), change->is_deferred);
    json_open(json_write_key(json, "causes"), '[');
    for (size_t i = 0; i < change->causes.count; i++)
        write_cause(json, change->causes.items[i]);
    json_close(json, ']');
    if (change->causes.has_more)
        json_write_bool(json_write_key(json, "more_causes"), true);
}

static void write_hosts(JsonDiffWriter *writer, const ChangeRow *row, size_t group)
{
    JsonWriter *json = &writer->json;
    json_write_string(json_write_key(json, "hosts"), writer->group_hosts[group]);
    json_write_int(json_write_key(json, "host_count"),
                   (int64_t)writer->report->groups.items[group]->host_count);
    if (row->variants.count == 1)
        return;
    json_open(json_write_key(json, "variants"), '[');
    VEC_EACH (variant, &row->variants) {
        json_open(json, '{');
        write_texts(json, row->change.kind, (*variant)->texts);
        json_write_string(json_write_key(json, "hosts"),
                          report_format_host_names(writer->report, writer->scratch,
                                                   &(*variant)->hosts, STR_NONE));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_row(JsonDiffWriter *writer, const ChangeRow *row, size_t group)
{
    JsonWriter *json = &writer->json;
    const Change *change = &row->change;
    json_open(json, '{');
    if (change->kind != CHANGE_SLOTS)
        json_write_string(json_write_key(json, change->kind == CHANGE_KNOB ? "knob" : "rule"),
                          change->name);
    write_texts(json, change->kind, change->texts);
    if (change->kind == CHANGE_KNOB) {
        write_knob(writer, change);
    } else if (change->kind == CHANGE_FINDING) {
        json_write_string(json_write_key(json, "severity"),
                          str_from_c(severity_get_name(change->severity)));
        file_line_write_json(json, change->location);
        if (change->category) {
            json_write_text_or_null(json_write_key(json, "note"), change->note);
            json_write_text_or_null(json_write_key(json, "help"), change->help);
        }
    }
    if (change->category)
        json_write_string(json_write_key(json, "category"),
                          str_from_c(upgrade_get_category_id(change->category)));
    json_write_bool(json_write_key(json, "private"), change->is_private);
    if (writer->report->pool)
        write_hosts(writer, row, group);
    json_close(json, '}');
    arena_rewind(writer->scratch, (ArenaMark){});
}

void report_write_json(Buf *out, const DiffReport *report)
{
    static const char keys[][12] = {"changes", "slots", "findings"};
    JsonDiffWriter writer = {{.out = out},
                             report,
                             arena_create_child(report->arena),
                             NEW_ARRAY(report->arena, Str, report->groups.count + 1)};
    JsonWriter *json = &writer.json;
    for (size_t i = 0; report->pool && i < report->groups.count; i++)
        writer.group_hosts[i] = report_format_host_names(report, report->arena,
                                                         &report->groups.items[i]->hosts, STR_NONE);
    json_open(json, '{');
    json_write_bool(json_write_key(json, "different"), report_has_difference(report));
    if (report->pool) {
        json_write_int(json_write_key(json, "host_count"), (int64_t)pool_count_hosts(report->pool));
        json_write_int(json_write_key(json, "changed_host_count"), (int64_t)report->changed_hosts);
        json_write_strings(json_write_key(json, "added_hosts"), &report->added_hosts);
        json_write_strings(json_write_key(json, "removed_hosts"), &report->removed_hosts);
    }
    if (report->groups.count && report->groups.items[0]->category)
        json_write_bool(json_write_key(json, "breaking"),
                        report->groups.items[0]->category == CATEGORY_BREAKING);
    for (ChangeKind kind = CHANGE_KNOB; kind <= CHANGE_FINDING; kind++) {
        json_open(json_write_key(json, keys[kind]), '[');
        for (size_t i = 0; i < report->groups.count; i++)
            VEC_EACH (row, &report->groups.items[i]->rows)
                if ((*row)->change.kind == kind)
                    write_row(&writer, *row, i);
        json_close(json, ']');
    }
    json_close(json, '}');
}
