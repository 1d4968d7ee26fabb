/* macroc explain: why a knob has its value. */
#include "driver/command.h"
#include "driver/target.h"
#include "load/privacy.h"
#include "report/explain.h"
#include "resolve/resolve.h"

/* Returns the view that `options` and the prefix of `*name` select, and removes that prefix:
 * STARTD.START is START in the startd's view. */
static View *choose_view(Config *config, const Options *options, Str *name)
{
    Str subsystem = options->subsystem, local_name = options->local_name, prefix, rest;
    if (name_split_prefix(*name, &prefix, &rest) && rest.len) {
        *(config_intern_prefix(config, prefix)->is_subsystem ? &subsystem : &local_name) = prefix;
        *name = rest;
    }
    return config_get_view_by_name(config, subsystem.len ? subsystem : STR("TOOL"), local_name);
}

static void report_unknown_knob(Invocation *invocation, const Explanation *explanation)
{
    Finding *finding = findings_add(&invocation->findings, SEVERITY_ERROR, "undefined-knob",
                                    (Span){}, "nothing sets %.*s, and HTCondor has no such knob",
                                    STR_ARG(explanation->symbol->name));
    if (explanation->similar.count)
        finding_add_help(finding, "the nearest %s %.*s",
                         explanation->similar.count == 1 ? "name is" : "names are",
                         STR_ARG(format_list(invocation->arena, &explanation->similar, SIZE_MAX)));
}

/* Returns the explanation without the private inputs of `config`, or NULL if it has none. */
static const Explanation *explain_public(const Target *target, const Config *config)
{
    const Invocation *invocation = target->invocation;
    if (!config_has_private_input(config))
        return nullptr;
    Arena *arena = invocation->arena;
    Config *public_config = target_load_public_config(target, config);
    Str name = invocation->options.arguments.items[0];
    View *view = choose_view(public_config, &invocation->options, &name);
    return explain_knob(arena, view, config_intern_symbol(public_config, name));
}

int run_explain_command(Invocation *invocation)
{
    const Options *options = &invocation->options;
    int format = choose_format(invocation, (const char *const[]){"text", "json", nullptr});
    if (options->arguments.count != 1)
        return report_usage_error(invocation, "name one knob, as in `macroc explain site/ START`");
    Str name = options->arguments.items[0];
    if (!is_knob_name(name))
        return report_usage_error(invocation, "`%s` is not a valid knob name", name.ptr);
    Target target;
    if (format < 0 || !target_open(invocation, options, &target))
        return EXIT_BAD_CONFIG;
    Config *config = target_load_config(&target);
    if (!config)
        return EXIT_USAGE_OR_IO;
    View *view = choose_view(config, options, &name);
    config_report_findings(config, &invocation->findings);
    target_check_override_used(&target);
    if (findings_has_rule(&invocation->findings, RULE_IO))
        return EXIT_USAGE_OR_IO;

    Symbol *symbol = config_intern_symbol(config, name);
    resolve_check_expansion(config, invocation->arena, symbol, &invocation->findings);
    const Explanation *explanation = explain_knob(invocation->arena, view, symbol);
    if (explanation->is_unknown)
        report_unknown_knob(invocation, explanation);
    if (format == 1) {
        explanation_write_json(&invocation->out, explanation, explain_public(&target, config));
    } else {
        TerminalWriter writer = invocation_open_writer(invocation);
        explanation_write_text(&writer, explanation);
    }
    return EXIT_OK;
}
