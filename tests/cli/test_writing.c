/* What a deployment tool can rely on when compile writes a file, or a directory of them. */
#include "support/script.h"

#include <sys/stat.h>
#include <unistd.h>

#define COMPILE "macroc compile c -o flat "
#define QUIETLY(command) command " >/dev/null 2>&1; "
#define POOL "macroc compile c --pool pool.yaml -o out "

static const ScriptCase rows[] = {
    {"changed, then unchanged", COMPILE "; " COMPILE, 0, "changed: flat\nunchanged: flat\n", ""},
    {"an unchanged file is not touched",
     QUIETLY(COMPILE) "touch -d @1000 flat; " QUIETLY(COMPILE) "stat -c %Y flat", 0, "1000\n", ""},
    {"--check writes nothing", COMPILE "--check; echo $?; ls", 0,
     "would change: flat\n3\nc\npool.yaml\n", ""},
    {"--check of a current file", QUIETLY(COMPILE) COMPILE "--check", 0, "unchanged: flat\n", ""},
    {"--diff", QUIETLY(COMPILE) "echo A = 2 >c; " COMPILE "--check --diff | tail -n 3", 0,
     "-A = 1\n+A = 2\nwould change: flat\n", ""},
    {"an error leaves the old file",
     QUIETLY(COMPILE) "cp flat old; echo oops >>c; " COMPILE "; echo $?; cmp flat old; ls -A", 0,
     "1\nc\nflat\nold\npool.yaml\n", "c:2:1"},
    {"a full disk leaves the old file",
     QUIETLY(COMPILE) "cp flat old; seq 3000 | sed 's/.*/K&=1/' >c; (ulimit -f 4; " COMPILE
                      "); echo $?; cmp flat old; ls -A",
     0, "2\nc\nflat\nold\npool.yaml\n", "File too large"},
    {"a missing directory", "macroc compile c -o nope/flat", 2, "", "nope"},
    {"an input is never replaced", "macroc compile c -o c --force; cat c", 0, "A = 1\n",
     "it is one of the sources"},
    {"under any name", "ln c alias; macroc compile c -o alias --force", 2, "",
     "it is one of the sources"},
    {"nor an included file",
     "echo 'include : part' >c; echo B=1 >part; macroc compile c -o part --force", 2, "",
     "it is one of the sources"},
    {"nor the facts", "echo 'X: 1' >f.yaml; macroc compile c --facts f.yaml -o f.yaml --force", 2,
     "", "it is one of the sources"},
    {"nor the pool", "macroc compile c --pool pool.yaml --host n1 -o pool.yaml --force", 2, "",
     "it is one of the sources"},
    {"nor a directory of facts",
     "mkdir p; echo '{}' >p/n.json; macroc compile c --pool p -o p --format json --force", 2, "",
     "it is one of the sources"},
    {"another's file needs --force", "echo mine >flat; " COMPILE "; cat flat; " COMPILE "--force",
     0, "mine\nchanged: flat\n", "macroc did not write it"},
    {"an empty one does not", "touch flat; " COMPILE, 0, "changed: flat\n", ""},
    {"its own JSON does not",
     QUIETLY(COMPILE "--format json") "echo A=2 >c; " COMPILE "--format json", 0, "changed: flat\n",
     ""},
    {"a new file follows the umask", "umask 027; " QUIETLY(COMPILE) "stat -c %a flat", 0, "640\n",
     ""},
    {"and its least readable source", "chmod 600 c; " COMPILE "; stat -c %a flat", 0,
     "changed: flat\n600\n", "users' tools"},
    {"whose group may read it", "chmod 640 c; " QUIETLY(COMPILE) "stat -c %a flat", 0, "640\n", ""},
    {"private facts count too",
     "echo 'TOKEN: s' >f.yaml; chmod 600 f.yaml; " QUIETLY(COMPILE
                                                           "--facts f.yaml") "stat -c %a flat",
     0, "600\n", ""},
    {"but not for what HTCondor detects",
     "echo 'OPSYS: L' >f.yaml; chmod 600 f.yaml; echo 'A=$(OPSYS)' >c; " QUIETLY(
         COMPILE "--facts f.yaml") "stat -c %a flat",
     0, "644\n", ""},
    {"a private variable counts",
     "echo 'env: {T: s}' >f.yaml; chmod 600 f.yaml; echo 'A=$ENV(T)' >c; " QUIETLY(
         COMPILE "--facts f.yaml") "stat -c %a flat",
     0, "600\n", ""},
    {"and a private recording",
     "echo 'commands: {x: A=s}' >f.yaml; chmod 600 f.yaml; echo 'include : x |' >c; " QUIETLY(
         COMPILE "--facts f.yaml") "stat -c %a flat",
     0, "600\n", ""},
    {"and a command with a private argument",
     "echo S=2 >base; chmod 600 base; echo 'include : echo A=$(S) |' >c; " QUIETLY(
         COMPILE "--base base --allow-commands") "stat -c %a flat",
     0, "600\n", ""},
    {"a private base counts if it is substituted",
     "echo S=2 >base; chmod 600 base; " QUIETLY(
         COMPILE "--base base") "stat -c %a flat; echo 'A=$INT(S)' >c; " COMPILE "--base base",
     2, "644\n", "more users can read it"},
    {"a replaced file keeps its mode",
     QUIETLY(COMPILE) "chmod 604 flat; echo A=2 >c; " QUIETLY(COMPILE) "stat -c %a flat", 0,
     "604\n", ""},
    {"unless that would expose a source",
     QUIETLY(COMPILE) "echo SECRET=2 >c; chmod 600 c; " COMPILE "; grep -c SECRET flat", 1, "0\n",
     "--mode"},
    {"--mode settles it",
     "chmod 600 c; " COMPILE "--mode 644; " COMPILE "--mode 0640; " COMPILE
     "--mode 640; stat -c %a flat",
     0, "changed: flat\nchanged: flat\nunchanged: flat\n640\n", ""},
    {"standard output by name",
     "macroc compile c -o - | tail -n 1; macroc compile c -o /dev/stdout | tail -n 1", 0,
     "A = 1\nA = 1\n", ""},
    {"two runs at once",
     "for n in 1 2 3 4 5 6; do seq 2000 | sed \"s/.*/K&=$n/\" >c$n; macroc compile c$n -o flat "
     ">/dev/null & done; wait; "
     "grep -v '^#' flat | cut -d= -f2 | uniq -c | awk '{print $1}'; ls -A | grep -c flat",
     0, "2000\n1\n", ""},
    {"a kill in mid-write",
     "echo 'hosts: {\"n[1-3000]\": {}}' >pool.yaml; " QUIETLY(
         POOL) "echo A=2 >c; " POOL "& "
               "while kill -0 $! && ! ls -A out | grep -qv '[.]conf$'; do :; done; kill -9 $!; "
               "wait; cat out/*.conf | grep -c '^A = [12]$'; " QUIETLY(POOL) "ls -A out | wc -l",
     0, nullptr, ""},

    {"a pool", POOL "; " POOL "; ls out", 0,
     "changed: 3 of 3 files in out\nunchanged: 3 files in out\nn1.conf\nn2.conf\nn3.conf\n", ""},
    {"a pool needs a directory", "macroc compile c --pool pool.yaml", 2, "", "-o DIR"},
    {"that it can make", "macroc compile c --pool pool.yaml -o c", 2, "",
     "cannot create the directory"},
    {"a pool in another format", QUIETLY(POOL "--format yaml") "ls out | head -n 1", 0, "n1.yaml\n",
     ""},
    {"one host into the directory", "mkdir out; " POOL "--host N2", 0, "changed: out/n2.conf\n",
     ""},
    {"--check of a pool", POOL "--check; echo $?; ls", 0,
     "would change: 3 of 3 files in out\n3\nc\npool.yaml\n", ""},
    {"--diff of a pool",
     "echo 'A = $(X)' >c; " QUIETLY(POOL) "sed -i s/9/8/ pool.yaml; " POOL
                                          "--diff | grep '^[-+c][-+Ah]'",
     0, "--- out/n3.conf\n+++ out/n3.conf\n-A = 9\n+A = 8\nchanged: 1 of 3 files in out\n", ""},
    {"one bad host stops all",
     QUIETLY(POOL) "printf 'A=2\\nif $(X)\\nerror : no\\nendif\\n' >c; " POOL
                   "; cat out/* | grep -c 'A = 1'; ls -A out | wc -l",
     0, "3\n3\n", "n3"},
    {"and leaves no new directory", "echo oops >c; " POOL "; ls", 0, "c\npool.yaml\n", "n[1-3]"},
    {"a finding is reported once", "echo oops >c; " POOL "2>&1 | grep -c error", 0, "1\n", ""},
    {"a missing fact names its hosts", "printf 'if $(DETECTED_CPUS)\\nendif\\n' >c; " POOL, 1, "",
     "n[1-2]"},
    {"a host's name stays in the directory", "echo 'hosts: {../evil: {}}' >pool.yaml; " POOL "; ls",
     0, "c\npool.yaml\n", "pool.yaml:1:"},
};

static void test_output_writing_matches(void **state)
{
    Fixture *fixture = *state;
    const ScriptCase *row = fixture->row;
    write_file(fixture, "c", "A = 1\n");
    write_file(fixture, "pool.yaml", "hosts:\n  n[1-2]: {X: 0}\n  n3: {X: 9, DETECTED_CPUS: 1}\n");
    if (row->out) {
        check_script(fixture);
        return;
    }
    /* The killed run may have finished and printed its result. */
    assert_true(
        str_has_suffix(str_from_c(run_shell(fixture, row->script).out), STR("3000\n3000\n")));
}

static void test_read_only_directory_fails(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "c", "A = 1\n");
    /* Root may write anywhere, unless it drops the capability. */
    const char *as_user = geteuid() ? "" : "setpriv --bounding-set -dac_override ";
    RunResult run = run_shell(
        fixture, str_printf(fixture->arena,
                            "mkdir d; macroc compile c -o d/flat; echo A=2 >c; chmod 555 d; "
                            "%smacroc compile c -o d/flat; echo $?; chmod 755 d; tail -n 1 d/flat",
                            as_user)
                     .ptr);
    assert_string_equal(run.out, "changed: d/flat\n2\nA = 1\n");
    assert_contains(run.err, "Permission denied");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_read_only_directory_fails)};
    umask(022);
    return RUN_ROWS(rows, test_output_writing_matches) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
