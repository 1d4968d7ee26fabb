/* One text as a facts file, as a pool in any format and as macroc.yaml; and printed facts read back
 * the same. */
#include "driver/project.h"
#include "fuzz/fuzz_run.h"

#include <stdio.h>
#include <unistd.h>

static void check_round_trip(FuzzRun *fuzz_run)
{
    Invocation *first = fuzz_run_command(fuzz_run, "facts --facts hosts.yaml");
    if (!first)
        return;
    fuzz_write_file(fuzz_run, STR(".printed"), buf_get_str(&first->out));
    Invocation *second = fuzz_run_command(fuzz_run, "facts --facts .printed");
    if (!second || !str_equal(buf_get_str(&first->out), buf_get_str(&second->out)))
        fuzz_record_failure(fuzz_run, "these facts:\n%s\nread back as:\n%s",
                            buf_get_c_string(&first->out),
                            second ? buf_get_c_string(&second->out) : "an error");
}

void fuzz_hosts(FuzzRun *fuzz_run)
{
    check_round_trip(fuzz_run);
    fuzz_write_file(fuzz_run, STR(".config"),
                    STR("A = $(HOSTNAME) $(X) $(X_$(X)) $(IN_GROUP_a) $ENV(X)\n"
                        "VM_MEMORY = $(MEMORY) / $(NUM_CPUS)\n"));
    fuzz_run_command(fuzz_run, "compile .config --no-lint --check --pool hosts.yaml");
    if (!access("pool", F_OK)) {
        fuzz_run_command(fuzz_run, "compile .config --no-lint --check --pool pool");
        fuzz_run_command(fuzz_run,
                         "compile .config --no-lint --check --pool pool --pool hosts.yaml");
    }
    /* Only parsed: a command would write to any path in the text. */
    if (!rename("hosts.yaml", PROJECT_FILE))
        project_apply_options(fuzz_parse_command(fuzz_run, "compile"));
}
