/* A secret stays as private as its source: in output files and in every published report. */
#include "lint/rule.h"
#include "support/script.h"

#include <sys/stat.h>

#define SECRET "hunter2"
#define WRITE_SITE                                                                                 \
    "mkdir -p site/config.d empty; echo 'LOCAL_CONFIG_DIR = $(CONFIG_ROOT)/config.d' "             \
    ">site/condor_config; echo TOKEN = " SECRET " >site/config.d/10; echo B = 1 >empty/10; "
#define OUTPUT_MODE(arguments)                                                                     \
    "rm -f flat; macroc compile " arguments " -o flat >/dev/null; stat -c %a flat; "
#define USE_TOKEN "echo 'MAX_JOBS_RUNNING = $(TOKEN)' >c; "
/* Prints the formats of lint, diff and explain that contain the secret. Text must contain it. */
#define LIST_LEAKS(arguments)                                                                      \
    "for format in text json sarif github gitlab; do macroc lint c " arguments                     \
    " --format $format "                                                                           \
    "| grep -q " SECRET " && echo lint $format; done; for format in text json markdown; do "       \
    "macroc diff empty c " arguments " --format $format | grep -q " SECRET                         \
    " && echo diff $format; done; "                                                                \
    "for format in text json; do macroc explain MAX_JOBS_RUNNING -c c " arguments                  \
    " --format $format "                                                                           \
    "| grep -q " SECRET " && echo explain $format; done; "                                         \
    "macroc lint c " arguments " --baseline b --write-baseline; ! grep " SECRET " b"
/* Prints the number of lines of the JSON of `slots` that match each of the quoted `patterns`. */
#define COUNT_IN_SLOTS(arguments, patterns)                                                        \
    "macroc slots c --fact DETECTED_CPUS=2 --fact DETECTED_MEMORY=1024 --format json " arguments   \
    " >json; for pattern in " patterns "; do grep -c $pattern json; done; "
#define WRITE_SLOT_ATTRIBUTES                                                                      \
    "printf '%s\\n' 'include : p' 'STARTD_ATTRS = Key Pin Site' 'Key = \"$(TOKEN)\"' 'Site = "     \
    "\"lab7\"' 'START = Owner =?= \"$(TOKEN)\"' >c; printf '%s\\n' 'TOKEN = " SECRET               \
    "' 'Pin = 918273' >p; "
#define ONLY_TEXT "lint text\ndiff text\nexplain text\n"
#define PRIVATE_FACTS(text) "echo '" text "' >f.yaml; chmod 600 f.yaml; "

static const ScriptCase rows[] = {
    {"an input directory",
     "for mode in 700 750 744 711; do chmod $mode site; " OUTPUT_MODE("site") "done", 0,
     "600\n640\n600\n644\n", ""},
    {"a directory below an input",
     "chmod 700 site/config.d; " OUTPUT_MODE("site") OUTPUT_MODE("site/condor_config"), 0,
     "600\n600\n", ""},
    {"not a directory above the inputs",
     "chmod 700 .; " OUTPUT_MODE("site") "chmod 700 site; " OUTPUT_MODE("site/config.d")
         OUTPUT_MODE("site/condor_config"),
     0, "644\n644\n644\n", ""},
    {"a link into a private directory",
     "chmod 700 site/config.d; ln -s ../site/config.d/10 empty/20; " OUTPUT_MODE("empty"), 0,
     "600\n", ""},
    {"an unchanged output that has become too readable",
     OUTPUT_MODE("site") "chmod 700 site; macroc compile site -o flat", 2, "644\n", "--mode"},

    {"a private file",
     USE_TOKEN "echo 'include : site/config.d/10' >>c; chmod 600 site/config.d/10; " LIST_LEAKS(""),
     0, ONLY_TEXT, ""},
    {"a private directory",
     USE_TOKEN "echo 'include : site/config.d/10' >>c; chmod 700 site/config.d; " LIST_LEAKS(""), 0,
     ONLY_TEXT, ""},
    {"a private fact", USE_TOKEN PRIVATE_FACTS("TOKEN: " SECRET) LIST_LEAKS("--facts f.yaml"), 0,
     ONLY_TEXT, ""},
    {"a private variable",
     USE_TOKEN PRIVATE_FACTS("env: {_CONDOR_TOKEN: " SECRET "}") LIST_LEAKS("--facts f.yaml"), 0,
     ONLY_TEXT, ""},
    {"a private command output",
     USE_TOKEN "echo 'include : x |' >>c; " PRIVATE_FACTS("commands: {x: TOKEN=" SECRET "}")
         LIST_LEAKS("--facts f.yaml"),
     0, ONLY_TEXT, ""},
    {"a private pool directory",
     USE_TOKEN "mkdir -m 700 pool; echo TOKEN: " SECRET
               " >pool/n1.yaml; " LIST_LEAKS("--pool pool --host n1"),
     0, ONLY_TEXT, ""},
    {"a private directory at a revision",
     "git init -q 2>/dev/null; git add .; git -c user.name=t -c user.email=t@example.org commit "
     "-qm 1; rm site/config.d/10; "
     "for mode in 755 700; do chmod $mode site/config.d; macroc diff --git HEAD -c site --format "
     "markdown | grep -c " SECRET "; done",
     1, "2\n0\n", ""},

    {"slots masks private attributes, and keeps public ones and the layout",
     WRITE_SLOT_ATTRIBUTES "for mode in 644 600; do chmod $mode p; " COUNT_IN_SLOTS(
         "--any-host", SECRET " 918273 lab7 '\"Memory\":.1024' private") "done",
     0, "2\n1\n1\n2\n0\n0\n0\n1\n2\n3\n", ""},
    {"slots masks a rejection in a pool",
     WRITE_SLOT_ATTRIBUTES
     "mkdir pool; echo A: 1 >pool/n1.yaml; echo A: 2 >pool/n2.yaml; for mode in 644 600; do chmod "
     "$mode p; " COUNT_IN_SLOTS("--pool pool --job count=1",
                                "'clause.*" SECRET "' 'clause.*private'") "done; ! grep " SECRET
                                                                          " json",
     0, "1\n0\n0\n1\n", ""},
    {"slots masks a private fact in the reason for an exit",
     "echo 'NUM_CPUS = $(TOKEN)' >c; " PRIVATE_FACTS("TOKEN: " SECRET)
         COUNT_IN_SLOTS("--facts f.yaml", SECRET " 'reason.*private'"),
     0, "0\n1\n", "NUM_CPUS"},
    {"slots masks the arguments of a private submit file",
     "echo A = 1 >c; printf '%s\\n' 'arguments = " SECRET
     "' queue >job; for mode in 644 600; do chmod $mode job; " COUNT_IN_SLOTS(
         "--any-host --job job", SECRET " 'arguments.*private'") "done",
     0, "1\n0\n0\n1\n", ""},

    {"an unrelated finding keeps its message",
     "chmod 600 site/config.d/10; echo 'MAX_JOBS_RUNNING = many' >site/config.d/20; "
     "macroc lint site --format github | grep -c many",
     0, "1\n", ""},
    {"reports do not depend on the secret",
     "for secret in a " SECRET "; do echo MAX_JOBS_RUNNING = $secret >c; chmod 600 c; rm -f b; "
     "macroc lint c --baseline b --write-baseline; "
     "{ cat b; macroc lint c --format json; macroc lint c --format sarif; } >$secret; done; cmp "
     "a " SECRET,
     0, "", ""},
    {"a masked baseline entry matches under any mode, and only on its line",
     "echo MAX_JOBS_RUNNING = x >c; chmod 600 c; LINT='macroc lint c --baseline b'; $LINT "
     "--write-baseline; "
     "$LINT && chmod 644 c && $LINT && echo MAX_JOBS_SUBMITTED = x >>c && $LINT | grep -o '^c:.:'",
     0, "c:2:\n", ""},
};

static void test_script_output_matches(void **state)
{
    assert_status(run_shell(*state, WRITE_SITE), 0);
    check_script(*state);
}

/* Returns `text` with the value of one random assignment moved to `private_text`, where it gets a
 * marker, and replaced with a reference. Returns `text` itself if it has no such assignment. */
static Str move_value(Arena *arena, Str text, uint64_t *seed, Buf *private_text)
{
    StrVec values = {};
    for (Str rest = text, line, name; str_split_first(&rest, '\n', &line);)
        if (str_split_first(&line, '=', &name) && !str_has_suffix(name, STR("@")) &&
            !str_has_suffix(line, STR("\\")))
            VEC_PUSH(arena, &values, line);
    if (!values.count)
        return text;
    static const char *const suffixes[] = {SECRET, " " SECRET, " && " SECRET, " # " SECRET};
    Str value = values.items[generate_random(seed, (uint32_t)values.count)];
    buf_printf(private_text, "TOKEN = %.*s%s\n", STR_ARG(value),
               suffixes[generate_random(seed, COUNT(suffixes))]);
    size_t start = (size_t)(value.ptr - text.ptr);
    return STR_JOIN(arena, str_slice(text, 0, start), STR(" $(TOKEN)"),
                    str_skip(text, start + value.len));
}

/* Property: in the bad example of any rule, a marker in a private value reaches no published
 * format. The text format is the control: it must show the marker for many rules. */
static void test_marker_is_never_published(void **state)
{
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    static const char *const commands[] = {
        "lint condor_config --format json",
        "lint condor_config --format sarif",
        "lint condor_config --format github",
        "lint condor_config --format gitlab",
        "diff ../empty condor_config --format json",
        "diff ../empty condor_config --format markdown",
        "lint condor_config --baseline /dev/stdout --write-baseline --format json"};
    uint64_t seed = 6;
    size_t control_count = 0;
    write_file(fixture, "empty", "B = 1\n");
    for (size_t i = 0; i < rule_get_count(); i++) {
        Rule rule = rule_get_by_index(i);
        Buf private_text = {.arena = arena};
        ExampleFile file;
        for (Str rest = str_from_c(rule.bad); example_parse_next_file(&rest, &file);) {
            if (str_equal(file.name, STR("condor_config")))
                file.text = STR_JOIN(arena, STR("include : private\n"),
                                     move_value(arena, file.text, &seed, &private_text));
            write_bytes(fixture, str_printf(arena, "%zu/%.*s", i, STR_ARG(file.name)).ptr,
                        file.text);
        }
        write_bytes(fixture, str_printf(arena, "%zu/private", i).ptr, buf_get_str(&private_text));
        const char *prefix =
            str_printf(arena, "cd %zu; chmod -R a+rX . ../empty; chmod 600 private; macroc", i).ptr;
        const char *options = rule.options && !rule.is_compile_only ? rule.options : "";
        RunResult control =
            run_shell(fixture, str_printf(arena, "%s lint condor_config %s", prefix, options).ptr);
        control_count += strstr(control.out, SECRET) != nullptr;
        for (int repetition = 0; repetition < 3; repetition++) {
            const char *command = commands[generate_random(&seed, COUNT(commands))];
            assert_not_contains(
                run_shell(fixture, str_printf(arena, "%s %s %s", prefix, command, options).ptr).out,
                SECRET);
        }
    }
    assert_in_range(control_count, 15, rule_get_count());
}

int main()
{
    const struct CMUnitTest tests[] = {TEST(test_marker_is_never_published)};
    umask(022);
    return RUN_ROWS(rows, test_script_output_matches) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
