/* Imports the built-in tables of a condor_config_val, by querying it with no configuration
 * loaded. */
#include "base/process.h"
#include "release/pattern.h"
#include "release/release_file.h"

/* Predefined from the host or the process, whether or not this host has them. */
static const char predefined[] =
    "ARCH CondorIsAdmin CONDOR_VERSION CONFIG_ROOT DETECTED_CORES DETECTED_CPUS DETECTED_MEMORY "
    "DETECTED_PHYSICAL_CPUS FULL_HOSTNAME HOSTNAME IP_ADDRESS IP_ADDRESS_IS_IPV6 IPV4_ADDRESS "
    "IPV6_ADDRESS LOCALNAME SUBSYSTEM TILDE USERNAME";

/* The tool cannot list its categories. */
static const char categories[] = "EXPERIMENTAL FEATURE POLICY ROLE SECURITY UPGRADE";

typedef struct {
    Arena *arena;
    Str program;
    Findings *findings;
    char *environment[4];
    ReleaseDraft draft;
    bool has_failed;
} ReleaseImport;

/* Sets only the variables needed to start: a _CONDOR_ variable would be mistaken for a default. */
static void set_environment(ReleaseImport *import)
{
    static const char *const inherited[] = {"PATH", "LD_LIBRARY_PATH"};
    char **next = import->environment;
    *next++ = arena_copy_c_string(import->arena, STR("CONDOR_CONFIG=ONLY_ENV"));
    for (size_t i = 0; i < COUNT(inherited); i++) {
        const char *value = getenv(inherited[i]);
        if (value)
            *next++ = arena_copy_c_string(import->arena,
                                          str_printf(import->arena, "%s=%s", inherited[i], value));
    }
}

static Finding *report_import_error(ReleaseImport *import, Str arguments, Str cause)
{
    import->has_failed = true;
    return findings_add(import->findings, SEVERITY_ERROR, RULE_IO, (Span){},
                        "cannot import a release: `%.*s %.*s` %.*s", STR_ARG(import->program),
                        STR_ARG(arguments), STR_ARG(cause));
}

/* Returns the output; empty if the tool prints "Not defined", and after any failure. */
static Str run_config_val(ReleaseImport *import, Str arguments)
{
    if (import->has_failed)
        return STR("");
    Command command = {.environment = import->environment, .output_limit = 4 << 20};
    VEC_PUSH(import->arena, &command.argv, import->program);
    for (Str rest = arguments, argument; str_next_item(&rest, &argument);)
        VEC_PUSH(import->arena, &command.argv, argument);
    ProcessResult result = process_run(import->arena, &command);
    if (result.termination == PROCESS_EXITED && result.code <= 1 &&
        str_find(result.err, STR("Not defined")) != STR_NONE)
        return STR("");
    if (process_has_succeeded(&result))
        return result.out;
    Finding *finding = report_import_error(import, arguments,
                                           process_describe_termination(import->arena, &result));
    if (result.err.len)
        finding_add_note(finding, (Span){}, "it said: %.*s",
                         STR_ARG(format_excerpt(import->arena, str_trim(result.err))));
    if (result.termination == PROCESS_NOT_STARTED)
        finding_add_help(finding, "put condor_config_val on PATH, or name it in CONDOR_CONFIG_VAL");
    return STR("");
}

static void import_version(ReleaseImport *import)
{
    Str output = run_config_val(import, STR("-version")), label, number;
    if (!(str_next_item(&output, &label) && str_equal(label, STR("$CondorVersion:")) &&
          str_next_item(&output, &number) && version_parse(number, &import->draft.version)) &&
        !import->has_failed)
        report_import_error(import, STR("-version"), STR("printed no HTCondor release number"));
}

/* Consumes the lines up to `last`, and returns them without the tool's indentation. */
static Str consume_indented_lines(Arena *arena, Str *rest, Str indentation, Str terminator)
{
    Buf text = {.arena = arena};
    for (Str line; rest->len;) {
        str_split_first(rest, '\n', &line);
        if (terminator.len && str_equal(line, terminator))
            break;
        buf_add(&text, str_skip(line, str_has_prefix(line, indentation) ? indentation.len : 0));
        buf_add_char(&text, '\n');
    }
    return buf_finish(&text);
}

static Str strip_newline(Str text)
{
    return str_slice(text, 0, text.len - str_has_suffix(text, STR("\n")));
}

/* Returns true if `text` starts with a dump entry: `NAME = value` and a ` # at:` line, or the first
 * line of a `NAME @=end` block. */
static bool starts_with_entry(Str text)
{
    Str line, name;
    str_split_first(&text, '\n', &line);
    str_split_first(&line, ' ', &name);
    return name.len && (str_has_prefix(line, STR("@=end")) ||
                        (str_has_prefix(line, STR("=")) && str_has_prefix(text, STR(" # at: "))));
}

/* Consumes the comments between a dump entry and the next, and returns true if they show a default.
 * ` # expanded:` and ` # default:` may continue over several lines. A name that the table lists
 * with no default at all, which is not the same as an empty one, has no ` # default:`. */
static bool consume_comments(Str *rest)
{
    bool has_default = false, is_detected = false;
    for (Str line; rest->len && !starts_with_entry(*rest);) {
        str_split_first(rest, '\n', &line);
        has_default |= str_has_prefix(line, STR(" # default:"));
        is_detected |= str_has_prefix(line, STR(" # at: <Detected>"));
    }
    return has_default && !is_detected;
}

/* A daemon's dump shows its prefixed defaults in place of the plain ones. */
static void import_dump(ReleaseImport *import, Str subsystem)
{
    Str rest = run_config_val(
        import, str_printf(import->arena, "-dump -verbose -subsystem %.*s", STR_ARG(subsystem)));
    for (Str line, name; rest.len;) {
        str_split_first(&rest, '\n', &line);
        str_split_first(&line, ' ', &name);
        bool is_multiline = str_has_prefix(line, STR("@="));
        if (is_multiline)
            consume_indented_lines(import->arena, &rest, STR(""),
                                   str_printf(import->arena, "@%.*s", STR_ARG(str_skip(line, 2))));
        else if (!str_has_prefix(line, STR("=")))
            continue;
        if (!consume_comments(&rest) || list_has_item(str_from_c(predefined), name) ||
            map_get(&import->draft.defaults, name))
            continue;
        Str text = str_skip(line, 2);
        /* The dump replaces the indentation of a block; -raw preserves it. */
        if (is_multiline)
            text = strip_newline(
                run_config_val(import, str_printf(import->arena, "-subsystem %.*s -raw %.*s",
                                                  STR_ARG(subsystem), STR_ARG(name))));
        draft_put_entry(&import->draft.defaults, name, text);
    }
}

static void import_prefixed_default(ReleaseImport *import, Str name)
{
    if (!str_has_char(name, '.') || map_get(&import->draft.defaults, name))
        return;
    Str output = run_config_val(import, str_printf(import->arena, "-raw %.*s", STR_ARG(name)));
    if (output.len)
        draft_put_entry(&import->draft.defaults, name, strip_newline(output));
}

/* No dump shows a prefixed default whose plain name is not in the table. So this queries the
 * built-in ones, and for those that defaults refer to. */
static void import_hidden_defaults(ReleaseImport *import)
{
    Release newest = release_get_newest();
    for (size_t i = 0; i < release_count_builtins(&newest); i++)
        import_prefixed_default(import, release_get_builtin(&newest, i).name);
    for (size_t i = 0; i < import->draft.defaults.count; i++) {
        const DraftEntry *entry = import->draft.defaults.entries[i].value;
        for (Str rest = entry->text, name; find_next_referenced_name(&rest, &name);)
            import_prefixed_default(import, name);
    }
}

static Str run_use_query(ReleaseImport *import, Str template_name)
{
    Str output =
            run_config_val(import, str_printf(import->arena, "use %.*s", STR_ARG(template_name))),
        heading;
    str_split_first(&output, '\n', &heading);
    return output;
}

static void import_templates(ReleaseImport *import, Str category)
{
    for (Str names = run_use_query(import, category), name; str_next_item(&names, &name);) {
        Str full = STR_JOIN(import->arena, category, STR(":"), name);
        Str body = run_use_query(import, full);
        draft_put_entry(&import->draft.templates, full,
                        consume_indented_lines(import->arena, &body, STR("\t"), STR("")));
    }
}

bool release_import(Arena *arena, Str program, Findings *findings, Str *text)
{
    ReleaseImport import = {.arena = arena, .program = program, .findings = findings};
    import.draft = draft_create(arena);
    set_environment(&import);
    import_version(&import);
    for (Str rest = get_subsystem_names(), subsystem; str_next_item(&rest, &subsystem);)
        import_dump(&import, subsystem);
    if (!import.draft.defaults.count && !import.has_failed)
        report_import_error(&import, STR("-dump -verbose"), STR("listed no defaults"));
    import_hidden_defaults(&import);
    for (Str rest = str_from_c(categories), category; str_next_item(&rest, &category);)
        import_templates(&import, category);
    if (!import.draft.templates.count && !import.has_failed)
        report_import_error(&import, STR("use ROLE"), STR("listed no templates"));
    if (!import.has_failed)
        *text = release_file_format(arena, &import.draft);
    return !import.has_failed;
}
