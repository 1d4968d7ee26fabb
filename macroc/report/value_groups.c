#include "report/value_groups.h"

#include "base/host_ranges.h"
#include "base/json.h"
#include "diag/terminal_escape.h"

static StrVec list_group_hosts(Arena *arena, const ValueGroupReport *report,
                               const ValueGroup *group)
{
    StrVec names = {};
    VEC_EACH (run, &group->runs)
        for (size_t i = 0; i < run->count; i++)
            VEC_PUSH(arena, &names, report->host_names.items[run->first + i]);
    return names;
}

static void write_group_text(Buf *out, const ValueGroupReport *report, Str name,
                             const ValueGroup *group)
{
    terminal_escape_text(out, name);
    buf_add_c(out, group->value.len ? " = " : " is not defined");
    terminal_escape_text(out, group->value);
    if (group->host_count > 1 && group->host_count == report->host_names.count) {
        buf_printf(out, "\n  on all %zu hosts\n", group->host_count);
        return;
    }
    Arena *scratch = arena_create_child(report->arena);
    StrVec hosts = list_group_hosts(scratch, report, group);
    buf_printf(out, "\n  on %zu host%s: ", hosts.count, hosts.count == 1 ? "" : "s");
    terminal_escape_text(out, host_ranges_format(scratch, &hosts, STR_NONE));
    buf_add_char(out, '\n');
    arena_free(scratch);
}

void value_groups_write_text(Buf *out, const ValueGroupReport *report)
{
    size_t start = out->len;
    VEC_EACH (knob, &report->knobs)
        VEC_EACH (group, &knob->groups)
            write_group_text(out, report, knob->name, *group);
    terminal_escape_workflow_commands(out, start);
}

static void write_group_json(JsonWriter *json, const ValueGroupReport *report,
                             const ValueGroup *group)
{
    Arena *scratch = arena_create_child(report->arena);
    StrVec hosts = list_group_hosts(scratch, report, group);
    json_open(json, '{');
    json_write_key(json, "value");
    if (group->value.len)
        json_write_string(json, group->value);
    else
        json_write_null(json);
    json_write_string(json_write_key(json, "ranges"),
                      host_ranges_format(scratch, &hosts, STR_NONE));
    json_open(json_write_key(json, "hosts"), '[');
    VEC_EACH (host, &hosts)
        json_write_string(json, *host);
    json_close(json, ']');
    json_close(json, '}');
    arena_free(scratch);
}

void value_groups_write_json(Buf *out, const ValueGroupReport *report)
{
    JsonWriter json = {.out = out};
    json_open(&json, '{');
    VEC_EACH (knob, &report->knobs) {
        json_open(json_write_key_str(&json, knob->name), '[');
        VEC_EACH (group, &knob->groups)
            write_group_json(&json, report, *group);
        json_close(&json, ']');
    }
    json_close(&json, '}');
}
