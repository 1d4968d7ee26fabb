/* The libmacroc functions that return a macroc_status. Each packs its arguments for
 * handle_run_call(). */
#include "api/handle.h"
#include "driver/compilation.h"
#include "driver/option_table.h"
#include "driver/project.h"
#include "host/facts_file.h"

typedef struct {
    const char *name, *value;
} SettingArguments;

typedef struct {
    const char *const *paths;
    size_t count;
} LoadArguments;

typedef struct {
    Str knob, subsystem, local_name;
    char **result;
} QueryArguments;

/* The options that control printing or file output, and the inputs, which macroc_load() takes. */
static const char *const command_line_only[] = {"check", "color", "config", "diff",
                                                "force", "help",  "mode",   "prune"};

static macroc_status report_misuse(macroc *handle, const char *error_message, const char *name)
{
    report_usage_error(&handle->invocation, "`%s` %s", name, error_message);
    return MACROC_TROUBLE;
}

static bool is_library_option(const OptionRow *row)
{
    for (size_t i = 0; i < COUNT(command_line_only); i++)
        if (strcmp(row->name, command_line_only[i]) == 0)
            return false;
    return option_is_applicable(row, COMMAND_COMPILE);
}

static macroc_status set_option(macroc *handle, void *arguments)
{
    const SettingArguments *setting = arguments;
    const OptionRow *row = option_find(str_from_c(setting->name));
    Str value = str_from_c(setting->value);
    if (!row || !is_library_option(row))
        return report_misuse(handle, "is not a libmacroc option",
                             setting->name ? setting->name : "");
    if (row->kind == OPTION_FLAG && setting->value)
        return report_misuse(handle, "takes no value", row->name);
    if (row->kind != OPTION_FLAG && !value.len)
        return report_misuse(handle, "needs a value", row->name);
    handle_close_target(handle);
    option_set(&handle->arena, &handle->invocation.options, row,
               arena_copy_terminated(&handle->arena, value));
    return MACROC_OK;
}

macroc_status macroc_set_option(macroc *handle, const char *name, const char *value)
{
    return handle_run_call(handle, set_option, &(SettingArguments){name, value});
}

/* Removes the entries for `name` from `facts`, a list of NAME=VALUE or of names. */
static void remove_fact(StrVec *facts, Str name)
{
    size_t retained_count = 0;
    VEC_EACH (fact, facts)
        if (!str_equal_nocase(str_slice(*fact, 0, str_find_char(*fact, '=')), name))
            facts->items[retained_count++] = *fact;
    facts->count = retained_count;
}

static macroc_status set_fact(macroc *handle, void *arguments)
{
    const SettingArguments *setting = arguments;
    Options *options = &handle->invocation.options;
    Findings *findings = &handle->invocation.findings;
    Str name = str_from_c(setting->name);
    Str text = setting->value
                   ? str_printf(handle->call_arena, "%.*s=%s", STR_ARG(name), setting->value)
                   : name;
    Fact fact;
    /* An invalid fact is rejected here, since it would make every later call fail. */
    if (!fact_parse_declaration(name, findings, &fact) ||
        (setting->value && !fact_parse_option(text, findings, &fact)))
        return MACROC_TROUBLE;
    handle_close_target(handle);
    text = arena_copy_terminated(&handle->arena, text);
    remove_fact(&options->facts, name);
    remove_fact(&options->declares, name);
    StrVec *list = setting->value ? &options->facts : &options->declares;
    VEC_PUSH(&handle->arena, list, text);
    return MACROC_OK;
}

macroc_status macroc_set_fact(macroc *handle, const char *name, const char *value)
{
    return handle_run_call(handle, set_fact, &(SettingArguments){name, value});
}

/* Opens the target unless it is open, and copies the findings of opening it to the current call.
 * Returns whether it is open. */
static bool open_target(macroc *handle)
{
    Invocation *invocation = &handle->invocation;
    OpenedTarget *opened = &handle->opened;
    if (!handle->has_inputs)
        return !report_misuse(handle, "must come first", "macroc_load");
    if (!opened->is_open) {
        handle_close_target(handle);
        Invocation *opening = NEW(opened->arena, Invocation);
        *opening =
            (Invocation){opened->arena, invocation->options, .findings = {.arena = opened->arena}};
        opened->is_open = (!opening->options.role.len || project_merge_options(opening)) &&
                          target_open(opening, &opening->options, &opened->target);
        opened->target.invocation = invocation;
        opened->findings = opening->findings;
    }
    VEC_EACH (finding, &opened->findings.list)
        findings_add_copy(&invocation->findings, *finding);
    return opened->is_open;
}

static macroc_status load_inputs(macroc *handle, void *arguments)
{
    const LoadArguments *inputs = arguments;
    StrVec *paths = &handle->invocation.options.inputs;
    handle_close_target(handle);
    handle->has_inputs = false;
    *paths = (StrVec){};
    arena_free(handle->inputs_arena);
    for (size_t i = 0; i < inputs->count; i++)
        VEC_PUSH(handle->inputs_arena, paths,
                 arena_copy_terminated(handle->inputs_arena, str_from_c(inputs->paths[i])));
    handle->has_inputs = true;
    Config *config = open_target(handle) ? target_load_config(&handle->opened.target) : nullptr;
    bool is_valid = config && target_report_values(&handle->opened.target, config, &(StrVec){});
    return is_valid ? MACROC_OK : MACROC_BAD_CONFIG;
}

macroc_status macroc_load(macroc *handle, const char *const *inputs, size_t count)
{
    return handle_run_call(handle, load_inputs, &(LoadArguments){inputs, count});
}

static macroc_status copy_result(macroc *handle, Str text, char **result)
{
    *result = strndup(text.ptr, text.len);
    if (!*result)
        arena_raise_oom(&handle->arena);
    return MACROC_OK;
}

/* Calls handle_run_call() for a `callback` that ends with copy_result(). Frees the result on
 * failure, since an allocation can still fail after the copy. */
static macroc_status run_query(macroc *handle, HandleCallback *callback, QueryArguments query)
{
    *query.result = nullptr;
    macroc_status status = handle_run_call(handle, callback, &query);
    if (status != MACROC_OK) {
        free(*query.result);
        *query.result = nullptr;
    }
    return status;
}

static Config *get_daemon_config(macroc *handle, const QueryArguments *query)
{
    DaemonConfig *daemon = &handle->daemon;
    if (daemon->config && str_equal(daemon->subsystem, query->subsystem) &&
        str_equal(daemon->local_name, query->local_name))
        return daemon->config;
    arena_free(daemon->arena);
    daemon->subsystem = arena_copy_terminated(daemon->arena, query->subsystem);
    daemon->local_name = arena_copy_terminated(daemon->arena, query->local_name);
    handle->invocation.arena = daemon->arena;
    daemon->config =
        target_load_daemon_config(&handle->opened.target, daemon->subsystem, daemon->local_name);
    handle->invocation.arena = handle->call_arena;
    return daemon->config;
}

static macroc_status get_knob(macroc *handle, void *arguments)
{
    const QueryArguments *query = arguments;
    if (!query->knob.len)
        return report_misuse(handle, "needs the name of a knob", "macroc_get");
    Config *config = open_target(handle) ? get_daemon_config(handle, query) : nullptr;
    if (!config)
        return MACROC_BAD_CONFIG;
    Symbol *symbol = config_intern_symbol_copy(config, query->knob);
    if (!target_report_values(&handle->opened.target, config, &(StrVec){&symbol->name, 1, 1}))
        return MACROC_BAD_CONFIG;
    Str text = target_get_value(&handle->opened.target, config, symbol->name);
    return text.len ? copy_result(handle, text, query->result) : MACROC_UNDEFINED;
}

macroc_status macroc_get(macroc *handle, const char *knob, const char *subsystem,
                         const char *local_name, char **value)
{
    return run_query(
        handle, get_knob,
        (QueryArguments){str_from_c(knob), str_from_c(subsystem), str_from_c(local_name), value});
}

static macroc_status compile_config(macroc *handle, void *arguments)
{
    const QueryArguments *query = arguments;
    Invocation *invocation = &handle->invocation;
    Compilation compilation;
    if (!open_target(handle) ||
        !compilation_open(invocation, handle->opened.target.options, &compilation))
        return MACROC_BAD_CONFIG;
    CachedConfig cached;
    Buf text = {.arena = invocation->arena};
    if (!compile_target(&compilation, &handle->opened.target, &cached, &text))
        return MACROC_BAD_CONFIG;
    SourcePermissions permissions = compilation_get_source_permissions(&cached);
    if (permissions.private_source)
        findings_add(&invocation->findings, SEVERITY_NOTE, "private-source", (Span){},
                     "the flat file must not be world-readable, because its source %.*s is not",
                     STR_ARG(permissions.private_source->name));
    return copy_result(handle, buf_get_str(&text), query->result);
}

macroc_status macroc_compile(macroc *handle, char **text)
{
    return run_query(handle, compile_config, (QueryArguments){.result = text});
}
