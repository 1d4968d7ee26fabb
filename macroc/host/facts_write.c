/* Serialization of facts. Every value round-trips as the same text, and other YAML parsers read it
 * as a number or a boolean only if it is a plain one. */
#include "host/facts_file.h"

#include "base/json.h"
#include "host/fact_check.h"

typedef struct {
    const char *key;
    size_t (*count)(const Facts *facts);
    const Variable *(*get_item)(const Facts *facts, size_t index);
} FactsSection;

static const FactsSection sections[] = {
    {"env", facts_count_variables, facts_get_variable},
    {"commands", facts_count_commands, facts_get_command},
};

/* A parser that uses doubles preserves up to 15 digits exactly. */
static bool is_plain_integer(Str text, int64_t *number)
{
    return text.len <= 15 && is_decimal_in_range(text, 0, INT64_MAX) && str_parse_int(text, number);
}

static bool is_plain_boolean(Str text)
{
    return str_equal(text, STR("true")) || str_equal(text, STR("false"));
}

static bool is_plain_word(Str text)
{
    static const char special[][6] = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
    for (size_t i = 0; i < COUNT(special); i++)
        if (str_equal_nocase(text, str_from_c(special[i])))
            return false;
    for (size_t i = 0; i < text.len; i++)
        if (!is_word_char(text.ptr[i]) && !str_has_char(STR("./-"), text.ptr[i]))
            return false;
    return text.len && (is_alpha(text.ptr[0]) || text.ptr[0] == '/' || text.ptr[0] == '_');
}

static void write_yaml_pair(Buf *out, const char *indent, Str key, Str value)
{
    int64_t number;
    Buf name = {.arena = out->arena};
    (is_plain_word(key) ? buf_add : json_quote_string)(&name, key);
    /* YAML requires the explicit key indicator for a key of over 1024 characters. */
    if (name.len > 1000)
        buf_printf(out, "%s? %s\n%s: ", indent, buf_get_c_string(&name), indent);
    else
        buf_printf(out, "%s%s: ", indent, buf_get_c_string(&name));
    bool is_plain =
        is_plain_word(value) || is_plain_integer(value, &number) || is_plain_boolean(value);
    (is_plain ? buf_add : json_quote_string)(out, value);
    buf_add_char(out, '\n');
}

/* Names are case-insensitive, so a fact called `env` can be spelled differently from the
 * section. */
static Str get_fact_key(const Fact *fact)
{
    return str_equal(fact->name, STR("env"))        ? STR("ENV")
           : str_equal(fact->name, STR("commands")) ? STR("COMMANDS")
                                                    : fact->name;
}

void facts_write_yaml(Facts *facts, Buf *out)
{
    size_t start = out->len;
    FactList list = facts_list_known(facts);
    VEC_EACH (fact, &list)
        write_yaml_pair(out, "", get_fact_key(*fact), (*fact)->value);
    for (const FactsSection *section = sections; section < sections + COUNT(sections); section++) {
        if (section->count(facts))
            buf_printf(out, "%s:\n", section->key);
        for (size_t i = 0; i < section->count(facts); i++)
            write_yaml_pair(out, "  ", section->get_item(facts, i)->name,
                            section->get_item(facts, i)->value);
    }
    if (out->len == start)
        buf_add_c(out, "{}\n");
}

static void write_json_value(JsonWriter *json, Str value)
{
    int64_t number;
    if (is_plain_integer(value, &number))
        json_write_int(json, number);
    else if (is_plain_boolean(value))
        json_write_bool(json, value.ptr[0] == 't');
    else
        json_write_string(json, value);
}

void facts_write_json(Facts *facts, Buf *out)
{
    JsonWriter json = {.out = out};
    json_open(&json, '{');
    FactList list = facts_list_known(facts);
    VEC_EACH (fact, &list)
        write_json_value(json_write_key_str(&json, get_fact_key(*fact)), (*fact)->value);
    for (const FactsSection *section = sections; section < sections + COUNT(sections); section++) {
        if (!section->count(facts))
            continue;
        json_open(json_write_key(&json, section->key), '{');
        for (size_t i = 0; i < section->count(facts); i++)
            json_write_string(json_write_key_str(&json, section->get_item(facts, i)->name),
                              section->get_item(facts, i)->value);
        json_close(&json, '}');
    }
    json_close(&json, '}');
}
