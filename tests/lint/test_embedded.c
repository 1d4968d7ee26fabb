/* The commands on YAML files that contain configuration. */
#include "support/cases.h"

#define CONFIG_MAP "metadata: {name: condor}\ndata:\n  50-site.conf: |\n"
#define TYPO "    NEGOTIATOR_INTERVALL = 60\n"
#define COPY_TASK "- copy:\n    dest: /etc/condor/config.d/50-site\n    content: "

static RunResult lint_yaml(Fixture *fixture, const char *name, const char *text)
{
    write_file(fixture, name, text);
    return MACROC(fixture, "lint", name, "--format", "github");
}

static void test_recorded_fault(void **state)
{
    Fixture *fixture = *state;
    const Case *row = fixture_get_case(fixture);
    Str location = str_printf(fixture->arena, "file=a.yaml,line=%s,", case_get_text(row, "line"));
    for (const char *const *prefix = (const char *const[]){"", "\r", nullptr}; *prefix; prefix++) {
        Buf text = {.arena = fixture->arena};
        for (const char *c = case_get_text(row, "bad"); *c; c++)
            buf_printf(&text, "%s%c", *c == '\n' ? *prefix : "", *c);
        RunResult bad = lint_yaml(fixture, "a.yaml", buf_get_c_string(&text));
        assert_contains(bad.out, location.ptr);
        assert_contains(bad.out, case_get_text(row, "rule"));
    }
    RunResult good = lint_yaml(fixture, "a.yaml", case_get_text(row, "good"));
    assert_status(good, 0);
    assert_not_contains(good.out, "::warning");
}

typedef struct {
    const char *name;
    const char *file, *text;
    const char *expected_location, *expected_rule; /* NULL for a clean file */
} FindingRow;

static const FindingRow finding_rows[] = {
    {"quoted scalar", "a.yml", COPY_TASK "\"NUM_CPUS = 1\\nCOLLECTOR_PORT = 96180\\n\"\n",
     "a.yml:3:46:", "out-of-range"},
    {"folding joins two assignments", "a.yml",
     COPY_TASK ">\n      LOWPORT = 9600\n      HIGHPORT = 9700\n", "a.yml:4:", "error"},
    {"stripped newline after an indented line", "a.yml",
     COPY_TASK "|-\n      NUM_CPUS = 1\n        MEMORY = 1024\n", "a.yml:5:", "newline"},
    {"unsafe text is not rendered", "a.yml", COPY_TASK "!unsafe |\n      NUM_CPUS = {{ cpus }}\n",
     "a.yml:4:18:", "template-residue"},
    {"unclosed Jinja2 block", "a.yml", COPY_TASK "|\n      {% if a %}\n      NUM_CPUS = 1\n",
     "a.yml:4:7:", "error"},
    {"cloud-init", "user-data",
     "#cloud-config\nwrite_files:\n- path: /etc/condor/config.d/a\n  content: |\n" TYPO,
     "user-data:5:5:", "misspelled-knob"},
    {"Terraform", "a.yaml.tftpl", CONFIG_MAP "    NUM_CPUS = ${cpus}\n" TYPO,
     "a.yaml.tftpl:5:5:", "misspelled-knob"},
    {"macro of another key", "a.yaml",
     CONFIG_MAP "    COLLECTOR_PORT = $(SITE_PORT)\n  10-port.conf: |\n    SITE_PORT = 96180\n"
                "    NUM_CPUS = 1\n",
     "a.yaml:", "out-of-range"},
    {"overridden only in another document", "a.yaml",
     CONFIG_MAP "    COLLECTOR_PORT = 96180\n---\n" CONFIG_MAP "    COLLECTOR_PORT = 9618\n",
     "a.yaml:4:22:", "out-of-range"},
    {"alternatives", "a.yaml",
     CONFIG_MAP "    DAEMON_LIST = MASTER, SCHEDD\n---\n" CONFIG_MAP
                "    DAEMON_LIST = MASTER, STARTD\n",
     nullptr, nullptr},
    {"Jinja2 around a ConfigMap", "a.yaml.j2",
     "{% if a %}\n" CONFIG_MAP "    NUM_CPUS = {{ cpus }}\n{% endif %}\n", nullptr, nullptr},
    {"root file", "a.yaml",
     "data:\n  condor_config: |\n    LOCAL_CONFIG_DIR = /etc/condor/config.d\n"
     "    include : /etc/condor/site\n",
     nullptr, nullptr},
    {"suppression", "a.yaml", CONFIG_MAP "    # macroc: ignore misspelled-knob\n" TYPO, nullptr,
     nullptr},
    {"suppression in a template", "a.yaml",
     CONFIG_MAP "    {{- if .Values.a }}\n    # macroc: ignore misspelled-knob\n" TYPO
                "    {{- end }}\n",
     nullptr, nullptr},
    {"suppression used only in another document", "a.yaml",
     CONFIG_MAP "    # macroc: ignore misspelled-knob\n" TYPO "---\n" CONFIG_MAP
                "    # macroc: ignore misspelled-knob\n    NUM_CPUS = 1\n",
     "a.yaml:10:22:", "unused-suppression"},
    {"unused suppression", "a.yaml", CONFIG_MAP "    # macroc: ignore bad-type\n    NUM_CPUS = 1\n",
     "a.yaml:4:22:", "unused-suppression"},
    {"configuration with a YAML name", "a.yaml", "NUM_CPUS = 1\n" TYPO,
     "a.yaml:2:5:", "misspelled-knob"},
};

static void test_finding_location(void **state)
{
    Fixture *fixture = *state;
    const FindingRow *row = fixture->row;
    write_file(fixture, row->file, row->text);
    RunResult run = MACROC(fixture, "lint", row->file);
    assert_contains(run.err, "checked 1 file");
    if (!row->expected_rule) {
        assert_string_equal(run.out, "");
        return;
    }
    assert_contains(run.out, row->expected_location);
    assert_contains(run.out, row->expected_rule);
}

static void test_excerpt_and_fix(void **state)
{
    Fixture *fixture = *state;
    const char *text = CONFIG_MAP TYPO "    NUM_CPUS = 4 # cores\n";
    write_file(fixture, "a.yaml", text);
    RunResult run = MACROC(fixture, "lint", "a.yaml", "--fix");
    assert_contains(run.out, "4 |"
                             " " TYPO);
    assert_contains(run.out, "4 |     NEGOTIATOR_INTERVAL = 60\n");
    assert_contains(run.out, "inline-comment");
    assert_not_contains(run.err, "fix");
    assert_string_equal(read_file(fixture, "a.yaml"), text);
}

static void test_baseline_survives_moved_lines(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "a.yaml", CONFIG_MAP TYPO "---\n" CONFIG_MAP TYPO);
    assert_contains(MACROC(fixture, "lint", "a.yaml", "--baseline", "b", "--write-baseline").err,
                    "recorded 2 findings");
    write_file(fixture, "a.yaml",
               "# moved\n" CONFIG_MAP TYPO "---\n" CONFIG_MAP TYPO "---\n" CONFIG_MAP TYPO);
    RunResult run = MACROC(fixture, "lint", "a.yaml", "--baseline", "b");
    assert_contains(run.out, "a.yaml:15:5:");
    assert_contains(run.err, ": 1 warning");
}

static void test_yaml_without_configuration(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "broken.yaml", "a: [1,\n\tb: \"\n{{ c\n");
    write_file(fixture, "a.yaml", CONFIG_MAP TYPO);
    write_file(fixture, "site.conf", "NUM_CPUS = 1\n");
    RunResult run =
        MACROC(fixture, "lint", "broken.yaml", "a.yaml", "site.conf", "--format", "json");
    assert_status(run, 0);
    assert_not_contains(run.out, "broken.yaml");
    assert_contains(run.out, "\"embedded\"");
    assert_contains(run.out, "\"config\"");
    run = MACROC(fixture, "lint", "broken.yaml");
    assert_status(run, 2);
    assert_contains(run.err, "no configuration file was found in broken.yaml");
}

static void test_compile_rejects_yaml(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "a.yaml", CONFIG_MAP "    NUM_CPUS = 1\n");
    RunResult run = MACROC(fixture, "compile", "a.yaml", "--any-host");
    assert_status(run, 1);
    assert_string_equal(run.out, "");
    assert_contains(run.err, "a.yaml:4:5: error: this configuration is embedded in YAML");
}

static void test_pool_and_privacy(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "pool.yaml", "hosts:\n  a: {PORT: 9618}\n  b: {PORT: 96180}\n");
    write_file(fixture, "a.yaml", CONFIG_MAP "    COLLECTOR_PORT = $(PORT)\n" TYPO);
    RunResult run = MACROC(fixture, "lint", "a.yaml", "--pool", "pool.yaml");
    assert_contains(run.out, "out-of-range");
    assert_contains(run.out, "a.yaml:5:5:");
    run = run_shell(fixture, "chmod 600 a.yaml && macroc lint a.yaml --format json");
    assert_contains(run.out, "misspelled-knob");
    assert_not_contains(run.out, "NEGOTIATOR");
}

static void test_discovery_reads_yaml(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "chart/templates/a.yaml",
               CONFIG_MAP "    NUM_CPUS = {{ .Values.a }}\n" TYPO);
    write_file(fixture, "compose.yaml", "environment:\n  - CONDOR_HOST=cm\n");
    RunResult run = MACROC(fixture, "lint");
    assert_contains(run.out, "chart/templates/a.yaml:5:5: warning");
    assert_contains(run.err, "checked 1 file");
}

static void test_too_many_trees(void **state)
{
    Fixture *fixture = *state;
    Buf text = {.arena = fixture->arena};
    for (int i = 0; i < 1001; i++)
        buf_add_c(&text, "condor_config: A = 1\n");
    assert_contains(lint_yaml(fixture, "a.yaml", buf_get_c_string(&text)).out, "limit of 1,000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_excerpt_and_fix),
        TEST(test_baseline_survives_moved_lines),
        TEST(test_yaml_without_configuration),
        TEST(test_compile_rejects_yaml),
        TEST(test_pool_and_privacy),
        TEST(test_discovery_reads_yaml),
        TEST(test_too_many_trees),
    };
    return run_cases("tests/cases/embedded.jsonl", "name", test_recorded_fault) +
           RUN_ROWS(finding_rows, test_finding_location) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
