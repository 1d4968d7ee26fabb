/* The packages that `make deps` requests, on a machine that has only mock commands. */
#include "support/script.h"

/* `dnf` has the given repositories disabled, and its lua-devel is of the given version. */
#define WITH_DNF(repositories, lua)                                                                \
    "printf '%s  A name\\n' 'repo id' " repositories " >off; LUA=" lua " PATH=$PWD/bin ./deps"

#define PACKAGES                                                                                   \
    "gcc glibc-devel pkgconf-pkg-config pcre2-devel libyaml-devel yajl-devel lua-devel "           \
    "libcmocka-devel diffutils findutils gawk patch git-core python3.12\n"

static const ScriptCase rows[] = {
    {"Fedora", WITH_DNF("updates-testing", "5.4"), 0, "install -y " PACKAGES, ""},
    {"AlmaLinux and Rocky", WITH_DNF("crb crb-source", "5.4"), 0,
     "install -y --enablerepo=crb " PACKAGES, ""},
    {"RHEL",
     WITH_DNF("codeready-builder-for-rhel-9-x86_64-debug-rpms "
              "codeready-builder-for-rhel-9-x86_64-rpms",
              "5.4"),
     0, "install -y --enablerepo=codeready-builder-for-rhel-9-x86_64-rpms " PACKAGES, ""},
    {"an old Lua", WITH_DNF("powertools", "5.3"), 1, "install -y --enablerepo=powertools " PACKAGES,
     "needs Lua 5.4"},
    {"apt", "cp bin/dnf bin/apt-get; LUA=5.4 PATH=$PWD/bin ./deps | grep -o ' git .*'", 0,
     " git python3\n", ""},
    {"a recent Python is not installed again",
     "echo '#!/bin/sh' >bin/python3.12; chmod +x bin/*; " WITH_DNF("crb",
                                                                   "5.4") " | grep -o ' git.*'",
     0, " git-core\n", ""},
    {"no known package manager", "rm bin/dnf; PATH=$PWD/bin ./deps", 1, "", " libpcre2-dev "},
};

static void test_dependency_script_output(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "deps", read_project_file(fixture, ".ci/deps"));
    write_file(fixture, "bin/sudo", "#!/bin/sh\nexec \"$@\"\n");
    write_file(fixture, "bin/dnf",
               "#!/bin/sh\n[ \"$2\" != repolist ] || exec cat off\n"
               "echo \"$*\"; cp pkg-config bin\n");
    write_file(fixture, "pkg-config", "#!/bin/sh\n[ \"$2\" = \"lua >= $LUA\" ]\n");
    assert_status(run_shell(fixture,
                            "chmod +x deps pkg-config bin/*; for tool in cat cp env id sed; do "
                            "ln -s \"$(command -v $tool)\" bin; done"),
                  0);
    check_script(fixture);
}

int main(void)
{
    return RUN_ROWS(rows, test_dependency_script_output);
}
