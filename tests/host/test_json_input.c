/* JSON input: the text and byte range of each node, errors, limits, and agreement with YAML. */
#include "base/yaml.h"
#include "support/harness.h"

/* Writes the tree compactly, with JSON's null as <null>, and with byte ranges if requested. */
static void format_tree(Buf *out, const YamlNode *node, bool with_ranges)
{
    if (with_ranges)
        buf_printf(out, "@%u-%u", node->start, node->end);
    if (node->kind == YAML_IS_SCALAR || node->kind == YAML_IS_NULL) {
        buf_add(out, node->is_json_null ? STR("<null>") : node->text);
        return;
    }
    buf_add_char(out, '(');
    for (size_t i = 0; i < node->count; i++) {
        buf_add_c(out, i ? " " : "");
        if (node->kind == YAML_IS_MAPPING) {
            format_tree(out, node->pairs[i].key, with_ranges);
            buf_add_char(out, '=');
        }
        format_tree(out, node->kind == YAML_IS_MAPPING ? node->pairs[i].value : node->items[i],
                    with_ranges);
    }
    buf_add_char(out, ')');
}

/* Returns the formatted tree, or "OFFSET: MESSAGE". */
static const char *parse_and_format(Arena *arena, Str input, bool with_ranges)
{
    YamlError yaml_error;
    const YamlNode *root = yaml_read_document(arena, input, 0, &yaml_error);
    Buf out = {.arena = arena};
    if (root)
        format_tree(&out, root, with_ranges);
    else
        buf_printf(&out, "%u: %.*s", yaml_error.start, STR_ARG(yaml_error.message));
    return buf_get_c_string(&out);
}

static const struct ChangeRow {
    const char *name, *input, *expected;
} rows[] = {
    {"numbers keep their text", "{\"a\": [1.10, -0, 1E+3, 123456789012345678901234567890]}",
     "(a=(1.10 -0 1E+3 123456789012345678901234567890))"},
    {"literals", "{\"a\": null, \"b\": \"null\", \"c\": true, \"d\": \"\"}",
     "(a=<null> b=null c=true d=)"},
    {"null in YAML is text", "{a: null}", "(a=null)"},
    {"a trailing comma and a comment", "{\"a\": null, # x\n\"b\": 010,}", "(a=<null> b=010)"},
    {"a quoted merge key is a key", "{\"<<\": {\"a\": 1}}", "(<<=(a=1))"},
    {"unpaired surrogates", "[\"\\ud83dx\\uD83D\\u0041\\ud83d\\ud83d\\uDE00\\udc80\\\\udc80\"]",
     "(\uFFFDx\uFFFDA\uFFFD\U0001F600\uFFFD\\udc80)"},
    {"a byte-order mark and CRLF", "\xef\xbb\xbf{\r\n\"a\": 1\r\n}\r\n", "(a=1)"},
    {"a duplicate key", "{\"a\": 1, \"\\u0061\": 2}", "9: duplicate key `a`"},
    {"a missing comma", "{\"a\": \"\\ud83d\\ude00\"\n\"b\": 2}",
     "21: malformed JSON: after key and value, inside map, I expect ',' or '}'"},
    {"a truncated number", "{\"a\": 12", "6: malformed JSON: unexpected end of input"},
    {"a truncated string", "{\"a\": \"xy", "6: malformed JSON: unexpected end of input"},
    {"a second document", "{\"a\": 1}\n{\"a\": 2}", "9: malformed JSON: trailing garbage"},
    {"a truncated second document", "{\"a\": 1}\n\"a", "9: malformed JSON: trailing garbage"},
    {"Latin-1", "{\"a\": \"caf\xe9\"}", "10: this is not UTF-8 text: invalid byte sequence"},
    {"an overlong form", "{\"a\": \"\xc0\x80\"}",
     "7: this is not UTF-8 text: invalid byte sequence"},
};

static void test_json_parses_as_expected(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    assert_string_equal(parse_and_format(fixture->arena, str_from_c(row->input), false),
                        row->expected);
}

static const char *parse_nested_arrays(Arena *arena, size_t depth)
{
    Buf input = {.arena = arena};
    buf_add_repeated(&input, '[', depth);
    buf_add_repeated(&input, ']', depth);
    return parse_and_format(arena, buf_get_str(&input), false);
}

static void test_depth_is_limited(void **state)
{
    Fixture *fixture = *state;
    assert_int_equal(strlen(parse_nested_arrays(fixture->arena, 40)), 80);
    assert_string_equal(parse_nested_arrays(fixture->arena, 41),
                        "40: nesting exceeds the limit of 40 levels");
}

static void test_long_escaped_string_is_parsed(void **state)
{
    Fixture *fixture = *state;
    Buf input = {.arena = fixture->arena};
    buf_add_c(&input, "[\"");
    buf_add_repeated(&input, '\\', 200000);
    buf_add_c(&input, "\"]");
    assert_int_equal(strlen(parse_and_format(fixture->arena, buf_get_str(&input), false)), 100002);
}

static void write_random_value(Buf *out, uint64_t *seed, unsigned depth)
{
    static const char *const scalars[] = {"1.10", "true", "\"\"", "\"a\\n\\\"\"", "\"é, :\"", "-7"};
    static const char *const spaces[] = {"", " ", "\n ", " \r\n "};
    if (depth && (depth > 3 || generate_random(seed, 2))) {
        buf_add_c(out, scalars[generate_random(seed, COUNT(scalars))]);
        return;
    }
    bool is_object = !depth || generate_random(seed, 2);
    buf_add_char(out, is_object ? '{' : '[');
    for (uint32_t i = 0, count = generate_random(seed, 5); i < count; i++) {
        buf_printf(out, "%s%s", i ? "," : "", spaces[generate_random(seed, COUNT(spaces))]);
        if (is_object)
            buf_printf(out, "\"k%u\":%s", i, spaces[generate_random(seed, COUNT(spaces))]);
        write_random_value(out, seed, depth + 1);
        buf_add_c(out, spaces[generate_random(seed, COUNT(spaces))]);
    }
    buf_add_char(out, is_object ? '}' : ']');
}

/* A leading comment sends the same text, at the same offsets, to the YAML parser. */
static void test_json_and_yaml_parsers_agree(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    uint64_t seed = 3;
    for (int round = 0; round < 300; round++) {
        Buf value = {.arena = arena};
        write_random_value(&value, &seed, 0);
        assert_string_equal(
            parse_and_format(arena, STR_JOIN(arena, STR(" \n"), buf_get_str(&value)), true),
            parse_and_format(arena, STR_JOIN(arena, STR("#\n"), buf_get_str(&value)), true));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_depth_is_limited),
                                       TEST(test_long_escaped_string_is_parsed),
                                       TEST(test_json_and_yaml_parsers_agree)};
    return RUN_ROWS(rows, test_json_parses_as_expected) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
