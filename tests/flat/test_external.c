/* Defaults that vary by release stay references in a whole flat file. */
#include "support/script.h"

#define COMPILE "macroc compile --no-lint --any-host c "
#define BODY " | grep -v '^#'"
#define ATTRS "SYSTEM_IMMUTABLE_JOB_ATTRS"
#define SOURCES(text) "cat >c <<'END'\n" text "END\n"

static const ScriptCase rows[] = {
    {"an append stays in every release",
     SOURCES(ATTRS " = $(" ATTRS
                   ") Tier\n") "for release in 23.0.3 24.0.10 25.7.2 26.9.0; do " COMPILE
                               "--release $release" BODY "; done | uniq -c | tr -s ' '",
     0, " 4 " ATTRS " = $(" ATTRS ") Tier\n", ""},
    {"appends are merged",
     SOURCES("B = b\n" ATTRS " = a $(" ATTRS ")\n" ATTRS " = $(" ATTRS ") $(B)\n") COMPILE BODY, 0,
     "B = b\n" ATTRS " = a $(" ATTRS ") b\n", ""},
    {"a reference stays through other macros",
     SOURCES("A = <$(" ATTRS ")>\nB = $(A) $(MINUTE) $STRING(A)\n") COMPILE BODY, 0,
     "A = <$(" ATTRS ")>\nB = <$(" ATTRS ")> 60 $STRING(A)\n", ""},
    {"a reference to an appended default stays",
     SOURCES(ATTRS " = $(" ATTRS ") a\nA = $(" ATTRS ")\n") COMPILE BODY, 0,
     ATTRS " = $(" ATTRS ") a\nA = $(" ATTRS ")\n", ""},
    {"a replaced default is resolved", SOURCES(ATTRS " = a\nA = $(" ATTRS ")\n") COMPILE BODY, 0,
     ATTRS " = a\nA = a\n", ""},
    {"a default that only other releases have stays",
     SOURCES("A = $(CREDD_PORT:1)\nCREDD_ARGS = $(CREDD_ARGS) -x\n") COMPILE
     "--release 25.7.2" BODY,
     0, "A = $(CREDD_PORT:1)\nCREDD_ARGS = $(CREDD_ARGS) -x\n", ""},
    {"a prefixed append precedes the plain knob",
     SOURCES(ATTRS " = $(" ATTRS ") a\nSCHEDD." ATTRS " = $(" ATTRS ") b\n") COMPILE BODY, 0,
     "SCHEDD." ATTRS " = $(" ATTRS ") a b\n" ATTRS " = $(" ATTRS ") a\n", ""},
    {"numbers are resolved",
     SOURCES(
         "MAX_SHADOW_EXCEPTIONS = $(MAX_SHADOW_EXCEPTIONS) * 2\nA = $INT(MAX_SHADOW_EXCEPTIONS)\n")
         COMPILE "--release 23.0.3" BODY,
     0, "MAX_SHADOW_EXCEPTIONS = 10\nA = 10\n", ""},
    {"a condition is resolved",
     SOURCES("if $(STARTER_NESTED_SCRATCH)\nA = 1\nelse\nA = 2\nendif\n") COMPILE
     "--release 25.7.2" BODY "; " COMPILE "--release 24.12.4" BODY,
     0, "A = 1\nA = 2\n", ""},
    {"numbers stay without a table",
     SOURCES(
         "MAX_SHADOW_EXCEPTIONS = $(MAX_SHADOW_EXCEPTIONS) * 2\nA = $INT(MAX_SHADOW_EXCEPTIONS)\n")
         COMPILE "--release 26.9.0" BODY,
     0, "MAX_SHADOW_EXCEPTIONS = $(MAX_SHADOW_EXCEPTIONS) * 2\nA = $INT(MAX_SHADOW_EXCEPTIONS)\n",
     ""},
    {"a condition is an error without a table",
     SOURCES("A = $(STARTER_NESTED_SCRATCH)\nif $(A)\nendif\n") COMPILE "--release 26.9.0", 1, "",
     "c:2:4: error: this condition needs STARTER_NESTED_SCRATCH"},
    {"`defined` is an error without a table",
     SOURCES("if defined CREDD_PORT\nendif\n") COMPILE "--release 26.9.0", 1, "",
     "macroc release import"},
    {"a directory is read without a table",
     "mkdir d; echo A=1 >d/a; echo A=2 >d/a.rpmsave; macroc compile --any-host d --release "
     "26.9.0" BODY,
     0, "A = 1\n", ""},
    {"a built-in AUTO_USE_ template is not copied without a table",
     SOURCES("A = $(JOB_TRANSFORM_NAMES)\n") COMPILE "--release 26.9.0" BODY, 0,
     "A = $(MACROC_A)\nMACROC_A =\nSCHEDD.MACROC_A = $(JOB_TRANSFORM_NAMES)\n", ""},
    {"one daemon appends",
     SOURCES("if $(IsSchedd)\n" ATTRS " = a $(" ATTRS ") b\nendif\n") COMPILE BODY, 0,
     ATTRS " = $(MACROC_" ATTRS "_BEFORE)$(" ATTRS ")$(MACROC_" ATTRS "_AFTER)\nMACROC_" ATTRS
           "_BEFORE =\nSCHEDD.MACROC_" ATTRS "_BEFORE = a $()\nMACROC_" ATTRS
           "_AFTER =\nSCHEDD.MACROC_" ATTRS "_AFTER = $() b\n",
     ""},
    {"one daemon replaces a default",
     SOURCES("if $(IsSchedd)\nMAX_SHADOW_EXCEPTIONS = 3*3\nendif\n") COMPILE BODY, 0,
     "MACROC_MAX_SHADOW_EXCEPTIONS_CASE_1 = false\nSCHEDD.MACROC_MAX_SHADOW_EXCEPTIONS_CASE_1 = "
     "true\nif $(MACROC_MAX_SHADOW_EXCEPTIONS_CASE_1)\nMAX_SHADOW_EXCEPTIONS = 9\nendif\n",
     ""},
    {"one daemon replaces a default of the build",
     SOURCES("if $(IsSchedd)\nSEC_DEFAULT_AUTHENTICATION_METHODS = FS\nendif\n") COMPILE
     "| tail -n 2",
     0, "SEC_DEFAULT_AUTHENTICATION_METHODS = FS\nendif\n", ""},
    {"JSON has no conditions",
     SOURCES("if $(IsSchedd)\n" ATTRS " = a\nendif\n") COMPILE "--format json", 1, "",
     "c:2:1: error: daemons differ on " ATTRS},
    {"a path function of a default stays",
     SOURCES("SINGULARITY = $Fp(SINGULARITY)apptainer\n") COMPILE "--release 23.0.3" BODY, 0,
     "SINGULARITY = $Fp(SINGULARITY)apptainer\n", ""},
    {"a path function of a changed default is an error",
     SOURCES("SINGULARITY = /x/$(SINGULARITY)\nSINGULARITY = $Fp(SINGULARITY)\n") COMPILE, 1, "",
     "c:2:1: error: `$Fp(SINGULARITY)` is evaluated at this line"},
};

static void test_script_output_matches(void **state)
{
    check_script(*state);
}

int main(void)
{
    return RUN_ROWS(rows, test_script_output_matches);
}
