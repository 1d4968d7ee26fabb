/* How the build finds or installs GCC 16, with mock compilers and package managers. */
#include "support/script.h"

/* Creates bin/NAME, a compiler that reports the given major version. */
#define MOCK_COMPILER(name, version)                                                               \
    "printf '#!/bin/sh\\nPATH=%s exec cc -U__GNUC__ -D__GNUC__=%s \"$@\"\\n' \"$PATH\" " #version  \
    " >bin/" name "; chmod +x bin/*; "
#define MOCK_APT(package)                                                                          \
    "printf '#!/bin/sh\\necho \"$*\"\\n' >bin/apt-get; "                                           \
    "printf '#!/bin/sh\\necho Package: " package "\\n' >bin/apt-cache; "
#define MOCK_MICROMAMBA "printf '#!/bin/sh\\necho \"$6 $7\"\\n' >bin/micromamba; "
#define INSTALL_GCC "PATH=$PWD/bin .ci/install-gcc"

static const ScriptCase rows[] = {
    {"cc is GCC 16", MOCK_APT("gcc-16") MOCK_COMPILER("cc", 16) INSTALL_GCC, 0, "", ""},
    {"gcc-16 is installed beside an older cc",
     MOCK_APT("gcc-16") MOCK_COMPILER("cc", 15) MOCK_COMPILER("gcc-16", 16) INSTALL_GCC, 0, "", ""},
    {"apt has gcc-16", MOCK_APT("gcc-16") MOCK_COMPILER("cc", 15) INSTALL_GCC, 0,
     "update -qq\ninstall -y -qq --no-install-recommends gcc-16\n", ""},
    {"only conda-forge has it",
     MOCK_APT("other") MOCK_MICROMAMBA MOCK_COMPILER("cc", 15) INSTALL_GCC
     " && ls .toolchain/wrappers",
     0, "update -qq\n-c conda-forge\ngcc-16\n", ""},
    {"no source has it", MOCK_COMPILER("cc", 15) INSTALL_GCC, 1, "", "macroc needs GCC 16"},
    {"make rejects an older compiler",
     MOCK_COMPILER("old", 15) "make -s -f compiler.mk compiler CC=bin/old", 2, "",
     "macroc needs GCC 16 or later, and `bin/old` is older"},
};

static void test_compiler_is_selected(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, ".ci/install-gcc", read_project_file(fixture, ".ci/install-gcc"));
    write_file(fixture, ".ci/has-compiler", read_project_file(fixture, ".ci/has-compiler"));
    write_file(fixture, "compiler.mk", read_project_file(fixture, "mk/compiler.mk"));
    write_file(fixture, "bin/sudo", "#!/bin/sh\nexec \"$@\"\n");
    assert_status(run_shell(fixture, "chmod +x .ci/*; for tool in cat chmod dirname env grep id "
                                     "mkdir rm uname; do echo \"#!/bin/sh\n"
                                     "exec $(command -v $tool) \\\"\\$@\\\"\" >bin/$tool; done"),
                  0);
    check_script(fixture);
}

int main(void)
{
    return RUN_ROWS(rows, test_compiler_is_selected);
}
