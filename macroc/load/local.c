#include "load/local.h"

#include "base/file.h"
#include "base/regex.h"
#include "expand/number.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    Interpreter *interpreter;
    StrVec inputs;
    bool is_drop_in;
    bool is_required;       /* REQUIRE_LOCAL_CONFIG_FILE, as the step began */
    Str directories, files; /* the lists as last followed */
    Map files_read;
    StrVec directories_read;   /* paths on this machine */
    StrVec nested_directories; /* each config.d beside the files of an input directory */
} LocalLoader;

Span interpreter_get_knob_span(const Interpreter *interpreter, const Symbol *knob)
{
    const Assignment *assignment = assignment_table_get_latest(interpreter->table, knob);
    return assignment && assignment->statement
               ? statement_get_full_value_span(assignment->statement)
               : (Span){};
}

static bool expand_knob(Interpreter *interpreter, Str name, LoadQueryKind kind, Str *text)
{
    Symbol *knob = config_intern_symbol(interpreter->config, name);
    /* Most configurations do not set these knobs. */
    if (!assignment_table_get_latest(interpreter->table, knob) && !knob->prefix_dependencies &&
        !(knob->builtin && str_has_char(knob->builtin->text, '$'))) {
        *text = knob->builtin ? knob->builtin->text : STR("");
        return true;
    }
    LoadQuery query = {kind, .span = interpreter_get_knob_span(interpreter, knob), .knob = knob};
    return interpreter_expand_text(interpreter, query,
                                   arena_copy_c_string(interpreter->arena, name), text);
}

static IncludeRequest make_include_request(const LocalLoader *loader, OriginKind kind, Str name)
{
    const Symbol *knob = config_intern_symbol(loader->interpreter->config, name);
    const Assignment *assignment = assignment_table_get_latest(loader->interpreter->table, knob);
    return (IncludeRequest){.origin = {.kind = kind,
                                       .statement = assignment ? assignment->statement : nullptr,
                                       .is_emitted = !loader->is_drop_in},
                            .span = interpreter_get_knob_span(loader->interpreter, knob),
                            .is_optional = !loader->is_required};
}

static void read_required_flag(LocalLoader *loader)
{
    Interpreter *interpreter = loader->interpreter;
    Str name = STR("REQUIRE_LOCAL_CONFIG_FILE");
    Str text;
    bool is_known = expand_knob(interpreter, name, QUERY_TEXT, &text);
    loader->is_required = is_known || !interpreter->config->options.allow_unknown_values;
    if (!is_known || !text.len)
        return;
    char first = lowercase_char(text.ptr[0]);
    if (first == 't' || first == 'f') {
        loader->is_required = first == 't';
        return;
    }
    NumberResult number =
        number_read(interpreter->arena, &interpreter->config->options.release, text, AD_BOOL);
    loader->is_required = number_is_valid(&number) && number.value.boolean;
    if (!number_is_valid(&number))
        interpreter_report_error(
            interpreter, "bad-type",
            interpreter_get_knob_span(interpreter, config_intern_symbol(interpreter->config, name)),
            "REQUIRE_LOCAL_CONFIG_FILE must be true or false, not `%.*s`",
            STR_ARG(format_excerpt(interpreter->arena, text)));
}

/* A compiled pattern and its cached result for each name, shared by all tables. */
typedef struct {
    Regex *regex;
    Map match_results;
} ExclusionFilter;

/* NULL excludes nothing. */
static ExclusionFilter *read_exclusion(Interpreter *interpreter)
{
    Str name = STR("LOCAL_CONFIG_DIR_EXCLUDE_REGEXP");
    Str pattern;
    Str error_message = {};
    if (!expand_knob(interpreter, name, QUERY_TEXT, &pattern) || !pattern.len)
        return nullptr;
    ExclusionFilter *exclusion = map_get(&interpreter->config->exclusions, pattern);
    Regex *regex = exclusion ? exclusion->regex
                             : regex_compile_for_names(interpreter->arena, pattern, &error_message);
    if (!regex) {
        interpreter_report_error(
            interpreter, "syntax",
            interpreter_get_knob_span(interpreter, config_intern_symbol(interpreter->config, name)),
            "%s is not a regular expression: %.*s", name.ptr, STR_ARG(error_message));
    } else if (!exclusion) {
        exclusion = NEW(interpreter->arena, ExclusionFilter);
        *exclusion =
            (ExclusionFilter){regex, {.arena = interpreter->arena, .is_case_sensitive = true}};
        map_put(&interpreter->config->exclusions, pattern, exclusion);
    }
    return exclusion;
}

static bool is_excluded(Interpreter *interpreter, ExclusionFilter *exclusion, Str name, Span span)
{
    static const RegexResult results[] = {REGEX_NO_MATCH, REGEX_MATCH, REGEX_ABORTED};
    if (!exclusion)
        return false;
    MapEntry *cached = map_ensure_entry(&exclusion->match_results, name);
    if (!cached->value)
        cached->value = (void *)&results[regex_match(exclusion->regex, name, 0)];
    RegexResult result = *(const RegexResult *)cached->value;
    Str failure = result == REGEX_ABORTED ? regex_get_error(exclusion->regex) : (Str){};
    if (failure.ptr)
        interpreter_report_error(
            interpreter, "syntax", span,
            "LOCAL_CONFIG_DIR_EXCLUDE_REGEXP cannot be matched with `%.*s`: %s", STR_ARG(name),
            failure.ptr);
    else if (result == REGEX_ABORTED)
        interpreter_report_error(
            interpreter, "limit", span,
            "LOCAL_CONFIG_DIR_EXCLUDE_REGEXP exceeds the limit on backtracking for `%.*s`",
            STR_ARG(name));
    return result != REGEX_NO_MATCH;
}

static void report_directory_error(Interpreter *interpreter, ResolvedPath directory,
                                   const IncludeRequest *request, int error)
{
    if (error == SOURCE_ERROR_UNMAPPED) {
        interpreter_report_unmapped(interpreter, directory.path, request);
    } else if (error != ENOENT && error != ENOTDIR) {
        interpreter_report_error(interpreter,
                                 directory.is_from_command_line ? RULE_IO : "include-missing",
                                 request->span, "cannot list `%.*s`: %s",
                                 STR_ARG(request->written_path), strerror(error));
    } else if (!request->span.source || directory.error) {
        return;
    } else if (config_allows_missing_sources(interpreter->config)) {
        interpreter->table->is_incomplete = true;
    } else {
        findings_add(&interpreter->table->findings, SEVERITY_WARNING, "include-missing",
                     request->span, "`%.*s` is not a directory, and HTCondor silently skips it",
                     STR_ARG(request->written_path));
    }
}

static bool has_read_directory(const LocalLoader *loader, Str path)
{
    VEC_EACH (read_path, &loader->directories_read)
        if (str_equal(*read_path, path))
            return true;
    return false;
}

static void read_directory(LocalLoader *loader, ResolvedPath directory, IncludeRequest request)
{
    Interpreter *interpreter = loader->interpreter;
    StrVec names;
    int error = source_manager_list_directory(interpreter->source_manager, interpreter->arena,
                                              directory, &names);
    if (error)
        report_directory_error(interpreter, directory, &request, error);
    if (loader->is_drop_in && !error && has_read_directory(loader, directory.path))
        drop_in_check_repeated_directory(interpreter, request.written_path);
    VEC_PUSH(interpreter->arena, &loader->directories_read, directory.path);
    if (loader->is_drop_in && drop_in_is_in_directory(interpreter, directory))
        names_insert_sorted(
            interpreter->arena, &names,
            path_get_basename(source_manager_get_options(interpreter->source_manager)->output));
    ExclusionFilter *exclusion = names.count ? read_exclusion(interpreter) : nullptr;
    request.written_path = (Str){};
    VEC_EACH (name, &names) {
        if (interpreter->config->remaining_budget < 0 ||
            is_excluded(interpreter, exclusion, *name, request.span))
            continue;
        ResolvedPath location = resolve_child_path(interpreter->arena, directory, *name);
        /* HTCondor counts a local file as one level below the root. */
        interpreter->depth = 1;
        interpreter_run_path(interpreter, location, request);
    }
}

/* Reads the whole list if it is not the one that was followed last. */
static void read_local_directories(LocalLoader *loader)
{
    Interpreter *interpreter = loader->interpreter;
    Str list;
    if (!expand_knob(interpreter, STR("LOCAL_CONFIG_DIR"), QUERY_TEXT, &list) ||
        str_equal(list, loader->directories))
        return;
    loader->directories = list;
    read_required_flag(loader);
    IncludeRequest request =
        make_include_request(loader, ORIGIN_LOCAL_DIR, STR("LOCAL_CONFIG_DIR"));
    while (source_list_next_path(interpreter->config, &list, &request.written_path))
        read_directory(loader,
                       source_manager_resolve_path(interpreter->source_manager, interpreter->arena,
                                                   request.written_path),
                       request);
}

/* Replaces the list if its value changed and is not empty. */
static bool refresh_file_list(LocalLoader *loader)
{
    Str list;
    LoadQueryKind kind = loader->is_required ? QUERY_TEXT : QUERY_OPTIONAL_FILES;
    if (!expand_knob(loader->interpreter, STR("LOCAL_CONFIG_FILE"), kind, &list) || !list.len ||
        str_equal(list, loader->files))
        return false;
    loader->files = list;
    return true;
}

static StrVec list_unread_files(LocalLoader *loader)
{
    StrVec entries = {};
    Str list = loader->files;
    bool is_command = str_has_char(list, '|');
    for (Str entry = str_trim(list);
         is_command ? entry.len > 0
                    : source_list_next_path(loader->interpreter->config, &list, &entry);
         entry.len = 0)
        if (!map_get(&loader->files_read, entry))
            VEC_PUSH(loader->interpreter->arena, &entries, entry);
    return entries;
}

static void read_local_files(LocalLoader *loader)
{
    Interpreter *interpreter = loader->interpreter;
    read_required_flag(loader);
    StrVec entries = refresh_file_list(loader) ? list_unread_files(loader) : (StrVec){};
    for (size_t next = 0; next < entries.count && interpreter->config->remaining_budget >= 0;) {
        IncludeRequest request =
            make_include_request(loader, ORIGIN_LOCAL_FILE, STR("LOCAL_CONFIG_FILE"));
        Str entry = request.written_path = entries.items[next++];
        size_t assignments = interpreter->table->assignments.count;
        map_add(&loader->files_read, entry);
        interpreter->depth = 1;
        if (str_has_char(entry, '|'))
            interpreter_run_command(
                interpreter, str_slice(entry, 0, entry.len - str_has_suffix(entry, STR("|"))),
                request, STATUS_IS_FATAL);
        else
            interpreter_run_path(
                interpreter,
                source_manager_resolve_path(interpreter->source_manager, interpreter->arena, entry),
                request);
        if (assignments != interpreter->table->assignments.count && refresh_file_list(loader)) {
            entries = list_unread_files(loader);
            next = 0;
        }
    }
}

bool local_find_root(SourceManager *manager, Arena *arena, Str input, ResolvedPath *location)
{
    *location = source_manager_resolve_input(manager, arena, input);
    FileProvider *provider = source_manager_get_options(manager)->provider;
    if (str_equal(input, STR("-")) || !provider_is_directory(provider, arena, location->path))
        return true;
    ResolvedPath root = source_manager_resolve_input(
        manager, arena, path_join(arena, location->path, STR("condor_config")));
    bool exists = provider_has_path(provider, arena, root.path);
    *location = exists ? root : *location;
    return exists;
}

static bool is_input(const LocalLoader *loader, Str path)
{
    const Interpreter *interpreter = loader->interpreter;
    VEC_EACH (input, &loader->inputs)
        if (str_equal(source_manager_resolve_input(interpreter->source_manager, interpreter->arena,
                                                   *input)
                          .path,
                      path))
            return true;
    return false;
}

/* Reads an input directory that has no condor_config. If none of its own files is a source, its
 * config.d is read instead. */
static void read_input_directory(LocalLoader *loader, ResolvedPath directory,
                                 IncludeRequest request)
{
    Interpreter *interpreter = loader->interpreter;
    size_t origin_count = interpreter->table->origins.count;
    read_directory(loader, directory, request);
    ResolvedPath nested = resolve_child_path(interpreter->arena, directory, STR("config.d"));
    StrVec names;
    int error = source_manager_list_directory(interpreter->source_manager, interpreter->arena,
                                              nested, &names);
    bool is_empty = error ? error == ENOENT || error == ENOTDIR : !names.count;
    if (is_empty || is_input(loader, nested.path))
        return;
    request.written_path = path_join(interpreter->arena, request.written_path, STR("config.d"));
    if (interpreter->table->origins.count == origin_count)
        read_directory(loader, nested, request);
    else
        VEC_PUSH(interpreter->arena, &loader->nested_directories, nested.path);
}

/* Reports each of `nested_directories` that no source named. Its order relative to the files beside
 * it is unknown, so it cannot be read implicitly. */
static void report_skipped_directories(LocalLoader *loader)
{
    VEC_EACH (nested, &loader->nested_directories) {
        if (!has_read_directory(loader, *nested) && !loader->interpreter->table->is_incomplete)
            finding_add_help(
                interpreter_report_error(loader->interpreter, RULE_IO, (Span){},
                                         "%.*s was not read: no input or LOCAL_CONFIG_DIR names it",
                                         STR_ARG(*nested)),
                "name it as an input, before or after the files beside it");
    }
}

static void read_input(LocalLoader *loader, Str input, bool is_written)
{
    Interpreter *interpreter = loader->interpreter;
    IncludeRequest request = {.origin = {.kind = ORIGIN_INPUT, .is_emitted = is_written},
                              .written_path = input};
    ResolvedPath location;
    interpreter->depth = 1;
    if (local_find_root(interpreter->source_manager, interpreter->arena, input, &location))
        interpreter_run_path(interpreter, location, request);
    else
        read_input_directory(loader, location, request);
}

void local_read_drop_in(Interpreter *interpreter, bool is_written)
{
    LocalLoader loader = {.interpreter = interpreter,
                          .inputs =
                              source_manager_get_options(interpreter->source_manager)->inputs};
    VEC_EACH (input, &loader.inputs)
        read_input(&loader, *input, is_written);
    report_skipped_directories(&loader);
}

static void read_inputs(LocalLoader *loader)
{
    AssignmentTable *table = loader->interpreter->table;
    VEC_EACH (input, &loader->inputs) {
        read_input(loader, *input, true);
        read_local_files(loader);
        read_local_directories(loader);
    }
    table->inputs_end = (uint32_t)table->assignments.count;
    report_skipped_directories(loader);
}

void local_read_sources(Interpreter *interpreter, StrVec inputs)
{
    const DropInState *drop_in = &interpreter->drop_in;
    LocalLoader loader = {.interpreter = interpreter,
                          .inputs = inputs,
                          .is_drop_in = interpreter->config->is_drop_in,
                          .files_read = {.arena = interpreter->arena, .is_case_sensitive = true}};
    read_local_directories(&loader);
    if (loader.is_drop_in && drop_in->position.kind == POSITION_DEFAULT)
        drop_in_read_inputs(interpreter);
    read_local_files(&loader);
    read_local_directories(&loader);
    if (!loader.is_drop_in)
        read_inputs(&loader);
    else if (!drop_in->has_read_inputs) /* only the inputs had led the tree to their position */
        drop_in_read_inputs(interpreter);
}
