/* json.h - write JSON, indented by two spaces. Initialize as `JsonWriter json = {.out = &buf}`. The
 * output is always valid UTF-8: an invalid byte is written as its Latin-1 character. */
#ifndef MACROC_BASE_JSON_H
#define MACROC_BASE_JSON_H

#include "base/buf.h"

typedef struct {
    Buf *out;
    unsigned depth;
    bool has_items; /* of the innermost open object or array */
    bool after_key;
} JsonWriter;

/* `bracket` is '{' or '[' to open, '}' or ']' to close. Closing the outermost ends the line. */
void json_open(JsonWriter *json, char bracket);
void json_close(JsonWriter *json, char bracket);

/* Returns `json`, so that a member is one call: json_write_int(json_write_key(json, "line"), 3). */
JsonWriter *json_write_key(JsonWriter *json, const char *key);
JsonWriter *json_write_key_str(JsonWriter *json, Str key);

void json_write_string(JsonWriter *json, Str text);
void json_write_int(JsonWriter *json, int64_t value);
void json_write_real(JsonWriter *json, double value); /* null unless finite */
void json_write_bool(JsonWriter *json, bool value);
void json_write_null(JsonWriter *json);

/* Appends `text` as a double-quoted string that is valid in both JSON and YAML. */
void json_quote_string(Buf *out, Str text);

#endif
