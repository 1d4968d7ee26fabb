/* Which files are read, and how they are found. */
#include "base/file.h"
#include "lint/rules/checks.h"

DEFINE_RULE(INCLUDE_MISSING, FILES, 10, "include-missing", AS_ERROR, NO_FIX,
            "a file that the configuration names cannot be read",
            "A missing `include` or `LOCAL_CONFIG_FILE` stops every daemon and tool. A missing "
            "`LOCAL_CONFIG_DIR` is silently skipped, and is a warning. Write `include ifexist` "
            "for a file that only some hosts have.",
            "", "include : $(CONFIG_ROOT)/site.conf\n",
            "include ifexist : $(CONFIG_ROOT)/site.conf\n");

DEFINE_RULE(BYTE_ORDER_MARK, FILES, 20, "byte-order-mark", AS_ERROR, WITH_FIX,
            "a file starts with a byte-order mark",
            "Some editors put these three invisible bytes at the start of a UTF-8 file. HTCondor "
            "reads them as part of a name, even before a comment, and no daemon or tool starts. "
            "Without `--native`, macroc accepts the mark.",
            "--native",
            "\xef\xbb\xbf"
            "CONDOR_HOST = cm.example.org\n",
            "CONDOR_HOST = cm.example.org\n");

DEFINE_RULE(ENCODING, FILES, 30, "encoding", AS_ERROR, NO_FIX,
            "a file is UTF-16, contains a NUL byte, or has no newlines",
            "HTCondor reads bytes. At a NUL it drops the rest of the line and joins the next, and "
            "it reads a UTF-16 file as empty or as garbage. A carriage return alone ends no "
            "line. Save the file as UTF-8, with LF or CRLF newlines.",
            "",
            "\xff\xfe"
            "CONDOR_HOST = cm.example.org\n",
            "CONDOR_HOST = cm.example.org\n");

DEFINE_RULE(STRAY_FILE, FILES, 40, "stray-file", AS_WARNING, NO_FIX,
            "a backup, a template or a README is read as configuration",
            "`LOCAL_CONFIG_DIR` skips only a few kinds of names, such as `*~` and `*.rpmsave`. A "
            "`*.bak` or `*.orig` is read after the file that it copies, and brings the old "
            "settings back.",
            "",
            "LOCAL_CONFIG_DIR = $(CONFIG_ROOT)/config.d\n"
            "==> config.d/10-pool <==\nCONDOR_HOST = cm.example.org\n"
            "==> config.d/10-pool.orig <==\nCONDOR_HOST = old.example.org\n",
            "LOCAL_CONFIG_DIR = $(CONFIG_ROOT)/config.d\n"
            "==> config.d/10-pool <==\nCONDOR_HOST = cm.example.org\n",
            ON_CONFIG(10, check_files));

DEFINE_RULE(RELATIVE_PATH, FILES, 50, "relative-path", AS_NOTE, NO_FIX,
            "a source's path depends on the working directory",
            "HTCondor takes a relative path from the directory of each process, not from the file "
            "that names it. Daemons and tools then read different files, or none.",
            "", "include ifexist : site.conf\n", "include ifexist : $(CONFIG_ROOT)/site.conf\n");

static bool is_command_line_input(const Lint *lint, Str name)
{
    VEC_EACH (input, &source_manager_get_options(lint->config->options.source_manager)->inputs)
        if (str_equal(path_get_basename(*input), name))
            return true;
    return false;
}

bool is_stray_origin(const Lint *lint, const Origin *origin)
{
    if (origin->kind != ORIGIN_LOCAL_DIR && origin->kind != ORIGIN_INPUT)
        return false;
    Str name = path_get_basename(origin->label);
    Str extension = str_skip(name, str_find_last_char(name, '.'));
    bool is_stray =
        str_has_prefix_nocase(name, STR("README")) ||
        (extension.len && !str_equal(extension, STR(".conf")) &&
         is_word_in_list(extension, ".bak .backup .orig .old .save .disabled .off .rej .swp "
                                    ".tmp .dpkg-new .dpkg-bak .ucf-old .ucf-new .ucf-dist "
                                    ".rpmorig .j2 .jinja2 .erb .epp"));
    return is_stray && (origin->kind == ORIGIN_LOCAL_DIR || !is_command_line_input(lint, name));
}

static void report_extension(Lint *lint, Span span, const char *description, Edit edit)
{
    Finding *finding =
        lint_report_finding(lint, RULE_NEEDS_COMPILE, span, "only macroc accepts %s", description);
    finding_add_note(finding, NO_SPAN, "a daemon that reads this file itself does not start");
    finding_add_edit(finding, edit.span, edit.replacement, true);
}

static void check_extensions(Lint *lint, const Origin *origin)
{
    const Source *source = &origin->file->source;
    uint32_t end = (uint32_t)source->text.len;
    if (origin->is_extension && origin->statement && !origin->parent->is_extension)
        report_extension(lint, origin->statement->span,
                         str_printf(lint->arena, "the template `%.*s`", STR_ARG(origin->label)).ptr,
                         (Edit){});
    if (origin->kind == ORIGIN_USE)
        return;
    if (origin->file->has_byte_order_mark)
        report_extension(lint, (Span){source, 0, 0}, "a byte-order mark",
                         (Edit){{source, 0, 3}, STR("")});
    if (origin->file->indented_last_line.source)
        report_extension(
            lint, origin->file->indented_last_line, "an indented last line with no newline",
            (Edit){{source, end, end}, str_has_char(source->text, '\r') ? STR("\r\n") : STR("\n")});
}

static void check_path(Lint *lint, Span span, Str path)
{
    bool is_windows = path.len > 1 && (path.ptr[1] == ':' || path.ptr[0] == '\\');
    if (!path.len || path.ptr[0] == '/' || path.ptr[0] == '$' || is_windows)
        return;
    Finding *finding = lint_report_finding(
        lint, RULE_RELATIVE_PATH, span,
        "`%s` is resolved against the working directory of each daemon and tool",
        lint_quote_text(lint, path));
    finding_add_help(finding, "start it with `$(CONFIG_ROOT)/`, the directory of the root file");
}

static void check_local_paths(Lint *lint, Str knob)
{
    const Assignment *latest =
        lint_get_last_assignment(lint, config_find_symbol(lint->config, knob));
    if (!latest || str_has_char(latest->statement->value, '|'))
        return;
    Str rest = latest->statement->value;
    for (Str path; str_next_item(&rest, &path);) {
        size_t at = (size_t)(path.ptr - latest->statement->value.ptr);
        check_path(lint, statement_get_value_span(latest->statement, at, at + path.len), path);
    }
}

/* The host's names are found only after the root file has been read. */
static void check_early_host_name(Lint *lint, const Statement *statement)
{
    Str rest = statement->value;
    for (Reference reference; reference_find_next_nested(&rest, &reference);) {
        if (!name_is_in_class(reference.name, CLASS_HOST_NAME) ||
            lint_get_name_uses(lint, reference.name) & NAME_USE_ASSIGNED)
            continue;
        size_t at = (size_t)(reference.text.ptr - statement->value.ptr);
        Finding *finding = lint_report_finding(
            lint, RULE_NO_EFFECT, statement_get_value_span(statement, at, at + reference.text.len),
            "`%.*s` is still empty while the root file is read", STR_ARG(reference.text));
        finding_add_help(finding,
                         "move this to a file of LOCAL_CONFIG_DIR, or use LOCAL_CONFIG_FILE");
    }
}

static void check_directives(Lint *lint, const Origin *origin)
{
    bool is_early = origin->root->kind == ORIGIN_ROOT;
    if (!is_early && lint->for_compile)
        return;
    VEC_EACH (statement, &origin->file->statements) {
        bool is_include = statement->kind == STATEMENT_INCLUDE;
        if (is_early &&
            (is_include || statement->kind == STATEMENT_IF || statement->kind == STATEMENT_ELIF))
            check_early_host_name(lint, statement);
        if (is_include && !str_has_char(statement->value, '|') &&
            (!statement_get_qualifier(statement).len ||
             is_word_in_list(statement_get_qualifier(statement), "ifexist ifexists")))
            check_path(lint, statement_get_value_span(statement, 0, STR_NONE), statement->value);
    }
}

void check_files(Lint *lint)
{
    for (size_t i = 0; i < lint->files.count; i++) {
        const Origin *origin = lint->files.entries[i].value;
        const Source *source = &origin->file->source;
        if (is_stray_origin(lint, origin)) {
            Finding *finding = lint_report_finding(
                lint, RULE_STRAY_FILE, (Span){source, 0, 0}, "HTCondor reads `%s` as configuration",
                lint_quote_text(lint, path_get_basename(origin->label)));
            finding_add_help(
                finding, "move it out of the directory, or add to LOCAL_CONFIG_DIR_EXCLUDE_REGEXP");
        }
        if (!lint->for_compile && !lint->config->native)
            check_extensions(lint, origin);
        if (source->kind != SOURCE_TEMPLATE)
            check_directives(lint, origin);
    }
    if (!lint->for_compile) {
        check_local_paths(lint, STR("LOCAL_CONFIG_FILE"));
        check_local_paths(lint, STR("LOCAL_CONFIG_DIR"));
    }
}
