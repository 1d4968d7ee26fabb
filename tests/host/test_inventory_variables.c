/* Which variables of an Ansible inventory become facts, and that the others reach no output. */
#include "support/harness.h"

/* One line, so that any excerpt would have the secrets. */
#define INVENTORY                                                                                  \
    "{\"_meta\": {\"hostvars\": {"                                                                 \
    "\"a\": {\"s3cr3t_name\": \"s3cr3t\", \"rack\": 1, \"size_1\": 10, \"size_2\": \"s3cr3t\", "   \
    "\"jinja\": \"{{ s3cr3t }}\", \"vault\": {\"__ansible_vault\": \"s3cr3t\"}, \"tags\": "        \
    "[\"x\", 2], "                                                                                 \
    "\"raw\": {\"__ansible_unsafe\": \"{{ x }}\"}, \"condor_host\": \"cm\", \"flag\": true, "      \
    "\"jinja_list\": [\"{% s3cr3t %}\"], \"twin\": 1, \"TWIN\": 2, \"local_config_file\": "        \
    "\"s3cr3t\"}, "                                                                                \
    "\"b\": {\"rack\": 2, \"size_1\": \"s3cr3t\", \"size_2\": 20, \"flag\": false, \"zone\": "     \
    "null}}}, "                                                                                    \
    "\"all\": {\"children\": [\"workers\", \"empty\"], \"vars\": {\"zone\": \"all\", \"tier\": "   \
    "\"all\"}}, "                                                                                  \
    "\"workers\": {\"children\": [\"gpu\", \"big\"], \"vars\": {\"zone\": \"workers\", \"rack\": " \
    "0}}, "                                                                                        \
    "\"big\": {\"hosts\": [\"a\"], \"vars\": {\"tier\": \"big\", \"ansible_group_priority\": "     \
    "2}}, "                                                                                        \
    "\"gpu\": {\"hosts\": [\"a\"], \"vars\": {\"tier\": \"gpu\"}}, \"cm\": {\"hosts\": [\"b\"]}}"

/* Prints the value of X for each host, from one run over the pool. */
#define COMPILE                                                                                    \
    "macroc compile c --pool inv --no-lint -o out >/dev/null 2>&1; cat out/* >all; grep -h '^X ' " \
    "out/*"
#define MOCK_ANSIBLE(body)                                                                         \
    "mkdir bin; printf '#!/bin/sh\\n" body                                                         \
    "\\n' >bin/ansible-inventory; chmod +x bin/*; PATH=$PWD/bin:$PATH; "

static const struct VariableRow {
    const char *name, *config, *script, *expected;
} variable_rows[] = {
    {"a reference", "X = $(RACK)\n", COMPILE, "X = 1\nX = 2\n"},
    {"a function", "X = $INT(rack,%02d)\n", COMPILE, "X = 01\nX = 02\n"},
    {"a condition", "if $(flag)\nX = $(size_1)\nelse\nX = $(size_2)\nendif\n", COMPILE,
     "X = 10\nX = 20\n"},
    {"a defined test", "X = no\nif defined tags\nX = yes\nendif\n", COMPILE, "X = yes\nX = no\n"},
    {"a computed name", "X = $(size_$(rack))\n", COMPILE, "X = 10\nX = 20\n"},
    {"a computed test", "X = no\nif defined size_$(rack)\nX = yes\nendif\n", COMPILE,
     "X = yes\nX = yes\n"},
    {"a file for each host", "LOCAL_CONFIG_FILE = $(HOSTNAME).conf\n",
     "echo 'X = $(size_1)' >a.conf; echo 'X = $(size_2)' >b.conf; " COMPILE, "X = 10\nX = 20\n"},
    {"a comment", "# $(s3cr3t_name)\nX = 1\n", COMPILE, "X = 1\nX = 1\n"},
    {"a published attribute", "STARTD_ATTRS = Rack\n", COMPILE "; grep -hi ^rack out/*",
     "rack = 1\nrack = 2\n"},
    {"the name of a knob", "X = $(CONDOR_HOST)\n", "macroc get -c c X --pool inv --host a", "cm\n"},
    {"group variables", "X = <$(zone)> $(tier)\n", COMPILE,
     "X = <workers> big\nX = <$(zone)> all\n"},
    {"lists and unsafe text", "X = $(tags) $(raw)\n", "macroc get -c c X --pool inv --host a",
     "x, 2 {{ x }}\n"},
    {"unknown values", "X = $(jinja) $(vault) $(jinja_list) $(twin)\n", COMPILE " | head -1",
     "X = $(jinja) $(vault) $(jinja_list) $(twin)\n"},
    {"a condition on an unknown value", "if $(jinja)\nendif\n",
     "macroc compile c --pool inv --host a >all 2>&1; echo $?", "1\n"},
    {"a group as a value", "X = $(IN_GROUP_workers) $(IN_GROUP_empty)\n", COMPILE,
     "X = true false\nX = false false\n"},
    {"a group as a condition", "if ! $(IN_GROUP_gpu)\nX = no\nelse\nX = yes\nendif\n",
     COMPILE "; macroc lint c --pool inv --format github 2>/dev/null | grep -c IN_GROUP",
     "X = yes\nX = no\n0\n"},
    {"a group in a defined test", "X = no\nif defined IN_GROUP_gpu\nX = yes\nendif\n", COMPILE,
     "X = yes\nX = no\n"},
    {"a group with a default", "X = $(IN_GROUP_gpu:0)\n", COMPILE, "X = true\nX = 0\n"},
    {"options", "X = $(rack) $(flag)\n",
     "macroc get -c c X --pool - --host a --fact rack=9 --declare flag <inv", "9 true\n"},
    {"merged sources", "X = $(rack) $(flag)\n",
     "echo 'hosts: {a: {RACK: 8}}' >before; echo 'hosts: {a: {FLAG: 7}}' >after; echo 'pool: "
     "[before, inv, after]' >macroc.yaml;"
     "macroc get -c c X --host a; macroc get -c c X --host a --pool before",
     "1 7\n8 \n"},
    {"roles", "X = $(rack)\n",
     "echo '{pool: inv, roles: {r: {inputs: c, groups: [gpu]}, s: {inputs: c, groups: [cm]}}}' "
     ">macroc.yaml; macroc get X --host b",
     "2\n"},
    {"facts", "", "macroc facts --pool inv --host b | grep -v '^#\\|HOSTNAME\\|format'",
     "IN_GROUP_all: true\nIN_GROUP_cm: true\n"},
    {"every command", "X = $(rack) $(NONE)\n",
     "for command in 'lint c' 'lint c --format sarif' 'slots c' 'diff c /dev/null' 'explain -c c X "
     "rack --host a' "
     "'compile c --host a --annotate' 'facts --host a'; do macroc $command --pool inv; done >all "
     "2>&1; "
     "macroc get -c c size_2 --pool inv --host a 2>/dev/null || echo undefined",
     "undefined\n"},
    {"a Lua rule", "X = $(rack)\n",
     "mkdir site; echo 'return {check = function(config) config.report(\"X\", "
     "config.fact(\"rack\") .. \"/\" .. tostring(config.fact(\"s3cr3t_name\") or "
     "config.get(\"s3cr3t_name\"))) end}' >site/dump.lua; "
     "macroc lint c --pool inv --host a --rules site >all 2>&1; grep -o '1/nil' all",
     "1/nil\n"},
    {"errors in the inventory", "",
     "for edit in 's/}}$//' 's/^/warning\\n/' 's/\"b\"/\"b!\"/' 's/flag/DETECTED_CPUS/g' "
     "'s/\\[\"b\"\\]/\"s3cr3t\"/'; do sed \"$edit\" inv >bad; "
     "macroc compile c --pool bad --check >>all 2>&1; echo $?; done; macroc facts --facts inv "
     ">>all 2>&1; echo $?",
     "1\n1\n1\n1\n1\n1\n"},
    {"variables as a pool", "",
     "mkdir group_vars; echo 's3cr3t: s3cr3t' >group_vars/web.yml; macroc lint c --pool "
     "group_vars/web.yml >all 2>&1; "
     "macroc lint c --pool group_vars/ >>all 2>&1; grep -o 'has no hosts\\|not a pool' all",
     "has no hosts\nnot a pool\n"},
    {"the quoted command", "",
     "echo 'a x=s3cr3t' >\"it's.ini\"; macroc facts --pool it*.ini --host a >all 2>&1; tr -s ' "
     "\\n' ' ' <all | grep -o '`ansible[^`]*`'",
     "`ansible-inventory -i 'it'\\''s.ini' --list`\n"},
    {"the command runs", "X = $(rack)\n",
     MOCK_ANSIBLE(
         "echo \"$*\" >argv; cat inv") "umask 022; echo '[a]' >ini; "
                                       "macroc compile c --pool ini --allow-commands --no-lint -o "
                                       "open >all; mkdir -p group_vars/all; "
                                       "echo '$ANSIBLE_VAULT;1.1' >group_vars/all/vault; macroc "
                                       "compile c --pool ini --allow-commands --no-lint -o closed "
                                       ">all; "
                                       "cat argv; grep ^X open/b*; stat -c %a open/a* closed/a*",
     "-i ini --list\nX = 2\n644\n600\n"},
    {"the command fails", "",
     MOCK_ANSIBLE(
         "echo s3cr3t >&2; exit 4") "echo '[a]' >ini; macroc compile c --pool ini --allow-commands "
                                    "--check >all 2>&1; grep -o 'status 4' all",
     "status 4\n"},
    {"the command prints malformed JSON", "",
     MOCK_ANSIBLE("head -c 80 inv") "echo '[a]' >ini; macroc compile c --pool ini --allow-commands "
                                    "--check >all 2>&1; grep -o malformed all",
     "malformed\n"},
};

static void test_only_referenced_variables_are_facts(void **state)
{
    Fixture *fixture = *state;
    const struct VariableRow *row = fixture->row;
    write_file(fixture, "inv", INVENTORY);
    write_file(fixture, "c", row->config);
    write_file(fixture, "all", "");
    RunResult result = run_shell(
        fixture, str_printf(fixture->arena, "set +e; chmod go+rX . *; %s", row->script).ptr);
    assert_string_equal(result.out, row->expected);
    assert_not_contains(result.err, "s3cr3t");
    assert_not_contains(read_file(fixture, "all"), "s3cr3t");
}

int main(void)
{
    return RUN_ROWS(variable_rows, test_only_referenced_variables_are_facts);
}
