/* In every template language, lint terminates and its output has no placeholder. */
#include "diag/source_map.h"
#include "fuzz/fuzz_run.h"

void fuzz_template(FuzzRun *fuzz_run)
{
    static const char *const extensions[] = {"j2", "erb", "epp", "gotmpl", "tftpl"};
    for (size_t i = 0; i < COUNT(extensions); i++) {
        Str name = str_printf(fuzz_run->arena, "site.%s", extensions[i]);
        fuzz_write_file(fuzz_run, name, fuzz_run->input);
        Invocation *lint =
            fuzz_parse_command(fuzz_run, str_printf(fuzz_run->arena, "lint %s", name.ptr).ptr);
        fuzz_invoke_command(fuzz_run, lint);
        if (text_has_hole(buf_get_str(&lint->out)) &&
            str_find(fuzz_run->input, STR("HOLE")) == STR_NONE)
            fuzz_record_failure(fuzz_run, "the output has a placeholder:\n%s",
                                buf_get_c_string(&lint->out));
    }
}
