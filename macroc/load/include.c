/* Executes an included file or a command's output. */
#include "base/file.h"
#include "load/interpreter.h"

#include <errno.h>

void interpreter_report_unmapped(Interpreter *interpreter, Str path, const IncludeRequest *request)
{
    interpreter->table->is_incomplete = true;
    if (config_allows_missing_sources(interpreter->config) && request->origin.kind != ORIGIN_INPUT)
        return;
    bool is_tolerated = interpreter->config->options.allow_unknown_values &&
                        request->origin.kind != ORIGIN_LOCAL_DIR &&
                        request->origin.kind != ORIGIN_INPUT;
    Finding *finding = findings_add(
        &interpreter->table->findings, is_tolerated ? SEVERITY_WARNING : SEVERITY_ERROR,
        "unmapped-path", request->span,
        "`%.*s` leads outside the inputs, so it was not read: this machine's is not the target's",
        STR_ARG(path));
    finding_set_subject(finding, path);
    finding_add_help(finding,
                     "say where it is with `--map %.*s=PATH`, or with nothing after `=` that the "
                     "target has none",
                     STR_ARG(path));
}

static void report_unreadable_file(Interpreter *interpreter, ResolvedPath location,
                                   const IncludeRequest *request, int error)
{
    Str path = request->written_path.len ? request->written_path : location.path;
    if (location.is_from_command_line) {
        interpreter_report_error(interpreter, RULE_IO, (Span){}, "cannot read %.*s: %s",
                                 STR_ARG(path), file_describe_error(error));
    } else if (error == EFBIG || error == ENODEV) {
        interpreter_report_error(interpreter, "limit", request->span, "cannot read `%.*s`: %s",
                                 STR_ARG(path), file_describe_error(error));
    } else if (!request->origin.parent || !request->origin.parent->is_uncertain) {
        interpreter_report_error(interpreter, "include-missing", request->span,
                                 "cannot read `%.*s`: %s", STR_ARG(path),
                                 file_describe_error(error));
    }
    interpreter->table->is_incomplete = true;
}

void interpreter_run_path(Interpreter *interpreter, ResolvedPath location, IncludeRequest request)
{
    if (drop_in_replace_file(interpreter, location))
        return;
    int error = source_manager_read_file(interpreter->source_manager, interpreter->arena, location,
                                         &request.origin.file);
    /* What this user may not read, a daemon that starts as root does, so that is never passed over.
     */
    bool is_absent = error == ENOENT || error == ENOTDIR || error == ELOOP || error == ENAMETOOLONG;
    request.origin.label = location.path;
    if (!error && request.origin.file->is_yaml &&
        interpreter_skip_yaml_input(interpreter, request.origin.file))
        return;
    if (!error)
        interpreter_run_file(interpreter, request.origin);
    else if (error == SOURCE_ERROR_UNMAPPED)
        interpreter_report_unmapped(interpreter, location.path, &request);
    else if (is_absent && !location.error && !location.is_from_command_line &&
             config_allows_missing_sources(interpreter->config))
        interpreter->table->is_incomplete = true;
    else if (error != SOURCE_ERROR_OWN_OUTPUT && error != EISDIR &&
             !(request.is_optional && is_absent))
        report_unreadable_file(interpreter, location, &request, error);
}

static void report_skipped_command(Interpreter *interpreter, Str line, Span span)
{
    interpreter->table->is_incomplete = true;
    if (interpreter->config->options.allow_unknown_values) {
        findings_add(&interpreter->table->findings, SEVERITY_NOTE, "not-read", span,
                     "`%.*s` was not run, so what it sets is not known", STR_ARG(line));
        return;
    }
    Finding *finding =
        findings_add(&interpreter->table->findings, SEVERITY_ERROR, "command", span,
                     "this runs `%.*s`, which needs --allow-commands", STR_ARG(line));
    finding_add_help(finding,
                     "pass that option, or record its output under `commands:` in a facts file");
}

static void report_command_failure(Interpreter *interpreter, Str line, Span span,
                                   const ProcessResult *process)
{
    Finding *finding =
        interpreter_report_error(interpreter, "command", span, "`%.*s` %s", STR_ARG(line),
                                 process_describe_termination(interpreter->arena, process).ptr);
    Str error_output = str_trim(process->err);
    if (error_output.len)
        finding_add_note(finding, (Span){}, "it said: %.*s",
                         STR_ARG(format_excerpt(interpreter->arena, error_output)));
    interpreter->table->is_incomplete = true;
}

/* A command's output has no file, so its findings are located at the command. */
static void run_command_output(Interpreter *interpreter, const IncludeRequest *request)
{
    Findings *findings = &interpreter->table->findings;
    size_t first = findings->list.count;
    interpreter_run_file(interpreter, request->origin);
    for (size_t i = first; i < findings->list.count && request->span.source; i++) {
        Finding *finding = findings->list.items[i];
        if (finding->span.source != &request->origin.file->source)
            continue;
        finding_add_note(finding, finding->span, "the command printed this");
        finding->span = span_get_outside_templates(request->span);
        finding->edits.count = 0;
    }
}

void interpreter_run_command(Interpreter *interpreter, Str line, IncludeRequest request,
                             ExitStatusPolicy policy)
{
    line = str_trim(line);
    request.origin.label = line;
    if (str_has_char(line, '|')) {
        interpreter_report_error(interpreter, "syntax", request.span,
                                 "a command runs with no shell, so `|` may only end it");
        return;
    }
    QueryResult recorded =
        load_query_evaluate(interpreter->config, interpreter->table,
                            (LoadQuery){QUERY_RECORDED_OUTPUT, line, request.span, nullptr});
    /* A command's output may contain its arguments. */
    request.origin.is_private = recorded.is_private || interpreter->expanded_private ||
                                source_is_private(span_get_outside_templates(request.span).source);
    if (recorded.status == CONDITION_TRUE) {
        Str name = str_printf(interpreter->arena, "<output of %.*s>", STR_ARG(line));
        request.origin.file = source_manager_add_text(interpreter->source_manager,
                                                      interpreter->arena, name, recorded.text);
        run_command_output(interpreter, &request);
        return;
    }
    const CommandResult *result =
        source_manager_run_command(interpreter->source_manager, interpreter->arena, line);
    const ProcessResult *process = &result->process;
    bool is_unfinished = process->termination == PROCESS_TIMED_OUT ||
                         process->termination == PROCESS_OUTPUT_LIMIT_EXCEEDED ||
                         process->termination == PROCESS_STATUS_LOST;
    bool is_rejected =
        policy != STATUS_IS_IGNORED || (!interpreter->config->native && !request.is_optional);
    request.origin.file = result->output;
    if (result->error == SOURCE_ERROR_BAD_COMMAND)
        interpreter_report_error(interpreter, "syntax", request.span,
                                 "this command has unbalanced quotes");
    else if (result->error)
        report_skipped_command(interpreter, line, request.span);
    else if (process_has_succeeded(process) ||
             (!is_rejected && !is_unfinished && process->termination != PROCESS_NOT_STARTED))
        run_command_output(interpreter, &request);
    else if (is_unfinished || !request.is_optional ||
             (policy == STATUS_IS_FATAL && process->termination != PROCESS_NOT_STARTED))
        report_command_failure(interpreter, line, request.span, process);
}

typedef struct {
    bool is_optional, is_command;
    Str cache;
} IncludeOptions;

static bool consume_keyword(Str *qualifiers, Str keyword, Str alias)
{
    Str rest = *qualifiers;
    Str word;
    if (!str_next_token(&rest, " \t", &word) ||
        !(str_equal(word, keyword) || str_equal(word, alias)))
        return false;
    *qualifiers = str_trim_left(rest);
    return true;
}

static bool parse_include_options(Str qualifiers, IncludeOptions *options)
{
    options->is_optional = consume_keyword(&qualifiers, STR("ifexist"), STR("ifexists"));
    options->is_command = consume_keyword(&qualifiers, STR("command"), STR("output"));
    if (options->is_command && consume_keyword(&qualifiers, STR("into"), STR("into"))) {
        options->cache = qualifiers;
        return qualifiers.len > 0;
    }
    return options->is_command || !qualifiers.len;
}

/* Returns true if the cache file replaces the command. Only the daemon writes that file. */
static bool run_cache_file(Interpreter *interpreter, Str cache, IncludeRequest request)
{
    LoadQuery query = {QUERY_OPTIONAL_FILE, cache, request.span, nullptr};
    if (!interpreter_expand_text(interpreter, query, "this include", &cache))
        return true;
    ResolvedPath location = source_manager_resolve_path(interpreter->source_manager,
                                                        interpreter->arena, str_trim(cache));
    const ConfigFile *file;
    if (source_manager_read_file(interpreter->source_manager, interpreter->arena, location, &file))
        return false;
    interpreter_run_path(interpreter, location, request);
    return true;
}

void interpreter_run_include(Interpreter *interpreter, const Statement *statement,
                             const Origin *origin)
{
    IncludeOptions options = {};
    if (!parse_include_options(statement_get_qualifier(statement), &options)) {
        interpreter_report_error(
            interpreter, "syntax", statement->span,
            "`%.*s` is not a valid include option: expected `ifexist`, `command` "
            "and `into FILE`, in lower case and in that order",
            STR_ARG(statement_get_qualifier(statement)));
        return;
    }
    IncludeRequest request = {
        .origin = {.kind = ORIGIN_INCLUDE, .parent = origin, .statement = statement},
        .span = statement_get_full_value_span(statement),
        .is_optional = options.is_optional};
    if (!interpreter_check_depth(interpreter, statement->span) ||
        (options.cache.len && run_cache_file(interpreter, options.cache, request)))
        return;
    LoadQueryKind kind =
        options.is_optional && !options.is_command ? QUERY_OPTIONAL_FILE : QUERY_TEXT;
    Str text;
    if (!interpreter_expand_text(interpreter,
                                 (LoadQuery){kind, statement->value, request.span, nullptr},
                                 "this include", &text))
        return;
    request.written_path = text = str_trim(text);
    bool ends_in_pipe = str_has_suffix(text, STR("|"));
    if (options.is_command || str_has_char(text, '|'))
        interpreter_run_command(interpreter, str_slice(text, 0, text.len - ends_in_pipe), request,
                                options.cache.len ? STATUS_DISCARDS_OUTPUT : STATUS_IS_IGNORED);
    else
        interpreter_run_path(
            interpreter,
            source_manager_resolve_path(interpreter->source_manager, interpreter->arena, text),
            request);
}

bool interpreter_check_depth(Interpreter *interpreter, Span span)
{
    if (interpreter->depth < MAX_NESTED_SOURCES)
        return true;
    interpreter_report_error(
        interpreter, "limit", span,
        "includes and templates nest deeper than HTCondor's limit of 19; does one include itself?");
    interpreter->is_unwinding = true;
    interpreter->table->is_incomplete = true;
    return false;
}
