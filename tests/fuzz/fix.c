/* --fix is idempotent: a second run changes nothing. */
#include "fuzz/fuzz_run.h"

void fuzz_fix(FuzzRun *fuzz_run)
{
    Invocation *first = fuzz_parse_command(fuzz_run, "lint --fix condor_config");
    fuzz_invoke_command(fuzz_run, first);
    if (str_find(buf_get_str(&first->summary), STR("fixed ")) == STR_NONE)
        return;
    Invocation *second = fuzz_parse_command(fuzz_run, "lint --fix --diff condor_config");
    fuzz_invoke_command(fuzz_run, second);
    if (str_find(buf_get_str(&second->summary), STR("would fix ")) != STR_NONE)
        fuzz_record_failure(fuzz_run, "a second --fix has more to do:\n%s",
                            buf_get_c_string(&second->out));
}
