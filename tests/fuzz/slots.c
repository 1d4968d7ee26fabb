/* Slot types and layouts; and jobs, from the bundle's file `job` as a submit file or as a SPEC. */
#include "base/file.h"
#include "base/limits.h"
#include "fuzz/fuzz_run.h"

#include <unistd.h>

#define MACHINE "--any-host --fact DETECTED_CPUS=8 --fact DETECTED_MEMORY=16000"

static const char *get_machine_options(void)
{
    return !access("pool.yaml", F_OK)   ? "--pool pool.yaml"
           : !access("host.yaml", F_OK) ? "--facts host.yaml"
                                        : MACHINE;
}

void fuzz_slots(FuzzRun *fuzz_run)
{
    Invocation *invocation = fuzz_parse_command(
        fuzz_run, str_printf(fuzz_run->arena, "slots condor_config %s", get_machine_options()).ptr);
    FileContent job;
    if (!file_read(fuzz_run->arena, "job", LIMIT_SOURCE_BYTES, &job)) {
        Str spec = str_from_c(job.text.ptr);
        /* Only a text with `=` is a SPEC; any other would be treated as a path. */
        bool is_spec = str_has_char(spec, '=') && !str_has_char(str_trim(spec), '\n');
        /* `queue from PATH` must stay in the directory. */
        if (!is_spec && str_has_char(job.text, '/'))
            return;
        VEC_PUSH(fuzz_run->arena, &invocation->options.jobs, is_spec ? spec : STR("job"));
    }
    fuzz_invoke_command(fuzz_run, invocation);
}
