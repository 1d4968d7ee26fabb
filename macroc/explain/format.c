#include "explain/format.h"

#include "diag/terminal_escape.h"
#include "syntax/append.h"

#include <math.h>

FileLine file_line_resolve_span(Locator *locator, Arena *arena, Span span)
{
    if (span.source)
        span = span_get_outside_templates(span);
    if (!span.source || span.source->kind == SOURCE_TEMPLATE)
        return (FileLine){};
    return (FileLine){arena_copy(arena, span.source->name),
                      locator_get_position(locator, span.source, span.start).line};
}

Str file_line_format(Arena *arena, FileLine location)
{
    if (!location.file.len)
        return STR("");
    return str_printf(arena, "%s:%u", terminal_escape_copy(arena, location.file).ptr,
                      location.line);
}

void file_line_write_json(JsonWriter *json, FileLine location)
{
    json_write_text_or_null(json_write_key(json, "file"), location.file);
    json_write_key(json, "line");
    location.file.len ? json_write_int(json, location.line) : json_write_null(json);
}

Str format_identity(Arena *arena, DaemonIdentity identity)
{
    if (identity.local && identity.subsystem)
        return str_printf(arena, "%.*s (%.*s)", STR_ARG(identity.local->name),
                          STR_ARG(identity.subsystem->name));
    const Prefix *prefix = identity.local ? identity.local : identity.subsystem;
    return prefix ? arena_copy(arena, prefix->name) : STR("");
}

Str format_statement(Arena *arena, const Statement *statement)
{
    Buf text = {.arena = arena};
    buf_add(&text, statement->name);
    if (statement->kind == STATEMENT_ASSIGN) {
        Str operator = statement_find_append_operator(statement).text;
        buf_add_char(&text, ' ');
        buf_add(&text, operator.len ? operator : STR("="));
    } else if (statement->kind == STATEMENT_USE || statement->kind == STATEMENT_INCLUDE) {
        Str keywords = statement_get_qualifier(statement);
        buf_add_c(&text, keywords.len ? " " : "");
        buf_add(&text, keywords);
        buf_add_c(&text, " :");
    }
    if (statement->value.len)
        buf_add_char(&text, statement->flags & STATEMENT_IS_BLOCK ? '\n' : ' ');
    buf_add(&text, statement->value);
    return buf_finish(&text);
}

Str format_version_number(Arena *arena, Version version)
{
    return str_printf(arena, "%d.%d.%d", version.major, version.minor, version.patch);
}

Str format_list(Arena *arena, const StrVec *items, size_t max_items)
{
    Buf text = {.arena = arena};
    for (size_t i = 0; i < items->count && i < max_items; i++) {
        buf_add_c(&text, i ? ", " : "");
        buf_add(&text, items->items[i]);
    }
    if (items->count > max_items)
        buf_printf(&text, " and %zu more", items->count - max_items);
    return buf_finish(&text);
}

Str format_real(Arena *arena, double real)
{
    Str brief = str_printf(arena, "%.15g", real);
    bool hides_fraction = real != trunc(real) && !str_has_char(brief, '.');
    return hides_fraction ? str_printf(arena, "%.17g", real) : brief;
}

StrVec knob_list_consumers(Arena *arena, const Knob *knob)
{
    StrVec consumers = {};
    Str list = knob_is_read(knob) ? knob_get_daemons(knob) : STR("");
    for (Str name; !str_has_char(list, '*') && str_next_item(&list, &name);)
        VEC_PUSH(arena, &consumers, name);
    return consumers;
}

Str format_count(Arena *arena, size_t count, const char *noun)
{
    return str_printf(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

void statement_visit_name_uses(const Statement *statement, void (*visit)(void *, NameUse),
                               void *context)
{
    reference_visit_name_uses(statement->value, visit, context);
    if (statement->kind != STATEMENT_IF && statement->kind != STATEMENT_ELIF)
        return;
    Str rest = statement->value, word;
    if (str_next_token(&rest, "! \t", &word) && str_equal_nocase(word, STR("defined")) &&
        is_knob_name(str_trim(rest)))
        visit(context, (NameUse){.name = str_trim(rest)});
}

void json_write_text_or_null(JsonWriter *json, Str text)
{
    text.len ? json_write_string(json, text) : json_write_null(json);
}

void json_write_strings(JsonWriter *json, const StrVec *texts)
{
    json_open(json, '[');
    VEC_EACH (text, texts)
        json_write_string(json, *text);
    json_close(json, ']');
}

void *map_get_by_pair(const Map *map, const void *first, const void *second)
{
    const void *key[] = {first, second};
    return map_get(map, (Str){(const char *)key, sizeof key});
}

void map_put_by_pair(Map *map, const void *first, const void *second, void *value)
{
    const void *key[] = {first, second};
    map_put(map, arena_copy(map->arena, (Str){(const char *)key, sizeof key}), value);
}
