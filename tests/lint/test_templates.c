/* Lint of unrendered templates. */
#include "source/template_lowering.h"
#include "support/cases.h"

typedef struct {
    const char *name;
    const char *extension;
    const char *text;
    const char *expected; /* the errors and warnings as "LINE:rule", separated by spaces */
} TemplateRow;

static const TemplateRow hole_rows[] = {
    {"operand, operator and suffix", "j2",
     "START = TARGET.{{ name }} == {{ value }} && Cpus {{ op }} 3 {{ more }}\n", ""},
    {"function name and arguments", "j2",
     "RANK = {{ function }}(Memory, 2)\nSUSPEND = ifThenElse({{ arguments }})\n", ""},
    {"too few arguments beside a hole", "j2", "RANK = ifThenElse(Cpus > {{ n }}, 1)\n",
     "1:unknown-function"},
    {"inside a reference", "j2", "NUM_CPUS = $INT({{ n }})\nPREEMPT = $({{ name }}) && false\n",
     ""},
    {"number with a unit", "j2", "MEMORY = {{ a }}.{{ b }}\nMAX_SCHEDD_LOG = {{ n }} Mb\n", ""},
    {"comparison with a string attribute", "j2", "START = TARGET.Owner == {{ quoted }}\n", ""},
    {"advertised values", "j2",
     "SiteA = {{ a }}\nSiteB = {{ a }}-{{ b }}\nSiteC = {{ a }}_x\n"
     "STARTD_ATTRS = SiteA SiteB SiteC {{ more }}\n",
     ""},
    {"advertised path", "j2", "SitePath = /data/{{ a }}\nSTARTD_ATTRS = SitePath\n",
     "1:unquoted-string"},
    {"directives", "j2",
     "use ROLE : {{ role }}\nuse {{ template }}\nuse FEATURE : PartitionableSlot({{ n }})\n"
     "include : {{ path }}/x\nif {{ condition }}\nelif defined {{ name }}\nendif\n",
     ""},
    {"assignment instead of comparison", "j2", "START = Owner = {{ owner }}\n", "1:bad-expression"},
    {"trailing operator", "j2", "UPDATE_INTERVAL = {{ n }} *\n", "1:bad-type"},
    {"missing operator", "j2", "CLAIM_WORKLIFE {{ n }}\n", "1:syntax"},
    {"quoted host", "j2", "CONDOR_HOST = \"{{ manager }}\"\n", "1:needless-quotes"},
    {"list items", "j2",
     "DAEMON_LIST = MASTER, STRATD, {{ more }}\n"
     "SEC_DEFAULT_AUTHENTICATION_METHODS = FS, KERBROS, {{ more }}\n"
     "SEC_CLIENT_AUTHENTICATION_METHODS = FS {{ more }} SSL\nSCHEDD_DEBUG = D_{{ level }}\n",
     "1:daemon-list 2:bad-choice"},
    {"slot type", "j2",
     "NUM_SLOTS_TYPE_1 = 1\nSLOT_TYPE_1 = cpus={{ n }}, memory=all\n"
     "NUM_SLOTS_TYPE_2 = 1\nSLOT_TYPE_2 = cpus=1, memory={{ n }}%, {{ more }}\n",
     "2:slot-type-syntax"},
    {"after a dollar sign", "j2", "UPDATE_INTERVAL = ${{ function }}(270, 370)\n", ""},
    {"optional local file", "j2",
     "REQUIRE_LOCAL_CONFIG_FILE = {{ flag }}\nLOCAL_CONFIG_FILE = $(CONFIG_ROOT)/missing\n", ""},
    {"in a name", "j2", "SUBMIT_REQUIREMENT_{{ name }} = (RequestCpus < {{ n }}\n",
     "1:bad-expression"},
    {"whole lines may define a macro", "j2", "{{ extra }}\nSTART = $(SITE_START)\n", ""},
    {"a comment filter defines nothing", "j2",
     "{{ ansible_managed | comment }}\nSTART = ($(SITE_START))\n", "2:undefined-macro"},
    {"transform", "j2",
     "JOB_TRANSFORM_NAMES = A\nJOB_TRANSFORM_A @=end\n{{ body }}\n SET {{ name }} {{ value }}\n"
     " SET B a {{ op }} b\n@end\n",
     ""},
};

static const TemplateRow branch_rows[] = {
    {"exclusive branches", "j2",
     "{% if a %}\nNUM_CPUS = 1\n{% else %}\nNUM_CPUS = 2\n{% endif %}\n", ""},
    {"independent branches", "j2",
     "{% if a %}\nDAEMON_LIST = MASTER SCHEDD\n{% endif %}\n"
     "{% if b %}\nDAEMON_LIST = MASTER STARTD\n{% endif %}\n",
     ""},
    {"override within a branch", "j2", "{% if a %}\nNUM_CPUS = 1\nNUM_CPUS = 2\n{% endif %}\n",
     "2:overridden"},
    {"default that a branch overrides", "j2",
     "COLLECTOR_PORT = 96180\n{% if a %}\nCOLLECTOR_PORT = 9618\n{% endif %}\n", "1:out-of-range"},
    {"branch that a later one overrides", "j2",
     "{% if a %}\nCOLLECTOR_PORT = 96180\n{% endif %}\n{% if b %}\nCOLLECTOR_PORT = 9618\n{% endif "
     "%}\n",
     "2:out-of-range"},
    {"macro of an enclosing branch", "j2",
     "{% if a %}\nPORT_BASE = 96000\n{% if b %}\nCOLLECTOR_PORT = $(PORT_BASE) + 1\n{% endif %}\n"
     "{% endif %}\n",
     "4:out-of-range"},
    {"keyword in a block of an untaken branch", "j2",
     "{% if a %}\nSITE_TEXT @=end\nif x\n@end\n{% else %}\nCOLLECTOR_PORT = 96180\n{% endif %}\n",
     "6:out-of-range"},
    {"deliberate error", "j2", "{% if not a %}\nerror : a is required\n{% endif %}\n", ""},
    {"equal conditions in a line", "j2",
     "START = {% if p %}({% endif %} Cpus > 1 {% if p %}){% endif %}{% if not p %} && true{% endif "
     "%}\n",
     ""},
    {"exclusive comparisons in a line", "j2",
     "SEC_DEFAULT_ENCRYPTION = {% if m == 'a' %}REQUIRED{% endif %}{% if m == 'b' %}NEVER{% endif "
     "%}\n",
     ""},
    {"nested arm in a line", "j2",
     "USE_PID_NAMESPACES = {% if a %}{% if b %}true{% else %}on{% endif %}{% else %}false{% endif "
     "%}\n",
     "1:bad-type"},
    {"implicit else in a line", "j2", "START = Cpus > 1 && {% if a %}Memory > 1{% endif %}\n",
     "1:bad-expression"},
    {"arms that end the statement", "j2",
     "START = Cpus > 1 && \\\n{% if a %}\n  Memory > 1\nRANK = (1\n{% else %}\n  Disk > 1\n{% "
     "endif %}\n",
     "4:bad-expression"},
    {"conditional that branches open", "j2",
     "{% if a %}\nif defined X\n{% else %}\nif defined Y\n{% endif %}\nNUM_CPUS = 1\nendif\n", ""},
    {"missing endif in a branch", "j2", "{% if a %}\nif defined X\n{% endif %}\n", "2:syntax"},
    {"stray endif in a branch", "j2", "{% if a %}\nendif\n{% endif %}\n", "2:syntax"},
    {"separator between iterations", "j2",
     "START = {% for u in users %}Owner == \"{{ u }}\"{% if not loop.last %} || {% endif %}{% "
     "endfor %}\n",
     ""},
    {"missing separator", "j2", "START = {% for u in users %}Owner == \"{{ u }}\" {% endfor %}\n",
     "1:bad-expression"},
    {"trailing separator", "j2",
     "START = {% for u in users %}Owner == \"{{ u }}\" || {% endfor %}\n", "1:bad-expression"},
    {"else of a loop", "j2", "RANK = {% for u in users if u.first %}1{% else %}({% endfor %}\n",
     "1:bad-expression"},
    {"last iteration by index", "erb",
     "GROUP_NAMES = \\\n<% names.each_index do |i| -%>\n<% if i == names.size - 1 -%>\n"
     "  <%= names[i] %>\n<% else -%>\n  <%= names[i] %>, \\\n<% end -%>\n<% end -%>\n"
     "COLLECTOR_PORT = 96180\n",
     "9:out-of-range"},
    {"suppressions", "j2",
     "{% if a %}\n# macroc: ignore out-of-range\nCOLLECTOR_PORT = 96180\n{% endif %}\n"
     "# macroc: ignore bad-type\nUSE_PID_NAMESPACES = {% if a %}on{% else %}off{% endif %}\n",
     ""},
};

static const TemplateRow syntax_rows[] = {
    {"Jinja2 definitions", "j2",
     "{% macro m(x) %}\nnot ( valid\n{% endmacro %}\n{% set y %}\nnot ( valid\n{% endset %}\n"
     "{% filter upper %}\nnot ( valid\n{% endfilter %}\n{% include 'x' %}\n"
     "{% block b %}\nCOLLECTOR_PORT = 96180\n{% endblock %}\n",
     "12:out-of-range"},
    {"closer in a string", "j2", "UID_DOMAIN = {{ '}}' ~ {'a': {'b': 1} }.a }}\n", ""},
    {"raw marker", "j2", "DOCKER_EXTRA_ARGUMENTS = {% raw %}{{ id }}{% endraw %}\n", ""},
    {"trim_blocks joins", "j2", "MEMORY = {% if a %}1{% else %}2{% endif %}\nNUM_CPUS = 1\n",
     "1:joined-lines"},
    {"trim_blocks joins a comment", "j2", "# {% if a %}on{% endif %}\nNUM_CPUS = 1\n",
     "1:joined-lines"},
    {"trim_blocks disabled by a tag", "j2",
     "MEMORY = {% if a %}1{% else %}2{% endif +%}\nNUM_CPUS = 1\n", ""},
    {"trim_blocks disabled by the header", "j2",
     "#jinja2: trim_blocks: False\nMEMORY = {% if a %}1{% else %}2{% endif %}\nNUM_CPUS = 1\n", ""},
    {"trim_blocks unknown", "jinja", "MEMORY = {% if a %}1{% else %}2{% endif %}\nNUM_CPUS = 1\n",
     ""},
    {"other delimiters", "j2", "#jinja2:variable_start_string:'[%'\nNUM_CPUS = [% n %]\n", ""},
    {"joined list items", "j2", "STARTER_JOB_ENVIRONMENT = A=1 {% if a %}\nB=2{% endif %}\n", ""},
    {"unclosed tags", "j2", "NUM_CPUS = {{ a\nMEMORY = {{ b }}\nCOLLECTOR_PORT = 96180\n{# c\n",
     "1:template-syntax 3:out-of-range 4:template-syntax"},
    {"unclosed block", "j2", "{% if a %}\nNUM_CPUS = 1\n", "1:template-syntax"},
    {"unmatched tags", "j2", "{% else %}\n{% endif %}\n", "1:template-syntax 2:template-syntax"},
    {"Ruby blocks", "erb",
     "<% x = @a.map { |y| y if y }.compact # do\n z = if @q then 1 else 2 end\n"
     " h = { :if => 1, end: 2 }\n raise 'x' unless @b =~ /do/ -%>\n<% @h.each { |k| -%>\n"
     "COLLECTOR_PORT = 96180\n<% } -%>\n<%# it's %>\n<% while x do -%>\nSITE = <%% x %>\n<% end "
     "-%>\n",
     "6:out-of-range"},
    {"ERB joins iterations", "erb", "<% @h.each do |k, v| -%>\n<%= k %> = <%= v -%>\n<% end -%>\n",
     "2:joined-lines"},
    {"ERB without trimming", "erb", "RANK = 1 + \\\n<% if @a %>\n  2\n<% end %>\n",
     "1:bad-expression 3:syntax"},
    {"Erubis", "erb", "RANK = 1 \\\n<% if node['a'] %>\n  + 2 \\\n<% end %>\n  + 3\n", ""},
    {"Ruby variable outside a tag", "erb", "CONDOR_HOST = @manager\nNUM_CPUS = <%= @n %>\n",
     "1:template-residue"},
    {"unclosed ERB tag", "erb", "MEMORY = <%= @a\nNUM_CPUS = <%= @n %>\n", "1:template-syntax"},
    {"Puppet case and elsif", "epp",
     "<% case $a { 'x': { -%>\nNUM_CPUS = 1\n<% } 'y', 'z': { -%>\nNUM_CPUS = 2\n<% } default: { "
     "-%>\n"
     "COLLECTOR_PORT = 96180\n<% } } -%>\n<% $h.each |$k, $v| { -%>\n<%= $k %> = <%= $v %>\n<% } "
     "-%>\n"
     "<% if $a { -%>\nMEMORY = 1\n<% } elsif $b { -%>\nMEMORY = 2\n<% } else { -%>\nMEMORY = 3\n<% "
     "} -%>\n",
     "6:out-of-range"},
    {"Go actions", "gotmpl",
     "NUM_CPUS = 1\n{{- if .a }}\nMEMORY = 2\n{{- else if .b }}\nCOLLECTOR_PORT = 96180\n{{- end "
     "}}\n"
     "{{- /* c }} */}}\n{{- $x := 1 }}\n{{- range $k, $v := .m }}\n{{ $k }} = {{ $v }}\n{{- end "
     "}}\n"
     "{{- include \"x\" . | nindent 4 }}\n{{- define \"x\" }}not ( valid{{ end }}\n"
     "START = {{ range $i, $h := .hosts }}{{ if $i }} || {{ end }}{{ $h }} > 1{{ end }}\n",
     "5:out-of-range"},
    {"Go joins", "gotmpl", "NUM_CPUS = 1\n{{- if eq .a 1 -}}\nMEMORY = 2\n{{- end }}\n",
     "2:joined-lines"},
    {"Terraform directives", "tftpl",
     "%{ if a ~}\nCOLLECTOR_PORT = 96180\n%{ else ~}\n"
     "CONDOR_HOST = ${join(\",\", [for h in hosts : h])}\n%{ endif ~}\nLOG = $${LOCAL_DIR}/log\n",
     "2:out-of-range 6:macro-syntax"},
    {"Terraform joins", "tftpl", "MEMORY = ${memory~}\nNUM_CPUS = 1\n", "1:joined-lines"},
};

/* Returns the errors and warnings of the file `name`, in the format of TemplateRow.expected. */
static const char *summarize_findings(Fixture *fixture, const char *name, const char *text)
{
    write_file(fixture, name, text);
    Str output = str_from_c(MACROC(fixture, "lint", "--format", "github", name).out);
    Buf summary = {.arena = fixture->arena};
    for (Str line; str_split_first(&output, '\n', &line);) {
        Str number = str_skip(line, str_find(line, STR("line=")) + strlen("line="));
        Str rule = str_skip(line, str_find(line, STR("title=")) + strlen("title="));
        if (!str_has_prefix(line, STR("::notice")))
            buf_printf(&summary, "%s%.*s:%.*s", summary.len ? " " : "",
                       STR_ARG(str_slice(number, 0, str_skip_digits(number, 0))),
                       STR_ARG(str_slice(rule, 0, str_find(rule, STR("::")))));
    }
    return buf_get_c_string(&summary);
}

static void test_template_findings(void **state)
{
    Fixture *fixture = *state;
    const TemplateRow *row = fixture->row;
    const char *name = str_printf(fixture->arena, "site.conf.%s", row->extension).ptr;
    assert_string_equal(summarize_findings(fixture, name, row->text), row->expected);
    Buf crlf = {.arena = fixture->arena};
    for (const char *c = row->text; *c; c++)
        buf_add(&crlf, *c == '\n' ? STR("\r\n") : (Str){c, 1});
    assert_string_equal(summarize_findings(fixture, name, buf_get_c_string(&crlf)), row->expected);
}

static void test_recorded_case(void **state)
{
    Fixture *fixture = *state;
    const Case *recorded = fixture_get_case(fixture);
    const Case *good = case_get_member(recorded, "good")->items;
    const Case *bad = case_get_member(recorded, "bad")->items;
    assert_string_equal(summarize_findings(fixture, good->key, good->text), "");
    Str summary =
        str_printf(fixture->arena, " %s", summarize_findings(fixture, bad->key, bad->text));
    bool is_found = false;
    CASE_EACH(fault, case_get_member(recorded, "fault"))
    is_found |= strstr(summary.ptr, str_printf(fixture->arena, " %s:", fault->items[1].text).ptr) !=
                nullptr;
    assert_true(is_found);
}

typedef struct {
    const char *path, *text;
    TemplateLanguage expected;
} LanguageRow;

static const LanguageRow language_rows[] = {
    {"site.conf.J2", "", LANGUAGE_JINJA},
    {"site.conf", "#jinja2: lstrip_blocks: True\n", LANGUAGE_JINJA},
    {"site.conf", "A = {{ a }}\n", LANGUAGE_NONE},
    {"block.conf", "{% if a %}\nA = 1\n{% endif %}\n", LANGUAGE_JINJA},
    {"ruby.conf", "<% if @a %>\nA = 1\n<% end %>\n", LANGUAGE_ERB},
    {"puppet.conf", "<% if $a { %>\nA = 1\n<% } %>\n", LANGUAGE_EPP},
    {"go.conf", "{{ if .a }}\nA = 1\n{{ end }}\n", LANGUAGE_GO},
    {"config.d/block.conf", "{% if a %}\nA = 1\n{% endif %}\n", LANGUAGE_NONE},
    {"role/templates/condor_config", "A = {{ a }}\n", LANGUAGE_JINJA},
    {"role/templates/list.conf", "# {{ a }}\nA = {{1, 2}}\n", LANGUAGE_NONE},
    {"condor_config.local.templ", "A = {{ default .Env.A \"1\" }}\n", LANGUAGE_GO},
    {".templates/condor_config", "A = {{ .Env.A }}\n", LANGUAGE_GO},
    {"go.tmpl", "A = {{.Value}}\n", LANGUAGE_GO},
    {"variable.tpl", "A = ${a}\n", LANGUAGE_TERRAFORM},
    {"directive.template", "%{~ if a }\n%{ endif }\n", LANGUAGE_TERRAFORM},
};

static void test_language_detection(void **state)
{
    const LanguageRow *row = ((Fixture *)*state)->row;
    assert_int_equal(template_detect_language(str_from_c(row->path), str_from_c(row->text)),
                     row->expected);
}

static void test_output_quotes_the_file_on_disk(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "a.j2",
               "\xef\xbb\xbf{# note #}\nSitePath = /data/{{ site }}\nSTARTD_ATTRS = SitePath\n");
    RunResult run = MACROC(fixture, "lint", "a.j2");
    assert_contains(run.out, "a.j2:2:12: error: ");
    assert_contains(run.out, "`/data/{{ site }}`");
    assert_contains(run.out, "2 | SitePath = /data/{{ site }}\n");
    assert_not_contains(run.out, "HOLE");
    assert_contains(MACROC(fixture, "lint", "--format", "json", "a.j2").out, "\"template\"");
}

static void test_fix_leaves_a_template_unchanged(void **state)
{
    Fixture *fixture = *state;
    const char *text =
        "USE_PID_NAMESPACES = yes\nNUM_CPUS = {{ n }} # all\nCONDOR_HOST = \"{{ cm }}\"\n";
    write_file(fixture, "a.j2", text);
    assert_status(MACROC(fixture, "lint", "--fix", "a.j2"), 1);
    assert_string_equal(read_file(fixture, "a.j2"), text);
}

static void test_baseline_covers_a_template(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "a.j2", "{% if a %}\nRANK = ({{ n }}\n{% endif %}\n");
    assert_status(MACROC(fixture, "lint", "--baseline", "b.json", "--write-baseline", "a.j2"), 0);
    assert_status(MACROC(fixture, "lint", "--baseline", "b.json", "a.j2"), 0);
    assert_status(MACROC(fixture, "lint", "a.j2"), 1);
}

static void test_other_commands_refuse_a_template(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "a.erb", "MEMORY = 1\nNUM_CPUS = <%= @n %>\n");
    RunResult runs[] = {
        MACROC(fixture, "compile", "a.erb"), MACROC(fixture, "get", "-c", "a.erb", "MEMORY"),
        MACROC(fixture, "explain", "-c", "a.erb", "MEMORY"), MACROC(fixture, "slots", "a.erb")};
    for (size_t i = 0; i < COUNT(runs); i++) {
        assert_status(runs[i], 1);
        assert_contains(runs[i].err, "a.erb:2:12: error: this file is an unrendered ERB template");
    }
}

static void test_fault_is_found_among_many_branches(void **state)
{
    Fixture *fixture = *state;
    Buf text = {.arena = fixture->arena};
    for (int i = 0; i < 300; i++)
        buf_printf(&text, "{%% if c%d %%}\nCOLLECTOR_PORT = %d\n{%% endif %%}\n", i,
                   i == 150 ? 96180 : 9618);
    assert_string_equal(summarize_findings(fixture, "a.j2", buf_get_c_string(&text)),
                        "452:out-of-range");
}

static void test_nesting_is_limited(void **state)
{
    Fixture *fixture = *state;
    Buf text = {.arena = fixture->arena};
    for (int i = 0; i < 200; i++)
        buf_add_c(&text, i < 100 ? "{% if a %}\n" : "{% endif %}\n");
    assert_string_equal(summarize_findings(fixture, "a.j2", buf_get_c_string(&text)),
                        "33:template-syntax");
}

/* Verbatim text equals the file's, and generated conditionals are balanced. */
static void assert_lowering_is_consistent(const ConfigFile *file)
{
    const SourceMap *map = &file->template->map;
    int depth = 0;
    VEC_EACH (segment, &map->segments) {
        Str lowered = str_skip(file->source.text, segment->offset);
        assert_true(segment->start <= segment->end && segment->end <= map->original.text.len);
        for (uint32_t i = 0; segment->kind == SEGMENT_VERBATIM && i < segment->end - segment->start;
             i++)
            if (map->original.text.ptr[segment->start + i] != '$')
                assert_int_equal(lowered.ptr[i], map->original.text.ptr[segment->start + i]);
        if (segment->kind == SEGMENT_DIRECTIVE)
            depth += str_has_prefix(lowered, STR("if")) - str_has_prefix(lowered, STR("endif"));
        assert_true(depth >= 0);
    }
    assert_int_equal(depth, 0);
}

static void test_random_tags_map_into_the_file(void **state)
{
    static const char *const pieces[] = {"\n",
                                         "\n",
                                         " ",
                                         "\\\n",
                                         "A = 1",
                                         "B @=e\n",
                                         "@e\n",
                                         "#",
                                         "$",
                                         "-",
                                         "\"",
                                         "{{ a }}",
                                         "{{",
                                         "}}",
                                         "{% if a %}",
                                         "{%- elif b -%}",
                                         "{% else %}",
                                         "{% endif %}",
                                         "{% for a in b %}",
                                         "{% if loop.last %}",
                                         "{% endfor %}",
                                         "{% raw %}",
                                         "{% endraw %}",
                                         "{% filter a %}",
                                         "{% block a %}",
                                         "<%= a -%>",
                                         "<% if a %>",
                                         "<% case a %>",
                                         "<% when 1 %>",
                                         "<% else %>",
                                         "<% end %>",
                                         "<% a { %>",
                                         "<% } %>",
                                         "<% } else { %>",
                                         "<%%",
                                         "<%",
                                         "{{- if .a }}",
                                         "{{ else }}",
                                         "{{ range . }}",
                                         "{{ end -}}",
                                         "{{ define a }}",
                                         "${a~}",
                                         "$${",
                                         "%{~ if a }",
                                         "%{ endif ~}"};
    Fixture *fixture = *state;
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        Arena *arena = arena_create_child(fixture->arena);
        Buf text = {.arena = arena};
        for (uint32_t count = generate_random(&seed, 40); count--;)
            buf_add_c(&text, pieces[generate_random(&seed, COUNT(pieces))]);
        ConfigFile file = {.source.text = buf_finish(&text)};
        TemplateLanguage language =
            (TemplateLanguage)(1 + generate_random(&seed, LANGUAGE_TERRAFORM));
        (i % 2 ? template_parse_file : template_parse_slice)(arena, &file, language, false);
        if (file.template)
            assert_lowering_is_consistent(&file);
        arena_free(arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_output_quotes_the_file_on_disk),     TEST(test_fix_leaves_a_template_unchanged),
        TEST(test_baseline_covers_a_template),         TEST(test_other_commands_refuse_a_template),
        TEST(test_fault_is_found_among_many_branches), TEST(test_nesting_is_limited),
        TEST(test_random_tags_map_into_the_file)};
    return RUN_ROWS(hole_rows, test_template_findings) +
           RUN_ROWS(branch_rows, test_template_findings) +
           RUN_ROWS(syntax_rows, test_template_findings) +
           RUN_ROWS(language_rows, test_language_detection) +
           run_cases("tests/cases/templates.jsonl", "name", test_recorded_case) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
