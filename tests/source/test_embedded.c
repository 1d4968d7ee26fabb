/* Which scalars of a YAML file are configuration, their values, and their grouping into trees. */
#include "base/yaml.h"
#include "diag/container.h"
#include "source/embedded.h"
#include "support/harness.h"

#define KNOB "CONDOR_HOST = cm"
#define CONFIG_D "/etc/condor/config.d/"
#define TASK(name, condition)                                                                      \
    "- copy:\n    dest: " CONFIG_D name "\n    content: A=1\n  when:" condition "\n"

typedef struct {
    const char *name;
    const char *yaml;
    const char *expected; /* each region as "TREE DESTINATION<TEXT>" */
} RegionRow;

static const RegionRow scalar_rows[] = {
    {"literal", "data:\n  a: |\n    " KNOB "\n\n      B = 1\n\nkind: x\n",
     "0 a<" KNOB "\n\n  B = 1\n>"},
    {"strip", "data:\n  a: |- # note\n    " KNOB "\n", "0 a<" KNOB ">"},
    {"keep", "data:\n  a: |+\n    " KNOB "\n\n\n  b: c\n", "0 a<" KNOB "\n\n\n>"},
    {"indentation indicator", "data:\n  a: |2\n      " KNOB "\n    B = 1\n",
     "0 a<  " KNOB "\nB = 1\n>"},
    {"no final newline", "data:\n  a: |\n    " KNOB, "0 a<" KNOB ">"},
    {"folded", "data:\n  a: >\n    " KNOB ",\n    cm2\n\n    B = 1\n      C = 2\n    D = 3\n",
     "0 a<" KNOB ", cm2\nB = 1\n  C = 2\nD = 3\n>"},
    {"escapes", "data:\n  a: \"" KNOB "\\nB = \\\"\\x41\\u00e9\\U0001F600\\\\\\q\\u12\\n\"\n",
     "0 a<" KNOB "\nB = \"A\u00e9\U0001F600\\\\q\\u12\n>"},
    {"escaped line break", "data:\n  a: \"CONDOR_HOST = c\\\n    m\\n\\\n    \\ B = 1\"\n",
     "0 a<" KNOB "\n B = 1>"},
    {"single quotes", "data:\n  'a': '" KNOB "\n\n    B = ''x''\n    y'\n",
     "0 a<" KNOB "\nB = 'x' y>"},
    {"plain", "data:\n  a: " KNOB ",\n    cm2 # note\n", "0 a<" KNOB ", cm2>"},
    {"anchor", "data:\n  a: &site |\n    " KNOB "\n  b: *site\n", "0 a<" KNOB "\n>"},
    {"header on its own line", "data:\n  a:\n    |\n    " KNOB "\n", "0 a<" KNOB "\n>"},
    {"byte-order mark",
     "\xef\xbb\xbf"
     "data:\n  a: " KNOB "\n",
     "0 a<" KNOB ">"},
    {"flow mapping", "- copy: {content: \"A = 1\\n\", # note\n    dest: " CONFIG_D "a}\n",
     "0 " CONFIG_D "a<A = 1\n>"},
    {"flow sequence", "write_files: [[x], {path: " CONFIG_D "a, content: A = 1}]\n",
     "0 " CONFIG_D "a<A = 1>"},
    {"YAML inside a scalar", "notes: |\n  data:\n    a: |\n      " KNOB "\n", ""},
    {"unclosed quote", "a: \"x\ndata:\n  a: " KNOB "\n", "0 a<" KNOB ">"},
    {"unclosed collection", "a: [x, {\ndata:\n  a: " KNOB "\n", "0 a<" KNOB ">"},
};

static const RegionRow selection_rows[] = {
    {"unknown names in a config.d", "- copy:\n    content: A = 1\n    dest: " CONFIG_D "a.sh\n",
     "0 " CONFIG_D "a.sh<A = 1>"},
    {"unknown names elsewhere", "- copy:\n    content: A = 1\n    dest: /etc/a/config.d/a\n", ""},
    {"unknown names in a numbered key", "name: condor\ndata:\n  1: A = 1\n  2: A=1\n  3: a = 1\n",
     "0 1<A = 1>"},
    {"numbered key of another program", "name: web\ndata:\n  1: A = 1\n", ""},
    {"excluded name", "- copy:\n    content: A = 1\n    dest: " CONFIG_D "a.rpmnew\n", ""},
    {"root file", "data:\n  condor_config.local: A = 1\n", "0 condor_config.local<A = 1>"},
    {"only an expression", "- copy:\n    content: '{{ a(b=1) }}'\n    dest: " CONFIG_D "a\n", ""},
    {"blockinfile", "- blockinfile:\n    path: /etc/condor/condor_config\n    block: A = 1\n",
     "0 /etc/condor/condor_config<A = 1\n>"},
    {"lineinfile", "- lineinfile:\n    path: " CONFIG_D "a\n    line: " KNOB "\n",
     "0 " CONFIG_D "a<" KNOB "\n>"},
    {"removed line", "- lineinfile:\n    path: a\n    line: " KNOB "\n    state: absent\n", ""},
    {"cloud-init", "write_files:\n- path: " CONFIG_D "a\n  content: |\n    use ROLE : Submit\n",
     "0 " CONFIG_D "a<use ROLE : Submit\n>"},
    {"base64", "write_files:\n- path: " CONFIG_D "a\n  encoding: b64\n  content: QQ==\n", ""},
    {"binary tag", "write_files:\n- path: " CONFIG_D "a\n  content: !!binary QQ==\n", ""},
    {"chart values", "worker:\n  extraConfig: |-\n    " KNOB "\n    B = 1\n",
     "0 extraConfig<" KNOB "\nB = 1\n>"},
    {"role in a key", "config_submit: |\n  " KNOB "\n", "0 config_submit<" KNOB "\n>"},
    {"environment variable", "environment:\n  - CONDOR_HOST=cm\nvalue: CONDOR_HOST=cm\n", ""},
    {"environment file", "data:\n  pool.env: |\n    CONDOR_HOST=cm\n", ""},
    {"sysconfig", "- copy:\n    dest: /etc/sysconfig/condor\n    content: CONDOR_HOST=cm\n", ""},
    {"shell task", "- ansible.builtin.shell: |\n    CONDOR_HOST=cm\n", ""},
    {"container argument", "args:\n- |\n  CONDOR_HOST=cm\n", ""},
    {"script", "data:\n  start: |\n    #!/bin/sh\n    CONDOR_HOST=cm\n", ""},
    {"INI", "data:\n  condor.conf: |\n    [program:condor]\n    " KNOB "\n", ""},
    {"map file", "data:\n  users: |\n    SSL \"/CN=worker\" condor@example.org\n", ""},
    {"recorded command output", "commands:\n  /bin/site: |\n    " KNOB "\n", ""},
};

static const RegionRow tag_rows[] = {
    {"unindented branch",
     "data:\n  a: |\n{{- if .A }}\n    " KNOB "\n{{- end }}\n{{- if .B }}\n  b: c\n{{- end }}\n",
     "0 a<{{- if .A }}\n" KNOB "\n{{- end }}\n>"},
    {"end of an outer branch", "{{ if .A }}\ndata:\n  a: |\n    " KNOB "\n    {{- end }}\n",
     "0 a<" KNOB "\n>"},
    {"end within a line", "{{ if .A }}data:\n  a: |\n    " KNOB "{{ end }}\n", "0 a<" KNOB ">"},
    {"stray end", "data:\n  a: |\n    " KNOB "\n    {% endif %}\n", "0 a<" KNOB "\n{% endif %}\n>"},
    {"branch that ends later", "data:\n  a: |\n    {{ if .A }}\n    " KNOB "\n  b: c\n{{ end }}\n",
     "0 a<{{ if .A }}\n" KNOB "\n> open"},
    {"loop that ends later",
     "data:\n  a: |\n{%- for a in b %}\n    " KNOB "\n  b: c\n{% endfor %}\n",
     "0 a<{%- for a in b %}\n" KNOB "\n> open"},
    {"branch that never ends", "data:\n  a: |\n    {{ if .A }}\n    " KNOB "\n",
     "0 a<{{ if .A }}\n" KNOB "\n>"},
    {"indented include", "data:\n  a: |\n    " KNOB "\n{{ .A | indent 4 }}\n{{ .B | indent 2 }}\n",
     "0 a<" KNOB "\n{{ .A | indent 4 }}\n>"},
    {"computed key", "data:\n{{ .Name | indent 2 }}: |\n    " KNOB "\n",
     "0 {{ .Name | indent 2 }}<" KNOB "\n>"},
    {"comment", "{{- /*\ndata:\n  a: " KNOB "\n{{ if .A }} */ -}}\ndata:\n  b: " KNOB "\n",
     "0 b<" KNOB ">"},
    {"Terraform", "data:\n%{ if a ~}\n  a: |\n    " KNOB "\n%{ endif ~}\n", "0 a<" KNOB "\n>"},
    {"unclosed tag", "name: {{ .A\ndata:\n  a: " KNOB "\nb: {{ .B }}\n", "0 a<" KNOB ">"},
};

static const RegionRow tree_rows[] = {
    {"numbered keys", "data:\n  20-b: " KNOB "\n  10-a: " KNOB "\n",
     "0 10-a<" KNOB ">0 20-b<" KNOB ">"},
    {"equal numbers", "data:\n  50-a: " KNOB "\n  50-b: " KNOB "\n",
     "0 50-a<" KNOB ">1 50-b<" KNOB ">"},
    {"keys without numbers", "data:\n  a: " KNOB "\n  b: " KNOB "\n", "0 a<" KNOB ">1 b<" KNOB ">"},
    {"documents", "data:\n  1: " KNOB "\n---\ndata:\n  2: " KNOB "\n",
     "0 1<" KNOB ">1 2<" KNOB ">"},
    {"template branches",
     "data:\n{{ if .A }}\n  1: " KNOB "\n{{ else }}\n  2: " KNOB "\n{{ end }}\n",
     "0 1<" KNOB ">1 2<" KNOB ">"},
    {"equal conditions", TASK("b", " x") TASK("a", " x"),
     "0 " CONFIG_D "a<A=1>0 " CONFIG_D "b<A=1>"},
    {"different conditions", TASK("a", "\n  - x") TASK("b", "\n  - y"),
     "0 " CONFIG_D "a<A=1>1 " CONFIG_D "b<A=1>"},
    {"equal destinations", TASK("a", " x") TASK("a", " x"),
     "0 " CONFIG_D "a<A=1>1 " CONFIG_D "a<A=1>"},
};

static const char *describe_regions(Arena *arena, Str yaml)
{
    Buf description = {.arena = arena};
    EmbeddedRegions regions = embedded_find_regions(arena, yaml);
    VEC_EACH (region, &regions)
        buf_printf(&description, "%u %.*s<%.*s>%s", region->tree_index,
                   STR_ARG(region->destination), STR_ARG(region->text),
                   region->has_open_block ? " open" : "");
    return buf_get_c_string(&description);
}

static void test_find_regions(void **state)
{
    Fixture *fixture = *state;
    const RegionRow *row = fixture->row;
    assert_string_equal(describe_regions(fixture->arena, str_from_c(row->yaml)), row->expected);
    Buf crlf = {.arena = fixture->arena};
    for (const char *c = row->yaml; *c; c++)
        buf_printf(&crlf, "%s%c", *c == '\n' ? "\r" : "", *c);
    assert_string_equal(describe_regions(fixture->arena, buf_get_str(&crlf)), row->expected);
}

/* libyaml is the reference for the value, and each letter must map to itself in the file. */
static void test_random_scalars_match_libyaml(void **state)
{
    static const char *const styles[][2] = {
        {"|\n    ", ""},  {"|-\n    ", ""}, {"|+\n    ", ""}, {">\n    ", ""}, {">-\n    ", ""},
        {">+\n    ", ""}, {"|1\n    ", ""}, {"\"", "\""},     {"'", "'"},      {"", ""}};
    static const char *const pieces[] = {"B",         " ",        "\n    C",  "\n\n    ",
                                         "\n      D", "''",       "\r\n    ", " \n    E",
                                         "\\\\",      "\\\n    ", "\tF"};
    Fixture *fixture = *state;
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        const char *const *style = styles[generate_random(&seed, COUNT(styles))];
        Buf yaml = {.arena = fixture->arena};
        buf_printf(&yaml, "data:\n  condor_config: %sA=1", style[0]);
        for (uint32_t count = generate_random(&seed, 8); count; count--)
            buf_add_c(&yaml, pieces[generate_random(&seed, COUNT(pieces))]);
        buf_printf(&yaml, "%s\nkind: x\n", style[1]);
        Source container = {.text = buf_get_str(&yaml)};
        const YamlNode *root =
            yaml_read_document(fixture->arena, container.text, 0, &(YamlError){});
        assert_non_null(root);
        Str expected = yaml_get_member(yaml_get_member(root, "data"), "condor_config")->text;
        EmbeddedRegions regions = embedded_find_regions(fixture->arena, container.text);
        assert_int_equal(regions.count, 1);
        Source source = {.text = regions.items[0].text,
                         .container = &container,
                         .offsets = regions.items[0].offsets};
        if (!str_equal(source.text, expected))
            fail_msg("%s\ngives <%.*s>", buf_get_c_string(&yaml), STR_ARG(source.text));
        for (uint32_t offset = 0; offset < source.text.len; offset++) {
            Span span = {&source, offset, offset + 1};
            if (is_alpha(source.text.ptr[offset]))
                assert_true(
                    str_equal(span_get_text(span_map_to_container(span)), span_get_text(span)));
        }
    }
}

static void test_recognize_yaml_files(void **)
{
    assert_true(embedded_is_yaml_file(STR("a/b.YML"), STR("")));
    assert_true(embedded_is_yaml_file(STR("b.yaml.j2"), STR("")));
    assert_true(
        embedded_is_yaml_file(STR("user-data"), STR("## template: jinja\n#cloud-config\n")));
    assert_false(embedded_is_yaml_file(STR("b.conf.j2"), STR("# cloud-config\n")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_random_scalars_match_libyaml),
                                       TEST(test_recognize_yaml_files)};
    return RUN_ROWS(scalar_rows, test_find_regions) + RUN_ROWS(selection_rows, test_find_regions) +
           RUN_ROWS(tag_rows, test_find_regions) + RUN_ROWS(tree_rows, test_find_regions) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
