/* Executes the templates of a `use`. */
#include "base/file.h"
#include "load/interpreter.h"
#include "load/template.h"

static void parse_template(Interpreter *interpreter, Str text, Span use_span,
                           const ConfigFile *site_template, Origin *origin)
{
    ConfigFile *file = NEW(interpreter->arena, ConfigFile);
    /* A site's template is an editable file, so findings are located in it. */
    file->source = site_template ? site_template->source
                                 : (Source){.kind = SOURCE_TEMPLATE,
                                            .name = origin->label,
                                            .use_span = use_span,
                                            .mode = 0644};
    if (site_template && !str_equal(text, site_template->source.text))
        file->source.kind = SOURCE_STREAM;
    if (site_template && use_span.source)
        file->source.mode &= span_get_outside_templates(use_span).source->mode;
    file->source.text = text;
    config_file_parse(interpreter->arena, file, false);
    origin->file = file;
}

/* Reports an error and returns true if the target release has no table and `template` has changed
 * between releases, so that its text is unknown. Lint goes on with the nearest release's text. */
static bool reject_unknown_revision(Interpreter *interpreter, const Template *template,
                                    Span use_span)
{
    const ConfigOptions *options = &interpreter->config->options;
    /* A default AUTO_USE_ knob has no statement, and the site has not asked for its template. */
    if (!template->varies_by_release || release_has_exact_table(&options->release) ||
        options->allow_unknown_values || !use_span.source)
        return false;
    Finding *finding = findings_add(
        &interpreter->table->findings, SEVERITY_ERROR, RULE_UNKNOWN_RELEASE,
        span_get_outside_templates(use_span),
        "`%.*s : %.*s` differs between releases, and macroc has no table for HTCondor %d.%d.%d",
        STR_ARG(template->category), STR_ARG(template->name),
        VERSION_ARG(options->release.version));
    finding_add_help(finding, RELEASE_IMPORT_HELP);
    interpreter->table->is_incomplete = true;
    return true;
}

bool interpreter_run_template(Interpreter *interpreter, Str category, Str name, Str arguments,
                              Origin origin)
{
    Config *config = interpreter->config;
    Template template;
    const ConfigFile *site_template = nullptr;
    TemplateOwner owner =
        config_find_template(config, interpreter->arena, category, name, &template, &site_template);
    if (!name.len || owner == TEMPLATE_NONE)
        return false;
    Span use_span = origin.statement ? origin.statement->span : (Span){};
    if (!origin.label.len)
        origin.label = STR_JOIN(interpreter->arena, template.category, STR(":"), template.name);
    origin.is_extension = owner == TEMPLATE_EXTENSION;
    if (site_template && site_template->error) {
        interpreter_report_error(interpreter, RULE_IO, use_span, "cannot read %.*s: %s",
                                 STR_ARG(site_template->source.name),
                                 file_describe_error(site_template->error));
        interpreter->table->is_incomplete = true;
        return true;
    }
    if (reject_unknown_revision(interpreter, &template, use_span) ||
        !interpreter_check_depth(interpreter, use_span))
        return true;
    ArenaMark mark = arena_get_mark(config->temporary_arena);
    Str text;
    const char *limit = template_substitute_arguments(
        config->temporary_arena, &config->options.release, template.text, arguments, &text);
    text = limit ? STR("") : arena_copy(interpreter->arena, text);
    arena_rewind(config->temporary_arena, mark);
    charge_budget(&config->remaining_budget,
                  limit ? 64 << 20 : (int64_t)(8 * text.len + sizeof(ConfigFile)));
    if (limit) {
        interpreter_report_error(
            interpreter, "limit", use_span,
            "substituting these arguments does not terminate, or exceeds the limit of 16 MiB for a "
            "value; does one contain its own $(1)?");
        return true;
    }
    parse_template(interpreter, text, use_span, site_template, &origin);
    interpreter_run_file(interpreter, origin);
    return true;
}

static void report_unknown_template(Interpreter *interpreter, const Statement *statement,
                                    Str category, Str name)
{
    Config *config = interpreter->config;
    const Release *release = &config->options.release;
    size_t start = (size_t)(name.ptr - statement->value.ptr);
    Finding *finding =
        interpreter_report_error(interpreter, "unknown-template",
                                 statement_get_value_span(statement, start, start + name.len),
                                 "HTCondor %d.%d.%d has no template `%.*s : %.*s`",
                                 VERSION_ARG(release_get_table_version(release)), STR_ARG(category),
                                 STR_ARG(format_excerpt(interpreter->arena, name)));
    bool may_be_newer = !release_has_exact_table(release) &&
                        release_may_have_newer_names(release) && is_knob_name(name) &&
                        !str_equal_nocase(category, STR("MACROC"));
    if (!release_has_exact_table(release))
        finding_add_note(finding, (Span){},
                         "macroc has no table for the target, %d.%d.%d: " RELEASE_IMPORT_HELP,
                         VERSION_ARG(release->version));
    if (may_be_newer && config->options.allow_unknown_values)
        finding->severity = SEVERITY_WARNING;
    Str similar = config_suggest_template(config, interpreter->arena, category, name);
    if (str_has_prefix(name, STR("#")))
        finding_add_help(finding, "a comment needs a line of its own");
    else if (similar.len)
        finding_add_help(finding, "did you mean `use %.*s`?", STR_ARG(similar));
    interpreter->table->is_incomplete |= !str_has_prefix(name, STR("#"));
}

void interpreter_run_use(Interpreter *interpreter, const Statement *statement, const Origin *origin)
{
    Str category;
    LoadQuery query = {QUERY_TEXT, statement_get_qualifier(statement), statement->span, nullptr};
    if (!interpreter_expand_text(interpreter, query, "this category", &category))
        return;
    category = str_trim(category);
    if (!category.len) {
        interpreter_report_error(interpreter, "syntax", statement->span,
                                 "`use` needs a category before the `:`");
        return;
    }
    Origin use_origin = {.kind = ORIGIN_USE, .parent = origin, .statement = statement};
    TemplateCall call = {};
    for (Str rest = statement->value; template_parse_next_call(&rest, &call);) {
        if (!interpreter_run_template(interpreter, category, call.name, call.arguments,
                                      use_origin)) {
            report_unknown_template(interpreter, statement, category, call.name);
            return;
        }
        if (interpreter->is_unwinding || interpreter->has_failed ||
            interpreter->config->remaining_budget < 0)
            return;
    }
}
