/* The project's output, the files of hosts that left the pool, and interrupted runs. */
#include "support/script.h"

#include <sys/stat.h>

#define POOL "macroc compile c --pool pool.yaml -o out "
#define COMPILE_THEN_REMOVE_HOST(options)                                                          \
    POOL options " >/dev/null; echo 'hosts: {a: }' >pool.yaml; "
#define PROJECT(text) "printf '" text "' >macroc.yaml; echo A = 2 >other; "
#define POOL_PROJECT PROJECT("inputs: c\\npool: pool.yaml\\ncompile: {output: out}")
#define FILE_PROJECT PROJECT("inputs: c\\nfact: X=1\\ncompile: {output: flat}")
#define COMMIT                                                                                     \
    "git init -q 2>/dev/null; git add .; git -c user.name=t -c user.email=t@example.org commit "   \
    "-qm 1; "
#define LARGE_POOL "echo 'hosts: {\"n[1-1500]\": }' >pool.yaml; "
/* Starts a run with `launcher`, and sends it `signal` once the shell command `condition` succeeds.
 */
#define INTERRUPT(launcher, signal, condition)                                                     \
    "echo A = 2 >c; env " launcher " macroc compile c --pool pool.yaml -o out >/dev/null & "       \
    "until ! kill -0 $! || " condition "; do :; done; kill -" signal " $!; wait; "
#define HAS_TEMPORARY_FILE "ls -A out | grep -q macroc"
#define COUNT_VERSIONS_AND_FILES "cat out/* | grep '^A' | sort -u | wc -l; ls -A out | wc -l"

static const ScriptCase rows[] = {
    {"an input does not replace the project's output",
     POOL_PROJECT "macroc compile >/dev/null; macroc compile other; echo $?; tail -n 1 out/a.conf",
     0, "2\nA = 1\n", "an input on the command line"},
    {"no option that changes the content does",
     FILE_PROJECT
     "echo 'X: 1' >f.yaml; for option in '--fact X=2' '--facts f.yaml' --any-host "
     "'--release 24.0' '--declare Y' '--format json' --annotate '--keep A' --native --env "
     "'--base other' '--map /x=' '--templates .' '--pool pool.yaml' '--probe cpu'; do "
     "macroc compile $option 2>&1 | grep -q 'not writing flat' || echo $option; done; test ! -e "
     "flat",
     0, "", ""},
    {"the project's own values and neutral options are accepted",
     FILE_PROJECT "macroc compile ./c --fact X=1 --strict --no-lint --mode 644", 0,
     "changed: flat\n", ""},
    {"an explicit output is accepted",
     FILE_PROJECT "macroc compile other -o flat; macroc compile other -o - | tail -n 1", 0,
     "changed: flat\nA = 2\n", ""},
    {"--check previews another input", FILE_PROJECT "macroc compile other --check", 3,
     "would change: flat\n", ""},
    {"--host of the project's pool writes into a new directory",
     POOL_PROJECT "macroc compile --host b", 0, "changed: out/b.conf\n", ""},
    {"--host does not replace another host's file",
     PROJECT("{inputs: c, pool: pool.yaml, host: a, output: flat}") "macroc compile --host b", 2,
     "", "--host on the"},
    {"--pool does not discard the project's host",
     PROJECT(
         "{inputs: c, pool: pool.yaml, host: a, output: flat}") "macroc compile --pool pool.yaml",
     2, "", "--pool on the"},

    {"a stale file is reported and kept", COMPILE_THEN_REMOVE_HOST("") POOL "--check; ls out", 0,
     "unchanged: 1 files in out\na.conf\nb.conf\n", "out/b.conf [stale-output]"},
    {"--prune removes only compiled files",
     COMPILE_THEN_REMOVE_HOST(
         "") "echo notes >out/c.conf; cp out/b.conf out/b.bak; mkdir out/d.conf; "
             "cp out/b.conf e; ln -s ../e out/e.conf; " POOL "--prune; ls e out",
     0,
     "removed: out/b.conf\nunchanged: 1 files in "
     "out\ne\n\nout:\na.conf\nb.bak\nc.conf\nd.conf\ne.conf\n",
     ""},
    {"--prune keeps the target of a link",
     COMPILE_THEN_REMOVE_HOST("") "ln -sf b.conf out/a.conf; " POOL "--prune >/dev/null; ls out", 0,
     "a.conf\nb.conf\n", ""},
    {"--prune in JSON and YAML",
     POOL "--format yaml >/dev/null; " COMPILE_THEN_REMOVE_HOST(
         "--format json") "for format in json yaml; do " POOL
                          "--prune --format $format | grep removed; done",
     0, "removed: out/b.json\nremoved: out/b.yaml\n", ""},
    {"--prune with --check and --diff",
     COMPILE_THEN_REMOVE_HOST("") POOL
     "--prune --check --diff >log; echo $?; grep -v '^-#' log; ls out",
     0,
     "3\n--- out/b.conf\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-A = 1\nwould remove: out/b.conf\n"
     "unchanged: 1 files in out\na.conf\nb.conf\n",
     ""},
    {"an error prunes nothing",
     COMPILE_THEN_REMOVE_HOST("") "echo oops >c; " POOL "--prune; ls out", 0, "a.conf\nb.conf\n",
     "error"},
    {"--prune rejects --host", POOL "--host a --prune", 2, "", "whole pool"},
    {"--host turns the project's prune off",
     PROJECT("{inputs: c, pool: pool.yaml, output: out, prune: true}")
         COMPILE_THEN_REMOVE_HOST("") "macroc compile --host a; macroc compile | head -n 1",
     0, "unchanged: out/a.conf\nremoved: out/b.conf\n", ""},
    {"the output path is escaped", "macroc compile c -o \"$(printf 'a\\nb')\"", 0,
     "changed: a\\nb\n", ""},

    {"diff --git shows added and removed hosts",
     COMMIT "echo 'hosts: {a: , \"n[1-2]\": }' >pool.yaml; DIFF='macroc diff --git HEAD -c c "
            "--pool pool.yaml'; "
            "$DIFF --format markdown | grep Hosts; $DIFF --format json | tr -d ' \\n' | grep -o "
            "'\"added.*\"b\"]'; $DIFF --exit-code",
     3,
     "**Hosts added:** `n[1-2]`\n**Hosts removed:** "
     "`b`\n\"added_hosts\":[\"n1\",\"n2\"],\"removed_hosts\":[\"b\"]\n"
     "Hosts added: n[1-2]\n\nHosts removed: b\n\nNo value changes. 2 hosts added. 1 host "
     "removed.\n",
     ""},

    {"SIGINT while staging",
     LARGE_POOL POOL ">/dev/null; " INTERRUPT("--default-signal=INT", "INT", HAS_TEMPORARY_FILE)
         COUNT_VERSIONS_AND_FILES,
     0, "1\n1500\n", ""},
    {"SIGTERM while renaming",
     LARGE_POOL POOL ">/dev/null; ln out/n1.conf old; " INTERRUPT(
         "", "TERM", "! [ old -ef out/n1.conf ]") COUNT_VERSIONS_AND_FILES,
     0, "1\n1500\n", ""},
    {"an ignored SIGHUP does not interrupt",
     LARGE_POOL INTERRUPT("--ignore-signal=HUP", "HUP", "[ -d out ]") COUNT_VERSIONS_AND_FILES, 0,
     "1\n1500\n", ""},
    {"an interrupted first run leaves no directory",
     "echo 'kill -HUP $PPID' >script; echo 'include : sh script |' >c; " POOL
     "--allow-commands; echo $?; ls -A",
     0, "129\nc\npool.yaml\nscript\n", ""},
    {"a pool is not written without the lock",
     "mkdir out; exec 9<out; flock 9; " POOL "9<&-; echo $?; ls -A out", 0, "2\n", "timeout"},
};

static void test_script_output_matches(void **state)
{
    write_file(*state, "c", "A = 1\n");
    write_file(*state, "pool.yaml", "hosts: {a: , b: }\n");
    check_script(*state);
}

int main()
{
    umask(022);
    return RUN_ROWS(rows, test_script_output_matches);
}
