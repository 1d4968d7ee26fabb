#include "driver/project_schema.h"

#include "base/json.h"
#include "driver/command.h"
#include "driver/option_table.h"

static void write_member(JsonWriter *json, const char *key, const char *text)
{
    json_write_string(json_write_key(json, key), str_from_c(text));
}

/* Writes the member `key`: an array of the space-separated `words`. */
static void write_words(JsonWriter *json, const char *key, const char *words)
{
    json_open(json_write_key(json, key), '[');
    for (Str rest = str_from_c(words), word; str_next_item(&rest, &word);)
        json_write_string(json, word);
    json_close(json, ']');
}

static void open_object(JsonWriter *json, const char *key)
{
    json_open(json_write_key(json, key), '{');
}

/* Writes a reference to the definition `kind`-`name`. */
static void write_reference(JsonWriter *json, const char *kind, const char *name)
{
    json_open(json, '{');
    write_member(json, "$ref", str_printf(json->out->arena, "#/definitions/%s-%s", kind, name).ptr);
    json_close(json, '}');
}

/* Writes the constraints of a value of `kind`. A list that `accepts_pairs` may be a mapping. */
static void write_value_type(JsonWriter *json, OptionKind kind, bool accepts_pairs)
{
    if (kind == OPTION_FLAG) {
        write_words(json, "type", "boolean string");
        write_member(json, "pattern", "^([Tt]rue|TRUE|[Ff]alse|FALSE|[Yy]es|YES|[Nn]o|NO)$");
        return;
    }
    /* YAML resolves `24.0` and `off` to other types than string; macroc reads their text. */
    write_words(json, "type",
                kind == OPTION_TEXT ? "string number boolean"
                : accepts_pairs     ? "string number boolean array object"
                                    : "string number boolean array");
    json_write_int(json_write_key(json, "minLength"), 1);
    if (kind == OPTION_LIST) {
        open_object(json, "items");
        write_value_type(json, OPTION_TEXT, false);
        json_close(json, '}');
    }
    if (accepts_pairs) {
        open_object(json, "additionalProperties");
        write_words(json, "type", "string number boolean null");
        json_close(json, '}');
    }
}

static void write_value(JsonWriter *json, const char *key, const char *description, OptionKind kind,
                        bool accepts_pairs)
{
    open_object(json, key);
    write_member(json, "description", description);
    write_value_type(json, kind, accepts_pairs);
    json_close(json, '}');
}

/* Returns whether a command is called `name`, so that it may be the key of a section. */
static bool is_command_name(const char *name)
{
    for (CommandId command = 0; command < COMMAND_COUNT; command++)
        if (strcmp(command_get_name(command), name) == 0)
            return true;
    return false;
}

static bool is_project_option(const OptionRow *row)
{
    return row && !row->is_command_line_only;
}

typedef enum { AT_TOP_LEVEL, IN_SECTION, IN_ROLE } OptionScope;

/* Opens the `properties` of a mapping, and writes the options of `scope`. */
static void open_properties(JsonWriter *json, OptionScope scope)
{
    write_words(json, "type", scope == AT_TOP_LEVEL ? "object null" : "object");
    json_write_bool(json_write_key(json, "additionalProperties"), false);
    open_object(json, "properties");
    write_reference(json_write_key(json, "inputs"), "option", "config");
    for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++)
        if (is_project_option(row) && (scope != IN_ROLE || row->is_per_role) &&
            (scope != AT_TOP_LEVEL || !is_command_name(row->name)))
            write_reference(json_write_key(json, row->name), "option", row->name);
}

static void write_definitions(JsonWriter *json)
{
    open_object(json, "definitions");
    for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++)
        if (is_project_option(row))
            write_value(json, str_printf(json->out->arena, "option-%s", row->name).ptr, row->help,
                        row->kind, row->kind == OPTION_LIST && strchr(row->placeholder, '='));
    open_object(json, "mapping-section");
    write_member(json, "description", "options for this command only");
    open_properties(json, IN_SECTION);
    json_close(json, '}');
    json_close(json, '}');
    open_object(json, "mapping-role");
    open_properties(json, IN_ROLE);
    write_value(json, "hosts", "the role's hosts: names, ranges or globs", OPTION_LIST, false);
    write_value(json, "groups", "the inventory groups that have this role", OPTION_LIST, false);
    json_close(json, '}');
    json_close(json, '}');
    json_close(json, '}');
}

static void write_section(JsonWriter *json, const char *name)
{
    open_object(json, name);
    json_open(json_write_key(json, "anyOf"), '[');
    write_reference(json, "mapping", "section");
    if (is_project_option(option_find(str_from_c(name))))
        write_reference(json, "option", name);
    json_close(json, ']');
    json_close(json, '}');
}

static void write_roles(JsonWriter *json)
{
    open_object(json, "roles");
    write_member(json, "description", "separate configuration trees, by name");
    write_member(json, "type", "object");
    json_write_int(json_write_key(json, "minProperties"), 1);
    open_object(json, "propertyNames");
    write_member(json, "pattern", "^[A-Za-z0-9._-]+$");
    json_close(json, '}');
    write_reference(json_write_key(json, "additionalProperties"), "mapping", "role");
    json_close(json, '}');
}

void project_write_schema(Buf *out)
{
    JsonWriter json = {.out = out};
    json_open(&json, '{');
    write_member(&json, "$schema", "http://json-schema.org/draft-07/schema#");
    write_member(&json, "title", PROJECT_FILE);
    open_properties(&json, AT_TOP_LEVEL);
    for (CommandId command = 0; command < COMMAND_COUNT; command++)
        write_section(&json, command_get_name(command));
    write_roles(&json);
    open_object(&json, "version");
    write_member(&json, "description", "the format version of this file");
    json_open(json_write_key(&json, "enum"), '[');
    json_write_int(&json, 1);
    json_write_string(&json, STR("1"));
    json_close(&json, ']');
    json_close(&json, '}');
    json_close(&json, '}');
    write_definitions(&json);
    json_close(&json, '}');
}
