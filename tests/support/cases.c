#include "support/cases.h"

#include "base/file.h"
#include "base/limits.h"

#include <stdio.h>
#include <yaml.h>

typedef VEC(Case) CaseVec;

typedef struct {
    const char *name;
    const Case *line;
} CaseRow;

[[noreturn]] static void exit_with_case_error(const char *path, const char *message)
{
    fprintf(stderr, "%s: %s\n", path, message);
    exit(1);
}

static Case convert_scalar(Arena *arena, const yaml_node_t *node)
{
    Str text = {(const char *)node->data.scalar.value, node->data.scalar.length};
    bool quoted = node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    if (!quoted && str_equal(text, STR("null")))
        return (Case){.kind = CASE_NULL};
    return (Case){.kind = CASE_SCALAR,
                  .text = arena_copy_c_string(arena, text),
                  .length = text.len,
                  .quoted = quoted};
}

static Case convert_node(Arena *arena, yaml_document_t *document, int index)
{
    const yaml_node_t *node = yaml_document_get_node(document, index);
    if (node->type == YAML_SCALAR_NODE)
        return convert_scalar(arena, node);
    CaseVec items = {};
    if (node->type == YAML_SEQUENCE_NODE) {
        for (const int *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++)
            VEC_PUSH(arena, &items, convert_node(arena, document, *item));
        return (Case){.kind = CASE_SEQUENCE, .items = items.items, .count = items.count};
    }
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        Case item = convert_node(arena, document, pair->value);
        item.key = convert_node(arena, document, pair->key).text;
        VEC_PUSH(arena, &items, item);
    }
    return (Case){.kind = CASE_MAP, .items = items.items, .count = items.count};
}

static Case parse_line(Arena *arena, const char *path, Str line)
{
    yaml_parser_t parser;
    yaml_document_t document;
    if (!yaml_parser_initialize(&parser))
        exit_with_case_error(path, "out of memory");
    yaml_parser_set_input_string(&parser, (const unsigned char *)line.ptr, line.len);
    if (!yaml_parser_load(&parser, &document) || !yaml_document_get_root_node(&document))
        exit_with_case_error(path, str_printf(arena, "not JSON: %.*s", STR_ARG(line)).ptr);
    Case root = convert_node(arena, &document, 1);
    yaml_document_delete(&document);
    yaml_parser_delete(&parser);
    return root;
}

const Case *cases_load_file(Arena *arena, const char *path)
{
    FileContent content;
    int error = file_read(arena, path, LIMIT_SOURCE_BYTES, &content);
    if (error)
        exit_with_case_error(path, file_describe_error(error));
    CaseVec lines = {};
    for (Str line; str_next_token(&content.text, "\n", &line);)
        VEC_PUSH(arena, &lines, parse_line(arena, path, line));
    Case *all = NEW(arena, Case);
    *all = (Case){.kind = CASE_SEQUENCE, .items = lines.items, .count = lines.count};
    return all;
}

const Case *case_get_member(const Case *map, const char *key)
{
    for (size_t i = 0; map && i < map->count; i++)
        if (map->items[i].key && strcmp(map->items[i].key, key) == 0)
            return &map->items[i];
    return nullptr;
}

const char *case_get_text(const Case *map, const char *key)
{
    const Case *item = case_get_member(map, key);
    return item ? item->text : nullptr;
}

int run_cases(const char *path, const char *name_key, CMUnitTestFunction test)
{
    Arena arena = {};
    const Case *lines = cases_load_file(&arena, path);
    CaseRow *rows = NEW_ARRAY(&arena, CaseRow, lines->count);
    for (size_t i = 0; i < lines->count; i++) {
        const char *name = case_get_text(&lines->items[i], name_key);
        if (!name)
            exit_with_case_error(path, "a case has no name");
        rows[i] = (CaseRow){str_printf(&arena, "case %s", name).ptr, &lines->items[i]};
    }
    int failed = run_rows(path, rows, lines->count, sizeof *rows, test);
    arena_free(&arena);
    return failed;
}

const Case *fixture_get_case(const Fixture *fixture)
{
    return ((const CaseRow *)fixture->row)->line;
}
