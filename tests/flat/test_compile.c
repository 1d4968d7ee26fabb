/* The content of the flat file, for a host with 16 CPUs and 15,568 MiB, and for any host. */
#include "support/harness.h"

typedef struct {
    const char *name, *config, *expected;
} Row;

static const Row known_host_rows[] = {
    {"the VM example", "VM_MAX_NUMBER = $(NUM_CPUS)\nVM_MEMORY = $(MEMORY)*0.9\n",
     "VM_MAX_NUMBER = 16\nVM_MEMORY = 14011\n"},
    {"MEMORY builds on the detected", "MEMORY = $(MEMORY) * 2\nA = $INT(MEMORY)\n",
     "MEMORY = 31136\nA = 31136\n"},
    {"MEMORY as an item", "A = $INT(MEMORY)\n", "A = 15568\n"},
    {"MEMORY with a default is HTCondor's", "A = $(MEMORY:1024)\nif defined MEMORY\nB = 1\nendif\n",
     "A = 1024\n"},
    {"MEMORY of one daemon", "STARTD.MEMORY = 100\nA = $(MEMORY)\n",
     "STARTD.MEMORY = 100\nA = $(MACROC_A)\nMACROC_A = 15568\nSTARTD.MACROC_A = 100\n"},
    {"MEMORY in a transform",
     "JOB_TRANSFORM_T @=x\nSET Most $(MEMORY)\nSET N $INT(MEMORY,%d) $(Other:$(MEMORY))\n@x\n",
     "JOB_TRANSFORM_T @=end\nSET Most 15568\nSET N $INT(DETECTED_MEMORY,%d) "
     "$(Other:15568)\n@end\n"},
    {"a transform's own memory", "JOB_TRANSFORM_T @=x\nmemory = 5\nSET Most $(memory)\n@x\n",
     "JOB_TRANSFORM_T @=end\nmemory = 5\nSET Most $(memory:15568)\n@end\n"},
    {"a submit file's memory", "SUBMIT_TEMPLATE_T = request_memory = $(memory)\n",
     "SUBMIT_TEMPLATE_T = request_memory = $(memory:15568)\n"},
    {"a transform's helper may call on its variables",
     "H = $INT(mine)\nJOB_TRANSFORM_T = SET A $(H)\n",
     "H = $INT(mine)\nJOB_TRANSFORM_T = SET A $(H)\n"},
    {"a transform computes a name", "B = 1\nR_a = $(B)\nJOB_TRANSFORM_T = SET A $(R_$(MY.X))\n",
     "B = 1\nR_a = $(B)\nJOB_TRANSFORM_T = SET A $(R_$(MY.X))\n"},
    {"a transform tests a macro", "E =\nF = $(E)\nJOB_TRANSFORM_T @=x\nif defined F\nendif\n@x\n",
     "E =\nF = $(E)\nJOB_TRANSFORM_T @=end\nif defined F\nendif\n@end\n"},
    {"a transform in its daemon's branch", "if $(IsSchedd)\nJOB_TRANSFORM_T = SET A 1\nendif\n",
     "JOB_TRANSFORM_T = SET A 1\n"},
    {"a transform that is undefined for its daemon",
     "if !$(IsSchedd)\nJOB_TRANSFORM_T = SET A 1\nendif\n", "JOB_TRANSFORM_T =\n"},
    {"a transform tests a macro that daemons differ on",
     "if !$(IsSchedd)\nR = 1\nendif\nJOB_TRANSFORM_T @=x\nif defined R\nSET A $(R:0) $(R) "
     "$$(R:0)\nendif\n@x\n",
     "R = $(MACROC_R)\nMACROC_R = 1\nSCHEDD.MACROC_R =\nJOB_TRANSFORM_T @=end\nif defined "
     "MACROC_R\nSET A $(MACROC_R:0) $(R) $$(R:0)\nendif\n@end\n"},
    {"an old transform is a value", "N = 1\nJOB_TRANSFORM_T = [ set_A = $(N) ]\n",
     "N = 1\nJOB_TRANSFORM_T = [ set_A = 1 ]\n"},
    {"slot shares stay", "SLOT_TYPE_1 = cpus=1/4, memory=25%, disk=auto\n",
     "SLOT_TYPE_1 = cpus=1/4, memory=25%, disk=auto\n"},
    {"slot arithmetic", "SLOT_TYPE_1 = cpus=2 memory = $(MEMORY) * 0.25\n",
     "SLOT_TYPE_1 = cpus=2 memory=3892\n"},
    {"a slot's own total is divided", "SLOT_TYPE_1 = cpus=$(NUM_CPUS)/32, memory=$(MEMORY)/4\n",
     "SLOT_TYPE_1 = cpus=0, memory=3892\n"},
    {"another total is a share", "SLOT_TYPE_1 = memory=$(NUM_CPUS)/32, cpus=1/$(NUM_CPUS)\n",
     "SLOT_TYPE_1 = memory=16/32, cpus=1/16\n"},
    {"a total through a macro", "D = cpus=$(NUM_CPUS)/4, memory=1/4\nSLOT_TYPE_1 = $(D)\n",
     "D = cpus=16/4, memory=1/4\nSLOT_TYPE_1 = cpus=4, memory=1/4\n"},
    {"the parts of a share", "SLOT_TYPE_1 = cpus=1/(2*4), memory=(8192-1024)/4\n",
     "SLOT_TYPE_1 = cpus=1/8, memory=1792\n"},
    {"a custom total",
     "MACHINE_RESOURCE_Tapes = 8\nSLOT_TYPE_1 = Tapes=$(MACHINE_RESOURCE_Tapes)/2\n",
     "MACHINE_RESOURCE_Tapes = 8\nSLOT_TYPE_1 = Tapes=4\n"},
    {"a size with a unit stays", "MAX_DEFAULT_LOG = 10 Mb\nMAX_SCHEDD_LOG = 10M\n",
     "MAX_DEFAULT_LOG = 10 Mb\nMAX_SCHEDD_LOG = 10M\n"},
    {"a size that daemons differ on", "N = 1\nSCHEDD.N = 2*4\nMAX_DEFAULT_LOG = $(N)\n",
     "N = 1\nSCHEDD.N = 2*4\nMAX_DEFAULT_LOG = $(MACROC_MAX_DEFAULT_LOG)\nMACROC_MAX_DEFAULT_LOG = "
     "1\nSCHEDD.MACROC_MAX_DEFAULT_LOG = 8\n"},
    {"a real stays real", "RANK = 3/2.0*2\n", "RANK = 3.0\n"},
    {"a late reference keeps the text",
     "NUM_CPUS = 2+2\nSTARTD.NUM_CPUS = 1+1\nA = $(NUM_CPUS)*2\n",
     "NUM_CPUS = 2+2\nSTARTD.NUM_CPUS = 1+1\nA = $(NUM_CPUS)*2\n"},
    {"a late $INT allows folding", "NUM_CPUS = 2+2\nSTARTD.NUM_CPUS = 1+1\nA = $INT(NUM_CPUS)\n",
     "NUM_CPUS = 4\nSTARTD.NUM_CPUS = 2\nA = $INT(NUM_CPUS)\n"},
    {"a computed name keeps the text", "NUM_CPUS = 2+2\nA = $(NUM_$(PID))\n",
     "NUM_CPUS = 2+2\nA = $(NUM_$(PID))\n"},
    {"an emptied macro stays defined", "E =\nF = $(E)\nSTARTD.F = 1\nA = $(F:d)\n",
     "E =\nF = $()\nSTARTD.F = 1\nA = $(F:d)\n"},
    {"an undefined macro stays", "A = x$(NOPE)y $(NOPE:d)\n", "A = x$(NOPE)y d\n"},
    {"settable knobs stay",
     "SETTABLE_ATTRS_CONFIG = Mood*\nMoodLevel = 1\nA = $(MoodLevel) $(Moody:0)\n",
     "SETTABLE_ATTRS_CONFIG = Mood*\nMoodLevel = 1\nA = $(MoodLevel) $(Moody:0)\n"},
    {"the environment stays", "A = $ENV(HOME) $(USERNAME) $(IP_ADDRESS) $(CONFIG_ROOT)\n",
     "A = $ENV(HOME) $(USERNAME) $(IP_ADDRESS) $(CONFIG_ROOT)\n"},
    {"the clock stays", "T = time()\nA = $INT(T)\n", "T = time()\nA = $INT(T)\n"},
    {"a default of the build stays",
     "SEC_DEFAULT_AUTHENTICATION_METHODS = $(SEC_DEFAULT_AUTHENTICATION_METHODS), SSL\n",
     "SEC_DEFAULT_AUTHENTICATION_METHODS = $(SEC_DEFAULT_AUTHENTICATION_METHODS), SSL\n"},
    {"a prefixed append comes before the plain knob",
     "SCHEDD.SEC_DEFAULT_AUTHENTICATION_METHODS = x\nA = 1\n",
     "SCHEDD.SEC_DEFAULT_AUTHENTICATION_METHODS = x\nA = 1\n"},
    {"a branch for one daemon", "if $(IsStartd)\nUPDATE_INTERVAL = 2*30\nendif\n",
     "UPDATE_INTERVAL = $(MACROC_UPDATE_INTERVAL)\nMACROC_UPDATE_INTERVAL = "
     "300\nSTARTD.MACROC_UPDATE_INTERVAL = 60\n"},
    {"branches that end alike", "if $(IsStartd)\nA = 1\nendif\nA = 2\nB = $(A)\n",
     "A = 2\nB = 2\n"},
    {"a helper's name is free", "MACROC_A = mine\nif $(IsStartd)\nA = 1\nendif\n",
     "MACROC_A = mine\nA = $(MACROC_A_)\nMACROC_A_ =\nSTARTD.MACROC_A_ = 1\n"},
    {"a local name and a subsystem together",
     "two.ON = 1\nif defined ON\nif $(IsSchedd)\nA = 1\nendif\nendif\n",
     "two.ON = 1\nA = $(MACROC_A)\nMACROC_A =\ntwo.MACROC_A = "
     "$(MACROC_A_FOR_two)\nMACROC_A_FOR_two =\nSCHEDD.MACROC_A_FOR_two = 1\n"},
    {"a prefixed knob that is undefined for one daemon",
     "if !$(IsSchedd)\ntwo.A = B\nendif\nA = 1\n",
     "two.A = $(MACROC_two__A)\nMACROC_two__A = B\nSCHEDD.MACROC_two__A = 1\nA = 1\n"},
    {"a knob that no daemon would use", "if $(IsSchedd)\nSTARTD.A = 1\nendif\n", ""},
    {"a template is not applied twice", "AUTO_USE_ROLE_Submit = true\n",
     "AUTO_USE_ROLE_Submit = false\nDAEMON_LIST = MASTER SCHEDD\n"},
    {"a name that is a keyword", "if=5\n", "if=5\n"},
    {"a byte-order mark",
     "\xef\xbb\xbf"
     "A = 1\r\n  B = 2",
     "A = 1\nB = 2\n"},
};

static const Row any_host_rows[] = {
    {"memory is left to the daemon", "VM_MEMORY = $(MEMORY)*0.9\nA = $INT(MEMORY)\n",
     "VM_MEMORY = $(DETECTED_MEMORY)*0.9\nA = $INT(DETECTED_MEMORY)\n"},
    {"and doubled by it", "MEMORY = $(MEMORY) * 2\n", "MEMORY = $(DETECTED_MEMORY) * 2\n"},
    {"a detected macro builds on itself",
     "DETECTED_MEMORY = $(DETECTED_MEMORY)/2\nA = $(DETECTED_MEMORY)\n",
     "DETECTED_MEMORY = $(DETECTED_MEMORY)/2\nA = $(DETECTED_MEMORY)\n"},
    {"late slot arithmetic", "SLOT_TYPE_1 = cpus=$(NUM_CPUS)/4, memory=1/$(NUM_CPUS)\n",
     "MACROC_SLOT_TYPE_1_AMOUNT_1 = $(DETECTED_CPUS)/4\nSLOT_TYPE_1 = "
     "cpus=$INT(MACROC_SLOT_TYPE_1_AMOUNT_1), memory=1/$(DETECTED_CPUS)\n"},
    {"late slot memory", "SLOT_TYPE_1 = memory=$(MEMORY)/4\n",
     "MACROC_SLOT_TYPE_1_AMOUNT_1 = $(DETECTED_MEMORY)/4\nSLOT_TYPE_1 = "
     "memory=$INT(MACROC_SLOT_TYPE_1_AMOUNT_1)\n"},
    {"a late size", "MAX_DEFAULT_LOG = $(DETECTED_MEMORY)*1024\n",
     "MACROC_MAX_DEFAULT_LOG_AMOUNT_1 = $(DETECTED_MEMORY)*1024\nMAX_DEFAULT_LOG = "
     "$INT(MACROC_MAX_DEFAULT_LOG_AMOUNT_1)\n"},
    {"a home that may be missing", "A = $(TILDE:none) $(LOG)\n",
     "A = $(TILDE:none) $(TILDE)/log\n"},
    {"a domain from the configuration",
     "NETWORK_HOSTNAME = n\nDEFAULT_DOMAIN_NAME = .example.org\nA = $(FULL_HOSTNAME)\n",
     "NETWORK_HOSTNAME = n\nDEFAULT_DOMAIN_NAME = .example.org\nA = n.example.org\n"},
};

static const Row rejected_rows[] = {
    {"a cycle", "B = 1\nA = $(B) $(C)\nC = $(D)\nD = x$(A)\n",
     "c:2:10: error: these macros refer to each other: A -> C -> D -> A [cycle]"},
    {"a cycle through a default", "LOCAL_DIR = $(EXECUTE)/..\n",
     "c:1:13: error: these macros refer to each other: LOCAL_DIR -> EXECUTE -> LOCAL_DIR"},
    {"a cycle through a call", "A = $INT(A)\n", "A -> A [cycle]"},
    {"a cycle for one daemon", "A = 1\nSHADOW.A = $(B)\nB = $(A)\n",
     "c:2:12: error: these macros refer to each other: SHADOW.A -> B -> SHADOW.A"},
    {"a cycle in a computed name", "O = $\nB = $(O)(B)\nA = $(X_$(B))\n", "[cycle]"},
    {"a choice past the end", "A = $CHOICE(3,a,b)\n",
     "c:1:5: error: `$CHOICE(3,a,b)` asks for entry 3 of 2"},
    {"%n", "A = $INT(1,%d%n)\n", "has more than one conversion"},
    {"a huge width", "A = $STRING(x,%999999999999s)\n", "16 MiB"},
    {"a long real", "A = $REAL(1e100,%f)\n", "55 bytes"},
    {"too many directories", "A = $Fddd(a/b)\n", "fewer directories"},
    {"a call in a call", "N = 1\nA = $INT($(N))\n", "a call ends at its first `)`"},
    {"a condition on a missing fact", "if $(DETECTED_CPUS)\nendif\n",
     "c:1:4: error: this condition needs DETECTED_CPUS, which is not known"},
    {"a name from a missing fact", "K_$(OPSYS) = 1\n", "this name needs OPSYS"},
    {"an include from the environment", "include : $ENV(SITE)\n", "or pass --env"},
    {"a random condition", "if $RANDOM_INTEGER(0,1)\nendif\n", "needs $RANDOM_INTEGER(0,1)"},
    {"a comparison stays a syntax error", "if $(DETECTED_MEMORY) > 64000\nendif\n", "[syntax]"},
    {"a command", "include : echo A = 1 |\n", "needs --allow-commands"},
    {"a misspelled template", "use ROLE : Exeucte\n", "did you mean `use ROLE : Execute`?"},
    {"an argument that contains itself", "use FEATURE : PartitionableSlot($(1))\n", "[limit]"},
    {"a transform that local names differ on",
     "two.ON = 1\nif defined ON\nJOB_TRANSFORM_T = SET A 1\nendif\n", "set `two.JOB_TRANSFORM_T`"},
    {"a submit template tests a macro that daemons differ on",
     "if $(IsStartd)\nR = 1\nendif\nSUBMIT_TEMPLATE_T = a = $(R:0)\n",
     "c:4:27: error: a flat file cannot leave R empty"},
    {"a guard would close a call", "A = $INT($INT( \\\n\n", "[not-flat]"},
    {"a late reference to the list of sources",
     "LOCAL_CONFIG_DIR = none\nJOB_TRANSFORM_T = SET A $(LOCAL_CONFIG_DIR)\n", "[not-flat]"},
};

static const char *strip_header(const char *text)
{
    while (*text == '#')
        text = strchr(text, '\n') + 1;
    return text;
}

static void check_compiled_output(Fixture *fixture, const char *first_fact, const char *second_fact)
{
    const Row *row = fixture->row;
    write_file(fixture, "c", row->config);
    RunResult run =
        MACROC(fixture, "compile", "--no-lint", "--any-host", first_fact, second_fact, "c");
    assert_status(run, 0);
    assert_string_equal(strip_header(run.out), row->expected);
}

static void test_compiles_for_known_host(void **state)
{
    check_compiled_output(*state, "--fact=DETECTED_CPUS=16", "--fact=DETECTED_MEMORY=15568");
}

static void test_compiles_for_any_host(void **state)
{
    check_compiled_output(*state, "--any-host", "--any-host");
}

static void test_invalid_config_is_rejected(void **state)
{
    Fixture *fixture = *state;
    const Row *row = fixture->row;
    write_file(fixture, "c", row->config);
    RunResult run = MACROC(fixture, "compile", "--no-lint", "--any-host", "c", "-o", "flat");
    assert_status(run, 1);
    assert_contains(run.err, row->expected);
    assert_null(read_file(fixture, "flat"));
}

static void test_all_errors_are_reported(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c",
               "NUM_CPUS = four\noops\nCOLLECTOR_PORT = 1 +\nSTART = (a\nMEMORY = -5\n");
    RunResult run = MACROC(fixture, "compile", "c");
    assert_status(run, 1);
    assert_string_equal(run.out, "");
    assert_contains(run.err, "c:1:12: error: ");
    assert_contains(run.err, "1 | NUM_CPUS = four\n");
    assert_contains(run.err, "c:2:1: error: ");
    assert_contains(run.err, "c:3:");
    assert_contains(run.err, "[bad-expression]");
    assert_contains(run.err, "[out-of-range]");
}

static void test_header_names_the_facts_in_use(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "A = $(OPSYS)\n");
    RunResult run = MACROC(fixture, "compile", "c", "--release", "24.0.10", "--fact", "OPSYS=LINUX",
                           "--fact", "ARCH=unused", "--fact", "RACK=a b\\");
    assert_string_equal(
        run.out, "# Compiled by macroc for HTCondor 24.0.10. Edit the sources, not this file.\n"
                 "# Fact: OPSYS=LINUX\n# Fact: RACK=\"a b\\\\\"\nRACK = a b\\$()\nA = LINUX\n");
}

static void test_a_fact_is_text(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "B = live\nA = <$(NOTE)> $STRING(NOTE) $(END)(B)\n");
    assert_status(MACROC(fixture, "compile", "c", "--fact", "NOTE=$(B)\nEVIL = $$(1)", "--fact",
                         "END=$", "-o", "flat"),
                  0);
    RunResult run = MACROC(fixture, "get", "--native", "-c", "flat", "A", "EVIL");
    assert_string_equal(run.out, "<$(B)\nEVIL = $$(1)> $(B)\nEVIL = $$(1) $(B)\n");
    assert_contains(run.err, "EVIL is not defined");
    assert_contains(MACROC(fixture, "compile", "c", "--fact", "NOTE=$(X:$(B))").err, "[not-flat]");
}

static void test_keep_and_declare_defer_references(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c",
               "N = 2\nA = $(N) $(BOOT:0) $(MEMORY)\nif defined BOOT\nB = 1\nendif\n");
    RunResult run = MACROC(fixture, "compile", "c", "--keep", "n", "--keep", "MEMORY", "--declare",
                           "BOOT", "--fact", "DETECTED_MEMORY=9");
    assert_string_equal(strip_header(run.out), "N = 2\nA = $(N) $(BOOT:0) $(MEMORY:9)\nB = 1\n");
}

static void test_the_environment_is_applied_once(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "A = file\nB = $(A) $ENV(SITE) $(NUM_CPUS)\n");
    RunResult run = run_shell(fixture, "_CONDOR_A='$(A) env' SITE=north OMP_THREAD_LIMIT=3 macroc "
                                       "compile c --env --fact DETECTED_CPUS=8");
    assert_string_equal(strip_header(run.out), "A = file\nB = file env north 3\n");
    run = run_shell(
        fixture,
        "_CONDOR_A=env SITE=north OMP_THREAD_LIMIT=3 macroc compile c --fact DETECTED_CPUS=8");
    assert_string_equal(strip_header(run.out), "A = file\nB = file $ENV(SITE) 8\n");
    run = run_shell(fixture,
                    "OMP_THREAD_LIMIT=9 macroc get -c c NUM_CPUS --env --fact DETECTED_CPUS=8");
    assert_string_equal(run.out, "8\n");
}

static void test_physical_cpus_are_counted(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "COUNT_HYPERTHREAD_CPUS = false\n");
    RunResult run = MACROC(fixture, "get", "-c", "c", "NUM_CPUS", "--fact", "DETECTED_CPUS=8",
                           "--fact", "DETECTED_PHYSICAL_CPUS=4");
    assert_string_equal(run.out, "4\n");
}

static void test_output_formats_match(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "A = \"q\" $(OPSYS)\nB @=x\none\ntwo\n@x\n");
    write_file(fixture, "empty", "");
    RunResult run = MACROC(fixture, "compile", "c", "--format", "json", "--fact", "OPSYS=L",
                           "--release", "25.7.2");
    assert_string_equal(
        run.out, "{\n  \"generator\": \"macroc\",\n  \"release\": \"25.7.2\",\n  \"facts\": "
                 "{\"OPSYS\": \"L\"},\n"
                 "  \"knobs\": {\n    \"A\": \"\\\"q\\\" L\",\n    \"B\": \"one\\ntwo\"\n  }\n}\n");
    run = MACROC(fixture, "compile", "c", "--format", "yaml", "--fact", "OPSYS=L", "--annotate");
    assert_contains(run.out, "facts: {\"OPSYS\": \"L\"}\nknobs:\n  # c:1\n  \"A\": \"\\\"q\\\" "
                             "L\"\n  # c:2\n  \"B\": \"one\\ntwo\"\n");
    assert_contains(MACROC(fixture, "compile", "empty", "--format", "json").out,
                    "\"knobs\": {\n  }\n}\n");
    assert_contains(MACROC(fixture, "compile", "empty", "--format", "yaml").out, "knobs:\n  {}\n");
}

static void test_annotate_adds_origins(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "A = 1\n\nuse ROLE : Execute\nif true\n  A = 2\nendif\n");
    RunResult run = MACROC(fixture, "compile", "--no-lint", "c", "--annotate", "--fact", "RACK=7");
    assert_contains(
        run.out,
        "# a fact\nRACK = 7\n# c:5\nA = 2\n# c:3, use ROLE:Execute\nDAEMON_LIST = MASTER STARTD\n");
}

static void test_config_root_follows_the_sources(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "site/condor_config",
               "JOB_TRANSFORM_T = SET A $(CONFIG_ROOT)\nB = $(CONFIG_ROOT)/b\n");
    RunResult run = MACROC(fixture, "compile", "--no-lint", "site", "--map", "/etc/condor=site");
    assert_contains(run.out, "B = /etc/condor/b\nCONFIG_ROOT = /etc/condor\n");
}

static void test_template_extends_builtin_template(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "own/SITE/Last.conf",
               "JOB_TRANSFORM_NAMES = $(JOB_TRANSFORM_NAMES) Last\n");
    write_file(fixture, "c", "AUTO_USE_SITE_Last = true\n");
    assert_status(MACROC(fixture, "compile", "--no-lint", "c", "--templates", "own", "--release",
                         "25.7.2", "-o", "flat"),
                  0);
    RunResult run = MACROC(fixture, "get", "--native", "-c", "flat", "--release", "25.7.2",
                           "--subsystem", "SCHEDD", "JOB_TRANSFORM_NAMES");
    assert_string_equal(run.out, "PelicanRetry Last\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_all_errors_are_reported),
        TEST(test_header_names_the_facts_in_use),
        TEST(test_a_fact_is_text),
        TEST(test_keep_and_declare_defer_references),
        TEST(test_the_environment_is_applied_once),
        TEST(test_physical_cpus_are_counted),
        TEST(test_output_formats_match),
        TEST(test_annotate_adds_origins),
        TEST(test_config_root_follows_the_sources),
        TEST(test_template_extends_builtin_template),
    };
    return RUN_ROWS(known_host_rows, test_compiles_for_known_host) |
           RUN_ROWS(any_host_rows, test_compiles_for_any_host) |
           RUN_ROWS(rejected_rows, test_invalid_config_is_rejected) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
