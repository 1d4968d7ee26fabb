/* The limits on findings apply after --ignore, --severity and comments, so they hide no error. */
#include "support/script.h"

/* 200,001 unused-macro notes, followed by a rank-ignored note. */
#define MANY_NOTES "seq -f 'K%g = 1' 200001 >c; echo 'RANK = Memory' >>c; "
#define MANY_IDLE_COMMENTS "yes '# macroc: ignore x' | head -n 200001 >c; "

static const ScriptCase scripts[] = {
    {"a raised finding after the limit",
     MANY_NOTES
     "macroc lint c --severity rank-ignored=error >report; echo $?; grep -c 'rank-ignored]' report",
     0, "1\n1\n", "1 error"},
    {"ignored findings do not count",
     MANY_NOTES "macroc lint c --ignore unused-macro | grep -o '\\[[a-z-]*]$'", 0,
     "[rank-ignored]\n", ": 1 note\n"},
    {"ignored comments do not count",
     MANY_IDLE_COMMENTS "macroc lint c --strict --ignore unused-suppression", 0, "", "no findings"},
    {"suppressed comments do not count",
     MANY_IDLE_COMMENTS
     "echo '# macroc: ignore-file unused-suppression' >>c; macroc lint c --strict",
     0, "", "no findings"},
    {"an error after many warnings in one statement",
     "echo \"START = $(seq -s '' -f '$(NOPE%g)' 30) nope()\" >c; macroc lint c | grep -c "
     "'unknown-function]'",
     0, "1\n", "1 error"},
};

static void test_script_output_matches(void **state)
{
    check_script(*state);
}

int main(void)
{
    return RUN_ROWS(scripts, test_script_output_matches);
}
