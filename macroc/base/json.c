#include "base/json.h"

#include "base/utf8.h"

#include <math.h>
#include <stdlib.h>

static void write_newline(JsonWriter *json)
{
    buf_add_char(json->out, '\n');
    buf_add_repeated(json->out, ' ', 2 * (size_t)json->depth);
}

static void begin_value(JsonWriter *json)
{
    if (!json->after_key && json->depth) {
        if (json->has_items)
            buf_add_char(json->out, ',');
        write_newline(json);
    }
    json->after_key = false;
    json->has_items = true;
}

void json_open(JsonWriter *json, char bracket)
{
    begin_value(json);
    buf_add_char(json->out, bracket);
    json->depth++;
    json->has_items = false;
}

void json_close(JsonWriter *json, char bracket)
{
    json->depth--;
    if (json->has_items)
        write_newline(json);
    buf_add_char(json->out, bracket);
    json->has_items = true;
    if (!json->depth)
        buf_add_char(json->out, '\n');
}

JsonWriter *json_write_key_str(JsonWriter *json, Str key)
{
    json_write_string(json, key);
    buf_add(json->out, STR(": "));
    json->after_key = true;
    return json;
}

JsonWriter *json_write_key(JsonWriter *json, const char *key)
{
    return json_write_key_str(json, str_from_c(key));
}

void json_write_string(JsonWriter *json, Str text)
{
    begin_value(json);
    json_quote_string(json->out, text);
}

void json_write_int(JsonWriter *json, int64_t value)
{
    begin_value(json);
    buf_add_int(json->out, value);
}

void json_write_real(JsonWriter *json, double value)
{
    if (!isfinite(value)) {
        json_write_null(json);
        return;
    }
    begin_value(json);
    Str short_form = str_printf(json->out->arena, "%.15g", value);
    if (strtod(short_form.ptr, nullptr) == value)
        buf_add(json->out, short_form);
    else
        buf_printf(json->out, "%.17g", value);
}

void json_write_bool(JsonWriter *json, bool value)
{
    begin_value(json);
    buf_add_c(json->out, value ? "true" : "false");
}

void json_write_null(JsonWriter *json)
{
    begin_value(json);
    buf_add(json->out, STR("null"));
}

/* Returns true for control characters, and those that YAML reads as line breaks or rejects. */
static bool json_is_escape_required(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029 ||
           code == 0xfeff || code == 0xfffe || code == 0xffff;
}

/* `code` is at most U+FFFF. */
static void json_write_escape(Buf *out, uint32_t code)
{
    buf_add(out, STR("\\u"));
    for (int shift = 12; shift >= 0; shift -= 4)
        buf_add_char(out, "0123456789abcdef"[code >> shift & 0xf]);
}

void json_quote_string(Buf *out, Str text)
{
    buf_add_char(out, '"');
    while (text.len) {
        size_t literal_length = 0;
        while (literal_length < text.len && text.ptr[literal_length] >= ' ' &&
               text.ptr[literal_length] <= '~' && text.ptr[literal_length] != '"' &&
               text.ptr[literal_length] != '\\')
            literal_length++;
        buf_add(out, str_slice(text, 0, literal_length));
        text = str_skip(text, literal_length);
        if (!text.len)
            break;
        uint32_t code;
        size_t length = utf8_decode(text, &code);
        if (code == '"' || code == '\\' || code == '\n' || code == '\t') {
            buf_add_char(out, '\\');
            buf_add_char(out, (char)(code == '\n' ? 'n' : code == '\t' ? 't' : code));
        } else if (!length || json_is_escape_required(code)) {
            json_write_escape(out, code);
        } else {
            buf_add(out, str_slice(text, 0, length));
        }
        text = str_skip(text, length ? length : 1);
    }
    buf_add_char(out, '"');
}
