/* macroc get: values, as one daemon would read them. */
#include "base/json.h"
#include "diag/terminal_escape.h"
#include "driver/command.h"
#include "driver/get_pool.h"
#include "driver/knob_matcher.h"
#include "expand/view.h"

/* Appends the sorted names that match --match and have a value, defaults included, to `names`.
 * Returns false after a usage error. */
static bool add_matching_names(Invocation *invocation, Config *config, StrVec *names)
{
    Findings *findings = &invocation->findings;
    Regex *regex = knob_matcher_compile(invocation->arena, invocation->options.match, findings);
    StrVec found = {};
    KnobMatches matches = {};
    if (!regex || !knob_matcher_scan_symbols(regex, config, &matches, findings))
        return false;
    VEC_EACH (symbol, &matches.symbols) {
        const Value *value = view_get_value(config->default_view, *symbol);
        if (value->text.len || value->flags & VALUE_FAILED)
            VEC_PUSH(invocation->arena, &found, (*symbol)->name);
    }
    VEC_SORT(&found, compare_knob_names);
    VEC_EACH (name, &found)
        VEC_PUSH(invocation->arena, names, *name);
    return true;
}

static void print_text(Invocation *invocation, Str name, Str text)
{
    if (!text.len) {
        findings_add(&invocation->findings, SEVERITY_ERROR, "undefined-knob", (Span){},
                     "%.*s is not defined", STR_ARG(name));
        return;
    }
    if (invocation->options.match.len)
        buf_printf(&invocation->out, "%.*s = ", STR_ARG(name));
    buf_add(&invocation->out, text);
    buf_add_char(&invocation->out, '\n');
}

static int print_values(const Target *target, Config *config, const StrVec *names, bool as_json)
{
    Invocation *invocation = target->invocation;
    JsonWriter json = {.out = &invocation->out};
    Map printed = {.arena = invocation->arena, .is_case_sensitive = true};
    int status = names->count ? EXIT_OK : EXIT_BAD_CONFIG;
    if (as_json)
        json_open(&json, '{');
    VEC_EACH (name, names) {
        Str text = target_get_value(target, config, *name);
        status = text.len ? status : EXIT_BAD_CONFIG;
        if (!as_json)
            print_text(invocation, *name, text);
        else if (map_add(&printed, *name))
            text.len ? json_write_string(json_write_key_str(&json, *name), text)
                     : json_write_null(json_write_key_str(&json, *name));
    }
    if (as_json)
        json_close(&json, '}');
    else if (invocation->options.match.len) /* a listing; bare values are data, and stay exact */
        terminal_escape_workflow_commands(&invocation->out, 0);
    return status;
}

int run_get_command(Invocation *invocation)
{
    const Options *options = &invocation->options;
    int format = choose_format(invocation, (const char *const[]){"text", "json", nullptr});
    if (!options->arguments.count && !options->match.len)
        return report_usage_error(invocation, "name a knob, or give --match REGEX");
    Target target;
    if (format < 0 || !target_open(invocation, options, &target))
        return EXIT_BAD_CONFIG;
    if (target.pool)
        return get_print_pool_values(&target, format == 1);
    Config *config = target_load_daemon_config(&target, options->subsystem, options->local_name);
    StrVec names = options->arguments;
    if (!config || (options->match.len && !add_matching_names(invocation, config, &names)))
        return EXIT_USAGE_OR_IO;
    if (!target_report_values(&target, config, &names))
        return EXIT_BAD_CONFIG;
    return print_values(&target, config, &names, format == 1);
}
