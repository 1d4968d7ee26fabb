#include "load/drop_in.h"

#include "base/file.h"
#include "base/json.h"
#include "load/local.h"
#include "load/template.h"

#define SOURCES_LABEL "# Sources:"

Str drop_in_format_sources(Arena *arena, const SourceOptions *options)
{
    Buf line = {.arena = arena};
    buf_add(&line, STR(SOURCES_LABEL));
    VEC_EACH (input, &options->inputs) {
        buf_add_char(&line, ' ');
        json_quote_string(&line, path_get_basename(path_make_absolute(arena, STR("/"), *input)));
    }
    buf_add_char(&line, '\n');
    return buf_get_str(&line);
}

Str drop_in_find_sources(Str text)
{
    Str line;
    if (!str_split_first(&text, '\n', &line) || !str_has_prefix(text, STR(SOURCES_LABEL)) ||
        !str_split_first(&text, '\n', &line))
        return STR("");
    return (Str){line.ptr, line.len + 1};
}

bool auto_use_is_addition(Config *config, Str name)
{
    name = str_skip(name, strlen("AUTO_USE_"));
    Str category;
    Template found;
    return str_split_first(&name, '_', &category) &&
           config_find_template(config, config->arena, category, name, &found, nullptr) ==
               TEMPLATE_EXTENSION;
}

bool drop_in_is_in_directory(const Interpreter *interpreter, ResolvedPath directory)
{
    Str output = source_manager_get_options(interpreter->source_manager)->output;
    if (!output.len || directory.error)
        return false;
    Str parent = path_get_directory(interpreter->arena, output);
    struct stat expected, actual;
    return str_equal(parent, directory.path) ||
           (!stat(arena_copy_c_string(interpreter->arena, parent), &expected) &&
            !stat(arena_copy_c_string(interpreter->arena, directory.path), &actual) &&
            expected.st_dev == actual.st_dev && expected.st_ino == actual.st_ino);
}

static DropInPositionKind classify_position(Interpreter *interpreter, ResolvedPath location)
{
    const SourceOptions *options = source_manager_get_options(interpreter->source_manager);
    if (str_equal(path_get_basename(location.path), path_get_basename(options->output)) &&
        drop_in_is_in_directory(
            interpreter, (ResolvedPath){path_get_directory(interpreter->arena, location.path),
                                        .error = location.error}))
        return POSITION_OUTPUT;
    const ConfigFile *file;
    int error =
        source_manager_read_file(interpreter->source_manager, interpreter->arena, location, &file);
    if (error == SOURCE_ERROR_OWN_OUTPUT)
        return POSITION_OUTPUT;
    if (error || !str_has_prefix(file->source.text, STR(DROP_IN_SIGNATURE)))
        return POSITION_DEFAULT;
    return str_equal(drop_in_find_sources(file->source.text),
                     drop_in_format_sources(interpreter->arena, options))
               ? POSITION_SAME_SOURCES
               : POSITION_OTHER_DROP_IN;
}

bool drop_in_replace_file(Interpreter *interpreter, ResolvedPath location)
{
    DropInState *state = &interpreter->drop_in;
    if (!interpreter->config->is_drop_in || state->is_reading_inputs ||
        location.is_from_command_line)
        return false;
    DropInPositionKind kind = classify_position(interpreter, location);
    if (kind > state->position.kind && !state->is_retry) {
        state->position = (DropInPosition){kind, location.path};
        state->needs_retry = state->has_read_inputs;
    }
    if (kind != POSITION_OUTPUT && !str_equal(location.path, state->position.path))
        return false;
    if (!state->needs_retry)
        drop_in_read_inputs(interpreter);
    return true;
}

static Symbol *get_directory_knob(Interpreter *interpreter)
{
    return config_intern_symbol(interpreter->config, STR("LOCAL_CONFIG_DIR"));
}

static Str get_directory_list(Interpreter *interpreter)
{
    LoadQuery question = {QUERY_IGNORING_PREFIXES, .knob = get_directory_knob(interpreter)};
    return load_query_evaluate(interpreter->config, interpreter->table, question).text;
}

static void read_first_pass(Interpreter *interpreter)
{
    AssignmentTable *table = interpreter->table;
    Str directory_list = get_directory_list(interpreter);
    assignment_table_add_custom_facts(interpreter->config, table, true);
    table->inputs_start = (uint32_t)table->assignments.count;
    local_read_drop_in(interpreter, true);
    table->inputs_end = (uint32_t)table->assignments.count;
    interpreter->drop_in.changes_directory_list =
        !str_equal(directory_list, get_directory_list(interpreter));
}

static void read_later_pass(Interpreter *interpreter)
{
    AssignmentTable *table = interpreter->table;
    size_t later = table->assignments.count;
    size_t first = table->inputs_start;
    table->repeats_inputs = true;
    local_read_drop_in(interpreter, false);
    const Assignment **items = table->assignments.items;
    while (first < table->inputs_end && later < table->assignments.count &&
           items[first]->symbol == items[later]->symbol &&
           str_equal(items[first]->statement->value, items[later]->statement->value)) {
        first++;
        later++;
    }
    if (first == table->inputs_end && later == table->assignments.count)
        return;
    const Assignment *mismatch = items[first < table->inputs_end ? first : later];
    finding_add_help(interpreter_report_error(
                         interpreter, "not-flat", mismatch->statement->span,
                         "the base tree reads the drop-in more than once, and this assignment "
                         "does not run every time"),
                     "make LOCAL_CONFIG_DIR name each directory once, and set it in the root file");
}

void drop_in_read_inputs(Interpreter *interpreter)
{
    DropInState *state = &interpreter->drop_in;
    unsigned depth = interpreter->depth;
    state->is_reading_inputs = true;
    (state->has_read_inputs ? read_later_pass : read_first_pass)(interpreter);
    state->is_reading_inputs = false;
    state->has_read_inputs = true;
    interpreter->depth = depth;
}

/* Returns the last assignment of the inputs that LOCAL_CONFIG_DIR depends on, else their first. */
static const Assignment *find_directory_assignment(Interpreter *interpreter)
{
    Config *config = interpreter->config;
    const AssignmentTable *table = interpreter->table;
    Symbol *knob = get_directory_knob(interpreter);
    View present = view_create(config, table, table->identity);
    SnapshotView past;
    const Value *list =
        view_get_value(view_open_snapshot(&past, &present, table->inputs_end), knob);
    size_t index = table->inputs_end - 1;
    for (; index > table->inputs_start; index--) {
        const Symbol *name =
            config_get_base_symbol(config, table->assignments.items[index]->symbol);
        if (name == knob || value_has_dependency(config->temporary_arena, list, name))
            break;
    }
    view_close_snapshot(&past);
    return table->assignments.items[index];
}

void drop_in_check_repeated_directory(Interpreter *interpreter, Str directory)
{
    if (!interpreter->drop_in.changes_directory_list ||
        interpreter->table->inputs_start == interpreter->table->inputs_end)
        return;
    interpreter->drop_in.changes_directory_list = false;
    finding_add_help(interpreter_report_error(
                         interpreter, "not-flat",
                         find_directory_assignment(interpreter)->statement->span,
                         "this changes LOCAL_CONFIG_DIR, so HTCondor would read `%.*s` twice",
                         STR_ARG(directory)),
                     "set LOCAL_CONFIG_DIR to the new directories only, or pass them as inputs");
}
