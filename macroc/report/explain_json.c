/* Renders an Explanation as JSON. docs/preview.md lists the keys. */
#include "diag/masking.h"
#include "report/explain.h"

/* Each level of a chain may contain all the text below it, so whole texts would be quadratic. */
constexpr size_t MAX_NODE_BYTES = 1024;

typedef struct {
    JsonWriter json;
    Map *public_texts;  /* a set; NULL if nothing is private */
    bool is_collecting; /* texts are added to `public_texts` instead of being looked up */
} Writer;

static void write_text(Writer *writer, const char *key, Str text)
{
    if (writer->is_collecting)
        map_add(writer->public_texts, text);
    bool is_private = writer->public_texts && !map_get(writer->public_texts, text);
    json_write_text_or_null(json_write_key(&writer->json, key), mask_text(text, is_private));
}

static void write_location(Writer *writer, FileLine location)
{
    if (writer->public_texts)
        location.file = mask_source_name(location.file);
    file_line_write_json(&writer->json, location);
}

static void write_step(Writer *writer, const OriginStep *step)
{
    JsonWriter *json = &writer->json;
    json_open(json, '{');
    write_text(writer, "text", step->text);
    write_text(writer, "outcome", step->outcome);
    write_location(writer, step->location);
    json_close(json, '}');
}

static void write_setting(Writer *writer, const ExplainedSetting *setting)
{
    JsonWriter *json = &writer->json;
    json_open(json, '{');
    write_text(writer, "text", setting->text);
    json_write_string(json_write_key(json, "status"),
                      str_from_c(setting_get_status_name(setting->status)));
    write_text(writer, "source", setting->source);
    write_location(writer, setting->location);
    if (setting->skipped_by) {
        json_write_key(json, "because");
        write_step(writer, setting->skipped_by);
    }
    json_open(json_write_key(json, "via"), '[');
    for (const OriginStep *step = setting->via; step; step = step->parent)
        write_step(writer, step);
    json_close(json, ']');
    json_close(json, '}');
}

static void write_node(Writer *writer, Arena *arena, const ExpansionNode *node, bool is_repeat)
{
    JsonWriter *json = &writer->json;
    json_open(json, '{');
    json_write_int(json_write_key(json, "depth"), node->depth);
    write_text(writer, "name", utf8_abbreviate(arena, node->name, MAX_NODE_BYTES));
    write_text(writer, "raw", utf8_abbreviate(arena, node->raw, MAX_NODE_BYTES));
    write_text(writer, "value", utf8_abbreviate(arena, node->text, MAX_NODE_BYTES));
    write_text(writer, "source", node->source);
    write_location(writer, node->location);
    json_write_bool(json_write_key(json, "repeat"), is_repeat);
    json_close(json, '}');
}

static void write_knob_metadata(Writer *writer, const Explanation *explanation)
{
    JsonWriter *json = &writer->json;
    Arena *arena = explanation->arena;
    const Symbol *symbol = explanation->symbol;
    StrVec consumers = knob_list_consumers(arena, symbol->knob);
    json_write_string(json_write_key(json, "knob"), symbol->name);
    write_text(writer, "value", explanation->text);
    json_write_string(json_write_key(json, "daemon"),
                      format_identity(arena, explanation->view->identity));
    json_write_text_or_null(
        json_write_key(json, "type"),
        str_from_c(symbol->knob ? knob_get_type_name(knob_get_type(symbol->knob)) : nullptr));
    json_write_strings(json_write_key(json, "read_by"), &consumers);
    json_write_bool(json_write_key(json, "restart"),
                    symbol->knob && knob_is_restart_required(symbol->knob));
    json_write_string(
        json_write_key(json, "release"),
        format_version_number(arena, explanation->view->config->options.release.version));
    json_write_text_or_null(json_write_key(json, "default"),
                            symbol->builtin ? symbol->builtin->text : STR(""));
    write_text(writer, "evaluation", explanation->evaluation);
}

static void write_deferred_parts(Writer *writer, const Explanation *explanation)
{
    JsonWriter *json = &writer->json;
    write_text(writer, "late_value", explanation->deferred_text);
    json_open(json_write_key(json, "late"), '[');
    VEC_EACH (part, &explanation->deferred_parts) {
        json_open(json, '{');
        write_text(writer, "name", part->name);
        json_write_string(json_write_key(json, "reason"), part->reason);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_related_knobs(Writer *writer, const Explanation *explanation)
{
    JsonWriter *json = &writer->json;
    json_open(json_write_key(json, "other_values"), '[');
    VEC_EACH (other, &explanation->other_values) {
        json_open(json, '{');
        json_write_strings(json_write_key(json, "daemons"), &other->daemons);
        write_text(writer, "value", other->text);
        write_location(writer, other->location);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json_write_key(json, "used_by"), '[');
    VEC_EACH (referrer, &explanation->referrers) {
        json_open(json, '{');
        write_text(writer, "name", referrer->name);
        write_location(writer, referrer->location);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_write_strings(json_write_key(json, "similar"), &explanation->similar);
}

static void write_explanation(Writer *writer, const Explanation *explanation)
{
    JsonWriter *json = &writer->json;
    json_open(json, '{');
    write_knob_metadata(writer, explanation);
    json_open(json_write_key(json, "assignments"), '[');
    VEC_EACH (setting, &explanation->settings)
        write_setting(writer, setting);
    json_close(json, ']');
    json_open(json_write_key(json, "expansion"), '[');
    for (size_t i = 0; i < explanation->nodes.count; i++)
        write_node(writer, explanation->arena, &explanation->nodes.items[i],
                   explanation->nodes.items[i].first_index != i);
    json_close(json, ']');
    write_deferred_parts(writer, explanation);
    write_related_knobs(writer, explanation);
    json_close(json, '}');
}

void explanation_write_json(Buf *out, const Explanation *explanation,
                            const Explanation *public_explanation)
{
    Map public_texts = {.arena = explanation->arena, .is_case_sensitive = true};
    Buf discarded = {.arena = explanation->arena};
    if (public_explanation)
        write_explanation(&(Writer){{.out = &discarded}, &public_texts, true}, public_explanation);
    write_explanation(&(Writer){{.out = out}, public_explanation ? &public_texts : nullptr, false},
                      explanation);
}
