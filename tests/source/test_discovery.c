/* Which files discovery finds, and how it partitions them into trees. */
#include "base/str_replace.h"
#include "source/discovery.h"
#include "support/harness.h"

#include <fcntl.h>
#include <unistd.h>

#define KNOBS "CONDOR_HOST = cm.example.org\nTRUST_UID_DOMAIN = yes\n"
#define ROOT                                                                                       \
    "RELEASE_DIR = /usr\nLOCAL_CONFIG_FILE = /etc/condor/condor_config.local\n"                    \
    "REQUIRE_LOCAL_CONFIG_FILE = false\nLOCAL_CONFIG_DIR = /etc/condor/config.d\n"
#define EXECUTE "use ROLE : Execute\n"
#define SUBMIT "use ROLE : Submit\n"
#define REPOSITORY "git init -q . && "

/* Returns a line for each tree, "ROLE: INPUT... [MAP]... KINDS" with `!` after the role of
 * a complete tree and a letter for each file's kind, and then a line for each finding. */
static const char *describe_discovery(Fixture *fixture, const char *directory)
{
    Findings findings = {.arena = fixture->arena};
    int original_directory = open(".", O_RDONLY | O_CLOEXEC);
    assert_int_equal(chdir(fixture->directory), 0);
    Discovery discovery = discovery_find_trees(fixture->arena, str_from_c(directory), &findings);
    assert_int_equal(fchdir(original_directory), 0);
    close(original_directory);
    Buf out = {.arena = fixture->arena};
    VEC_EACH (tree, &discovery.trees) {
        buf_printf(&out, "%s%s:", tree->role.ptr, tree->is_fragment ? "" : "!");
        VEC_EACH (input, &tree->inputs)
            buf_printf(&out, " %s", input->ptr);
        VEC_EACH (map, &tree->maps)
            buf_printf(&out, " [%s]", map->ptr);
        buf_add_char(&out, ' ');
        VEC_EACH (file, &tree->files)
            buf_add_char(&out, "cte"[file->kind]);
        buf_add_char(&out, '\n');
    }
    VEC_EACH (finding, &findings.list)
        buf_printf(&out, "%.*s\n", STR_ARG((*finding)->message));
    return buf_get_c_string(&out);
}

static const struct LayoutRow {
    const char *name;
    const char *files[40]; /* alternating paths and contents */
    const char *expected;
    const char *script; /* runs after the files are written */
} layout_rows[] = {
    /* NOLINTBEGIN(bugprone-suspicious-missing-comma): contents are joined from macros */
    {"a root with its sources",
     {"cm/condor_config", ROOT, "cm/condor_config.local", "", "cm/config.d/10-site", "A = 1\n",
      "cm/config.d/.disabled", KNOBS, "cm/config.d/10-site.rpmsave", KNOBS},
     .expected = "cm!: cm/condor_config [/etc/condor=cm] ccc\n"},
    {"one tree for each image",
     {"images/ap/etc/condor/condor_config", ROOT, "images/ap/etc/condor/config.d/a", SUBMIT,
      "images/ep/etc/condor/config.d/a", EXECUTE, "images/ep/etc/condor/config.d/b", "A = 1\n"},
     .expected = "ap!: images/ap/etc/condor/condor_config [/etc/condor=images/ap/etc/condor] cc\n"
                 "ep: images/ep/etc/condor/config.d cc\n"},
    {"a root whose config.d is elsewhere",
     {"condor_config", ROOT, "condor_config.local", KNOBS},
     .expected = "main: condor_config [/etc/condor/condor_config.local=condor_config.local] cc\n"},
    {"a root that does not name the config.d beside it",
     {"condor_config", KNOBS, "config.d/a", KNOBS},
     .expected = "condor_config!: condor_config c\nconfig.d: config.d/a c\n"},
    {"CONFIG_ROOT, macros and includes",
     {"condor_config",
      "SITE = $(CONFIG_ROOT)/site\ninclude : $(SITE)/a\nETC = /opt/c\nLOCAL_CONFIG_DIR = "
      "$(ETC)/d\n",
      "site/a", "include : b\n" KNOBS, "site/b", KNOBS, "d/c", KNOBS},
     .expected = "main!: condor_config [/opt/c=.] cccc\n"},
    {"an included file with no known name",
     {"condor_config", KNOBS "include : /etc/condor/sizes\n", "sizes", "SMALL = 1\n"},
     .expected = "main!: condor_config [/etc/condor=.] cc\n"},
    {"a file system overlay",
     {"etc/condor/condor_config",
      "LOCAL_CONFIG_DIR = /usr/share/condor/config.d, /etc/condor/config.d\n",
      "etc/condor/config.d/a", KNOBS, "usr/share/condor/config.d/a", KNOBS},
     .expected = "main!: etc/condor/condor_config [/usr/share/condor/config.d=usr/share/condor/"
                 "config.d] [/etc/condor/config.d=etc/condor/config.d] ccc\n"},
    {"a directory is mapped once",
     {"condor_config", "LOCAL_CONFIG_DIR = /usr/share/condor/config.d,/etc/condor/config.d\n",
      "config.d/a", "LOCAL_CONFIG_DIR = /opt/condor/config.d\n"},
     .expected = "main: condor_config [/etc/condor/config.d=config.d] cc\n"},
    {"circular references",
     {"condor_config", KNOBS "A = $(A)$(A)\ninclude : $(A)\ninclude : condor_config\n"},
     .expected = "main: condor_config c\n"},
    {"a root with another name",
     {"pilot/base.cfg", "RELEASE_DIR = /x\nLOG = /y\n" KNOBS},
     .expected = "pilot-base!: pilot/base.cfg c\n"},
    {"a template as the local file",
     {"condor_config.j2", ROOT, "condor_config.local.j2", "UID_DOMAIN = {{ domain }}\n"},
     .expected =
         "main: condor_config.j2 [/etc/condor/condor_config.local=condor_config.local.j2] tt\n"},
    {"config.d and the local file without a root",
     {"condor/config.d/a", KNOBS, "condor/config.d/README", "Read in order.\n", "condor/config.d/b",
      KNOBS, "condor/condor_config.local", KNOBS},
     .expected = "main: condor/config.d/a condor/config.d/b condor/condor_config.local ccc\n"},
    {"site macros beside knobs",
     {"conf.d/a", KNOBS, "conf.d/b", "SMALL = 1\n", "other/conf.d/b", "SMALL = 1\n"},
     .expected = "main: conf.d cc\n"},
    {"loose files",
     {"manager.conf", KNOBS, "worker", KNOBS},
     .expected = "manager: manager.conf c\nworker: worker c\n"},
    {"a numbered sequence",
     {"ep/10-a.conf", KNOBS, "ep/20-b.conf", KNOBS},
     .expected = "ep: ep/10-a.conf ep/20-b.conf cc\n"},
    {"a repeated number",
     {"02-pbs.conf", KNOBS, "02-slurm.conf", KNOBS},
     .expected = "pbs: 02-pbs.conf c\nslurm: 02-slurm.conf c\n"},
    {"a loop in a continued statement",
     {"a.j2", "START = (Cpus == 1 \\\n {% for o in owners %} \r\n || Owner == \"{{ o }}\" \\\n{% "
              "endfor %}\n )\n"},
     .expected = "a: a.j2 t\n"},
    {"holes do not count against the evidence",
     {"a.j2",
      "{{ header }}\nNUM_CPUS = 4\nCLAIM_WORKLIFE 60\n{{ name }} = {{ value }}\n{{ more }}\n"},
     .expected = "a: a.j2 t\n"},
    {"holes are not evidence",
     {"a.j2", "{{ header }}\nNUM_CPUS = 4\na = 1\nb = 2\nc = 3\n"},
     .expected = ""},
    {"a knob with a shell reference in a template",
     {"a.erb", "EXECUTE = <%= @root %>/execute\nLOG = ${LOCAL_DIR}/log\n"},
     .expected = "a: a.erb t\n"},
    {"shell references in other formats",
     {"a.erb", "LOG=${LOCAL_DIR}/<%= @a %>\n", "b.erb", "OUTPUT = ${LOCAL_DIR}/<%= @a %>\n",
      "c.erb", "LOG = ${HOME}/<%= @a %>\n", "d", "BIN = ${RELEASE_DIR}/bin\n"},
     .expected = ""},
    {"alternatives with one number",
     {"01-execute.j2", EXECUTE, "01-submit.j2", SUBMIT, "02-site.j2", KNOBS},
     .expected = "execute: 01-execute.j2 02-site.j2 tt\nsubmit: 01-submit.j2 02-site.j2 tt\n"},
    {"alternatives with different numbers",
     {"10_site", KNOBS, "20_workernode", KNOBS, "21_schedd", KNOBS},
     .expected = "site: 10_site c\nworkernode: 20_workernode c\nschedd: 21_schedd c\n"},
    {"alternatives by their daemons",
     {"config.d/a", "DAEMON_LIST = MASTER\n", "config.d/b", "DAEMON_LIST = MASTER STARTD\n"},
     .expected = "a: config.d/a c\nb: config.d/b c\n"},
    {"one file for each host",
     {"config.d/site", KNOBS, "config.d/wn9.conf", KNOBS, "config.d/wn10.conf", KNOBS},
     .expected =
         "wn10: config.d/site config.d/wn10.conf cc\nwn9: config.d/site config.d/wn9.conf cc\n"},
    {"alternatives beside a root",
     {"condor_config", ROOT, "config.d/submit", SUBMIT, "config.d/worker", EXECUTE},
     .expected = "main: condor_config c\nsubmit: config.d/submit c\nworker: config.d/worker c\n"},
    {"two roles of one host",
     {"etc/condor/config.d/submit", SUBMIT, "etc/condor/config.d/worker", EXECUTE},
     .expected = "main: etc/condor/config.d cc\n"},
    {"settings for two daemons",
     {"config.d/schedd", KNOBS, "config.d/startd", KNOBS},
     .expected = "main: config.d cc\n"},
    {"examples and templates of other files",
     {"config.d/a", KNOBS, "config.d/a.j2", KNOBS, "config.d/b.example", KNOBS},
     .expected = "main: config.d/a c\na: config.d/a.j2 t\nb.example: config.d/b.example c\n"},
    {"equal short roles",
     {"a/files/x.conf", KNOBS, "a/templates/x.conf", KNOBS, "b c", KNOBS, "b+c", KNOBS},
     .expected = "a-files-x.conf: a/files/x.conf c\na-templates-x.conf: a/templates/x.conf c\n"
                 "b-c: b c c\nb-c-2: b+c c\n"},
    {"tags of each language",
     {"a", "{# a\n b c d e #}\n{% if x %}\n" KNOBS "{% endif %}\n{{ more }}\n", "b.epp",
      "<%- | String $a,\n  Integer $b\n| -%>\n" KNOBS, "c",
      "{{- if .Values.a }}" KNOBS "{{- end }}\n", "d.tftpl", "%{ if a ~}\n" KNOBS "%{ endif ~}\n"},
     .expected = "a: a t\nb: b.epp t\nc: c t\nd: d.tftpl t\n"},
    {"YAML",
     {"map.yaml", "kind: ConfigMap\ndata:\n  a.conf: |\n    NUM_CPUS = 4\n", "play.yml",
      "#!/usr/bin/env ansible-playbook\n- copy:\n    dest: /etc/condor/config.d/a\n    content: "
      "|\n      A = 1\n",
      "user-data",
      "#cloud-config\nwrite_files:\n- path: /etc/condor/config.d/a\n  content: |\n    NUM_CPUS = "
      "4\n",
      "variables.yml", "CONDOR_HOST: cm\ncondor_port: 1\n", "malformed.yaml",
      "condor: [a,\n\t: }\n"},
     .expected = "map: map.yaml e\nplay: play.yml e\nuser-data: user-data e\n"},
    {"a BOM, CRLF, tabs and lowercase",
     {"a", "\xef\xbb\xbf# x\r\n\tNUM_CPUS\t= 4\r\n", "b", "\xef\xbb\xbfUSE role:execute\r\n", "c",
      "condor_host = cm\n"},
     .expected = "a: a c\nb: b c\nc: c c\n"},
    {"mistakes do not hide a file",
     {"a", KNOBS KNOBS "this comment has no marker\n", "b.conf", KNOBS KNOBS KNOBS "fi\n",
      "condor_config.local", KNOBS "[section]\nname: x\n", "d", KNOBS "A = {{ unclosed\n"},
     .expected = "a: a c\nb: b.conf c\nmain: condor_config.local c\nd: d c\n"},
    {"lookalikes",
     {"supervisord.d/htcondor.conf",
      "[program:condor]\ncommand=/usr/sbin/condor_master -f\n",
      "cluster.config",
      "[condor]\n" KNOBS,
      "job",
      "executable = a\nRANK = Memory\nqueue\n",
      "job.sub",
      KNOBS,
      "flow",
      "JOB A a.sub\nVARS A NUM_CPUS=\"1\"\nPARENT A CHILD B\n",
      "start",
      "#!/bin/sh\n" KNOBS,
      "Dockerfile.ep",
      KNOBS,
      "README",
      KNOBS,
      "condor/config.d/x.sh",
      KNOBS,
      "condor_mapfile",
      "SSL \"/CN=a\" a\nFS (.*) \\1\n",
      "compiled",
      "# Compiled by macroc 0.1.0\n" KNOBS,
      "dump.conf",
      "# Configuration from machine: cm\n" KNOBS,
      "machine",
      "MyType = \"Machine\"\n" KNOBS,
      ".env",
      KNOBS,
      "defaults",
      "NETWORK_INTERFACE=eth0\n",
      "app.conf",
      "A = 1\nB = 2\nC = 3\nLOCAL_DIR = /x\n"},
     .expected = ""},
    {"evidence after long comments",
     {},
     "site: site c\n",
     "(seq -f '# %070g' 3000; echo 'NUM_CPUS = 4') > site"},
    {"ignore rules of a repository",
     {".gitignore", "out/\n*.tmp\n", "out/a", KNOBS, "a.tmp", KNOBS, "tracked.tmp", KNOBS,
      "excluded", KNOBS, "untracked", KNOBS, "condor_config.deleted", KNOBS},
     "tracked.tmp: tracked.tmp c\nuntracked: untracked c\n",
     REPOSITORY "git add -f tracked.tmp condor_config.deleted && rm condor_config.deleted && "
                "mkdir -p .git/info && echo excluded > .git/info/exclude"},
    {"ignore rules without a repository",
     {".gitignore", "out/\n*.tmp\n", "out/a", KNOBS, "a.tmp", KNOBS, "b/.gitignore", "!*.tmp\n",
      "b/a.tmp", KNOBS, "c/a.tmp", KNOBS},
     .expected = "b-a.tmp: b/a.tmp c\n"},
    {"a nested repository and a submodule",
     {"nested/a", KNOBS, "nested/b", KNOBS, "nested/.gitignore", "b\n", "module/a", KNOBS},
     "module-a: module/a c\nnested-a: nested/a c\n",
     REPOSITORY "git init -q nested && git init -q module && git -C module -c user.name=a -c "
                "user.email=a@example.org commit -q --allow-empty -m a && git add module"},
    {"a corrupt repository", {"a", KNOBS}, "a: a c\n", REPOSITORY "echo corrupt > .git/index"},
    {"odd names",
     {"-", KNOBS, "--fix", KNOBS, "a\nb", KNOBS, "caf\xe9", KNOBS},
     "main: ./- c\nfix: ./--fix c\na-b: a\nb c\ncaf: caf\xe9 c\n",
     REPOSITORY "git add ."},
    {"a FIFO, a binary file and a huge file",
     {"a", KNOBS, "pipe", KNOBS, "huge", KNOBS},
     "a: a c\ncondor_config.bin was skipped: it is a binary or UTF-16 file\n"
     "huge was skipped: it exceeds the limit of 16 MiB for discovery\n",
     REPOSITORY "git add . && rm pipe && mkfifo pipe condor_config && printf 'A\\0' | "
                "tee b > condor_config.bin && seq -f '# %g' 2000 >> huge && truncate -s 1G huge"},
    {"symbolic links",
     {"common/site", KNOBS, "ep/config.d/b", EXECUTE},
     "common-site: common/site c\nep: ep/config.d cc\ncondor_config was skipped: it is a symbolic "
     "link whose target is missing or outside the searched directory\n",
     "ln -s ../../common/site ep/config.d/a && ln -s /etc/passwd condor_config && ln -s . loop && "
     "ln -s / outside && ln -s common/site copy"},
    /* NOLINTEND(bugprone-suspicious-missing-comma) */
};

static void test_layout(void **state)
{
    Fixture *fixture = *state;
    const struct LayoutRow *row = fixture->row;
    for (size_t i = 0; row->files[i]; i += 2)
        write_file(fixture, row->files[i], row->files[i + 1]);
    if (row->script)
        assert_status(run_shell(fixture, row->script), 0);
    assert_string_equal(describe_discovery(fixture, "."), row->expected);
}

static void test_named_directory(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, ".gitignore", "out\n");
    write_file(fixture, "out/condor_config", ROOT);
    write_file(fixture, "out/config.d/a", KNOBS);
    assert_status(run_shell(fixture, "git init -q ."), 0);
    assert_string_equal(describe_discovery(fixture, "."), "");
    assert_string_equal(describe_discovery(fixture, "out/"),
                        "main!: out/condor_config [/etc/condor=out] cc\n");
    assert_string_equal(describe_discovery(fixture, "absent"),
                        "absent was skipped: No such file or directory\n");
}

static void test_configured_programs_do_not_run(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "a", KNOBS);
    write_file(fixture, "hook", "#!/bin/sh\ntouch has_run\n");
    assert_status(run_shell(fixture, REPOSITORY "git add a && chmod +x hook && touch a && "
                                                "echo '* filter=f' > .gitattributes && "
                                                "git config filter.f.clean ./hook && "
                                                "git config core.fsmonitor ./hook"),
                  0);
    assert_string_equal(describe_discovery(fixture, "."), "a: a c\n");
    assert_null(read_file(fixture, "has_run"));
    run_shell(fixture, "git status");
    assert_non_null(read_file(fixture, "has_run"));
}

static void test_without_git(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "a", KNOBS);
    write_file(fixture, "b", KNOBS);
    write_file(fixture, ".gitignore", "b\n");
    assert_status(run_shell(fixture, REPOSITORY "git add -f b && cp a .git/c"), 0);
    const char *search_path = arena_copy_c_string(fixture->arena, str_from_c(getenv("PATH")));
    setenv("PATH", fixture->directory, true);
    const char *actual = describe_discovery(fixture, ".");
    setenv("PATH", search_path, true);
    assert_string_equal(actual, "a: a c\n");
}

/* There are enough files for several threads. */
static void test_many_files(void **state)
{
    Fixture *fixture = *state;
    Buf expected = {.arena = fixture->arena};
    for (int i = 0; i < 1200; i++) {
        const char *name = str_printf(fixture->arena, "f%04d", i).ptr;
        write_file(fixture, name, i % 7 ? "text\n" : KNOBS);
        if (i % 7 == 0)
            buf_printf(&expected, "%s: %s c\n", name, name);
    }
    assert_string_equal(describe_discovery(fixture, "."), buf_get_c_string(&expected));
}

/* For random ignore rules, the directory walk finds the same files as git. */
static void test_ignore_rules_match_git(void **state)
{
    static const char *const components[] = {"a", "b", "*", "**", "?", "[ac]", "c", "\\b"};
    Fixture *fixture = *state;
    for (const char *const *path = (const char *const[]){"c", "a/c", "a/a/b", "a/a/c", "a/b/a/c",
                                                         "b/a", "b/b/b", "b/c/a/a", nullptr};
         *path; path++) {
        write_file(fixture, str_printf(fixture->arena, "plain/%s", *path).ptr, KNOBS);
        write_file(fixture, str_printf(fixture->arena, "clone/%s", *path).ptr, KNOBS);
    }
    assert_status(run_shell(fixture, "git init -q clone && touch clone/.git/info/exclude; "
                                     "touch clone/kept && git -C clone add kept"),
                  0);
    uint64_t seed = 1;
    for (int trial = 0; trial < 60; trial++) {
        Buf rules = {.arena = fixture->arena};
        buf_add_c(&rules, trial % 5 ? "# a\n" : "\xef\xbb\xbf");
        for (uint32_t line_count = 1 + generate_random(&seed, 3); line_count--;) {
            buf_add_c(&rules, (const char *[]){"", "", "/", "!"}[generate_random(&seed, 4)]);
            for (uint32_t count = 1 + generate_random(&seed, 3); count--;)
                buf_printf(&rules, "%s%s", components[generate_random(&seed, COUNT(components))],
                           count ? "/" : "");
            buf_add_c(&rules,
                      (const char *[]){"\n", "/\n", " \n", "\r\n"}[generate_random(&seed, 4)]);
        }
        write_file(fixture, "plain/.gitignore", buf_get_c_string(&rules));
        write_file(fixture, "clone/.gitignore", buf_get_c_string(&rules));
        Str actual = replace_text(fixture->arena, str_from_c(describe_discovery(fixture, "plain")),
                                  STR("plain/"), STR("clone/"));
        assert_str(fixture, actual, describe_discovery(fixture, "clone"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_named_directory),
        TEST(test_configured_programs_do_not_run),
        TEST(test_without_git),
        TEST(test_many_files),
        TEST(test_ignore_rules_match_git),
    };
    return RUN_ROWS(layout_rows, test_layout) + cmocka_run_group_tests(tests, nullptr, nullptr);
}
