/* Every example of the manual is taken from its page and run. */
#include "support/page.h"
#include "support/transcript.h"

static const struct Page {
    const char *path;
    bool has_transcript;
} pages[] = {
    {"README.md", true},           {"man/macroc.1", true},      {"man/macroc-config.5", true},
    {"man/macroc-hosts.5", false}, {"man/macroc-lua.7", false}, {"man/libmacroc.3", false},
    {"docs/deployment.md", false}, {"docs/ci.md", true},        {"docs/architecture.md", false},
    {"stdlib/README.md", false},
};

/* The packaged tree and a site's sources, and the example with its paths moved to them. */
#define ON_A_HOST                                                                                  \
    "mkdir -p etc/condor/config.d etc/macroc; cp -R ansible/site etc/macroc\n"                     \
    "printf 'LOCAL_CONFIG_DIR = %s\\nLIMIT = 50\\n' $PWD/etc/condor/config.d "                     \
    ">etc/condor/condor_config\n"                                                                  \
    "sed -i \"s| /etc/| $PWD/etc/|g\" example\n"

static const struct Example {
    const char *marker; /* a substring that is unique to this example in the page */
    const char *page;
    const char
        *script; /* for `sh -e` in a copy of samples/, where the file `example` contains it */
    const char *out;
} examples[] = {
    {"--base /etc", "docs/deployment.md",
     ON_A_HOST
     "echo 'MAX_JOBS_RUNNING = $(LIMIT) * 2' >etc/macroc/site/10-memory.conf\n"
     "{ . ./example; . ./example; } | sed \"s|$PWD||\"; grep -v '^#' etc/condor/config.d/*",
     "changed: /etc/condor/config.d/99-macroc.conf\n"
     "unchanged: /etc/condor/config.d/99-macroc.conf\nMAX_JOBS_RUNNING = 100\n"},
    {"--force", "docs/deployment.md",
     ON_A_HOST
     "sed 's/ --force//' example >gentle\n"
     "echo 'MAX_JOBS_RUNNING = 3 * 2' >etc/macroc/site/condor_config\n"
     "sh gentle 2>refusal || grep -o -m 1 -e --force refusal\n"
     "{ sh example; sh gentle; } | sed \"s|$PWD||\"; grep -v '^#' etc/condor/condor_config",
     "--force\nchanged: /etc/condor/condor_config\nunchanged: /etc/condor/condor_config\n"
     "MAX_JOBS_RUNNING = 6\n"},
    {"--pool", "docs/deployment.md",
     "cp -R ansible/site pool/pool.yaml .; . ./example; grep ^RESERVED out/cm.example.org.conf",
     "changed: 12 of 12 files in out\nRESERVED_MEMORY = 781\n"},
    {"validate:", "docs/deployment.md",
     ON_A_HOST "sed -i 's/^validate: //; s/%s/new/' example\n"
               "for text in '$(LIMIT)' '$(LIMIT) +' '$(MEMORY) / 4'; do\n"
               "  echo \"MAX_JOBS_RUNNING = $text\" >new; sh example && echo good || echo refused\n"
               "done; ls etc/condor/config.d",
     "good\nrefused\nrefused\n"},

    {"inputs:", "docs/ci.md",
     "mv pool condor; mv condor/pool.yaml .; mv example macroc.yaml; macroc lint >report\n"
     "echo 'if $(HOSTNAME:x) == y' >condor/hosts/node03.conf\n"
     "macroc lint >report || grep -o -e '^condor/hosts/node03.conf:1:' -e 'node03.example.org' "
     "report | sort -u; macroc get CONDOR_VERSION --host cm.example.org | cut -d . -f 1,2",
     "condor/hosts/node03.conf:1:\nnode03.example.org\n24.0\n"},
    {"--write-baseline", "docs/ci.md",
     "echo 'inputs: c' >macroc.yaml; printf 'ENABLE_SSH_TO_JOB = yes\\nLOG = /$(NOPE)\\n' >c\n"
     "cp c old; sed 1q example | sh | patch -s -p0 -o patched; cmp c old\n"
     "sh example >report; cmp c patched; cat c; macroc lint --strict\n"
     "echo 'SPOOL = /$(NEITHER)' >>c; macroc lint --format github | grep -o '^::[a-z]* "
     "[^,]*,[^,]*'",
     "ENABLE_SSH_TO_JOB = true\nLOG = /$(NOPE)\n::warning file=c,line=3\n"},

    {"RACK:", "man/macroc-hosts.5",
     "printf 'include command : /usr/bin/site-config --node\\nA = $ENV(OMP_THREAD_LIMIT)\\n' >c\n"
     "macroc get -c c --facts example HOSTNAME RACK A NUM_CPUS DETECTED_MEMORY",
     "node7\n010\n8\n14\n15568\n"},
    {",Rack", "man/macroc-hosts.5",
     "macroc get -c /dev/null --pool example --host node07.example.org DETECTED_CPUS RACK",
     "16\nr2\n"},
    {"&small", "man/macroc-hosts.5",
     "macroc compile vm-memory --pool example -o out\n"
     "grep -h -e ^HAS_GPU -e ^VM_MEMORY out/node200.* out/gpu1.*\n"
     "macroc get -c vm-memory OPSYS --pool example --host head.example.org",
     "changed: 202 of 202 files in out\nVM_MEMORY = 14011\nHAS_GPU = true\nVM_MEMORY = 14011\n"
     "LINUX\n"},
    {"roles:", "man/macroc-hosts.5",
     "mkdir manager execute; echo A=cm >manager/a; echo A=ep >execute/a; mv example macroc.yaml\n"
     "echo 'hosts: {cm.example.org: {}, node07: {}, g1: {IN_GROUP_gpu: true}}' >pool.yaml\n"
     "for host in cm.example.org node07 g1; do macroc get A --host $host; done",
     "cm\nep\nep\n"},
    {"severity:", "man/macroc-hosts.5",
     "cd pool; mv ../example macroc.yaml; macroc compile; grep -o 'HTCondor [0-9.]*' out/cm.*\n"
     "echo 'UID_DOMAIN = example.com' >>config.d/00-pool.conf\n"
     "macroc lint --format github | grep -o '^::[a-z]* .*title=overridden' | cut -d ' ' -f 1",
     "changed: 12 of 12 files in out\nHTCondor 24.0.10.\n::notice\n"},

    {"probe.disk", "man/macroc-lua.7",
     "sed 's|\"/scratch\"|\".\"|' example >disk.lua\n"
     "set -- $(macroc get -c vm-memory --probe disk.lua --fact DETECTED_CPUS=7 SCRATCH_MB "
     "SCRATCH_PER_CPU_MB)\n"
     "[ $1 -gt 0 ]; [ $1 -eq $(($(stat -f -c '%b * %S' .) / 1048576)) ]; echo $(($1 / 7 - $2))",
     "0\n"},
    {"--probe gpu", "man/macroc-lua.7", ". ./example | grep -cE '^(HAS_GPU|GPU_COUNT): '", "2\n"},
    {"config.report", "man/macroc-lua.7",
     "mkdir site; mv example site/one-domain.lua\n"
     "for domain in example.org '$(FULL_HOSTNAME)' example.com; do\n"
     "  echo \"UID_DOMAIN = $domain\" >c; macroc lint c --rules site | sed -n 1p\n"
     "done",
     "c:1:1: error: jobs would run as nobody [one-domain]\n"},

    {"23.0.22  default", "stdlib/README.md",
     "while read -r release statement name rest; do\n"
     "  actual=$(macroc get -c /dev/null --release $release $name) || actual=undefined\n"
     "  expected=${rest#= }; [ \"$actual\" = \"${expected:-undefined}\" ]; echo $statement "
     "$actual\n"
     "done <example",
     "default true\nwithout undefined\ndefault true\n"},
    {"macroc-release 1", "stdlib/README.md",
     "printf 'HARBOUR = /h\\nuse ROLE : Keeper\\nM = <$(MOTTO)>\\n' >c\n"
     "macroc get -c c --release ./example --subsystem KEEPER CONDOR_VERSION LAMP_DIR WICKS M "
     "DAEMON_LIST",
     "31.4.1\n/h/lamps\n9\n< shine\n>\n KEEPER\n"},
};

/* These need more than `make check` has, so a script calls `extract_example` of steps.sh. */
static const struct ExternalExample {
    const char *marker, *page, *script;
} external_examples[] = {
    {"make deps demo", "README.md", "tests/install/fresh-debian"},
    {"macroc_new", "man/libmacroc.3", "tests/install/library"},
    {"ansible-playbook", "docs/deployment.md", "tests/deploy/ansible.sh"},
    {"puppet apply", "docs/deployment.md", "tests/deploy/puppet.sh"},
    {"-m setup", "man/macroc-hosts.5", "tests/deploy/reports"},
    {"ansible-inventory -i", "man/macroc-hosts.5", "tests/deploy/inventories"},
    {"repos:", "docs/ci.md", "tests/deploy/ci"},
    {"update-releases --binary", "stdlib/README.md", "tests/docs/new-release"},
};

static Str find_example(Fixture *fixture, const char *page, const char *marker)
{
    StrVec all = page_extract_examples(fixture, page), found = {};
    VEC_EACH (example, &all)
        if (strstr(arena_copy_c_string(fixture->arena, *example), marker))
            VEC_PUSH(fixture->arena, &found, *example);
    if (found.count != 1)
        fail_msg("%zu examples of %s contain `%s`", found.count, page, marker);
    return found.count ? found.items[0] : STR("");
}

static void test_example_runs(void **state)
{
    Fixture *fixture = *state;
    const struct Example *row = fixture->row;
    copy_project_directory(fixture, "samples");
    write_bytes(fixture, "example", find_example(fixture, row->page, row->marker));
    RunResult run =
        run_shell(fixture, str_printf(fixture->arena, "set -e; umask 022\n%s", row->script).ptr);
    assert_status(run, 0);
    assert_string_equal(run.out, row->out);
}

static void test_external_example_is_covered(void **state)
{
    Fixture *fixture = *state;
    const struct ExternalExample *row = fixture->row;
    find_example(fixture, row->page, row->marker);
    assert_contains(
        read_project_file(fixture, row->script),
        str_printf(fixture->arena, "extract_example %s '%s'", row->page, row->marker).ptr);
}

static bool is_example_tested(const struct Page *page, const char *example)
{
    for (size_t i = 0; i < COUNT(examples); i++)
        if (strcmp(examples[i].page, page->path) == 0 && strstr(example, examples[i].marker))
            return true;
    for (size_t i = 0; i < COUNT(external_examples); i++)
        if (strcmp(external_examples[i].page, page->path) == 0 &&
            strstr(example, external_examples[i].marker))
            return true;
    return page->has_transcript && is_transcript(str_from_c(example));
}

static void test_page_examples_are_tested(void **state)
{
    Fixture *fixture = *state;
    const struct Page *page = fixture->row;
    StrVec all = page_extract_examples(fixture, page->path);
    VEC_EACH (example, &all)
        if (!is_example_tested(page, arena_copy_c_string(fixture->arena, *example)))
            fail_msg("no test runs this example:\n%.*s", STR_ARG(*example));
    if (page->has_transcript)
        check_transcript(fixture, page->path, "samples");
}

int main(void)
{
    return RUN_ROWS(pages, test_page_examples_are_tested) | RUN_ROWS(examples, test_example_runs) |
           RUN_ROWS(external_examples, test_external_example_is_covered);
}
