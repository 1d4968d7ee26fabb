#include "load/sources.h"

#include "base/file.h"
#include "expand/predefined.h"
#include "load/local.h"

static Str get_root_input(const SourceOptions *options)
{
    return options->base.len || !options->inputs.count ? options->base : options->inputs.items[0];
}

Str sources_get_root_directory(Config *config)
{
    SourceManager *manager = config->options.source_manager;
    Str input = get_root_input(source_manager_get_options(manager));
    ResolvedPath root = source_manager_resolve_input(manager, config->arena, STR("."));
    if (input.len && !str_equal(input, STR("-")) &&
        local_find_root(manager, config->arena, input, &root))
        root.path = path_get_directory(config->arena, root.path);
    return source_manager_get_target_path(manager, config->arena, root.path);
}

/* Returns the remaining inputs. */
static StrVec read_root(Interpreter *interpreter)
{
    const SourceOptions *options = source_manager_get_options(interpreter->source_manager);
    StrVec inputs = options->inputs;
    IncludeRequest request = {.origin = {.kind = ORIGIN_ROOT, .is_emitted = !options->base.len},
                              .written_path = get_root_input(options)};
    ResolvedPath root;
    if (!request.written_path.len)
        return inputs;
    if (options->root_is_command)
        interpreter_run_command(interpreter,
                                str_slice(request.written_path, 0, request.written_path.len - 1),
                                request, STATUS_IS_FATAL);
    else if (local_find_root(interpreter->source_manager, interpreter->arena, request.written_path,
                             &root))
        interpreter_run_path(interpreter, root, request);
    else if (options->base.len)
        interpreter_report_error(interpreter, RULE_IO, (Span){},
                                 "the base %.*s has no condor_config", STR_ARG(options->base));
    else
        return inputs;
    return options->base.len ? inputs : (StrVec){inputs.items + 1, inputs.count - 1, 0};
}

static void assign_variable(Interpreter *interpreter, const Variable *variable)
{
    Str name = str_trim_right(str_skip(variable->name, strlen("_CONDOR_")));
    Str label = str_printf(interpreter->arena, "<environment %.*s>", STR_ARG(variable->name));
    Str line = str_printf(interpreter->arena, "%.*s=%.*s", STR_ARG(name), STR_ARG(variable->value));
    Source *source = NEW(interpreter->arena, Source);
    *source = (Source){.kind = SOURCE_STREAM, .name = label, .text = line, .mode = 0644};
    Statement *statement = NEW(interpreter->arena, Statement);
    *statement = (Statement){.name = str_slice(line, 0, name.len),
                             .value = str_trim_left(str_skip(line, name.len + 1)),
                             .span = source_get_slice_span(source, line)};
    Origin origin = {.kind = ORIGIN_ENVIRONMENT,
                     .label = label,
                     .is_private = source_is_private(variable->source)};
    assignment_table_add(
        interpreter->config, interpreter->table,
        config_intern_symbol(interpreter->config, statement->name), statement,
        assignment_table_add_origin(interpreter->config, interpreter->table, origin));
}

static void read_environment(Interpreter *interpreter)
{
    const Facts *facts = interpreter->config->facts;
    for (size_t i = 0; i < facts_count_variables(facts); i++) {
        const Variable *variable = facts_get_variable(facts, i);
        if (str_has_prefix_nocase(variable->name, STR("_CONDOR_")) &&
            variable->name.len > strlen("_CONDOR_"))
            assign_variable(interpreter, variable);
    }
}

static void fill_empty_domain(Interpreter *interpreter, Str name)
{
    Config *config = interpreter->config;
    Symbol *knob = config_find_symbol(config, name);
    if (!knob ||
        (!assignment_table_get_latest(interpreter->table, knob) && !knob->prefix_dependencies))
        return;
    QueryResult result =
        load_query_evaluate(config, interpreter->table, (LoadQuery){QUERY_IS_EMPTY, .knob = knob});
    Origin origin = {.kind = ORIGIN_FACT, .label = STR("$(FULL_HOSTNAME)")};
    if (result.status == CONDITION_TRUE && !result.text.len)
        assignment_table_add(config, interpreter->table, knob, nullptr,
                             assignment_table_add_origin(config, interpreter->table, origin));
}

static void run_auto_use(Interpreter *interpreter, Symbol *knob)
{
    Str name = str_skip(knob->name, strlen("AUTO_USE_"));
    Str category;
    if (!str_split_first(&name, '_', &category))
        return;
    const Assignment *assignment = assignment_table_get_latest(interpreter->table, knob);
    Span span = interpreter_get_knob_span(interpreter, knob);
    QueryResult result =
        load_query_evaluate(interpreter->config, interpreter->table,
                            (LoadQuery){QUERY_CONDITION, .span = span, .knob = knob});
    Origin origin = {.kind = ORIGIN_AUTO_USE,
                     .statement = assignment ? assignment->statement : nullptr,
                     .label = knob->name,
                     .is_uncertain = result.status == CONDITION_UNKNOWN,
                     .is_emitted = assignment && assignment_is_emitted(assignment) &&
                                   (!interpreter->config->is_drop_in ||
                                    auto_use_is_addition(interpreter->config, knob->name))};
    if (result.status == CONDITION_UNKNOWN || result.status == CONDITION_FAILED)
        interpreter_report_query_failure(interpreter, &result, span, "this condition");
    interpreter->is_lenient = true;
    interpreter->depth = 0;
    if (result.status == CONDITION_INVALID && str_trim(result.text).len)
        interpreter_report_error(interpreter, "syntax", span,
                                 "`%.*s` is not a valid condition, so the template is not used: %s",
                                 STR_ARG(format_excerpt(interpreter->arena, result.text)),
                                 result.error_message);
    else if ((result.status == CONDITION_TRUE || origin.is_uncertain) &&
             !interpreter_run_template(interpreter, category, name, STR(""), origin))
        interpreter_report_error(interpreter, "unknown-template", span,
                                 "template `%.*s : %.*s` does not exist", STR_ARG(category),
                                 STR_ARG(name));
    interpreter->is_lenient = interpreter->has_failed = false;
}

static int compare_names(const void *a, const void *b)
{
    return str_compare_nocase((*(Symbol *const *)a)->name, (*(Symbol *const *)b)->name);
}

static void run_auto_uses(Interpreter *interpreter)
{
    Config *config = interpreter->config;
    Str builtin = release_get_auto_uses(&config->options.release);
    for (Str name; str_next_item(&builtin, &name);)
        config_intern_symbol(config, name);
    VEC(Symbol *) knobs = {};
    VEC_EACH (knob, &config->auto_uses)
        if ((*knob)->builtin || assignment_table_get_latest(interpreter->table, *knob))
            VEC_PUSH(interpreter->arena, &knobs, *knob);
    VEC_SORT(&knobs, compare_names);
    VEC_EACH (knob, &knobs)
        run_auto_use(interpreter, *knob);
}

/* Returns whether `file` is a pipe or standard input without any byte, as after a failed command.
 * /dev/null is the explicit way to name an empty source. */
static bool is_empty_stream(const ConfigFile *file)
{
    const Source *source = &file->source;
    return source->kind == SOURCE_STREAM && !source->text.len &&
           !str_equal(source->name, STR("/dev/null"));
}

/* Adds an error if there are inputs and none of them led to a file. A base tree does not count. */
static void require_source(Interpreter *interpreter)
{
    const SourceOptions *options = source_manager_get_options(interpreter->source_manager);
    VEC_EACH (origin, &interpreter->table->origins)
        if (((*origin)->kind == ORIGIN_INPUT ||
             ((*origin)->kind == ORIGIN_ROOT && !options->base.len)) &&
            (options->overridden_path.len || !is_empty_stream((*origin)->file)))
            return;
    if (!options->inputs.count || options->root_is_command || interpreter->has_embedded_input ||
        findings_has_rule(&interpreter->table->findings, RULE_IO))
        return;
    Buf inputs = {.arena = interpreter->arena};
    VEC_EACH (input, &options->inputs)
        buf_printf(&inputs, "%s%.*s", inputs.len ? ", " : "", STR_ARG(*input));
    finding_add_help(
        interpreter_report_error(interpreter, RULE_IO, (Span){},
                                 "no configuration file was found in %s",
                                 buf_get_c_string(&inputs)),
        "name a file, or a directory that contains condor_config, config.d or the files");
}

static void read_until_auto_use(Interpreter *interpreter)
{
    Config *config = interpreter->config;
    AssignmentTable *table = interpreter->table;
    predefined_assign_macros(config, table, PHASE_START);
    const ConfigFiles *embedded_tree = config->options.embedded_tree;
    StrVec inputs = embedded_tree ? (StrVec){} : read_root(interpreter);
    predefined_assign_macros(config, table, PHASE_AFTER_ROOT);
    if (embedded_tree) {
        interpreter_run_embedded_tree(interpreter, embedded_tree);
    } else {
        local_read_sources(interpreter, inputs);
        require_source(interpreter);
    }
    read_environment(interpreter);
    predefined_assign_macros(config, table, PHASE_END);
    fill_empty_domain(interpreter, STR("UID_DOMAIN"));
    fill_empty_domain(interpreter, STR("FILESYSTEM_DOMAIN"));
    table->before_auto_use.assignments = table->assignments.count;
    table->before_auto_use.origins = table->origins.count;
    table->before_auto_use.skipped = table->skipped.count;
    table->before_auto_use.dependencies = table->dependencies.count;
    table->before_auto_use.findings = table->findings.list.count;
}

constexpr int EXTRA_CAPACITY = 64;

/* Copy on write: a list with no spare capacity is copied by the first addition. */
#define SHARE_FIRST(vec, length) ((vec)->capacity = (vec)->count = (length))

static void fork_table(Arena *arena, AssignmentTable *table, const AssignmentTable *base_table)
{
    *table = *base_table;
    table->is_fork = true;
    SHARE_FIRST(&table->assignments, base_table->before_auto_use.assignments);
    SHARE_FIRST(&table->origins, base_table->before_auto_use.origins);
    SHARE_FIRST(&table->skipped, base_table->before_auto_use.skipped);
    SHARE_FIRST(&table->dependencies, base_table->before_auto_use.dependencies);
    SHARE_FIRST(&table->findings.list, base_table->before_auto_use.findings);
    SHARE_FIRST(&table->latest, base_table->latest.count);
    VEC_RESERVE(arena, &table->latest, base_table->latest.count + EXTRA_CAPACITY);
    for (size_t i = base_table->assignments.count; i-- > table->assignments.count;)
        table->latest.items[base_table->assignments.items[i]->symbol->id] =
            base_table->assignments.items[i]->previous;
}

/* Tables have similar sizes, so a later one is preallocated. */
static void reserve_table_capacity(const Config *config, AssignmentTable *table)
{
    const AssignmentTable *first = config->tables.count ? config->tables.items[0] : nullptr;
    VEC_RESERVE(config->arena, &table->assignments,
                first ? first->assignments.count + EXTRA_CAPACITY : INITIAL_SYMBOL_CAPACITY);
    VEC_RESERVE(config->arena, &table->latest,
                first ? first->latest.count + EXTRA_CAPACITY : INITIAL_SYMBOL_CAPACITY);
}

AssignmentTable *sources_load_table(Config *config, DaemonIdentity identity,
                                    const AssignmentTable *base_table)
{
    AssignmentTable *table = NEW(config->arena, AssignmentTable);
    Interpreter interpreter = {config, table, config->options.source_manager, config->arena,
                               .depth = 0};
    if (base_table)
        fork_table(config->arena, table, base_table);
    table->identity = identity;
    table->findings.arena = config->arena;
    if (!base_table) {
        reserve_table_capacity(config, table);
        read_until_auto_use(&interpreter);
    }
    if (interpreter.drop_in.needs_retry) {
        *table = (AssignmentTable){.identity = identity, .findings = {.arena = config->arena}};
        interpreter.drop_in = (DropInState){interpreter.drop_in.position, .is_retry = true};
        interpreter.depth = 0;
        read_until_auto_use(&interpreter);
    }
    run_auto_uses(&interpreter);
    return table;
}
