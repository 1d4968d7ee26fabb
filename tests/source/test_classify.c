/* Which texts are evidently HTCondor configuration. */
#include "source/classify.h"
#include "support/harness.h"

#define KNOBS "CONDOR_HOST = cm.example.org\nTRUST_UID_DOMAIN = yes\n"

static const struct ChangeRow {
    const char *name, *text;
    ContentKind expected;
} rows[] = {
    {"knobs", KNOBS, CONTENT_CONFIG},
    {"a policy", "START = true\n", CONTENT_CONFIG},
    {"no spaces", "TRUST_UID_DOMAIN=yes\n", CONTENT_CONFIG},
    {"BOM, CRLF and tabs", "\xef\xbb\xbf# x\r\n\tSTARTD.NUM_CPUS\t= 4\r\n", CONTENT_CONFIG},
    {"lowercase", "trust_uid_domain = yes\n", CONTENT_CONFIG},
    {"use", "use ROLE : Execute\n", CONTENT_CONFIG},
    {"a condition", "if ! defined A\nA = 1\nendif\n", CONTENT_CONFIG},
    {"an include", "include : $(CONFIG_ROOT)/a\n", CONTENT_CONFIG},
    {"a reference to a fact", "HALF = $(DETECTED_MEMORY) / 2\n", CONTENT_CONFIG},
    {"a block that contains a script", "A @=end\nif [ x ]; then\nfi\n@end\n", CONTENT_CONFIG},
    {"a syntax error", KNOBS "  && x\n", CONTENT_CONFIG},
    {"an obsolete colon", KNOBS "NUM_CPUS : 4\n", CONTENT_CONFIG},
    {"RunBenchmarks with a colon", "RunBenchmarks : false\n", CONTENT_CONFIG},
    {"a knob of one word", "LOWPORT = 9000\n", CONTENT_CONFIG},
    {"a ClassAd list", KNOBS "A = {{1, 2}}\n", CONTENT_CONFIG},

    {"Jinja2", KNOBS "UID_DOMAIN = {{ domain }}\n", CONTENT_TEMPLATE},
    {"Jinja2 control", "{% if gpu %}\n" KNOBS "{% endif %}\n", CONTENT_TEMPLATE},
    {"Jinja2 in a comment", "# {{ ansible_managed }}\n" KNOBS, CONTENT_TEMPLATE},
    {"ERB", "<% if @gpu -%>\n" KNOBS "A = <%= @a %>\n<% end -%>\n", CONTENT_TEMPLATE},

    {"empty", "", CONTENT_OTHER},
    {"unknown names", "A = 1\nB = $(A)\n", CONTENT_OTHER},
    {"generic names of knobs", "BIN = bin\nLOG = log\nLIB = $(BIN)\n", CONTENT_OTHER},
    {"a playbook", "- name: x\n  copy:\n    content: |\n      " KNOBS, CONTENT_OTHER},
    {"YAML variables", "CONDOR_HOST: cm\nNUM_CPUS : 4\n", CONTENT_OTHER},
    {"a YAML document", "---\n" KNOBS, CONTENT_OTHER},
    {"a template of YAML", "name: {{ name }}\n", CONTENT_OTHER},
    {"a make rule", "RELEASE_DIR = out\nall: build\n", CONTENT_OTHER},
    {"make :=", KNOBS "DEBUG := 1\n", CONTENT_OTHER},
    {"make ?=", KNOBS "PREFIX ?= /usr\n", CONTENT_OTHER},
    {"make variables", KNOBS "CFLAGS += -g\n", CONTENT_OTHER},
    {"INI", "[condor]\n" KNOBS, CONTENT_OTHER},
    {"INI with a space in the section", "[Resource Entry]\n" KNOBS, CONTENT_OTHER},
    {"a shebang", "#!/bin/sh\n" KNOBS, CONTENT_OTHER},
    {"a here-document", "tee a <<END\n" KNOBS "END\n", CONTENT_OTHER},
    {"a shell condition", "NUM_CPUS=4\nif [ -f a ]\n", CONTENT_OTHER},
    {"shell exports", "export NUM_CPUS=4\n", CONTENT_OTHER},
    {"an environment file", "CONDOR_HOST=\"cm.example.org\"\n", CONTENT_OTHER},
    {"a Markdown fence", "# Setup\n```\n" KNOBS "```\n", CONTENT_OTHER},
    {"Markdown prose", "Add these lines to the file.\n\n    " KNOBS, CONTENT_OTHER},
    {"a licence", "http://example.org/terms\n", CONTENT_OTHER},
    {"a submit file", "RANK = Memory\nQueue 3\n", CONTENT_OTHER},
    {"a submit fragment", "executable = a\nA = $(FULL_HOSTNAME)\n", CONTENT_OTHER},
    {"mostly malformed", "NUM_CPUS = 4\n}\n}\n", CONTENT_OTHER},
};

static void test_classify_content(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    assert_int_equal(classify_content(fixture->arena, str_from_c(row->text)), row->expected);
}

int main(void)
{
    return RUN_ROWS(rows, test_classify_content);
}
