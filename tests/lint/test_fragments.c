/* In a fragment, no finding rests on what another file may define. In a discovered tree, a missing
 * source is unknown. */
#include "lint/lint.h"
#include "support/harness.h"

typedef struct {
    const char *name;
    const char *text;
    /* The findings as "LINE:E:rule" with E, W or N, separated by spaces. */
    const char *expected_typed, *expected_partial;
} PartialRow;

static const PartialRow fragment_rows[] = {
    {"undefined macro in a policy", "START = ($(SITE_START)) && true\n", "1:E:undefined-macro", ""},
    {"undefined macro in a number", "COLLECTOR_PORT = $(SITE_PORT) + 1 * $(STEP)\n", nullptr, ""},
    {"append to an unset policy", "SYSTEM_PERIODIC_HOLD = $(SYSTEM_PERIODIC_HOLD) || false\n",
     "1:E:bad-expression", ""},
    {"reference to an unset knob", "SYSTEM_PERIODIC_REMOVE = ($(SYSTEM_PERIODIC_HOLD))\n", nullptr,
     ""},
    {"unclosed parenthesis beside an undefined macro", "START = (($(SITE_START)) && true\n",
     nullptr, "1:E:bad-expression"},
    {"function of an undefined macro", "NUM_CPUS = $INT(SITE_CPUS)\n", "1:E:bad-function", ""},
    {"misspelled built-in macro", "CONDOR_HOST = $(FULL_HOSTNAM)\n", "1:W:undefined-macro",
     "1:W:undefined-macro"},
    {"misspelled own macro", "SITE_HOST = cm\nCONDOR_HOST = $(SITE_HSOT)\n", nullptr,
     "2:W:undefined-macro"},
    {"sibling of a used macro", "POOL_A = cm\nFLOCK_TO = $(POOL_A) $(POOL_B)\n",
     "2:W:undefined-macro", ""},
    {"numbered macro", "COLLECTOR_HOST = $(CONDOR_HOST2)\n", "1:W:undefined-macro", ""},
    {"misspelled knob", "NEGOTIATOR_INTERVALL = 60\n", "1:W:misspelled-knob",
     "1:W:misspelled-knob"},
    {"unused macro", "SITE_LABEL = north\n", "1:N:unused-macro", ""},
    {"required macro", "if ! defined SITE\nerror : set SITE\nendif\n", "2:E:error-statement", ""},
    {"required flag", "if $(HAS_SITE)\nelse\nerror : set HAS_SITE\nendif\n", "3:E:error-statement",
     ""},
    {"unlisted entry", "SUBMIT_REQUIREMENT_Small = RequestCpus < 4\n", "1:W:unlisted-entry", ""},
    {"undefined entry", "SUBMIT_REQUIREMENT_NAMES = Small\n", "1:E:undefined-list-entry", ""},
    {"misspelled entry",
     "SUBMIT_REQUIREMENT_NAMES = Smalls\nSUBMIT_REQUIREMENT_Small = RequestCpus < 4\n", nullptr,
     "1:E:undefined-list-entry 2:W:unlisted-entry"},
    {"sibling of a listed entry",
     "SUBMIT_REQUIREMENT_NAMES = SizeA SizeB\nSUBMIT_REQUIREMENT_SizeA = RequestCpus < 4\n",
     "1:E:undefined-list-entry", ""},
    {"misspelled function", "START = stringListMembers(Owner, \"a\")\n", "1:E:unknown-function",
     "1:E:unknown-function"},
    {"function of a possible library", "START = lookUpSite(Owner)\n", "1:E:unknown-function",
     "1:W:unknown-function"},
    {"optional job attribute", "START = TARGET.Project != \"a\"\n", "1:W:undefined-policy", ""},
    {"group without a quota or a parent", "GROUP_NAMES = a, b.c\n",
     "1:W:group-quota 1:W:group-quota", ""},
    {"quotas above 1",
     "GROUP_NAMES = a, b\nGROUP_QUOTA_DYNAMIC_a = 0.7\nGROUP_QUOTA_DYNAMIC_b = 0.5\n",
     "3:W:group-quota", "3:W:group-quota"},
    {"default slot layout", "CLAIM_WORKLIFE = -1\n", "1:W:claim-worklife", ""},
    {"explicit slot layout", "use FEATURE : PartitionableSlot\nCLAIM_WORKLIFE = -1\n",
     "2:W:claim-worklife", "2:W:claim-worklife"},
    {"removed knob with a replacement", "HOSTDENY_WRITE = a.example.org\n", "1:E:removed-knob",
     "1:W:removed-knob"},
    {"default authentication", "ALLOW_WRITE = *\n", "1:W:open-access", ""},
    {"optional authentication", "ALLOW_WRITE = *\nSEC_DEFAULT_AUTHENTICATION = OPTIONAL\n",
     "1:W:open-access", "1:W:open-access"},
};

static const PartialRow discovered_rows[] = {
    {"unmapped directory", "LOCAL_CONFIG_DIR = /opt/site/config.d\nFLOCK_TO = $(POOLS)\n", nullptr,
     ""},
    {"missing directory", "LOCAL_CONFIG_DIR = $(CONFIG_ROOT)/config.d\nFLOCK_TO = $(POOLS)\n",
     "1:W:include-missing 2:W:undefined-macro", ""},
    {"missing include", "include : $(CONFIG_ROOT)/generated\nFLOCK_TO = $(POOLS)\n",
     "1:E:include-missing 2:N:undefined-macro", ""},
    {"undefined macro in a complete tree", "START = ($(SITE_START))\n", nullptr,
     "1:W:undefined-macro"},
    {"envsubst variable", "NUM_CPUS = ${CPUS:-4}\n", nullptr, "1:N:macro-syntax"},
    {"envsubst variable with a knob's name",
     "CONDOR_HOST = ${CONDOR_HOST}\nCOLLECTOR_HOST = $CONDOR_HOST:9618\n",
     "1:E:macro-syntax 2:E:macro-syntax", ""},
    {"shell syntax for a macro with a value",
     "SITE = a\nUID_DOMAIN = ${SITE}\nEXECUTE = $LOCAL_DIR/x\n",
     "2:E:macro-syntax 3:E:macro-syntax", "2:E:macro-syntax 3:E:macro-syntax"},
    {"sed placeholders",
     "NUM_CPUS = @@CPUS@@\nMEMORY = <memory>\nLOWPORT = __PORT__\nSTART = %START%\n", nullptr,
     "1:N:macro-syntax 2:N:macro-syntax 3:N:macro-syntax 4:N:macro-syntax"},
    {"sed placeholder for a host", "CONDOR_HOST = @MANAGER@\n", "1:E:template-residue", ""},
    {"removed knob that no release used", "KERBEROS_CLIENT_KEYTAB = /etc/krb5.keytab\n",
     "1:W:removed-knob", "1:N:removed-knob"},
    {"placeholder for whole lines", "${EXTRA_SETTINGS}\n", "1:E:syntax", "1:N:macro-syntax"},
    {"comparison that resembles a placeholder", "START = (Cpus<Memory && Disk>1\n",
     "1:E:bad-expression", "1:E:bad-expression"},
    {"assignment that detection replaces", "NUM_CPUS = 4\nDETECTED_CPUS = $NUM_CPUS\n",
     "2:W:macro-syntax", "2:W:macro-syntax"},
    {"harmless removed knob", "USE_CKPT_SERVER = false\n", "1:W:removed-knob", "1:N:removed-knob"},
};

static const char *lint_text(Fixture *fixture, const char *text, ConfigOptions options)
{
    Arena *arena = fixture->arena;
    write_file(fixture, "config", text);
    SourceOptions sources = {.working_directory = str_from_c(fixture->directory)};
    VEC_PUSH(arena, &sources.inputs, str_from_c(get_scratch_path(fixture, "config")));
    options.source_manager = source_manager_create(arena, &sources);
    options.release = release_get_by_version((Version){25, 14, 1});
    options.allow_unknown_values = true;
    Config *config = config_load(arena, &options, facts_create_remote(arena));
    Findings findings = {.arena = arena};
    lint_run(lint_create(config, &(LintOptions){}), &findings);
    Buf summary = {.arena = arena};
    VEC_EACH (finding, &findings.list)
        buf_printf(&summary, "%s%u:%c:%s", summary.len ? " " : "",
                   compute_position((*finding)->span).line,
                   uppercase_char(severity_get_name((*finding)->severity)[0]), (*finding)->rule);
    return buf_get_c_string(&summary);
}

/* A row without `expected_typed` requires only that typed inputs have a finding. */
static void assert_row_findings(Fixture *fixture, ConfigOptions options)
{
    const PartialRow *row = fixture->row;
    const char *typed = lint_text(fixture, row->text, (ConfigOptions){});
    if (row->expected_typed)
        assert_string_equal(typed, row->expected_typed);
    else
        assert_string_not_equal(typed, "");
    assert_string_equal(lint_text(fixture, row->text, options), row->expected_partial);
}

static void test_fragment_findings(void **state)
{
    assert_row_findings(*state, (ConfigOptions){.is_fragment = true});
}

static void test_discovered_findings(void **state)
{
    assert_row_findings(*state, (ConfigOptions){.is_discovered = true});
}

int main(void)
{
    return RUN_ROWS(fragment_rows, test_fragment_findings) +
           RUN_ROWS(discovered_rows, test_discovered_findings);
}
