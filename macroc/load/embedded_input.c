/* An input that is YAML is never executed itself. Lint loads each tree inside it as a Config of its
 * own; the other commands reject it. */
#include "base/limits.h"
#include "load/interpreter.h"

bool interpreter_skip_yaml_input(Interpreter *interpreter, const ConfigFile *file)
{
    size_t tree_count = file->embedded_trees.count;
    interpreter->has_embedded_input |= tree_count > 0;
    if (interpreter->config->options.allow_unknown_values) {
        if (tree_count > LIMIT_EMBEDDED_TREES)
            interpreter_report_error(
                interpreter, "limit", (Span){&file->source, 0, 0},
                "this file exceeds the limit of 1,000 embedded configurations");
        return true;
    }
    if (!tree_count)
        return false;
    const Source *region = &file->embedded_trees.items[0].items[0]->source;
    uint32_t offset = region->offsets.items[0].container_offset;
    finding_add_help(interpreter_report_error(
                         interpreter, "syntax", (Span){&file->source, offset, offset},
                         "this configuration is embedded in YAML, which only `macroc lint` reads"),
                     "pass the file that the YAML installs, or move the text to a file of its own");
    interpreter->table->is_incomplete = true;
    return true;
}

void interpreter_run_embedded_tree(Interpreter *interpreter, const ConfigFiles *tree)
{
    VEC_EACH (file, tree) {
        interpreter->depth = 1;
        interpreter_run_file(interpreter, (Origin){.kind = ORIGIN_INPUT,
                                                   .file = *file,
                                                   .label = (*file)->source.name,
                                                   .is_emitted = true});
    }
    interpreter->table->inputs_end = (uint32_t)interpreter->table->assignments.count;
}
