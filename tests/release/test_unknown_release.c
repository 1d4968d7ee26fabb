/* What each command does for a release with a table of its own, and for one without. */
#include "support/script.h"

#define USERMAP "echo 'use FEATURE : SetJobAttrFromUsermap(Tier, Owner, tiers)' >site.conf\n"
#define COMPILE "macroc compile site.conf --any-host --no-lint --release "
#define DIFF "echo 'START = true' >site.conf\nmacroc diff -c site.conf --any-host "
#define LINT_SEVERITIES(line)                                                                      \
    "echo '" line "' >site.conf\n"                                                                 \
    "for release in 25.14.1 26.9.0; do\n"                                                          \
    "  macroc lint site.conf --any-host --release $release 2>&1 |\n"                               \
    "    grep -m 1 -oE ': (error|warning|note):'\n"                                                \
    "done"

static const ScriptCase scripts[] = {
    {"a changed template needs a known release", USERMAP COMPILE "26.9.0", 1, "", "release import"},
    {"an unknown patch release is unknown too", USERMAP COMPILE "24.0.99", 1, "",
     "site.conf:1:1: error: `FEATURE : SetJobAttrFromUsermap` differs between releases"},
    {"a changed template within a stable one",
     "echo 'use FEATURE : GPUs' >site.conf\n" COMPILE "26.9.0", 1, "", "GPUsMonitor"},
    {"a changed template through AUTO_USE",
     "echo 'AUTO_USE_FEATURE_OAUTH = true' >site.conf\n" COMPILE "26.9.0", 1, "", "release import"},
    {"the release may come from a fact",
     USERMAP "macroc get -c site.conf --fact CONDOR_VERSION=26.9.0 JOB_TRANSFORM_NAMES", 1, "",
     "release import"},
    {"a stable template compiles",
     "printf 'use ROLE : Execute\\nVM_MEMORY = $(MEMORY)*0.9\\n' >site.conf\n"
     "macroc compile site.conf --fact DETECTED_MEMORY=1000 --release 26.9.0 | grep -e ^VM -e table",
     0, "# macroc has no table for this release, and used that of 25.14.1.\nVM_MEMORY = 900\n", ""},
    {"data formats name the table",
     "echo 'A = 1' >site.conf\n" COMPILE "26.9.0 --format json | grep release\n" COMPILE
     "25.7 --format yaml | grep release",
     0, "  \"release\": \"26.9.0\",\n  \"release_table\": \"25.14.1\",\nrelease: \"25.7.2\"\n", ""},
    {"an imported table is exact",
     "printf 'macroc-release 1\\nversion 26.9.0\\ntemplate FEATURE:OAUTH\\n| A = 1\\nend\\n' >new\n"
     "echo 'use FEATURE : OAUTH' >site.conf\n" COMPILE "new | grep -e ^A -e table",
     0, "A = 1\n", ""},
    {"a template follows the exact release",
     USERMAP "for release in 25.10.1 25.11.0; do\n"
             "  macroc get -c site.conf --any-host --release $release JOB_TRANSFORM_SetTier\ndone",
     0,
     "[ eval_set_Tier=usermap(\"tiers\",Owner,Tier); ]\nEVALSET Tier "
     "usermap(\"tiers\",Owner,Tier)\n",
     ""},
    {"a backported template revision",
     "echo 'use POLICY : DESKTOP' >site.conf\n"
     "for release in 23.0.3 23.0.4 23.1.0 23.4.0 23.6.1; do\n"
     "  macroc get --native -c site.conf --fact DETECTED_CPUS=7 --release $release "
     "SLOTS_CONNECTED_TO_CONSOLE\ndone",
     0, "7\n1024*1024\n7\n1024*1024\n1000000\n", ""},
    {"the stock security template of 23.10",
     "echo 'use security:recommended' >site.conf\n" COMPILE "23.10 | grep -i ^SECURITY_MODEL", 0,
     "SECURITY_MODEL = 24.0\n", ""},
    {"diff rejects an unknown new release", DIFF "--from-release 25.7.2 --release 26.9.0", 2, "",
     "release import"},
    {"diff rejects an unknown old release", DIFF "--from-release 23.0.5 --release 25.0", 2, "",
     "no table for HTCondor 23.0.5"},
    {"diff of two trees needs no table",
     "echo 'A = 1' >site.conf\nmacroc diff site.conf site.conf --any-host --release 26.9.0 >out", 0,
     "", ""},
    {"lint names the table", USERMAP "macroc lint site.conf --any-host --release 26.9.0", 0, "",
     "no table for HTCondor 26.9.0: used that of 25.14.1"},
    {"lint names the tables of a pool",
     "echo 'START = true' >site.conf\n"
     "{ echo hosts:; for patch in $(seq 60 -1 30); do\n"
     "  echo \"  h$patch: {CONDOR_VERSION: 24.0.$patch}\"; done; } >pool.yaml\n"
     "macroc lint site.conf --pool pool.yaml 2>&1 | grep table | sed -n '1p;16,$p' | cut -d: -f1",
     0,
     "no table for HTCondor 24.0.30\nno table for HTCondor 24.0.45\n"
     "further releases have no table either\n",
     ""},
    {"a template may be newer", LINT_SEVERITIES("use FEATURE : Teleport"), 0,
     ": error:\n: warning:\n", ""},
    {"a choice may be newer", LINT_SEVERITIES("SEC_DEFAULT_CRYPTO_METHODS = KYBER"), 0,
     ": error:\n: warning:\n", ""},
    {"a function may be newer", LINT_SEVERITIES("START = isTeleported(Owner)"), 0,
     ": error:\n: warning:\n", ""},
    {"a default may be newer", LINT_SEVERITIES("MAX_JOBS_RUNNING = $(TELEPORT_LIMIT) * 2"), 0,
     ": error:\n: note:\n", ""},
    {"a template that may be newer cannot be compiled",
     "echo 'use FEATURE : Teleport' >site.conf\n" COMPILE "26.9.0", 1, "", "release import"},
};

static void test_script_output_matches(void **state)
{
    check_script(*state);
}

int main(void)
{
    return RUN_ROWS(scripts, test_script_output_matches);
}
