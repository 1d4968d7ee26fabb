/* Each hint that names an option or a command resolves its finding when it is followed. */
#include "support/harness.h"

#define SCRATCH "echo 'RESERVED_DISK = $(SCRATCH_MB) / 10' >c"
#define SITE_FACT "echo 'RESERVED_DISK = $(RACK_WEIGHT) / 10' >c"
#define CPU_LEVEL "echo 'MAX_JOBS_RUNNING = $(CPU_LEVEL) * 10' >c"
#define ENV_CONDITION "printf 'if $ENV(X:false)\\nendif\\n' >c"
#define COMMAND_INCLUDE "echo 'include command : /bin/echo A = 1' >c"
#define RECORD_COMMAND "echo 'commands: {/bin/echo A = 1: A = 1}' >f; "
#define POOL "echo 'hosts: {a.x: {}, b.x: {}}' >p"
#define BASE "mkdir d; echo \"LOCAL_CONFIG_DIR = $PWD/d\" >base; "

static const struct HintRow {
    const char *name;
    const char *setup, *command; /* the file `c` has a valid configuration before `setup` */
    const char *hint;            /* a substring of the output of `command` */
    const char *followed;        /* must succeed without a finding; `run` runs `command` */
} rows[] = {
    {"a built-in probe's fact in lint", SCRATCH, "lint c",
     "the probe scratch sets it, and lint runs no probe: pass `--declare SCRATCH_MB`",
     "run --declare SCRATCH_MB"},
    {"a numbered fact, in lower case", "echo 'NUM_CPUS = $(numa_node1_cpus) * 1' >c", "lint c",
     "the probe numa sets it", "run --declare numa_node1_cpus"},
    {"a site probe's fact in lint", SITE_FACT, "lint c", "pass `--declare RACK_WEIGHT`",
     "run --declare RACK_WEIGHT"},
    {"a default", SITE_FACT, "lint c", "write `$(RACK_WEIGHT:DEFAULT)`",
     "sed -i 's/WEIGHT/&:20/' c; run"},
    {"a site's fact in compile", SITE_FACT, "compile c", "pass `--fact RACK_WEIGHT=VALUE`",
     "run --fact RACK_WEIGHT=20"},
    {"a probe's fact in compile", CPU_LEVEL, "compile c", "pass `--probe cpu`", "run --probe cpu"},
    {"a probe's fact on another host", CPU_LEVEL "; echo {} >f", "compile c --facts f",
     "run `macroc facts --probe cpu` on the host", "macroc facts --probe cpu >f; run"},
    {"a fact that is declared for lint still comes from its probe", CPU_LEVEL, "lint c",
     "`--declare CPU_LEVEL`",
     "echo 'declare: CPU_LEVEL' >macroc.yaml; run\n"
     "macroc compile c --probe cpu | grep '^MAX_JOBS_RUNNING = [0-9]*$'"},
    {"--probe in lint, to --declare", CPU_LEVEL, "lint c --probe cpu", "`--declare NAME`",
     "macroc lint c --declare CPU_LEVEL"},
    {"--probe in lint, to a facts file", CPU_LEVEL, "lint c --probe cpu",
     "`macroc facts --probe NAME >host.yaml` on a host, and pass `--facts host.yaml`",
     "macroc facts --probe cpu >host.yaml; macroc lint c --facts host.yaml"},
    {"--probe for another host", CPU_LEVEL, "compile c --any-host --probe cpu",
     "run `macroc facts --probe ...` on the target",
     "macroc facts --probe cpu >f; macroc compile c --facts f"},
    {"a probe in macroc.yaml", CPU_LEVEL "; echo 'probe: cpu' >macroc.yaml", "lint c",
     "under `declare:`", "echo 'declare: CPU_LEVEL' >macroc.yaml; run"},
    {"--allow-commands in lint", COMMAND_INCLUDE, "lint c --allow-commands",
     "under `commands:` in a facts file", RECORD_COMMAND "macroc lint c --facts f --declare A"},
    {"explain over a pool", POOL, "explain c MAX_JOBS_RUNNING --pool p",
     "`--host a.x`\nhelp: with `get` in place of `explain`",
     "run --host a.x; macroc get c MAX_JOBS_RUNNING --pool p"},
    {"an unused macro", "echo 'WRAPPER_FOR_EVERY_JOB = 1' >c", "lint c", "name it with --declare",
     "run --declare WRAPPER_FOR_EVERY_JOB"},

    {"a condition's fact", "printf 'if $(DETECTED_CPUS)\\nendif\\n' >c", "compile c --any-host",
     "`--fact DETECTED_CPUS=VALUE`", "run --fact DETECTED_CPUS=4"},
    {"a fact for slots", "true", "slots c --fact DETECTED_CPUS=2 --any-host",
     "--fact DETECTED_MEMORY=VALUE", "run --fact DETECTED_MEMORY=4096"},
    {"the environment, by option", ENV_CONDITION, "compile c --any-host", "or pass --env",
     "run --env"},
    {"the environment, in a facts file", ENV_CONDITION "; echo {} >f", "compile c --facts f",
     "under `env:` in a facts file", "echo 'env: {X: true}' >f; run"},
    {"ONLY_ENV", "export CONDOR_CONFIG=ONLY_ENV", "get MINUTE", "pass --env", "run --env"},
    {"a command, by option", COMMAND_INCLUDE, "compile c", "needs --allow-commands",
     "run --allow-commands"},
    {"a command, in a facts file", COMMAND_INCLUDE "; echo {} >f", "compile c --facts f",
     "under `commands:` in a facts file", RECORD_COMMAND "run"},

    {"an unmapped file", "echo 'include : /etc/site/a' >c; touch a", "lint c",
     "`--map /etc/site/a=PATH`", "run --map /etc/site/a=a"},
    {"an absent directory", "echo 'LOCAL_CONFIG_DIR = /etc/site/d' >c", "compile c --any-host",
     "`--map /etc/site/d=PATH`, or with nothing after `=`", "run --map /etc/site/d="},
    {"a link out of the inputs",
     "mkdir r; touch a; cd r; ln -s ../a link; echo 'include : $(CONFIG_ROOT)/link' >c", "lint c",
     "/r/link=PATH`", "run --map \"$(pwd -P)/link=../a\""},
    {"no input for another host", "mkdir e; cp c e/condor_config", "compile --any-host",
     "`--map /etc/condor=DIR`", "run --map /etc/condor=e"},

    {"a file that macroc did not write", "echo x >flat", "compile c -o flat", "pass --force",
     "run --force"},
    {"a drop-in replaced by a whole file", BASE "macroc compile c --base base -o d/flat",
     "compile c -o d/flat", "pass --base, or --force", "run --base base; run --force"},
    {"a whole file replaced by a drop-in", BASE "macroc compile c -o d/flat",
     "compile c --base base -o d/flat", "or pass --force", "run --force"},
    {"a private source", "chmod 600 c", "compile c -o flat", "`--mode 0644`", "run --mode 0644"},
    {"an exposed source", "macroc compile c -o flat; chmod 600 c", "compile c -o flat",
     "`--mode 0600`", "run --mode 0600"},
    {"a stale output", POOL "; macroc compile c --pool p -o out; echo 'hosts: {a.x: {}}' >p",
     "compile c --pool p -o out", "pass --prune", "run --prune; run"},
    {"a pool with no output", POOL, "compile c --pool p", "`-o DIR`, or `--host NAME`",
     "run -o out; run --host a.x"},
    {"the project's output", "echo '{inputs: c, output: flat}' >macroc.yaml", "compile --fact A=1",
     "`-o PATH`, `-o -` for standard output, or `--check --diff`",
     "run -o other; run -o -; run --check --diff || [ $? = 3 ]"},
    {"a pool given as facts", POOL, "compile c --facts p",
     "--pool, and choose its host with --host", "macroc compile c --pool p --host a.x"},
    {"a flat file that needs an `if`",
     "printf 'if $(IsSchedd)\\nMAX_SHADOW_EXCEPTIONS = 9\\nendif\\n' >c", "compile c --format json",
     "use `--format config`", "run --format config"},
    {"a release with no table",
     "export CONDOR_CONFIG_VAL=$PROJECT/tests/release/fixtures/condor_config_val",
     "diff c --from-release 24.0 --release 99.1", "run `macroc release import -o FILE`",
     "macroc release import -o r; macroc diff c --from-release 24.0 --release ./r --no-lint"},
    {"no input in a repository", "mv c condor_config; echo 'use ROLE : Submit' >>condor_config",
     "get MAX_JOBS_RUNNING --any-host", "`macroc init`", "macroc init; run"},

    {"machine ads in a pool file",
     "echo '[{\"MyType\": \"Machine\", \"Machine\": \"a.x\", \"DetectedMemory\": 512}]' >ads\n"
     "echo \"hosts: {a.x: $(tr -d '[]' <ads)}\" >p",
     "lint c --pool p", "the output of `condor_status -json` itself with --pool",
     "macroc lint c --pool ads"},
    {"an invalid baseline", "echo '[]' >b", "lint c --baseline b",
     "remove the file, and record the current findings with `macroc lint --baseline FILE "
     "--write-baseline`",
     "rm b; run --write-baseline; run"},
    {"a safe fix", "echo 'ENABLE_SSH_TO_JOB = yes' >c", "lint c", "--fix repairs 1",
     "run --fix; run"},
    {"an unknown rule", "true", "lint c --ignore zzzzzzzz", "`macroc rules` lists the rules",
     "macroc lint c --ignore $(macroc rules | grep -o undefined-macro)"},
};

static void test_followed_hint_resolves_finding(void **state)
{
    Fixture *fixture = *state;
    const struct HintRow *row = fixture->row;
    write_file(fixture, "c", "MAX_JOBS_RUNNING = 5\n");
    const char *script =
        str_printf(fixture->arena,
                   "umask 022; PROJECT='%s'; run() { macroc %s \"$@\"; }\n{ %s\n} >setup.log 2>&1\n"
                   "run >&2; exec 2>&1; set -e\n%s",
                   get_project_path(fixture, "."), row->command, row->setup, row->followed)
            .ptr;
    RunResult run = run_shell(fixture, script);
    assert_contains(run.err, row->hint);
    assert_not_contains(run.out, "error: ");
    assert_not_contains(run.out, "warning: ");
    assert_not_contains(run.out, "help: ");
    assert_status(run, 0);
}

int main(void)
{
    return RUN_ROWS(rows, test_followed_hint_resolves_finding);
}
